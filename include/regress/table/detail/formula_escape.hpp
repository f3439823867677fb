#pragma once

#include <algorithm>
#include <string_view>

#include "regress/table/detail/number_format.hpp"

// In a CSV file, text that a spreadsheet would evaluate has an apostrophe in front. So has text that already
// looks escaped, which makes the mapping reversible.
namespace regress::detail {

/// Whether `text` is a formula after any apostrophes.
REGRESS_NOINLINE inline bool is_formula(std::string_view text) {
  text.remove_prefix(std::min(text.find_first_not_of('\''), text.size()));
  const auto first =
      std::find_if(text.begin(), text.end(), [](char c) { return !is_space(c) && !is_line_end(c); });
  if (first == text.end() || (*first != '=' && *first != '+' && *first != '-' && *first != '@')) return false;
  const auto quantity = NumberFormat{.keep_default_na = false}.parse(text);
  return !quantity || !is_finite(quantity->value);  // A signed number is not a formula.
}

inline bool needs_formula_escape(std::string_view text) {
  return !text.empty() && text.front() <= '@' && !is_digit(text.front()) && is_formula(text);
}

/// Removes the escape, if `text` has one. Outside double quotes, text in single quotes has none.
inline std::string_view remove_formula_escape(std::string_view text, bool is_quoted) {
  const bool is_escaped =
      text.starts_with('\'') && (is_quoted || !text.ends_with('\'')) && needs_formula_escape(text);
  return text.substr(is_escaped ? 1 : 0);
}

}  // namespace regress::detail
