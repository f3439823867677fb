#pragma once

#include <algorithm>
#include <cmath>

#include "regress/inference/detail/projection.hpp"

// The scores w e z / sigma of the rows, from which every robust covariance is summed.
namespace regress::detail {

/// The factor of the squared residual of `row` under hc2 or hc3.
inline double compute_leverage_correction(ErrorContext context, Cov type, Index row, double leverage) {
  if (is_unit_leverage(leverage)) {
    fail(context, "row ", row, " of X has leverage 1, for which cov_type ", type == Cov::hc2 ? "hc2" : "hc3",
         " is undefined; use hc1, or drop the term that only this row determines");
  }
  return 1 / (type == Cov::hc2 ? 1 - leverage : (1 - leverage) * (1 - leverage));
}

/// Writes the scores of `rows` to `scores`, and adds their sum to `gradient`. Unless they are to be summed by
/// cluster, they are scaled so that their squares count each repeat of a row once, corrected for leverage.
template <class Real = double>
void compute_scores(const OlsFit& fit, const Dataset& data, Range rows, Tile scores, Tile gradient,
                    Scratch& scratch) {
  ProjectedRows projected = project_rows(fit, data.context, data.X, rows, scratch);
  Vector<Real> multipliers = compute_residuals(fit, data, rows, projected, scratch) / fit.get_sigma();
  TileOf<Real>& basis = projected.basis;
  for (Index i = 0; fit.is_weighted && i < rows.size; ++i) {
    const double weight = fit.get_weight(rows.first + i);
    multipliers[i] = weight == 0 ? 0 : multipliers[i] * weight;
    if (weight == 0) set_zero(writable(basis, {i, 1}, {0, basis.cols()}));
  }
  add_cross_product(gradient, view(basis), view(multipliers));

  const Cov type = fit.options.cov_type;
  const bool needs_leverage = type == Cov::hc2 || type == Cov::hc3;
  if (needs_leverage || (type != Cov::cluster && fit.options.weights == regress::Weights::frequency)) {
    Vector<Real> squared_norms = make_zeros<Vector<Real>>(rows.size);
    for (Index k = 0; k < basis.cols(); ++k) squared_norms += basis.col(k).cwiseAbs2();
    for (Index i = 0, row = rows.first; i < rows.size; ++i, ++row) {
      if (fit.get_frequency(row) == 0) continue;
      const double leverage = fit.get_precision(row) * squared_norms[i];
      const double correction =
          needs_leverage ? compute_leverage_correction(data.context, type, row, leverage) : 1;
      multipliers[i] *= std::sqrt(correction / fit.get_frequency(row));
    }
  }
  for (Index k = 0; k < basis.cols(); ++k) scores.col(k) = basis.col(k).cwiseProduct(multipliers);
}

/// Calls `visit(rows, scores)` on consecutive batches of rows, whose scores are computed in parallel. Returns
/// the norm of the sum of all scores, which is 0 at the exact solution.
template <class Real = double>
double for_each_score_batch(const OlsFit& fit, const Dataset& data, FunctionRef<void(Range, Tile)> visit) {
  constexpr Index tiles_per_batch = 32;
  const Index tile_size = choose_tile_rows(data.X.cols());
  const Range rank{0, fit.get_rank()};
  Matrix<Real> gradients = make_zeros<Matrix<Real>>(rank.size, tiles_per_batch);
  Scratch batch_scratch;
  for_each_chunk({0, fit.row_count}, tiles_per_batch * tile_size, batch_scratch, [&](Range batch, Scratch&) {
    Tile scores = batch_scratch.take(batch.size, rank.size);
    const bool is_parallel =
        should_parallelize(static_cast<double>(batch.size * (rank.size + 8) * rank.size));
    parallel_for_with<Scratch>(batch.chunk_count(tile_size), is_parallel, [&](Index k, Scratch& scratch) {
      scratch.release();
      const Range rows = batch.chunk(k, tile_size);
      compute_scores(fit, data, rows, writable(scores, {rows.first - batch.first, rows.size}, rank),
                     writable_cols(gradients, {k, 1}), scratch);
    });
    visit(batch, scores);
  });
  for (Index k = 1; k < tiles_per_batch; ++k)
    add_multiple(gradients.data(), 1, column(gradients, k), rank.size);
  return compute_norm(gradients.data(), rank.size);
}

}  // namespace regress::detail
