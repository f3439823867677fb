#pragma once

#include <algorithm>
#include <cmath>
#include <limits>

#include "regress/solvers/design/shifted_matrix.hpp"
#include "regress/statistics/centered_columns.hpp"
#include "regress/statistics/column_scaling.hpp"
#include "regress/statistics/rescaling.hpp"

namespace regress::detail::sparse {

/// Scales, weights and centers a sparse X, and holds the result with its column statistics.
///
/// Subtracting a mean after a product loses no digits while the mean is at most about the standard deviation.
/// A column with a larger mean has an entry in nearly every row, so it is centered explicitly.
template <class Real = double>
class CenteredFeatures {
 public:
  ShiftedMatrix<Real> Z;
  PreciseVec mean;
  Vector<Real> squares;
  ColumnScaling scaling;

  /// `X` must be finite, and some row must have a positive weight. `min_norm` is as for `ScaledData`.
  CenteredFeatures(const CompressedMatrix<Real>& X, Weights weights, bool centered, double min_norm = 0)
      : Z{X, Vector<Real>::Ones(X.rows), Vector<Real>::Zero(X.cols), static_cast<double>(X.rows)},
        mean(make_zeros<PreciseVec>(X.cols)) {
    if (weights) {
      Z.sqrt_weights = Eigen::Map<const Vector<Real>>(weights.data, X.rows).cwiseSqrt();
      Z.weight = Eigen::Map<const Vector<Real>>(weights.data, X.rows).sum();
    }
    apply_weights(X, weights);
    CompressedMatrix<Real> scaled = X;
    if (!is_in_range(X, weights)) {
      const double sqrt_weight = std::sqrt(Z.weight);
      Vector<Real>& factors = scaling.x_factors;
      factors = sum_magnitudes(X, weights);
      for (double& value : factors)
        value = compute_scale_factor(std::max(value, min_norm / sqrt_weight), sqrt_weight);
      scaled = X.transform([&](Index i, Index j, double x) { return weights[i] > 0 ? x * factors[j] : 0; });
      apply_weights(scaled, weights);
    }
    if (centered) center(scaled, weights);
  }

 private:
  void apply_weights(const CompressedMatrix<Real>& X, Weights weights) {
    Z.A = weights ? X.transform([&](Index i, Index, double x) { return x * Z.sqrt_weights[i]; }) : X;
    squares = Z.A.sum_columns([](Index, Index, double x) { return x * x; });
  }

  /// The L1 norm of each column, which approximates its largest magnitude well enough for scaling.
  static Vector<Real> sum_magnitudes(const CompressedMatrix<Real>& X, Weights weights) {
    Vector<Real> sums =
        X.sum_columns([&](Index i, Index, double x) { return weights[i] > 0 ? std::abs(x) : 0; });
    for (double& sum : sums) sum = is_finite(sum) ? sum : std::numeric_limits<double>::max();
    return sums;
  }

  bool is_in_range(const CompressedMatrix<Real>& X, Weights weights) const {
    Vector<Real> l1_norms;  // Only these distinguish a zero column from an underflow.
    for (Index j = 0; j < X.cols; ++j) {
      if (is_safe_magnitude(std::sqrt(squares[j]))) continue;
      if (l1_norms.size() == 0) l1_norms = sum_magnitudes(X, weights);
      if (l1_norms[j] > 0) return false;
    }
    return true;
  }

  void center(const CompressedMatrix<Real>& X, Weights weights) {
    Z.shift = (weights ? Z.A.multiply_transposed(Z.sqrt_weights.data())
                       : Z.A.sum_columns([](Index, Index, double x) { return x; })) /
              Z.weight;
    Indices large_mean_columns;
    for (Index j = 0; j < X.cols; ++j) {
      mean(j, 0) = Z.shift[j];
      const double mean_squares = Z.weight * Z.shift[j] * Z.shift[j];
      if (mean_squares > 0.9 * squares[j]) large_mean_columns.push_back(j);
      squares[j] -= mean_squares;
    }
    if (!large_mean_columns.empty())
      center_explicitly(X.is_row_major ? X.switch_storage_order() : X, weights, large_mean_columns);
  }

  /// `X` must be column-major.
  void center_explicitly(const CompressedMatrix<Real>& X, Weights weights, const Indices& columns) {
    if (Z.A.is_row_major) Z.A = weights ? Z.A.switch_storage_order() : X;
    Matrix<Real> dense = Matrix<Real>::Zero(X.rows, std::ssize(columns));
    for (Index k = 0; k < dense.cols(); ++k) X.inner_vector(columns.data()[k]).add_to(&dense(0, k), 1);
    const auto centered = make_centered_matrix(TileSource(view(dense)), weights, true);
    for (Index k = 0; k < dense.cols(); ++k) {
      const double* const values = column(centered.values, k);
      set_entry(mean, columns.data()[k], get_entry(centered.mean, k));
      squares[columns.data()[k]] = dot(values, values, X.rows);
    }
    Z.replace_columns(columns, centered.values);
  }
};

}  // namespace regress::detail::sparse
