#pragma once

#include <algorithm>
#include <bit>
#include <cfloat>
#include <charconv>
#include <cstddef>
#include <cstdint>
#include <string_view>

#include "regress/core/attributes.hpp"
#include "regress/table/csv/byte_operations.hpp"
#include "regress/table/detail/cell_code.hpp"

// The fast path for cells such as `-12.50`. Its values equal those of `std::from_chars`.
namespace regress::detail::csv {

REGRESS_NOINLINE inline double convert_decimal_through_text(std::uint64_t mantissa,
                                                            std::size_t decimal_count) {
  SpellingBuffer text;
  char* end = std::to_chars(text.data(), text.data() + 20, mantissa).ptr;
  end = std::to_chars(std::copy_n("e-", 2, end), text.data() + text.size(), decimal_count).ptr;
  double value = 0;
  std::from_chars(text.data(), end, value);
  return value;
}

/// Rounds `mantissa` / 10^`decimal_count` correctly (Clinger, "How to read floating point numbers
/// accurately").
EIGEN_ALWAYS_INLINE double convert_decimal(std::uint64_t mantissa, std::size_t decimal_count) {
#if FLT_EVAL_METHOD == 0 && !defined(__FAST_MATH__)
  // This is exact up to 2^53. The lower threshold keeps the branch predictable for 15 to 17 digits.
  const double quotient =
      static_cast<double>(static_cast<std::int64_t>(mantissa)) / powers_of_ten[decimal_count];
  if (mantissa < std::uint64_t{1} << 44U || decimal_count == 0) return quotient;

  // The quotient is within 1.5 units in the last place. Scaled so that the unit is 5^decimal_count, twice its
  // error is an even integer of fewer than 64 bits, which arithmetic modulo 2^64 yields exactly.
  const auto bits = std::bit_cast<std::uint64_t>(quotient);
  const BinaryNumber binary(bits);
  const int shift = binary.shift - static_cast<int>(decimal_count);
  if (shift >= 0 && binary.significand > BinaryNumber::min_significand + 1) {
    const std::uint64_t unit = powers_of_five[decimal_count];
    const auto error = static_cast<std::int64_t>(2 * ((mantissa << shift) - binary.significand * unit));
    const auto limit = static_cast<std::int64_t>(unit);
    return std::bit_cast<double>(bits + std::uint64_t{error > limit} - std::uint64_t{error < -limit});
  }
#endif
  return convert_decimal_through_text(mantissa, decimal_count);
}

struct Decimal {
  std::uint64_t mantissa;
  std::uint32_t decimal_count;
  std::uint32_t sign_bit;

  bool is_valid() const { return mantissa != invalid_digits; }

  EIGEN_ALWAYS_INLINE double get_value() const {
    const auto magnitude = std::bit_cast<std::uint64_t>(convert_decimal(mantissa, decimal_count));
    return std::bit_cast<double>(magnitude | std::uint64_t{sign_bit} << 63U);
  }
};

/// Parses a field of the form `-?(0|[1-9][0-9]*)(\.[0-9]+)?`. The result is invalid for any other, and for
/// one that a `CellCode` cannot spell. The `lookbehind_size` bytes up to its end must be readable.
EIGEN_ALWAYS_INLINE Decimal parse_decimal(std::string_view field, char decimal_mark) {
  constexpr Decimal invalid{invalid_digits, 0, 0};
  if (field.empty() || field.size() > max_decimal_count + 3) return invalid;
  const std::uint32_t sign = field[0] == '-' ? 1 : 0;  // It is unpredictable, so nothing branches on it.
  const char* const end = field.data() + field.size();
  const std::size_t size = field.size() - sign;
  const std::size_t mark_distance = count_bytes_after(end, decimal_mark);
  const bool has_mark = mark_distance < size;
  const std::size_t decimal_count = has_mark ? mark_distance : 0;
  const std::size_t digit_count = size - (has_mark ? 1 : 0);
  const std::size_t whole_count = digit_count - decimal_count;
  if (mark_distance == 0 || whole_count == 0 || decimal_count > max_decimal_count) return invalid;
  if (whole_count > 1 && field[sign] == '0') return invalid;

  constexpr std::size_t group_size = 16;
  const std::size_t unshifted_count = std::min(mark_distance, group_size);
  std::uint64_t mantissa = convert_digits(end, std::min(digit_count, group_size), unshifted_count);
  if (mantissa == invalid_digits) return invalid;
  if (size > group_size - 4) {  // Numbers of 15 to 17 digits then take the same branch.
    const std::uint64_t leading = convert_digits(
        end - group_size, std::max(digit_count, group_size) - group_size, mark_distance - unshifted_count);
    if (leading > 9) return invalid;
    mantissa += leading * (CellCode::mantissa_limit / 10);
  }
  return {mantissa, static_cast<std::uint32_t>(decimal_count), sign};
}

}  // namespace regress::detail::csv
