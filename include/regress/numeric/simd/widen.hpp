#pragma once

#include "regress/numeric/simd/transpose.hpp"

#ifdef REGRESS_SIMD

namespace regress::detail::simd {

/// Copies a matrix in either storage order, with at least 8 rows and 4 columns, to column-major doubles.
template <class Element>
struct Widen {
  struct Operands {
    const Element* x;
    Size x_stride;
    bool by_rows;
    double* out;
    Size out_stride;
    Size rows, cols;
  };

  template <class V>
  REGRESS_KERNEL static void run(Operands args) {
    constexpr int width = width_of<V>;
    if (args.by_rows)
      return transpose(args.out, args.out_stride, args.x, args.x_stride, args.rows, args.cols);
    for (Size j = 0; j < args.cols; ++j) {
      const Element* const x = args.x + j * args.x_stride;
      double* const out = args.out + j * args.out_stride;
      // The columns are too short for the hardware prefetcher.
      const Element* const ahead = j + 2 < args.cols ? x + 2 * args.x_stride : x;
      for (Size i = 0; i + 8 < args.rows; i += 8) {
        __builtin_prefetch(ahead + i);
        convert_eight<width>(out + i, x + i);
      }
      convert_eight<width>(out + args.rows - 8, x + args.rows - 8);
    }
  }

 private:
  template <int width>
  REGRESS_KERNEL static void convert_eight(double* out, const Element* x) {
    REGRESS_UNROLL
    for (int i = 0; i < 8; i += width) {
      Lanes<width, Element> values;
      load(values, x + i);
      store(out + i, __builtin_convertvector(values, Lanes<width>));
    }
  }
};

}  // namespace regress::detail::simd

#endif
