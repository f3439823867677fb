#pragma once

#include <algorithm>
#include <cstddef>
#include <map>
#include <optional>
#include <string>
#include <string_view>

#include "regress/table/csv/record.hpp"

// Infers a file's delimiter and decimal mark.
namespace regress::detail::csv {

/// Whether `cell` has a character sequence that no finite number has in any format: a letter other than an
/// exponent, or the separators of a date. It spares most text the costlier tests.
inline bool has_non_numeric_characters(std::string_view cell) {
  for (std::size_t k = 0; k < cell.size(); ++k) {
    const char c = to_lower_case(cell[k]);
    if ((c >= 'a' && c <= 'z' && c != 'e') || c == '/' || c == ':') return true;
    if (c == '-' && k > 0 && k + 1 < cell.size() && is_digit(cell[k - 1]) && is_digit(cell[k + 1]))
      return true;
  }
  return false;
}

/// Whether `cell` is a number without a unit for some decimal mark and thousands separator.
inline bool is_number_in_any_format(std::string_view cell) {
  if (cell.empty() || !is_digit(cell.back()) || has_non_numeric_characters(cell)) return false;
  for (const char decimal : {'.', ','}) {
    for (const char thousands : {',', '.', ' ', '\''}) {
      if (thousands != decimal && NumberFormat{decimal, thousands}.parse_number(cell)) return true;
    }
  }
  return false;
}

/// The delimiter that a first line of "sep=;" declares. A spreadsheet may have quoted or padded that line.
inline std::optional<char> find_declared_delimiter(std::string_view text) {
  std::string_view line = text.substr(0, text.find_first_of("\r\n"));
  remove_prefix(line, "\"");
  const bool is_declaration = line.size() > 4 && equals_ignoring_case(line.substr(0, 4), "sep=") &&
                              can_delimit(line[4]) &&
                              line.find_first_not_of("\",;\t ", 5) == std::string_view::npos;
  return is_declaration ? std::optional(line[4]) : std::nullopt;
}

/// The number of sample records that have the most frequent width above 1.
inline std::size_t count_consistent_records(Scanner scanner) {
  std::map<std::size_t, std::size_t> counts_by_width;
  try {
    for (std::size_t k = 0; k < sample_record_count && scanner.find_record(); ++k) {
      ++counts_by_width[scanner.read_record([](const Field&) {})];
    }
  } catch (
      const IoError&) {  // NOLINT(bugprone-empty-catch): a wrong delimiter, or an error that reading reports.
  }
  std::size_t max_count = 0;
  for (const auto& [width, count] : counts_by_width) {
    if (width > 1) max_count = std::max(max_count, count);
  }
  // A character in a few values of a single column is no delimiter.
  return max_count >= counts_by_width[1] ? max_count : 0;
}

inline char infer_delimiter(std::string_view text, bool is_complete) {
  // R's write.table separates quoted names by spaces.
  const std::string_view first_line = text.substr(0, text.find_first_of("\r\n"));
  const bool has_spaced_names = first_line.starts_with('"') && first_line.contains("\" \"");
  char best = ',';
  std::size_t max_count = 1;
  // Later candidates win ties: commas are common inside values, and tabs are rare.
  for (const char delimiter : {' ', ',', ';', '\t'}) {
    if (delimiter == ' ' && !has_spaced_names) continue;
    const std::size_t count = count_consistent_records(Scanner({}, text, 1, delimiter, is_complete));
    if (count >= max_count) {
      best = delimiter;
      max_count = count;
    }
  }
  return best;
}

/// A vote among the numbers that have a mark. In "1,234" and "1.234" it may be either a decimal mark or a
/// thousands separator. If a semicolon file has no others, its commas are decimal and its points are refused.
inline char infer_decimal_mark(Scanner scanner, char delimiter, std::optional<char> thousands) {
  if (thousands == '.') return ',';
  if (thousands == ',' || delimiter == ',') return '.';
  const std::string_view text = scanner.get_remaining_text();
  if (!text.contains(',') && (delimiter != ';' || !text.contains('.'))) return '.';
  std::size_t point_count = 0;
  std::size_t comma_count = 0;
  bool has_ambiguous_comma = false;
  std::string ambiguous_point;
  for (std::size_t k = 0;
       (k < sample_record_count || point_count + comma_count == 0) && scanner.find_record(); ++k) {
    std::size_t column = 0;
    scanner.read_record([&](const Field& field) {
      ++column;
      if (field.raw.find_first_of(".,") == std::string_view::npos) return;
      const auto with_point = NumberFormat{'.', thousands.value_or(',')}.parse(field.raw);
      const auto with_comma = NumberFormat{',', thousands.value_or('.')}.parse(field.raw);
      // The other currencies are written with a decimal point.
      const bool is_ambiguous = with_point && with_comma &&
                                (with_point->unit == Unit::none || with_point->unit == Unit::percent ||
                                 with_point->unit == Unit::euro);
      if (!is_ambiguous) {
        if (with_point || with_comma) ++(with_point ? point_count : comma_count);
      } else if (field.raw.contains(',')) {
        has_ambiguous_comma = true;
      } else if (ambiguous_point.empty()) {
        ambiguous_point = concat(scanner.get_line(), ", column ", column, ": ", format_quoted(field.raw));
      }
    });
  }
  if (point_count + comma_count > 0 || delimiter != ';') return comma_count > point_count ? ',' : '.';
  if (!has_ambiguous_comma && !ambiguous_point.empty()) {
    fail<IoError>(scanner.get_context(), "line ", ambiguous_point,
                  " has a decimal point or a thousands separator, and no other "
                  "number tells which; set CsvOptions::decimal or thousands to '.'");
  }
  return has_ambiguous_comma ? ',' : '.';
}

}  // namespace regress::detail::csv
