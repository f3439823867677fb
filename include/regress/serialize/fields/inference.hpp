#pragma once

// `OlsResult` and `GlmResult`. A file holds nothing per row, so its size does not depend on the row count.

#include <array>
#include <concepts>
#include <utility>

#include "regress/inference/glm_result.hpp"
#include "regress/inference/ols_result.hpp"
#include "regress/linear/detail/glm_settings.hpp"
#include "regress/serialize/fields/estimator.hpp"
#include "regress/serialize/fields/formula.hpp"

namespace regress::detail::files {

template <std::same_as<OlsOptions> Options>
void describe_fields(Archive& archive, Options& options) {
  archive.field("fit_intercept", options.fit_intercept);
  archive.custom_field("cov_type", [&] {
    archive.enumeration(options.cov_type, {{Cov::nonrobust, "nonrobust"},
                                           {Cov::hc0, "hc0"},
                                           {Cov::hc1, "hc1"},
                                           {Cov::hc2, "hc2"},
                                           {Cov::hc3, "hc3"},
                                           {Cov::hac, "hac"},
                                           {Cov::cluster, "cluster"}});
  });
  archive.field("maxlags", options.maxlags);
  archive.custom_field("weights", [&] {
    archive.enumeration(options.weights, {{regress::Weights::precision, "precision"},
                                          {regress::Weights::frequency, "frequency"}});
  });
  archive.field("use_t", options.use_t);
}

template <std::same_as<SampleSummary> Summary>
void describe_fields(Archive& archive, Summary& sample) {
  archive.integer_field("missing_count", sample.missing_count);
  archive.integer_field("singleton_count", sample.singleton_count);
  archive.integer_field("table_row_count", sample.table_row_count);
  archive.field("rows_hash", sample.rows_hash);
  archive.field("values_hash", sample.values_hash);
}

template <std::same_as<AbsorbedFactor> FittedFactor>
void describe_fields(Archive& archive, FittedFactor& factor) {
  archive.statistic_field("effects", factor.effects);
  archive.field("components", factor.components, factor.effects.size());
  archive.integer_field("used_level_count", factor.used_level_count, 1, factor.effects.size());
}

template <std::same_as<FixedEffects> Effects>
void describe_fields(Archive& archive, Effects& absorbed) {
  archive.field("factors", absorbed.factors);
  archive.integer_field("parameter_count", absorbed.parameter_count);
  archive.field("total_norm", absorbed.total_norm);
}

/// The basis z of `OlsFit`, and the slopes.
template <class Fit>
void describe_basis(Archive& archive, Fit& fit) {
  const Index feature_count = fit.features.count;
  archive.field("total_weight", fit.total_weight);
  archive.require_positive("total_weight", std::array{fit.total_weight});
  archive.field("is_centered", fit.is_centered);
  auto center = make_copy<decltype(fit.loadings)>(view(fit.center));
  archive.matrix_field("center", center, 2);
  archive.require_size("center", center.rows(), feature_count + 1);
  fit.center.resize(feature_count + 1, 2);
  copy_tile(writable(fit.center), view(center));
  archive.field("column_norms", fit.column_norms, feature_count);
  archive.field("coef", fit.coef, feature_count);
  Index slope_count = fit.count_slopes();
  archive.integer_field("df_model", slope_count, 0, feature_count);
  archive.matrix_field("orthonormalizer", fit.orthonormalizer, slope_count);
  archive.require_size("orthonormalizer", fit.orthonormalizer.rows(), feature_count);
  archive.field("explained_norm", fit.explained_norm);
  archive.field("residual_norm", fit.residual_norm);
  archive.field("residual_noise", fit.residual_noise);
}

template <class Fit>
void describe_covariance(Archive& archive, Fit& fit) {
  const Index term_count = fit.features.count + (fit.options.fit_intercept ? 1 : 0);
  const Index rank = fit.get_rank();
  archive.statistic_field("params", fit.params, term_count);
  archive.statistic_field("bse", fit.bse, term_count);
  fit.aliased.clear();
  for (const double value : fit.params) fit.aliased.push_back(is_nan(value));
  archive.matrix_field("loadings", fit.loadings, rank);
  archive.require_size("loadings", fit.loadings.rows(), term_count);
  archive.matrix_field("sandwich", fit.sandwich, rank);
  archive.require_size("sandwich", fit.sandwich.rows(), rank);
  archive.field("sandwich_noise", fit.sandwich_noise);
  archive.statistic_field("fvalue", fit.fvalue);

  archive.indices_field("cluster_counts", fit.cluster_counts, fit.row_count + 1, 2);
  const Index dimension_count = std::ssize(fit.cluster_counts);
  archive.require(fit.options.cov_type == Cov::cluster ? dimension_count == 1 || dimension_count == 2
                                                       : dimension_count == 0,
                  "cluster_counts", " has ", dimension_count, " entries, which does not match cov_type");
  archive.field("cluster_names", fit.cluster_names);
  if (!fit.cluster_names.empty())
    archive.require_size("cluster_names", std::ssize(fit.cluster_names), dimension_count);
}

template <class Fit>
void describe_least_squares(Archive& archive, Fit& fit) {
  describe_features(archive, fit.features, 0);
  archive.integer_field("n_samples_seen", fit.row_count, 1);
  archive.field("nobs", fit.nobs);
  archive.require_positive("nobs", std::array{fit.nobs});
  archive.field("is_weighted", fit.is_weighted);
  fit.log_precision_sum = fit.sum_log_precisions();
  fit.weights = {};
  archive.field("log_precision_sum", fit.log_precision_sum);
  archive.field("sample", fit.sample);
  describe_basis(archive, fit);
  describe_covariance(archive, fit);

  archive.field("fixed_effects", fit.absorbed);
  Indices level_counts;
  for (const AbsorbedFactor& factor : fit.absorbed.factors) level_counts.push_back(factor.effects.size());
  archive.custom_field("terms",
                       [&] { describe_terms(archive, fit.terms, fit.features.count, level_counts); });
  archive.require(fit.terms || level_counts.empty(), "terms", " is null, although there are fixed effects");
}

template <std::same_as<OlsFit> Fit>
void describe_fields(Archive& archive, Fit& fit) {
  describe_least_squares(archive, fit);
}

template <std::same_as<GlmFit> Fit>
void describe_fields(Archive& archive, Fit& fit) {
  Family family = fit.distribution.family;
  Link link = fit.link.link;
  double power = fit.distribution.power;
  double inverse_theta = fit.distribution.inverse_theta;
  archive.field("family", family);
  archive.field("link", link);
  archive.field("power", power);
  archive.field("inverse_theta", inverse_theta);
  archive.require(inverse_theta == 0 || (inverse_theta > 0 && family == Family::negative_binomial),
                  "inverse_theta", " is ", inverse_theta,
                  " but must be 0, or positive for the negative_binomial family");
  archive.run_validation([&] {
    fit.distribution = irls::make_distribution({"GlmResult"}, family, power);
    fit.link = irls::make_link_function({"GlmResult"}, family, link);
  });
  fit.distribution.inverse_theta = inverse_theta;
  fit.has_unit_dispersion = fit.distribution.has_fixed_dispersion();
  archive.field("is_theta_estimated", fit.is_theta_estimated);
  archive.statistic_field("deviance", fit.deviance);
  archive.statistic_field("null_deviance", fit.null_deviance);
  archive.statistic_field("llf", fit.log_likelihood);
  describe_least_squares(archive, fit);
}

template <class Result>
  requires std::same_as<Result, OlsResult> || std::same_as<Result, GlmResult>
void describe_fields(Archive& archive, Result& result) {
  auto fit = result.state();
  if (!archive.is_loading() && fit.row_count == 0)
    fail<NotFitted>({Result::name, "save"}, "the result is empty");
  describe_type(archive, Result::name);
  archive.field("options", fit.options);
  archive.field("fitted", fit);
  result = Result(std::move(fit));
}

}  // namespace regress::detail::files
