#pragma once

#include "regress/solvers/problem.hpp"
#include "regress/solvers/residuals.hpp"
#include "regress/solvers/solution.hpp"

namespace regress::detail {

/// Twice the objective of a ridge `problem`, at the column `target` of `solution`.
template <class Real = double>
REGRESS_COLD double compute_objective(const Solution& solution, Index target, const Problem& problem) {
  const Index p = problem.data.X.cols();
  PreciseFit fit{make_zeros<PreciseVec>(p), {solution.intercepts[target]}, target};
  double penalty = 0;
  for (Index j = 0; j < p; ++j) {
    const double coef = fit.coef(j, 0) = solution.coefs(j, target);
    penalty += problem.l2 * problem.penalty_factor(j) * coef * coef;
  }
  return compute_residual_sums(problem.data, fit).squares + penalty;
}

/// Replaces each column of `solution` by that of `alternative` where this lowers the objective by more than
/// 1e-4 of the target's total sum of squares.
///
/// If the spectrum has no gap at the rank tolerance, the computed null vectors are only approximately null,
/// and a long step along them to the minimum norm can increase the residual.
template <class Real = double>
REGRESS_COLD void select_lower_objective(Solution& solution, const Solution& alternative,
                                         const Problem& problem) {
  constexpr double max_r2_loss = 1e-4;
  const Dataset& data = problem.data;
  const CrossMoments target_moments =
      compute_moments({data.context, data.Y, data.Y, data.weights}, problem.fit_intercept);
  for (Index k = 0; k < data.Y.cols(); ++k) {
    const double loss = compute_objective(solution, k, problem) - compute_objective(alternative, k, problem);
    if (!is_finite(loss) || loss <= max_r2_loss * target_moments.squares(k)) continue;
    std::copy_n(column(alternative.coefs, k), data.X.cols(), column(solution.coefs, k));
    solution.intercepts[k] = alternative.intercepts[k];
  }
}

}  // namespace regress::detail
