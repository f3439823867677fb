#pragma once

#include <array>
#include <bit>
#include <cstddef>
#include <cstdint>
#include <numbers>

#include "regress/core/types.hpp"

namespace regress::detail {

/// 2^(-k / size) for each k in [0, size).
template <std::size_t size>
inline constexpr std::array<double, size> exp2_table = [] {
  std::array<double, size> powers{};
  for (std::size_t k = 0; k < size; ++k) {
    const double x = static_cast<double>(k) / size * std::numbers::ln2;
    double series = 1;
    for (int term = 18; term > 0; --term) series = 1 + series * x / term;
    powers[k] = 1 / series;
  }
  return powers;
}();

/// Replaces each of `count` values x with exp(-rate x), accurate to a few ulps of the exponent and of the
/// result. Exponents are clamped to [-600, 0], which avoids slow subnormal arithmetic.
///
/// With a lookup table and a cubic polynomial, it is more than twice as fast as Eigen's `exp` without -march.
template <std::size_t size = 2048, class Real = double>
void decay(double* values, Index count, double rate) {
  constexpr double step = std::numbers::ln2 / size;
  Eigen::Map<Eigen::ArrayX<Real>> steps(values, count);
  steps = (steps * (rate / step)).min(600 / step).max(0.0);
  for (Index i = 0; i < count; ++i) {
    // Adding 2^52 rounds to an integer, which then occupies the low bits of the significand.
    const std::uint64_t k = static_cast<std::uint32_t>(std::bit_cast<std::uint64_t>(values[i] + 0x1p52));
    const double remainder = static_cast<double>(k) - values[i];
    const std::uint64_t power = std::bit_cast<std::uint64_t>(exp2_table<size>[k % size]) - ((k / size) << 52);
    values[i] = std::bit_cast<double>(power) *
                ((1 + remainder * step) +
                 remainder * remainder * (step * step / 2 + remainder * (step * step * step / 6)));
  }
}

}  // namespace regress::detail
