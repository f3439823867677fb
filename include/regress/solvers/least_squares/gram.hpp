#pragma once

#include <utility>
#include <vector>

#include "regress/core/allocation.hpp"
#include "regress/solvers/least_squares/lower_objective.hpp"
#include "regress/solvers/least_squares/normal_equations.hpp"
#include "regress/solvers/solution.hpp"

namespace regress::detail {

/// One vector per kept column. They span the orthogonal complement of the null space, in the inner product
/// that the penalty defines. A dropped column that is unpenalized depends only on unpenalized ones.
template <class Real = double>
REGRESS_COLD Mat compute_row_space(const Basis& basis, const ScaledData<>& scaled) {
  Mat vectors = make_zeros<Mat>(basis.T.rows(), basis.rank());
  for (Index k = 0; k < basis.rank(); ++k) {
    const Index kept = basis.kept.data()[k];
    vectors(kept, k) = 1;
    for (Index i = 0; i < basis.null_vectors.cols(); ++i) {
      const Index dropped = basis.dropped.data()[i];
      const int exponent = scaled.scaling().x_exponent(kept) - scaled.scaling().x_exponent(dropped);
      const double ratio = scaled.penalty_factor(dropped) > 0
                               ? scaled.penalty_factor(kept) / scaled.penalty_factor(dropped)
                               : static_cast<double>(scaled.penalty_factor(kept) == 0);
      vectors(dropped, k) = -std::ldexp(ratio * basis.null_vectors(kept, i), 2 * exponent);
    }
  }
  return vectors;
}

/// The basis for the ridge penalty `alpha`. A penalty too small to regularize dependent columns would let the
/// fit use their rounding errors, so the basis is then restricted to the row space of the data.
template <class Real = double>
Basis find_ridge_basis(const ScaledData<>& scaled, double alpha,
                       double max_condition = default_max_condition) {
  Basis basis = find_basis(scaled, alpha, PivotOrder::by_norm, max_condition);
  bool may_be_rank_deficient = !basis.dropped.empty();
  if (basis.condition_estimate > max_condition) {
    for (Index k = 0; k < basis.rank(); ++k) {
      double penalty_fraction = 0;
      for (Index j = 0; j < basis.T.rows(); ++j) {
        penalty_fraction +=
            std::pow(std::sqrt(alpha * scaled.penalty_factor(j)) * scaled.x_factor(j) * basis.T(j, k), 2);
      }
      may_be_rank_deficient = may_be_rank_deficient || penalty_fraction > 0.5;
    }
  }
  if (!may_be_rank_deficient) return basis;
  Basis unpenalized = find_basis(scaled, 0, PivotOrder::by_norm, max_condition);
  if (unpenalized.dropped.empty()) return basis;
  Mat row_space = compute_row_space(unpenalized, scaled);
  basis = BasisFinder<>(scaled, alpha, max_condition)
              .find_within(std::move(row_space), std::move(unpenalized.kept));
  basis.truncation_error += unpenalized.truncation_error;
  return basis;
}

/// Rounds the `fits` of the scaled data, one per target, to a `Solution` in the original units.
template <class Real = double>
Solution make_solution(const std::vector<PreciseFit>& fits, const ColumnScaling& scaling, Index rank) {
  const Index p = fits.front().coef.rows();
  Solution solution{make_uninitialized(p, std::ssize(fits)), Vec(std::ssize(fits)), rank};
  for (const PreciseFit& fit : fits) {
    for (Index j = 0; j < p; ++j)
      solution.coefs(j, fit.target) = scaling.unscale_coef(fit.coef(j, 0), j, fit.target);
    solution.intercepts[fit.target] = scaling.unscale_intercept(fit.intercept.high, fit.target);
  }
  return solution;
}

/// The minimizers within the span of `basis`.
template <class Real = double>
Solution solve_in_basis(const Basis& basis, const MinimumNormProjection<>* projection,
                        const ScaledData<>& scaled, double alpha) {
  const std::vector<PreciseFit> fits = NormalEquations<>{scaled, basis, projection, alpha}.solve();
  return make_solution(fits, scaled.scaling(), basis.rank());
}

/// Whether the directions that `basis` truncated could change the fitted values by 1% of some target's norm.
template <class Real = double>
bool is_rank_ambiguous(const Solution& solution, const Basis& basis, const ScaledData<>& scaled) {
  const CrossMoments& moments = scaled.moments();
  for (Index k = 0; basis.truncation_error > 0 && k < moments.target_count(); ++k) {
    const double target_norm = std::sqrt(moments.squares(moments.feature_count() + k));
    double term_sum = target_norm;
    for (Index j = 0; j < moments.feature_count(); ++j)
      term_sum +=
          std::abs(scaled.scaling().scale_coef(solution.coefs(j, k), j, k)) * std::sqrt(moments.squares(j));
    if (basis.truncation_error * term_sum > 0.01 * target_norm) return true;
  }
  return false;
}

/// Minimum-norm least squares, or ridge, through the Gram matrix of the columns. Given the moments,
/// well-conditioned data costs O(p^3) and no further pass.
template <class Real = double>
Solution solve_gram(const ScaledData<>& scaled, double alpha) {
  Basis basis = alpha > 0 ? find_ridge_basis(scaled, alpha) : find_basis(scaled, 0, PivotOrder::by_norm);
  const MinimumNormProjection<> projection(basis, scaled);
  Solution solution = solve_in_basis(basis, &projection, scaled, alpha);
  if (is_rank_ambiguous(solution, basis, scaled)) {
    const Solution basic =
        solve_in_basis(find_basis(scaled, alpha, PivotOrder::by_index), nullptr, scaled, alpha);
    select_lower_objective(solution, basic,
                           {.data = scaled.original(),
                            .fit_intercept = scaled.centered(),
                            .l2 = alpha,
                            .penalty_factors = scaled.penalty_factors()});
  }
  if (alpha == 0) {
    projection.apply(writable(basis.T));
    for (Index k = 0; scaled.is_rescaled() && k < basis.rank(); ++k) {
      for (Index j = 0; j < basis.T.rows(); ++j) basis.T(j, k) *= scaled.x_factor(j);
    }
    solution.inverse_factor = std::move(basis.T);
  }
  return solution;
}

/// `problem.data` with its `moments`, in units where its L2 penalty is in range.
template <class Real = double>
ScaledData<Real> make_scaled_data(const Problem& problem, CrossMoments moments) {
  return {problem.data, problem.fit_intercept, std::move(moments), std::sqrt(problem.l2),
          problem.penalty_factors};
}

template <class Real = double>
Solution solve_gram(const Problem& problem) {
  return solve_gram(make_scaled_data<Real>(problem, compute_moments(problem.data, problem.fit_intercept)),
                    problem.l2);
}

}  // namespace regress::detail
