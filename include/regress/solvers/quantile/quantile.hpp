#pragma once

#include <algorithm>
#include <cmath>

#include "regress/solvers/quantile/working_set.hpp"

namespace regress::detail {
namespace quantile_regression {

/// Sets the residuals of `vertex` to `exact` plus noise, relative to `scale`, that breaks all ties.
template <class Real = double>
void perturb_residuals(Vertex<Real>& vertex, const Vec& exact, double scale) {
  constexpr double relative_noise = 1e-8;
  for (Index i = 0; i < exact.size(); ++i) {
    const double noise = relative_noise * (hash_to_unit_interval(i + exact.size()) - 0.5);
    vertex.residuals[i] = exact[i] + noise * (scale + std::abs(exact[i]));
  }
  for (const Index row : vertex.basis) {
    if (row < exact.size()) vertex.residuals[row] = 0;
  }
}

struct SignViolations {
  Index count = 0;
  double max_magnitude = 0;
};

/// The `exact` residuals whose signs differ from those in `vertex` by more than rounding errors.
template <class Real = double>
SignViolations find_sign_violations(const Vertex<Real>& vertex, const Vec& exact, const Vec& y) {
  double coef_norm = 0;
  for (const double value : vertex.coef) coef_norm += std::abs(value);
  SignViolations violations;
  for (Index i = 0; i < exact.size(); ++i) {
    const double magnitude = -vertex.signs[i] * exact[i];
    if (magnitude > 32 * machine_epsilon * (std::abs(y[i]) + coef_norm))
      violations = {violations.count + 1, std::max(violations.max_magnitude, magnitude)};
  }
  return violations;
}

/// At a degenerate vertex, a coefficient can be 0 although the basis does not constrain it. This removes its
/// rounding error, which follows from that of the basic rows.
template <class Real = double>
void round_coefs_to_zero(Vertex<Real>& vertex, const Vec& y) {
  Vec magnitudes = make_zeros(vertex.size());
  for (Index k = 0; k < vertex.size(); ++k) {
    const Index row = IndexSpan(vertex.basis)[k];
    for (Index j = 0; row < y.size() && j < vertex.size(); ++j)
      magnitudes[j] += std::abs(vertex.edges(j, k) * y[row]);
  }
  for (Index k = 0; k < vertex.size(); ++k) {
    double& value = vertex.coef[IndexSpan(vertex.columns)[k]];
    if (std::abs(value) <= 2 * machine_epsilon * magnitudes[k]) value = 0;
  }
}

}  // namespace quantile_regression

/// Minimizes sum_i w_i pinball(y_i - x_i'b - c) / sum_i w_i + alpha |b|_1 (Koenker and Bassett 1978), and
/// returns a vertex. Throws if a value is not finite.
///
/// The simplex method runs on perturbed targets, which have no ties. Its basis is optimal for the exact
/// targets if their residuals have the same signs. Otherwise it continues on those residuals with a smaller
/// perturbation, as in iterative refinement; each round gains 8 digits.
template <class Real = double>
Solution solve_quantile(const Dataset& data, double quantile, double alpha, bool fit_intercept) {
  using namespace quantile_regression;
  constexpr int max_round_count = 4;
  const robust::ShiftedData<Real> shifted(data, fit_intercept);
  const QuantileProblem<Real> problem(shifted, quantile, alpha);
  Vertex<Real> vertex{.coef = make_zeros(problem.factors.size()),
                      .residuals = make_uninitialized<Vec>(problem.row_count()),
                      .signs = make_uninitialized<Vec>(problem.row_count())};
  WorkingSetSolver<Real> solver(problem, vertex);
  perturb_residuals(vertex, shifted.y, 1);
  solver.solve_sample();
  for (int round = 1;; ++round) {
    solver.solve();
    vertex.interpolate_basis(problem);
    Vec exact = shifted.y;
    problem.subtract_product(vertex.coef, exact);
    const SignViolations violations = find_sign_violations(vertex, exact, shifted.y);
    if (violations.count == 0 || round == max_round_count) break;
    perturb_residuals(vertex, exact, violations.max_magnitude);
    if (20 * violations.count > exact.size()) solver.solve_sample();
  }
  round_coefs_to_zero(vertex, shifted.y);
  Solution solution = shifted.make_solution(problem.apply_factors(vertex.coef));
  solution.convergence = {{.iterations = solver.pivot_count()}};
  return solution;
}

#ifdef REGRESS_COMPILED
extern template Solution solve_quantile(const Dataset&, double, double, bool);
#endif

}  // namespace regress::detail
