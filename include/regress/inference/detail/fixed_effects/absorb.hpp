#pragma once

#include <algorithm>
#include <vector>

#include "regress/inference/detail/fit_ols.hpp"
#include "regress/inference/detail/fixed_effects/connectivity.hpp"
#include "regress/inference/detail/fixed_effects/within_data.hpp"

namespace regress::detail::fixed_effects {

/// Counts the levels and parameters of the fixed effects of `sample`.
template <class Real = double>
FixedEffects count_fixed_effects(const Sample& sample) {
  const Index row_count = sample.data.X.rows();
  FixedEffects result;
  Indices level_counts;
  std::vector<Factor> nonnested;
  Indices nonnested_level_counts;
  for (const Factor& factor : sample.absorbed) {
    level_counts.push_back(count_used_levels(factor, row_count));
    result.factors.push_back({.used_level_count = level_counts.back()});
    const auto is_outer = [&](const Factor& clusters) { return is_nested_in(factor, clusters, row_count); };
    if (sample.clusters.empty() || std::ranges::any_of(sample.clusters, is_outer)) continue;
    nonnested.push_back(factor);
    nonnested_level_counts.push_back(level_counts.back());
  }
  result.parameter_count = count_parameters(sample.absorbed, level_counts, row_count);
  result.nonnested_parameter_count = std::clamp<Index>(
      count_parameters(nonnested, nonnested_level_counts, row_count), 1, result.parameter_count);
  return result;
}

/// Completes an initialized `fit` of a `sample` with fixed effects. `within` holds its X. The offset is
/// ignored.
template <class Real = double>
void solve_absorbed(OlsFit& fit, const Sample& sample, WithinData<Real>& within) {
  const Dataset& data = sample.data;
  const Cov type = fit.options.cov_type;
  if (type == Cov::hc2 || type == Cov::hc3) {
    fail(data.context, "cov_type ", type == Cov::hc2 ? "hc2" : "hc3",
         " needs leverages, which absorbed fixed effects do not provide; use hc1 or cluster");
  }
  fit.options.fit_intercept = false;
  fit.absorbed = count_fixed_effects(sample);
  within.set_target(data.Y);
  fit.absorbed.total_norm =
      compute_column_mean_variances(data.context, "y", data.Y, data.weights)[0].squares.sqrt();
  const Dataset transformed = within.remove_effects(data.weights);
  solve_ols(fit, transformed);
  set_parameters(fit, Intercept<Vector<Real>>{});
  set_inference(fit, transformed, sample.clusters);
  for (std::size_t k = 0; k < sample.absorbed.size(); ++k)
    fit.absorbed.factors[k].effects = within.compute_effects(k, fit.coef);
}

}  // namespace regress::detail::fixed_effects
