#pragma once

#include "regress/data/categorical.hpp"
#include "regress/data/sparse/compressed_matrix.hpp"
#include "regress/data/tile_loops.hpp"

namespace regress::detail::categorical {

/// The same matrix in CSR format. All dense values are stored, zeros too.
template <class Real = double>
sparse::CompressedMatrix<Real> compress(const ColumnBlocks& X) {
  sparse::CompressedMatrix<Real> result{X.row_count, X.count_columns(), true};
  result.starts.reserve(static_cast<std::size_t>(X.row_count) + 1);
  for (Index i = 0; i < X.row_count; ++i) {
    Index count = X.count_dense_columns();
    for (const Factor& factor : X.factors) count += factor.codes[i] == Factor::no_level ? 0 : 1;
    result.starts.push_back(result.size() + count);
  }
  result.allocate();

  const Range all{0, X.row_count};
  const Index tile_size = choose_tile_rows(X.count_dense_columns());
  parallel_for_with<Scratch>(all.chunk_count(tile_size), result.is_large(), [&](Index k, Scratch& scratch) {
    const Range rows = all.chunk(k, tile_size);
    scratch.release();
    const ConstTile dense = X.read_dense_tile(rows, scratch);
    Index entry = result.start(rows.first);
    for (Index i = 0; i < rows.size; ++i) {
      X.for_each_entry(rows.first + i, dense, i, [&](Index col, double value) {
        result.owned_indices->coeffRef(entry) = static_cast<int>(col);
        result.owned_values->coeffRef(entry++) = value;
      });
    }
  });
  return result;
}

}  // namespace regress::detail::categorical
