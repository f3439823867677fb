#pragma once

#include <algorithm>
#include <cmath>
#include <limits>
#include <utility>
#include <vector>

#include "regress/core/option_checks.hpp"
#include "regress/data/missing_values.hpp"
#include "regress/statistics/rescaling.hpp"
#include "regress/table/detail/zero_source.hpp"

namespace regress {
namespace detail {

/// The correlation from centered sums of products. It is NaN if a sum of squares is 0.
inline double compute_correlation(double products, double x_squares, double y_squares) {
  const double norms = std::sqrt(x_squares) * std::sqrt(y_squares);
  return norms > 0 ? std::clamp(products / norms, -1.0, 1.0) : std::numeric_limits<double>::quiet_NaN();
}

/// The correlation of `x` and `y` over the rows where neither is NaN, in two passes. Values are shifted by
/// those of the first such row, so that a column that is constant there has a variance of exactly 0.
inline double correlate_complete_rows(const double* x, const double* y, const Vec& weights) {
  const auto is_complete = [&](Index i) { return weights[i] > 0 && !is_nan(x[i]) && !is_nan(y[i]); };
  Index first = 0;
  while (first < weights.size() && !is_complete(first)) ++first;
  double total_weight = 0;
  double x_sum = 0;
  double y_sum = 0;
  for (Index i = first; i < weights.size(); ++i) {
    if (!is_complete(i)) continue;
    total_weight += weights[i];
    x_sum += weights[i] * (x[i] - x[first]);
    y_sum += weights[i] * (y[i] - y[first]);
  }
  double products = 0;
  double x_squares = 0;
  double y_squares = 0;
  const double x_mean = x_sum / total_weight;
  const double y_mean = y_sum / total_weight;
  for (Index i = first; i < weights.size(); ++i) {
    if (!is_complete(i)) continue;
    const double dx = (x[i] - x[first]) - x_mean;
    const double dy = (y[i] - y[first]) - y_mean;
    products += weights[i] * dx * dy;
    x_squares += weights[i] * dx * dx;
    y_squares += weights[i] * dy * dy;
  }
  return compute_correlation(products, x_squares, y_squares);
}

/// The symmetric matrix of `correlate(i, j)` for i >= j, with a diagonal of exactly 1 where it is defined.
template <class Correlate>
Mat build_correlation_matrix(Index size, bool threaded, const Correlate& correlate) {
  Mat result(size, size);
  parallel_for(size, threaded, [&](Index j) {
    for (Index i = j; i < size; ++i) result(i, j) = result(j, i) = correlate(i, j);
    if (!is_nan(result(j, j))) result(j, j) = 1;
  });
  return result;
}

/// Pairwise-complete correlations. `moments`, those of `data`, serve the pairs of columns without NaN.
template <class Real = double>
Mat correlate_pairwise(const Dataset& data, const CrossMoments& moments) {
  Matrix<Real> X = materialize_with_missing(data.context, "X", data.X);
  Vector<Real> weights(X.rows());
  for (Index i = 0; i < X.rows(); ++i) weights[i] = data.weights[i];
  weights *= compute_scale_factor(weights.maxCoeff());
  for (Index j = 0; j < X.cols(); ++j) {
    double magnitude = 0;
    for (Index i = 0; i < X.rows(); ++i) {
      if (weights[i] > 0 && !is_nan(X(i, j))) magnitude = std::max(magnitude, std::abs(X(i, j)));
    }
    X.col(j) *= compute_scale_factor(magnitude);
  }
  const auto has_moments = [&](Index j) {
    return is_safe_magnitude(moments.weight) && is_safe_magnitude(std::sqrt(moments.squares(j)));
  };
  const double cost = static_cast<double>(X.size()) * static_cast<double>(X.cols());
  return build_correlation_matrix(X.cols(), should_parallelize(cost), [&](Index i, Index j) {
    return has_moments(i) && has_moments(j)
               ? compute_correlation(moments.products(i, j), moments.squares(i), moments.squares(j))
               : correlate_complete_rows(column(X, i), column(X, j), weights);
  });
}

template <class Real = double>
Mat correlate_columns(const Dataset& data) {
  CrossMoments moments = compute_moments(data, true);
  for (Index j = 0; j < data.X.cols(); ++j) {
    if (!is_finite(moments.squares(j))) return correlate_pairwise(data, moments);
  }
  const ScaledData<> scaled(data, true, std::move(moments));
  const Mat& products = scaled.moments().products;
  return build_correlation_matrix(data.X.cols(), false, [&](Index i, Index j) {
    return compute_correlation(products(i, j), products(i, i), products(j, j));
  });
}

}  // namespace detail

/// Pearson's correlations between the columns of `X`. Each pair uses the rows where neither column is NaN,
/// and its correlation is NaN if either is constant there. Complete data is read once; other data is copied.
template <class XData = detail::BracedRows, class WData = detail::Weights>
Mat corrcoef(const XData& X, const WData& sample_weight = {}) {
  const detail::ErrorContext context{"corrcoef"};
  const detail::Input input(context, "X", X);
  const detail::WeightsInput weights(context, sample_weight, *input);
  const Index p = input->cols();
  detail::check_allocation_size(context, "the result", p, p);
  const detail::ZeroSource no_target(input->rows(), 1);
  return detail::correlate_columns({context, *input, no_target, *weights});
}

}  // namespace regress
