#pragma once

#include <utility>

#include "regress/data/stored_source.hpp"
#include "regress/inference/detail/fit_ols.hpp"
#include "regress/inference/detail/glm_likelihood.hpp"
#include "regress/inference/detail/working_data.hpp"
#include "regress/inference/glm_options.hpp"

// The steps of a GLM fit with inference.
namespace regress::detail {

/// The options of the final least-squares step.
inline OlsOptions make_ols_options(const GlmOptions& options) {
  return {.fit_intercept = options.fit_intercept,
          .cov_type = options.cov_type,
          .maxlags = options.maxlags,
          .use_t = options.use_t,
          .clusters = options.clusters};
}

template <class Real = double>
GlmFit initialize_glm_fit(const Sample& sample, const GlmOptions& options) {
  const ErrorContext context = sample.data.context;
  const bool has_theta = options.family == Family::negative_binomial;
  if (options.theta && !has_theta)
    fail(context, "theta is ", *options.theta, " but only the negative_binomial family has a theta");
  GlmFit fit{initialize_fit(sample, make_ols_options(options)),
             irls::make_distribution(context, options.family, options.power, options.theta),
             irls::make_link_function(context, options.family, options.link), has_theta && !options.theta};
  fit.has_unit_dispersion = fit.distribution.has_fixed_dispersion();
  return fit;
}

/// Completes `fit` from its optimal linear predictor `eta`. `solve(working_sample)` must run the
/// least-squares fit of the working response, which reproduces the optimum with dependent columns aliased.
/// Its Gram matrix is the Fisher information, so all covariances of `ols` apply.
template <class Real = double>
void complete_glm_fit(GlmFit& fit, const Sample& sample, const Vec& eta,
                      FunctionRef<void(const Sample&)> solve) {
  const Dataset& data = sample.data;
  WorkingData working = compute_working_data<Real>(fit, data, eta.data());
  Matrix<Real> response = make_copy<Matrix<Real>>(view(working.residuals));
  add_multiple(response.data(), 1, eta.data(), eta.size());
  add_multiple(response.data(), -1, sample.offset.data(), std::ssize(sample.offset));
  // A logarithm converts the relative error of y to an absolute one.
  const bool is_logarithmic = fit.link.link != Link::identity && fit.link.link != Link::inverse;
  const double error_scale =
      find_max_magnitude(sample.offset.data(), std::ssize(sample.offset)) + (is_logarithmic ? 4 : 0);
  const StoredSource target(std::move(response), {Rounding{data.Y.rounding(0).unit, error_scale}});

  const bool is_weighted = std::exchange(fit.is_weighted, true);
  fit.weights = std::move(working.weights);
  solve({{data.context, data.X, target, fit.weights.data()}, {}, sample.clusters, sample.absorbed});
  fit.weights = {};
  fit.is_weighted = is_weighted;

  fit.deviance = compute_deviance<Real>(fit, data, eta.data());
  fit.null_deviance =
      compute_null_deviance<Real>(fit, sample, fit.options.fit_intercept || fit.has_fixed_effects());
  fit.log_likelihood = compute_log_likelihood<Real>(fit, data);
}

/// A fit without fixed effects.
template <class Real = double>
GlmFit fit_glm_sample(const Sample& sample, const GlmOptions& options) {
  GlmFit fit = initialize_glm_fit<Real>(sample, options);
  const GlmSolution solution = solve_glm<Real>({.data = sample.data,
                                                .distribution = fit.distribution,
                                                .link = fit.link,
                                                .offset = sample.offset,
                                                .fit_intercept = options.fit_intercept,
                                                .estimate_theta = fit.is_theta_estimated});
  fit.distribution = solution.distribution;
  complete_glm_fit<Real>(fit, sample, solution.eta,
                         [&](const Sample& working) { solve_with_inference(fit, working); });
  fit.sample.values_hash = hash_values(sample.data);
  return fit;
}

#ifdef REGRESS_COMPILED
extern template GlmFit fit_glm_sample(const Sample&, const GlmOptions&);
#endif

}  // namespace regress::detail
