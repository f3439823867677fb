#pragma once

#include <algorithm>
#include <limits>
#include <span>

#include "regress/core/option_checks.hpp"
#include "regress/solvers/check_problem.hpp"
#include "regress/solvers/solution.hpp"

namespace regress::detail {

template <class Real = double>
Real sum_weights(const Dataset& data) {
  if (!data.weights) return static_cast<Real>(data.X.rows());
  return Eigen::Map<const Vector<Real>>(data.weights.data, data.X.rows()).sum();
}

/// The options that the lasso and elastic-net estimators and paths share. Their objective is that of a
/// `Problem` divided by the total weight.
struct ElasticNetSettings {
  double l1_ratio = 1;
  bool fit_intercept = true;
  bool positive = false;
  SolverOptions solver_options = {};
  bool allow_unconverged = false;
  std::span<const double> penalty_factors = {};  ///< Those of the options, which must outlive this.

  /// Throws if an option is invalid.
  ElasticNetSettings(ErrorContext context, const auto& options, double ratio)
      : l1_ratio(ratio),
        fit_intercept(options.fit_intercept),
        positive(options.positive),
        solver_options{options.tol, options.max_iter},
        allow_unconverged(options.allow_unconverged),
        penalty_factors(options.penalty_factors) {
    require_fraction(context, "l1_ratio", ratio);
    require_positive(context, "max_iter", options.max_iter);
    require_non_negative(context, "tol", options.tol);
  }

  Problem make_problem(const Dataset& data, double alpha, double total_weight) const {
    if (!is_finite(alpha * total_weight)) {
      fail(data.context, "alpha (", alpha, ") times the total weight (", total_weight,
           ") overflows; scale the data down");
    }
    const Problem problem{.data = data,
                          .fit_intercept = fit_intercept,
                          .l1 = alpha * total_weight * l1_ratio,
                          .l2 = alpha * total_weight * (1 - l1_ratio),
                          .penalty_factors = penalty_factors,
                          .non_negative = positive};
    check_penalty_factors(problem);
    return problem;
  }

  /// Returns `convergence` with the gap of the estimator's objective. Throws if the solver did not converge,
  /// unless `allow_unconverged` is set.
  Convergence check_convergence(ErrorContext context, Convergence convergence, double alpha,
                                double total_weight) const {
    if (!convergence.converged && !allow_unconverged) {
      fail<ConvergenceError>(context, "at alpha ", alpha, " the relative duality gap is ",
                             static_cast<float>(convergence.relative_gap),
                             " after max_iter = ", solver_options.max_iterations, " iterations, but tol is ",
                             solver_options.tolerance, "; raise max_iter, or set allow_unconverged");
    }
    constexpr double max_gap = std::numeric_limits<double>::max();  // Stands for any larger gap.
    if (convergence.dual_gap < max_gap)
      convergence.dual_gap = std::min(convergence.dual_gap / total_weight, max_gap);
    return convergence;
  }
};

}  // namespace regress::detail
