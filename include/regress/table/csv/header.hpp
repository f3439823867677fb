#pragma once

#include <algorithm>
#include <cstddef>
#include <optional>
#include <string_view>

#include "regress/core/key_index.hpp"
#include "regress/table/csv/dialect.hpp"

// Finds the record that names the columns, among the first records of a file.
namespace regress::detail::csv {

/// Whether `cell` is several numbers with spaces between them.
inline bool is_space_separated_numbers(std::string_view cell) {
  if (cell.find_first_of("\"\r\n") != std::string_view::npos) return false;
  bool has_only_numbers = true;
  const auto check = [&](const Field& part) {
    has_only_numbers = has_only_numbers && parse_plain_number(part.raw);
  };
  return Scanner({}, cell.substr(0, cell.find(' ', 1000)), 1, ' ', true).read_record(check) > 1 &&
         has_only_numbers;
}

inline bool is_all_digits(std::string_view cell) { return std::all_of(cell.begin(), cell.end(), is_digit); }
inline bool is_year(std::string_view cell) {
  return cell.size() == 4 && is_all_digits(cell) && cell >= "1700" && cell <= "2300";
}

/// Whether the first record names label columns and then years in order, and the cells below are not years.
/// One year is evidence enough only below a preamble.
inline bool has_year_names(Records records, const NumberFormat& format, bool has_preamble) {
  const Record& first = records.front();
  Names years;
  Index year_cell_excess = 0;  // The cells below that are years, less the other filled ones.
  for (std::size_t j = 0; j < first.fields.size(); ++j) {
    if (!format.is_number(first[j].raw)) continue;
    if (j == 0 || !is_year(first[j].raw)) return false;
    years.emplace_back(first[j].raw);
    for (const Record& record : records.subspan(1)) {
      if (!record[j].raw.empty()) year_cell_excess += is_year(record[j].raw) ? 1 : -1;
    }
  }
  const bool is_ordered =
      std::adjacent_find(years.begin(), years.end()) == years.end() &&
      (std::is_sorted(years.begin(), years.end()) || std::is_sorted(years.rbegin(), years.rend()));
  return years.size() >= (has_preamble ? 1U : 2U) && is_ordered && year_cell_excess < 0;
}

/// Whether the first record could be data. Integers pass as names only if they are years, or where text or a
/// quoted number stands above an unquoted number.
inline bool is_data_record(Records records, const NumberFormat& format, bool has_preamble) {
  const Record& first = records.front();
  bool has_integers = false;
  bool differs_from_next = false;
  for (std::size_t j = 0; j < first.fields.size(); ++j) {
    const Field name = first[j];
    const Field below = records.size() > 1 ? records[1][j] : Field{};
    const auto quantity = format.parse(name.raw);
    const auto quantity_below = format.parse(below.raw);
    // "25%" and "true" are names, unless they stand above their like.
    const bool is_number =
        is_number_in_any_format(name.raw) ||
        (format.is_number(name.raw) &&
         (quantity->unit == Unit::none || (quantity_below && quantity_below->unit == quantity->unit)));
    const bool is_text = !is_number && (!quantity || quantity->unit != Unit::none);
    const bool is_quoted_name = is_number && name.is_quoted && !below.is_quoted;
    if (is_number && !is_quoted_name && !is_all_digits(name.raw)) {
      // "Inf" is more likely a name than a first value.
      if (std::any_of(name.raw.begin(), name.raw.end(), is_digit)) return true;
      continue;
    }
    if (is_text && !name.is_quoted && is_space_separated_numbers(name.raw)) return true;
    has_integers = has_integers || is_number;
    differs_from_next = differs_from_next || ((is_text || is_quoted_name) && format.is_number(below.raw));
  }
  return has_integers && !differs_from_next && !has_year_names(records, format, has_preamble);
}

/// The first column that has text in the first record and a number in the second.
inline std::optional<std::size_t> find_text_above_number(Records records, const NumberFormat& format) {
  for (std::size_t j = 0; records.size() > 1 && j < records[0].fields.size(); ++j) {
    if (format.is_text(records[0][j].raw) && format.is_number(records[1][j].raw)) return j;
  }
  return std::nullopt;
}

/// Whether the first record is a header without a field for the row labels, as R's write.table writes it.
/// In a comma-separated file an extra field is more likely an unquoted comma, so it must be quoted as R does.
inline bool omits_row_label_name(Records records, const NumberFormat& format, char delimiter,
                                 const CsvOptions& options) {
  const Record& header = records.front();
  const Records data = get_first_block(records.subspan(1));
  const std::size_t width = header.fields.size() + 1;
  if (data.empty() || data[0].get_used_width() != width || header.count_filled() != width - 1) return false;
  bool is_quoted = std::all_of(header.fields.begin(), header.fields.end(),
                               [](const Field& name) { return name.is_quoted; });
  KeyIndex<std::string_view> labels;
  for (const Record& record : data) {
    if (record.fields.size() != width || record[0].raw.empty()) return false;
    is_quoted = is_quoted && record[0].is_quoted;
    labels.add(record[0].raw);
  }
  // Otherwise the first record is a title, and the second the header.
  const bool has_values = std::any_of(data[0].fields.begin(), data[0].fields.end(),
                                      [&](const Field& field) { return format.is_number(field.raw); });
  const bool may_be_title = data[0].follows_blank_line ||
                            (!has_values && (width == 2 || find_text_above_number(data, format))) ||
                            has_year_names(data, format, false);
  if (may_be_title || labels.keys().size() != data.size()) return false;
  return is_quoted || options.index_column.has_value() ||
         (delimiter != ',' && width > 2 && !format.is_number(header[0].raw));
}

/// Whether a block of `records` is a header above a column of numbers, rather than notes or metadata.
inline bool contains_table(Records records, const NumberFormat& format) {
  for (; !records.empty(); records = records.subspan(1)) {
    const Records block = get_first_block(records);
    const auto column = find_text_above_number(block, format);
    if (!column || block[0][0].raw.ends_with(':')) continue;
    // A single number may be a date below a title, or the value of a key.
    if (block.size() == 2 && (*column > 0 || block[1].count_filled() == 1)) continue;
    if (std::all_of(block.begin() + 1, block.end(),
                    [&](const Record& record) { return !format.is_text(record[*column].raw); }))
      return true;
  }
  return false;
}

/// The number of records above the table: titles and notes, which fill few cells. Unless the header clearly
/// is one, they must have a single field or end in a blank line: otherwise they may be the header.
inline std::size_t count_preamble_records(Records records, const NumberFormat& format) {
  std::size_t max_filled = 0;
  for (const Record& record : records) max_filled = std::max(max_filled, record.count_filled());
  const std::size_t max_note_filled = std::max(max_filled / 2, std::size_t{max_filled > 2 ? 2U : 0U});
  const auto header = std::find_if(records.begin(), records.end(), [&](const Record& record) {
    return record.count_filled() > max_note_filled;
  });
  if (header == records.begin() || header == records.end()) return 0;

  const Records above(records.begin(), header);
  const Records table(header, records.end());
  if (table.size() == 1 || table[1].fields.size() < header->get_used_width()) return 0;  // A ragged row.
  if (contains_table(above, format)) return 0;
  if (std::all_of(above.begin(), above.end(), [](const Record& record) { return record.fields.size() == 1; }))
    return above.size();
  if (is_data_record(table, format, true)) return 0;
  const bool is_title =
      above.back().get_used_width() <= 1 || above.back().fields.size() < header->get_used_width();
  const bool has_names = find_text_above_number(table, format) || has_year_names(table, format, true);
  return int{header->follows_blank_line} + int{is_title} + int{has_names} >= 2 ? above.size() : 0;
}

}  // namespace regress::detail::csv
