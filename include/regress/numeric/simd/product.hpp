#pragma once

#include "regress/numeric/simd/dispatch.hpp"

#ifdef REGRESS_SIMD

namespace regress::detail::simd {

/// C = factor A B, or C += factor A B, for A (m x depth) and B (depth x n) with any strides, and column-major
/// C. It is vectorized along the columns of C, so a small depth is efficient. A is packed one panel at a
/// time.
template <class Element>
struct Product {
  struct Strided {
    const Element* data;
    Size row_stride, col_stride;
  };

  struct Operands {
    Strided a, b;
    Element* c;
    Size c_stride;
    Size m, depth, n;
    Element factor;
    bool accumulate;
  };

  template <class Doubles>
  REGRESS_KERNEL static void run(Operands args) {
    using V = Lanes<sizeof(Doubles) / sizeof(Element), Element>;
    if (args.n == 1 && args.a.row_stride == 1) return run_vector<V>(args);
    constexpr int vectors = width_of<Doubles> == 8 ? 4 : 2;  // With `cols`, limited by the register count.
    for (Size first = 0; first < args.depth; first += panel_depth) {
      const Size depth = args.depth - first < panel_depth ? args.depth - first : panel_depth;
      Size row = 0;
      for (; row + (vectors - 1) * width_of<V, Element> < args.m; row += vectors * width_of<V, Element>) {
        run_panel<V, vectors>(args, row, first, depth);
      }
      for (; row < args.m; row += width_of<V, Element>) run_panel<V, 1>(args, row, first, depth);
      args.accumulate = true;
    }
  }

 private:
  static constexpr Size panel_depth = 128;
  static constexpr int cols = 6;

  /// With one column of B, no element of A is reused, so A is read without packing, a few columns at a time.
  template <class V>
  REGRESS_KERNEL static void run_vector(const Operands& args) {
    for (Size i = 0; !args.accumulate && i < args.m; ++i) args.c[i] = 0;
    const Size vectorized_rows = args.m / width_of<V, Element> * width_of<V, Element>;
    Size k = 0;
    for (; k + 4 <= args.depth; k += 4) add_columns<V, 4>(args, k, 0, vectorized_rows);
    for (; k < args.depth; ++k) add_columns<V, 1>(args, k, 0, vectorized_rows);
    for (k = 0; vectorized_rows < args.m && k < args.depth; ++k)
      add_columns<Element, 1>(args, k, vectorized_rows, args.m);
  }

  template <class V, int count>
  REGRESS_KERNEL static void add_columns(const Operands& args, Size k, Size first, Size end) {
    Element factors[count];
    REGRESS_UNROLL
    for (int j = 0; j < count; ++j) factors[j] = args.factor * args.b.data[(k + j) * args.b.row_stride];
    for (Size i = first; i < end; i += width_of<V, Element>) {
      V sum, value;
      load(sum, args.c + i);
      REGRESS_UNROLL
      for (int j = 0; j < count; ++j) {
        load(value, args.a.data + (k + j) * args.a.col_stride + i);
        sum += value * factors[j];
      }
      store(args.c + i, sum);
    }
  }

  template <class V, int vectors>
  REGRESS_KERNEL static void run_panel(const Operands& args, Size row, Size first, Size depth) {
    constexpr int width = width_of<V, Element>;
    constexpr int height = vectors * width;
    const Size rows = args.m - row < height ? args.m - row : height;
    alignas(64) Element panel[panel_depth * height];
    const Element* const a = args.a.data + row * args.a.row_stride + first * args.a.col_stride;
    for (Size k = 0; k < depth; ++k) {
      const Element* const source = a + k * args.a.col_stride;
      if (rows == height && args.a.row_stride == 1) {
        __builtin_prefetch(source + 2 * height - 1, 0, 2);  // For the next panel.
        __builtin_memcpy(panel + k * height, source, sizeof(Element) * height);
      } else {
        for (Size i = 0; i < height; ++i)
          panel[k * height + i] = i < rows ? source[i * args.a.row_stride] : 0;
      }
    }
    for (Size col = 0; col < args.n; col += cols) {
      // A block that extends past the matrix repeats the last column, and discards those sums.
      const Element* b[cols];
      V sums[cols][vectors];
      REGRESS_UNROLL
      for (int j = 0; j < cols; ++j) {
        b[j] = args.b.data + first * args.b.row_stride +
               (col + j < args.n ? col + j : args.n - 1) * args.b.col_stride;
        REGRESS_UNROLL
        for (V& sum : sums[j]) sum = V{};
      }
      for (Size k = 0; k < depth; ++k) {
        V left[vectors];
        REGRESS_UNROLL
        for (int v = 0; v < vectors; ++v) load(left[v], panel + k * height + v * width);
        REGRESS_UNROLL
        for (int j = 0; j < cols; ++j) {
          const Element right = b[j][k * args.b.row_stride];
          REGRESS_UNROLL
          for (int v = 0; v < vectors; ++v) sums[j][v] += left[v] * right;
        }
      }
      REGRESS_UNROLL
      for (int j = 0; j < cols; ++j) {
        if (col + j < args.n) write<vectors>(args, args.c + (col + j) * args.c_stride + row, rows, sums[j]);
      }
    }
  }

  template <int vectors, class V>
  REGRESS_KERNEL static void write(const Operands& args, Element* c, Size rows, const V* sums) {
    constexpr int width = width_of<V, Element>;
    REGRESS_UNROLL
    for (int v = 0; v < vectors; ++v) {
      V value = sums[v] * args.factor;
      if (v + 1 < vectors || rows == vectors * width) {
        V old{};
        if (args.accumulate) load(old, c + v * width);
        value += old;
        store(c + v * width, value);
      } else {
        Element values[width];
        store(values, value);
        for (Size i = v * width; i < rows; ++i) c[i] = values[i - v * width] + (args.accumulate ? c[i] : 0);
      }
    }
  }
};

}  // namespace regress::detail::simd

#endif
