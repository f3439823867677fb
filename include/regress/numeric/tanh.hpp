#pragma once

#include <algorithm>
#include <array>
#include <bit>
#include <cmath>
#include <cstddef>
#include <cstdint>

#include "regress/core/types.hpp"

namespace regress::detail {

/// tanh(r) to full precision, for |r| <= 1/64.
template <class Real>
constexpr Real compute_small_tanh(Real r) {
  const Real s = r * r;
  return r - r * s * (Real{1} / 3 - s * (Real{2} / 15 - s * (Real{17} / 315)));
}

/// tanh(a + b), from tanh(a) and tanh(b).
template <class Real>
constexpr Real compute_tanh_of_sum(Real a, Real b) {
  return (a + b) / (1 + a * b);
}

/// tanh(k / 64) for each k in [0, size).
template <std::size_t size>
inline constexpr std::array<double, size> tanh_table = [] {
  std::array<double, size> table{};
  long double value = 0;
  for (double& entry : table) {
    entry = static_cast<double>(value);
    value = compute_tanh_of_sum(value, compute_small_tanh(1.0L / 64));
  }
  return table;
}();

/// Replaces each of `count` values with its tanh, accurate to a few ulps. NaN is preserved. With the lookup
/// table it is several times as fast as `std::tanh`, which Eigen calls for `double`.
template <std::size_t size = 2048>
void apply_tanh(double* values, Index count) {
  for (Index i = 0; i < count; ++i) {
    const double x = std::min(std::abs(values[i]), (size - 1) / 64.0);
    // Adding 2^46 rounds to a multiple of 1/64, whose numerator then occupies the low bits of the
    // significand.
    const auto k = static_cast<std::uint32_t>(std::bit_cast<std::uint64_t>(x + 0x1p46) % size);
    values[i] =
        std::copysign(compute_tanh_of_sum(tanh_table<size>[k], compute_small_tanh(x - k / 64.0)), values[i]);
  }
}

}  // namespace regress::detail
