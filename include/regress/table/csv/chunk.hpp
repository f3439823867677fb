#pragma once

#include <algorithm>
#include <cstddef>
#include <exception>
#include <memory>
#include <optional>
#include <string_view>
#include <utility>
#include <vector>

#include "regress/table/csv/segment.hpp"
#include "regress/table/detail/column.hpp"

// Parses complete records into columns, in parallel.
//
// Whether a line starts a record depends on all quotes before it. Each segment is parsed on the assumption
// that its first line does, and is parsed again if the previous segment proves to end elsewhere.
namespace regress::detail::csv {

/// Columns before their types are inferred: only their decimals have values.
struct Chunk {
  Index row_count = 0;
  std::vector<Column> columns = {};
  std::vector<std::shared_ptr<ColumnSpellings>> spellings = {};  ///< Those of `columns`, for modification.
  /// Whether every value of a column has quotes that it does not need.
  std::vector<char> is_all_quoted = {};
  std::unique_ptr<Index[]> lines = {};  ///< The line of each row.
  Index end_line = 0;

  Index get_line(Index row) const { return lines.get()[row]; }
};

/// Splits `text` after non-blank lines, and assigns each segment as many rows as it can hold.
inline std::vector<Segment> make_segments(std::string_view text, const Layout& layout) {
  const std::size_t width = layout.columns.size();
  const std::size_t min_bytes =
      std::max({std::size_t{1} << 16, 1024 * width,
                text.size() / (4 * static_cast<std::size_t>(get_available_thread_count()))});
  std::vector<Segment> segments;
  while (!text.empty()) {
    Scanner scanner({}, text.substr(std::min(min_bytes, text.size())), 0, layout.delimiter, true);
    scanner.skip_line();
    const bool has_record = scanner.find_record();
    scanner.skip_line();
    const std::size_t size = has_record ? text.size() - scanner.get_remaining_text().size() : text.size();
    segments.push_back({text.substr(0, size)});
    text.remove_prefix(size);
  }
  Indices line_counts(segments.size());
  parallel_for(std::ssize(segments), true,
               [&](Index k) { line_counts.data()[k] = count_line_ends(segments.data()[k].text); });
  Index line = layout.line;
  Index row = 0;
  for (std::size_t k = 0; k < segments.size(); ++k) {
    const Index line_count = line_counts[k] + (is_line_end(segments[k].text.back()) ? 0 : 1);
    // A record has at least a byte per column. The last one may be incomplete.
    const Index capacity = std::min(line_count, static_cast<Index>(segments[k].text.size() / width) + 1);
    segments[k].first_line = std::exchange(line, line + line_count);
    segments[k].row_slots = {std::exchange(row, row + capacity), capacity};
  }
  return segments;
}

/// Closes the gaps between the rows that the segments wrote to `values`.
template <class Value>
void compact_rows(Value* values, const std::vector<Segment>& segments) {
  Index row = 0;
  for (const Segment& segment : segments) {
    const Value* const first = values + segment.row_slots.first;
    if (row != segment.row_slots.first) std::copy(first, first + segment.row_count, values + row);
    row += segment.row_count;
  }
}

/// Stores the code of column `j` once if all cells share it, and otherwise completes its codes.
inline void merge_codes(Column& column, std::size_t j, const std::vector<Segment>& segments) {
  const std::optional<CellCode> code =
      segments.empty() ? std::nullopt : segments.front().columns[j].uniform_code;
  const auto has_code = [&](const Segment& segment) { return segment.columns[j].uniform_code == code; };
  if (code && std::all_of(segments.begin(), segments.end(), has_code)) {
    column.codes = std::make_shared<CellCode[]>(1, *code);
    column.code_stride = 0;
    return;
  }
  for (const Segment& segment : segments) {
    if (const auto uniform_code = segment.columns[j].uniform_code)
      std::fill_n(column.codes.get() + segment.row_slots.first, segment.row_count, *uniform_code);
  }
  compact_rows(column.codes.get(), segments);
}

/// Collects the dictionary of column `j`, and makes its rows contiguous.
inline void merge_segments(Chunk& chunk, std::size_t j, std::vector<Segment>& segments,
                           const Layout& layout) {
  Column& column = chunk.columns[j];
  chunk.spellings[j] = std::make_shared<ColumnSpellings>(Dictionary{}, layout.format);
  Dictionary& dictionary = chunk.spellings[j]->dictionary;
  bool is_all_quoted = true;
  for (Segment& segment : segments) {
    const std::unique_ptr<DictionaryBuilder> builder = std::move(segment.columns[j].dictionary);
    if (!builder) continue;
    is_all_quoted = is_all_quoted && builder->is_all_quoted();
    dictionary.append(builder->release_block());
  }

  merge_codes(column, j, segments);
  if (column.numbers.size() > 0) {
    compact_rows(column.numbers.data(), segments);
    if (column.numbers.size() != chunk.row_count) column.numbers.conservativeResize(chunk.row_count);
  }
  column.row_count = chunk.row_count;
  column.spellings = chunk.spellings[j];
  const bool can_omit_quotes = layout.format.decimal != layout.delimiter;
  chunk.is_all_quoted[j] =
      is_all_quoted &&
      std::all_of(
          column.codes.get(), column.codes.get() + (column.code_stride == 0 ? 1 : column.row_count),
          [&](CellCode code) { return !code.is_decimal() || (can_omit_quotes && code.is_quoted_decimal()); });
}

inline Chunk parse_chunk(ErrorContext context, std::string_view text, const Layout& layout) {
  std::vector<Segment> segments = make_segments(text, layout);
  const Index capacity = segments.empty() ? 0 : segments.back().row_slots.end();
  const std::size_t width = layout.columns.size();
  Chunk chunk{0,
              std::vector<Column>(width),
              std::vector<std::shared_ptr<ColumnSpellings>>(width),
              std::vector<char>(width),
              std::make_unique_for_overwrite<Index[]>(static_cast<std::size_t>(capacity)),
              layout.line};
  request_huge_pages(chunk.lines.get(), static_cast<std::size_t>(capacity) * sizeof(Index));

  std::vector<ColumnOutput> outputs(width);
  for_each_column(capacity, width, [&](std::size_t j) {
    const ColumnLayout& column_layout = layout.columns[j];
    if (column_layout.role == Role::dropped) return;
    Column& column = chunk.columns[j];
    column.row_count = capacity;
    column.allocate_codes();
    if (column_layout.role != Role::text && column_layout.number_excess >= 0) column.allocate_numbers();
    if (column.numbers.size() > 0) {
      populate_pages(column.numbers.data(), static_cast<std::size_t>(capacity) * sizeof(double));
    } else {
      populate_pages(column.codes.get(), static_cast<std::size_t>(capacity) * sizeof(CellCode));
    }
    outputs[j] = {column.numbers.data(), column.codes.get()};
  });

  const SegmentParser parser(layout, std::move(outputs), chunk.lines.get());
  const auto parse_from = [&](Segment& segment, const char* start, Index line) {
    parser.parse(segment, Scanner(context, {start, text.data() + text.size()}, line, layout.delimiter, true));
  };
  parallel_for(std::ssize(segments), true, [&](Index k) {
    Segment& segment = segments.data()[k];
    parse_from(segment, segment.text.data(), segment.first_line);
  });
  const char* position = text.data();
  for (Segment& segment : segments) {
    if (segment.text.data() != position) parse_from(segment, position, chunk.end_line);
    if (segment.error) std::rethrow_exception(segment.error);
    position = segment.end;
    chunk.end_line = segment.end_line;
    chunk.row_count += segment.row_count;
  }

  compact_rows(chunk.lines.get(), segments);
  for_each_column(10 * chunk.row_count, width, [&](std::size_t j) {
    if (layout.columns[j].role != Role::dropped) merge_segments(chunk, j, segments, layout);
  });
  return chunk;
}

}  // namespace regress::detail::csv
