#pragma once

#include <algorithm>
#include <cmath>
#include <limits>
#include <span>

#include "regress/core/finite.hpp"
#include "regress/core/progress.hpp"
#include "regress/data/dataset.hpp"

namespace regress::detail {

/// A penalized linear least-squares problem. For each target y, the coefficients b and the intercept c
/// minimize
///
///     sum_i w_i (y_i - offset_i - x_i'b - c)^2 / 2  +  sum_j f_j (l1 |b_j| + l2 b_j^2 / 2),
///
/// where w is `data.weights` and f is `penalty_factors`. The loss is a sum, not a mean. A `Problem` owns no
/// data, so an iteratively reweighted fit can construct one per iteration.
struct Problem {
  Dataset data;
  std::span<const double> offset = {};  ///< One finite value per row, shared by all targets; empty for zeros.
  bool fit_intercept = true;
  double l1 = 0;
  double l2 = 0;
  /// One finite value of at least 0 per feature, where 0 is unpenalized; empty for ones.
  std::span<const double> penalty_factors = {};
  bool non_negative = false;  ///< Constrains every coefficient to be at least 0.
  /// Excludes the algorithms that leave `Solution::inverse_factor` empty, where another is affordable.
  bool needs_singular_values = false;
  /// One value per feature, which may be infinite; empty for none. A bound requires `l1` to be 0.
  std::span<const double> lower_bounds = {};
  std::span<const double> upper_bounds = {};

  /// The bounds of a coefficient, including `non_negative`. The largest `double` stands for infinity.
  double get_lower_bound(Index feature) const {
    const double bound = get_bound(lower_bounds, feature, std::numeric_limits<double>::lowest());
    return non_negative ? std::max(bound, 0.0) : bound;
  }
  double get_upper_bound(Index feature) const {
    return get_bound(upper_bounds, feature, std::numeric_limits<double>::max());
  }

  /// Whether an entry of `lower_bounds` or `upper_bounds` is finite.
  REGRESS_NOINLINE bool has_bounds() const {
    for (const std::span<const double> bounds : {lower_bounds, upper_bounds}) {
      for (const double& bound : bounds) {
        if (is_finite(bound)) return true;
      }
    }
    return false;
  }

  double penalty_factor(Index feature) const {
    return penalty_factors.empty() ? 1 : penalty_factors[static_cast<std::size_t>(feature)];
  }

  /// The square root of the weakest L2 penalty: the `min_norm` of a scaling that takes no penalty factors.
  double compute_min_norm() const {
    return std::sqrt(l2) * std::sqrt(penalty_factors.empty() ? 1 : std::ranges::min(penalty_factors));
  }

  /// Whether this is unconstrained least squares or ridge.
  bool is_smooth() const { return l1 == 0 && !non_negative && !has_bounds(); }

  static double get_bound(std::span<const double> bounds, Index feature, double infinity) {
    return bounds.empty() || !is_finite(bounds.data()[feature]) ? infinity : bounds.data()[feature];
  }
};

/// Settings of the iterative solvers. The direct solvers need none of them.
struct SolverOptions {
  double tolerance = 1e-10;  ///< The largest accepted duality gap, relative to the objective.
  Index max_iterations = 1000;
  /// One coefficient per feature, in the units of the data, for every target; empty for zeros.
  std::span<const double> initial_point = {};
  ProgressReporter* progress = nullptr;  ///< Advances by one per solved problem, or per penalty of a path.
};

}  // namespace regress::detail
