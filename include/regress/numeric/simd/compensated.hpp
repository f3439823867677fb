#pragma once

#include "regress/numeric/double_double.hpp"

namespace regress::detail::simd {

/// Products of a column-major matrix X and a vector, in double-double. Eigen has no equivalent, so without
/// SIMD this kernel runs on scalars.
struct Compensated {
  enum class Side {
    plain,        ///< out += X in
    transposed,   ///< out += X' in
    elementwise,  ///< out_i += X_i in_i, for one column
  };

  struct Operands {
    const double* x;
    Size stride, rows, cols;
    const double *in_high, *in_low;
    double *out_high, *out_low;
    Side side;
  };

  template <class V>
  REGRESS_KERNEL static void run(Operands args) {
    const Size vectorized_rows = args.rows / width_of<V> * width_of<V>;
    for (Size j = 0; j < args.cols; ++j) {
      if (args.side == Side::transposed) {
        add_dot<V>(args, j, 0, vectorized_rows);
        add_dot<double>(args, j, vectorized_rows, args.rows);
      } else if (args.side == Side::elementwise) {
        add_column<V, true>(args, j, 0, vectorized_rows);
        add_column<double, true>(args, j, vectorized_rows, args.rows);
      } else if (args.in_high[j] != 0 || args.in_low[j] != 0) {
        add_column<V, false>(args, j, 0, vectorized_rows);
        add_column<double, false>(args, j, vectorized_rows, args.rows);
      }
    }
  }

 private:
  /// The column to prefetch. The columns are too short for the hardware prefetcher.
  static const double* get_prefetch_column(const Operands& args, Size j) {
    return args.x + (j + 2 < args.cols ? j + 2 : j) * args.stride;
  }

  template <class V, bool elementwise>
  REGRESS_KERNEL static void add_column(const Operands& args, Size j, Size first, Size end) {
    V factor = args.in_high[j] - V{};
    V factor_low = args.in_low[j] - V{};
    const double* const column = args.x + j * args.stride;
    const double* const next = get_prefetch_column(args, j);
    double* const out_high = args.out_high;
    double* const out_low = args.out_low;
    for (Size i = first; i < end; i += width_of<V>) {
      if constexpr (elementwise) {
        load(factor, args.in_high + i);
        load(factor_low, args.in_low + i);
      }
      V x, high, low;
      prefetch(next + i);
      load(x, column + i);
      load(high, out_high + i);
      load(low, out_low + i);
      accumulate_product(high, low, x, factor, factor_low);
      store(out_high + i, high);
      store(out_low + i, low);
    }
  }

  template <class V>
  REGRESS_KERNEL static void add_dot(const Operands& args, Size j, Size first, Size end) {
    V high{};
    V low{};
    const double* const next = get_prefetch_column(args, j);
    for (Size i = first; i < end; i += width_of<V>) {
      V x, factor, factor_low;
      prefetch(next + i);
      load(x, args.x + j * args.stride + i);
      load(factor, args.in_high + i);
      load(factor_low, args.in_low + i);
      accumulate_product(high, low, x, factor, factor_low);
    }
    double highs[width_of<V>];
    double lows[width_of<V>];
    store(highs, high);
    store(lows, low);
    DoubleDouble total{args.out_high[j], args.out_low[j]};
    for (int k = 0; k < width_of<V>; ++k) {
      total.low += lows[k];
      accumulate(total.high, total.low, highs[k]);
    }
    args.out_high[j] = total.high;
    args.out_low[j] = total.low;
  }
};

}  // namespace regress::detail::simd
