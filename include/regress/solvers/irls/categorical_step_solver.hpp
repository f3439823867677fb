#pragma once

#include <optional>
#include <utility>

#include "regress/solvers/categorical/factorization.hpp"
#include "regress/solvers/irls/step_solver.hpp"

namespace regress::detail::irls {

/// Steps from a stored factorization of categorical blocks, for penalties without an L1 term. Levels may
/// depend on each other exactly, as all levels of a factor do on the intercept.
template <class Real = double>
class CategoricalStepSolver final : public StepSolver {
 public:
  explicit CategoricalStepSolver(const Design<Real>& design) : design_(design) {}

  void update(const Design<>& design, const WorkingRows& rows, const Penalty& penalty) override {
    Vector<Real> penalties(design.X.cols());
    for (Index j = 0; j < penalties.size(); ++j) penalties[j] = penalty.get_l2(j);
    factorization_.emplace(design.context, *design.X.blocks(), rows.weights.data(), design.fit_intercept,
                           penalties);
    is_accurate_ = factorization_->is_valid() && check_rank(penalty);
  }

  std::optional<Vec> compute_step(const Evaluation& start, const Penalty& penalty) override {
    if (!is_accurate_) return std::nullopt;
    const Index p = design_.X.cols();
    Vector<Real> gradient = start.gradient;
    for (Index j = 0; j < p; ++j)
      gradient[j] -= get_mean_offset(j) * start.gradient[p] + penalty.get_l2(j) * start.point[j];
    return shift_intercept(factorization_->solve(gradient));
  }

  double get_update_cost() const override { return 6; }

  void minimize_norm(Vec& point) const override {
    const Index p = design_.X.cols();
    const Range all{0, std::ssize(factorization_->dependent_columns())};
    if (all.size == 0) return;
    Matrix<Real> null_vectors(p + 1, all.size);
    for (Index k = 0; k < all.size; ++k)
      std::copy_n(shift_intercept(factorization_->get_null_vector(k)).data(), p + 1, column(null_vectors, k));
    const ConstTile coefs = view(null_vectors, {0, p}, all);
    Matrix<Real> gram = make_zeros<Mat>(all.size, all.size);
    add_cross_product(writable(gram), coefs, coefs);
    Vector<Real> products = make_zeros(all.size);
    add_cross_product(writable(products), coefs, view(point, {0, p}, {0, 1}));
    const Vector<Real> multipliers = apply_gram_inverse(inverse_cholesky(view(gram), 1e14).T, products);
    multiply(writable(point), view(null_vectors), view(multipliers), Update::subtract);
  }

 private:
  double get_mean_offset(Index j) const { return factorization_->mean()[j] - design_.frame.shifts[j]; }

  /// Converts from columns that are centered at their weighted means to those of the design.
  Vector<Real> shift_intercept(Vector<Real> step) const {
    const Index p = design_.X.cols();
    for (Index j = 0; j < p; ++j) step[p] -= get_mean_offset(j) * step[j];
    return step;
  }

  /// Whether the only dependencies are those among unpenalized levels that the first update found.
  bool check_rank(const Penalty& penalty) {
    constexpr Index max_null_space_size = Index{1} << 24;
    const categorical::Factorization<Real>& factor = *factorization_;
    const Indices& dependent = factor.dependent_columns();
    if (!rank_) rank_ = factor.rank();
    if (factor.rank() < *rank_ || factor.condition_estimate() > max_condition_estimate ||
        std::ssize(dependent) * design_.X.cols() > max_null_space_size)
      return false;
    for (const Index j : dependent) {
      const bool is_intercept = j == design_.X.cols();
      if (penalty.l2 > 0 || (!is_intercept && design_.X.blocks()->find_dense_range({j, 1}).size > 0))
        return false;
    }
    return true;
  }

  const Design<Real>& design_;
  std::optional<categorical::Factorization<Real>> factorization_;
  std::optional<Index> rank_;
  bool is_accurate_ = false;
};

}  // namespace regress::detail::irls
