#pragma once

#include <optional>

#include "regress/data/subset.hpp"
#include "regress/solvers/categorical/least_squares.hpp"

namespace regress::detail::categorical {

/// z' inverse(H) z for each row z of Z, in the terms of `Factorization`. A row costs O(q) operations per
/// dense column and factor.
template <class Real = double>
Vector<Real> compute_quadratic_forms(const ColumnBlocks& X, const Factorization<Real>& factorization) {
  const Factor& largest = X.get_largest_factor();
  const LevelRows level_rows(largest, X.row_count);
  const Index rank = factorization.count_reduced_rank();
  Vector<Real> forms(X.row_count);
  parallel_for_with<Scratch>(largest.level_count + 1, true, [&](Index k, Scratch& scratch) {
    const Index level = k - 1;  // The first is `no_level`.
    const std::span<const Index> members = level_rows.get_rows(level);
    const RowSet rows(Indices(members.begin(), members.end()));
    Vector<Real> shared = make_zeros(rank);
    const double level_form = factorization.add_level_coordinates(level, shared.data());
    for_each_chunk({0, rows.size()}, choose_tile_rows(rank), scratch, [&](Range chunk, Scratch&) {
      const ConstTile dense =
          X.dense ? RowSubset(*X.dense, rows).tile(chunk, scratch) : X.read_dense_tile({}, scratch);
      double* const coordinates = scratch.take(rank, 1).data();
      for (Index i = 0; i < chunk.size; ++i) {
        const Index row = IndexSpan(members)[chunk.first + i];
        std::copy_n(shared.data(), rank, coordinates);
        for (const Factor& factor : X.factors) {
          if (&factor != &largest && factor.codes[row] != Factor::no_level)
            factorization.add_coordinates(factor.first_column + factor.codes[row], 1, coordinates);
        }
        for (Index j = 0; j < dense.cols(); ++j) {
          const Index col = X.dense_columns.data()[j];
          factorization.add_coordinates(col, dense(i, j) - factorization.mean()[col], coordinates);
        }
        forms[row] = level_form + dot(coordinates, coordinates, rank);
      }
    });
  });
  return forms;
}

/// The residual of each row under the fit without it: its residual divided by 1 - leverage (Allen 1974).
/// Returns nothing if `LeastSquares` does, or if that difference has too few digits.
template <class Real = double>
std::optional<Vector<Real>> compute_leave_one_out_residuals(const Problem& problem, const ColumnBlocks& X) {
  const LeastSquares<Real> solver(problem, X);
  const std::optional<PreciseFit> fit = solver.fit_target(0);
  if (!fit) return std::nullopt;
  const Vector<Real> forms = compute_quadratic_forms(X, solver.factorization());
  const Residuals<Real> residuals(X, &problem.data.Y, *fit);
  Vector<Real> result(X.row_count);
  bool is_accurate = true;
  Scratch scratch;
  for_each_chunk(
      {0, X.row_count}, choose_tile_rows(X.count_dense_columns()), scratch, [&](Range rows, Scratch&) {
        const Tile tile = residuals.compute_tile(rows, X.read_dense_tile(rows, scratch), scratch);
        for (Index i = 0; i < rows.size; ++i) {
          const double denominator = 1 - problem.data.weights[rows.first + i] * forms[rows.first + i];
          is_accurate = is_accurate && denominator > 1e-7;
          result[rows.first + i] = tile(i, 0) / denominator;
        }
      });
  return is_accurate ? std::optional(std::move(result)) : std::nullopt;
}

}  // namespace regress::detail::categorical
