#pragma once

#include <algorithm>
#include <cmath>
#include <optional>
#include <utility>

#include "regress/solvers/least_squares/basis_finder.hpp"
#include "regress/solvers/least_squares/quantized_selection.hpp"
#include "regress/solvers/least_squares/refinement_rule.hpp"
#include "regress/statistics/quantized_moments.hpp"

// The tests that decide whether a quantized Gram matrix may precondition iterative refinement.
namespace regress::detail {

/// The factor by which a refinement step reduces the error, given the `factor` of a quantized Gram matrix.
/// With rounding errors E, the Gram matrix is off by Z'E + E'Z, which averages out over the rows, and by E'E.
inline double estimate_contraction(const InverseCholesky& factor, Index row_count) {
  return quantization_error * (2 * std::sqrt(factor.trace / static_cast<double>(row_count)) +
                               quantization_error * factor.condition_estimate);
}

/// The number of columns that `factor` deferred, apart from those that are constant under `rule`.
inline Index count_undecided_columns(const InverseCholesky& factor, const PivotRule& rule) {
  Index count = 0;
  for (const Index j : factor.deferred)
    count += rule.columns(j, PivotRule::norm) > rule.columns(j, PivotRule::tolerance) ? 1 : 0;
  return count;
}

/// Whether a sample of the rows is so well conditioned that refinement will be within its pass budget. This
/// only saves time: it keeps dependent and ill-conditioned data from paying for two Gram matrices.
template <class Real = double>
bool is_sample_well_conditioned(const Problem& problem) {
  const Dataset& data = problem.data;
  const Index p = data.X.cols();
  const Index run_length = std::min(p / 4 + 32, quantized_tile_rows);
  const Index run_count = 2 * p / run_length + 2;
  CrossMoments sample = make_empty_moments(p, 0);
  Scratch scratch;
  for (Index k = 0; k < run_count; ++k) {
    scratch.release();
    const Range rows{(data.X.rows() - run_length) * k / (run_count - 1), run_length};
    add_quantized_tile<Real>(sample, data, rows, problem.fit_intercept, scratch,
                             should_parallelize(static_cast<double>(p * p)));
  }
  const double row_fraction =
      static_cast<double>(run_count * run_length) / static_cast<double>(data.X.rows());
  PivotRule rule{make_zeros<Mat>(p, 3), max_quantized_condition};
  for (Index j = 0; j < p; ++j) {
    const double penalty = row_fraction * problem.l2 * problem.penalty_factor(j);
    const double norm = std::sqrt(sample.squares(j) + penalty);
    if (!is_finite(norm) || (norm > 0 && !is_safe_magnitude(norm))) return false;
    rule.columns(j, PivotRule::norm) = norm;
    rule.columns(j, PivotRule::shift) = penalty;
  }
  const InverseCholesky factor = inverse_cholesky(sample.gram(), rule);
  // The initial solution is a step too, and ill-conditioned data would need one with exact moments.
  const double step_count = compute_pass_budget(data) + 2;
  return count_undecided_columns(factor, rule) == 0 &&
         std::pow(estimate_contraction(factor, data.X.rows()), step_count) <=
             max_gram_error_growth * machine_epsilon;
}

/// A basis from the quantized moments in `scaled` under the ridge penalty `alpha`, unless they leave more
/// than `max_undecided_count` columns that may be dependent.
template <class Real = double>
std::optional<Basis> find_quantized_basis(const ScaledData<>& scaled, double alpha,
                                          Index max_undecided_count) {
  const PivotRule rule = make_pivot_rule(scaled, alpha, max_quantized_condition);
  InverseCholesky factor = inverse_cholesky(scaled.moments().gram(), rule);
  const double contraction = estimate_contraction(factor, scaled.original().X.rows());
  const Index undecided_count = count_undecided_columns(factor, rule);
  if (undecided_count > max_undecided_count) return std::nullopt;
  if (undecided_count > 0) {
    constexpr double contraction_bound = 0.1;  // A rank decision must not depend on a statistical estimate.
    factor.T.resize(0, 0);
    Basis basis = BasisFinder<>(scaled, alpha, max_quantized_condition)
                      .find_from_approximation(factor.deferred, contraction_bound);
    basis.orthogonality_error = std::max(contraction, machine_epsilon * std::sqrt(basis.condition_estimate));
    return basis;
  }
  Basis basis{.T = std::move(factor.T),
              .condition_estimate = factor.condition_estimate,
              .trace = factor.trace,
              .orthogonality_error = contraction};
  if (!factor.deferred.empty()) {
    basis.kept = make_complement(factor.deferred, basis.T.cols());
    basis.T = copy_columns(basis.T, basis.kept);
  }
  return basis;
}

/// The quantized moments of `problem`, unless a sample predicts that they will be rejected.
template <class Real = double>
std::optional<CrossMoments> find_quantized_moments(const Problem& problem) {
  const Dataset& data = problem.data;
  if (is_pilot_affordable(data.X) && !is_sample_well_conditioned<Real>(problem)) return std::nullopt;
  return compute_quantized_moments<Real>(data, problem.fit_intercept, {0, data.X.rows()});
}

}  // namespace regress::detail
