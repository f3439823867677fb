#pragma once

#include "regress/core/allocation.hpp"
#include "regress/data/sparse_source.hpp"
#include "regress/numeric/products.hpp"
#include "regress/statistics/centering.hpp"

namespace regress::detail {

/// The sufficient statistics of a linear model: the weighted means and centered cross-products of Z = [X Y].
/// Without centering, the means are zero.
struct CrossMoments {
  double weight = 0;
  PreciseVec mean = {};
  Mat products = {};  ///< Z'X. Entries above the diagonal are unspecified.
  Vec target_squares = {};

  Index feature_count() const { return products.cols(); }
  Index target_count() const { return target_squares.size(); }

  /// X'X, in its lower triangle.
  ConstTile gram() const { return view(products, {0, feature_count()}, {0, feature_count()}); }

  /// X'y for one target.
  Vec correlations(Index target = 0) const {
    Vec values(feature_count());
    for (Index j = 0; j < feature_count(); ++j) values[j] = products(feature_count() + target, j);
    return values;
  }

  /// The sum of squares of a column of Z.
  double squares(Index j) const {
    return j < feature_count() ? products.coeff(j, j) : target_squares[j - feature_count()];
  }
};

template <class Real = double>
CrossMoments make_empty_moments(Index feature_count, Index target_count) {
  return {0, make_zeros<PreciseVec>(feature_count + target_count),
          make_zeros<Mat>(feature_count + target_count, feature_count), make_zeros(target_count)};
}

/// Adds the rows of `Z`, which are centered and weighted, to the products.
template <class Real = double>
void add_products(CrossMoments& moments, const ConstTile& Z, bool is_parallel = false,
                  PrefetchRegion prefetch_region = {}) {
  const ConstTile X = view_cols(Z, {0, moments.feature_count()});
  if (is_parallel) {
    add_lower_cross_product_in_parallel(writable(moments.products), Z, X);
  } else {
    add_cross_product(writable(moments.products), Z, X, Part::lower, prefetch_region);
  }
  for (Index k = 0; k < moments.target_count(); ++k) {
    const double* const y = column(Z, X.cols() + k);
    moments.target_squares[k] += dot(y, y, Z.rows());
  }
}

/// Updates `moments` to include the rows of `other`.
template <class Real = double>
void merge(CrossMoments& moments, const CrossMoments& other) {
  Mat correction(1, moments.mean.rows());
  merge_means(writable(moments.mean), moments.weight, view(other.mean), other.weight, correction.data());
  moments.weight += other.weight;
  add_multiple(moments.products.data(), 1, other.products.data(), other.products.size());
  add_multiple(moments.target_squares.data(), 1, other.target_squares.data(), other.target_count());
  add_products(moments, view(correction));
}

/// The memory of the tile that follows `rows`, if that is complete.
inline PrefetchRegion get_next_tile_region(const RowSource& X, Range rows) {
  return rows.end() + rows.size <= X.rows() ? X.get_prefetch_region({rows.end(), rows.size})
                                            : PrefetchRegion{};
}

/// Adds one tile of rows. An extra row appended to the tile holds the correction for the change of the means.
template <class Real = double>
void add_tile(CrossMoments& moments, const Dataset& data, Range rows, bool centered, Scratch& scratch,
              bool is_parallel) {
  const Index p = moments.feature_count();
  const Index k = moments.target_count();
  const Centering<> centering(data.weights.slice_from(rows.first), rows.size, scratch);
  Tile Z = scratch.take(rows.size + 1, p + k);
  Tile mean = scratch.take(p + k, 2);
  const auto center = [&](const StoredTile& values, Index first) {
    const Range cols{first, values.cols()};
    centering.center_if(centered, writable(Z, {0, rows.size}, cols), values, writable(mean, cols, {0, 2}));
  };
  const StoredTile X = read_stored_tile(data.X, rows, scratch);
  if (is_parallel) {
    constexpr Index group_size = 64;
    parallel_for(Range{0, p}.chunk_count(group_size), true, [&](Index g) {
      const Range cols = Range{0, p}.chunk(g, group_size);
      center(X.columns(cols), cols.first);
    });
  } else {
    center(X, 0);
  }
  if (k > 0) center(data.Y.tile(rows, scratch), p);
  merge_means(writable(moments.mean), moments.weight, view(mean), centering.total_weight(),
              &Z.coeffRef(rows.size, 0), Z.outerStride());
  moments.weight += centering.total_weight();
  add_products(moments, view(Z), is_parallel, get_next_tile_region(data.X, rows));
}

/// With the extra row, a multiple of the SIMD width.
inline constexpr Index moment_tile_rows = 384 - 1;

/// With many columns, a copy of the products per thread is too large, so threads partition the products of
/// each tile.
inline bool should_parallelize_tiles(Index feature_count) { return feature_count > 600; }

using AddTile = void (*)(CrossMoments&, const Dataset&, Range rows, bool centered, Scratch&,
                         bool is_parallel);

/// Accumulates the moments of `rows` by calling `add` on tiles of `tile_size` rows, in parallel.
template <class Real = double>
REGRESS_NOINLINE CrossMoments reduce_moments(const Dataset& data, bool centered, Range rows, AddTile add,
                                             Index tile_size) {
  const Index p = data.X.cols();
  const Index k = data.Y.cols();
  const bool parallelizes_tiles = should_parallelize_tiles(p);
  const Index chunk_size =
      parallelizes_tiles ? rows.size : choose_even_chunk_size(rows.size, std::max<Index>(2000, 10 * p));
  const auto reduce_chunk = [&](Index i, Scratch& scratch) {
    CrossMoments moments = make_empty_moments(p, k);
    for_each_chunk(rows.chunk(i, chunk_size), tile_size, scratch, [&](Range tile, Scratch&) {
      add(moments, data, tile, centered, scratch, parallelizes_tiles);
    });
    return moments;
  };
  const double cost = static_cast<double>(rows.size) * static_cast<double>((p + k) * (p + 16)) / 8;
  return parallel_reduce(rows.chunk_count(chunk_size), should_parallelize(cost), reduce_chunk,
                         [](CrossMoments& total, const CrossMoments& next) { merge(total, next); });
}

/// The moments of `rows`, in one pass. The values are not validated: a NaN or an overflow propagates to the
/// result.
template <class Real = double>
CrossMoments compute_moments(const Dataset& data, bool centered, Range rows) {
  return reduce_moments<Real>(data, centered, rows, add_tile<Real>, moment_tile_rows);
}

/// Writes the moments of `data` if they are available without a dense pass; otherwise returns false.
inline bool find_moments(const Dataset& data, bool centered, CrossMoments& out) {
  if (data.moments_provider != nullptr) {
    (*data.moments_provider)(centered, out);
    return true;
  }
  const SparseSource* const sparse = data.X.sparse();
  return sparse != nullptr && sparse->find_moments(data, centered, out);
}

template <class Real = double>
CrossMoments compute_moments(const Dataset& data, bool centered) {
  if (CrossMoments moments; find_moments(data, centered, moments)) return moments;
  return compute_moments(data, centered, {0, data.X.rows()});
}

}  // namespace regress::detail
