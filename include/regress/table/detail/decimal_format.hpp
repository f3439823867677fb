#pragma once

#include <algorithm>
#include <array>
#include <bit>
#include <cmath>
#include <cstddef>
#include <cstdint>
#include <cstring>
#include <string_view>

#include "regress/core/finite.hpp"
#include "regress/table/detail/text.hpp"

// Formats numbers without branches on their length. The output needs the room of a `SpellingBuffer`.
namespace regress::detail {

/// Memory for the spelling of one number, with room for copies of a fixed size.
using SpellingBuffer = std::array<char, 64>;

/// The most digits after the decimal mark for which a `double` holds the power of ten exactly.
inline constexpr std::size_t max_decimal_count = 22;

template <class Value>
constexpr std::array<Value, max_decimal_count + 1> make_powers(Value base) {
  std::array<Value, max_decimal_count + 1> powers{1};
  for (std::size_t k = 1; k < powers.size(); ++k) powers[k] = powers[k - 1] * base;
  return powers;
}

inline constexpr auto powers_of_ten = make_powers(10.0);
inline constexpr auto powers_of_five = make_powers(std::uint64_t{5});

/// A word with `byte` in each of its bytes.
constexpr std::uint64_t broadcast_byte(unsigned char byte) { return 0x0101'0101'0101'0101U * byte; }

/// Converts between a word and its little-endian form, whose low byte is the first in memory.
inline std::uint64_t to_little_endian(std::uint64_t word) {
  return std::endian::native == std::endian::little ? word : std::byteswap(word);
}

/// A positive normal `double`, as `significand` / 2^`shift`.
struct BinaryNumber {
  static constexpr std::uint64_t min_significand = std::uint64_t{1} << 52U;

  explicit BinaryNumber(std::uint64_t bits)
      : significand((bits & (min_significand - 1)) | min_significand),
        shift(1075 - static_cast<int>(bits >> 52U)) {}

  std::uint64_t significand;
  int shift;
};

inline std::size_t count_digits(std::uint64_t value) {
  const auto estimate =
      static_cast<std::size_t>(std::bit_width(value | 1U) * 1233) >> 12U;  // Times log10(2).
  return estimate + std::size_t{value >= powers_of_five[estimate] << estimate};
}

/// The eight digits of `value`, one per byte, with the first in the low byte.
inline std::uint64_t split_digits(std::uint64_t value) {
  const std::uint64_t halves = value / 10'000 | value % 10'000 << 32U;
  const std::uint64_t hundreds = (halves * 10'486 >> 20U) & 0x0000'007F'0000'007F;
  const std::uint64_t pairs = hundreds | (halves - 100 * hundreds) << 16U;
  const std::uint64_t tens = (pairs * 103 >> 10U) & 0x000F'000F'000F'000F;
  return tens | (pairs - 10 * tens) << 8U;
}

/// Writes ±`mantissa` / 10^`decimal_count` and returns its end. `mantissa` has at most 17 digits.
EIGEN_ALWAYS_INLINE char* write_decimal(char* output, bool is_negative, std::uint64_t mantissa,
                                        std::size_t decimal_count, char decimal_mark, bool trims_zeros) {
  constexpr std::size_t width = 24;
  constexpr std::uint64_t word_scale = 100'000'000;
  const std::uint64_t upper = mantissa / word_scale;
  const std::array<std::uint64_t, 3> words{upper / word_scale << 56U, split_digits(upper % word_scale),
                                           split_digits(mantissa % word_scale)};
  std::array<std::uint64_t, 6> storage{};
  for (std::size_t k = 0; k < words.size(); ++k)
    storage[k] = to_little_endian(words[k] | broadcast_byte('0'));
  const char* const digits = reinterpret_cast<const char*>(storage.data());

  const std::size_t point = width - decimal_count;
  const std::size_t start = std::min(point - 1, width - count_digits(mantissa));
  if (trims_zeros) {
    const int zero_bits = words[2] != 0 ? std::countl_zero(words[2]) : 64 + std::countl_zero(words[1]);
    decimal_count -= std::min(decimal_count, static_cast<std::size_t>(zero_bits) / 8);
  }

  *output = '-';
  output += is_negative ? 1 : 0;
  std::memcpy(output, digits + start, width);
  output += point - start;
  if (decimal_count == 0) return output;
  *output = decimal_mark;
  std::memcpy(output + 1, digits + point, width);
  return output + 1 + decimal_count;
}

/// The magnitude `mantissa` / 10^`decimal_count`.
struct ScaledInteger {
  static constexpr std::uint64_t none = UINT64_MAX;

  std::uint64_t mantissa = none;
  std::size_t decimal_count = 0;
};

/// The shortest decimal that rounds to `value`, perhaps with trailing zeros; or none outside the common
/// range.
///
/// Between 0.001 and 1e15 it scales the number so that its rounding interval has a length from 1 to 10. The
/// shortest decimal is then the multiple of 10 in that interval, or else the nearest integer (Giulietti, "The
/// Schubfach way to render doubles"). In this range 128 bits hold the products exactly.
EIGEN_ALWAYS_INLINE ScaledInteger find_shortest_decimal(const double& value) {
  const double magnitude = std::abs(value);
  if (is_finite(value) && magnitude >= 1e-3 && magnitude < 1e15) {
    if (const auto whole = static_cast<std::int64_t>(magnitude); static_cast<double>(whole) == magnitude)
      return {static_cast<std::uint64_t>(whole), 0};
#ifdef __SIZEOF_INT128__
    __extension__ using Wide = unsigned __int128;
    const BinaryNumber binary(magnitude_bits(value));
    const auto decimal_count =
        static_cast<unsigned>(binary.shift * 78'913 >> 18) + 1;  // ceil(shift log10(2))
    const unsigned shift = (static_cast<unsigned>(binary.shift) - decimal_count + 1) % 64;
    // In units of 2^-shift. The ends of the interval are odd, so neither is an integer.
    const std::uint64_t radius = powers_of_five[decimal_count];
    const Wide center = Wide{2 * binary.significand} * radius;
    const auto floor = [&](Wide scaled) { return static_cast<std::uint64_t>(scaled >> shift); };
    const std::uint64_t multiple = floor(center + radius) / 10 * 10;
    const std::uint64_t nearest = floor(center + ((std::uint64_t{1} << (shift - 1)) - 1 + floor(center) % 2));
    // Below a power of two the interval is shorter, but in this range such a number has an exact decimal.
    const std::uint64_t multiple_mask =
        0 - std::uint64_t{multiple > floor(center - radius)};  // It is unpredictable.
    return {(multiple & multiple_mask) | (nearest & ~multiple_mask), decimal_count};
#endif
  }
  return {};
}

/// Writes what `Spelling` gives for `value`, and returns its end. `decimal` is
/// `find_shortest_decimal(value)`.
inline char* write_shortest(char* output, const double& value, ScaledInteger decimal) {
  if (decimal.mantissa != ScaledInteger::none)
    return write_decimal(output, std::signbit(value), decimal.mantissa, decimal.decimal_count, '.', true);
  const Spelling spelling(value);
  return std::copy(spelling.view().begin(), spelling.view().end(), output);
}

}  // namespace regress::detail
