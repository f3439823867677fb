#pragma once

#include <algorithm>
#include <cstddef>
#include <string>
#include <string_view>

#include "regress/table/csv/layout.hpp"

// Recognizes notes and further tables below the data.
namespace regress::detail::csv {

inline constexpr std::string_view footer_advice =
    "set CsvOptions::skip_footer or nrows to leave it out, or skip_footer = 0 if it is data";

/// `text` without its last line, which may be blank.
inline std::string_view remove_last_line(std::string_view text) {
  remove_suffix(text, "\n");
  remove_suffix(text, "\r");
  while (!text.empty() && !is_line_end(text.back())) text.remove_suffix(1);
  return text;
}

/// `text` without its last `line_count` lines. Blank lines at the very end do not count.
inline std::string_view remove_footer_lines(std::string_view text, Index line_count) {
  if (line_count > 0) text = text.substr(0, text.find_last_not_of(" \t\r\n,;") + 1);
  for (; line_count > 0 && !text.empty(); --line_count) text = remove_last_line(text);
  return text;
}

/// Whether `cell` starts like a copyright line or a footnote.
inline bool has_note_prefix(std::string_view cell) {
  const std::string start = fold_case(cell.substr(0, 16));
  for (const std::string_view prefix : {"\xC2\xA9", "\xA9", "(c) ", "copyright ", "source:", "sources:",
                                        "note:", "notes:", "data from ", "last updated", "* ", "# "}) {
    if (start.starts_with(prefix)) return true;
  }
  return false;
}

/// How the fields of a record compare with the columns that are numeric in the sample.
struct NumericFieldCounts {
  std::size_t column_count = 0;
  std::size_t text_count = 0;

  NumericFieldCounts(const Record& record, const Layout& layout) {
    for (std::size_t j = 0; j < layout.columns.size(); ++j) {
      if (layout.columns[j].role == Role::text || layout.columns[j].number_excess <= 0) continue;
      ++column_count;
      if (layout.format.is_text(record[j].raw)) ++text_count;
    }
  }
};

/// Whether a record that follows a blank line is one piece of text, rather than a row.
inline bool is_note(const Record& record, const Layout& layout) {
  if (!layout.format.is_text(record[0].raw)) return false;
  const std::size_t width = layout.columns.size();
  const bool is_valid_row =
      record.fields.size() >= width && NumericFieldCounts(record, layout).text_count == 0;
  if (has_note_prefix(record[0].raw)) return true;
  if (record.count_filled() == 1) return !is_valid_row || (width > 1 && !layout.is_double_spaced);

  // In a sentence, a space follows each comma.
  const std::string_view line(record.start.get_position(), record.end.get_position());
  const bool is_sentence =
      std::count(line.begin(), line.end(), ' ') > std::ssize(record.fields) + 1 &&
      std::all_of(record.fields.begin() + 1, record.fields.end(),
                  [](const Field& field) { return field.raw.empty() || field.raw.data()[-1] == ' '; });
  return is_sentence && !is_valid_row;
}

/// `text` without its last line, if that is a note below a blank line.
inline std::string_view remove_trailing_note(std::string_view text, const Layout& layout) {
  const std::string_view body = remove_footer_lines(text, 1);
  const auto make_scanner = [&](std::string_view part) {
    return Scanner({}, part, 1, layout.delimiter, true);
  };
  if (!layout.detects_footer || body.empty() ||
      make_scanner(body.substr(remove_last_line(body).size())).find_record())
    return text;

  // A line with an odd number of quotes may end a quoted field.
  const std::string_view line = text.substr(body.size());
  if (std::count(line.begin(), line.end(), '"') % 2 != 0) return text;
  try {
    const Record record = Record::read(make_scanner(line));
    Scanner rest = record.end;
    return is_note(record, layout) && !rest.find_record() ? body : text;
  } catch (const IoError&) {
    return text;  // Reading the line reports the error with its position.
  }
}

/// Refuses the record at `scanner`, which follows a blank line, if it is a note or the header of another
/// table.
inline void check_record_after_blank_line(const Scanner& scanner, const Layout& layout) {
  if (!layout.detects_footer || layout.is_double_spaced) return;
  const Record record = Record::read(scanner);
  const NumericFieldCounts counts(record, layout);
  const bool is_header = counts.text_count > 0 && counts.text_count == counts.column_count &&
                         record.get_used_width() <= layout.columns.size();
  if (is_header || is_note(record, layout)) {
    fail_at(scanner.get_context(), scanner.get_line(), " follows a blank line and starts with ",
            format_quoted(record[0].raw), ", like a footer or a second table; ", footer_advice);
  }
}

}  // namespace regress::detail::csv
