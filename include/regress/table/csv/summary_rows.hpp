#pragma once

#include <algorithm>
#include <array>
#include <cmath>
#include <cstddef>
#include <optional>
#include <string>
#include <string_view>
#include <vector>

#include "regress/table/csv/footer.hpp"
#include "regress/table/detail/column.hpp"

namespace regress::detail::csv {

/// Refuses a table whose first or last row is a total of the others, or whose last row is a note.
class SummaryRowCheck {
 public:
  /// `lines` holds the line of each row of `columns`, which must have rows.
  void add_chunk(const std::vector<Column>& columns, const Index* lines, Index row_count,
                 bool is_last_chunk) {
    if (row_count_ == 0) first_row_ = make_row(columns, 0, lines[0]);
    last_row_ = make_row(columns, row_count - 1, lines[row_count - 1]);
    row_count_ += row_count;
    sums_.resize(columns.size());
    if (is_last_chunk && !first_row_.has_keyword && !last_row_.label) return;
    for_each_column(row_count, columns.size(), [&](std::size_t j) {
      if (!has_values(columns[j])) return;
      ColumnSum sum = sums_[j];
      for (Index i = 0; i < row_count; ++i) {
        const double& value = columns[j].numbers.data()[i];
        if (!is_nan(value)) sum = {sum.total + value, sum.count + 1};
      }
      sums_[j] = sum;
    });
  }

  /// For the end of the file.
  void check(ErrorContext context) const {
    if (row_count_ < 2) return;
    if (is_summary(last_row_)) {
      fail_at(context, last_row_.line, ": the row ", format_quoted(*last_row_.label),
              " holds totals or means of the rows above it; ", footer_advice);
    }
    if (last_row_.label && has_note_prefix(*last_row_.label) &&
        std::all_of(last_row_.values.begin(), last_row_.values.end(), is_nan) &&
        std::any_of(sums_.begin(), sums_.end(), [](const ColumnSum& sum) { return sum.count > 0; })) {
      fail_at(context, last_row_.line, ": ", format_quoted(*last_row_.label), " looks like a footer; ",
              footer_advice);
    }
    if (first_row_.has_keyword && is_summary(first_row_)) {
      fail_at(context, first_row_.line, ": the row ", format_quoted(*first_row_.label),
              " holds totals or means of the rows below it; set CsvOptions::units_row to leave it out, or "
              "skip_footer = 0 if it is data");
    }
  }

 private:
  struct Row {
    Index line = 0;
    std::optional<std::string> label = {};  ///< A text cell, or an empty first cell.
    bool has_keyword = false;
    std::vector<double> values = {};
  };

  struct ColumnSum {
    double total = 0;
    double count = 0;
  };

  static bool has_values(const Column& column) {
    return column.type != ColumnType::text && column.numbers.size() > 0;
  }

  static bool has_summary_keyword(std::string_view label) {
    static constexpr auto keywords =
        std::to_array<std::string_view>({"total", "totals", "totale", "totaal", "subtotal", "sum", "summe",
                                         "gesamt", "insgesamt", "all", "overall", "mean", "average"});
    for (label = label.substr(0, 100); !label.empty();) {
      const std::string_view word = label.substr(0, label.find_first_of(" :()*_"));
      if (std::any_of(keywords.begin(), keywords.end(),
                      [&](std::string_view keyword) { return equals_ignoring_case(word, keyword); }))
        return true;
      label.remove_prefix(std::min(word.size() + 1, label.size()));
    }
    return false;
  }

  static Row make_row(const std::vector<Column>& columns, Index row_index, Index line) {
    Row row{.line = line};
    SpellingBuffer buffer;
    for (const Column& column : columns) {
      row.values.push_back(has_values(column) ? column.numbers.data()[row_index] : missing_number);
      if (!column.has_spellings() || !is_nan(row.values.back()) || row.has_keyword) continue;
      const std::string_view text = column.get_text(row_index, buffer);
      row.has_keyword = has_summary_keyword(text);
      if (row.has_keyword || (!row.label && (!text.empty() || &column == columns.data()))) row.label = text;
    }
    return row;
  }

  /// With a keyword, one column must match, up to the rounding of published figures. Without one, all must
  /// match exactly, in a table that is too large for a coincidence.
  bool is_summary(const Row& row) const {
    if (!row.label) return false;
    Index value_count = 0;
    Index match_count = 0;
    for (std::size_t j = 0; j < sums_.size(); ++j) {
      const double value = row.values[j];
      if (!is_finite(value) || value == 0) continue;
      const double others = sums_[j].total - value;
      const double tolerance = (row.has_keyword ? 5e-3 : 1e-9) * std::abs(value);
      const auto matches = [&](double expected) { return std::abs(value - expected) <= tolerance; };
      ++value_count;
      if (matches(others) || (is_mean_label(*row.label) && matches(others / (sums_[j].count - 1))))
        ++match_count;
    }
    return row.has_keyword ? match_count > 0
                           : match_count == value_count && match_count >= 2 && row_count_ > 4;
  }

  static bool is_mean_label(std::string_view label) {
    return equals_ignoring_case(label, "mean") || equals_ignoring_case(label, "average");
  }

  Row first_row_;
  Row last_row_;
  Index row_count_ = 0;
  std::vector<ColumnSum> sums_;
};

}  // namespace regress::detail::csv
