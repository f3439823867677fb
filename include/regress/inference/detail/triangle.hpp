#pragma once

#include <algorithm>
#include <cmath>

#include "regress/core/types.hpp"

// Small triangular factors, m x m, stored row by row. At this size, plain loops are faster than Eigen's
// kernels.
namespace regress::detail {

/// The norm of the vector (`first`, `values`), without overflow or underflow.
inline double compute_safe_norm(const double* values, Index count, Index stride, double first = 0) {
  double squares = first * first;
  for (Index i = 0; i < count; ++i) squares += values[i * stride] * values[i * stride];
  if (squares > 1e-280 && squares < 1e280) return std::sqrt(squares);
  double result = std::abs(first);
  for (Index i = 0; i < count; ++i) {
    if (values[i * stride] != 0) result = std::hypot(result, values[i * stride]);
  }
  return result;
}

/// Makes R the triangular factor of itself and `count` more rows, by Householder reflections. It overwrites
/// `rows`, whose row i must be zero before column i + `first`.
inline void update_qr(double* R, Index m, double* rows, Index count, Index first = 0) {
  for (Index j = first; j < m; ++j) {
    const Index active_count = std::min(count, j - first + 1);
    double* const pivot_row = R + j * m;
    const double norm =
        std::copysign(compute_safe_norm(rows + j, active_count, m, pivot_row[j]), pivot_row[j]);
    if (norm == 0) continue;
    const double reciprocal = 1 / (pivot_row[j] + norm);
    const double tau = (pivot_row[j] + norm) / norm;
    for (Index i = 0; i < active_count; ++i) rows[i * m + j] *= reciprocal;
    for (Index k = j + 1; k < m; ++k) {
      double projection = pivot_row[k];
      for (Index i = 0; i < active_count; ++i) projection += rows[i * m + j] * rows[i * m + k];
      projection *= tau;
      pivot_row[k] -= projection;
      for (Index i = 0; i < active_count; ++i) rows[i * m + k] -= projection * rows[i * m + j];
    }
    pivot_row[j] = -norm;
  }
}

}  // namespace regress::detail
