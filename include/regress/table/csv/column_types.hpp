#pragma once

#include <algorithm>
#include <bit>
#include <cstddef>
#include <optional>
#include <string_view>
#include <vector>

#include "regress/table/csv/chunk.hpp"

// Infers the type of each column of a chunk, and converts the numbers that are not plain decimals.
namespace regress::detail::csv {

struct CellTypeCounts {
  Index number_count = 0;
  Index foreign_number_count = 0;  ///< With another decimal mark or thousands separator than the file's.
  Index text_count = 0;
  std::optional<Index> first_invalid_row = {};
  std::optional<Index> unit_conflict_row = {};

  /// Whether at most a quarter of `value_count` values are text, and a number occurs early in the column.
  bool is_mostly_numbers(Index value_count) const {
    constexpr Index max_leading_text_count = 1000;
    return 4 * text_count <= value_count && (number_count > 0 || text_count < max_leading_text_count);
  }
};

/// Counts the cells of `column` by type and writes their numbers. It stops once the column cannot be numeric.
inline CellTypeCounts convert_cells(Column& column, ColumnUnit& unit) {
  const Dictionary& dictionary = column.spellings->dictionary;
  struct Entry {
    std::optional<CellCode> code = {};
    std::optional<Quantity> quantity = {};
    bool is_foreign_number = false;
  };
  std::vector<Entry> cache(dictionary.empty() ? 1
                                              : std::bit_ceil(std::min<std::size_t>(
                                                    static_cast<std::size_t>(column.row_count), 1024)));
  const auto parse_entry = [&](CellCode code) {
    Entry& entry = cache[code.get_entry_index() & (cache.size() - 1)];
    if (entry.code == code) return entry;
    const std::string_view spelling = dictionary.get_entry(code.get_entry_index()).spelling;
    const auto quantity = column.spellings->format.parse(spelling);
    return entry = {code, quantity, !quantity && is_number_in_any_format(spelling)};
  };
  const auto ensure_numbers = [&] {
    if (column.numbers.size() == column.row_count) return;
    column.allocate_numbers();
    std::fill_n(column.numbers.data(), column.row_count, missing_number);
  };
  CellTypeCounts counts;
  for (Index i = 0; i < column.row_count; ++i) {
    const CellCode code = column.get_code(i);
    if (code.is_decimal() && unit.is_plain()) {
      if (dictionary.empty()) return {column.row_count};
      ++counts.number_count;
      continue;
    }
    const Entry entry =
        code.is_decimal() ? Entry{code, Quantity{column.numbers.data()[i]}} : parse_entry(code);
    if (!entry.quantity) {
      ++(entry.is_foreign_number ? counts.foreign_number_count : counts.text_count);
      if (!counts.first_invalid_row) counts.first_invalid_row = i;
      if (counts.text_count > 1 && !counts.is_mostly_numbers(column.row_count)) break;
    } else if (!is_nan(entry.quantity->value)) {
      ++counts.number_count;
      if (!unit.add(*entry.quantity) && !counts.unit_conflict_row) counts.unit_conflict_row = i;
      ensure_numbers();
      column.numbers.data()[i] = entry.quantity->value;
    }
  }
  if (!counts.first_invalid_row) ensure_numbers();
  return counts;
}

/// Refuses a first row that has no number, and the only text cell of two or more numeric columns.
inline void check_for_units_row(ErrorContext context, const Layout& layout, const Chunk& chunk,
                                const std::vector<CellTypeCounts>& counts) {
  std::vector<std::size_t> unit_columns;
  for (std::size_t j = 0; j < counts.size(); ++j) {
    if (counts[j].number_count == 0) continue;
    if (!counts[j].first_invalid_row && !is_nan(chunk.columns[j].numbers.data()[0])) return;
    if (counts[j].first_invalid_row == 0 && counts[j].text_count == 1) unit_columns.push_back(j);
  }
  if (unit_columns.size() < 2) return;
  const std::size_t j = unit_columns.front();
  SpellingBuffer buffer;
  fail_at_cell(context, chunk.get_line(0), j, layout.columns[j].name,
               chunk.columns[j].get_spelling(0, buffer),
               " stands above numbers, in what looks like a row of units or a second header; set "
               "CsvOptions::units_row to skip this row, or skip_rows to skip the lines above it");
}

/// Sets the type of column `j`, which has a cell that is no number or has the wrong unit.
inline void set_non_numeric_type(ErrorContext context, const Layout& layout, Chunk& chunk, std::size_t j,
                                 const CellTypeCounts& counts) {
  Column& column = chunk.columns[j];
  const ColumnLayout& column_layout = layout.columns[j];
  const Index row = counts.first_invalid_row.value_or(counts.unit_conflict_row.value_or(0));
  const Index line = chunk.get_line(row);
  SpellingBuffer buffer;
  const std::string_view cell = column.get_spelling(row, buffer);
  if (counts.foreign_number_count > 0 && counts.text_count == 0) {
    fail_at_cell(context, line, j, column_layout.name, cell,
                 " has a thousands separator, or a decimal mark other than '", layout.format.decimal,
                 "'; set CsvOptions::thousands or decimal, or name the column in text_columns");
  }
  const bool was_numeric = column_layout.role == Role::numeric;
  if (layout.detects_footer && cell == column_layout.name && counts.first_invalid_row &&
      (was_numeric || column_layout.number_excess > 0))
    fail_at_cell(context, line, j, column_layout.name, cell, " repeats the header, as a second table would; ",
                 footer_advice);

  const Index value_count = counts.number_count + counts.foreign_number_count + counts.text_count;
  column.type = was_numeric || counts.is_mostly_numbers(value_count) ? ColumnType::numeric_with_invalid_cells
                                                                     : ColumnType::text;
  chunk.spellings[j]->invalid_cell =
      concat("line ", line, " has ", format_quoted(cell),
             counts.first_invalid_row ? "" : ", whose unit differs from that of earlier cells");
}

/// Sets the type of each column of `chunk`, and records it in `layout` for later chunks.
inline void infer_column_types(ErrorContext context, Layout& layout, Chunk& chunk, bool is_first_chunk) {
  const std::size_t width = layout.columns.size();
  std::vector<CellTypeCounts> counts(width);
  for_each_column(10 * chunk.row_count, width, [&](std::size_t j) {
    const Role role = layout.columns[j].role;
    if (role != Role::dropped && role != Role::text)
      counts[j] = convert_cells(chunk.columns[j], layout.columns[j].unit);
  });
  if (is_first_chunk) check_for_units_row(context, layout, chunk, counts);

  bool has_unquoted_numbers = false;
  for (std::size_t j = 0; j < width; ++j) {
    has_unquoted_numbers =
        has_unquoted_numbers || (counts[j].number_count > 0 && chunk.is_all_quoted[j] == 0);
  }
  for (std::size_t j = 0; j < width; ++j) {
    ColumnLayout& column_layout = layout.columns[j];
    Column& column = chunk.columns[j];
    if (column_layout.role == Role::dropped) continue;
    // In a file that quotes neither names nor numbers, quotes mark text. write_csv relies on this.
    const bool is_quoted_text = column_layout.role == Role::inferred && chunk.is_all_quoted[j] != 0 &&
                                has_unquoted_numbers && !column_layout.has_quoted_name;
    if (column_layout.role == Role::text || (is_quoted_text && counts[j].unit_conflict_row)) {
      column.type = ColumnType::text;
    } else if (counts[j].first_invalid_row || counts[j].unit_conflict_row) {
      set_non_numeric_type(context, layout, chunk, j, counts[j]);
      column_layout.role = column.is_numeric() ? Role::numeric : Role::text;
    } else if (counts[j].number_count > 0 && is_quoted_text) {
      column.type = ColumnType::quoted_numbers;
    } else if (counts[j].number_count > 0) {
      column_layout.role = Role::numeric;
    }
  }
}

}  // namespace regress::detail::csv
