#pragma once

#include <algorithm>
#include <cstddef>
#include <optional>
#include <string>
#include <string_view>
#include <vector>

#include "regress/table/csv/header.hpp"
#include "regress/table/detail/name_index.hpp"

namespace regress::detail::csv {

enum class Role : char {
  dropped,
  inferred,  ///< Its cells determine its type.
  numeric,   ///< An earlier chunk has determined its type.
  text,
};

/// The unit of a column's numbers, over all chunks.
class ColumnUnit {
 public:
  /// Returns whether `quantity` agrees with the earlier ones. A plain number may stand among amounts of
  /// money, but only 0 among percentages, and only 0 and 1 among booleans.
  bool add(const Quantity& quantity) {
    if (quantity.unit == Unit::none) {
      has_plain_nonzero_ = has_plain_nonzero_ || quantity.value != 0;
      has_plain_non_boolean_ = has_plain_non_boolean_ || (quantity.value != 0 && quantity.value != 1);
    } else if (unit_ == Unit::none) {
      unit_ = quantity.unit;
    } else if (unit_ != quantity.unit) {
      return false;
    }
    if (unit_ == Unit::percent) return !has_plain_nonzero_;
    return unit_ != Unit::boolean || !has_plain_non_boolean_;
  }

  /// Whether further plain numbers can neither change this state nor conflict with it.
  bool is_plain() const { return unit_ == Unit::none && has_plain_non_boolean_; }

 private:
  Unit unit_ = Unit::none;
  bool has_plain_nonzero_ = false;
  bool has_plain_non_boolean_ = false;
};

struct ColumnLayout {
  std::string name;
  Role role = Role::inferred;
  bool has_quoted_name = false;
  Index number_excess = 0;  ///< Its numbers in the sample, less its text cells.
  ColumnUnit unit = {};
};

/// What the start of a file determines about the records below it.
struct Layout {
  char delimiter = ',';
  NumberFormat format = {};
  std::vector<ColumnLayout> columns = {};
  std::size_t max_width = 0;  ///< A record may continue to this width with empty fields.
  bool may_have_row_numbers =
      false;  ///< The first column has no name, and the options do not say what it is.
  bool is_double_spaced = false;
  bool detects_footer = true;
  std::size_t offset = 0;  ///< Where the unread records start, in bytes and in lines.
  Index line = 1;
};

/// The names of `width` columns: from the options, from the header, or else by position.
inline NameIndex make_column_names(ErrorContext context, const Record* header, std::size_t width,
                                   const CsvOptions& options) {
  NameIndex index;
  if (!options.names.empty()) {
    if (options.names.size() != width)
      fail(context, "names has ", options.names.size(), " entries but the file has ", width, " columns");
    for (const std::string& name : options.names) {
      if (!index.add(name)) fail(context, "names holds ", format_quoted(name), " twice");
    }
    return index;
  }
  std::string buffer;
  for (std::size_t j = 0; j < width; ++j) {
    const bool is_named = header != nullptr && !(*header)[j].raw.empty();
    const std::string name = is_named ? std::string((*header)[j].get_text(buffer)) : concat("column_", j + 1);
    if (!index.add(name)) {
      fail_at(context, header->start.get_line(), ", column ", j + 1, ": the name ", format_quoted(name),
              " is a duplicate of column ", *index.find_exactly(name) + 1,
              "'s; rename one, or give CsvOptions::names");
    }
  }
  return index;
}

/// Fills in the columns of `layout`. `header` is null if the file has none.
inline void infer_columns(ErrorContext context, Layout& layout, const Record* header, Records data,
                          const CsvOptions& options) {
  const Record& first = header != nullptr ? *header : data.front();
  // Unnamed columns at the end count only if they hold a value.
  std::size_t width =
      std::max({first.get_used_width(), std::min(options.names.size(), first.fields.size()), std::size_t{1}});
  for (const Record& record : data)
    width = std::max(width, std::min(record.get_used_width(), first.fields.size()));
  layout.max_width = std::max(first.fields.size(), data.empty() ? 0 : data.front().fields.size());
  layout.is_double_spaced = is_double_spaced(data);

  const NameIndex index = make_column_names(context, header, width, options);
  for (std::size_t j = 0; j < width; ++j) {
    layout.columns.push_back({index.names()[j], options.all_text ? Role::text : Role::inferred,
                              header == nullptr || (*header)[j].is_quoted});
  }
  for (const Record& record : get_first_block(data)) {
    for (std::size_t j = 0; j < std::min(width, record.fields.size()); ++j) {
      const auto quantity = layout.format.parse(record[j].raw);
      layout.columns[j].number_excess += !quantity ? -1 : is_nan(quantity->value) ? 0 : 1;
    }
  }
  for (const std::string& name : options.text_columns)
    layout.columns[index.get_index(context, name)].role = Role::text;
  if (options.index_column == true) layout.columns[0].role = Role::dropped;
  layout.may_have_row_numbers = !options.index_column && options.names.empty() && header != nullptr &&
                                (*header)[0].raw.empty() && width > 1 &&
                                layout.columns[0].role == Role::inferred;
}

/// Reads the start of a file. Returns nothing unless `text` `is_complete` or has enough records.
inline std::optional<Layout> infer_layout(ErrorContext context, std::string_view text, bool is_complete,
                                          const CsvOptions& options) {
  Scanner top(context, text, 1, ',', is_complete);
  const std::optional<char> declared = options.skip_rows == 0 ? std::nullopt : find_declared_delimiter(text);
  for (Index k = options.skip_rows.value_or(declared ? 1 : 0); k > 0 && !top.is_at_end(); --k)
    top.skip_line();
  Layout layout{.detects_footer = options.skip_footer != 0};
  const std::optional<char> given = options.delimiter ? options.delimiter : declared;
  layout.delimiter = given ? *given : infer_delimiter(top.get_remaining_text(), is_complete);

  const Scanner scanner(context, top.get_remaining_text(), top.get_line(), layout.delimiter, is_complete);
  std::vector<Record> sample = read_sample(scanner);
  if (!is_complete && sample.size() < 4) return std::nullopt;
  if (sample.empty()) fail<IoError>(context, "the file is empty: it has no header and no rows");
  layout.format = {
      options.decimal ? *options.decimal : infer_decimal_mark(scanner, layout.delimiter, options.thousands),
      options.thousands, options.na_values, options.keep_default_na};

  std::size_t preamble_count = 0;
  if (options.header != false) {
    if (omits_row_label_name(sample, layout.format, layout.delimiter, options)) {
      sample.front().fields.insert(sample.front().fields.begin(), Field{});
    } else if (!options.skip_rows) {
      preamble_count = count_preamble_records(sample, layout.format);
    }
  }
  const Records records = Records(sample).subspan(preamble_count);
  const bool is_data = is_data_record(records, layout.format, preamble_count > 0);
  if (!options.header && options.names.empty() && is_data) {
    fail_at(context, records.front().start.get_line(),
            " holds numbers where a header would name the columns; set CsvOptions::header "
            "to false if it is data, or to true if these are names",
            is_space_separated_numbers(records.front()[0].raw)
                ? ", and delimiter to ' ' for columns between spaces"
                : "");
  }
  const bool has_header = options.header.value_or(!is_data);
  const std::size_t header_count =
      has_header ? std::min<std::size_t>(options.units_row ? 2 : 1, records.size()) : 0;
  Records data = records.subspan(header_count);
  if (options.nrows && *options.nrows > 0)
    data = data.first(std::min(data.size(), static_cast<std::size_t>(*options.nrows)));
  infer_columns(context, layout, has_header ? &records.front() : nullptr, data, options);

  const Scanner& start = has_header ? records[header_count - 1].end : records.front().start;
  layout.offset = static_cast<std::size_t>(start.get_position() - text.data());
  layout.line = start.get_line();
  return layout;
}

}  // namespace regress::detail::csv
