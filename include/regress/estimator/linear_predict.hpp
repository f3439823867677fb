#pragma once

#include <algorithm>
#include <vector>

#include "regress/data/input.hpp"
#include "regress/data/tile_loops.hpp"
#include "regress/numeric/columns.hpp"
#include "regress/numeric/products.hpp"
#include "regress/solvers/sparse/source.hpp"

namespace regress::detail {

/// Checks the predictions for the rows of X from `first_row` on, and with them those rows: a NaN or an
/// infinity propagates to its prediction, even through a coefficient of 0.
template <class Real = double>
void require_finite_predictions(ErrorContext context, const RowSource& X, Index first_row,
                                const ConstTile& predictions) {
  const Index i = find_first_non_finite(predictions).first;
  if (i == predictions.rows()) return;
  Scratch scratch;
  require_finite(context, "X", X, first_row + i, X.tile({first_row + i, 1}, scratch));
  fail(context, "the prediction for row ", first_row + i, " overflows; scale the data down");
}

/// out += X coefs for some rows of X, which are read in place if they can be.
template <class Real = double>
void add_rows_product(Tile out, const RowSource& X, Range rows, const ConstTile& coefs, Scratch& scratch) {
  if (const std::optional<ConstTile> by_rows = X.transposed()) {
    add_cross_product(out, view_cols(*by_rows, rows), coefs);
  } else if (coefs.cols() == 1 && X.row_data(0) != nullptr) {
    for (Index i = 0; i < rows.size; ++i)
      out(i, 0) += dot(X.row_data(rows.first + i), coefs.data(), X.cols());
  } else if (coefs.cols() == 1 && X.column_data(0) != nullptr) {
    for (Index j = 0; j < X.cols(); ++j) {
      const ConstTile values(X.column_data(j) + rows.first, rows.size, 1, Eigen::OuterStride<>(rows.size));
      multiply(out, values, view(coefs, {j, 1}, {0, 1}), Update::add);
    }
  } else {
    multiply(out, X.tile(rows, scratch), coefs, Update::add);
  }
}

/// out = X coefs + intercepts, with a column of `coefs` and of `out` per target. Throws if X is not finite.
template <class Real>
void predict_linear(ErrorContext context, const RowSource& X, const ConstTile& coefs, const Real* intercepts,
                    Tile out) {
  if (const SparseSource* const sparse = X.sparse()) {
    for (Index k = 0; k < out.cols(); ++k) std::fill_n(column(out, k), out.rows(), intercepts[k]);
    sparse->add_product(coefs, out);
    return require_finite_predictions(context, X, 0, view(out));
  }
  // Data that is read once and in place need not fit in the cache, and long columns prefetch better.
  const bool is_streaming = coefs.cols() == 1 && (X.is_in_place() || X.column_data(0) != nullptr);
  const Index tile_row_count =
      is_streaming ? std::clamp<Index>(X.rows() / 128 * 32, 64, 2048) : choose_tile_rows(X.cols());
  parallel_tiles(
      X, static_cast<double>(X.cols() * coefs.cols()),
      [&](Range rows, Scratch& scratch) {
        Tile part = writable(out, rows, {0, out.cols()});
        for (Index k = 0; k < part.cols(); ++k) std::fill_n(column(part, k), rows.size, intercepts[k]);
        add_rows_product(part, X, rows, coefs, scratch);
        require_finite_predictions(context, X, rows.first, view(part));
      },
      tile_row_count);
}

/// The same for the `LinearState` `get_state(k)` of each column k of `out`.
template <class GetState>
void predict_linear_targets(ErrorContext context, const RowSource& X, const GetState& get_state, Tile out) {
  Matrix<decltype(get_state(0).intercept)> coefs(X.cols(), out.cols());
  std::vector<double> intercepts;
  for (Index k = 0; k < out.cols(); ++k) {
    coefs.col(k) = get_state(k).coef.exact();
    intercepts.push_back(get_state(k).intercept);
  }
  predict_linear(context, X, view(coefs), intercepts.data(), out);
}

#ifdef REGRESS_COMPILED
extern template void predict_linear(ErrorContext, const RowSource&, const ConstTile&, const double*, Tile);
#endif

}  // namespace regress::detail
