#pragma once

#include <algorithm>
#include <array>
#include <cstddef>
#include <deque>
#include <string>
#include <string_view>

#include "regress/table/csv/byte_operations.hpp"
#include "regress/table/detail/column.hpp"
#include "regress/table/detail/formula_escape.hpp"

// Formats cells so that `read_csv` with default options returns the same numbers and text.
namespace regress::detail::csv {

/// The text between a field's quotes. `Dictionary::padding` bytes after it are readable.
struct OutputField {
  std::string_view text;
  bool is_quoted = false;
};

/// Holds the text of the fields that are not in a dictionary as they are written.
class FieldStorage {
 public:
  void clear() { strings_.clear(); }

  /// `text` with its escapes, and with quotes if it needs them or `forces_quotes`.
  REGRESS_NOINLINE OutputField escape(std::string_view text, bool forces_quotes) {
    const bool has_escape = needs_formula_escape(text);
    std::string& escaped = strings_.emplace_back(has_escape ? "'" : "");
    for (const char c : text) escaped.append(c == '"' ? 2 : 1, c);
    const std::size_t size = escaped.size();
    escaped.append(Dictionary::padding, '\0');
    const std::string_view result(escaped.data(), size);
    const bool is_quoted = forces_quotes || text.empty() || text.front() == ' ' || text.back() == ' ' ||
                           (has_escape && text.back() == '\'') ||
                           find_special_characters(result).needs_quotes;
    return {result, is_quoted};
  }

 private:
  std::deque<std::string> strings_;
};

/// Whether a name without quotes could pass for a number, or for the signature of an encoding or a file type.
inline bool is_ambiguous_name(std::string_view name) {
  return name.empty() || is_digit(name[0]) || name[0] == '.' || NumberFormat{}.is_number(name) ||
         std::any_of(name.begin(), name.end(), [](unsigned char c) { return c < ' ' || c > '~'; });
}

class ColumnFormatter {
 public:
  static constexpr Index max_row_count = 32;

  explicit ColumnFormatter(const Column& column)
      : column_(&column), quotes_numbers_(is_text_of_numbers(column)) {}

  /// Formats at most `max_row_count` rows. Their fields and buffers are `stride` apart.
  void format(Range rows, OutputField* fields, SpellingBuffer* buffers, Index stride,
              FieldStorage& storage) const {
    if (column_->has_spellings()) {
      for (Index i = 0; i < rows.size; ++i)
        fields[i * stride] = format_cell(rows.first + i, buffers[i * stride], storage);
      return;
    }
    // In one loop, the latency of each number would be too long for the processor to overlap.
    const double* const values = column_->numbers.data() + rows.first;
    std::array<ScaledInteger, max_row_count> decimals;
    for (Index i = 0; i < rows.size; ++i) decimals.data()[i] = find_shortest_decimal(values[i]);
    for (Index i = 0; i < rows.size; ++i)
      fields[i * stride] = format_number(values[i], decimals.data()[i], buffers[i * stride]);
  }

 private:
  EIGEN_ALWAYS_INLINE OutputField format_cell(Index row, SpellingBuffer& buffer,
                                              FieldStorage& storage) const {
    const Column& column = *column_;
    const CellCode code = column.get_code(row);
    const bool has_values = column.type == ColumnType::numeric;
    if (code.is_decimal()) {
      if (!has_values) return storage.escape(column.get_spelling(row, buffer), quotes_numbers_);
      return {{buffer.data(), code.write_spelling(buffer.data(), column.numbers.data()[row], '.')}};
    }

    const auto [spelling, is_missing] = column.spellings->dictionary.get_entry(code.get_entry_index());
    const bool is_marker = is_missing_text_marker(spelling);
    if (is_missing) {
      if (is_marker) return {spelling};
      // Without quotes, a row of empty cells would be read as a blank line.
      return column.is_numeric() ? format_number(missing_number, {}, buffer)
                                 : OutputField{spelling.substr(0, 0), true};
    }
    if (has_values && !is_default_spelling(spelling, column.numbers.data()[row]))
      return format_number(column.numbers.data()[row], {}, buffer);
    const SpecialCharacters special = find_special_characters(spelling);
    if (special.has_quote || needs_formula_escape(spelling) || spelling.front() == ' ' ||
        spelling.back() == ' ')
      return storage.escape(spelling, is_marker || quotes_numbers_);
    return {spelling, special.needs_quotes || is_marker || quotes_numbers_};
  }

  static OutputField format_number(const double& value, ScaledInteger decimal, SpellingBuffer& buffer) {
    return {{buffer.data(), is_nan(value) ? std::copy_n("NaN", 3, buffer.data())
                                          : write_shortest(buffer.data(), value, decimal)}};
  }

  /// Whether `spelling` reads as `value` with default options, and needs no escape.
  static bool is_default_spelling(std::string_view spelling, const double& value) {
    const auto quantity = NumberFormat{}.parse(spelling);
    return quantity && (is_nan(value) ? is_nan(quantity->value) : quantity->value == value) &&
           !needs_formula_escape(spelling);
  }

  /// Whether `column` is text that would be read as numbers without quotes.
  static bool is_text_of_numbers(const Column& column) {
    if (column.is_numeric()) return false;
    SpellingBuffer buffer;
    for (Index i = 0; i < column.row_count; ++i) {
      if (NumberFormat{}.is_text(column.get_text(i, buffer))) return false;
    }
    return true;
  }

  const Column* column_;
  bool quotes_numbers_;
};

}  // namespace regress::detail::csv
