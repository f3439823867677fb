#pragma once

#include <string_view>

#include "regress/data/input.hpp"

// Input checks for the functions that accept NaN as a missing value.
namespace regress::detail {

/// Calls `visit(row, col)` for each NaN in `source`, the argument `name`. Throws at an infinity.
template <class Visit>
void for_each_missing(ErrorContext context, std::string_view name, const RowSource& source,
                      const Visit& visit) {
  for_each_tile(source, [&](Range rows, const ConstTile& tile) {
    for (Index j = 0; j < tile.cols(); ++j) {
      const double* const values = column(tile, j);
      for (Index i = find_non_finite(values, rows.size); i < rows.size; ++i) {
        if (is_finite(values[i])) continue;
        if (!is_nan(values[i])) fail_non_finite(context, name, source, rows.first + i, j, values[i]);
        visit(rows.first + i, j);
      }
    }
  });
}

/// Whether `tile`, which contains the rows of `source` starting at `first_row`, has a NaN. Throws at an
/// infinity.
template <class Real = double>
REGRESS_NOINLINE bool detect_missing_values(ErrorContext context, std::string_view name,
                                            const RowSource& source, Index first_row, const ConstTile& tile) {
  bool has_missing_values = false;
  for (Index j = 0; j < tile.cols(); ++j) {
    const double* const values = column(tile, j);
    for (Index i = find_non_finite<Real>(values, tile.rows()); i < tile.rows(); ++i) {
      if (magnitude_bits(values[i]) == infinity_bits)
        fail_non_finite(context, name, source, first_row + i, j, values[i]);
      has_missing_values = true;
    }
  }
  return has_missing_values;
}

/// A copy of `source`, the argument `name`, which may contain NaN. Throws at an infinity.
inline Mat materialize_with_missing(ErrorContext context, std::string_view name, const RowSource& source) {
  for_each_missing(context, name, source, [](Index, Index) {});
  return materialize_unchecked<Mat>(source);
}

}  // namespace regress::detail
