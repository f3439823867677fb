#pragma once

#include <optional>

#include "regress/core/allocation.hpp"
#include "regress/solvers/least_squares/dual_factor.hpp"
#include "regress/solvers/least_squares/graded.hpp"
#include "regress/solvers/least_squares/lower_objective.hpp"
#include "regress/solvers/least_squares/penalty_scaling.hpp"
#include "regress/solvers/solution.hpp"

namespace regress::detail {

/// The fits b = Z'a for each column a of `dual`. `target_means` has one row per column of `dual`.
template <class Real = double>
Solution make_primal_solution(const CenteredColumns<>& Z, const Mat& dual, const PreciseVec& target_means) {
  Solution solution{make_zeros<Mat>(Z.rows(), dual.cols()), Vec(dual.cols())};
  const PreciseVec mean = Z.for_each_group([&](Range columns, const ConstTile& values, Scratch&) {
    add_cross_product(writable(solution.coefs, columns, {0, dual.cols()}), values, view(dual));
  });
  PreciseVec coef = make_zeros<PreciseVec>(Z.rows());
  for (Index k = 0; k < dual.cols(); ++k) {
    std::copy_n(column(solution.coefs, k), coef.rows(), coef.data());
    solution.intercepts[k] = compute_intercept(get_entry(target_means, k), mean, coef).high;
  }
  return solution;
}

/// One refinement step for the `solution` that `dual` gives for the centered targets `Y`. It cannot correct
/// the rounding error of Z'a outside the row space, and returns false if that error could be significant.
template <class Real = double>
bool refine_dual(Solution& solution, const Mat& dual, Mat Y, const Mat& T, const CenteredColumns<>& Z,
                 double alpha) {
  constexpr double max_error_growth = 1e5;
  Vec norms(Z.rows());
  const auto add = [&](Mat& fitted, Range columns, Scratch& scratch) {
    const Tile values = scratch.take(Z.cols(), columns.size);
    Z.read(columns, values, scratch.take(columns.size, 2), scratch);
    multiply(writable(fitted), view(values), view(solution.coefs, columns, {0, Y.cols()}), Update::add);
    for (Index j = 0; j < columns.size; ++j)
      norms[columns.first + j] = compute_norm(column(values, j), Z.cols());
  };
  const Mat fitted = sum_tiles(Z, static_cast<double>(Z.cols()), make_zeros<Mat>(Y.rows(), Y.cols()), add);
  add_multiple(Y.data(), -1, fitted.data(), Y.size());
  add_multiple(Y.data(), -alpha, dual.data(), Y.size());
  const Solution step =
      make_primal_solution(Z, apply_factored_inverse(T, Y), make_zeros<PreciseVec>(Y.cols()));
  for (Index k = 0; k < Y.cols(); ++k) {
    const double dual_norm = compute_norm(column(dual, k), dual.rows());
    double max_term = 0;
    double max_rounded_term = 0;
    for (Index j = 0; j < Z.rows(); ++j) {
      solution.coefs(j, k) += step.coefs(j, k);
      max_term = std::max(max_term, norms[j] * std::abs(solution.coefs(j, k)));
      max_rounded_term = std::max(max_rounded_term, norms[j] * norms[j] * dual_norm);
    }
    if (max_rounded_term > max_error_growth * max_term) return false;
    solution.intercepts[k] += step.intercepts[k];
  }
  return true;
}

/// b = Z' inverse(Z Z' + alpha I) y, or nothing if that is not accurate.
template <class Real = double>
std::optional<Solution> solve_dual(const Dataset& data, bool centered, double alpha) {
  const CenteredColumns<Real> Z(data.X, data.weights, centered);
  if (!is_safe_magnitude(Z.total_weight())) return {};
  const Mat gram = compute_row_gram(data.context, Z);
  Mat null_vectors = make_centering_null_vector(data.weights, Z.cols(), Z.total_weight(), centered);
  DualFactor factor = compute_dual_factor(gram, null_vectors, data.weights, alpha);
  if (factor.condition_estimate > max_accurate_condition &&
      find_row_null_vectors(null_vectors, gram, Z, data))
    factor = compute_dual_factor(gram, null_vectors, data.weights, alpha);
  if (factor.condition_estimate > max_refinable_condition) return {};
  CenteredMatrix Y = make_centered_matrix(data.Y, data.weights, centered);
  const Mat dual = apply_factored_inverse(factor.T, Y.values);
  Solution solution = make_primal_solution(Z, dual, Y.mean);
  if (factor.condition_estimate > max_accurate_condition &&
      !refine_dual(solution, dual, std::move(Y.values), factor.T, Z, alpha))
    return {};
  solution.rank = factor.T.cols() - null_vectors.cols();
  solution.inverse_factor = std::move(factor.T);
  return solution;
}

template <class Real = double>
Solution solve_graded_targets(const GradedLeastSquares<>& solver, const Dataset& data, bool centered) {
  const Mat Y = materialize(data.context, data.target_name(), data.Y);
  const PreciseVec means = make_centered_matrix(data.Y, data.weights, centered).mean;
  Solution solution{Mat(data.X.cols(), Y.cols()), Vec(Y.cols()), solver.rank(), solver.inverse_factor()};
  for (Index k = 0; k < Y.cols(); ++k) {
    const PreciseVec coef = solver.solve(column(Y, k));
    for (Index j = 0; j < coef.rows(); ++j) solution.coefs(j, k) = coef(j, 0) * solver.factors()[j];
    solution.intercepts[k] = compute_intercept(get_entry(means, k), solver.mean(), coef).high;
  }
  return solution;
}

/// Converts the `solution` for columns multiplied by `factors` to that for the original columns.
inline void scale_coefs(Solution& solution, const Vec& factors) {
  for (Index k = 0; k < solution.coefs.cols(); ++k) {
    for (Index j = 0; j < factors.size(); ++j) solution.coefs(j, k) *= factors[j];
  }
}

/// Reduces the `factors` of the redundant columns, which makes them the last pivots: an early one would
/// raise the tolerance of every other column. Returns whether there are any.
template <class Real>
bool downscale_redundant_columns(Vector<Real>& factors, const RowSource& X) {
  bool has_redundant_columns = false;
  for (Index j = 0; j < X.cols(); ++j) {
    if (!X.rounding(j).is_redundant) continue;
    factors[j] *= machine_epsilon;
    has_redundant_columns = true;
  }
  return has_redundant_columns;
}

template <class Real = double>
Solution solve_graded(const Dataset& data, bool centered, double alpha) {
  require_finite(data.context, "X", data.X);
  const GradedLeastSquares<> solver(data, centered, alpha);
  Solution solution = solve_graded_targets(solver, data, centered);
  Vec factors = make_copy<Vec>(view(solver.factors()));
  const bool has_redundant_columns = alpha == 0 && downscale_redundant_columns(factors, data.X);
  if (solver.truncation_error() < 1e-4 && !has_redundant_columns) return solution;
  // After equilibration, the pivots are the columns with the largest residual relative to their tolerance.
  const ScaledSource<> X(data.X, std::move(factors), data.weights);
  const Dataset equilibrated{data.context, X, data.Y, data.weights};
  Solution alternative =
      solve_graded_targets(GradedLeastSquares<>(equilibrated, centered, 0), equilibrated, centered);
  scale_coefs(alternative, X.factors());
  select_lower_objective(solution, alternative, {.data = data, .fit_intercept = centered, .l2 = alpha});
  if (has_redundant_columns) solution.rank = std::max(solution.rank, alternative.rank);
  return solution;
}

/// Minimum-norm least squares, or ridge with a uniform penalty, for more columns than rows.
template <class Real = double>
Solution solve_wide(const Dataset& data, bool centered, double alpha) {
  require_finite(data.context, data.target_name(), data.Y);
  const ScaledSource<> targets(data.Y, compute_scale_factors(compute_max_magnitudes(data.Y, data.weights)),
                               data.weights);
  const Dataset scaled{data.context, data.X, targets, data.weights};
  std::optional<Solution> dual = solve_dual(scaled, centered, alpha);
  Solution solution = dual ? std::move(*dual) : solve_graded(scaled, centered, alpha);
  for (Index k = 0; k < targets.cols(); ++k) {
    for (Index j = 0; j < data.X.cols(); ++j) solution.coefs(j, k) /= targets.factors()[k];
    solution.intercepts[k] /= targets.factors()[k];
  }
  return solution;
}

template <class Real = double>
Solution solve_wide(const Problem& problem) {
  const Dataset& data = problem.data;
  if (problem.penalty_factors.empty()) return solve_wide(data, problem.fit_intercept, problem.l2);
  require_finite(data.context, "X", data.X);
  const ScaledSource<> X(data.X, compute_penalty_scaling(problem), data.weights);
  Solution solution = solve_wide({data.context, X, data.Y, data.weights}, problem.fit_intercept, problem.l2);
  scale_coefs(solution, X.factors());
  return solution;
}

}  // namespace regress::detail
