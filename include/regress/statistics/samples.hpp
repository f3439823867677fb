#pragma once

#include <span>

#include "regress/core/allocation.hpp"
#include "regress/core/option_checks.hpp"
#include "regress/data/dataset.hpp"
#include "regress/data/take_rows.hpp"
#include "regress/numeric/columns.hpp"
#include "regress/statistics/mean_variance.hpp"

namespace regress::detail {

/// An in-memory copy of the training rows, for solvers that need random access.
struct Samples {
  Mat X;  ///< One column per sample, so that each sample is contiguous.
  Vec y;
  Vec weights;

  Index size() const { return y.size(); }
};

template <class Real = double>
Samples take_samples(const Samples& samples, std::span<const Index> row_indices) {
  return {copy_columns(samples.X, row_indices), take_rows(samples.y, row_indices),
          take_rows(samples.weights, row_indices)};
}

template <class Real = double>
MeanVariance compute_target_mean_variance(ErrorContext context, const Vec& y, const Vec& weights) {
  return compute_column_mean_variances(context, "y", TileSource(view(y)), weights.data()).front();
}

/// The indices of the rows with positive weight.
inline Indices find_positive_weight_rows(const Dataset& data) {
  Indices rows;
  for (Index i = 0; i < data.X.rows(); ++i) {
    if (data.weights[i] > 0) rows.push_back(i);
  }
  return rows;
}

/// The weight of each row, which is 1 if none were given.
template <class Real = double>
Vector<Real> make_weight_vector(const Dataset& data) {
  if (!data.weights) return Vector<Real>::Ones(data.X.rows());
  return Vector<Real>::Map(data.weights.data, data.X.rows());
}

/// out = tile'. Writing a cache line at a time is several times as fast as Eigen's `transpose`.
template <class Tile>
void transpose_into(Tile out, const ConstTile& tile) {
  const Index stride = tile.outerStride();
  Index j = 0;
  for (; j + 8 <= tile.cols(); j += 8) {
    for (Index i = 0; i < tile.rows(); ++i) {
      const double* const source = column(tile, j) + i;
      fill_cache_line(column(out, i) + j, [source, stride](Index k) { return source[k * stride]; });
    }
  }
  for (; j < tile.cols(); ++j) {
    for (Index i = 0; i < tile.rows(); ++i) column(out, i)[j] = column(tile, j)[i];
  }
}

/// A validated copy of X, with one column per sample.
template <class Real = double>
Matrix<Real> materialize_transposed(ErrorContext context, const RowSource& X) {
  check_allocation_size(context, "the copy of X", X.rows(), X.cols());
  Matrix<Real> copy = make_uninitialized<Matrix<Real>>(X.cols(), X.rows());
  for_each_tile(X, [&](Range rows, const ConstTile& tile) {
    require_finite(context, "X", X, rows.first, tile);
    transpose_into(writable(copy.middleCols(rows.first, rows.size)), tile);
  });
  return copy;
}

/// A validated copy of the rows with positive weight.
template <class Real = double>
Samples read_samples(const Dataset& data) {
  Samples all{materialize_transposed(data.context, data.X), materialize<Vec>(data.context, "y", data.Y),
              make_weight_vector(data)};
  if (all.weights.minCoeff() > 0) return all;
  return take_samples(all, find_positive_weight_rows(data));
}

}  // namespace regress::detail
