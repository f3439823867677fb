#pragma once

#include <cmath>

#include "regress/core/attributes.hpp"
#include "regress/numeric/simd/dispatch.hpp"

// Error-free transformations (Dekker 1971; Ogita, Rump and Oishi 2005) on a double or a SIMD vector. They
// require each operation to be rounded as written, which contraction and -ffast-math would break, so every
// intermediate passes through `opaque`.
namespace regress::detail {

/// An optimization barrier: the compiler cannot use how `value` was computed.
template <class V>
REGRESS_KERNEL void opaque(V& value) {
#if defined(__GNUC__) && defined(__x86_64__)
  asm("" : "+x"(value));
#elif defined(__GNUC__) && defined(__aarch64__)
  asm("" : "+w"(value));
#elif defined(__GNUC__)
  asm("" : "+m"(value));
#else
  const volatile V stored = value;
  value = stored;
#endif
}

/// Veltkamp's splitting: `high` has the leading 26 bits of `value`, and `low` the remainder.
template <class V>
REGRESS_KERNEL void split(V& high, V& low, const V& value) {
  V scaled = value * 134217729.0;
  opaque(scaled);
  V excess = scaled - value;
  opaque(excess);
  high = scaled - excess;
  opaque(high);
  low = value - high;
  opaque(low);
}

/// `error` = a b - `product` exactly, where `product` is a b rounded.
template <class V>
REGRESS_KERNEL void product_error(V& error, const V& a, const V& b, const V& product) {
#if defined(__FMA__) || defined(__ARM_FEATURE_FMA)
  if constexpr (simd::width_of<V> == 1) {
    error = std::fma(a, b, -product);
    return;
  }
#endif
  V a_high, a_low, b_high, b_low;
  split(a_high, a_low, a);
  split(b_high, b_low, b);
  error = a_high * b_high - product;
  opaque(error);
  error += a_high * b_low;
  opaque(error);
  error += a_low * b_high;
  opaque(error);
  error += a_low * b_low;
}

#ifdef REGRESS_SIMD
// Wide registers and FMA instructions require a function with the matching target attribute. Inline assembly
// is used because <immintrin.h> is slow to compile, and the builtins differ between compilers.
[[gnu::target("avx2,fma")]] inline void opaque(simd::Lanes<4>& value) { asm("" : "+x"(value)); }
[[gnu::target("avx512f")]] inline void opaque(simd::Lanes<8>& value) { asm("" : "+v"(value)); }

[[gnu::target("avx2,fma")]] inline void product_error(simd::Lanes<4>& error, const simd::Lanes<4>& a,
                                                      const simd::Lanes<4>& b,
                                                      const simd::Lanes<4>& product) {
  error = product;
  asm("vfmsub231pd {%2, %1, %0|%0, %1, %2}" : "+x"(error) : "x"(a), "x"(b));
}

[[gnu::target("avx512f")]] inline void product_error(simd::Lanes<8>& error, const simd::Lanes<8>& a,
                                                     const simd::Lanes<8>& b, const simd::Lanes<8>& product) {
  error = product;
  asm("vfmsub231pd {%2, %1, %0|%0, %1, %2}" : "+v"(error) : "v"(a), "v"(b));
}
#endif

/// high + low += term. The rounding error of `high` is added to `low` (Knuth's TwoSum).
template <class V>
REGRESS_KERNEL void accumulate(V& high, V& low, const V& term) {
  V sum = high + term;
  opaque(sum);
  V term_rounded = sum - high;
  opaque(term_rounded);
  V high_rounded = sum - term_rounded;
  opaque(high_rounded);
  V high_error = high - high_rounded;
  opaque(high_error);
  V term_error = term - term_rounded;
  opaque(term_error);
  low += high_error + term_error;
  high = sum;
}

/// high + low += a (b + b_low).
template <class V>
REGRESS_KERNEL void accumulate_product(V& high, V& low, const V& a, const V& b, const V& b_low) {
  V product = a * b;
  opaque(product);
  V error;
  product_error(error, a, b, product);
  opaque(error);
  error += a * b_low;
  accumulate(high, error, product);
  low += error;
}

/// A number with about 32 significant digits, as the unevaluated sum of two doubles.
struct DoubleDouble {
  double high = 0;
  double low = 0;

  /// a + b, exactly.
  static DoubleDouble sum(double a, double b) {
    DoubleDouble result{a};
    opaque(result.high);
    opaque(b);
    accumulate(result.high, result.low, b);
    opaque(result.low);
    return result;
  }

  DoubleDouble operator-() const { return {-high, -low}; }

  friend DoubleDouble operator+(DoubleDouble a, DoubleDouble b) {
    const DoubleDouble highs = sum(a.high, b.high);
    return sum(highs.high, highs.low + (a.low + b.low));
  }

  friend DoubleDouble operator-(DoubleDouble a, DoubleDouble b) { return a + -b; }

  REGRESS_NOINLINE friend DoubleDouble operator*(DoubleDouble a, DoubleDouble b) {
    DoubleDouble result{0, a.low * b.high};
    accumulate_product(result.high, result.low, a.high, b.high, b.low);
    return sum(result.high, result.low);
  }

  friend DoubleDouble operator/(DoubleDouble a, DoubleDouble b) {
    const double first = a.high / b.high;
    return sum(first, (a - b * DoubleDouble{first}).high / b.high);
  }
};

inline DoubleDouble compute_sqrt(DoubleDouble square) {
  const DoubleDouble first{std::sqrt(square.high)};
  return DoubleDouble::sum(first.high, (square - first * first).high / (2 * first.high));
}

}  // namespace regress::detail
