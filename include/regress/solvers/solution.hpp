#pragma once

#include <vector>

#include "regress/core/error.hpp"
#include "regress/core/finite.hpp"
#include "regress/core/types.hpp"

namespace regress::detail {

/// How an iterative solver terminated, for one column of a `Solution`.
struct Convergence {
  Index iterations = 0;
  double dual_gap = 0;      ///< An upper bound on the objective of the `Problem` minus its minimum.
  double relative_gap = 0;  ///< The value that `SolverOptions::tolerance` bounds.
  bool converged = true;    ///< False if the solver stopped at `SolverOptions::max_iterations`.
};

/// The minimizers of a `Problem`, in the units of its data.
struct Solution {
  Mat coefs = {};  ///< One column per target, or per penalty of a path.
  Vec intercepts = {};

  /// The numerical rank of the centered X. Only the direct least-squares solvers compute it.
  Index rank = 0;

  /// For a direct unpenalized fit: a matrix whose `rank` largest singular values are the reciprocals of those
  /// of the centered, weighted X. It has no rows if the algorithm does not compute it.
  Mat inverse_factor = {};

  /// One entry per column of `coefs` from the active-set solvers; otherwise empty.
  std::vector<Convergence> convergence = {};

  Convergence get_convergence(Index column) const {
    return convergence.empty() ? Convergence{} : convergence[static_cast<std::size_t>(column)];
  }
};

/// Throws unless the `count` fitted `values` are finite.
template <class Real>
void check_finite_coefs(ErrorContext context, const Real* values, Index count) {
  if (!all_finite(values, count))
    fail(context, "the coefficients overflow; bring the scales of X and y closer together");
}

}  // namespace regress::detail
