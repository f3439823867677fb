#pragma once

#include <algorithm>
#include <numeric>
#include <utility>

#include "regress/data/categorical.hpp"
#include "regress/data/sparse/compressed_matrix.hpp"
#include "regress/statistics/moments.hpp"

// The blocks of the Gram matrix that involve one-hot columns are weighted counts and group sums, so they cost
// O(rows).
namespace regress::detail::categorical {

/// A parallel reduction over tiles of rows into a `Sum` of `sum_size` values. Unlike `reduce_tiles`, it makes
/// few enough tasks that a large sum costs less to merge than to compute.
template <class MakeZero, class Add, class Merge>
auto reduce_rows(const ColumnBlocks& X, Index sum_size, const MakeZero& make_zero, const Add& add,
                 const Merge& merge) {
  const Range all{0, X.row_count};
  const Index row_size = X.count_dense_columns() + std::ssize(X.factors);
  const Index chunk_size = choose_even_chunk_size(all.size, std::max<Index>(8192, 2 * sum_size / row_size));
  const auto reduce_chunk = [&](Index k, Scratch& scratch) {
    auto sum = make_zero();
    for_each_chunk(all.chunk(k, chunk_size), choose_tile_rows(row_size), scratch,
                   [&](Range rows, Scratch&) { add(sum, rows, scratch); });
    return sum;
  };
  return parallel_reduce(all.chunk_count(chunk_size), true, reduce_chunk, merge);
}

/// The rows of each level of a factor, in ascending order.
class LevelRows {
 public:
  LevelRows(const Factor& factor, Index row_count) : starts_(factor.level_count + 3), rows_(row_count) {
    // A counting sort in which `no_level` has the first bucket.
    for (Index i = 0; i < row_count; ++i) ++starts_[factor.codes[i] + 3];
    std::partial_sum(starts_.begin(), starts_.end(), starts_.begin());
    for (Index i = 0; i < row_count; ++i) rows_[starts_[factor.codes[i] + 2]++] = i;
  }

  /// The number of rows before those of `level`, which may be `Factor::no_level`.
  Index get_start(Index level) const { return starts_[level + 1]; }

  std::span<const Index> get_rows(Index level) const {
    return {rows_.data() + get_start(level), rows_.data() + get_start(level + 1)};
  }

 private:
  SignedVector<Index> starts_;
  SignedVector<Index> rows_;
};

/// The Gram matrix of [X - mean, 1], split into the levels of the largest factor and the *reduced* columns:
/// the levels of the other factors, the intercept if there is one, and the dense columns, in that order.
template <class Real = double>
class CrossTables {
 public:
  CrossTables(ErrorContext context, const ColumnBlocks& X, Weights weights, bool fit_intercept)
      : mean(make_zeros<PreciseVec>(X.count_dense_columns())), X_(X), weights_(weights) {
    const Factor& largest = X.get_largest_factor();
    for (const Factor& factor : X.factors) {
      if (&factor == &largest) continue;
      others_.push_back({factor.codes, factor.level_count, std::ssize(columns)});
      for (Index k = 0; k < factor.level_count; ++k) columns.push_back(factor.first_column + k);
    }
    level_count = std::ssize(columns);
    if (fit_intercept) columns.push_back(X.count_columns());
    columns.insert(columns.end(), X.dense_columns.begin(), X.dense_columns.end());
    gram = make_zeros<Mat>(std::ssize(columns), std::ssize(columns));

    if (X.dense) set_dense_moments(context, fit_intercept);
    const Sums sums = sum_by_level(largest);
    total_weight = sums.total_weight;
    set_reduced_gram(sums, fit_intercept);
    level_weights.resize(largest.level_count);
    for (Index k = 0; k < largest.level_count; ++k) level_weights[k] = sums.by_level(0, level_count + k);
    set_level_products(largest, view_cols(sums.by_level, {level_count, largest.level_count}));
  }

  Indices columns;        ///< The index in X of each reduced column. That of the intercept is `X.cols()`.
  Index level_count = 0;  ///< The number of reduced columns that are one-hot.
  PreciseVec mean;        ///< Of the dense columns; zeros without an intercept.
  double total_weight = 0;
  Matrix<Real> gram;                              ///< Of the reduced columns, in its lower triangle.
  Vector<Real> level_weights;                     ///< The diagonal block of the largest factor.
  sparse::CompressedMatrix<Real> level_products;  ///< Its levels times the reduced columns, in CSR format.

 private:
  struct Sums {
    /// The weight, then the sum of each centered dense column; for the reduced levels, then the others.
    Matrix<Real> by_level;
    Matrix<Real> pair_weights;  // Of two reduced levels.
    double total_weight = 0;
  };

  void set_dense_moments(ErrorContext context, bool centered) {
    const TileSource no_targets(ConstTile(nullptr, X_.row_count, 0, Eigen::OuterStride<>(X_.row_count)));
    CrossMoments moments =
        compute_moments({context, *X_.dense, no_targets, weights_}, centered, {0, X_.row_count});
    const Range dense{gram.rows() - moments.feature_count(), moments.feature_count()};
    copy_tile(writable(gram, dense, dense), moments.gram());
    mean = std::move(moments.mean);
  }

  /// One column per row: its weight, then its weighted, centered dense values.
  Tile read_weighted_rows(Range rows, Scratch& scratch) const {
    const Index size = X_.count_dense_columns() + 1;
    Tile values(scratch.take(size * rows.size, 1).data(), size, rows.size, Eigen::OuterStride<>(size));
    for (Index i = 0; i < rows.size; ++i) values(0, i) = weights_[rows.first + i];
    if (!X_.dense) return values;
    const ConstTile dense = X_.dense->tile(rows, scratch);
    for (Index j = 0; j < dense.cols(); ++j) {
      const double high = mean(j, 0);
      const double low = mean(j, 1);
      for (Index i = 0; i < rows.size; ++i) values(j + 1, i) = values(0, i) * (dense(i, j) - high - low);
    }
    return values;
  }

  Sums sum_by_level(const Factor& largest) const {
    std::vector<Factor> factors = others_;
    factors.push_back({largest.codes, largest.level_count, level_count});
    const Index size = X_.count_dense_columns() + 1;
    const Index paired_count = others_.size() > 1 ? level_count : 0;
    const auto make_zero = [&] {
      return Sums{make_zeros<Mat>(size, level_count + largest.level_count),
                  make_zeros<Mat>(paired_count, paired_count)};
    };
    const auto add = [&](Sums& sums, Range rows, Scratch& scratch) {
      const Tile values = read_weighted_rows(rows, scratch);
      double tile_weight = 0;
      for (Index i = 0; i < rows.size; ++i) tile_weight += values(0, i);
      sums.total_weight += tile_weight;
      for (const Factor& factor : factors) {
        for (Index i = 0; i < rows.size; ++i) {
          const Index code = factor.codes[rows.first + i];
          if (code == Factor::no_level) continue;
          Eigen::Map<Vector<Real>>(column(sums.by_level, factor.first_column + code), size) +=
              Eigen::Map<const Vector<Real>>(column(values, i), size);
        }
      }
      add_pair_weights(sums.pair_weights, rows);
    };
    const auto merge = [](Sums& total, const Sums& part) {
      add_multiple(total.by_level.data(), 1, part.by_level.data(), part.by_level.size());
      add_multiple(total.pair_weights.data(), 1, part.pair_weights.data(), part.pair_weights.size());
      total.total_weight += part.total_weight;
    };
    return reduce_rows(X_, size * (level_count + largest.level_count) + paired_count * paired_count,
                       make_zero, add, merge);
  }

  void add_pair_weights(Matrix<Real>& pair_weights, Range rows) const {
    for (auto later = others_.begin(); later != others_.end(); ++later) {
      for (auto earlier = others_.begin(); earlier != later; ++earlier) {
        for (Index i = rows.first; i < rows.end(); ++i) {
          if (later->codes[i] == Factor::no_level || earlier->codes[i] == Factor::no_level) continue;
          pair_weights(later->first_column + later->codes[i], earlier->first_column + earlier->codes[i]) +=
              weights_[i];
        }
      }
    }
  }

  void set_reduced_gram(const Sums& sums, bool fit_intercept) {
    const Range paired{0, sums.pair_weights.rows()};
    copy_tile(writable(gram, paired, paired), view(sums.pair_weights));
    const Index tail_size = gram.rows() - level_count;
    for (Index k = 0; k < level_count; ++k) {
      gram(k, k) = sums.by_level(0, k);
      std::copy_n(column(sums.by_level, k) + sums.by_level.rows() - tail_size, tail_size,
                  column(gram, k) + level_count);
    }
    if (fit_intercept) gram(level_count, level_count) = total_weight;
  }

  /// Writes the nonzero weights that `rows` give the reduced levels, in column order, and returns their
  /// number. `totals` is all zeros before and after.
  Index count_levels(std::span<const Index> rows, double* totals, int* indices, double* values) const {
    Index count = 0;
    for (const Factor& factor : others_) {
      for (const Index i : rows) {
        if (factor.codes[i] == Factor::no_level || weights_[i] == 0) continue;
        const Index j = factor.first_column + factor.codes[i];
        if (totals[j] == 0) indices[count++] = static_cast<int>(j);
        totals[j] += weights_[i];
      }
    }
    std::sort(indices, indices + count);
    for (Index e = 0; e < count; ++e) values[e] = std::exchange(totals[indices[e]], 0);
    return count;
  }

  void set_level_products(const Factor& largest, const ConstTile& sums) {
    const LevelRows level_rows(largest, others_.empty() ? 0 : X_.row_count);
    const Range levels{0, largest.level_count};
    const Index tail_size = gram.rows() - level_count;
    // Each level has room for the most entries that its rows can produce.
    SignedVector<Index> starts(levels.size + 1);
    for (Index k = 0; k < levels.size; ++k) {
      starts[k + 1] = starts[k] + tail_size +
                      std::min(level_count, std::ssize(level_rows.get_rows(k)) * std::ssize(others_));
    }
    SignedVector<int> indices(starts.back());
    SignedVector<double> values(starts.back());
    SignedVector<Index> sizes(levels.size);
    const Index chunk_size = levels.chunk_count(64);
    parallel_for(levels.chunk_count(chunk_size), should_parallelize(static_cast<double>(X_.row_count)),
                 [&](Index c) {
                   SignedVector<double> totals(level_count);
                   const Range chunk = levels.chunk(c, chunk_size);
                   for (Index k = chunk.first; k < chunk.end(); ++k) {
                     const Index count = count_levels(level_rows.get_rows(k), totals.data(),
                                                      indices.data() + starts[k], values.data() + starts[k]);
                     std::iota(indices.data() + starts[k] + count,
                               indices.data() + starts[k] + count + tail_size, static_cast<int>(level_count));
                     std::copy_n(column(sums, k) + sums.rows() - tail_size, tail_size,
                                 values.data() + starts[k] + count);
                     sizes[k] = count + tail_size;
                   }
                 });
    level_products =
        sparse::CompressedMatrix<Real>{0, gram.cols(), true}.gather_inner_vectors(levels.size, [&](Index k) {
          return sparse::InnerVector{indices.data() + starts[k], values.data() + starts[k], sizes[k]};
        });
  }

  const ColumnBlocks& X_;
  Weights weights_;
  std::vector<Factor> others_;  // Their `first_column` is among the reduced columns.
};

}  // namespace regress::detail::categorical
