#pragma once

#include <algorithm>
#include <cstddef>
#include <cstring>
#include <span>
#include <string>
#include <string_view>
#include <utility>
#include <vector>

#include "regress/core/function_ref.hpp"
#include "regress/table/csv/field_formatter.hpp"
#include "regress/table/table.hpp"

namespace regress::detail::csv {

/// Appends `fields` to `text` as records of `width` fields.
inline void append_records(std::string& text, std::span<const OutputField> fields, std::size_t width) {
  std::size_t max_size = text.size() + Dictionary::padding;
  for (const OutputField& field : fields) max_size += field.text.size() + 3;
  text.resize_and_overwrite(max_size, [fields, width, old_size = text.size()](char* start, std::size_t) {
    char* output = start + old_size;
    for (std::size_t first = 0; first < fields.size(); first += width) {
      for (const auto [field, is_quoted] : fields.subspan(first, width)) {
        *output = '"';
        output += is_quoted ? 1 : 0;
        // A copy of a fixed size needs no branch on the length.
        std::memcpy(output, field.data(), Dictionary::padding);
        if (field.size() > Dictionary::padding) std::memcpy(output, field.data(), field.size());
        output += field.size();
        *output = '"';
        output += is_quoted ? 1 : 0;
        *output++ = ',';
      }
      output[-1] = '\n';
    }
    return static_cast<std::size_t>(output - start);
  });
}

/// Formats a few rows at a time, column by column: no cell then waits for the length of the previous one.
inline std::string format_rows(const std::vector<ColumnFormatter>& columns, Range rows) {
  const Index width = std::ssize(columns);
  const Index tile_row_count = std::clamp<Index>(320 / width, 1, ColumnFormatter::max_row_count);
  std::vector<OutputField> fields(static_cast<std::size_t>(tile_row_count * width));
  std::vector<SpellingBuffer> buffers(fields.size());
  FieldStorage storage;
  std::string text;
  text.reserve(static_cast<std::size_t>(24 * rows.size * width));
  for (Index first = rows.first; first < rows.end(); first += tile_row_count) {
    const Index row_count = std::min(tile_row_count, rows.end() - first);
    storage.clear();
    for (Index j = 0; j < width; ++j)
      columns.data()[j].format({first, row_count}, fields.data() + j, buffers.data() + j, width, storage);
    append_records(text, std::span(fields).first(static_cast<std::size_t>(row_count * width)),
                   columns.size());
  }
  return text;
}

/// Passes the text of `table` to `write` in blocks, which threads format in parallel.
template <class Real = double>
void write_table(ErrorContext context, const Table& table, FunctionRef<void(std::string_view)> write) {
  std::vector<ColumnFormatter> columns;
  std::vector<OutputField> names;
  FieldStorage storage;
  for (const std::string& name : table.names()) {
    columns.emplace_back(table.column(context, name));
    names.push_back(storage.escape(name, is_ambiguous_name(name)));
  }
  std::string header;
  append_records(header, names, names.size());
  write(header);

  // A batch bounds the memory of the blocks that wait for earlier ones.
  constexpr Index cells_per_block = 16'384;
  constexpr Index blocks_per_batch = 128;
  const Index block_rows = std::max<Index>(cells_per_block / std::max<Index>(table.cols(), 1), 1);
  const Range all_rows{0, table.rows()};
  for (Index b = 0; b < all_rows.chunk_count(block_rows * blocks_per_batch); ++b) {
    const Range batch = all_rows.chunk(b, block_rows * blocks_per_batch);
    const auto format_block = [&](Index k, Scratch&) {
      return format_rows(columns, batch.chunk(k, block_rows));
    };
    const auto write_pending = [&](std::string& pending, std::string& next) {
      write(pending);
      pending = std::move(next);
    };
    write(parallel_reduce(batch.chunk_count(block_rows), true, format_block, write_pending));
  }
}

#ifdef REGRESS_COMPILED
extern template void write_table(ErrorContext, const Table&, FunctionRef<void(std::string_view)>);
#endif

}  // namespace regress::detail::csv
