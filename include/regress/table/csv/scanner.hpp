#pragma once

#include <algorithm>
#include <cstddef>
#include <string>
#include <string_view>

#include "regress/table/csv/byte_operations.hpp"
#include "regress/table/csv/options.hpp"
#include "regress/table/detail/formula_escape.hpp"

namespace regress::detail::csv {

/// Throws an `IoError` about a line of the file.
template <class... Parts>
[[noreturn]] void fail_at(ErrorContext context, Index line, const Parts&... parts) {
  fail<IoError>(context, "line ", line, parts...);
}

/// The same about a cell. `column` counts from 0.
template <class... Parts>
[[noreturn]] void fail_at_cell(ErrorContext context, Index line, std::size_t column, std::string_view name,
                               std::string_view cell, const Parts&... parts) {
  fail_at(context, line, ", column ", column + 1, " (", format_quoted(name), "): ", format_quoted(cell),
          parts...);
}

/// One cell, without the spaces and quotes around it.
struct Field {
  std::string_view raw;
  bool is_quoted = false;
  bool has_doubled_quotes = false;

  /// The text without escapes, which may be stored in `buffer`.
  EIGEN_ALWAYS_INLINE std::string_view get_text(std::string& buffer) const {
    if (!has_doubled_quotes) return remove_formula_escape(raw, is_quoted);
    buffer.clear();
    for (std::size_t k = 0; k < raw.size(); k += raw[k] == '"' ? 2U : 1U) buffer += raw[k];
    return remove_formula_escape(buffer, true);
  }
};

/// Iterates over the records and fields of some text. It is the only code that implements CSV's grammar.
///
/// A field is quoted only if a quote is its first character after any spaces. Lines end in LF, CRLF or CR.
/// Unless the text `is_complete`, more may follow, so an open quote at its end is no error.
class Scanner {
 public:
  Scanner(ErrorContext context, std::string_view text, Index line, char delimiter, bool is_complete)
      : context_(context),
        next_(text.data()),
        end_(text.data() + text.size()),
        line_(line),
        delimiter_(delimiter),
        is_complete_(is_complete) {}

  ErrorContext get_context() const { return context_; }
  Index get_line() const { return line_; }
  const char* get_position() const { return next_; }
  std::string_view get_remaining_text() const { return {next_, end_}; }
  bool is_at_end() const { return next_ == end_; }

  /// Whether the last record may continue in text that has not been read yet.
  bool is_truncated() const { return is_at_end() && !is_complete_; }

  bool is_field_end(char c) const {
    return c == delimiter_ || is_line_end(c) || (delimiter_ == ' ' && c == '\t');
  }

  /// Skips lines that hold only spaces and delimiters. Returns false if no record follows.
  EIGEN_ALWAYS_INLINE bool find_record() {
    for (const char* p = next_; p != end_;) {
      if (is_line_end(*p)) {
        if (p + 1 == end_ && !is_complete_) return false;
        next_ = p;
        skip_line_end();
        p = next_;
      } else if (is_space(*p) || *p == delimiter_) {
        ++p;
      } else {
        return true;
      }
    }
    return false;
  }

  /// Reads the field at the current position. `column` counts from 0.
  EIGEN_ALWAYS_INLINE Field read_field(std::size_t column) {
    const Index first_line = line_;
    // Padding and the quote precede nearly all other characters, so one comparison excludes both.
    const bool is_plain = !is_at_end() && *next_ > '"';
    if (!is_plain) skip_padding();
    const Field field =
        is_plain || is_at_end() || *next_ != '"' ? read_plain_field() : read_quoted_field(column);
    if (field.raw.size() > csv_max_field_bytes) {
      fail_at(context_, first_line, ", column ", column + 1, ": the field is longer than the limit of ",
              csv_max_field_bytes, " bytes",
              std::string_view(field.is_quoted ? "; is its quote unclosed?" : ""));
    }
    return field;
  }

  /// After a field: moves to the next one and returns true, or to the next line and returns false.
  EIGEN_ALWAYS_INLINE bool find_next_field() {
    if (delimiter_ == ' ') skip_padding();
    if (is_at_end() || is_line_end(*next_)) {
      skip_line_end();
      return false;
    }
    if (delimiter_ != ' ') ++next_;
    return true;
  }

  /// Calls `visit(field)` on the rest of a record, of which `column` fields are read. Returns its width.
  template <class Visit>
  std::size_t read_record(const Visit& visit, std::size_t column = 0) {
    const Index first_line = line_;
    do {
      if (column == csv_max_columns)
        fail_at(context_, first_line, " has more than the limit of ", csv_max_columns, " columns");
      visit(read_field(column++));
    } while (find_next_field());
    return column;
  }

  /// Skips at most `max_count` complete records, and returns their number.
  Index skip_records(Index max_count) {
    for (Index count = 0; count < max_count; ++count) {
      Scanner ahead = *this;
      if (!ahead.find_record()) return count;
      ahead.skip_record();
      if (ahead.is_truncated()) return count;
      *this = ahead;
    }
    return max_count;
  }

  /// Skips a line, whatever quotes it holds.
  void skip_line() {
    next_ = find_in_line(next_, end_, '\n');
    skip_line_end();
  }

 private:
  bool is_padding(char c) const { return is_space(c) && (c != delimiter_ || c == ' '); }

  EIGEN_ALWAYS_INLINE void skip_padding() {
    while (!is_at_end() && is_padding(*next_)) ++next_;
  }

  EIGEN_ALWAYS_INLINE void skip_line_end() {
    if (is_at_end()) return;
    if (*next_++ == '\r' && !is_at_end() && *next_ == '\n') ++next_;
    ++line_;
  }

  /// A line without quotes need not be split into fields.
  void skip_record() {
    const char* const end = find_in_line(next_, end_, '"');
    if (end != end_ && *end != '"') {
      next_ = end;
      skip_line_end();
    } else {
      read_record([](const Field&) {});
    }
  }

  EIGEN_ALWAYS_INLINE Field read_plain_field() {
    const char* const first = next_;
    if (delimiter_ == ' ') {
      while (!is_at_end() && !is_field_end(*next_)) ++next_;
    } else {
      next_ = find_in_line(first, end_, delimiter_);
    }
    const char* last = next_;
    while (last != first && is_space(last[-1])) --last;
    return {{first, last}};
  }

  EIGEN_ALWAYS_INLINE Field read_quoted_field(std::size_t column) {
    const Index first_line = line_;
    const char* const first = ++next_;
    bool has_doubled_quotes = false;
    while ((next_ = find_in_line(next_, end_, '"')) != end_) {
      if (*next_ != '"') {
        skip_line_end();
      } else if (next_ + 1 != end_ && next_[1] == '"') {
        next_ += 2;
        has_doubled_quotes = true;
      } else {
        break;
      }
    }
    const Field field{{first, next_}, true, has_doubled_quotes};
    if (is_truncated()) return field;
    if (is_at_end()) fail_at(context_, first_line, ", column ", column + 1, ": the quote is unclosed");
    const char* const after_quote = ++next_;
    skip_padding();
    if (!is_at_end() && !is_field_end(*next_) && (delimiter_ != ' ' || next_ == after_quote)) {
      fail_at(context_, first_line, ", column ", column + 1,
              ": the quote is unclosed, or a quote inside the field is not doubled (text follows the quote "
              "on line ",
              Index{line_}, ")");
    }
    return field;
  }

  ErrorContext context_;
  const char* next_;
  const char* end_;
  Index line_;
  char delimiter_;
  bool is_complete_;
};

}  // namespace regress::detail::csv
