#pragma once

#include "regress/statistics/compare_targets.hpp"

namespace regress::detail {

/// 1 - `unexplained` / `total`. If `total` is 0, the result is 1 if `unexplained` is 0, and otherwise 0.
inline double compute_explained_fraction(ExtendedRange unexplained, ExtendedRange total) {
  if (total.is_zero()) return unexplained.is_zero() ? 1 : 0;
  return 1 - (unexplained / total).value();
}

struct R2Sums {
  MeanVariance truth;
  ExtendedRange squared_errors;

  void merge(const R2Sums& other) {
    truth.merge(other.truth);
    squared_errors += other.squared_errors;
  }

  bool is_finite() const { return truth.is_finite() && squared_errors.is_finite(); }
  double score() const { return compute_explained_fraction(squared_errors, truth.squares); }
};

/// The coefficient of determination of each target.
template <class Real = double>
Vec compute_r2_per_target(const Comparison& data) {
  return compare_targets<R2Sums>(data, [](const auto& truth, const auto& prediction, const auto& weights) {
    return R2Sums{compute_mean_variance(truth, weights), weights.sum_of_squares(truth - prediction)};
  });
}

/// R2 averaged over the targets, for an estimator's `score`. The shapes must match.
template <class Real = double>
double compute_r2(ErrorContext context, const RowSource& truth, const RowSource& prediction,
                  Weights weights) {
  return compute_r2_per_target({context, truth, prediction, weights, truth.cols() == 1 ? "y" : "Y"}).mean();
}

}  // namespace regress::detail
