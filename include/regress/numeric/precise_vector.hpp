#pragma once

#include <algorithm>
#include <array>

#include "regress/core/scratch.hpp"
#include "regress/core/tiles.hpp"
#include "regress/numeric/simd/compensated.hpp"

namespace regress::detail {

/// A vector in double-double: the high parts in column 0, and the low parts in column 1.
using PreciseVec = Eigen::Matrix<double, Eigen::Dynamic, 2>;

template <class Precise>
DoubleDouble get_entry(const Precise& vector, Index i) {
  return DoubleDouble::sum(vector.coeff(i, 0), vector.coeff(i, 1));
}

template <class Precise>
void set_entry(Precise& vector, Index i, DoubleDouble value) {
  vector.coeffRef(i, 0) = value.high;
  vector.coeffRef(i, 1) = value.low;
}

/// vector += step.
template <class Step>
void add_precisely(PreciseVec& vector, const Step& step) {
  for (Index i = 0; i < vector.rows(); ++i)
    set_entry(vector, i, get_entry(vector, i) + DoubleDouble{step[i]});
}

using Side = simd::Compensated::Side;

/// out += X in, or the product that `side` selects, for double-double vectors `in` and `out`.
template <class Real = double>
void add_precise_product(Tile out, const ConstTile& X, const ConstTile& in, Side side = Side::plain) {
  const simd::Compensated::Operands operands{X.data(),   X.outerStride(),
                                             X.rows(),   X.cols(),
                                             in.data(),  in.data() + in.outerStride(),
                                             out.data(), out.data() + out.outerStride(),
                                             side};
#ifdef REGRESS_SIMD
  simd::dispatch<simd::Compensated>(operands);
#else
  simd::Compensated::run<double>(operands);
#endif
}

/// out += factor * values, where `values` is a double-double vector or a single column of doubles.
template <class Real = double>
void add_precise_multiple(Tile out, DoubleDouble factor, const ConstTile& values) {
  const std::array<double, 4> repeated_factor{factor.high, factor.high, factor.low, factor.low};
  add_precise_product(out, values, ConstTile(repeated_factor.data(), 2, 2, Eigen::OuterStride<>(2)));
}

/// `count` double-double zero vectors, in adjacent pairs of columns.
inline Tile make_precise_zeros(Index rows, Scratch& scratch, Index count = 1) {
  Tile zeros = scratch.take(rows, 2 * count);
  std::fill_n(zeros.data(), zeros.outerStride() * zeros.cols(), 0.0);
  return zeros;
}

}  // namespace regress::detail
