#pragma once

#include <limits>

#include "regress/data/categorical.hpp"
#include "regress/data/input.hpp"

// Declared here so that only programs that ask for a sparse matrix include Eigen's Sparse module.
namespace Eigen {
template <typename Scalar, int Options, typename StorageIndex>
class SparseMatrix;
}

namespace regress::detail::sparse {

template <class Scalar>
using RowMajorMatrix = Eigen::SparseMatrix<Scalar, Eigen::RowMajor, int>;

/// The nonzeros of `source`, without a dense copy of its one-hot columns.
template <class Scalar>
RowMajorMatrix<Scalar> copy_to_eigen(ErrorContext context, const RowSource& source) {
  const ColumnBlocks all_dense{
      source.rows(), {}, {std::shared_ptr<void>(), &source}, make_iota(source.blocks() ? 0 : source.cols())};
  const ColumnBlocks& X = source.blocks() ? *source.blocks() : all_dense;
  RowMajorMatrix<Scalar> result(source.rows(), source.cols());
  Index entry_count = 0;
  Scratch scratch;
  for_each_chunk(
      {0, X.row_count}, choose_tile_rows(X.count_dense_columns()), scratch, [&](Range rows, Scratch&) {
        const ConstTile dense = X.read_dense_tile(rows, scratch);
        for (Index i = 0; i < rows.size; ++i) {
          const Index row = rows.first + i;
          result.startVec(row);
          X.for_each_entry(row, dense, i, [&](Index col, double value) {
            if (magnitude_bits(value) == 0) return;
            if (++entry_count > std::numeric_limits<int>::max())
              fail(context, "the transformed X has more than ", std::numeric_limits<int>::max(), " nonzeros");
            result.insertBack(row, col) = static_cast<Scalar>(value);
          });
        }
      });
  result.finalize();
  return result;
}

}  // namespace regress::detail::sparse
