#pragma once

#include <algorithm>
#include <optional>

#include "regress/solvers/irls/step_solver.hpp"
#include "regress/solvers/solve.hpp"

namespace regress::detail::irls {

/// Iteratively reweighted least squares (Nelder and Wedderburn 1972): each step is one call of `solve`. It
/// accepts wide, sparse, dependent and ill-conditioned columns, and gives the minimizer of least norm.
template <class Real = double>
class LeastSquaresStepSolver final : public StepSolver {
 public:
  LeastSquaresStepSolver(const Design<Real>& design, Weights sample_weights)
      : design_(design), sample_weights_(sample_weights) {}

  /// `rows` must stay unchanged until `compute_step` returns.
  void update(const Design<>& /*design*/, const WorkingRows& rows, const Penalty& /*penalty*/) override {
    rows_ = &rows;
  }

  std::optional<Vec> compute_step(const Evaluation& start, const Penalty& penalty) override {
    const Index p = design_.X.cols();
    const Vector<Real>& weights = rows_->weights;
    const double total_weight = Eigen::Map<const Vector<Real>>(weights.data(), weights.size()).sum();
    if (!is_finite(total_weight) || total_weight == 0 || !all_finite(rows_->response.data(), weights.size()))
      return std::nullopt;
    const TileSource response(view(rows_->response));
    const Solution solution = solve<Real>(
        {.data = {design_.context, design_.X, response, weights.data()},
         .fit_intercept = design_.fit_intercept,
         .l1 = penalty.l1,
         .l2 = penalty.l2,
         .penalty_factors = penalty.factors},
        {.max_iterations = 10'000, .initial_point = {start.point.data(), static_cast<std::size_t>(p)}});
    if (!solution.get_convergence(0).converged || has_lost_rank(solution.rank, penalty)) return std::nullopt;
    check_finite_coefs(design_.context, solution.coefs.data(), p);

    Vector<Real> step = make_zeros(p + 1);
    std::copy_n(solution.coefs.data(), p, step.data());
    // The intercept of `solution` is for the unshifted columns, where its rounding error can be much larger.
    if (design_.fit_intercept) {
      Vector<Real> remainder = design_.multiply_point(step);
      add_multiple(remainder.data(), -1, rows_->response.data(), remainder.size());
      double sum = 0;
      for (Index i = 0; i < weights.size(); ++i)
        sum += weights[i] > 0 ? weights[i] * (remainder[i] + start.point[p]) : 0;
      step[p] = -sum / total_weight;
    }
    add_multiple(step.data(), -1, start.point.data(), p);
    return step;
  }

  double get_update_cost() const override { return 0; }

 private:
  /// Whether a direction has vanished with the weights of its rows, so that a step would ignore it.
  bool has_lost_rank(Index rank, const Penalty& penalty) {
    if (penalty.l1 > 0 || penalty.l2 > 0) return false;
    max_rank_ = std::max(max_rank_, rank);
    const Vector<Real>& weights = rows_->weights;
    const double threshold = 1e-20 * find_max_magnitude(weights.data(), weights.size());
    for (Index i = 0; rank < max_rank_ && i < weights.size(); ++i) {
      if (sample_weights_[i] > 0 && weights[i] < threshold) return true;
    }
    return false;
  }

  const Design<Real>& design_;
  Weights sample_weights_;
  const WorkingRows* rows_ = nullptr;
  Index max_rank_ = 0;
};

}  // namespace regress::detail::irls
