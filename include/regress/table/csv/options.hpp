#pragma once

#include <cstddef>
#include <optional>
#include <string_view>
#include <utility>

#include "regress/core/error.hpp"
#include "regress/core/types.hpp"

namespace regress {

/// How to read a CSV file. What is left unset is worked out from the file.
struct CsvOptions {
  std::optional<char> delimiter = {};     ///< A space stands for any run of spaces and tabs.
  std::optional<bool> header = {};        ///< Whether the first row holds the names of the columns.
  Names names = {};                       ///< Names to use, in place of the header's if there is one.
  std::optional<Index> skip_rows = {};    ///< The number of lines above the table.
  bool units_row = false;                 ///< Skips the row below the header.
  std::optional<bool> index_column = {};  ///< Whether the first column only labels the rows, and is dropped.
  std::optional<char> decimal = {};       ///< '.' or ','.
  std::optional<char> thousands = {};     ///< ',', '.', an apostrophe, or a space (no-break ones too).
  Names na_values = {};                   ///< More spellings of a missing value. Numbers match by value.
  bool keep_default_na = true;            ///< Whether markers such as NA, null and ? are missing values.
  Names text_columns = {};                ///< Columns to keep as text, whatever they hold.
  bool all_text = false;                  ///< Keeps every column as text.
  std::optional<Index> nrows = {};        ///< The maximum number of rows to read.
  std::optional<Index> skip_footer =
      {};  ///< The number of lines below the table. 0 disables footer detection.
};

inline constexpr std::size_t csv_max_field_bytes = std::size_t{1} << 24;
inline constexpr std::size_t csv_max_columns = 1'000'000;

namespace detail::csv {

inline bool is_one_of(char c, std::string_view characters) { return characters.contains(c); }

inline bool can_delimit(char c) { return is_one_of(c, ",;\t |:^~!#$%&*/\\=@_\x01\x1F"); }

inline void check_options(ErrorContext context, const CsvOptions& options) {
  if (options.delimiter && !can_delimit(*options.delimiter)) {
    fail(context, "delimiter is '", *options.delimiter,
         "' but must be a space, a tab, or punctuation that is no part of a number or a quote");
  }
  if (options.decimal && !is_one_of(*options.decimal, ".,")) {
    fail(context, "decimal is '", *options.decimal, "' but must be '.' or ','");
  }
  if (options.thousands && (!is_one_of(*options.thousands, ",.' ") || options.thousands == options.decimal)) {
    fail(context, "thousands is '", *options.thousands,
         "' but must be a comma, a point, an apostrophe or a space, and differ from decimal");
  }
  for (const auto& [name, count] :
       {std::pair("skip_rows", options.skip_rows), std::pair("nrows", options.nrows),
        std::pair("skip_footer", options.skip_footer)}) {
    if (count.value_or(0) < 0) fail(context, name, " is ", *count, " but must be at least 0");
  }
}

}  // namespace detail::csv
}  // namespace regress
