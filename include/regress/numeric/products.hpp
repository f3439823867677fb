#pragma once

#include "regress/core/allocation.hpp"
#include "regress/core/parallel.hpp"
#include "regress/numeric/serial_product.hpp"
#include "regress/numeric/simd/cross_product.hpp"
#include "regress/numeric/simd/product.hpp"

// Matrix products, serial unless stated otherwise. All of the library's products use these, so that they run
// at the widest SIMD width, and so that Eigen's threads cannot change their rounding.
namespace regress::detail {

enum class Part { all, lower };

/// C += A'B for tall A and B, in the precision of `Element`. With `Part::lower`, the elements of C above the
/// diagonal become unspecified. `prefetch_region` is prefetched during the computation.
template <class Element>
void add_cross_product(Tile C, const ConstTileOf<Element>& A, const ConstTileOf<Element>& B,
                       Part part = Part::all, [[maybe_unused]] PrefetchRegion prefetch_region = {}) {
  if (A.rows() == 0 || C.size() == 0) return;
#ifdef REGRESS_SIMD
  using Kernel = simd::CrossProduct<Element>;
  simd::dispatch<Kernel>(typename Kernel::Operands{
      A.data(), A.outerStride(), B.data(), B.outerStride(), C.data(), C.outerStride(), A.rows(), A.cols(),
      B.cols(), part == Part::lower, static_cast<const char*>(prefetch_region.first), prefetch_region.stride,
      prefetch_region.count, prefetch_region.columns, prefetch_region.first_row});
#else
  const Index square = part == Part::lower ? std::min(C.rows(), C.cols()) : 0;
  const auto add_to = [&](auto& sums, Range rows) {
    const ConstTileOf<Element> left = view(A, rows, {0, A.cols()});
    const ConstTileOf<Element> right = view(B, rows, {0, B.cols()});
    if (square > 0) {
      sums.topLeftCorner(square, square).template triangularView<Eigen::Lower>() +=
          left.leftCols(square).transpose() * right.leftCols(square);
    }
    const Range below{square, C.rows() - square};
    add_serial_product(writable(sums, below, {0, C.cols()}), view_cols(left, below).transpose(), right,
                       Element{1});
  };
  const Range all{0, A.rows()};
  if constexpr (std::is_same_v<Element, double>) {
    add_to(C, all);
  } else {
    Matrix<Element> sums = Matrix<Element>::Zero(C.rows(), C.cols());
    constexpr Index depth = 96;  // In longer sums, the rounding errors of equal terms accumulate.
    for (Index k = 0; k < all.chunk_count(depth); ++k) add_to(sums, all.chunk(k, depth));
    C += sums.template cast<double>();
  }
#endif
}

enum class Update { assign, add, subtract };

/// C = A B, C += A B or C -= A B. A and B have the element type of C and direct storage in either order:
/// matrices, tiles, blocks and their transposes.
template <class Element, class Left, class Right>
void multiply(TileOf<Element> C, const Left& A, const Right& B, Update update = Update::assign) {
  eigen_assert(C.rows() == A.rows() && A.cols() == B.rows() && C.cols() == B.cols());
  const Element factor = update == Update::subtract ? -1 : 1;
#ifdef REGRESS_SIMD
  if (A.cols() == 0 && update == Update::assign) set_zero(C);
  using Kernel = simd::Product<Element>;
  simd::dispatch<Kernel>(typename Kernel::Operands{{A.data(), A.rowStride(), A.colStride()},
                                                   {B.data(), B.rowStride(), B.colStride()},
                                                   C.data(),
                                                   C.outerStride(),
                                                   A.rows(),
                                                   A.cols(),
                                                   B.cols(),
                                                   factor,
                                                   update != Update::assign});
#else
  if (update == Update::assign) C.setZero();
  add_serial_product(C, A, B, factor);
#endif
}

/// A B, in parallel.
template <class Left, class Right>
Mat product(const Left& A, const Right& B) {
  Mat C = make_uninitialized(A.rows(), B.cols());
  constexpr Index block_size = 192;
  const Range rows{0, C.rows()};
  const Range cols{0, C.cols()};
  const double cost = static_cast<double>(C.size()) * static_cast<double>(A.cols()) / 8;
  parallel_for(rows.chunk_count(block_size) * cols.chunk_count(block_size), should_parallelize(cost),
               [&](Index k) {
                 const Range i = rows.chunk(k % rows.chunk_count(block_size), block_size);
                 const Range j = cols.chunk(k / rows.chunk_count(block_size), block_size);
                 multiply(writable(C, i, j), A.middleRows(i.first, i.size), B.middleCols(j.first, j.size));
               });
  return C;
}

/// C += A'B on and below the diagonal, in parallel over blocks of rows of C.
template <class Element>
void add_lower_cross_product_in_parallel(Tile C, const ConstTileOf<Element>& A,
                                         const ConstTileOf<Element>& B) {
  constexpr Index block_rows = 64;
  const Range all{0, C.rows()};
  const double cost = static_cast<double>(C.size()) * static_cast<double>(A.rows()) / 16;
  parallel_for(all.chunk_count(block_rows), should_parallelize(cost), [&](Index k) {
    const Range rows = all.chunk(all.chunk_count(block_rows) - 1 - k, block_rows);  // Largest tasks first.
    const Range left{0, std::min(rows.first, C.cols())};
    const Range square{left.size, std::min(rows.size, C.cols() - left.size)};
    const ConstTileOf<Element> panel = view_cols(A, rows);
    add_cross_product(writable(C, rows, left), panel, view_cols(B, left));
    add_cross_product(writable(C, rows, square), panel, view_cols(B, square), Part::lower);
  });
}

}  // namespace regress::detail
