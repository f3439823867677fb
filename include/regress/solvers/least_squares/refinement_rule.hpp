#pragma once

#include <algorithm>
#include <cmath>

#include "regress/solvers/least_squares/basis.hpp"
#include "regress/solvers/residuals.hpp"

// The error estimates that decide whether a least-squares fit is refined, in which precision, and how far.
// Errors are relative to the norm of the coefficients, for columns scaled to norm 1.
namespace regress::detail {

/// The largest accepted error of a fit, in epsilons. Errors stay near 1e-13, or below.
inline constexpr double max_gram_error_growth = 300;

/// The largest condition estimate that a quantized Gram matrix resolves. Rounding gives dependent columns one
/// near 1 / quantization_error^2, which is 400 times this.
inline constexpr double max_quantized_condition = 1e5;

/// The error at which refinement ends.
inline constexpr double refined_tolerance = 4 * machine_epsilon;

/// Whether the intercept of `fit` is the difference of much larger terms, and so magnifies their errors.
template <class Real = double>
bool has_intercept_cancellation(const CrossMoments& moments, const PreciseFit& fit) {
  double term_sum = 0;
  for (Index j = 0; j < moments.feature_count(); ++j)
    term_sum += std::abs(moments.mean(j, 0) * fit.coef(j, 0));
  return term_sum > max_gram_error_growth * std::abs(fit.intercept.high);
}

/// The norm of `coefs` for columns that are scaled to norm 1 together with their ridge penalty `alpha`.
template <class Real = double>
double compute_scaled_norm(const ScaledData<>& scaled, double alpha, const double* coefs) {
  double sum = 0;
  for (Index j = 0; j < scaled.moments().feature_count(); ++j)
    sum += coefs[j] * (coefs[j] * (scaled.moments().squares(j) + scaled.penalty(alpha, j)));
  return std::sqrt(sum);
}

/// Whether a solution from a Gram matrix in `double` would need no refinement.
template <class Real = double>
bool is_well_conditioned(const CrossMoments& moments, const Basis& basis, const PreciseFit& fit) {
  return basis.condition_estimate <= max_gram_error_growth && !has_intercept_cancellation(moments, fit);
}

/// Whether X has so few rows per column that passes cost little beside the factorization, and that their
/// rounding errors do not average out.
inline bool is_nearly_square(const RowSource& X) { return X.rows() < 4 * X.cols(); }

/// The error at which refinement with a quantized Gram matrix ends: at most that which one in `double`
/// leaves.
template <class Real = double>
double choose_quantized_tolerance(const ScaledData<>& scaled, const Basis& basis, const PreciseFit& fit) {
  if (is_nearly_square(scaled.original().X) || !is_well_conditioned(scaled.moments(), basis, fit))
    return refined_tolerance;
  return max_gram_error_growth * machine_epsilon;
}

/// Whether `compute_centered_residual_sums` is accurate enough to refine `fit`. Its rounding errors are
/// independent between rows, so their effect falls with the square root of the row count.
template <class Real = double>
bool can_refine_in_double(const ScaledData<>& scaled, const Basis& basis, double alpha,
                          const PreciseFit& fit) {
  constexpr Index min_value_count = Index{1} << 16;  // On less data, double-double takes negligible time.
  const CrossMoments& moments = scaled.moments();
  const RowSource& X = scaled.original().X;
  const Index p = X.cols();
  Scratch scratch;
  if (X.rows() < min_value_count / p || is_nearly_square(X) || X.low_parts({0, 1}, scratch)) return false;

  const double norm = compute_scaled_norm(scaled, alpha, fit.coef.data());
  const double target_squares = moments.squares(p + fit.target);
  const double explained_squares = dot(moments.correlations(fit.target).data(), fit.coef.data(), p);
  const double residual_norm = std::sqrt(std::max(target_squares - explained_squares, 0.0));
  // The residuals of a nearly exact fit are as regular as the data, and so are their rounding errors.
  constexpr double min_residual_fraction = 3e-3;
  if (residual_norm < min_residual_fraction * std::sqrt(target_squares) &&
      !is_well_conditioned(moments, basis, fit))
    return false;
  // The error of the fitted values along one basis vector, in epsilons: from the residuals, and from X'r.
  const double error =
      (norm + std::sqrt(target_squares) + residual_norm * std::sqrt(basis.condition_estimate)) /
      std::sqrt(static_cast<double>(X.rows()));
  if (error * std::sqrt(basis.trace) > max_gram_error_growth * norm) return false;
  if (!has_intercept_cancellation(moments, fit)) return true;
  Vec coordinates = make_zeros(basis.rank());
  add_cross_product(writable(coordinates), view(basis.T), view(moments.mean, {0, p}, {0, 1}));
  return error * compute_norm(coordinates.data(), basis.rank()) <=
         max_gram_error_growth * std::abs(fit.intercept.high);
}

}  // namespace regress::detail
