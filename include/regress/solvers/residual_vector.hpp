#pragma once

#include <algorithm>

#include "regress/solvers/residuals.hpp"

namespace regress::detail {

/// The unweighted residuals of `fit`, rounded once from double-double. They are 0 in the rows of weight 0.
template <class Real = double>
REGRESS_COLD Vector<Real> compute_residual_vector(const Dataset& data, const PreciseFit& fit) {
  Vector<Real> residuals(data.X.rows());
  const PreciseFit single{fit.coef, fit.intercept};
  parallel_tiles(data.X, 4.0 * static_cast<double>(data.X.cols()), [&](Range rows, Scratch& scratch) {
    Tile ones = scratch.take(rows.size, 1);
    std::fill_n(ones.data(), rows.size, 1.0);
    const Tile r = compute_precise_residuals(
        single, read_stored_tile(data.X, rows, scratch), data.X.low_parts(rows, scratch),
        data.Y.block(rows, {fit.target, 1}, scratch), view(ones), scratch);
    for (Index i = 0; i < rows.size; ++i)
      residuals[rows.first + i] = data.weights[rows.first + i] > 0 ? r(i, 0) + r(i, 1) : 0;
  });
  return residuals;
}

}  // namespace regress::detail
