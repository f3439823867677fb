#pragma once

#include <algorithm>
#include <cmath>
#include <optional>
#include <utility>

#include "regress/solvers/irls/quadratic_model.hpp"
#include "regress/statistics/quantized_moments.hpp"

namespace regress::detail::irls {

/// Steps from a stored Hessian, for tall, well-conditioned data. An update is one pass, in low precision if
/// that suffices, because errors of the Hessian affect only the rate of convergence. A step costs O(p^2) if
/// the penalty is unchanged and has no L1 term, and otherwise O(p^3).
template <class Real = double>
class GramStepSolver final : public StepSolver {
 public:
  GramStepSolver(const Design<Real>& design, double eta_scale)
      : design_(design),
        eta_scale_(eta_scale),
        is_approximate_(design.X.sparse() == nullptr && design.X.cols() >= 40 && design.X.rows() >= 4096) {}

  /// `design` may be a sample of the rows.
  void update(const Design<>& design, const WorkingRows& rows, const Penalty& /*penalty*/) override {
    const Index p = design.X.cols();
    const TileSource no_targets(view_cols(rows.weights, {0, 0}));
    const Dataset data{design.context, design.X, no_targets, rows.weights.data()};
    if (p == 0) {
      moments_ = {Eigen::Map<const Vector<Real>>(rows.weights.data(), rows.weights.size()).sum()};
    } else {
      moments_ = is_approximate_ ? compute_quantized_moments(data, design.fit_intercept, {0, design.X.rows()})
                                 : compute_moments(data, design.fit_intercept);
    }
    Matrix<Real>& gram = moments_.products;
    mean_offsets_.resize(p);
    for (Index j = 0; j < p; ++j) {
      for (Index i = 0; i < j; ++i) gram(i, j) = gram(j, i);
      mean_offsets_[j] = (moments_.mean(j, 0) - design.frame.shifts[j]) + moments_.mean(j, 1);
    }
    factored_l2_.reset();
  }

  /// Adds `values` to the diagonal of the stored Hessian.
  void add_to_diagonal(const Vector<Real>& values) {
    for (Index j = 0; j < values.size(); ++j) moments_.products(j, j) += values[j];
    factored_l2_.reset();
  }

  std::optional<Vec> compute_step(const Evaluation& start, const Penalty& penalty) override {
    const Index p = mean_offsets_.size();
    const double max_condition = compute_max_condition(penalty);
    if (max_condition < 1) return std::nullopt;
    // Centering at the weighted mean eliminates the intercept.
    Vector<Real> gradient(p);
    for (Index j = 0; j < p; ++j) gradient[j] = start.gradient[j] - mean_offsets_[j] * start.gradient[p];
    std::optional<Vector<Real>> step =
        penalty.l1 > 0 && p > 0 ? compute_proximal_step(start.point, gradient, penalty, max_condition)
                                : compute_smooth_step(start.point, gradient, penalty, max_condition);
    if (step && design_.fit_intercept)
      (*step)[p] = start.gradient[p] / moments_.weight - dot(mean_offsets_.data(), step->data(), p);
    return step;
  }

  double get_update_cost() const override {
    return 1 + static_cast<double>(design_.X.cols()) / (is_approximate_ ? 100 : 40);
  }

  bool increase_precision() override { return std::exchange(is_approximate_, false); }

 private:
  /// The limit for the centered columns. It is below 1 if a sum is out of range.
  double compute_max_condition(const Penalty& penalty) const {
    constexpr double max_approximate_condition = 3e4;
    constexpr double limit = 1e280;
    if (!is_finite(moments_.weight) || moments_.weight <= 0) return 0;
    double cancellation = 1;  // In the gradient, from the distance of the weighted mean to the shift.
    for (Index j = 0; j < mean_offsets_.size(); ++j) {
      if (design_.frame.ranges[j] == 0) continue;
      const double squares = moments_.products(j, j) + penalty.get_l2(j);
      if (!is_finite(squares) || squares > limit || squares < 1 / limit) return 0;
      cancellation = std::max(cancellation, moments_.weight * mean_offsets_[j] * mean_offsets_[j] / squares);
    }
    return std::min(max_condition_estimate / cancellation,
                    is_approximate_ ? max_approximate_condition : limit);
  }

  std::optional<Vec> compute_smooth_step(const Vector<Real>& point, Vector<Real>& gradient,
                                         const Penalty& penalty, double max_condition) {
    const Index p = gradient.size();
    if (factored_l2_ != penalty.l2 && !factor_hessian(penalty, max_condition)) return std::nullopt;
    for (Index j = 0; j < p; ++j) gradient[j] -= penalty.get_l2(j) * point[j];
    Vector<Real> step = make_zeros(p + 1);
    std::copy_n(apply_gram_inverse(T_, gradient).data(), p, step.data());
    return step;
  }

  /// Fails if a column depends on others. A column of zeros is left out.
  bool factor_hessian(const Penalty& penalty, double max_condition) {
    const Index p = mean_offsets_.size();
    PivotRule rule{make_zeros<Mat>(p, 3), max_condition};
    for (Index j = 0; j < p; ++j) {
      const double l2 = penalty.get_l2(j);
      const double norm = std::sqrt(moments_.products(j, j) + l2);
      const Rounding rounding = design_.X.rounding(j);
      rule.columns(j, PivotRule::norm) = norm;
      rule.columns(j, PivotRule::shift) = l2;
      rule.columns(j, PivotRule::tolerance) = compute_rank_tolerance(
          l2 > 0 ? rounding.ignore_redundancy() : rounding, norm, moments_.mean(j, 0), moments_.weight);
    }
    InverseCholesky factor = inverse_cholesky(view(moments_.products), rule);
    for (const Index j : factor.deferred) {
      if (design_.frame.ranges[j] != 0) return false;
      std::fill_n(column(factor.T, j), p, 0.0);
    }
    T_ = std::move(factor.T);
    factored_l2_ = penalty.l2;
    return true;
  }

  std::optional<Vec> compute_proximal_step(const Vector<Real>& point, Vector<Real>& gradient,
                                           const Penalty& penalty, double max_condition) const {
    const Index p = gradient.size();
    multiply(writable(gradient), view(moments_.products), view(point, {0, p}, {0, 1}), Update::add);
    const QuadraticModel<Real> model(design_, moments_.products, penalty,
                                     {.weight = moments_.weight,
                                      .mean = moments_.mean,
                                      .correlations = std::move(gradient),
                                      .target_norm = eta_scale_ * std::sqrt(moments_.weight)});
    return model.compute_step(point, max_condition);
  }

  const Design<Real>& design_;
  double eta_scale_;
  bool is_approximate_;
  CrossMoments moments_;       // With both triangles.
  Vector<Real> mean_offsets_;  // The weighted means minus the shifts.
  Matrix<Real> T_;             // T T' inverts the penalized Hessian.
  std::optional<double> factored_l2_;
};

}  // namespace regress::detail::irls
