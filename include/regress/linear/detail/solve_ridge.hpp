#pragma once

#include <algorithm>
#include <span>

#include "regress/solvers/solve.hpp"

namespace regress::detail {

/// `solve` for a `problem` without an L1 penalty, on behalf of estimators that have no `max_iter`. Throws if
/// the solver for bounds does not converge.
template <class Real = double>
Solution solve_ridge(const Problem& problem, std::span<const double> initial_point = {}) {
  const RowSource& X = problem.data.X;
  Solution solution = solve_quadratic<Real>(
      problem, {.max_iterations = 1000 + 10 * std::min(X.rows(), X.cols()), .initial_point = initial_point});
  for (const Convergence& convergence : solution.convergence) {
    if (convergence.converged) continue;
    fail<ConvergenceError>(problem.data.context, "bounded least squares did not converge in ",
                           convergence.iterations, " iterations; use Ridge with a larger alpha");
  }
  return solution;
}

}  // namespace regress::detail
