#pragma once

#include <algorithm>
#include <cmath>
#include <optional>
#include <utility>
#include <vector>

#include "regress/data/stored_source.hpp"
#include "regress/solvers/huber/damped_newton.hpp"
#include "regress/solvers/huber/local_newton.hpp"

namespace regress::detail {

/// The objective of `HuberRegressor`.
struct HuberProblem {
  Dataset data;
  double epsilon = 0;
  double alpha = 0;
  bool fit_intercept = true;
  /// They complete `SolverOptions::initial_point`, which is ignored unless the scale is positive.
  double initial_intercept = 0;
  double initial_scale = 0;
};

/// Its `convergence` has one entry.
struct HuberSolution : Solution {
  double scale = 0;
  Vector<bool> outliers = {};  ///< One entry per row. It is false for a row of weight 0.
};

template <class Real = double>
HuberSolution solve_huber(const HuberProblem& problem, const SolverOptions& options);

namespace huber {

/// The optimum for a sample of the rows, if X is dense and tall enough for that to save passes.
template <class Real = double>
std::optional<Iterate> estimate_from_sample(const Objective<Real>& objective) {
  const robust::ShiftedData<Real>& data = objective.data;
  const Index n = data.row_count();
  const Index p = data.feature_count();
  const Index count = std::max({n / 128, 16 * p, Index{512}});
  if (data.Z.entries() || 4 * count > n) return std::nullopt;

  // Evenly spaced runs cost fewer cache misses than single rows.
  constexpr Index run_size = 8;
  RowSet rows;
  const Index run_count = count / run_size;
  for (Index k = 0; k < run_count; ++k) rows.append({k * (n / run_count), run_size});
  Matrix<Real> values(rows.size(), p);
  Scratch scratch;
  data.Z.copy_tile(writable(values), RowSubset(data.Z.source(), rows), {0, rows.size()}, scratch);
  if (!all_finite(values.data(), values.size())) return std::nullopt;
  std::vector<Rounding> roundings = get_roundings(data.Z.source());
  for (Index j = 0; j < p; ++j) SignedSpan(roundings)[j].offset += std::abs(data.Z.get_shift(j));
  const StoredSource X(std::move(values), std::move(roundings));
  Vec y(rows.size());
  Vec weights(rows.size());
  rows.for_each([&](Index position, Index row) {
    y[position] = data.y[row];
    weights[position] = data.weights[row];
  });

  const double fraction = static_cast<double>(rows.size()) / static_cast<double>(n);
  const TileSource targets(view(y));
  const HuberSolution solution = solve_huber<Real>({{data.data.context, X, targets, weights.data()},
                                                    objective.epsilon,
                                                    objective.alpha * fraction,
                                                    data.fit_intercept},
                                                   {.tolerance = 1e-2, .max_iterations = 20});
  if (solution.scale == 0) return std::nullopt;
  Iterate estimate{Vec(p + 1), solution.scale};
  std::copy_n(solution.coefs.data(), p, estimate.coef.data());
  estimate.coef[p] = solution.intercepts[0];
  return estimate;
}

/// Converts the caller's initial point to the units of `data`.
template <class Real = double>
std::optional<Iterate> convert_initial_point(const robust::ShiftedData<Real>& data,
                                             const HuberProblem& problem, const SolverOptions& options) {
  if (options.initial_point.empty() || problem.initial_scale <= 0) return std::nullopt;
  const Index p = data.feature_count();
  Iterate start{make_zeros(p + 1), problem.initial_scale * data.target_factor};
  double intercept = problem.initial_intercept - data.target_shift;
  for (Index j = 0; j < p; ++j) {
    start.coef[j] = options.initial_point.data()[j] * data.target_factor;
    intercept += options.initial_point.data()[j] * data.Z.get_shift(j);
  }
  if (data.fit_intercept) start.coef[p] = intercept * data.target_factor;
  // A model of data in other units would be a worse start than 0.
  if (start.scale < 1e-6 || start.scale > 4 || !(std::abs(start.coef[p]) < 100)) return std::nullopt;
  return start;
}

}  // namespace huber

/// Minimizes the objective with `LocalNewton` from the optimum of a sample, where that applies and succeeds,
/// and otherwise with `DampedNewton`. Throws if a value is not finite, but not at `options.max_iterations`.
template <class Real>
HuberSolution solve_huber(const HuberProblem& problem, const SolverOptions& options) {
  using namespace huber;
  const robust::ShiftedData<Real> data(problem.data, problem.fit_intercept);
  const Objective<Real> objective{data, problem.epsilon,
                                  problem.alpha * data.weight_factor / data.target_factor};
  if (!is_finite(objective.alpha)) fail(problem.data.context, "alpha times the scale of y overflows");
  std::optional<Iterate> start = estimate_from_sample(objective);
  const bool is_sampled = start.has_value();
  if (!is_sampled) start = convert_initial_point(data, problem, options);
  Iterate iterate = start.value_or(Iterate{make_zeros(data.feature_count() + 1), 2});
  Convergence convergence;

  const auto make_solution = [&](const auto& solver) {
    HuberSolution solution{data.make_solution(iterate.coef), iterate.scale / data.target_factor,
                           make_zeros<Vector<bool>>(problem.data.X.rows())};
    solution.convergence = {convergence};
    data.get_original_rows().for_each(
        [&](Index i, Index row) { solution.outliers[row] = solver.is_outlier(i); });
    return solution;
  };
  if (is_sampled) {
    LocalNewton<Real> local(objective);
    if (local.minimize(iterate, options.tolerance, options.max_iterations, convergence.iterations))
      return make_solution(local);
  }
  DampedNewton<Real> damped(objective, iterate, start ? 0.05 : 1);
  convergence.converged = false;
  for (; !convergence.converged && convergence.iterations < options.max_iterations; ++convergence.iterations)
    convergence.converged = damped.advance(options.tolerance);
  return make_solution(damped);
}

#ifdef REGRESS_COMPILED
extern template HuberSolution solve_huber(const HuberProblem&, const SolverOptions&);
#endif

}  // namespace regress::detail
