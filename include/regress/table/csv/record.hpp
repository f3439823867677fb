#pragma once

#include <algorithm>
#include <cstddef>
#include <span>
#include <utility>
#include <vector>

#include "regress/table/csv/scanner.hpp"

// Records that are held whole, for the inference of a file's layout.
namespace regress::detail::csv {

/// The number of records at the start of a file from which its layout is inferred.
inline constexpr std::size_t sample_record_count = 100;

struct Record {
  std::vector<Field> fields;
  Scanner start;
  Scanner end;
  bool follows_blank_line = false;

  /// Reads the record at the position of `scanner`.
  static Record read(Scanner scanner) {
    Record record{{}, scanner, scanner};
    record.end.read_record([&](const Field& field) { record.fields.push_back(field); });
    return record;
  }

  /// The field in `column`, which is empty past the last.
  Field operator[](std::size_t column) const { return column < fields.size() ? fields[column] : Field{}; }

  std::size_t count_filled() const {
    return static_cast<std::size_t>(
        std::count_if(fields.begin(), fields.end(), [](const Field& field) { return !field.raw.empty(); }));
  }

  /// The number of fields, without the empty ones at the end.
  std::size_t get_used_width() const {
    std::size_t width = fields.size();
    while (width > 0 && fields[width - 1].raw.empty()) --width;
    return width;
  }
};

using Records = std::span<const Record>;

inline std::vector<Record> read_sample(Scanner scanner) {
  constexpr std::size_t max_field_count = 1'000'000;
  std::vector<Record> records;
  std::size_t field_count = 0;
  while (records.size() < sample_record_count && (field_count < max_field_count || records.size() < 4)) {
    const Index line = scanner.get_line();
    if (!scanner.find_record()) break;
    Record record = Record::read(scanner);
    if (record.end.is_truncated()) break;
    record.follows_blank_line = scanner.get_line() > line;
    field_count += record.fields.size();
    scanner = record.end;
    records.push_back(std::move(record));
  }
  return records;
}

/// Whether blank lines separate most records, and so do not mark the end of a table.
inline bool is_double_spaced(Records records) {
  return 2 * std::count_if(records.begin(), records.end(),
                           [](const Record& record) { return record.follows_blank_line; }) >
         std::ssize(records);
}

/// The leading records, up to a blank line that may end the table.
inline Records get_first_block(Records records) {
  if (records.empty() || is_double_spaced(records)) return records;
  return {records.begin(), std::find_if(records.begin() + 1, records.end(),
                                        [](const Record& record) { return record.follows_blank_line; })};
}

}  // namespace regress::detail::csv
