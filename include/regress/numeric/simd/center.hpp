#pragma once

#include "regress/numeric/double_double.hpp"
#include "regress/numeric/simd/transpose.hpp"

#ifdef REGRESS_SIMD

namespace regress::detail::simd {

/// out = ((x - high) - low) * sqrt_weights for each column; `rows` is at least 8. If `pivot` >= 0, `high` is
/// first set to that row, and `low` to the weighted mean of x - high.
struct Center {
  struct Operands {
    const double* x;
    Size x_stride;
    bool by_rows;  ///< x is row-major.
    double* out;
    Size out_stride;
    Size rows, cols;
    const double *weights, *sqrt_weights;  ///< Null without weights.
    double total_weight;
    Size pivot;
    double *high, *low;
  };

  template <class V>
  REGRESS_KERNEL static void run(Operands args) {
    if (args.by_rows) {
      transpose(args.out, args.out_stride, args.x, args.x_stride, args.rows, args.cols);
      args.x = args.out;
      args.x_stride = args.out_stride;
    }
    if (args.weights != nullptr) {
      run_columns<V, true>(args);
    } else {
      run_columns<V, false>(args);
    }
  }

 private:
  /// One column is centered while the next is summed, and the one after that is prefetched.
  struct Stage {
    const double* x;
    double* out;
    double high, low;
    const double* next;
    double next_high;
    const double* ahead;
  };

  template <class V, bool weighted>
  REGRESS_KERNEL static void run_columns(const Operands& args) {
    constexpr int width = width_of<V>;
    const Size last_row = args.rows - width;
    V mask;
    load_tail_mask(mask, (args.rows - 1) % width + 1);
    const auto clamp = [&](Size j) { return j < 0 ? 0 : j < args.cols ? j : args.cols - 1; };
    for (Size j = args.pivot >= 0 ? -1 : 0; j < args.cols; ++j) {
      const double* const next = args.x + clamp(j + 1) * args.x_stride;
      const Stage stage{args.x + clamp(j) * args.x_stride,
                        j < 0 ? nullptr : args.out + j * args.out_stride,
                        j < 0 ? 0 : args.high[j],
                        j < 0 ? 0 : args.low[j],
                        next,
                        args.pivot >= 0 ? next[args.pivot] : 0,
                        args.x + clamp(j + 2) * args.x_stride};
      V sums[4] = {};
      V last;  // It overlaps the vector before it, and `out` may be x.
      load_centered<weighted>(last, stage.x, stage.high, stage.low, args.sqrt_weights, last_row);
      Size i = 0;
      for (; i + 3 * width < last_row; i += 4 * width) {
        REGRESS_UNROLL
        for (int k = 0; k < 4; ++k) {
          if (k * width % 8 == 0) __builtin_prefetch(stage.ahead + i + k * width);
          advance<weighted>(sums[k], args, stage, i + k * width);
        }
      }
      for (; i < last_row; i += width) advance<weighted>(sums[0], args, stage, i);
      if (j >= 0) store(stage.out + last_row, last);
      if (args.pivot < 0 || j + 1 == args.cols) continue;
      load_centered<weighted>(last, next, stage.next_high, 0, args.weights, last_row);
      sums[0] += sums[1] + (sums[2] + sums[3]) + last * mask;
      add_lanes<1>(sums);
      args.high[j + 1] = stage.next_high;
      args.low[j + 1] = sums[0][0] / args.total_weight;
    }
  }

  template <bool weighted, class V>
  REGRESS_KERNEL static void advance(V& sum, const Operands& args, const Stage& stage, Size i) {
    V value;
    load_centered<weighted>(value, stage.next, stage.next_high, 0, args.weights, i);
    sum += value;
    load_centered<weighted>(value, stage.x, stage.high, stage.low, args.sqrt_weights, i);
    if (stage.out != nullptr) store(stage.out + i, value);
  }

  template <bool weighted, class V>
  REGRESS_KERNEL static void load_centered(V& value, const double* x, double high, double low,
                                           const double* factors, Size i) {
    load(value, x + i);
    value -= high;
    opaque(value);
    value -= low;
    if constexpr (weighted) {
      V factor;
      load(factor, factors + i);
      value *= factor;
    }
  }
};

}  // namespace regress::detail::simd

#endif
