#pragma once

#include <algorithm>
#include <array>
#include <charconv>
#include <cstddef>
#include <limits>
#include <optional>
#include <string>
#include <string_view>
#include <system_error>
#include <utility>

#include "regress/core/finite.hpp"
#include "regress/table/detail/text.hpp"

// The conversion of a cell's spelling to a number.
namespace regress::detail {

inline constexpr double missing_number = std::numeric_limits<double>::quiet_NaN();

/// Whether a decimal number that is outside the range of `double` is too small, rather than too large.
inline bool is_underflow(std::string_view text) {
  const std::size_t exponent_index = std::min(text.find_first_of("eE"), text.size());
  std::string_view exponent_text = text.substr(exponent_index);
  exponent_text.remove_prefix(std::min(exponent_text.find_first_not_of("eE+"), exponent_text.size()));
  int exponent = 0;
  const auto error = std::from_chars(exponent_text.data(), text.data() + text.size(), exponent).ec;
  if (error == std::errc::result_out_of_range) return exponent_text.starts_with('-');
  const auto point_index = static_cast<Index>(std::min(text.find('.'), exponent_index));
  return point_index - static_cast<Index>(text.find_first_of("123456789")) + exponent < 0;
}

/// Parses a number with a decimal point and an optional exponent. Underflow gives 0, and overflow nothing.
inline std::optional<double> parse_plain_number(std::string_view text) {
  if (text.starts_with('+') && !text.starts_with("+-")) text.remove_prefix(1);
  double value = 0;
  const auto [end, error] = std::from_chars(text.data(), text.data() + text.size(), value);
  if (end != text.data() + text.size()) return std::nullopt;
  if (error == std::errc::result_out_of_range && is_underflow(text)) return text[0] == '-' ? -0.0 : 0.0;
  return error == std::errc{} ? std::optional(value) : std::nullopt;
}

REGRESS_NOINLINE inline bool is_in_missing_markers(std::string_view cell) {
  static constexpr auto markers = std::to_array<std::string_view>(
      {"na",  "n/a",     "nan",     "-nan",  "null",   "none",  "?",      "<na>",    "\\n",    "#n/a",
       "#na", "#div/0!", "#value!", "#ref!", "#name?", "#num!", "#null!", "#spill!", "#calc!", "#error!"});
  return std::any_of(markers.begin(), markers.end(),
                     [&](std::string_view marker) { return equals_ignoring_case(cell, marker); });
}

/// Whether `cell` is one of the default spellings of a missing number, in any letter case.
EIGEN_ALWAYS_INLINE bool is_missing_number_marker(std::string_view cell) {
  // One predictable test of the first character excludes most text.
  static constexpr auto can_start_marker = [] {
    std::array<bool, 256> flags{};
    for (const char c : std::string_view("nN-?<\\#")) flags[static_cast<unsigned char>(c)] = true;
    return flags;
  }();
  return !cell.empty() && can_start_marker[static_cast<unsigned char>(cell.front())] &&
         is_in_missing_markers(cell);
}

/// The same for text, where the markers that are also words or names are values.
EIGEN_ALWAYS_INLINE bool is_missing_text_marker(std::string_view cell) {
  return is_missing_number_marker(cell) && !equals_ignoring_case(cell, "none") && cell != "Na" &&
         cell != "Nan" && cell != "Null";
}

enum class Unit : unsigned char { none, boolean, percent, dollar, pound, yen, euro, rupee };

struct Quantity {
  double value;  ///< NaN for a missing value.
  Unit unit = Unit::none;
};

/// Removes a currency symbol or a percent sign from either end of `text`, with the space next to it.
inline Unit remove_unit(std::string_view& text) {
  static constexpr auto symbols = std::to_array<std::pair<std::string_view, Unit>>({
      {"$", Unit::dollar},
      {"%", Unit::percent},
      {"\xC2\xA3", Unit::pound},
      {"\xC2\xA5", Unit::yen},
      {"\xE2\x82\xAC", Unit::euro},
      {"\xE2\x82\xB9", Unit::rupee},
  });
  for (const auto& [symbol, unit] : symbols) {
    if (!remove_suffix(text, symbol) && (unit == Unit::percent || !remove_prefix(text, symbol))) continue;
    for (const std::string_view no_break_space : {"\xC2\xA0", "\xE2\x80\xAF"}) {
      remove_prefix(text, no_break_space);
      remove_suffix(text, no_break_space);
    }
    text = trim_spaces(text);
    return unit;
  }
  return Unit::none;
}

/// How a file spells numbers and missing values.
struct NumberFormat {
  char decimal = '.';
  std::optional<char> thousands = {};
  Names na_values = {};
  bool keep_default_na = true;

  /// Returns a number, NaN for a missing value, or nothing for text.
  std::optional<Quantity> parse(std::string_view cell) const {
    cell = trim_spaces(cell);
    if (cell.empty() || is_in_na_values(cell) || (keep_default_na && is_missing_number_marker(cell)))
      return Quantity{missing_number};
    if (equals_ignoring_case(cell, "true")) return Quantity{1, Unit::boolean};
    if (equals_ignoring_case(cell, "false")) return Quantity{0, Unit::boolean};
    if (const auto value = parse_number(cell)) return Quantity{*value};
    return parse_amount(cell);
  }

  /// Whether `cell` is a missing value in a column of any type.
  bool is_missing(std::string_view cell, bool is_quoted) const {
    return cell.empty() || is_in_na_values(cell) ||
           (keep_default_na && !is_quoted && is_missing_text_marker(cell));
  }

  /// Whether `cell` is a number, with or without a unit.
  bool is_number(std::string_view cell) const {
    const auto quantity = parse(cell);
    return quantity && !is_nan(quantity->value);
  }

  bool is_text(std::string_view cell) const { return !parse(cell); }

  /// Parses a number without a unit. `exponent` is appended to its digits.
  std::optional<double> parse_number(std::string_view cell, std::string_view exponent = {}) const {
    if (cell.empty()) return std::nullopt;
    // The only number that starts with a letter is infinity.
    if (const char c = to_lower_case(cell.front()); c >= 'a' && c <= 'z' && c != 'i') return std::nullopt;
    const bool is_plain = decimal == '.' && !thousands && exponent.empty() && !cell.starts_with(minus_sign);
    const auto value = is_plain ? parse_plain_number(cell) : parse_localized_number(cell, exponent);
    return value && !is_nan(*value) ? value : std::nullopt;
  }

  /// The value of an entry of `na_values`, in this format or with a decimal point.
  std::optional<double> parse_na_value(std::string_view na_value) const {
    const auto value = parse_number(na_value);
    return value ? value : NumberFormat{}.parse_number(na_value);
  }

 private:
  static constexpr std::string_view minus_sign = "\xE2\x88\x92";

  static bool remove_minus_sign(std::string_view& text) {
    return remove_prefix(text, "-") || remove_prefix(text, minus_sign);
  }

  bool is_in_na_values(std::string_view cell) const {
    if (na_values.empty()) return false;
    const auto value = parse_number(cell);
    return std::any_of(na_values.begin(), na_values.end(), [&](const std::string& na_value) {
      return na_value == cell || (value && parse_na_value(na_value) == value);
    });
  }

  std::optional<double> parse_localized_number(std::string_view cell, std::string_view exponent) const {
    std::string plain = remove_minus_sign(cell) ? "-" : remove_prefix(cell, "+") ? "+" : "";
    if (thousands) move_digit_groups(cell, plain);
    for (const char c : cell) {
      if (c == '.' && decimal != '.') return std::nullopt;
      plain += c == decimal ? '.' : c;
    }
    return parse_plain_number(plain += exponent);
  }

  /// Parses "$1,200.50", "-0.62%", and the negative amounts of accounting: "($12)", "(3.50)" and "3.50-".
  std::optional<Quantity> parse_amount(std::string_view cell) const {
    if (const char c = to_lower_case(cell.front()); c >= 'a' && c <= 'z') return std::nullopt;
    int minus_count = 0;
    const auto remove_sign = [&] {
      if (cell.size() > 2 && cell.front() == '(' && cell.back() == ')') {
        cell = cell.substr(1, cell.size() - 2);
        ++minus_count;
      } else if (remove_minus_sign(cell) || remove_suffix(cell, "-")) {
        ++minus_count;
      }
    };
    remove_sign();
    if (minus_count == 0) remove_prefix(cell, "+");
    const Unit unit = remove_unit(cell);
    remove_sign();
    if (unit == Unit::none && (minus_count == 0 || !cell.contains(decimal))) return std::nullopt;
    if (minus_count > 1 || cell.empty() || (!is_digit(cell[0]) && cell[0] != decimal)) return std::nullopt;

    // Amounts of money have thousands separators by convention. Scaling by an exponent rounds only once.
    const bool is_percent = unit == Unit::percent;
    const char separator = thousands.value_or(cell.contains(' ') ? ' ' : decimal == '.' ? ',' : '.');
    const auto value =
        is_percent ? parse_number(cell, "e-2") : NumberFormat{decimal, separator}.parse_number(cell);
    return value ? std::optional(Quantity{minus_count == 1 ? -*value : *value, unit}) : std::nullopt;
  }

  /// Moves "12,345,678" from the front of `cell` to `digits`. A malformed group remains in `cell`.
  void move_digit_groups(std::string_view& cell, std::string& digits) const {
    const auto count_digits = [](std::string_view text) {
      return static_cast<std::size_t>(std::find_if_not(text.begin(), text.end(), is_digit) - text.begin());
    };
    std::size_t count = count_digits(cell);
    if (count == 0 || count > 3 || cell.front() == '0') return;
    for (std::string_view rest = cell; count > 0;
         count = remove_separator(rest) && count_digits(rest) == 3 ? 3 : 0) {
      digits += rest.substr(0, count);
      rest.remove_prefix(count);
      cell = rest;
    }
  }

  bool remove_separator(std::string_view& text) const {
    if (remove_prefix(text, {&*thousands, 1})) return true;
    return thousands == ' ' && (remove_prefix(text, "\xC2\xA0") || remove_prefix(text, "\xE2\x80\xAF") ||
                                remove_prefix(text, "\xA0"));
  }
};

}  // namespace regress::detail
