#pragma once

#include <cmath>
#include <utility>

#include "regress/solvers/design/column_subproblem.hpp"
#include "regress/solvers/least_squares/least_squares.hpp"
#include "regress/solvers/residual_vector.hpp"

namespace regress::detail::bounded {

/// The moments of `columns` and of `residuals`, which are those of the coefficients `fixed`, without a pass
/// over X. `design` must hold an unscaled Gram matrix.
template <class Real = double>
REGRESS_COLD CrossMoments compute_subproblem_moments(const DesignMatrix& design, const Indices& columns,
                                                     const PreciseVec& fixed, const RowSource& residuals) {
  const Index count = std::ssize(columns);
  const Dataset& data = design.data();
  const CrossMoments target =
      compute_moments({data.context, residuals, residuals, data.weights}, design.is_centered());
  SparseCoefficients coef;
  for (Index j = 0; j < fixed.rows(); ++j) coef.add(j, fixed(j, 0));
  const Matrix<Real> gradient = design.compute_gradients({&coef, 1});
  CrossMoments moments = make_empty_moments(count, 1);
  moments.weight = target.weight;
  moments.target_squares[0] = target.squares(0);
  set_entry(moments.mean, count, get_entry(target.mean, 0));
  copy_tile(writable(moments.products, {0, count}, {0, count}), view(design.compute_gram(columns, columns)));
  for (Index k = 0; k < count; ++k) {
    set_entry(moments.mean, k, get_entry(design.statistics().mean, columns.data()[k]));
    moments.products(count, k) = gradient(columns.data()[k], 0);
  }
  return moments;
}

/// Minimizes the objective of `problem` over the coefficients of `columns`, without their bounds, and with
/// the others as in `fit`. Of several minimizers it returns that of minimum norm.
template <class Real = double>
REGRESS_COLD Solution solve_on_columns(const Problem& problem, const DesignMatrix& design,
                                       const Indices& columns, const Solution& fit) {
  const ColumnSubproblem<Real> subproblem(design, columns, problem.penalty_factors);
  const Dataset data = subproblem.data();
  const Index p = design.feature_count();
  Solution solution{make_copy(view(fit.coefs)), make_zeros(1)};
  for (const Index j : columns) solution.coefs(j, 0) = 0;

  // The residuals are centered before they are rounded, which keeps the digits that large means would take.
  PreciseFit fixed{make_zeros<PreciseVec>(p)};
  const ColumnScaling& scaling = design.scaling();
  const PreciseVec& mean = design.statistics().mean;
  for (Index j = 0; j < p; ++j)
    fixed.coef(j, 0) = scaling.scale_coef(solution.coefs(j, 0), j, design.target());
  fixed.intercept = {scaling.unscale_intercept(compute_intercept(get_entry(mean, p), mean, fixed.coef).high,
                                               design.target())};
  std::copy_n(solution.coefs.data(), p, fixed.coef.data());
  const Vector<Real> residuals =
      compute_residual_vector({data.context, problem.data.X, data.Y, data.weights}, fixed);
  if (!all_finite(residuals.data(), residuals.size()))
    return {make_copy(view(fit.coefs)), make_copy<Vec>(view(fit.intercepts))};

  const TileSource target(view(residuals));
  const Problem reduced{.data = {data.context, data.X, target, data.weights},
                        .fit_intercept = problem.fit_intercept,
                        .l2 = problem.l2,
                        .penalty_factors = subproblem.penalty_factors()};
  const bool has_gram = select_algorithm(problem) == Algorithm::gram && scaling.is_identity();
  const Solution part =
      has_gram ? solve_gram(make_scaled_data<Real>(reduced, compute_subproblem_moments<Real>(
                                                                design, columns, fixed.coef, target)),
                            problem.l2)
               : solve_least_squares<Real>(reduced, {}, select_algorithm(reduced));
  for (Index k = 0; k < data.X.cols(); ++k) solution.coefs(columns.data()[k], 0) = part.coefs(k, 0);
  solution.intercepts[0] = fixed.intercept.high + part.intercepts[0];
  return solution;
}

/// Replaces `fit`, a minimizer for the target of `design`, by that of minimum norm in `columns`, if that
/// satisfies the bounds. So bounds that the unconstrained fit satisfies have no effect on dependent columns.
/// `rounding_error` is that of the fitted values, in the units of the data.
template <class Real = double>
REGRESS_COLD void reduce_norm(const Problem& problem, const DesignMatrix& design, const Indices& columns,
                              double rounding_error, Solution& fit) {
  Solution candidate = solve_on_columns<Real>(problem, design, columns, fit);
  double norm = 0;
  double distance = 0;
  for (const Index j : columns) {
    const double value = candidate.coefs(j, 0);
    if (!is_finite(value) || value < problem.get_lower_bound(j) || value > problem.get_upper_bound(j)) return;
    norm = std::hypot(norm, value);
    distance = std::hypot(distance, value - fit.coefs(j, 0));
  }
  if (distance <= 1e-10 * norm) return;  // `fit` has more coefficients exactly at their bounds.

  // Near the rank tolerance, the null vectors are only approximately null.
  const ColumnSubset y(problem.data.Y, {design.target()});
  const Problem single{.data = {problem.data.context, problem.data.X, y, problem.data.weights},
                       .l2 = problem.l2,
                       .penalty_factors = problem.penalty_factors};
  const double tolerance =
      rounding_error + machine_epsilon * std::abs(fit.intercepts[0]) * std::sqrt(design.statistics().weight);
  const double objective = compute_objective(candidate, 0, single);
  if (is_finite(objective) &&
      objective <= (1 + 1e-13) * compute_objective(fit, 0, single) + tolerance * tolerance)
    fit = std::move(candidate);
}

}  // namespace regress::detail::bounded
