#pragma once

#include <cstdint>
#include <cstring>
#include <type_traits>

#include "regress/numeric/double_double.hpp"

// Elementary functions of a `double` or of each lane of a vector, without branches or tables.
namespace regress::detail::simd {

/// The unsigned integers with the layout of `V`.
template <class V>
struct BitsOf {
#ifdef REGRESS_SIMD
  using type = std::conditional_t<width_of<V> == 1, std::uint64_t, Lanes<width_of<V>, std::uint64_t>>;
#else
  using type = std::uint64_t;
#endif
};

/// result = exp(x) to within 2 ulps. It is 0 for x below -708, and saturates at exp(709).
template <class V>
REGRESS_KERNEL void compute_exp(V& result, const V& x) {
  constexpr double rounding_shift = 0x1.8p52;  // Leaves the nearest integer in the low bits of a sum.
  const V clamped = x > 709.0 ? V{} + 709.0 : x;
  V shifted = clamped * 1.4426950408889634 + rounding_shift;
  opaque(shifted);
  const V exponent = shifted - rounding_shift;
  V r = clamped - exponent * 0x1.62e42feep-1;  // ln 2 in two parts; the product with the first is exact.
  opaque(r);
  r -= exponent * 0x1.a39ef35793c76p-33;
  // The Taylor series of degree 13, in Estrin's form, whose dependency chains are short.
  const V r2 = r * r;
  const V r4 = r2 * r2;
  const V low = (1.0 / 2 + r * (1.0 / 6)) + r2 * (1.0 / 24 + r * (1.0 / 120));
  const V middle = (1.0 / 720 + r * (1.0 / 5040)) + r2 * (1.0 / 40320 + r * (1.0 / 362880));
  const V high = (1.0 / 3628800 + r * (1.0 / 39916800)) + r2 * (1.0 / 479001600 + r * (1.0 / 6227020800));
  const V series = 1.0 + (r + r2 * (low + r4 * (middle + r4 * high)));
  typename BitsOf<V>::type bits;
  std::memcpy(&bits, &shifted, sizeof bits);
  bits = (bits + 1023) << 52;
  V power;
  std::memcpy(&power, &bits, sizeof bits);
  result = x < -708.0 ? V{} : series * power;
}

/// result = log((1 + s) / (1 - s)) for |s| <= 1/3, with a relative error below 1e-13 that is smooth in s.
template <class V>
REGRESS_KERNEL void compute_log_ratio(V& result, const V& s) {
  const V t = s * s;
  const V t2 = t * t;
  const V t4 = t2 * t2;
  const V low = (2.0 / 3 + t * (2.0 / 5)) + t2 * (2.0 / 7 + t * (2.0 / 9));
  const V middle = (2.0 / 11 + t * (2.0 / 13)) + t2 * (2.0 / 15 + t * (2.0 / 17));
  const V high = (2.0 / 19 + t * (2.0 / 21)) + t2 * (2.0 / 23 + t * (2.0 / 25));
  result = s * (2.0 + t * (low + t4 * (middle + t4 * high)));
}

}  // namespace regress::detail::simd
