#pragma once

#include <utility>

#include "regress/solvers/irls/glm_solver.hpp"

namespace regress::detail {

/// The Gaussian family with the identity link needs no iteration.
template <class Real = double>
GlmSolution solve_gaussian_glm(const GlmProblem& problem, const GlmSolverOptions& options) {
  const Solution linear = solve<Real>(
      {problem.data, problem.offset, problem.fit_intercept, problem.l1, problem.l2, problem.penalty_factors},
      {.max_iterations = 1000 + problem.data.X.cols(), .initial_point = options.initial_coef});
  check_finite_coefs(problem.data.context, linear.coefs.data(), linear.coefs.size());
  check_finite_coefs(problem.data.context, linear.intercepts.data(), 1);
  const bool converged = linear.get_convergence(0).converged;
  if (!converged && !options.allow_unconverged)
    fail<ConvergenceError>(problem.data.context,
                           "the elastic-net solver did not converge; set allow_unconverged");
  return {make_copy<Vec>(view(linear.coefs)), linear.intercepts[0], {}, problem.distribution, 1, converged};
}

/// Minimizes `problem`; see `irls::NewtonSolver` for the method. Of several minimizers without an L1 penalty
/// it returns that of least norm. Throws `InvalidArgument` for a value of X or y that is not finite or is
/// outside the family's domain, and `ConvergenceError` if there is no minimizer.
template <class Real = double>
GlmSolution solve_glm(const GlmProblem& problem, const GlmSolverOptions& options = {}) {
  if (irls::is_least_squares(problem.distribution, problem.link) && !options.compute_eta)
    return solve_gaussian_glm<Real>(problem, options);
  const PenaltyStrength strength{problem.l1, problem.l2};
  GlmSolution result;
  irls::GlmSolver<Real>(problem, options).solve_path({&strength, 1}, [&](GlmSolution& solution) {
    result = std::move(solution);
  });
  return result;
}

#ifdef REGRESS_COMPILED
extern template GlmSolution solve_glm(const GlmProblem&, const GlmSolverOptions&);
#endif

}  // namespace regress::detail
