#pragma once

#include "regress/numeric/simd/dispatch.hpp"

#ifdef REGRESS_SIMD

namespace regress::detail::simd {

/// C += A'B for column-major A (depth x m), B (depth x n) and C. Each element is a dot product in the
/// precision of `Element`, vectorized along the depth, so no packing is needed and narrow matrices use all
/// lanes.
template <class Element>
struct CrossProduct {
  struct Operands {
    const Element* a;
    Size a_stride;
    const Element* b;
    Size b_stride;
    double* c;
    Size c_stride;
    Size depth, m, n;
    bool lower;  ///< Skip the blocks above the diagonal.
    /// Each block prefetches `depth` doubles of the caller's next input.
    const char* prefetch_data;
    Size prefetch_stride, prefetch_count;
    const double* const* prefetch_columns = nullptr;  ///< If set, it replaces the strided addresses.
    Size prefetch_row = 0;
  };

  template <class Doubles>
  REGRESS_KERNEL static void run(Operands args) {
    using V = Lanes<sizeof(Doubles) / sizeof(Element), Element>;
    if (args.depth < width_of<V, Element>) return run_scalar(args);
    if (sizeof(Element) == sizeof(double) && args.n < 3) {
      for (Size j = 0; j < args.n; ++j) {
        for (Size i = 0; i < args.m; i += 8) add_block<V, 8, 1>(args, i, j);
      }
      return;
    }
    constexpr int cols = 4;
    constexpr int rows = width_of<Doubles> == 8 ? 4 : 3;  // Limited by the register count.
    // A panel of A stays in the L2 cache while the columns of B stream through L1.
    const Size panel = (196608 / bytes / args.depth / rows + 1) * rows;
    for (Size first = 0; first < args.m; first += panel) {
      const Size end = first + panel < args.m ? first + panel : args.m;
      for (Size j = 0; j < args.n; j += cols) {
        const Size start = args.lower && j > first ? first + (j - first) / rows * rows : first;
        for (Size i = start; i < end; i += rows) add_block<V, rows, cols>(args, i, j);
      }
    }
  }

 private:
  static constexpr Size bytes = sizeof(Element);

  REGRESS_KERNEL static void run_scalar(const Operands& args) {
    for (Size j = 0; j < args.n; ++j) {
      for (Size i = args.lower ? j : 0; i < args.m; ++i) {
        Element sum = 0;
        for (Size k = 0; k < args.depth; ++k)
          sum += args.a[i * args.a_stride + k] * args.b[j * args.b_stride + k];
        args.c[j * args.c_stride + i] += sum;
      }
    }
  }

  template <int rows, int cols, bool masked, class V>
  REGRESS_KERNEL static void add_step(V* sums, const Element* const* a, const Element* const* b, Size k,
                                      const V& mask) {
    V left[rows];
    REGRESS_UNROLL
    for (int i = 0; i < rows; ++i) {
      load(left[i], a[i] + k);
      if constexpr (masked) left[i] *= mask;
    }
    REGRESS_UNROLL
    for (int j = 0; j < cols; ++j) {
      V right;
      load(right, b[j] + k);
      REGRESS_UNROLL
      for (int i = 0; i < rows; ++i) sums[j * rows + i] += left[i] * right;
    }
  }

  /// A block that extends past the matrix repeats the last column, and discards those sums.
  template <class V, int rows, int cols>
  REGRESS_KERNEL static void add_block(Operands& args, Size row, Size col) {
    constexpr int width = width_of<V, Element>;
    const Element* a[rows];
    const Element* b[cols];
    REGRESS_UNROLL
    for (int i = 0; i < rows; ++i) a[i] = args.a + (row + i < args.m ? row + i : args.m - 1) * args.a_stride;
    REGRESS_UNROLL
    for (int j = 0; j < cols; ++j) {
      const Size column = col + j < args.n ? col + j : args.n - 1;
      b[j] = args.b + column * args.b_stride;
      __builtin_prefetch(args.c + column * args.c_stride + row, 1);
    }

    V sums[rows * cols];
    REGRESS_UNROLL
    for (V& sum : sums) sum = V{};
    V mask;
    load_tail_mask<Element>(mask, args.depth % width);
    if (args.prefetch_count > 0) {
      if (args.prefetch_columns != nullptr)
        args.prefetch_data = reinterpret_cast<const char*>(*args.prefetch_columns++ + args.prefetch_row);
      for (Size k = 0; k + width <= args.depth; k += width) {
        __builtin_prefetch(args.prefetch_data + 8 * k, 0, 2);
        if constexpr (width > 8) __builtin_prefetch(args.prefetch_data + 8 * k + 64, 0, 2);
        add_step<rows, cols, false>(sums, a, b, k, mask);
      }
      if (--args.prefetch_count > 0) args.prefetch_data += args.prefetch_stride;
    } else {
      for (Size k = 0; k + width <= args.depth; k += width) add_step<rows, cols, false>(sums, a, b, k, mask);
    }
    if (args.depth % width != 0) add_step<rows, cols, true>(sums, a, b, args.depth - width, mask);

    add_lanes<rows * cols>(sums);
    Element totals[(rows * cols + width - 1) / width * width];
    REGRESS_UNROLL
    for (int k = 0; k < rows * cols; k += width) store(totals + k, sums[k / width]);
    double* const c = args.c + col * args.c_stride + row;
    if (row + rows <= args.m && col + cols <= args.n) {
      REGRESS_UNROLL
      for (int k = 0; k < rows * cols; ++k) c[k / rows * args.c_stride + k % rows] += totals[k];
    } else {
      for (int k = 0; k < rows * cols; ++k) {
        if (row + k % rows < args.m && col + k / rows < args.n)
          c[k / rows * args.c_stride + k % rows] += totals[k];
      }
    }
  }
};

}  // namespace regress::detail::simd

#endif
