#pragma once

#include "regress/numeric/simd/dispatch.hpp"

#ifdef REGRESS_SIMD

namespace regress::detail::simd {

/// A small B-spline basis, vectorized over the rows. The recurrence runs on all functions, and not only on
/// those that are nonzero at a row, so it needs no search, gather or scatter.
struct BSpline {
  static constexpr Size max_function_count = 40;

  struct Operands {
    const double* x;
    Size row_count;
    double min_x, max_x;  ///< x is clamped to these.
    const double* knots;
    const double* inverse_widths;  ///< 1 / (t(i + span) - t(i)) at `i * degree + span - 1`.
    Size degree, function_count;
    Size first_interval, last_interval;  ///< They extend to infinity.
    Size wrapped_count;                  ///< This many last functions are added to the first ones.
    Size first_function;                 ///< That of the first output column.
    double* out;
    Size out_stride, out_cols;
  };

  template <class V>
  REGRESS_KERNEL static void run(Operands args) {
    constexpr Size batch_rows = batch_size * width_of<V>;
    Size row = 0;
    for (; row + batch_rows <= args.row_count; row += batch_rows)
      write_batch<V>(args, args.x + row, args.out + row, args.out_stride);
    if (row == args.row_count) return;

    double x[batch_rows] = {};
    double out[max_function_count * batch_rows];
    for (Size i = row; i < args.row_count; ++i) x[i - row] = args.x[i];
    write_batch<V>(args, x, out, batch_rows);
    for (Size j = 0; j < args.out_cols; ++j) {
      for (Size i = row; i < args.row_count; ++i)
        args.out[j * args.out_stride + i] = out[j * batch_rows + i - row];
    }
  }

 private:
  static constexpr Size batch_size = 4;  // Vectors per load of a knot.

  template <class V>
  REGRESS_KERNEL static void write_batch(const Operands& args, const double* input, double* out,
                                         Size stride) {
    V x[batch_size];
    V values[max_function_count][batch_size];
    REGRESS_UNROLL
    for (Size b = 0; b < batch_size; ++b) {
      load(x[b], input + b * width_of<V>);
      x[b] = x[b] < args.min_x ? V{} + args.min_x : x[b];
      x[b] = x[b] > args.max_x ? V{} + args.max_x : x[b];
    }
    write_indicators(args, x, values);
    for (Size span = 1; span <= args.degree; ++span) raise_degree(args, span, x, values);
    for (Size j = 0; j < args.wrapped_count; ++j) {
      for (Size b = 0; b < batch_size; ++b)
        values[j][b] += values[args.function_count - args.wrapped_count + j][b];
    }
    for (Size j = 0; j < args.out_cols; ++j) {
      REGRESS_UNROLL
      for (Size b = 0; b < batch_size; ++b)
        store(out + j * stride + b * width_of<V>, values[args.first_function + j][b]);
    }
  }

  /// The functions of degree 0, as differences of steps.
  template <class V>
  REGRESS_KERNEL static void write_indicators(const Operands& args, const V* x, V (*values)[batch_size]) {
    const V one = V{} + 1;
    V step[batch_size] = {one, one, one, one};
    for (Size i = args.degree; i < args.function_count; ++i) {
      const double knot = args.knots[i + 1];
      REGRESS_UNROLL
      for (Size b = 0; b < batch_size; ++b) {
        V next = x[b] >= knot ? one : V{};
        if (i < args.first_interval) next = one;
        if (i >= args.last_interval) next = V{};
        values[i][b] = step[b] - next;
        step[b] = next;
      }
    }
  }

  template <class V>
  REGRESS_KERNEL static void raise_degree(const Operands& args, Size span, const V* x,
                                          V (*values)[batch_size]) {
    V carry[batch_size] = {};
    for (Size i = args.degree - span + 1; i < args.function_count; ++i) {
      const double left = args.knots[i];
      const double right = args.knots[i + span];
      const double inverse_width = args.inverse_widths[i * args.degree + span - 1];
      REGRESS_UNROLL
      for (Size b = 0; b < batch_size; ++b) {
        const V ratio = values[i][b] * inverse_width;
        values[i - 1][b] = carry[b] + (right - x[b]) * ratio;
        carry[b] = (x[b] - left) * ratio;
      }
    }
    REGRESS_UNROLL
    for (Size b = 0; b < batch_size; ++b) values[args.function_count - 1][b] = carry[b] + 0.0;  // Not -0.
  }
};

}  // namespace regress::detail::simd

#endif
