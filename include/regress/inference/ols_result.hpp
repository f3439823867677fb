#pragma once

#include <cmath>
#include <limits>
#include <numbers>
#include <ostream>
#include <string>
#include <vector>

#include "regress/inference/detail/result_base.hpp"
#include "regress/inference/detail/summary.hpp"
#include "regress/inference/detail/triangle.hpp"

namespace regress {

/// What `ols` returns. `detail::ResultBase` has the estimates, their errors and `test_hypothesis`.
template <class Fit = detail::OlsFit, class Real = double>
class BasicOlsResult : public detail::ResultBase<Fit, Real> {
  using Base = detail::ResultBase<Fit, Real>;

 public:
  using Base::Base;
  using Base::df_model;
  using Base::df_resid;
  using Base::nobs;
  using Base::state;

  /// About the mean of y if a combination of the terms is constant, and otherwise about zero. It includes
  /// what fixed effects explain.
  double rsquared() const {
    if (state().is_exact() || !state().has_fixed_effects()) return rsquared_within();
    return 1 - std::pow(state().residual_norm / state().absorbed.total_norm, 2);
  }

  double rsquared_adj() const {
    if (df_resid() == 0) return detail::undefined;
    const double effect_count = std::max(static_cast<double>(state().absorbed.parameter_count) - 1, 0.0);
    return rsquared() - (1 - rsquared()) * (df_model() + effect_count) / df_resid();
  }

  /// The R2 after the fixed effects are removed from X and y. Without fixed effects it is `rsquared()`.
  double rsquared_within() const {
    const Fit& fit = state();
    return fit.is_exact()
               ? 1
               : std::pow(fit.explained_norm / std::hypot(fit.explained_norm, fit.residual_norm), 2);
  }

  /// The test that every slope is 0. It uses the chosen covariance.
  double fvalue() const { return state().fvalue; }
  double f_pvalue() const {
    return detail::compute_f_tail(fvalue(), df_model(), state().get_denominator_df());
  }

  /// The weighted sum of squared residuals.
  double ssr() const { return state().residual_norm * state().residual_norm; }

  /// The residual standard error, sqrt(ssr / df_resid).
  double sigma() const { return state().get_sigma(); }

  /// The log-likelihood under normal errors. It is infinite for an exact fit.
  double llf() const {
    if (state().is_exact()) return std::numeric_limits<double>::infinity();
    const double log_variance = 2 * std::log(state().residual_norm) - std::log(nobs());
    return (state().sum_log_precisions() - nobs() * (std::log(2 * std::numbers::pi) + log_variance + 1)) / 2;
  }

  double aic() const { return 2 * static_cast<double>(state().count_parameters()) - 2 * llf(); }
  double bic() const {
    return std::log(nobs()) * static_cast<double>(state().count_parameters()) - 2 * llf();
  }

  std::string summary() const {
    const Fit& fit = state();
    return detail::concat(
        format_heading(fit, fit.is_weighted ? "Weighted least squares" : "Ordinary least squares"), '\n',
        detail::format_coefficient_table(*this), '\n', df_resid() > 0 ? format_statistics() : "",
        format_notes(fit));
  }

  /// After a fit of a formula, `X` is a `Table`.
  template <class XData = detail::BracedRows>
  Vector<Real> predict(const XData& X) const {
    return detail::PredictionInput<Real>({Base::name, "predict"}, state(), X).compute_linear_predictor();
  }

  /// `sample_weight` holds the precision weights of the new rows. A prediction interval requires them after a
  /// fit with precision weights; otherwise they default to 1. A confidence interval does not depend on them.
  template <class XData = detail::BracedRows, class WData = detail::Weights>
  Intervals predict_interval(const XData& X, Interval kind = Interval::confidence, double level = 0.95,
                             const WData& sample_weight = {}) const {
    const detail::ErrorContext context{Base::name, "predict_interval"};
    const detail::PredictionInput<Real> input(context, state(), X);
    Intervals result{input.compute_linear_predictor(), {}, {}};
    const detail::WeightsInput weights(context, sample_weight,
                                       detail::TileSource(detail::view(result.prediction)), "the prediction");
    if (kind == Interval::prediction) check_prediction_weights(context, *weights, result.prediction.size());
    set_limits(result, input, *weights, kind, this->compute_critical_value(context, level));
    return result;
  }

  friend std::ostream& operator<<(std::ostream& out, const BasicOlsResult& result) {
    return out << result.summary();
  }

 private:
  void check_prediction_weights(detail::ErrorContext context, detail::Weights weights,
                                Index row_count) const {
    if (!weights && state().is_weighted && state().options.weights == Weights::precision) {
      fail(context,
           "the fit has precision weights, so a prediction interval needs the weights of the new rows; "
           "call predict_interval(X, Interval::prediction, level, SampleWeight(w))");
    }
    for (Index i = 0; weights && i < row_count; ++i) {
      if (weights[i] == 0)
        fail(context, "sample_weight(", i, ") is 0 but must be positive for a prediction interval");
    }
  }

  void set_limits(Intervals& result, const detail::PredictionInput<Real>& input, detail::Weights weights,
                  Interval kind, double critical_value) const {
    const double noise = kind == Interval::prediction && !state().is_exact() ? sigma() : 0;
    result.lower = input.compute_errors(noise == 0 ? detail::undefined : 0);
    result.upper.resize(result.lower.size());
    for (Index i = 0; i < result.lower.size(); ++i) {
      const double row_noise = weights && noise != 0 ? noise / std::sqrt(weights[i]) : noise;
      const double margin = critical_value * detail::compute_safe_norm(&result.lower[i], 1, 1, row_noise);
      result.lower[i] = result.prediction[i] - margin;
      result.upper[i] = result.prediction[i] + margin;
    }
  }

  std::string format_statistics() const {
    using detail::concat;
    using detail::format_significant;
    const Fit& fit = state();
    std::string text =
        concat("Residual standard error: ", format_significant(sigma(), 4), " on ",
               format_significant(df_resid(), 15), " degrees of freedom\nR-squared",
               fit.is_centered || fit.has_fixed_effects() ? "" : " (uncentered)", ": ",
               format_significant(rsquared(), 4), ", adjusted: ", format_significant(rsquared_adj(), 4),
               fit.has_fixed_effects() ? ", within: " + format_significant(rsquared_within(), 4) : "", '\n');
    if (df_model() > 0)
      text += detail::format_test({fvalue(), f_pvalue(), df_model(), fit.get_denominator_df()}) + '\n';
    return text + detail::format_likelihood(*this);
  }
};

/// It is a template so that programs which do not use it do not compile it.
using OlsResult = BasicOlsResult<>;

}  // namespace regress
