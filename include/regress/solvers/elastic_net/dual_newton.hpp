#pragma once

#include <algorithm>
#include <cmath>
#include <limits>
#include <optional>
#include <utility>

#include "regress/data/column_subset.hpp"
#include "regress/numeric/inverse_cholesky.hpp"
#include "regress/solvers/design/dense.hpp"
#include "regress/solvers/elastic_net/column_ranking.hpp"
#include "regress/solvers/elastic_net/iterate.hpp"
#include "regress/solvers/elastic_net/signed_support.hpp"
#include "regress/solvers/least_squares/basis_finder.hpp"

namespace regress::detail::elastic_net {

/// Semismooth Newton on the dual problem, for more active columns than rows (Li, Sun and Toh 2018).
///
/// Coefficient j is soft_threshold(z_j'r) / l2_j, clamped to any bounds, and the residual r minimizes a
/// convex function with the piecewise linear gradient r - (y - Z b). The method stops when that gradient is
/// at its rounding level, which takes a few steps of O(n^3) for n rows. The steps read only a working set of
/// columns, and along a path each penalty reuses the residual and the Hessian of the previous one.
template <class Real = double>
class DualNewton final : public LargeSupportSolver {
 public:
  explicit DualNewton(DenseDesignMatrix<Real>& design)
      : design_(design), Z_(design.columns()), y_(design.y()) {}

  /// The dual problem is smooth only if every coefficient has an L2 penalty.
  Index get_max_active_count(const Penalty& penalty) const override {
    const bool is_applicable = penalty.l2 > 0 && !has_failed_ && !penalty.has_unpenalized_features();
    return is_applicable ? std::max<Index>(design_.row_count(), 200) : design_.feature_count();
  }

  bool tolerates_ill_conditioning(const Penalty& penalty) const override {
    return get_max_active_count(penalty) < design_.feature_count();
  }

  /// Leaves `iterate` unchanged if rounding prevents convergence, as when l2 is tiny relative to a column.
  void solve(const Penalty& penalty, const StoppingRule& /*rule*/, Iterate& iterate) override {
    if (hessian_.size() == 0) {
      hessian_ = make_zeros<Matrix<Real>>(y_.size(), y_.size());
      for (Index i = 0; i < y_.size(); ++i) hessian_(i, i) = 1;
    }
    rescale_hessian(penalty_.l2 / penalty.l2);
    penalty_ = penalty;
    initialize_residual(iterate.coef);
    working_set_.clear();
    extend_working_set();
    std::optional<Iterate> result;
    do {
      result = minimize_on_working_set();
      has_failed_ = !result;
      if (!result) return;
      update_gradient(result->coef);
    } while (extend_working_set());
    last_support_ = result->coef.columns;
    result->iterations = iterate.iterations;
    iterate = std::move(*result);
  }

 private:
  static double compute_dot(const Vector<Real>& a, const Vector<Real>& b) {
    return dot(a.data(), b.data(), a.size());
  }

  /// Scales the residual down with the penalty, which preserves the coefficients. Unscaled, it would activate
  /// many columns that the next step deactivates.
  void initialize_residual(const SparseCoefficients& coef) {
    if (r_.size() == 0 || coef.columns != last_support_) {
      r_ = Z_.compute_residual(y_, coef);
      update_gradient(coef);
    }
    double optimal_product = 0;  // The value of b' gradient that the KKT conditions require.
    for (Index k = 0; k < coef.size(); ++k) {
      const double magnitude = std::abs(coef.value(k));
      optimal_product +=
          magnitude * (penalty_.get_l1(coef.column(k)) + magnitude * penalty_.get_l2(coef.column(k)));
    }
    const double actual_product = compute_dot(r_, y_) - compute_dot(r_, r_);
    if (optimal_product >= actual_product) return;
    scale_vector(r_, optimal_product / actual_product);
    scale_vector(gradient_, optimal_product / actual_product);
  }

  /// One pass over all columns. It is too inaccurate for the steps, and only selects the working set.
  void update_gradient(const SparseCoefficients& coef) {
    gradient_ = make_copy<Vector<Real>>(view(design_.compute_gradients({&coef, 1})));
    gradient_error_ = 2 * design_.estimate_gradient_error(coef);
  }

  /// Adds the columns that may be active, and as many that are closest to entering. Returns whether the
  /// working set lacked any of the former.
  bool extend_working_set() {
    const Index p = design_.feature_count();
    std::vector<char> is_included = make_column_mask(working_set_, p);
    ColumnRanking<Real> ranking(design_.feature_count());
    Index missing_count = 0;
    for (Index j = 0; j < p; ++j) {
      if (is_included.data()[j] != 0) continue;
      is_included.data()[j] = penalty_.has_bounds() && penalty_.clamp(j, 0) != 0 ? 1 : 0;
      if (is_included.data()[j] != 0 || design_.norm(j) == 0) continue;
      const double violation = penalty_.has_bounds() ? penalty_.compute_bound_violation(j, 0, gradient_[j])
                                                     : penalty_.compute_violation(j, gradient_[j]);
      if (violation == std::numeric_limits<double>::lowest()) continue;  // Both of its bounds are 0.
      ranking.add(j, violation / design_.norm(j));
      missing_count += violation + gradient_error_ * design_.statistics().error_norms[j] > 0 ? 1 : 0;
    }
    if (missing_count == 0 && !working_set_.empty()) return false;
    for (const Index j : ranking.select_top(256 + 2 * missing_count)) is_included.data()[j] = 1;
    working_set_.clear();
    for (Index j = 0; j < p; ++j) {
      if (is_included.data()[j] != 0) working_set_.push_back(j);
    }
    return true;
  }

  std::optional<Iterate> minimize_on_working_set() {
    constexpr int max_steps = 60;
    const Index max_cached_count = std::max(design_.feature_count() / 4, 8 * design_.row_count());
    Z_.load({working_set_.data(), std::min(working_set_.size(), static_cast<std::size_t>(max_cached_count))});
    const Vector<Real> products = Z_.multiply_transposed(working_set_, r_);
    for (Index k = 0; k < products.size(); ++k) gradient_[working_set_.data()[k]] = products[k];
    for (int step = 0; step < max_steps; ++step) {
      SparseCoefficients coef;
      Indices active;
      for (const Index j : working_set_) {
        const double value = compute_coefficient(j, gradient_[j]);
        if (value != 0) coef.add(j, value);
        if (penalty_.has_bounds() ? penalty_.is_interior(j, value) && design_.norm(j) > 0 : value != 0)
          active.push_back(j);
      }
      Vector<Real> dual_gradient = Z_.compute_residual(y_, coef);
      add_multiple(dual_gradient.data(), -1, r_.data(), r_.size());
      const double squares = compute_dot(dual_gradient, dual_gradient);
      if (std::sqrt(squares) <= design_.estimate_gradient_error(coef))
        return Iterate{std::move(coef), squares / 2, compute_dot(r_, r_) / 2, 0, true};
      // The first step only predicts the support, for which the factor of the previous penalty suffices.
      const bool needs_factor = step > 0 || T_.size() == 0;
      if (!is_finite(squares) || (needs_factor && !factor_hessian(std::move(active)))) break;
      const Vector<Real> direction = apply_gram_inverse(T_, dual_gradient);
      const Vector<Real> change = Z_.multiply_transposed(working_set_, direction);
      const double length =
          search_line(change, compute_dot(direction, dual_gradient), compute_dot(direction, direction));
      add_multiple(r_.data(), length, direction.data(), r_.size());
      for (Index k = 0; k < change.size(); ++k) gradient_[working_set_.data()[k]] += length * change[k];
    }
    return std::nullopt;
  }

  REGRESS_NOINLINE double compute_coefficient(Index j, double gradient) const {
    if (penalty_.has_bounds())
      return penalty_.clamp(j, design_.norm(j) > 0 ? gradient / penalty_.get_l2(j) : 0);
    const double excess = penalty_.compute_violation(j, gradient);
    return excess > 0 && design_.norm(j) > 0 ? std::copysign(excess, gradient) / penalty_.get_l2(j) : 0;
  }

  /// Multiplies the Hessian minus the identity by `factor`.
  void rescale_hessian(double factor) {
    for (Index j = 0; j < y_.size(); ++j) {
      hessian_(j, j) = (hessian_(j, j) - 1) * factor + 1;
      for (Index i = j + 1; i < y_.size(); ++i) hessian_(i, j) *= factor;
    }
  }

  /// Returns whether the Hessian of the `active` columns is numerically positive definite.
  bool factor_hessian(Indices active) {
    constexpr double max_condition_estimate = 1e13;
    add_to_hessian(active, hessian_columns_, 1);
    add_to_hessian(hessian_columns_, active, -1);
    hessian_columns_ = std::move(active);
    InverseCholesky cholesky = inverse_cholesky(view(hessian_), max_condition_estimate);
    T_ = std::move(cholesky.T);
    return cholesky.deferred.empty() || factor_hessian_from_columns();
  }

  /// The Hessian is the Gram matrix of a ridge problem whose rows are the active columns. The least-squares
  /// factorization of that problem accepts the square of the condition number that the Hessian itself does.
  REGRESS_COLD bool factor_hessian_from_columns() {
    if (hessian_columns_.empty()) return false;
    const Dataset data = design_.scaled_data();
    const ColumnSubset X(data.X, hessian_columns_);
    const CenteredColumns<> Z(X, data.weights, design_.is_centered());
    const ColumnSubset no_targets(Z, {});
    const Vector<Real> weights = invert_penalties(hessian_columns_);
    if (!all_finite(weights.data(), weights.size())) return false;
    const ScaledData<Real> transposed({data.context, Z, no_targets, weights.data()}, false, 1);
    if (transposed.is_rescaled()) return false;
    T_ = find_basis(transposed, 1, PivotOrder::by_index).T;
    return T_.cols() == T_.rows();
  }

  Vector<Real> invert_penalties(const Indices& columns) const {
    Vector<Real> reciprocals(std::ssize(columns));
    for (Index k = 0; k < reciprocals.size(); ++k) reciprocals[k] = 1 / penalty_.get_l2(columns.data()[k]);
    return reciprocals;
  }

  /// Adds `sign` z z' / l2 for the `columns` that are not in `excluded`. Few columns change
  /// per step, and the rounding error of a downdate only slows the next step.
  void add_to_hessian(const Indices& columns, const Indices& excluded, double sign) {
    const std::vector<char> is_excluded = make_column_mask(excluded, design_.feature_count());
    Indices changed;
    for (const Index j : columns) {
      if (is_excluded.data()[j] == 0) changed.push_back(j);
    }
    if (changed.empty()) return;
    const Vector<Real> weights = invert_penalties(changed);
    const Dataset data = design_.scaled_data();
    const ColumnSubset X(data.X, std::move(changed));
    const CenteredColumns<> Z(X, data.weights, design_.is_centered());
    const Matrix<Real> products = compute_row_gram(data.context, Z, weights.data());
    add_multiple(hessian_.data(), sign, products.data(), products.size());
  }

  /// The minimizing step length in (0, 1], by bisection. A unit step adds `change` to the gradient of the
  /// working set and has the squared norm `squares`; the initial slope is -`descent_rate`.
  double search_line(const Vector<Real>& change, double descent_rate, double squares) const {
    const auto compute_slope = [&](double length) {
      double sum = length * squares - descent_rate;
      for (Index k = 0; k < change.size(); ++k) {
        const Index j = working_set_.data()[k];
        sum += change[k] * (compute_coefficient(j, gradient_[j] + length * change[k]) -
                            compute_coefficient(j, gradient_[j]));
      }
      return sum;
    };
    double low = 0;
    double high = 1;
    if (compute_slope(1) <= 1e-3 * descent_rate) return 1;
    while (high - low > high / 32 && high > machine_epsilon)
      (compute_slope((low + high) / 2) > 0 ? high : low) = (low + high) / 2;
    return (low + high) / 2;
  }

  const DenseDesignMatrix<Real>& design_;
  ColumnCache<Real>& Z_;
  const Vector<Real>& y_;
  Penalty penalty_;
  Vector<Real> r_;
  Vector<Real> gradient_;      // Z'r. The steps update only the entries of the working set.
  double gradient_error_ = 0;  // Of `update_gradient`, relative to the error norms.
  Indices working_set_;        // Sorted.
  Indices last_support_;
  Indices hessian_columns_;
  Matrix<Real> hessian_;  // The lower triangle of I + Z Z' / l2 over `hessian_columns_`.
  Matrix<Real> T_;        // T T' is the inverse of the Hessian at its last factorization.
  bool has_failed_ = false;
};

}  // namespace regress::detail::elastic_net
