#pragma once

#include <algorithm>
#include <array>
#include <cmath>
#include <cstddef>
#include <functional>

#include "regress/solvers/robust/shifted_data.hpp"

namespace regress::detail::huber {

/// A point in the units of `ShiftedData`.
struct Iterate {
  Vec coef = {};  ///< One entry per column of Z.
  double scale = 1;
};

/// A Newton step that multiplies the scale by `ratio` is its inlier part plus `ratio` times its outlier part.
enum StepPart { inlier_part, outlier_part };

/// Half of the objective of `HuberRegressor`, in the units of `ShiftedData`:
///
///     sum_i w_i max_{|u| <= epsilon} (u r_i + scale (1 - u^2) / 2)  +  alpha |b|^2 / 2.
///
/// It is jointly convex in the coefficients and the scale (Owen 2007). The maximizer u is the dual value of a
/// row. It is at a bound for an outlier.
template <class Real = double>
struct Objective {
  const robust::ShiftedData<Real>& data;
  double epsilon;
  double alpha;

  double compute_dual(double residual, double scale) const {
    return std::min(std::max(residual / scale, -epsilon), epsilon);
  }

  /// The change in the loss of a row whose prediction rises by `change`. The residual of an outlier cancels
  /// exactly, however large it is.
  double compute_loss_change(double residual, double scale, double change, double next_scale) const {
    const double dual = compute_dual(residual, scale);
    const double next_dual = compute_dual(residual - change, next_scale);
    return (next_dual - dual) * residual - next_dual * change +
           (next_scale * (1 - next_dual * next_dual) - scale * (1 - dual * dual)) / 2;
  }

  /// alpha a'b, without the intercept.
  double multiply_penalized(const double* a, const double* b) const {
    double sum = 0;
    for (Index j = 0; alpha > 0 && j < data.feature_count(); ++j) sum += alpha * a[j] * b[j];
    return sum;
  }

  /// For a fixed set of outliers, the minimum over the coefficients has the form (A / s + K s) / 2 in the
  /// scale s. This returns its minimizer, divided by the current `scale`. `squares` is A, the residual sum of
  /// squares of a regression on the inliers, and `curvature` is the squared norm of the step that the
  /// outliers cause.
  double compute_scale_ratio(double scale, double inlier_weight, double squares, double curvature) const {
    constexpr double max_ratio = 4;
    const double outlier_weight = std::max(data.total_weight - inlier_weight, 0.0);
    const double slope = data.total_weight - epsilon * epsilon * outlier_weight - curvature / (scale * scale);
    const double slope_error = 1e-11 * data.total_weight;
    if (slope < -slope_error) return max_ratio;
    return std::min(std::sqrt(squares / std::max(slope, slope_error)) / scale, max_ratio);
  }
};

/// Calls `add(i, sums)` for each row, in parallel, and returns the totals of the `count` sums.
template <std::size_t count, class Add>
std::array<double, count> sum_rows(Index row_count, const Add& add) {
  constexpr Index chunk_size = 4096;
  const Range all{0, row_count};
  SignedVector<std::array<double, count>> parts(all.chunk_count(chunk_size));
  parallel_for(parts.size(), should_parallelize(10 * static_cast<double>(row_count)), [&](Index k) {
    const Range rows = all.chunk(k, chunk_size);
    std::array<double, count> sums{};
    for (Index i = rows.first; i < rows.end(); ++i) add(i, sums);
    parts[k] = sums;
  });
  std::array<double, count> totals{};
  for (const auto& sums : parts) std::ranges::transform(totals, sums, totals.begin(), std::plus());
  return totals;
}

}  // namespace regress::detail::huber
