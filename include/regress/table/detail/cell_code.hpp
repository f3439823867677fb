#pragma once

#include <cmath>
#include <cstddef>
#include <cstdint>

#include "regress/table/detail/decimal_format.hpp"

namespace regress::detail {

/// Records the spelling of a cell in four bytes: as an index into the column's dictionary, or as the layout
/// of a plain decimal number such as `-12.50`, whose digits follow from the cell's value.
class CellCode {
 public:
  static constexpr std::size_t entry_index_limit = std::size_t{1} << 31;
  static constexpr std::uint64_t mantissa_limit = 100'000'000'000'000'000;

  CellCode() = default;

  static CellCode for_entry(std::size_t index) { return CellCode(static_cast<std::uint32_t>(index)); }

  /// For the number ±`mantissa` / 10^`decimal_count`. A `double` determines only 15 digits, so a longer
  /// mantissa also stores its last two.
  static CellCode for_decimal(std::uint64_t mantissa, std::size_t decimal_count, bool is_quoted) {
    const bool is_long = mantissa >= mantissa_limit / 100;
    const auto last_digits = is_long ? long_flag | static_cast<std::uint32_t>(mantissa % 100) << 8U : 0;
    return CellCode(decimal_flag | (is_quoted ? quoted_flag : 0) | last_digits |
                    static_cast<std::uint32_t>(decimal_count));
  }

  bool operator==(const CellCode&) const = default;

  bool is_decimal() const { return (bits_ & decimal_flag) != 0; }
  bool is_quoted_decimal() const { return is_decimal() && (bits_ & quoted_flag) != 0; }
  std::size_t get_entry_index() const { return bits_; }

  /// A key that two cells of a column share only if their spellings are equal.
  std::uint64_t make_key(double value) const {
    if (!is_decimal()) return std::uint64_t{bits_} << 1U;
    return get_mantissa(value) << 7U | get_decimal_count() << 2U | (std::signbit(value) ? 3U : 1U);
  }

  /// Writes the spelling of a decimal whose value is `value`, and returns its end.
  char* write_spelling(char* output, double value, char decimal_mark) const {
    return write_decimal(output, std::signbit(value), get_mantissa(value), get_decimal_count(), decimal_mark,
                         false);
  }

 private:
  static constexpr std::uint32_t decimal_flag = 1U << 31U;
  static constexpr std::uint32_t quoted_flag = 1U << 30U;
  static constexpr std::uint32_t long_flag = 1U << 29U;

  explicit CellCode(std::uint32_t bits) : bits_(bits) {}

  std::size_t get_decimal_count() const { return bits_ & 0xFFU; }

  /// Two roundings put the scaled value within 0.23 of a short mantissa, and within 23 of a long one.
  std::uint64_t get_mantissa(double value) const {
    const double scaled = std::abs(value) * powers_of_ten[get_decimal_count()];
    // NOLINTNEXTLINE(bugprone-incorrect-roundings): `scaled` is not negative, and not near a tie.
    const auto estimate = static_cast<std::uint64_t>(static_cast<std::int64_t>(scaled + 0.5));
    if ((bits_ & long_flag) == 0) return estimate;
    const std::uint64_t last_digits = bits_ >> 8U & 0xFFU;
    return (estimate + 50 - last_digits) / 100 * 100 + last_digits;
  }

  std::uint32_t bits_;
};

}  // namespace regress::detail
