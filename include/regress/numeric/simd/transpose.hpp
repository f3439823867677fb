#pragma once

#include "regress/numeric/simd/dispatch.hpp"

#ifdef REGRESS_SIMD

namespace regress::detail::simd {

/// Transposes a 4 x 4 block. The shuffles stay within 16 bytes wherever the element size allows it.
template <class Four>
REGRESS_KERNEL void transpose_block(Four* vectors) {
  Four pairs[4];
  REGRESS_UNROLL
  for (int k = 0; k < 4; k += 2) {
    if constexpr (sizeof(Four) == 16) {
      pairs[k] = __builtin_shufflevector(vectors[k], vectors[k + 1], 0, 4, 1, 5);
      pairs[k + 1] = __builtin_shufflevector(vectors[k], vectors[k + 1], 2, 6, 3, 7);
    } else {
      pairs[k] = __builtin_shufflevector(vectors[k], vectors[k + 1], 0, 4, 2, 6);
      pairs[k + 1] = __builtin_shufflevector(vectors[k], vectors[k + 1], 1, 5, 3, 7);
    }
  }
  constexpr int gap = sizeof(Four) == 16 ? 1 : 2;  // Between the two columns in each of `pairs`.
  REGRESS_UNROLL
  for (int k = 0; k < 2; ++k) {
    vectors[k * 2 / gap] = __builtin_shufflevector(pairs[k], pairs[k + 2], 0, 1, 4, 5);
    vectors[k * 2 / gap + gap] = __builtin_shufflevector(pairs[k], pairs[k + 2], 2, 3, 6, 7);
  }
}

/// Copies row-major x, which has at least 8 rows and 4 columns, to column-major `out`, as doubles. The last
/// blocks overlap the previous ones.
template <class Element>
REGRESS_KERNEL void transpose(double* out, Size out_stride, const Element* x, Size x_stride, Size rows,
                              Size cols) {
  for (Size next_row = 0; next_row < rows; next_row += 8) {
    const Size first_row = next_row + 8 <= rows ? next_row : rows - 8;
    for (Size next = 0; next < cols; next += 4) {
      const Size j = next + 4 <= cols ? next : cols - 4;
      REGRESS_UNROLL
      for (int half = 0; half < 2; ++half) {
        const Size i = first_row + 4 * half;
        Lanes<4, Element> block[4];
        REGRESS_UNROLL
        for (int k = 0; k < 4; ++k) load(block[k], x + (i + k) * x_stride + j);
        transpose_block(block);
        REGRESS_UNROLL
        for (int k = 0; k < 4; ++k)
          store(out + (j + k) * out_stride + i, __builtin_convertvector(block[k], Lanes<4>));
      }
    }
  }
}

}  // namespace regress::detail::simd

#endif
