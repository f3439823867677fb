#pragma once

#include <algorithm>
#include <cstdint>
#include <limits>

#include "regress/core/allocation.hpp"
#include "regress/core/error.hpp"
#include "regress/data/categorical.hpp"
#include "regress/data/row_set.hpp"

// Operations on factors, for clusters and fixed effects. Each takes time linear in the rows and levels.
namespace regress::detail {

using Codes = SignedVector<std::int32_t>;

/// Throws if a row index could overflow a code.
inline void check_factor_row_count(ErrorContext context, Index row_count) {
  constexpr Index max_row_count = std::numeric_limits<std::int32_t>::max();
  if (row_count > max_row_count)
    fail(context, "there are ", row_count, " rows; the limit for clusters and fixed effects is ",
         max_row_count);
}

/// The codes of `rows`, which are ascending. If they are a prefix, the codes are shared.
template <class Real = double>
Factor select_rows(const Factor& factor, const RowSet& rows) {
  const auto range = rows.get_contiguous_range({0, rows.size()});
  if (range && range->first == 0) return factor;
  Factor selected = Factor::allocate(rows.size(), factor.level_count);
  rows.for_each([&](Index position, Index row) { selected.codes[position] = factor.codes[row]; });
  return selected;
}

/// The entries of level k are `values[starts[k]]` up to `values[starts[k + 1]]`, exclusive, in row order.
template <class Value>
struct LevelLists {
  Codes starts;
  Eigen::Array<Value, Eigen::Dynamic, 1> values;
};

/// A counting sort of `get_value(row)` by the level of the row.
template <class GetValue>
auto sort_by_level(const Factor& factor, Index row_count, const GetValue& get_value) {
  LevelLists<decltype(get_value(0))> lists{Codes(factor.level_count + 2), {}};
  lists.values = make_uninitialized<decltype(lists.values)>(row_count);
  const std::int32_t* const codes = factor.codes.get();
  Codes& starts = lists.starts;
  for (Index i = 0; i < row_count; ++i) ++starts[Index{codes[i]} + 2];
  for (Index k = 2; k < starts.size(); ++k) starts[k] += starts[k - 1];
  for (std::int32_t i = 0; i < row_count; ++i) lists.values[starts[codes[i] + 1]++] = get_value(i);
  starts.pop_back();
  return lists;
}

/// A factor with one level, called a cell, per combination of two factors' levels that occurs.
struct Interaction {
  Factor cells;
  Codes first_cells;  ///< For each level of the major factor, and then the cell count.
  Codes minor_codes;  ///< For each cell.
};

/// The cells are ordered by their level of `major`.
template <class Real = double>
Interaction interact_factors(const Factor& major, const Factor& minor, Index row_count) {
  const auto lists = sort_by_level(major, row_count, [codes = minor.codes.get()](std::int32_t row) {
    return std::int64_t{row} << 32 | codes[row];
  });
  Interaction result{Factor::allocate(row_count, 0), Codes(major.level_count + 1), Codes(row_count)};
  Codes latest_cells(minor.level_count, -1);
  std::int32_t cell_count = 0;
  for (Index level = 0; level < major.level_count; ++level) {
    const std::int32_t first_cell = cell_count;
    for (Index k = lists.starts[level], end = lists.starts[level + 1]; k < end; ++k) {
      const auto code = static_cast<std::int32_t>(lists.values[k]);
      if (latest_cells[code] < first_cell) result.minor_codes[latest_cells[code] = cell_count++] = code;
      result.cells.codes[lists.values[k] >> 32] = latest_cells[code];
    }
    result.first_cells[level + 1] = cell_count;
  }
  result.cells.level_count = cell_count;
  return result;
}

/// For each level, 1 if it has a row of positive weight, and otherwise 0. `weights` may be null.
template <class Real = double>
Codes find_used_levels(const Factor& factor, Index row_count, const double* weights) {
  Codes is_used(factor.level_count);
  for (Index i = 0; i < row_count; ++i) {
    if (weights == nullptr || weights[i] > 0) is_used[factor.codes[i]] = 1;
  }
  return is_used;
}

template <class Real = double>
Index count_used_levels(const Factor& factor, Index row_count, const double* weights = nullptr) {
  return std::ranges::count(find_used_levels<Real>(factor, row_count, weights), 1);
}

/// Whether all rows of each level of `inner` have the same level of `outer`.
template <class Real = double>
bool is_nested_in(const Factor& inner, const Factor& outer, Index row_count) {
  Codes outer_codes(inner.level_count, Factor::no_level);
  for (Index i = 0; i < row_count; ++i) {
    std::int32_t& code = outer_codes[inner.codes[i]];
    if (code != Factor::no_level && code != outer.codes[i]) return false;
    code = outer.codes[i];
  }
  return true;
}

}  // namespace regress::detail
