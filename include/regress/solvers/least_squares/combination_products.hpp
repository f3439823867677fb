#pragma once

#include <algorithm>

#include "regress/core/allocation.hpp"
#include "regress/solvers/least_squares/basis.hpp"
#include "regress/solvers/least_squares/matrix_helpers.hpp"

namespace regress::detail {

/// Products of W = Z V, where Z is as in `Basis`.
struct CombinationProducts {
  Mat gram = {};          ///< W'W, in its lower triangle.
  Mat with_columns = {};  ///< Z'W, at least for the columns of Z that a basis uses.
};

/// The rows in which `T` is nonzero, or in which a column of `V` is nonzero apart from its leading entry.
template <class Real = double>
Indices find_shared_rows(const Mat& V, const Indices& leading_columns, const Mat& T) {
  Indices rows;
  for (Index j = 0; j < V.rows(); ++j) {
    bool shared = false;
    for (Index k = T.cols() - 1; !shared && k >= 0; --k) shared = T(j, k) != 0;
    for (Index i = 0; !shared && i < V.cols(); ++i) shared = V(j, i) != 0 && leading_columns.data()[i] != j;
    if (shared) rows.push_back(j);
  }
  return rows;
}

/// Forms W from the rows, in one pass. Each column of W is normally its leading column of Z minus a
/// combination of the columns that the basis `T` uses, so the cost is proportional to the number of those.
template <class Real = double>
CombinationProducts compute_combination_products(const ScaledData<>& scaled, const PivotRule& rule,
                                                 const Mat& V, const Indices& leading_columns, const Mat& T) {
  const Dataset data = scaled.data();
  const Indices shared = find_shared_rows(V, leading_columns, T);
  const Index p = V.rows();
  const Index d = V.cols();
  const Index s = std::ssize(shared);
  Mat shared_coefs = make_uninitialized(s, d);
  Vec leading_coefs(d);
  for (Index i = 0; i < d; ++i) {
    leading_coefs[i] = V(leading_columns.data()[i], i);
    for (Index k = 0; k < s; ++k) {
      shared_coefs(k, i) = V(shared.data()[k], i);
      if (shared.data()[k] == leading_columns.data()[i]) leading_coefs[i] = 0;
    }
  }
  const auto add = [&](Mat& sums, Range rows, Scratch& scratch) {
    const Tile Z = scaled.read_centered_tile(rows, scratch);
    Tile columns = scratch.take(rows.size, d + s);  // W, then the shared columns.
    for (Index k = 0; k < s; ++k) std::copy_n(column(Z, shared.data()[k]), rows.size, column(columns, d + k));
    multiply(writable_cols(columns, {0, d}), view_cols(columns, {d, s}), view(shared_coefs));
    for (Index i = 0; i < d; ++i)
      add_multiple(column(columns, i), leading_coefs[i], column(Z, leading_columns.data()[i]), rows.size);
    add_cross_product(writable(sums), view(columns), view_cols(columns, {0, d}), Part::lower);
  };
  const Mat sums = sum_tiles(data.X, static_cast<double>(p * d), make_zeros<Mat>(d + s, d), add,
                             std::max<Index>(choose_tile_rows(p), 256));

  CombinationProducts products{make_copy(view(sums, {0, d}, {0, d})), make_uninitialized(p, d)};
  bool is_penalized = false;
  for (Index i = 0; i < d; ++i) {
    for (Index j = 0; j < p; ++j) {
      products.with_columns(j, i) = V(j, i) * rule.columns(j, PivotRule::shift);
      is_penalized = is_penalized || rule.columns(j, PivotRule::shift) > 0;
    }
  }
  if (is_penalized)
    add_cross_product(writable(products.gram), view(V), view(products.with_columns), Part::lower);
  for (Index i = 0; i < d; ++i) {
    for (Index k = 0; k < s; ++k) products.with_columns(shared.data()[k], i) += sums(d + k, i);
  }
  return products;
}

}  // namespace regress::detail
