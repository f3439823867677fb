#pragma once

#include <algorithm>
#include <cmath>
#include <vector>

#include "regress/core/option_checks.hpp"
#include "regress/inference/detail/constant_term.hpp"
#include "regress/inference/detail/sample.hpp"
#include "regress/inference/detail/sandwich.hpp"
#include "regress/inference/detail/standard_errors.hpp"

// The steps of a least-squares fit with inference, which `ols` and `fit_glm` share.
namespace regress::detail {

/// Validates `maxlags`, and sets its default.
template <class Real = double>
void resolve_maxlags(ErrorContext context, OlsFit& fit) {
  OlsOptions& options = fit.options;
  if (options.cov_type != Cov::hac) {
    if (options.maxlags.value_or(0) == 0) return;
    fail(context, "maxlags is ", *options.maxlags, " but only cov_type hac has lags");
  }
  if (fit.is_weighted && options.weights == regress::Weights::frequency)
    fail(context, "cov_type hac needs one observation for each row, so it cannot take frequency weights");
  const double default_lags = std::min(4 * std::pow(fit.nobs / 100, 2.0 / 9), fit.nobs - 1);
  const Index lags = options.maxlags.value_or(static_cast<Index>(default_lags));
  require_option(context, "maxlags", lags, lags >= 0 && static_cast<double>(lags) < fit.nobs,
                 concat("at least 0 and less than the ", static_cast<Index>(fit.nobs), " observations"));
  options.maxlags = lags;
}

/// Validates `options` against the data, and counts the observations and clusters.
template <class Real = double>
OlsFit initialize_fit(const Sample& sample, const OlsOptions& options) {
  const Dataset& data = sample.data;
  check_allocation_size(data.context, "the covariance matrix", data.X.cols(), data.X.cols());
  OlsFit fit{.features = get_features(data.X),
             .options = options,
             .row_count = data.X.rows(),
             .is_weighted = static_cast<bool>(data.weights)};
  fit.options.clusters = {};
  if (data.weights) fit.weights = Eigen::Map<const Vector<Real>>(data.weights.data, fit.row_count);
  fit.nobs =
      data.weights && options.weights == regress::Weights::frequency
          ? Eigen::Map<const Vector<Real>>(data.weights.data, fit.row_count).sum()
          : static_cast<double>(fit.row_count -
                                std::count(fit.weights.data(), fit.weights.data() + fit.weights.size(), 0.0));
  resolve_maxlags(data.context, fit);

  for (const Factor& factor : sample.clusters) {
    fit.cluster_counts.push_back(count_used_levels(factor, fit.row_count, data.weights.data));
    if (fit.cluster_counts.back() < 2)
      fail(data.context, "all rows are in one cluster, but cov_type cluster needs at least 2");
  }
  for (const ClusterLabels& labels : options.clusters.get_dimensions()) {
    if (!labels.name.empty()) fit.cluster_names.push_back(labels.name);
  }
  return fit;
}

/// Sets the covariance, the standard errors and the F statistic of a solved `fit`, and marks aliased terms.
template <class Real = double>
void set_inference(OlsFit& fit, const Dataset& data, const std::vector<Factor>& clusters) {
  set_sandwich(fit, data, clusters);
  fit.bse = compute_standard_errors(fit, view(fit.loadings));
  for (Index j = 0; j < fit.params.size(); ++j) {
    fit.aliased.push_back(fit.get_rank() == 0 || fit.loadings.row(j).isZero(0));
    if (fit.aliased.back()) fit.params[j] = fit.bse[j] = undefined;
  }
  const Range slopes{0, fit.count_slopes()};
  Vector<Real> magnitudes(slopes.size);
  for (Index k = 0; k < slopes.size; ++k) magnitudes[k] = std::sqrt(std::abs(fit.sandwich(k, k)));
  fit.fvalue = compute_wald_statistic(fit, fit.basis_coef, view(fit.sandwich, slopes, slopes), magnitudes);
}

/// Completes an initialized `fit` of a `sample` without fixed effects. The offset is ignored.
template <class Real = double>
void solve_with_inference(OlsFit& fit, const Sample& sample) {
  set_parameters(fit, solve_with_intercept(fit, sample.data));
  set_inference(fit, sample.data, sample.clusters);
}

/// A fit that does not identify its rows, for internal regressions.
template <class Real = double>
OlsFit fit_least_squares(const Dataset& data, const OlsOptions& options) {
  const Sample sample = make_sample(data, options);
  OlsFit fit = initialize_fit(sample, options);
  solve_with_inference(fit, sample);
  return fit;
}

template <class Real = double>
OlsFit fit_ols(const Dataset& data, const OlsOptions& options) {
  OlsFit fit = fit_least_squares(data, options);
  fit.sample.values_hash = hash_values(data);
  return fit;
}

#ifdef REGRESS_COMPILED
extern template void solve_with_inference(OlsFit&, const Sample&);
#endif

}  // namespace regress::detail
