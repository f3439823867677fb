#pragma once

#include <memory>
#include <utility>

#include "regress/inference/detail/fit_glm.hpp"
#include "regress/inference/detail/fixed_effects/absorb.hpp"
#include "regress/inference/detail/fixed_effects/poisson.hpp"
#include "regress/inference/detail/frame_sample.hpp"
#include "regress/inference/glm_result.hpp"

namespace regress::detail {

template <class Real = double>
GlmFit fit_absorbed_poisson(const Sample& sample, const GlmOptions& options) {
  GlmFit fit = initialize_glm_fit<Real>(sample, options);
  fixed_effects::WithinData<Real> within(sample);
  const Vector<Real> eta = fixed_effects::PoissonSolver<Real>(fit, sample, within).solve();
  complete_glm_fit<Real>(fit, sample, eta,
                         [&](const Sample& working) { fixed_effects::solve_absorbed(fit, working, within); });
  return fit;
}

/// `fit_glm` on the `frame` of `terms`. `weights` and `options.clusters` cover all rows of the table.
template <class Real = double>
BasicGlmResult<GlmFit, Real> fit_glm_frame(ErrorContext context, std::shared_ptr<const ModelTerms> terms,
                                           const ModelFrame& frame, Weights weights,
                                           const GlmOptions& options) {
  const irls::Distribution distribution = irls::make_distribution(context, options.family, options.power);
  const Link link = irls::make_link_function(context, options.family, options.link).link;
  const bool has_fixed_effects = !frame.absorbed.empty();
  if (has_fixed_effects && (options.family != Family::poisson || link != Link::log)) {
    fail(context,
         "absorbed fixed effects require the poisson family and the log link, but the model has the ",
         irls::get_name(options.family), " family and the ", irls::get_name(link),
         " link; include the factors as terms, as in C(firm)");
  }
  // The solver would name a row by its index in the frame, not in the table.
  const auto y = materialize_unchecked<Vector<Real>>(*frame.y);
  const std::string response_name = terms->get_response_name();
  frame.rows.for_each_run({0, y.size()}, [&](Index position, Range run) {
    distribution.check_targets(context, response_name, y.data() + position, run.size, run.first);
  });

  const FrameSample<Real> sample(context, frame, weights, make_ols_options(options),
                                 has_fixed_effects ? y.data() : nullptr);
  GlmFit fit = has_fixed_effects ? fit_absorbed_poisson<Real>(*sample, options)
                                 : fit_glm_sample<Real>(*sample, options);
  sample.complete_fit(fit, std::move(terms));
  return BasicGlmResult<GlmFit, Real>(std::move(fit));
}

#ifdef REGRESS_COMPILED
extern template GlmResult fit_glm_frame(ErrorContext, std::shared_ptr<const ModelTerms>, const ModelFrame&,
                                        Weights, const GlmOptions&);
#endif

}  // namespace regress::detail
