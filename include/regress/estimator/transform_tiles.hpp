#pragma once

#include <algorithm>
#include <span>
#include <type_traits>

#include "regress/core/allocation.hpp"
#include "regress/core/option_checks.hpp"
#include "regress/core/parallel.hpp"
#include "regress/data/input.hpp"
#include "regress/data/tile_loops.hpp"

// Applies row-wise functions to a `RowSource`. Only the output is validated: that detects overflow as well as
// non-finite input, and allows NaN in the input of an imputer.
namespace regress::detail {

/// The index of the value of `row` that causes a non-finite output, or `row.size()` if all are finite.
/// Infinities take precedence, because NaN is valid input for an imputer.
inline Index find_non_finite_index(std::span<const double> row) {
  auto found = std::find_if(row.begin(), row.end(), [](double x) { return !is_finite(x) && !is_nan(x); });
  if (found == row.end()) found = std::find_if(row.begin(), row.end(), [](double x) { return is_nan(x); });
  return found - row.begin();
}

/// Throws if `output`, which was computed from the rows of `X` from `first_row` on, is not finite.
template <class Real = double>
void require_finite_output(ErrorContext context, const RowSource& X, Index first_row,
                           const ConstTile& output) {
  const auto [i, j] = find_first_non_finite(output);
  if (i == output.rows()) return;
  Scratch scratch;
  const ConstTile tile = X.tile({first_row + i, 1}, scratch);
  Vector<Real> row(tile.cols());
  for (Index k = 0; k < row.size(); ++k) row[k] = tile(0, k);
  const Index k = find_non_finite_index({row.data(), static_cast<std::size_t>(row.size())});
  if (k < row.size()) fail_non_finite(context, "X", X, first_row + i, k, row[k]);
  fail(context, "transforming row ", first_row + i, " of X makes output column ", j, " ",
       non_finite_name(output.coeff(i, j)), "; if it overflows, scale the features first");
}

/// The matrix of `cols` columns that `fill(rows, out, scratch)` writes tile by tile, from many threads.
template <class Scalar, class Fill>
Matrix<Scalar> fill_by_tiles(ErrorContext context, const RowSource& X, Index cols, const Fill& fill) {
  check_allocation_size(context, "the transformed X", X.rows(), cols);
  auto output = make_uninitialized<Matrix<Scalar>>(X.rows(), cols);
  const Index max_column_count = std::max(X.cols(), cols);
  parallel_tiles(X, static_cast<double>(X.cols() + cols), [&](Range tile, Scratch& scratch) {
    for_each_chunk(tile, choose_tile_rows(max_column_count), scratch, [&](Range rows, Scratch&) {
      auto target = output.middleRows(rows.first, rows.size);
      if constexpr (std::is_same_v<Scalar, double>) {
        fill(rows, writable(target), scratch);
      } else {
        const Tile exact = scratch.take(rows.size, cols);
        fill(rows, exact, scratch);
        target = exact.template cast<Scalar>();
        if (!is_finite(static_cast<double>(target.sum()))) {
          require_finite_output(context, X, rows.first, view(Mat(target.template cast<double>())));
        }
      }
    });
  });
  return output;
}

/// The validated result of `map(in, out)` on each tile of `X`.
template <class Scalar, class Map>
Matrix<Scalar> transform_tiles(ErrorContext context, const RowSource& X, Index cols, const Map& map) {
  return fill_by_tiles<Scalar>(context, X, cols, [&](Range rows, Tile out, Scratch& scratch) {
    map(X.tile(rows, scratch), out);
    require_finite_output(context, X, rows.first, view(out));
  });
}

/// A copy of `X`, without validation.
template <class Scalar = double>
Matrix<Scalar> copy_tiles(ErrorContext context, const RowSource& X) {
  return fill_by_tiles<Scalar>(context, X, X.cols(),
                               [&](Range rows, Tile out, Scratch& scratch) { out = X.tile(rows, scratch); });
}

#ifdef REGRESS_COMPILED
extern template void require_finite_output(ErrorContext, const RowSource&, Index, const ConstTile&);
#endif

}  // namespace regress::detail
