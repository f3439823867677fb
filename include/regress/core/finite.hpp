#pragma once

#include <bit>
#include <cstdint>
#include <cstring>
#include <limits>
#include <string_view>

#include "regress/core/attributes.hpp"
#include "regress/core/types.hpp"

// These predicates inspect the bit pattern, because -ffast-math lets a compiler fold std::isfinite and
// std::isnan to constants.
namespace regress::detail {

inline constexpr double machine_epsilon = std::numeric_limits<double>::epsilon();
inline constexpr std::uint64_t infinity_bits = 0x7FF0'0000'0000'0000;

inline std::uint64_t magnitude_bits(const double& value) {
  std::uint64_t bits = 0;
  std::memcpy(&bits, &value, sizeof bits);
#if defined(__GNUC__)
  asm("" : "+r"(bits));  // Otherwise Clang recognizes the pattern and folds it too.
#endif
  return bits & 0x7FFF'FFFF'FFFF'FFFF;
}

inline bool is_finite(const double& value) { return magnitude_bits(value) < infinity_bits; }
inline bool is_nan(const double& value) { return magnitude_bits(value) > infinity_bits; }

/// An integer that sorts as `value` does, unless that is NaN. Both zeros give the same key.
inline std::uint64_t make_sort_key(const double& value) {
  const std::uint64_t negative = 0 - (std::bit_cast<std::uint64_t>(value) >> 63);
  return (std::uint64_t{1} << 63) + ((magnitude_bits(value) ^ negative) - negative);
}

/// The index of the first NaN or infinity, or `size` if there is none.
template <class Real = double>
REGRESS_NOINLINE Index find_non_finite(const double* values, Index size) {
  // A sum is finite only if its terms are, and summation is vectorized whereas a search is not.
  if (is_finite(Eigen::Map<const Vector<Real>>(values, size).sum())) return size;
  Index i = 0;
  while (i < size && is_finite(values[i])) ++i;
  return i;
}

template <class Real = double>
bool all_finite(const double* values, Index size) {
  return find_non_finite(values, size) == size;
}

/// Whether all values are in [+0, 2^897), so that no sum of them overflows.
inline bool are_small_and_non_negative(const double* values, Index size) {
  constexpr Index lane_count = 8;  // A loop with a constant trip count is vectorized at -O2.
  constexpr std::uint64_t exponent_margin = std::uint64_t{128} << 52;
  std::uint64_t flags[lane_count] = {};
  const auto add = [&](Index i, Index lane) {
    std::uint64_t bits = 0;
    std::memcpy(&bits, values + i + lane, sizeof bits);
    flags[lane] |=
        bits | (bits + exponent_margin);  // The top bit is set by a negative sign or a large exponent.
  };
  Index i = 0;
  for (; i + lane_count <= size; i += lane_count) {
    for (Index lane = 0; lane < lane_count; ++lane) add(i, lane);
  }
  for (; i < size; ++i) add(i, 0);
  for (const std::uint64_t lane : flags) flags[0] |= lane;
  return flags[0] >> 63 == 0;
}

/// "NaN" or "infinite", for error messages.
inline std::string_view non_finite_name(const double& value) { return is_nan(value) ? "NaN" : "infinite"; }

}  // namespace regress::detail
