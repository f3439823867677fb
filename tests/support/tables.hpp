#pragma once

#include <sstream>
#include <string>

#include "regress/csv.hpp"

namespace test {

inline regress::Table parse(const std::string& text, const regress::CsvOptions& options = {}) {
  return regress::read_csv(std::istringstream(text), options);
}

/// Every name and value of a table, exactly: "x: 1 nan; t: [a] [b];".
inline std::string contents(const regress::Table& table) {
  using regress::detail::concat;
  std::string text;
  for (const std::string& name : table.names()) {
    const regress::detail::Column& column = table.column({"contents"}, name);
    text += concat(text.empty() ? "" : " ", name, ':');
    for (regress::Index i = 0; i < table.rows(); ++i) {
      text += column.type == regress::detail::ColumnType::numeric
                  ? concat(' ', column.numbers[i])
                  : concat(" [", table.text(name).data()[i], ']');
    }
    text += ';';
  }
  return text;
}

/// The contents of each chunk of `text`, read through a window of `window` bytes.
inline regress::Names parse_chunks(const std::string& text, regress::Index chunk_rows, std::size_t window,
                                   const regress::CsvOptions& options = {}) {
  std::istringstream stream(text);
  regress::detail::csv::Parser parser("test", stream, options);
  regress::Names chunks;
  for (regress::Table chunk = parser.read_chunk(chunk_rows, window); chunk.rows() > 0;
       chunk = parser.read_chunk(chunk_rows, window)) {
    chunks.push_back(contents(chunk));
  }
  return chunks;
}

inline std::string format_csv(const regress::Table& table) {
  std::ostringstream stream;
  regress::write_csv(table, stream);
  return stream.str();
}

}  // namespace test
