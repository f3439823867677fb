#pragma once

#include <cmath>
#include <optional>
#include <string_view>
#include <variant>

#include "regress/table/detail/decimal_format.hpp"
#include "regress/table/detail/number_format.hpp"

namespace regress::detail {

/// Whether `value` is in the range of 64-bit identifiers where one `double` stands for several integers.
inline bool is_ambiguous_integer(double value) {
  return is_finite(value) && std::abs(value) >= 0x1p53 && std::abs(value) <= 0x1p64;
}

/// Everything that the category of a cell depends on. None of it depends on other cells.
struct CellValue {
  std::string_view spelling;
  std::optional<double> number = {};  ///< Its value in a numeric column; NaN for a missing number.
  bool is_missing = false;
  bool has_source_spelling = true;  ///< False for a `double`, whose `spelling` is its shortest form.

  static CellValue from_text(std::string_view text, const NumberFormat& format, bool is_missing) {
    const auto quantity = format.parse(text);
    return {text, quantity ? std::optional(quantity->value) : std::nullopt, is_missing};
  }

  static CellValue from_number(double value, SpellingBuffer& buffer) {
    if (is_nan(value)) return {"", missing_number, true, false};
    char* const end =
        write_shortest(buffer.data(), magnitude_bits(value) == 0 ? 0.0 : value, find_shortest_decimal(value));
    return {{buffer.data(), end}, value, false, false};
  }

  static CellValue from_cell(const Cell& cell, SpellingBuffer& buffer) {
    const auto* const text = std::get_if<std::string_view>(&cell);
    return text != nullptr ? from_text(*text, {}, text->empty())
                           : from_number(std::get<double>(cell), buffer);
  }
};

}  // namespace regress::detail
