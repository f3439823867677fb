#pragma once

#include <cstddef>
#include <filesystem>
#include <istream>
#include <iterator>
#include <optional>
#include <utility>

#include "regress/core/option_checks.hpp"
#include "regress/core/progress.hpp"
#include "regress/table/csv/parser.hpp"

namespace regress {

/// Reads a CSV file of any size as a series of tables, in memory that does not grow with the file.
///
///     for (const Table& chunk : CsvReader("big.csv")) moments.add(chunk.drop("y"), chunk.vector("y"));
///
/// A chunk has at most `chunk_rows` rows, from at most about 4 MB of text. The start of the file
/// determines its dialect, and the first chunk with values in a column determines whether that column is
/// text.
class CsvReader {
 public:
  static constexpr Index default_chunk_rows = 10'000;

  explicit CsvReader(const std::filesystem::path& path, CsvOptions options = {},
                     Index chunk_rows = default_chunk_rows)
      : parser_(name, path, std::move(options)), chunk_rows_(check_chunk_rows(chunk_rows)) {}

  /// The stream must outlive the reader.
  explicit CsvReader(std::istream& stream, CsvOptions options = {}, Index chunk_rows = default_chunk_rows)
      : parser_(name, stream, std::move(options)), chunk_rows_(check_chunk_rows(chunk_rows)) {}

  /// The next rows, or nothing after the last.
  std::optional<Table> next() {
    Table chunk = detail::csv::parse_next_chunk(parser_, chunk_rows_, window_bytes);
    return chunk.rows() > 0 ? std::optional(std::move(chunk)) : std::nullopt;
  }

  /// The bytes taken from the file so far, and its size, which is 0 for a stream.
  Progress progress() const {
    return {name, static_cast<Index>(parser_.get_bytes_read()),
            static_cast<Index>(parser_.get_file_size().value_or(0))};
  }

  class Iterator {
   public:
    using value_type = Table;
    using difference_type = std::ptrdiff_t;

    explicit Iterator(CsvReader& reader) : reader_(&reader), chunk_(reader.next()) {}

    const Table& operator*() const { return *chunk_; }
    const Table* operator->() const { return &*chunk_; }
    bool operator==(std::default_sentinel_t /*end*/) const { return !chunk_; }

    Iterator& operator++() {
      chunk_.reset();  // Only one chunk is held at a time.
      chunk_ = reader_->next();
      return *this;
    }
    void operator++(int) { ++*this; }

   private:
    CsvReader* reader_;
    std::optional<Table> chunk_;
  };

  Iterator begin() { return Iterator(*this); }
  static std::default_sentinel_t end() { return {}; }

 private:
  static constexpr std::string_view name = "CsvReader";
  static constexpr std::size_t window_bytes = std::size_t{1} << 22;

  static Index check_chunk_rows(Index chunk_rows) {
    detail::require_positive({name}, "chunk_rows", chunk_rows);
    return chunk_rows;
  }

  detail::csv::Parser parser_;
  Index chunk_rows_;
};

}  // namespace regress
