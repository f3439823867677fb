#pragma once

#include <optional>
#include <utility>

#include "regress/solvers/least_squares/gram.hpp"
#include "regress/solvers/least_squares/quantized_basis.hpp"

// With over a hundred columns, the Gram matrix dominates the cost of a fit. In 16-bit integers it takes a
// third as long, and still preconditions iterative refinement against the rows (Carson and Higham 2018).
namespace regress::detail {

/// Returns nothing if `problem` needs a Gram matrix in `double`.
template <class Real = double>
std::optional<Solution> solve_with_quantized_gram(const Problem& problem) {
  std::optional<CrossMoments> moments = find_quantized_moments<Real>(problem);
  if (!moments) return std::nullopt;
  const ScaledData<> scaled = make_scaled_data(problem, std::move(*moments));
  if (scaled.is_rescaled()) return solve_gram(scaled, problem.l2);  // Rescaling computed exact moments.
  // Each undecided column adds to the cost of several passes.
  const std::optional<Basis> basis = find_quantized_basis(scaled, problem.l2, problem.data.X.cols() / 64);
  if (!basis) return std::nullopt;
  // `find_ridge_basis` handles a penalty that is too small to regularize the columns.
  if (problem.l2 > 0 && (!basis->dropped.empty() || basis->condition_estimate > default_max_condition))
    return std::nullopt;
  const MinimumNormProjection<> projection(*basis, scaled);
  const std::vector<PreciseFit> fits = NormalEquations<>{.scaled = scaled,
                                                         .basis = *basis,
                                                         .projection = &projection,
                                                         .alpha = problem.l2,
                                                         .is_quantized = true}
                                           .solve();
  for (const PreciseFit& fit : fits) {
    if (!fit.converged) return std::nullopt;
  }
  Solution solution = make_solution(fits, scaled.scaling(), basis->rank());
  if (is_rank_ambiguous(solution, *basis, scaled)) return std::nullopt;
  return solution;
}

/// Least squares or ridge through a quantized Gram matrix, unless the data needs one in `double`.
template <class Real = double>
Solution solve_mixed_precision(const Problem& problem) {
  std::optional<Solution> solution = solve_with_quantized_gram<Real>(problem);
  return solution ? std::move(*solution) : solve_gram(problem);
}

}  // namespace regress::detail
