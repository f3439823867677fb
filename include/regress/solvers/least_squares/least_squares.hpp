#pragma once

#include <algorithm>

#include "regress/core/option_checks.hpp"
#include "regress/solvers/least_squares/mixed_precision.hpp"
#include "regress/solvers/least_squares/sparse.hpp"
#include "regress/solvers/least_squares/wide.hpp"
#include "regress/solvers/select_algorithm.hpp"

namespace regress::detail {

template <class Real = double>
void check_gram_size(const Dataset& data) {
  const Index size = std::min(data.X.rows(), data.X.cols());
  check_allocation_size(data.context, "the Gram matrix", size, size);
}

/// Solves a smooth `problem` that has no offset. Of several minimizers it returns that of minimum norm.
template <class Real = double>
Solution solve_least_squares(const Problem& problem, const SolverOptions& options, Algorithm algorithm) {
  if (algorithm == Algorithm::sparse) return SparseLeastSquares<Real>(problem, options).solve(problem.l2);
  check_gram_size(problem.data);
  if (algorithm == Algorithm::wide) return solve_wide(problem);
  return algorithm == Algorithm::mixed_precision ? solve_mixed_precision(problem) : solve_gram(problem);
}

#ifdef REGRESS_COMPILED
extern template Solution solve_least_squares(const Problem&, const SolverOptions&, Algorithm);
#endif

}  // namespace regress::detail
