#pragma once

#include <algorithm>
#include <cstddef>
#include <filesystem>
#include <limits>
#include <memory>
#include <optional>
#include <string>
#include <string_view>
#include <system_error>
#include <utility>

#include "regress/table/csv/column_types.hpp"
#include "regress/table/csv/input_file.hpp"
#include "regress/table/csv/mapped_file.hpp"
#include "regress/table/csv/summary_rows.hpp"
#include "regress/table/csv/text_input.hpp"
#include "regress/table/table.hpp"

namespace regress::detail::csv {

/// Converts a file or a stream to tables, through a window on its text.
class Parser {
 public:
  Parser(std::string_view caller, std::istream& stream, CsvOptions options)
      : context_(caller), input_(stream), options_(std::move(options)) {
    check_options(get_context(), options_);
  }

  Parser(std::string_view caller, const std::filesystem::path& path, CsvOptions options)
      : context_(format_call(caller, path)),
        file_(std::make_unique<InputFile>(path)),
        input_(*file_),
        options_(std::move(options)) {
    check_options(get_context(), options_);
    std::error_code error;
    if (std::filesystem::is_directory(path, error)) fail<IoError>(get_context(), "path is a directory");
    if (!*file_) fail<IoError>(get_context(), "cannot open the file", error ? ": " + error.message() : "");
    if (const auto size = std::filesystem::file_size(path, error); !error)
      file_size_ = static_cast<std::size_t>(size);
  }

  std::size_t get_bytes_read() const { return input_.get_bytes_read(); }
  std::optional<std::size_t> get_file_size() const { return file_size_; }

  /// All rows. The first window is small, so that an invalid or endless file is refused before it is all
  /// read.
  Table read_all() {
    constexpr std::size_t first_window = std::size_t{1} << 18;
    read_layout(first_window);
    if (options_.nrows) {
      while (!input_.is_exhausted() && make_scanner().skip_records(*options_.nrows) < *options_.nrows)
        read_layout(0);
    } else if (!input_.is_exhausted()) {
      if (file_ && input_.is_unconverted()) mapping_ = std::make_unique<MappedFile>(file_->get_descriptor());
      if (mapping_ && !mapping_->get_bytes().empty()) {
        mapped_text_ = input_.finish_with(mapping_->get_bytes());
      } else {
        std::string whole;
        whole.reserve(file_size_.value_or(0) + 2);
        request_huge_pages(whole.data(), whole.capacity());
        text_ = std::move(whole.append(text_));
      }
      read_layout(std::numeric_limits<std::size_t>::max());
    }
    return read_chunk(unlimited, 0);
  }

  /// At most `max_row_count` rows, from about `window` bytes of text or less. It is empty only at the end.
  Table read_chunk(Index max_row_count, std::size_t window) {
    if (!layout_) read_layout(window);
    if (get_text().size() - layout_->offset < window / 2) refill(window);
    max_row_count = std::min(max_row_count, options_.nrows.value_or(unlimited) - row_count_);
    const bool reads_to_end = input_.is_exhausted() && max_row_count == unlimited;
    Scanner scanner = make_scanner();
    while (!reads_to_end && scanner.skip_records(max_row_count) == 0 && max_row_count > 0 &&
           !input_.is_exhausted()) {
      const std::string_view unread = get_text().substr(layout_->offset);
      // The limits also apply to the last line, which `make_scanner` withholds.
      if (unread.size() > csv_max_field_bytes)
        Scanner(get_context(), unread, layout_->line, layout_->delimiter, false).skip_records(unlimited);
      refill(std::max(window, 2 * unread.size()));
      scanner = make_scanner();
    }
    const std::string_view text =
        reads_to_end ? scanner.get_remaining_text()
                     : std::string_view(get_text().data() + layout_->offset, scanner.get_position());
    const bool is_last_chunk = reads_to_end || (input_.is_exhausted() && !scanner.find_record());

    Chunk chunk = parse_chunk(get_context(), text, *layout_);
    infer_column_types(get_context(), *layout_, chunk, row_count_ == 0);
    if (layout_->detects_footer && !options_.nrows) {
      if (chunk.row_count > 0)
        summary_rows_.add_chunk(chunk.columns, chunk.lines.get(), chunk.row_count, is_last_chunk);
      if (is_last_chunk) summary_rows_.check(get_context());
    }
    if (layout_->may_have_row_numbers) check_row_numbers(chunk);
    layout_->offset += text.size();
    layout_->line = chunk.end_line;
    row_count_ += chunk.row_count;
    return make_table(std::move(chunk));
  }

 private:
  static constexpr Index unlimited = std::numeric_limits<Index>::max();

  ErrorContext get_context() const { return {context_}; }

  std::string_view get_text() const { return mapped_text_.empty() ? std::string_view(text_) : mapped_text_; }

  /// Reads on to `window` bytes, and at least doubles the text, until that determines the layout.
  void read_layout(std::size_t window) {
    do {
      input_.fill(get_context(), text_, std::max(window, 2 * text_.size()));
      layout_ = infer_layout(get_context(), remove_footer_lines(get_text(), options_.skip_footer.value_or(0)),
                             input_.is_exhausted(), options_);
    } while (!layout_);
  }

  void refill(std::size_t window) {
    text_.erase(0, std::exchange(layout_->offset, 0));
    input_.fill(get_context(), text_, window);
  }

  /// A scanner for the unread text, without the lines that are a footer or may prove to be one.
  Scanner make_scanner() const {
    std::string_view text =
        remove_footer_lines(get_text().substr(layout_->offset), options_.skip_footer.value_or(0));
    text = input_.is_exhausted() ? remove_trailing_note(text, *layout_) : remove_footer_lines(text, 1);
    return {get_context(), text, layout_->line, layout_->delimiter, input_.is_exhausted()};
  }

  /// An unnamed first column is dropped only if it counts from 0 or 1 in steps of 1, as pandas and R write
  /// it.
  void check_row_numbers(const Chunk& chunk) {
    const Column& column = chunk.columns.front();
    const auto get_number = [&](Index row) {
      return column.get_code(row).is_decimal() ? column.numbers.data()[row] : -1;
    };
    if (row_count_ == 0 && chunk.row_count > 0) first_row_number_ = get_number(0) == 1 ? 1 : 0;
    for (Index i = 0; i < chunk.row_count; ++i) {
      if (get_number(i) == static_cast<double>(first_row_number_ + row_count_ + i)) continue;
      layout_->may_have_row_numbers = false;
      if (row_count_ == 0) return;
      SpellingBuffer buffer;
      fail_at_cell(get_context(), chunk.get_line(i), 0, layout_->columns[0].name,
                   column.get_spelling(i, buffer),
                   " is not the next row number, but earlier chunks dropped this column as row numbers; set "
                   "CsvOptions::index_column");
    }
  }

  Table make_table(Chunk chunk) const {
    Table table;
    for (std::size_t j = layout_->may_have_row_numbers ? 1 : 0; j < chunk.columns.size(); ++j) {
      const ColumnLayout& column = layout_->columns[j];
      if (column.role != Role::dropped) table.append(get_context(), column.name, std::move(chunk.columns[j]));
    }
    return table;
  }

  std::string context_;
  std::unique_ptr<InputFile> file_;
  std::unique_ptr<MappedFile> mapping_;
  TextInput input_;
  CsvOptions options_;
  std::optional<std::size_t> file_size_;
  std::string text_;
  std::string_view mapped_text_;  ///< All text, in place of `text_`, if the file is mapped.
  std::optional<Layout> layout_;
  SummaryRowCheck summary_rows_;
  Index row_count_ = 0;
  Index first_row_number_ = 0;
};

template <class Real = double>
Table parse_all(Parser& parser) {
  return parser.read_all();
}

template <class Real = double>
Table parse_next_chunk(Parser& parser, Index max_row_count, std::size_t window) {
  return parser.read_chunk(max_row_count, window);
}

#ifdef REGRESS_COMPILED
extern template Table parse_all(Parser&);
extern template Table parse_next_chunk(Parser&, Index, std::size_t);
#endif

}  // namespace regress::detail::csv
