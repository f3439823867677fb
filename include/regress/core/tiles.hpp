#pragma once

#include <algorithm>
#include <array>
#include <type_traits>

#include "regress/core/attributes.hpp"
#include "regress/core/types.hpp"

// Views of column-major storage that all have one type. Each Eigen block type, and each expression on it, is
// a separate instantiation that adds to the user's compile time.
namespace regress::detail {

/// `size` consecutive rows or columns.
struct Range {
  Index first = 0;
  Index size = 0;

  Index end() const { return first + size; }

  /// The number of chunks of at most `chunk_size` that cover this range.
  Index chunk_count(Index chunk_size) const { return (size + chunk_size - 1) / chunk_size; }

  /// The `k`th of those chunks.
  Range chunk(Index k, Index chunk_size) const {
    return {first + k * chunk_size, std::min(chunk_size, size - k * chunk_size)};
  }
};

/// `count` memory ranges that start `stride` bytes apart, each as long as a column of a tile.
struct PrefetchRegion {
  const void* first = nullptr;
  Index stride = 0;
  Index count = 0;
  /// For columns that are allocated separately. If it is set, range k starts at `columns[k] + first_row`.
  const double* const* columns = nullptr;
  Index first_row = 0;
};

/// The row count at which a tile of `cols` columns fits in the cache.
inline Index choose_tile_rows(Index cols) {
  return std::clamp<Index>(16384 / std::max<Index>(cols, 1) / 64 * 64, 64, 1024);
}

/// Views of column-major storage: a matrix, a vector, a tile, or a block of one.
template <class Dense>
ConstTileOf<typename Dense::Scalar> view(const Dense& dense) {
  static_assert(!Dense::IsRowMajor && Dense::InnerStrideAtCompileTime == 1);
  return {dense.data(), dense.rows(), dense.cols(), Eigen::OuterStride<>(dense.outerStride())};
}

template <class Dense>
TileOf<typename std::decay_t<Dense>::Scalar> writable(Dense&& dense) {
  static_assert(!std::decay_t<Dense>::IsRowMajor && std::decay_t<Dense>::InnerStrideAtCompileTime == 1);
  return {dense.data(), dense.rows(), dense.cols(), Eigen::OuterStride<>(dense.outerStride())};
}

/// Views of the block `rows` x `cols`.
template <class Dense>
ConstTileOf<typename Dense::Scalar> view(const Dense& dense, Range rows, Range cols) {
  eigen_assert(rows.end() <= dense.rows() && cols.end() <= dense.cols());
  const Index stride = dense.outerStride();
  return {dense.data() + cols.first * stride + rows.first, rows.size, cols.size,
          Eigen::OuterStride<>(stride)};
}

template <class Dense>
TileOf<typename std::decay_t<Dense>::Scalar> writable(Dense&& dense, Range rows, Range cols) {
  eigen_assert(rows.end() <= dense.rows() && cols.end() <= dense.cols());
  const Index stride = dense.outerStride();
  return {dense.data() + cols.first * stride + rows.first, rows.size, cols.size,
          Eigen::OuterStride<>(stride)};
}

template <class Dense>
ConstTileOf<typename Dense::Scalar> view_cols(const Dense& dense, Range cols) {
  return view(dense, {0, dense.rows()}, cols);
}

template <class Dense>
TileOf<typename std::decay_t<Dense>::Scalar> writable_cols(Dense&& dense, Range cols) {
  return writable(dense, {0, dense.rows()}, cols);
}

/// A pointer to the first element of column `j`.
template <class Dense>
auto* column(Dense& dense, Index j) {
  return dense.data() + j * dense.outerStride();
}

/// out[k] = get(k) for k < 8. GCC vectorizes this unrolled form at -O2, but not a loop.
template <class Get>
inline void fill_cache_line(double* out, const Get& get) {
  const std::array<double, 8> values{get(0), get(1), get(2), get(3), get(4), get(5), get(6), get(7)};
  std::copy(values.begin(), values.end(), out);
}

/// destination = source.
template <class Element>
REGRESS_NOINLINE void copy_tile(TileOf<Element> destination, const ConstTileOf<Element>& source) {
  eigen_assert(destination.rows() == source.rows() && destination.cols() == source.cols());
  for (Index j = 0; j < source.cols(); ++j)
    std::copy_n(column(source, j), source.rows(), column(destination, j));
}

template <class Element>
REGRESS_NOINLINE void set_zero(TileOf<Element> tile) {
  for (Index j = 0; j < tile.cols(); ++j) std::fill_n(column(tile, j), tile.rows(), Element{0});
}

/// `Dense(tile)`, without instantiating Eigen's assignment.
template <class Dense = Mat>
REGRESS_NOINLINE Dense make_copy(const ConstTile& tile) {
  Dense values;
  values.resize(tile.rows(), tile.cols());
  copy_tile(writable(values), tile);
  return values;
}

}  // namespace regress::detail
