#pragma once

#include <algorithm>
#include <array>
#include <cstddef>
#include <exception>
#include <memory>
#include <optional>
#include <string_view>
#include <utility>
#include <vector>

#include "regress/data/row_source.hpp"
#include "regress/table/csv/decimal_parser.hpp"
#include "regress/table/csv/dictionary_builder.hpp"
#include "regress/table/csv/footer.hpp"

namespace regress::detail::csv {

struct SegmentColumn {
  std::unique_ptr<DictionaryBuilder> dictionary;  ///< Null if the column has only decimals.
  /// The code of all cells so far, as in a column of integers or of a fixed precision. They are not written.
  std::optional<CellCode> uniform_code;
};

/// The lines that one thread parses.
struct Segment {
  std::string_view text;
  Index first_line = 0;
  Range row_slots = {};  ///< The rows of the output that it may write.

  Index row_count = 0;
  const char* end = nullptr;  ///< Past its last record, which a quoted line break may extend beyond `text`.
  Index end_line = 0;
  std::vector<SegmentColumn> columns = {};
  std::exception_ptr error = {};
};

/// Where the cells of a column are written.
struct ColumnOutput {
  double* numbers = nullptr;  ///< Null if every field goes to the dictionary.
  CellCode* codes = nullptr;  ///< Null if the column is dropped.
};

/// Parses segments into columns. A decimal gets its value, and any other field a dictionary entry.
class SegmentParser {
 public:
  SegmentParser(const Layout& layout, std::vector<ColumnOutput> outputs, Index* lines)
      : layout_(layout), outputs_(std::move(outputs)), lines_(lines) {
    for (const std::string& na_value : layout.format.na_values) {
      if (const auto value = layout.format.parse_na_value(na_value)) na_numbers_.push_back(*value);
    }
  }

  /// Parses the records from `start` on that begin within the segment. An error is stored, not thrown.
  void parse(Segment& segment, const Scanner& start) const {
    segment.columns.clear();
    segment.columns.resize(outputs_.size());
    segment.error = nullptr;
    try {
      parse_records(segment, start);
    } catch (const IoError&) {
      segment.error = std::current_exception();
    }
  }

 private:
  static constexpr Index block_field_count = 1024;
  static constexpr Index max_block_rows = 128;

  /// Splits a block of records into fields, and then converts it column by column. Each loop is then small,
  /// and its branches and stores follow one column.
  void parse_records(Segment& segment, Scanner scanner) const {
    const Index width = std::ssize(outputs_);
    const Index block_rows =
        std::min(std::clamp<Index>(block_field_count / width, 8, max_block_rows), segment.row_slots.size);
    std::vector<Field> fields(static_cast<std::size_t>(block_rows * width));
    const char* const text_start = scanner.get_position();
    Range rows{segment.row_slots.first, 0};
    do {
      rows = {rows.end(), split_records(scanner, segment, {rows.end(), block_rows}, fields.data())};
      for (std::size_t j = 0; j < outputs_.size(); ++j) {
        if (outputs_[j].codes != nullptr) store_fields(segment, j, rows, fields.data() + j, text_start);
      }
    } while (rows.size == block_rows);
    segment.row_count = rows.end() - segment.row_slots.first;
    segment.end = scanner.get_position();
    segment.end_line = scanner.get_line();
  }

  /// Reads the fields of at most `rows` into `fields`, row by row. Returns the number of records.
  REGRESS_NOINLINE Index split_records(Scanner& position, const Segment& segment, Range rows,
                                       Field* fields) const {
    Scanner scanner = position;  // Only copies of it are passed on, so that it can stay in registers.
    const char* const limit = segment.text.data() + segment.text.size();
    const std::size_t width = outputs_.size();
    Index count = 0;
    for (; count < rows.size && scanner.get_position() < limit; ++count) {
      const Index previous_line = scanner.get_line();
      if (!scanner.find_record()) break;
      const Index line = lines_[rows.first + count] = scanner.get_line();
      if (line != previous_line) check_record_after_blank_line(Scanner(scanner), layout_);
      const std::string_view text = scanner.get_remaining_text();
      std::size_t j = 0;
      bool has_next = true;
      for (; has_next && j < width; has_next = scanner.find_next_field()) *fields++ = scanner.read_field(j++);
      if (j < width) fail_short_record(scanner.get_context(), line, text, j);
      if (has_next) scanner = skip_empty_fields(scanner, line);
    }
    position = scanner;
    return count;
  }

  /// Stores `rows` of column `j`, whose fields are a row apart from `fields` on. Digits are parsed and
  /// converted in separate loops: in one, the latency of each field would be too long for the processor to
  /// overlap.
  REGRESS_NOINLINE void store_fields(Segment& segment, std::size_t j, Range rows, const Field* fields,
                                     const char* text_start) const {
    double* const numbers = outputs_[j].numbers;
    std::array<CellCode, max_block_rows> code_storage;
    CellCode* const codes = code_storage.data();
    const Index stride = std::ssize(outputs_);
    std::array<char, lookbehind_size> padded;
    // The loads of a fixed size must not reach before the start of the text.
    const auto get_bytes = [&](std::string_view field) {
      if (std::cmp_greater_equal(field.data() + field.size() - text_start, lookbehind_size)) [[likely]]
        return field;
      padded = {};
      return std::string_view(std::copy_backward(field.begin(), field.end(), padded.data() + padded.size()),
                              field.size());
    };

    std::array<Decimal, max_block_rows> decimal_storage;
    Decimal* const decimals = decimal_storage.data();
    const char decimal_mark = layout_.format.decimal;
    for (Index i = 0; numbers != nullptr && i < rows.size; ++i)
      decimals[i] = parse_decimal(get_bytes(fields[i * stride].raw), decimal_mark);

    const bool has_na_numbers = !na_numbers_.empty();
    std::unique_ptr<DictionaryBuilder>& dictionary = segment.columns[j].dictionary;
    for (Index i = 0; i < rows.size; ++i) {
      const Field& field = fields[i * stride];
      const Index row = rows.first + i;
      if (numbers != nullptr) {
        if (decimals[i].is_valid()) [[likely]] {
          numbers[row] = decimals[i].get_value();
          codes[i] = CellCode::for_decimal(decimals[i].mantissa, decimals[i].decimal_count, field.is_quoted);
          if (!has_na_numbers || !is_na_number(numbers[row])) continue;
        }
        numbers[row] = missing_number;
      }
      if (!dictionary)
        dictionary = std::make_unique<DictionaryBuilder>(layout_, segment.row_slots, segment.text.size());
      const std::string_view bytes = get_bytes(field.raw);
      codes[i] = dictionary->add(field, bytes.data() + bytes.size());
    }
    if (rows.size > 0) store_codes(segment, j, rows, codes);
  }

  void store_codes(Segment& segment, std::size_t j, Range rows, const CellCode* codes) const {
    std::optional<CellCode>& uniform_code = segment.columns[j].uniform_code;
    CellCode* const output = outputs_[j].codes;
    if (rows.first == segment.row_slots.first) uniform_code = codes[0];
    if (uniform_code) {
      if (std::count(codes, codes + rows.size, *uniform_code) == rows.size) return;
      std::fill(output + segment.row_slots.first, output + rows.first, *uniform_code);
      uniform_code.reset();
    }
    std::copy_n(codes, rows.size, output + rows.first);
  }

  bool is_na_number(double value) const {
    return std::find(na_numbers_.begin(), na_numbers_.end(), value) != na_numbers_.end();
  }

  [[noreturn]] REGRESS_COLD void fail_short_record(ErrorContext context, Index line, std::string_view text,
                                                   std::size_t field_count) const {
    fail_at(context, line, " has ", field_count, field_count == 1 ? " field" : " fields",
            " but the table has ", outputs_.size(), " columns: column ", field_count + 1, " (",
            format_quoted(layout_.columns[field_count].name), ") is missing from ",
            format_quoted(text.substr(0, text.find_first_of("\r\n"))),
            "; if a footer or a second table starts here, set CsvOptions::skip_footer or nrows");
  }

  /// Skips the fields after the last column, which must be empty.
  REGRESS_NOINLINE Scanner skip_empty_fields(Scanner scanner, Index line) const {
    const std::size_t width = outputs_.size();
    bool has_values = false;
    const std::size_t field_count = scanner.read_record(
        [&](const Field& field) { has_values = has_values || !field.raw.empty(); }, width);
    if (has_values || field_count > layout_.max_width) {
      fail_at(
          scanner.get_context(), line, " has ", field_count, " fields but the table has ", width,
          width == 1 ? " column" : " columns", ": column ", width + 1,
          " is extra; quote any value that holds the delimiter, such as a number with a thousands separator, "
          "or set CsvOptions::delimiter, index_column, skip_rows, skip_footer or nrows");
    }
    return scanner;
  }

  const Layout& layout_;
  std::vector<ColumnOutput> outputs_;
  Index* lines_;
  std::vector<double> na_numbers_;
};

}  // namespace regress::detail::csv
