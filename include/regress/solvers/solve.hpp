#pragma once

#include "regress/solvers/bounded/bounded.hpp"
#include "regress/solvers/check_problem.hpp"
#include "regress/solvers/elastic_net/elastic_net.hpp"
#include "regress/solvers/least_squares/least_squares.hpp"
#include "regress/solvers/offset_source.hpp"
#include "regress/solvers/select_algorithm.hpp"

namespace regress::detail {

/// A `Problem` that is validated, and in the form that the algorithms take: its offset is subtracted from Y,
/// and it has penalty factors only if it has a penalty.
template <class Real = double>
class ReducedProblem {
 public:
  REGRESS_NOINLINE ReducedProblem(const Problem& problem, const SolverOptions& options)
      : Y_(problem.data.Y, problem.offset),
        // The original data set may carry the moments of a cross-validation fold.
        reduced_{problem.offset.empty()
                     ? problem.data
                     : Dataset{problem.data.context, problem.data.X, Y_, problem.data.weights},
                 {},
                 problem.fit_intercept,
                 problem.l1,
                 problem.l2,
                 problem.l1 > 0 || problem.l2 > 0 ? problem.penalty_factors : std::span<const double>(),
                 problem.non_negative,
                 problem.needs_singular_values,
                 problem.lower_bounds,
                 problem.upper_bounds} {
    check_problem<Real>(problem, options);
  }

  const Problem& operator*() const { return reduced_; }

 private:
  OffsetSource<Real> Y_;
  Problem reduced_;
};

/// `solve` for a `problem` without an L1 penalty. A program that calls only this compiles no lasso solver.
template <class Real = double>
Solution solve_quadratic(const Problem& problem, const SolverOptions& options = {}) {
  eigen_assert(problem.l1 == 0);
  const ReducedProblem<Real> reduced(problem, options);
  const Algorithm algorithm = select_algorithm(*reduced);
  Solution solution = problem.is_smooth() ? solve_least_squares<Real>(*reduced, options, algorithm)
                                          : solve_bounded<Real>(*reduced, options, algorithm);
  if (options.progress != nullptr) options.progress->advance();
  return solution;
}

/// Solves `problem` for each target with the algorithm that `select_algorithm` returns. Throws if a value is
/// not finite. An active-set method that reaches `options.max_iterations` does not throw: see
/// `Solution::convergence`.
///
/// Apart from the checks of its vectors, it adds no pass to those of the algorithm.
template <class Real = double>
Solution solve(const Problem& problem, const SolverOptions& options = {}) {
  if (is_finite(problem.l1) && problem.l1 == 0) return solve_quadratic<Real>(problem, options);
  const ReducedProblem<Real> reduced(problem, options);
  Solution solution = solve_elastic_net<Real>(*reduced, options, select_algorithm(*reduced));
  if (options.progress != nullptr) options.progress->advance();
  return solution;
}

#ifdef REGRESS_COMPILED
extern template Solution solve_quadratic(const Problem&, const SolverOptions&);
extern template Solution solve(const Problem&, const SolverOptions&);
#endif

}  // namespace regress::detail
