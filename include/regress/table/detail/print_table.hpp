#pragma once

#include <cstddef>
#include <ostream>
#include <string>
#include <vector>

#include "regress/table/detail/column_store.hpp"
#include "regress/table/detail/grid.hpp"

namespace regress::detail {

/// Stands for the rows or columns that are left out.
inline constexpr Index elided_index = -1;

/// All indices below `count` if there are at most `limit`, and otherwise five from each end.
inline Indices select_shown_indices(Index count, Index limit) {
  constexpr Index edge_count = 5;
  Indices shown;
  for (Index i = 0; i < count; ++i) {
    if (count > limit && i == edge_count) {
      shown.push_back(elided_index);
      i = count - edge_count;
    }
    shown.push_back(i);
  }
  return shown;
}

/// Identifiers that a `double` cannot distinguish are printed with their own digits.
inline bool prints_as_number(const Column& column, Index row) {
  return column.type == ColumnType::numeric &&
         !(column.has_spellings() && is_ambiguous_integer(column.numbers.data()[row]));
}

inline GridColumn make_grid_column(const std::string& name, const Column& column, const Indices& rows) {
  constexpr std::size_t max_cell_width = 32;
  GridColumn result{{format_for_display(name, max_cell_width)}, column.is_numeric()};
  SpellingBuffer buffer;
  for (const Index i : rows) {
    if (i == elided_index) {
      result.cells.emplace_back("...");
    } else {
      result.cells.push_back(prints_as_number(column, i)
                                 ? format_for_display(column.numbers.data()[i])
                                 : format_for_display(column.get_text(i, buffer), max_cell_width));
    }
  }
  return result;
}

/// Of more than 100 rows or 16 columns, it shows both ends and the size.
template <class Real = double>
void print_table(std::ostream& out, const ColumnStore& table) {
  constexpr Index max_row_count = 100;
  constexpr Index max_column_count = 16;
  const Indices shown = select_shown_indices(table.rows(), max_row_count);
  std::vector<GridColumn> grid;
  for (const Index j : select_shown_indices(table.cols(), max_column_count)) {
    if (j == elided_index) {
      grid.push_back({Names(shown.size() + 1, "...")});
    } else {
      const std::string& name = table.names().data()[j];
      grid.push_back(make_grid_column(name, table.column({}, name), shown));
    }
  }
  print_grid(out, grid);
  if (table.rows() == 0 || table.rows() > max_row_count || table.cols() > max_column_count)
    out << concat('[', table.rows(), " rows x ", table.cols(), " columns]\n");
}

#ifdef REGRESS_COMPILED
extern template void print_table(std::ostream&, const ColumnStore&);
#endif

}  // namespace regress::detail
