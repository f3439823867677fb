#pragma once

#include <algorithm>
#include <cstdint>
#include <string>
#include <string_view>
#include <utility>
#include <vector>

#include "regress/formula/detail/distinct_cells.hpp"
#include "regress/formula/detail/frame.hpp"
#include "regress/preprocessing/detail/category_counts.hpp"

// The levels of categorical variables, and their codes.
namespace regress::detail::formula {

/// Throws for a `cell` that `levels` reports as not found or ambiguous.
template <class Real = double>
[[noreturn]] REGRESS_COLD void fail_unknown_level(ErrorContext context, std::string_view name,
                                                  const Categories& levels, const CellValue& cell,
                                                  Index row) {
  if (levels.find(cell, true) == Categories::ambiguous)
    fail_ambiguous_category(context, name, cell.number.value_or(0), row);
  fail(context, format_quoted(name), " has ",
       cell.is_missing ? "a missing value" : concat("the level ", format_quoted(cell.spelling)), " in row ",
       row, ", which the fit did not see; its levels are ", format_name_list(levels.spellings));
}

/// Makes `reference` the first of `levels`. Returns false if it is none of them.
template <class Real = double>
bool move_to_front(Categories& levels, std::string_view reference) {
  const Index index = levels.find(CellValue::from_text(reference, {}, false), levels.is_numeric());
  if (index < 0) return false;
  const auto rotate = [&](auto& entries) {
    if (!entries.empty()) std::rotate(entries.begin(), entries.begin() + index, entries.begin() + index + 1);
  };
  rotate(levels.spellings);
  rotate(levels.values);
  levels.build_index();
  return true;
}

/// The cells of one categorical variable on all rows of a table.
template <class Real = double>
class FactorCells {
 public:
  /// `frame` must still have all rows. Its later rows are those that the other methods use.
  FactorCells(const Frame<Real>& frame, Index index) : frame_(frame), index_(index) {
    const Expression& argument = frame.model.variables[index].argument;
    const Index bare_column = argument.get_bare_column();
    distinct_ = bare_column >= 0 ? find_distinct_cells<Real>(*frame.inputs[bare_column])
                                 : find_distinct_numbers(evaluate_column(frame, argument, argument.program));
  }

  Index get_variable() const { return index_; }

  /// Sets the flags of the rows with a missing value. A cell such as `None` may be missing in a column that
  /// was read as numbers, and yet be one of `levels`.
  void mark_missing_rows(const Categories& levels, SignedVector<char>& is_missing) const {
    SignedVector<char> is_missing_cell(distinct_.cells.row_count);
    for (Index k = 0; k < is_missing_cell.size(); ++k)
      is_missing_cell[k] = static_cast<char>(distinct_.cells.is_missing(k) && find_level(levels, k) < 0);
    if (std::find(is_missing_cell.begin(), is_missing_cell.end(), 1) == is_missing_cell.end()) return;
    for (Index i = 0; i < is_missing.size(); ++i)
      is_missing[i] |= is_missing_cell[distinct_.indices.codes[i]];
  }

  /// The categories that occur in the rows of the frame, with the reference level first.
  Categories fit_levels() {
    const Variable<Real>& variable = frame_.model.variables[index_];
    const std::string name = frame_.model.get_name(index_);
    Categories levels;
    if (variable.argument.is_logical) {
      levels.spellings = {"FALSE", "TRUE"};
      levels.values = {0, 1};
      levels.build_index();
    } else {
      const Indices used = find_used_cells(name);
      if (variable.reference || !fit_identifiers(used, levels))
        levels = count_categories<Real>(frame_.context, name, distinct_.cells.take(used), {}).categories;
    }
    if (variable.reference && !move_to_front<Real>(levels, *variable.reference)) {
      frame_.model.get_text(frame_.context)
          .fail(variable.syntax.offset, "ref is ", format_quoted(*variable.reference),
                " but the levels in the rows of the fit are ", format_name_list(levels.spellings));
    }
    return levels;
  }

  /// The level of each row of the frame. It may overwrite the cell indices.
  Factor encode(const Categories& levels) && {
    if (cell_levels_.empty()) find_cell_levels(levels);
    const RowSet& rows = frame_.rows;
    Factor factor = rows.size() == frame_.table.rows() ? distinct_.indices : Factor::allocate(rows.size(), 0);
    factor.level_count = levels.size();
    const std::int32_t* const indices = distinct_.indices.codes.get();
    for_each_block(rows.size(), [&](Range positions, Scratch&) {
      rows.for_each_run(positions, [&](Index position, Range run) {
        std::int32_t* const codes = factor.codes.get() + position;
        const std::int32_t* const cells = indices + run.first;
        const std::int32_t* const table = cell_levels_.data();
        for (Index i = 0; i < run.size; ++i) {
          if (table[cells[i]] < 0) fail_at(levels, cells[i], position + i);
          codes[i] = table[cells[i]];
        }
      });
    });
    return factor;
  }

 private:
  Index find_level(const Categories& levels, Index cell_index) const {
    SpellingBuffer buffer;
    return levels.find(distinct_.cells.get_cell(cell_index, buffer), distinct_.cells.has_numbers());
  }

  void find_cell_levels(const Categories& levels) {
    cell_levels_ = SignedVector<std::int32_t>(distinct_.cells.row_count);
    for_each_block(cell_levels_.size(), [&](Range cells, Scratch&) {
      for (Index k = cells.first; k < cells.end(); ++k)
        cell_levels_[k] = static_cast<std::int32_t>(find_level(levels, k));
    });
  }

  /// If the `used` cells are different finite numbers, each is a category and their order gives the codes,
  /// which saves two hash lookups per level. Otherwise returns false.
  bool fit_identifiers(const Indices& used, Categories& levels) {
    const Column& cells = distinct_.cells;
    if (cells.type != ColumnType::numeric || !all_finite(cells.numbers.data(), cells.row_count)) return false;
    std::vector<std::pair<Real, Index>> sorted;
    sorted.reserve(used.size());
    for (const Index k : used) sorted.emplace_back(cells.numbers[k], k);
    std::sort(sorted.begin(), sorted.end(), [](const auto& a, const auto& b) { return a.first < b.first; });
    const auto are_equal = [](const auto& a, const auto& b) { return a.first == b.first; };
    if (std::adjacent_find(sorted.begin(), sorted.end(), are_equal) != sorted.end()) return false;

    cell_levels_ = SignedVector<std::int32_t>(cells.row_count, Categories::not_found);
    levels.spellings.reserve(sorted.size());
    SpellingBuffer buffer;
    for (const auto& [value, k] : sorted) {
      cell_levels_[k] = static_cast<std::int32_t>(levels.size());
      levels.spellings.emplace_back(cells.get_cell(k, buffer).spelling);
      levels.values.push_back(value);
    }
    levels.build_index();
    return true;
  }

  Indices find_used_cells(std::string_view name) const {
    const Column& cells = distinct_.cells;
    const bool has_all_rows = frame_.rows.size() == frame_.table.rows();
    SignedVector<char> is_used(cells.row_count, static_cast<char>(has_all_rows));
    if (!has_all_rows)
      frame_.rows.for_each([&](Index, Index row) { is_used[distinct_.indices.codes[row]] = 1; });
    Indices used;
    for (Index k = 0; k < cells.row_count; ++k) {
      if (is_used[k] == 0 || cells.is_missing(k)) continue;
      if (!cells.has_spellings() && is_ambiguous_integer(cells.numbers[k]))
        fail_ambiguous_category(frame_.context, name, cells.numbers[k], IndexSpan(distinct_.first_rows)[k]);
      used.push_back(k);
    }
    return used;
  }

  [[noreturn]] REGRESS_COLD void fail_at(const Categories& levels, Index cell_index, Index position) const {
    if (distinct_.cells.is_missing(cell_index)) frame_.fail_non_finite(index_, position, missing_number);
    SpellingBuffer buffer;
    fail_unknown_level<Real>(frame_.context, frame_.model.get_name(index_), levels,
                             distinct_.cells.get_cell(cell_index, buffer), frame_.get_table_row(position));
  }

  const Frame<Real>& frame_;
  Index index_;
  DistinctCells distinct_;
  SignedVector<std::int32_t> cell_levels_;  // For each distinct cell, once they are known.
};

}  // namespace regress::detail::formula
