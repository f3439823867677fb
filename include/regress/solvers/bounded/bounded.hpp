#pragma once

#include <algorithm>
#include <limits>

#include "regress/solvers/bounded/active_set.hpp"
#include "regress/solvers/bounded/minimum_norm.hpp"
#include "regress/solvers/elastic_net/scaled_problem.hpp"

namespace regress::detail {
namespace bounded {

/// The fit for the current target of `scaled`. Free sets that are too large to factor go to the
/// `LargeSupportSolver` of the elastic net, which may return the problem.
template <class Real = double>
REGRESS_COLD Solution solve_target(const Problem& problem, const SolverOptions& options,
                                   const ScaledProblem<Real>& scaled) {
  constexpr double max_value = std::numeric_limits<double>::max();
  DesignMatrix& design = scaled.design();
  const ColumnScaling& scaling = design.scaling();
  const Index p = design.feature_count();
  Matrix<Real> bounds(p, 2);
  for (Index j = 0; j < p; ++j) {
    for (const Index side : {0, 1}) {
      const double bound = side == 0 ? problem.get_lower_bound(j) : problem.get_upper_bound(j);
      const double value = scaling.scale_coef(bound, j, design.target());
      bounds(j, side) =
          is_finite(value) && std::abs(bound) < max_value ? value : std::copysign(max_value, bound);
    }
  }
  elastic_net::Penalty penalty = scaled.make_penalty({.l2 = problem.l2});
  penalty.lower_bounds = column(bounds, 0);
  penalty.upper_bounds = column(bounds, 1);

  elastic_net::LargeSupportSolver* const large_solver = scaled.large_support_solver();
  elastic_net::Iterate iterate{scaled.scale_initial_point(options.initial_point)};
  Indices unconstrained_columns;
  for (Index max_free_count = large_solver ? large_solver->get_max_active_count(penalty) : p;;) {
    ActiveSet<Real> active_set(design, penalty, iterate.coef);
    if (active_set.solve(iterate, options.max_iterations, max_free_count)) {
      // With `non_negative` alone the result keeps independent columns, which is what makes it sparse.
      if (iterate.converged && problem.has_bounds() && !is_large_sparse(problem.data.X) &&
          active_set.is_degenerate())
        unconstrained_columns = active_set.find_unconstrained_columns();
      break;
    }
    large_solver->solve(penalty, {options.tolerance, options.max_iterations}, iterate);
    const Index previous_count = std::exchange(max_free_count, large_solver->get_max_active_count(penalty));
    if (iterate.converged || max_free_count <= previous_count) break;
  }

  const PathPoint point = scaled.unscale_iterate(iterate);
  Solution fit{make_zeros<Mat>(p, 1), make_zeros(1)};
  point.coef.scatter(fit.coefs.data());
  for (Index j = 0; j < p; ++j)  // A scaled bound may have underflowed.
    fit.coefs(j, 0) = is_finite(fit.coefs(j, 0)) ? std::clamp(fit.coefs(j, 0), problem.get_lower_bound(j),
                                                              problem.get_upper_bound(j))
                                                 : fit.coefs(j, 0);
  fit.intercepts[0] = point.intercept;
  if (!unconstrained_columns.empty()) {
    const double rounding_error =
        design.estimate_gradient_error(iterate.coef) / scaling.y_factor(design.target());
    reduce_norm<Real>(problem, design, unconstrained_columns, rounding_error, fit);
  }
  fit.convergence.push_back(point.convergence);
  return fit;
}

}  // namespace bounded

/// Solves a `problem` that has bounds or `non_negative`, and neither an L1 penalty nor an offset. See
/// `bounded::ActiveSet` for the method. Reaching `options.max_iterations` is reported in
/// `Solution::convergence`.
template <class Real = double>
REGRESS_COLD Solution solve_bounded(const Problem& problem, const SolverOptions& options,
                                    Algorithm algorithm) {
  const Index p = problem.data.X.cols();
  const Index target_count = problem.data.Y.cols();
  Solution solution{make_zeros<Mat>(p, target_count), make_zeros(target_count)};
  ScaledProblem<Real> scaled(problem, algorithm);
  for (Index k = 0; k < target_count; ++k) {
    if (k > 0) scaled.select_target(k);
    const Solution fit = bounded::solve_target(problem, options, scaled);
    std::copy_n(fit.coefs.data(), p, column(solution.coefs, k));
    solution.intercepts[k] = fit.intercepts[0];
    solution.convergence.push_back(fit.convergence.front());
  }
  return solution;
}

}  // namespace regress::detail
