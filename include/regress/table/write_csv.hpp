#pragma once

#include <filesystem>
#include <ostream>
#include <string_view>

#include "regress/core/replace_file.hpp"
#include "regress/table/csv/writer.hpp"

namespace regress {

/// Writes comma-separated text with a header, from which `read_csv` returns the same names, numbers and text.
/// Text that a spreadsheet would evaluate gets an apostrophe in front, which `read_csv` removes.
inline void write_csv(const Table& table, std::ostream& stream) {
  const detail::ErrorContext context{"write_csv"};
  const auto check_stream = [&] {
    if (!stream) detail::fail<IoError>(context, "writing failed");
  };
  detail::csv::write_table(context, table, [&](std::string_view block) {
    stream.write(block.data(), std::ssize(block));
    check_stream();
  });
  stream.flush();
  check_stream();
}

/// The same, atomically: after any failure, `path` holds the complete old file or the complete new one.
inline void write_csv(const Table& table, const std::filesystem::path& path) {
  const detail::ErrorContext context{"write_csv"};
  detail::replace_file(context, path,
                       [&](detail::BlockWriter write) { detail::csv::write_table(context, table, write); });
}

}  // namespace regress
