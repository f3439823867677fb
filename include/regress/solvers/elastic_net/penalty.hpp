#pragma once

#include <algorithm>
#include <cmath>
#include <limits>
#include <span>

#include "regress/core/attributes.hpp"
#include "regress/statistics/column_scaling.hpp"

namespace regress::detail::elastic_net {

/// The penalty sum_j f_j (l1 |b_j| + l2 b_j^2 / 2) of a `Problem`, for the coefficients of a `DesignMatrix`.
struct Penalty {
  double l1 = 0;  ///< In the units of the original data, like `l2`.
  double l2 = 0;
  bool non_negative = false;
  std::span<const double> factors = {};    ///< Empty for ones.
  const ColumnScaling* scaling = nullptr;  ///< Null if the design matrix is not scaled.
  Index target = 0;
  /// Null, or a finite bound for each scaled coefficient. They include `non_negative`, and require `l1` to be
  /// 0. Only the solver for bounds and the `LargeSupportSolver`s read them.
  const double* lower_bounds = nullptr;
  const double* upper_bounds = nullptr;

  double get_factor(Index j) const { return factors.empty() ? 1 : factors[static_cast<std::size_t>(j)]; }
  bool has_unpenalized_features() const { return std::ranges::find(factors, 0.0) != factors.end(); }

  /// The strengths for the scaled coefficient `j`.
  double get_l1(Index j) const {
    if (scaling == nullptr) return apply_factor(l1, j);
    return apply_factor(scale_saturating(l1, scaling->x_exponent(j) + scaling->y_exponent(target)), j);
  }
  double get_l2(Index j) const {
    return apply_factor(scaling == nullptr ? l2 : scale_saturating(l2, 2 * scaling->x_exponent(j)), j);
  }

  /// The rate at which the loss falls as a coefficient with this gradient leaves 0 in a feasible direction.
  double get_descent_rate(double gradient) const { return non_negative ? gradient : std::abs(gradient); }

  /// Positive if coefficient `j` violates the KKT conditions at 0.
  double compute_violation(Index j, double gradient) const { return get_descent_rate(gradient) - get_l1(j); }

  bool has_bounds() const { return lower_bounds != nullptr; }

  /// These three require bounds.
  double clamp(Index j, double value) const { return std::clamp(value, lower_bounds[j], upper_bounds[j]); }
  bool is_interior(Index j, double value) const { return lower_bounds[j] < value && value < upper_bounds[j]; }

  /// Positive if coefficient `j` violates the KKT conditions at `value`, where the objective has `gradient`.
  double compute_bound_violation(Index j, double value, double gradient) const {
    constexpr double blocked = std::numeric_limits<double>::lowest();
    return std::max(value < upper_bounds[j] ? gradient : blocked,
                    value > lower_bounds[j] ? -gradient : blocked);
  }

 private:
  // A strength of 2^900 keeps its coefficient at 0 as any larger one does, and leaves sums finite.
  double apply_factor(double strength, Index j) const {
    return factors.empty() ? strength : std::min(strength * get_factor(j), 0x1p900);
  }
  REGRESS_NOINLINE static double scale_saturating(double strength, int exponent) {
    return strength > 0 ? std::ldexp(strength, std::min(exponent, 900 - std::ilogb(strength))) : 0;
  }
};

}  // namespace regress::detail::elastic_net
