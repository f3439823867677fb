#pragma once

#include <algorithm>
#include <cmath>
#include <span>
#include <utility>

#include "regress/core/signed_index.hpp"
#include "regress/core/tiles.hpp"

// Vector and column operations. Each distinct Eigen expression adds to the user's compile time, so the
// solvers share these.
namespace regress::detail {

template <class Real = double>
REGRESS_NOINLINE double dot(const double* a, const double* b, Index size) {
  return Eigen::Map<const Vector<Real>>(a, size).dot(Eigen::Map<const Vector<Real>>(b, size));
}

template <class Real = double>
double compute_norm(const double* values, Index size) {
  return std::sqrt(dot(values, values, size));
}

inline double find_max_magnitude(const double* values, Index size) {
  double max_magnitude = 0;
  for (Index i = 0; i < size; ++i) max_magnitude = std::max(max_magnitude, std::abs(values[i]));
  return max_magnitude;
}

/// destination += factor * source.
template <class Real = double>
REGRESS_NOINLINE void add_multiple(double* destination, double factor, const double* source, Index size) {
  Eigen::Map<Vector<Real>>(destination, size) += factor * Eigen::Map<const Vector<Real>>(source, size);
}

/// The indices in [0, size) that are not in the ascending list `indices`.
REGRESS_NOINLINE inline Indices make_complement(const Indices& indices, Index size) {
  Indices result;
  auto next = indices.begin();
  for (Index j = 0; j < size; ++j) {
    if (next != indices.end() && *next == j) {
      ++next;
    } else {
      result.push_back(j);
    }
  }
  return result;
}

/// A copy of the selected `columns` of `matrix`.
template <class Real = double>
REGRESS_NOINLINE Mat copy_columns(const Mat& matrix, std::span<const Index> columns) {
  Mat result(matrix.rows(), std::ssize(columns));
  for (Index j = 0; j < result.cols(); ++j)
    std::copy_n(column(matrix, IndexSpan(columns)[j]), matrix.rows(), column(result, j));
  return result;
}

template <class Real = double>
REGRESS_NOINLINE void append_columns(Mat& matrix, const Mat& columns) {
  Mat joined(columns.rows(), matrix.cols() + columns.cols());
  std::copy_n(columns.data(), columns.size(), std::copy_n(matrix.data(), matrix.size(), joined.data()));
  matrix = std::move(joined);
}

/// The principal submatrix on `columns` of a symmetric matrix. Only lower triangles are read and written.
template <class Real = double>
REGRESS_NOINLINE Mat copy_principal_submatrix(const Mat& lower, const Indices& columns) {
  const IndexSpan indices(columns);
  Mat submatrix(std::ssize(columns), std::ssize(columns));
  for (Index j = 0; j < submatrix.cols(); ++j) {
    for (Index i = j; i < submatrix.rows(); ++i)
      submatrix(i, j) = lower(std::max(indices[i], indices[j]), std::min(indices[i], indices[j]));
  }
  return submatrix;
}

/// Partially sorts `columns` so that the `count` with the largest `magnitudes` come first, in descending
/// order. Ties are ordered by index.
template <class Real = double>
REGRESS_NOINLINE void sort_by_magnitude(Indices& columns, const double* magnitudes, Index count) {
  Index* const first = columns.data();
  std::partial_sort(first, first + count, first + columns.size(), [magnitudes](Index a, Index b) {
    return magnitudes[a] != magnitudes[b] ? magnitudes[a] > magnitudes[b] : a < b;
  });
}

}  // namespace regress::detail
