#pragma once

#include <algorithm>
#include <cmath>

#include "regress/inference/glm_result.hpp"
#include "regress/inference/ols_result.hpp"

namespace regress {

namespace detail {

inline constexpr ErrorContext comparison_context{"compare_nested_models"};

/// Returns the number of restrictions. Throws unless both fits have the same rows, y and weights.
template <class Real = double>
double count_restrictions(const OlsFit& restricted, const OlsFit& full) {
  const SampleSummary& first = restricted.sample;
  const SampleSummary& second = full.sample;
  const bool has_same_table = first.table_row_count == second.table_row_count;
  if (restricted.nobs != full.nobs || (has_same_table && first.rows_hash != second.rows_hash)) {
    fail(comparison_context, "the fits have different rows (", format_significant(restricted.nobs, 15),
         " and ", format_significant(full.nobs, 15),
         " observations); fit both to the same rows, for example after Table::dropna");
  }
  if (first.values_hash != second.values_hash)
    fail(comparison_context, "the fits have different rows, or differ in y or sample_weight");
  if (restricted.count_parameters() >= full.count_parameters()) {
    fail(comparison_context, "restricted has ", restricted.count_parameters(), " parameters and full has ",
         full.count_parameters(), ", but restricted must have fewer");
  }
  return static_cast<double>(full.count_parameters() - restricted.count_parameters());
}

/// Returns `improvement`, or 0 if that is negative within `tolerance`. Throws if it is more negative.
inline double check_improvement(double improvement, double tolerance) {
  if (improvement < -tolerance)
    fail(comparison_context, "restricted fits better than full, so the models are not nested");
  return std::max(improvement, 0.0);
}

}  // namespace detail

/// The classical F test of `restricted` against `full`, whatever their `cov_type`. The caller must ensure
/// that the terms of `full` span those of `restricted`.
template <class Real>
HypothesisTest compare_nested_models(const BasicOlsResult<detail::OlsFit, Real>& restricted,
                                     const BasicOlsResult<detail::OlsFit, Real>& full) {
  const detail::OlsFit& fit = full.state();
  const double count = detail::count_restrictions<Real>(restricted.state(), fit);
  if (!fit.has_residuals()) return detail::make_f_test(detail::undefined, count, full.df_resid());
  const double ratio = restricted.state().residual_norm / fit.residual_norm;
  const double improvement =
      detail::check_improvement((ratio - 1) * (ratio + 1), 1e-9 + 4 * fit.residual_noise / fit.residual_norm);
  return detail::make_f_test(improvement * full.df_resid() / count, count, full.df_resid());
}

/// The likelihood-ratio test: the change of deviance, over the dispersion of `full`. If theta is estimated,
/// each likelihood has its own.
template <class Real>
HypothesisTest compare_nested_models(const BasicGlmResult<detail::GlmFit, Real>& restricted,
                                     const BasicGlmResult<detail::GlmFit, Real>& full) {
  const detail::GlmFit& first = restricted.state();
  const detail::GlmFit& second = full.state();
  if (first.distribution.family != second.distribution.family || first.link.link != second.link.link ||
      first.distribution.power != second.distribution.power) {
    fail(detail::comparison_context, "restricted has the ", first.describe_model(), " but full has the ",
         second.describe_model());
  }
  if (first.is_theta_estimated != second.is_theta_estimated ||
      (!first.is_theta_estimated && first.distribution.inverse_theta != second.distribution.inverse_theta)) {
    fail(detail::comparison_context, "theta must be estimated in both fits, or fixed at the same value");
  }
  const double count = detail::count_restrictions<Real>(first, second);
  if (!second.has_unit_dispersion && !second.has_residuals())
    return detail::make_f_test(detail::undefined, count, detail::infinite_df);
  const double change = second.is_theta_estimated ? 2 * (full.llf() - restricted.llf())
                                                  : (first.deviance - second.deviance) / full.dispersion();
  const double improvement =
      detail::check_improvement(change, 1e-8 * (1 + second.deviance / full.dispersion()));
  return detail::make_f_test(improvement / count, count, detail::infinite_df);
}

}  // namespace regress
