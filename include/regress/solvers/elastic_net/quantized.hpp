#pragma once

#include <algorithm>
#include <cmath>
#include <optional>
#include <utility>

#include "regress/solvers/least_squares/centered_residuals.hpp"
#include "regress/solvers/least_squares/quantized_basis.hpp"
#include "regress/solvers/least_squares/refinement_rule.hpp"
#include "regress/solvers/select_algorithm.hpp"
#include "regress/solvers/solution.hpp"

namespace regress::detail::elastic_net {

/// Whether `solve_with_quantized_gram` is expected to be faster. Each of its steps factors the support again,
/// which only tall data amortizes.
inline bool should_quantize(const Problem& problem) {
  const Dataset& data = problem.data;
  return data.Y.cols() == 1 && problem.offset.empty() && !problem.has_bounds() &&
         data.X.rows() >= 16 * data.X.cols() && should_quantize_gram(problem);
}

/// Changes X'y and y'y in `model` so that its loss and gradient at `fit` are those of the rows of `data`.
template <class Real = double>
void match_gradient(CrossMoments& model, const Dataset& data, PreciseFit& fit) {
  const Index p = model.feature_count();
  PreciseFit* const fit_pointer = &fit;
  const ResidualSums sums =
      std::move(compute_centered_residual_sums(data, model.mean, {&fit_pointer, 1}).front());
  const double* const coefs = fit.coef.data();
  Vec gram_product = make_zeros(p);
  for (Index j = 0; j < p; ++j) {
    const double* const lower = column(model.products, j) + j;
    gram_product[j] += dot(lower, coefs + j, p - j);
    add_multiple(gram_product.data() + j + 1, coefs[j], lower + 1, p - j - 1);
  }
  model.target_squares[0] = sums.squares;
  for (Index j = 0; j < p; ++j) {
    const double gradient = sums.centered(model, j).high;
    model.products(p, j) = gradient + gram_product[j];
    model.target_squares[0] += coefs[j] * (gradient + model.products(p, j));
  }
}

using Solve = Solution (*)(const Problem&, const SolverOptions&, Algorithm);

/// Solves a tall elastic net by a proximal Newton method whose Hessian is the quantized Gram matrix (Lee, Sun
/// and Saunders 2014). Each step takes one pass for the gradient, so the signs and the KKT conditions are
/// those of the data, and calls `solve` on moments that have this gradient. It stops when the predicted next
/// step is at the level of rounding. Returns nothing if `problem` needs a Gram matrix in `double`.
template <class Real = double>
std::optional<Solution> solve_with_quantized_gram(const Problem& problem, SolverOptions options,
                                                  Solve solve) {
  constexpr double max_step_ratio = 0.1;
  const Dataset& data = problem.data;
  const Index p = data.X.cols();
  std::optional<CrossMoments> model = find_quantized_moments<Real>(problem);
  if (!model || !are_moments_in_range(*model, data)) return std::nullopt;
  const ScaledData<> scaled(data, problem.fit_intercept, *model, 0, problem.penalty_factors);
  const std::optional<Basis> basis = find_quantized_basis(scaled, problem.l2, 0);
  if (!basis) return std::nullopt;

  const MomentsProvider provider = [&](bool /*centered*/, CrossMoments& out) { out = *model; };
  Problem approximation = problem;
  approximation.data.moments_provider = &provider;
  model->target_squares[0] *= 1 + 8 * quantization_error;  // Keeps the loss of an exact fit positive.
  options.progress = nullptr;
  PreciseFit fit{make_zeros<PreciseVec>(p)};
  Vec step(p);
  double previous_step_norm = 0;
  Index iterations = 0;
  for (int pass_count = 0;; ++pass_count) {
    Solution solution = solve(approximation, options, Algorithm::gram);
    if (!solution.convergence.front().converged) return std::nullopt;
    iterations = std::max(iterations, solution.convergence.front().iterations);
    for (Index j = 0; j < p; ++j)
      step[j] = solution.coefs(j, 0) - std::exchange(fit.coef(j, 0), solution.coefs(j, 0));
    fit.intercept = compute_intercept(*model, fit);
    const double step_norm = compute_scaled_norm(scaled, problem.l2, step.data());
    const double ratio = pass_count > 1 ? step_norm / previous_step_norm : 0;
    const double remaining_error =
        step_norm * std::max(ratio, basis->orthogonality_error) * std::sqrt(basis->condition_estimate);
    if (pass_count > 0 && remaining_error <= choose_quantized_tolerance(scaled, *basis, fit) *
                                                 compute_scaled_norm(scaled, problem.l2, fit.coef.data())) {
      solution.convergence.front().iterations = iterations;
      return solution;
    }
    if (!is_finite(step_norm) || ratio > max_step_ratio) return std::nullopt;
    previous_step_norm = step_norm;
    match_gradient(*model, data, fit);
    if (!is_finite(model->target_squares[0])) return std::nullopt;
    options.initial_point = {fit.coef.data(), static_cast<std::size_t>(p)};
  }
}

}  // namespace regress::detail::elastic_net
