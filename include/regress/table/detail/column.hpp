#pragma once

#include <algorithm>
#include <bit>
#include <cstddef>
#include <cstdint>
#include <memory>
#include <string>
#include <string_view>

#include "regress/core/allocation.hpp"
#include "regress/table/detail/cell_value.hpp"
#include "regress/table/detail/dictionary.hpp"

namespace regress::detail {

enum class ColumnType : char {
  numeric,
  numeric_with_invalid_cells,  ///< Listed as numeric, but an error wherever its numbers are used.
  quoted_numbers,              ///< Listed as text, but usable as numbers.
  text,
};

/// What the codes of a column refer to. Row subsets of the column share it.
struct ColumnSpellings {
  Dictionary dictionary = {};
  NumberFormat format = {};
  std::string invalid_cell =
      {};  ///< For messages: the first cell of the file that is no number, and its line.
};

/// One column of a `Table`. A column of `double`s has only `numbers`. Any other has a code per cell, which
/// preserves the cell's spelling whatever the type of the column.
struct Column {
  ColumnType type = ColumnType::numeric;
  Index row_count = 0;
  Vec numbers = {};  ///< Empty in a text column without decimal codes.
  std::shared_ptr<CellCode[]> codes = {};
  Index code_stride = 1;  ///< 0 if all cells have the same code, which is stored once.
  std::shared_ptr<const ColumnSpellings> spellings = {};

  bool is_numeric() const {
    return type == ColumnType::numeric || type == ColumnType::numeric_with_invalid_cells;
  }
  bool has_numbers() const { return type == ColumnType::numeric || type == ColumnType::quoted_numbers; }
  bool has_spellings() const { return spellings != nullptr; }

  void allocate_numbers() { numbers = make_uninitialized<Vec>(row_count); }

  void allocate_codes() {
    const auto count = static_cast<std::size_t>(row_count);
    codes = std::make_shared_for_overwrite<CellCode[]>(count);
    request_huge_pages(codes.get(), count * sizeof(CellCode));
  }

  CellCode get_code(Index row) const { return codes[row * code_stride]; }

  /// Whether the cell is missing in a column of any type. `None` is missing only as a number.
  bool is_missing_text(Index row) const {
    const CellCode code = get_code(row);
    return !code.is_decimal() && spellings->dictionary.get_entry(code.get_entry_index()).is_missing;
  }

  bool is_missing(Index row) const {
    return has_numbers() ? is_nan(numbers.data()[row]) : is_missing_text(row);
  }

  /// The cell as it was spelled, a missing-value marker too. The column must have spellings.
  std::string_view get_spelling(Index row, SpellingBuffer& buffer) const {
    const CellCode code = get_code(row);
    if (!code.is_decimal()) return spellings->dictionary.get_entry(code.get_entry_index()).spelling;
    return {buffer.data(),
            code.write_spelling(buffer.data(), numbers.data()[row], spellings->format.decimal)};
  }

  /// The same, but empty for a missing value.
  std::string_view get_text(Index row, SpellingBuffer& buffer) const {
    return is_missing_text(row) ? std::string_view() : get_spelling(row, buffer);
  }

  CellValue get_cell(Index row, SpellingBuffer& buffer) const {
    if (!has_spellings()) return CellValue::from_number(numbers.data()[row], buffer);
    const std::string_view spelling = get_spelling(row, buffer);
    if (has_numbers()) return {spelling, numbers.data()[row], is_missing_text(row)};
    return CellValue::from_text(spelling, spellings->format, is_missing_text(row));
  }

  /// Rows with equal keys have equal cells. The converse does not hold.
  std::uint64_t get_cell_key(Index row) const {
    if (!has_spellings()) return std::bit_cast<std::uint64_t>(numbers.data()[row]);
    const CellCode code = get_code(row);
    return code.make_key(code.is_decimal() ? numbers.data()[row] : 0);
  }

  Index count_missing() const {
    Index count = 0;
    for (Index i = 0; i < row_count; ++i) count += is_missing(i) ? 1 : 0;
    return count;
  }

  Column take(const Indices& rows) const {
    Column result{type, std::ssize(rows), {}, codes, code_stride, spellings};
    const auto gather = [&](const auto* source, auto* destination) {
      for (const Index i : rows) *destination++ = source[i];
    };
    if (numbers.size() > 0) {
      result.allocate_numbers();
      gather(numbers.data(), result.numbers.data());
    }
    if (has_spellings() && code_stride != 0) {
      result.allocate_codes();
      gather(codes.get(), result.codes.get());
    }
    return result;
  }

  [[noreturn]] void fail_not_numbers(ErrorContext context, std::string_view name) const {
    const std::string& cell = spellings->invalid_cell;
    if (is_numeric()) {
      fail(context, "column ", format_quoted(name), " holds numbers, but ", cell,
           "; correct that cell, list it in CsvOptions::na_values, exclude it with skip_footer or nrows, or "
           "encode the column with OneHotEncoder");
    }
    fail(context, "column ", format_quoted(name), " holds text", cell.empty() ? "" : concat(" (", cell, ")"),
         ", not numbers; drop it, or encode it with OneHotEncoder");
  }
};

/// Calls `visit(j)` in parallel for each of `column_count` columns.
template <class Visit>
void for_each_column(Index row_count, std::size_t column_count, const Visit& visit) {
  parallel_for(static_cast<Index>(column_count),
               should_parallelize(static_cast<double>(row_count) * static_cast<double>(column_count)),
               [&](Index j) { visit(static_cast<std::size_t>(j)); });
}

}  // namespace regress::detail
