#pragma once

#include <filesystem>
#include <istream>
#include <utility>

#include "regress/table/csv/parser.hpp"

namespace regress {

/// Reads a table of delimited text, in time and memory linear in its size. An ambiguous or broken file gets
/// an `IoError` that names the line, the column and the cause.
inline Table read_csv(const std::filesystem::path& path, CsvOptions options = {}) {
  detail::csv::Parser parser("read_csv", path, std::move(options));
  return detail::csv::parse_all(parser);
}

inline Table read_csv(std::istream& stream, CsvOptions options = {}) {
  detail::csv::Parser parser("read_csv", stream, std::move(options));
  return detail::csv::parse_all(parser);
}

inline Table read_csv(std::istream&& stream, CsvOptions options = {}) {
  return read_csv(stream, std::move(options));
}

}  // namespace regress
