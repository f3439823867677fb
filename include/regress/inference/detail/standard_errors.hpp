#pragma once

#include <cmath>

#include "regress/inference/detail/ols_fit.hpp"
#include "regress/numeric/inverse_cholesky.hpp"
#include "regress/numeric/scale_factor.hpp"

// The variances of linear combinations of the parameters.
namespace regress::detail {

/// A robust variance is rounding noise if the sum of the magnitudes of its terms is this many times larger.
inline constexpr double max_variance_cancellation = 1e13;

/// The variance, over the squared error scale, of each combination of the parameters in the basis z that a
/// row of `combinations` holds. It is 0 where it is rounding noise.
template <class Real = double>
Vector<Real> compute_unit_variances(const OlsFit& fit, const ConstTileOf<Real>& combinations) {
  const bool is_robust = fit.is_robust();
  Matrix<Real> transformed(is_robust ? combinations.rows() : 0, combinations.cols());
  if (is_robust) multiply(writable(transformed), combinations, fit.sandwich);
  const ConstTileOf<Real> other = is_robust ? view(transformed) : combinations;
  Vector<Real> variances = Vector<Real>::Zero(combinations.rows());
  for (Index k = 0; k < other.cols(); ++k) variances += combinations.col(k).cwiseProduct(other.col(k));
  if (!is_robust) return variances;
  Vector<Real> magnitudes = Vector<Real>::Zero(variances.size());
  Vector<Real> noise_floors = magnitudes;
  for (Index k = 0; k < other.cols(); ++k) {
    magnitudes += std::sqrt(std::abs(fit.sandwich(k, k))) * combinations.col(k).cwiseAbs();
    noise_floors += (fit.sandwich_noise * combinations.col(k)).cwiseAbs2();
  }
  for (Index i = 0; i < variances.size(); ++i) {
    const double noise = magnitudes[i] * magnitudes[i] / max_variance_cancellation + noise_floors[i];
    if (is_finite(variances[i]) && variances[i] <= noise) variances[i] = 0;
  }
  return variances;
}

/// The standard errors of the same combinations.
template <class Real = double>
Vector<Real> compute_standard_errors(const OlsFit& fit, const ConstTileOf<Real>& combinations) {
  const double sigma = fit.get_error_scale();
  if (combinations.cols() == 0 || sigma == 0) return Vector<Real>::Zero(combinations.rows());
  Vector<Real> errors = compute_unit_variances(fit, combinations);
  for (Index i = 0; i < errors.size(); ++i) {
    if (is_finite(errors[i]) && errors[i] > 1e-200) {
      errors[i] = sigma * std::sqrt(errors[i]);
    } else {  // The variance is 0, or its terms overflowed or underflowed.
      const double factor = compute_scale_factor(combinations.row(i).cwiseAbs().maxCoeff());
      const Matrix<Real> scaled = factor * combinations.row(i);
      errors[i] = sigma * std::sqrt(compute_unit_variances(fit, view(scaled))[0]) / factor;
    }
  }
  return errors;
}

template <class Real = double>
Matrix<Real> compute_covariance(const OlsFit& fit) {
  const Matrix<Real> loadings = fit.get_error_scale() * fit.loadings;
  Matrix<Real> result = product(product(loadings, fit.sandwich), loadings.transpose());
  for (Index j = 0; j < result.cols(); ++j) {
    for (Index i = 0; i <= j; ++i) {
      if (fit.bse[i] == 0 || fit.bse[j] == 0) result(i, j) = 0;
      if (is_nan(fit.bse[i]) || is_nan(fit.bse[j])) result(i, j) = undefined;
      result(j, i) = result(i, j);
    }
  }
  return result;
}

/// Wald's statistic for `estimates` of orthonormal combinations in the basis z, divided by their number. A
/// robust fit needs their `covariance`, in the units of `fit.sandwich`, and the `magnitudes` of the terms of
/// each standard error. It is undefined if the covariance is singular up to rounding.
template <class Real = double>
double compute_wald_statistic(const OlsFit& fit, Vector<Real> estimates, const ConstTile& covariance,
                              const Vector<Real>& magnitudes) {
  const Index count = estimates.size();
  if (count == 0 || is_nan(fit.get_error_scale()) || fit.get_error_scale() == 0) return undefined;
  if (fit.is_robust()) {
    PivotRule rule{make_zeros<Mat>(count, 3), max_variance_cancellation};
    for (Index j = 0; j < count; ++j) {
      rule.columns(j, PivotRule::norm) = magnitudes[j];
      rule.columns(j, PivotRule::tolerance) = fit.sandwich_noise;
    }
    const InverseCholesky factor = inverse_cholesky(covariance, rule);
    if (!factor.deferred.empty()) return undefined;
    estimates = product(factor.T.transpose(), estimates);
  }
  return std::pow(estimates.stableNorm() / fit.get_error_scale(), 2) / static_cast<double>(count);
}

}  // namespace regress::detail
