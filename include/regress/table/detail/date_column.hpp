#pragma once

#include <algorithm>
#include <cstddef>
#include <initializer_list>
#include <iterator>
#include <optional>
#include <string>
#include <string_view>

#include "regress/table/detail/column.hpp"
#include "regress/table/detail/date_scanner.hpp"

namespace regress::detail {

/// Validates a format of `std::chrono::parse`, and replaces its composite flags and synonyms, so that only
/// those of `DateScanner` are left.
template <class Real = double>
std::string expand_date_format(ErrorContext context, std::string_view format) {
  constexpr std::string_view synonyms[][2] = {
      {"F", "%Y-%m-%d"}, {"D", "%m/%d/%y"}, {"T", "%H:%M:%S"}, {"R", "%H:%M"}, {"r", "%I:%M:%S %p"},
      {"e", "%d"},       {"B", "%b"},       {"h", "%b"},       {"A", "%a"},    {"Ez", "%z"},
      {"Oz", "%z"},      {"n", " "},        {"t", " "}};
  std::string expanded;
  for (std::string_view rest = format; !rest.empty();) {
    if (!remove_prefix(rest, "%")) {
      expanded += rest.front();
    } else if (const auto* const synonym =
                   std::find_if(std::begin(synonyms), std::end(synonyms),
                                [&](const auto& entry) { return remove_prefix(rest, entry[0]); });
               synonym != std::end(synonyms)) {
      expanded += (*synonym)[1];
      continue;
    } else if (!rest.empty() && std::string_view("YymdjbaHIMSpzZ%").contains(rest.front())) {
      expanded += concat('%', rest.front());
    } else {
      fail(context, "format ", format_quoted(format), " has the unknown flag %", rest.substr(0, 1),
           rest.starts_with('f') ? "; %S also reads the fraction of a second" : "");
    }
    rest.remove_prefix(1);
  }
  const auto count = [&](std::string_view flags) {
    int total = 0;
    for (std::size_t k = 0; k < expanded.size(); ++k)
      total += expanded[k] == '%' && flags.contains(expanded[++k]) ? 1 : 0;
    return total;
  };
  const auto require = [&](bool condition, std::string_view rule) {
    if (!condition) fail(context, "format ", format_quoted(format), " must have ", rule);
  };
  require(count("Yy") == 1, "one year, %Y or %y");
  require(count("mbj") <= 1 && count("dj") <= 1 && count("d") <= count("mb"),
          "one month, %m or %b, and at most one day; %M is the minute");
  require(count("HI") <= 1 && count("M") <= count("HI") && count("S") <= count("M"),
          "one hour for its minute, and one minute for its second; %m is the month");
  require(count("I") == count("p"), "both %I and %p, or neither");
  return expanded;
}

/// Reads ISO 8601, or another form that determines day and month: the year comes first, or the month is a
/// name.
template <class Real>
bool scan_unambiguous_date(DateScanner<Real>& scanner) {
  const auto scan_any = [&](std::initializer_list<std::string_view> formats) {
    return std::ranges::any_of(formats, [&](std::string_view format) { return scanner.scan(format); });
  };
  if (scanner.starts_with_letter()) scan_any({"%a, ", "%a "});
  if (!scan_any(
          {"%Y-%m-%d", "%Y/%m/%d", "%Y.%m.%d", "%Y%m%d", "%d %b %Y", "%d-%b-%Y", "%b %d, %Y", "%b %d %Y"}))
    return scan_any({"%Y-%m", "%b %Y"}) && scanner.finish();
  const bool is_separated = scanner.skip_spaces();
  if (scanner.finish()) return true;
  if (!scan_any({"T", ", "}) && !is_separated) return false;
  if (!scan_any({"%I:%M:%S %p", "%I:%M %p", "%H:%M:%S", "%H:%M", "%H%M%S"})) return false;
  scan_any({" %z", " %Z"});
  return scanner.finish();
}

/// `Table::parse_dates` for the column `name`.
template <class Real = double>
Vector<Real> parse_date_column(ErrorContext context, std::string_view name, const Column& column,
                               std::string_view format) {
  const std::string expanded = format.empty() ? "" : expand_date_format<Real>(context, format);
  const auto parse_cell = [&](Index row, std::string_view text) {
    DateScanner<Real> scanner(text);
    const bool matches =
        format.empty() ? scan_unambiguous_date(scanner) : scanner.scan(expanded) && scanner.finish();
    if (const std::optional<double> days = matches ? scanner.fields().count_days() : std::nullopt)
      return *days;
    const std::string cell =
        concat("column ", format_quoted(name), " has ", format_quoted(text), " in row ", row);
    if (matches) fail(context, cell, ", but the calendar has no such day");
    if (!format.empty()) fail(context, cell, ", which does not match the format ", format_quoted(format));
    if (text.substr(0, text.find('.')).size() == 5 && column.has_numbers())
      fail(context, cell,
           ", which is not an ISO 8601 date; for a spreadsheet's serial numbers, subtract 25569 from "
           "vector()");
    fail(context, cell,
         R"(, which is not an ISO 8601 date; pass a format, such as "%d/%m/%Y" or "%m/%d/%Y")");
  };
  constexpr Index chunk_size = 4096;
  const Range all{0, column.row_count};
  Vector<Real> days(all.size);
  parallel_for(all.chunk_count(chunk_size), true, [&](Index k) {
    const Range rows = all.chunk(k, chunk_size);
    SpellingBuffer buffer;
    for (Index i = rows.first; i < rows.end(); ++i) {
      if (column.is_missing(i)) {
        days[i] = missing_number;
      } else {
        days[i] = parse_cell(
            i, column.has_spellings() ? column.get_spelling(i, buffer) : Spelling(column.numbers[i]).view());
      }
    }
  });
  return days;
}

}  // namespace regress::detail
