#pragma once

#include <cmath>
#include <optional>

#include "regress/solvers/solution.hpp"
#include "regress/solvers/sparse/source.hpp"
#include "support/sparse_data.hpp"

namespace test {

/// Runs the iterative sparse ridge solver at any problem size, without the dense fallback.
inline std::optional<regress::detail::Solution> solve_sparse_ridge(const SparseProblem& problem,
                                                                   bool fit_intercept, double alpha) {
  const regress::detail::DatasetInput input({"test"}, problem.X, problem.y, problem.w);
  const auto backend = (*input).X.sparse()->make_backend(*input, fit_intercept, std::sqrt(alpha));
  regress::detail::Solution solution{Mat(problem.X.cols(), 1), Vec(1)};
  if (!backend->make_ridge_solver({}, {})->solve(alpha, 0, solution.coefs.data(), solution.intercepts[0]))
    return std::nullopt;
  return solution;
}

}  // namespace test
