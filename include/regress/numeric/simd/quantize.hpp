#pragma once

#include <cstdint>

#include "regress/numeric/simd/dispatch.hpp"

#ifdef REGRESS_SIMD

namespace regress::detail::simd {

/// Two 16-bit integers from one column.
using IntegerPair = std::uint32_t;

/// Rounds each column of x to 16-bit multiples of a unit of its own.
///
/// The unit makes the norm of the integers at most sqrt(2^31), so by the Cauchy-Schwarz inequality no inner
/// product of two columns, and no part of one, overflows 32 bits. It also makes the rounding error relative
/// to the norm independent of the distribution of the values. The rows are permuted, equally in all columns.
struct Quantize {
  static constexpr Size row_multiple = 32;
  static constexpr double integer_norm = 46300;  // The margin to sqrt(2^31) covers 6000 rounding errors.

  struct Operands {
    const double* x;
    Size x_stride;
    Size rows, cols;  ///< `rows` is a multiple of `row_multiple`.
    IntegerPair* out;
    Size out_stride;
    double* units;  ///< Not finite for a column with a value that is not finite.
  };

  template <class V>
  REGRESS_KERNEL static void run(Operands args) {
    for (Size j = 0; j < args.cols; ++j)
      args.units[j] = compute_unit<V>(args.x + j * args.x_stride, args.rows);
    for (Size j = 0; j < args.cols; ++j) {
      const double scale = args.units[j] > 0 ? 1 / args.units[j] : 0;
      round_column<V>(args.out + j * args.out_stride, args.x + j * args.x_stride, args.rows, scale);
    }
  }

 private:
  template <class V>
  REGRESS_KERNEL static double compute_unit(const double* x, Size rows) {
    constexpr int width = width_of<V>;
    V sums[4] = {};
    for (Size i = 0; i < rows; i += 4 * width) {
      REGRESS_UNROLL
      for (int k = 0; k < 4; ++k) {
        V value;
        load(value, x + i + k * width);
        sums[k] += value * value;
      }
    }
    add_lanes<4>(sums);
    double total = 0;
    double largest = 0;
    REGRESS_UNROLL
    for (int k = 0; k < 4; ++k) {
      const double partial_sum = sums[k / width][k % width];
      total += partial_sum;
      largest = partial_sum > largest ? partial_sum : largest;
    }
    // An integer fits in 16 bits if its square is at most half of the squared norm.
    const double excess = 2 * largest - total;
    return __builtin_sqrt(total + (excess > 0 ? excess : 0)) * (1 / integer_norm);
  }

  /// Adding 2^52 + 2^15 rounds a value, and leaves it in the low 16 bits with its sign bit inverted. Four
  /// such lanes then combine into one by shifts alone, at any vector width.
  template <class V>
  REGRESS_KERNEL static void round_column(IntegerPair* out, const double* x, Size rows, double scale) {
    constexpr int width = width_of<V>;
    using Words = Lanes<width, std::uint64_t>;
    constexpr std::uint64_t sign_and_exponent_bits = 0x8000'8000'8000'8000 ^ 0x4330'0000'0000'0000;
    for (Size i = 0; i < rows; i += 4 * width) {
      Words packed = Words{} + sign_and_exponent_bits;
      REGRESS_UNROLL
      for (int k = 0; k < 4; ++k) {
        V value;
        load(value, x + i + k * width);
        value = value * scale + (0x1p52 + 0x1p15);
        packed ^= reinterpret_cast<Words>(value) << (16 * k);
      }
      store(out + i / 2, reinterpret_cast<Lanes<2 * width, IntegerPair>>(packed));
    }
  }
};

}  // namespace regress::detail::simd

#endif
