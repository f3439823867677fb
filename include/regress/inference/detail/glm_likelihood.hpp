#pragma once

#include <algorithm>
#include <array>
#include <cmath>
#include <limits>

#include "regress/inference/detail/glm_fit.hpp"
#include "regress/inference/detail/sample.hpp"
#include "regress/linear/detail/elastic_net_settings.hpp"
#include "regress/solvers/irls/deviance.hpp"
#include "regress/solvers/irls/solve_glm.hpp"

// The deviances and the log-likelihood of a GLM, with R's conventions.
namespace regress::detail {

/// The weighted sum of `compute_term(row, y)` over the rows of positive weight.
template <class Term>
double sum_rows(const Dataset& data, const Term& compute_term) {
  return sum_weights(data) * irls::average_rows(data.Y, data.weights, compute_term);
}

/// The deviance at the linear predictor `eta`.
template <class Real = double>
double compute_deviance(const GlmFit& fit, const Dataset& data, const double* eta) {
  return sum_rows(data, [&](Index row, double y) {
    return irls::compute_unit_deviance(fit.distribution, fit.link, y, eta[row]);
  });
}

/// The deviance of the model that has only the offset and, if `has_intercept`, a constant.
template <class Real = double>
double compute_null_deviance(const GlmFit& fit, const Sample& sample, bool has_intercept) {
  const Dataset& data = sample.data;
  if (sample.offset.empty()) {
    const irls::Mean mean = has_intercept
                                ? irls::average_rows(data.Y, data.weights, [](Index, double y) { return y; })
                                : fit.link.invert(0).mean;
    return sum_rows(data, [&](Index, double y) { return fit.distribution.compute_unit_deviance(y, mean); });
  }
  if (!has_intercept) return compute_deviance(fit, data, sample.offset.data());
  const Matrix<Real> no_columns(data.X.rows(), 0);
  const TileSource X(view(no_columns));
  const GlmSolution solution =
      solve_glm<Real>({{data.context, X, data.Y, data.weights}, fit.distribution, fit.link, sample.offset});
  return compute_deviance(fit, data, solution.eta.data());
}

/// The log-likelihood, given `fit.deviance`. A binomial weight is a number of trials, a Gaussian weight is a
/// precision, and any other weight multiplies its term. An unknown dispersion is taken as the mean deviance.
/// The Tweedie family has no closed form, so the result is NaN.
template <class Real = double>
double compute_log_likelihood(const GlmFit& fit, const Dataset& data) {
  const Family family = fit.distribution.family;
  if (family == Family::tweedie) return undefined;
  if (!fit.has_unit_dispersion && (fit.is_exact() || fit.deviance == 0))
    return std::numeric_limits<double>::infinity();
  const double dispersion = fit.has_unit_dispersion
                                ? 1
                                : fit.deviance / (family == Family::gaussian ? fit.nobs : sum_weights(data));
  const auto compute_saturated = [&](double y, double row_dispersion) {
    return fit.distribution.visit(
        [=](auto density) { return density.compute_saturated_log_likelihood(y, row_dispersion); });
  };

  std::array<double, 64> small_count_terms{};
  const bool has_counts = family == Family::poisson || family == Family::negative_binomial;
  for (std::size_t k = 0; has_counts && k < small_count_terms.size(); ++k)
    small_count_terms[k] = compute_saturated(static_cast<double>(k), 1);
  const double saturated = sum_rows(data, [&](Index row, double y) {
    if (family == Family::binomial && (y == 0 || y == 1)) return 0.0;
    if (family == Family::binomial || family == Family::gaussian)
      return compute_saturated(y, dispersion / data.weights[row]) / data.weights[row];
    const bool is_small_count = has_counts && y < small_count_terms.size() && y == std::floor(y);
    return is_small_count ? small_count_terms[static_cast<std::size_t>(y)] : compute_saturated(y, dispersion);
  });
  return saturated - fit.deviance / (2 * dispersion);
}

}  // namespace regress::detail
