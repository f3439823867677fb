#pragma once

#include "regress/core/parallel.hpp"
#include "regress/data/row_source.hpp"

// Parallel loops over the row tiles of a `RowSource`.
namespace regress::detail {

/// Calls `visit(rows, scratch)` in parallel on tile-sized ranges that cover the rows of `source`.
/// `cost_per_row` is an operation count. A nonzero `tile_size` overrides the default row count.
REGRESS_NOINLINE inline void parallel_tiles(const RowSource& source, double cost_per_row,
                                            FunctionRef<void(Range, Scratch&)> visit, Index tile_size = 0) {
  const Range all{0, source.rows()};
  if (tile_size == 0) tile_size = choose_tile_rows(source.cols());
  const Index chunk_size = choose_chunk_size(all.size, tile_size, 1);
  parallel_for_with<Scratch>(all.chunk_count(chunk_size),
                             should_parallelize(static_cast<double>(all.size) * cost_per_row),
                             [&](Index k, Scratch& scratch) {
                               for_each_chunk(all.chunk(k, chunk_size), tile_size, scratch, visit);
                             });
}

/// A parallel reduction over the rows of `source`. Each task starts from a copy of `zero` and calls `add(sum,
/// rows, scratch)` per tile; `merge(total, sum)` combines the tasks in row order.
template <class Sum, class Add, class Merge>
Sum reduce_tiles(const RowSource& source, double cost_per_row, const Sum& zero, const Add& add,
                 const Merge& merge, Index tile_size = 0) {
  const Range all{0, source.rows()};
  if (tile_size == 0) tile_size = choose_tile_rows(source.cols());
  const Index chunk_size = choose_chunk_size(all.size, tile_size);
  const auto reduce_chunk = [&](Index k, Scratch& scratch) {
    Sum sum = zero;
    for_each_chunk(all.chunk(k, chunk_size), tile_size, scratch,
                   [&](Range rows, Scratch&) { add(sum, rows, scratch); });
    return sum;
  };
  return parallel_reduce(all.chunk_count(chunk_size),
                         should_parallelize(static_cast<double>(all.size) * cost_per_row), reduce_chunk,
                         merge);
}

}  // namespace regress::detail
