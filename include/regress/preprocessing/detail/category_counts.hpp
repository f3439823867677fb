#pragma once

#include <algorithm>
#include <cstddef>
#include <cstdint>
#include <optional>
#include <string>
#include <string_view>
#include <vector>

#include "regress/data/dataset.hpp"
#include "regress/numeric/columns.hpp"
#include "regress/preprocessing/detail/categories.hpp"
#include "regress/table/detail/column.hpp"

namespace regress::detail {

/// Calls `compute(cell, row)` on the first occurrence of a cell of `column`, and `visit(row, result)` on each
/// row.
template <class Compute, class Visit>
void map_cells(const Column& column, const Compute& compute, const Visit& visit) {
  KeyIndex<std::uint64_t> keys;
  Indices results;
  SpellingBuffer buffer;
  for (Index i = 0; i < column.row_count; ++i) {
    const std::size_t k = keys.add(column.get_cell_key(i));
    if (k == results.size()) results.push_back(compute(column.get_cell(i, buffer), i));
    visit(i, results[k]);
  }
}

[[noreturn]] inline void fail_ambiguous_category(ErrorContext context, std::string_view name, double value,
                                                 Index row) {
  fail(context, "column ", format_quoted(name), " has the double ", value, " in row ", row,
       ", which stands for more than one category; pass it as text, or in a Table from read_csv");
}

/// The categories that occur with a positive weight, and the total weight of each.
struct CategoryCounts {
  Categories categories;
  std::vector<double> counts;
};

/// Text is sorted by its bytes. Numbers are sorted by value, with NaN last, and then by spelling.
template <class Real = double>
CategoryCounts count_categories(ErrorContext context, std::string_view name, const Column& column,
                                Weights weights) {
  const bool is_numeric = column.type == ColumnType::numeric;
  KeyIndex<std::string> spellings;
  std::vector<double> values;
  std::vector<double> counts;
  const auto add_category = [&](const CellValue& cell, Index row) {
    const double value = is_numeric ? *cell.number : 0;
    if (!is_nan(value) && !is_finite(value))
      fail(context, "column ", format_quoted(name), " holds an infinite value, which is no category");
    if (!cell.has_source_spelling && is_ambiguous_integer(value))
      fail_ambiguous_category(context, name, value, row);
    const std::size_t k = spellings.add(cell.is_missing ? "" : cell.spelling);
    values.resize(spellings.keys().size(), value);
    counts.resize(spellings.keys().size(), 0);
    return static_cast<Index>(k);
  };
  map_cells(column, add_category, [&](Index row, Index k) { counts.data()[k] += weights[row]; });

  std::vector<std::size_t> order;
  for (std::size_t k = 0; k < counts.size(); ++k) {
    if (counts[k] > 0) order.push_back(k);
  }
  std::sort(order.begin(), order.end(), [&](std::size_t a, std::size_t b) {
    if (is_nan(values[a]) != is_nan(values[b])) return is_nan(values[b]);
    return is_nan(values[a]) || values[a] == values[b] ? spellings.keys()[a] < spellings.keys()[b]
                                                       : values[a] < values[b];
  });
  CategoryCounts result;
  for (const std::size_t k : order) {
    result.categories.spellings.push_back(spellings.keys()[k]);
    if (is_numeric) result.categories.values.push_back(values[k]);
    result.counts.push_back(counts[k]);
  }
  result.categories.build_index();
  return result;
}

/// The categories with a count below `min_count`, and the rarest of the others if they would not all fit in
/// `max_output_count` columns.
template <class Counts>
Indices find_infrequent_categories(const Counts& counts, double min_count,
                                   std::optional<Index> max_output_count) {
  Index infrequent_count =
      std::count_if(counts.begin(), counts.end(), [&](double count) { return count < min_count; });
  if (max_output_count)
    infrequent_count = std::max(infrequent_count, std::ssize(counts) - (*max_output_count - 1));
  if (infrequent_count == 0) return {};
  Indices order = make_iota(std::ssize(counts));
  Counts negated = counts;
  for (double& count : negated) count = -count;
  sort_by_magnitude(order, negated.data(), infrequent_count);
  order.erase(order.begin() + infrequent_count, order.end());
  std::sort(order.begin(), order.end());
  return order;
}

}  // namespace regress::detail
