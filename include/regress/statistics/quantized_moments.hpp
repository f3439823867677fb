#pragma once

#include <algorithm>

#include "regress/numeric/simd/quantized_product.hpp"
#include "regress/statistics/moments.hpp"

// Moments whose cross-products are those of the centered data rounded to 16-bit integers. Integer SIMD
// instructions form them about three times as fast. The means and the targets' squares are computed in
// `double`.
namespace regress::detail {

/// The norm of the rounding errors of a column, relative to the norm of the column.
inline constexpr double quantization_error = 1.5e-4;

#ifdef REGRESS_SIMD

/// As `add_tile`, for fewer than 2 `simd::QuantizedProduct::max_depth` rows.
template <class Real = double>
void add_quantized_tile(CrossMoments& moments, const Dataset& data, Range rows, bool centered,
                        Scratch& scratch, bool is_parallel) {
  constexpr Index group_size = 32;
  constexpr Index row_multiple = simd::Quantize::row_multiple;
  const Range features{0, moments.feature_count()};
  const Range targets{0, moments.target_count()};
  const Range all{0, features.size + targets.size};
  const Index padded_rows = (rows.size / row_multiple + 1) * row_multiple;
  const Centering<Real> centering(data.weights.slice_from(rows.first), rows.size, scratch);
  Tile storage = scratch.take(padded_rows / 4, all.size);
  auto* const integers = reinterpret_cast<simd::IntegerPair*>(storage.data());
  const Index stride = 2 * storage.outerStride();
  double* const units = scratch.take(all.size, 1).data();
  const StoredTile X = read_stored_tile(data.X, rows, scratch);
  const StoredTile Y = targets.size > 0 ? data.Y.tile(rows, scratch) : X;

  const Index feature_group_count = features.chunk_count(group_size);
  const auto quantize_group = [&](Index group, Scratch& local) {
    const bool is_target = group >= feature_group_count;
    Range cols = is_target ? targets.chunk(group - feature_group_count, group_size)
                           : features.chunk(group, group_size);
    const StoredTile values = (is_target ? Y : X).columns(cols);
    if (is_target) cols.first += features.size;
    local.release();
    Tile Z = local.take(padded_rows, cols.size);
    Tile mean = local.take(cols.size, 2);
    centering.center_if(centered, Z, values, mean);
    merge_means(writable(moments.mean, cols, {0, 2}), moments.weight, view(mean), centering.total_weight(),
                Z.data() + rows.size, Z.outerStride());
    if (padded_rows > rows.size + 1)
      set_zero(writable(Z, {rows.size + 1, padded_rows - rows.size - 1}, {0, cols.size}));
    for (Index j = 0; is_target && j < cols.size; ++j)
      moments.target_squares[cols.first + j - features.size] += dot(column(Z, j), column(Z, j), padded_rows);
    simd::dispatch<simd::Quantize>(simd::Quantize::Operands{Z.data(), Z.outerStride(), padded_rows, cols.size,
                                                            integers + cols.first * stride, stride,
                                                            units + cols.first});
  };
  parallel_for_with<Scratch>(feature_group_count + targets.chunk_count(group_size), is_parallel,
                             quantize_group);
  moments.weight += centering.total_weight();

  const PrefetchRegion next = is_parallel ? PrefetchRegion{} : get_next_tile_region(data.X, rows);
  const Index task_size = is_parallel ? 64 : all.size;
  parallel_for(all.chunk_count(task_size), is_parallel, [&](Index task) {
    const Index end = all.size - task * task_size;  // Largest tasks first.
    simd::dispatch<simd::QuantizedProduct>(simd::QuantizedProduct::Operands{
        integers, stride, padded_rows / 2, units, moments.products.data(), moments.products.outerStride(),
        std::max<Index>(end - task_size, 0), end, features.size, static_cast<const char*>(next.first),
        next.stride, next.count});
  });
}

inline constexpr Index quantized_tile_rows = 2 * simd::QuantizedProduct::max_depth - 1;

#else

template <class Real = double>
void add_quantized_tile(CrossMoments& moments, const Dataset& data, Range rows, bool centered,
                        Scratch& scratch, bool is_parallel) {
  add_tile<Real>(moments, data, rows, centered, scratch, is_parallel);
}

inline constexpr Index quantized_tile_rows = moment_tile_rows;

#endif

/// The quantized moments of `rows`, in one pass; without SIMD kernels, the exact ones. The products are
/// positive semidefinite, but rounding can make dependent columns look independent, with a scaled eigenvalue
/// near the square of `quantization_error`. A NaN or an overflow propagates to the result.
template <class Real = double>
CrossMoments compute_quantized_moments(const Dataset& data, bool centered, Range rows) {
  return reduce_moments<Real>(data, centered, rows, add_quantized_tile<Real>, quantized_tile_rows);
}

}  // namespace regress::detail
