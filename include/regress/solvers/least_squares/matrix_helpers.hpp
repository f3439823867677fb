#pragma once

#include <type_traits>

#include "regress/data/tile_loops.hpp"
#include "regress/numeric/columns.hpp"
#include "regress/numeric/products.hpp"

// Matrix operations that the least-squares solvers share, so that each is compiled once.
namespace regress::detail {

/// A parallel sum over the tiles of `source`: `add(sums, rows, scratch)` accumulates into copies of `zeros`.
template <class Mat>
Mat sum_tiles(const RowSource& source, double cost_per_row, const Mat& zeros,
              std::type_identity_t<FunctionRef<void(Mat&, Range, Scratch&)>> add, Index tile_size = 0) {
  const auto merge = [](Mat& total, const Mat& partial) {
    add_multiple(total.data(), 1, partial.data(), partial.size());
  };
  return reduce_tiles(source, cost_per_row, zeros, add, merge, tile_size);
}

/// A'B.
template <class Mat>
Mat multiply_transposed(const Mat& A, const Mat& B) {
  return product(A.transpose(), B);
}

/// T T' B.
template <class Mat>
Mat apply_factored_inverse(const Mat& T, const Mat& B) {
  return product(T, multiply_transposed(T, B));
}

}  // namespace regress::detail
