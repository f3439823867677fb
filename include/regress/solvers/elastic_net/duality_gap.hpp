#pragma once

#include <algorithm>
#include <cmath>
#include <limits>
#include <optional>

#include "regress/solvers/design/design_matrix.hpp"
#include "regress/solvers/elastic_net/column_ranking.hpp"
#include "regress/solvers/elastic_net/iterate.hpp"
#include "regress/solvers/elastic_net/signed_support.hpp"

namespace regress::detail::elastic_net {

/// How accurately an iterate minimizes the objective on its signed support.
struct SupportAccuracy {
  double error = 0;               ///< The distance of its fitted values from those of that minimum.
  double condition_estimate = 1;  ///< About the squared condition number of its columns.
};

/// Sets `iterate.gap` and `iterate.objective` from the gradient of all features. Returns whether a zero
/// coefficient violates the KKT conditions by more than rounding explains.
///
/// The dual point is the residual, scaled to be feasible. Given `accuracy`, it is the residual of the exact
/// minimum on the support, which keeps the rounding of the coefficients out of the gap; each gradient entry
/// is then taken at the worst value within its error bound.
template <class Real = double>
bool update_duality_gap(const DesignMatrix& design, const Penalty& penalty, Iterate& iterate,
                        const Real* gradient, std::optional<SupportAccuracy> accuracy = {}) {
  const ColumnStatistics& statistics = design.statistics();
  const SparseCoefficients& coef = iterate.coef;
  double shrinkage = 0;    // The fraction by which the residual must shrink to be dual feasible.
  double ridge_bound = 0;  // Twice the gap that strong convexity gives.
  const auto add_violation = [&](Index j, double violation, double subgradient) {
    if (violation > 0) shrinkage = std::max(shrinkage, violation / (violation + penalty.get_l1(j)));
    if (penalty.get_l2(j) > 0)
      ridge_bound += subgradient * subgradient / penalty.get_l2(j);
    else
      ridge_bound = std::numeric_limits<double>::max();
  };

  double squares = statistics.target_norm * statistics.target_norm;  // Of the residual, plus the L2 term.
  double l1_term = 0;
  double inner_product = 0;  // b' gradient, which equals `l1_term` at the optimum.
  for (Index k = 0; k < coef.size(); ++k) {
    const Index j = coef.column(k);
    const double b = coef.value(k);
    const double l1 = penalty.get_l1(j);
    const double smooth_gradient = gradient[j] - penalty.get_l2(j) * b;
    squares -= b * (statistics.correlations[j] + smooth_gradient);
    l1_term += l1 * std::abs(b);
    inner_product += accuracy ? l1 * std::abs(b) : b * smooth_gradient;
    if (!accuracy)
      add_violation(j, penalty.compute_violation(j, smooth_gradient), smooth_gradient - l1 * get_sign(b));
  }

  const double rounding = design.estimate_gradient_error(coef);
  const double error = accuracy ? accuracy->error : 0;
  const double gradient_error = accuracy ? rounding * std::sqrt(accuracy->condition_estimate) + error : 0;
  const std::vector<char> is_active = make_column_mask(coef.columns, design.feature_count());
  bool has_violation = false;
  for (Index j = 0; j < design.feature_count(); ++j) {
    const double violation = penalty.compute_violation(j, gradient[j]);
    const double margin = gradient_error * statistics.error_norms[j];
    if (violation + margin <= 0 || is_active.data()[j] != 0 || design.norm(j) == 0) continue;
    has_violation = has_violation || violation > margin;
    add_violation(j, violation + margin, violation + margin);
  }

  const double squares_error = rounding * design.compute_term_magnitude(coef);
  const double scaled_bound = shrinkage * shrinkage * (std::max(squares, 0.0) + squares_error) / 2 +
                              std::max(l1_term - inner_product + shrinkage * inner_product, 0.0);
  iterate.gap = std::min(scaled_bound, ridge_bound / 2) + error * error / 2;
  iterate.objective = std::max(squares - squares_error, 0.0) / 2 + l1_term;
  return has_violation;
}

}  // namespace regress::detail::elastic_net
