#pragma once

#include <cmath>
#include <limits>
#include <ostream>
#include <string>
#include <utility>

#include "regress/data/offset.hpp"
#include "regress/inference/detail/glm_fit.hpp"
#include "regress/inference/detail/result_base.hpp"
#include "regress/inference/detail/summary.hpp"

namespace regress {

/// What `fit_glm` returns. `detail::ResultBase` has the estimates, their errors and `test_hypothesis`.
template <class Fit = detail::GlmFit, class Real = double>
class BasicGlmResult : public detail::ResultBase<Fit, Real> {
  using Base = detail::ResultBase<Fit, Real>;

 public:
  using Base::Base;
  using Base::df_resid;
  using Base::nobs;
  using Base::state;

  double deviance() const { return state().deviance; }

  /// The deviance with only the offset and, if the model has one or fixed effects, an intercept.
  double null_deviance() const { return state().null_deviance; }

  /// 1 for the binomial, Poisson and negative binomial families; otherwise Pearson's statistic over
  /// `df_resid()`.
  double dispersion() const { return state().has_unit_dispersion ? 1 : std::pow(state().get_sigma(), 2); }

  /// Of the negative binomial family. It is infinite if the counts are not overdispersed, and NaN for other
  /// families.
  double theta() const {
    const detail::irls::Distribution& distribution = state().distribution;
    if (distribution.family != Family::negative_binomial) return detail::undefined;
    return distribution.inverse_theta > 0 ? 1 / distribution.inverse_theta
                                          : std::numeric_limits<double>::infinity();
  }

  /// The log-likelihood, as R defines it. It is NaN for the Tweedie family.
  double llf() const { return state().log_likelihood; }
  double aic() const { return 2 * state().count_likelihood_parameters() - 2 * llf(); }
  double bic() const { return std::log(nobs()) * state().count_likelihood_parameters() - 2 * llf(); }

  std::string summary() const {
    const Fit& fit = state();
    return detail::concat(format_heading(fit, "Generalized linear model (" + fit.describe_model() + ')'),
                          '\n', detail::format_coefficient_table(*this), '\n', format_statistics(),
                          format_notes(fit));
  }

  /// The mean of y. After a fit of a formula, `X` is a `Table`. `offset` is added to any offset of the
  /// formula.
  template <class XData = detail::BracedRows>
  Vector<Real> predict(const XData& X) const {
    return compute_means(X, nullptr);
  }

  template <class XData = detail::BracedRows>
  Vector<Real> predict(const XData& X, const Offset& offset) const {
    return compute_means(X, &offset);
  }

  /// The confidence interval of the linear predictor, mapped to the mean by the inverse link. `kind` must be
  /// `Interval::confidence`.
  template <class XData = detail::BracedRows>
  Intervals predict_interval(const XData& X, Interval kind = Interval::confidence,
                             double level = 0.95) const {
    return compute_intervals(X, kind, level, nullptr);
  }

  template <class XData = detail::BracedRows>
  Intervals predict_interval(const XData& X, Interval kind, double level, const Offset& offset) const {
    return compute_intervals(X, kind, level, &offset);
  }

  friend std::ostream& operator<<(std::ostream& out, const BasicGlmResult& result) {
    return out << result.summary();
  }

 private:
  static Vector<Real> compute_eta(detail::ErrorContext context, const detail::PredictionInput<Real>& input,
                                  const Offset* offset) {
    Vector<Real> eta = input.compute_linear_predictor();
    if (offset == nullptr) return eta;
    if (offset->values().size() != eta.size())
      fail(context, "offset has ", offset->values().size(), " values but X has ", eta.size(), " rows");
    const auto values = validate_offset(context, *offset, detail::TileSource(detail::view(eta)));
    detail::add_multiple(eta.data(), 1, values.data(), eta.size());
    return eta;
  }

  double compute_mean(double eta) const {
    return detail::is_nan(eta) ? eta : state().link.invert(eta).mean.value;
  }

  template <class XData>
  Vector<Real> compute_means(const XData& X, const Offset* offset) const {
    const detail::ErrorContext context{Base::name, "predict"};
    Vector<Real> values = compute_eta(context, {context, state(), X}, offset);
    for (double& value : values) value = compute_mean(value);
    return values;
  }

  template <class XData>
  Intervals compute_intervals(const XData& X, Interval kind, double level, const Offset* offset) const {
    const detail::ErrorContext context{Base::name, "predict_interval"};
    if (kind != Interval::confidence)
      fail(context, "kind is prediction, but a GLM has only confidence intervals for the mean");
    const double critical_value = this->compute_critical_value(context, level);
    const detail::PredictionInput<Real> input(context, state(), X);
    Intervals result{compute_eta(context, input, offset), input.compute_errors(detail::undefined), {}};
    result.upper.resize(result.lower.size());
    for (Index i = 0; i < result.lower.size(); ++i) {
      const double eta = result.prediction[i];
      const double margin = critical_value * result.lower[i];
      result.prediction[i] = compute_mean(eta);
      result.lower[i] = compute_mean(eta - margin);
      result.upper[i] = compute_mean(eta + margin);
      if (state().link.link != Link::inverse) continue;
      std::swap(result.lower[i], result.upper[i]);  // This link decreases, and has a pole at 0.
      if (margin >= std::abs(eta))
        (eta > 0 ? result.upper[i] : result.lower[i]) =
            std::copysign(std::numeric_limits<double>::infinity(), eta);
    }
    return result;
  }

  std::string format_statistics() const {
    using detail::concat;
    using detail::format_significant;
    const Fit& fit = state();
    const auto format_deviance = [](double value, double df) {
      return concat(format_significant(value, 7), " on ", format_significant(df, 15),
                    " degrees of freedom\n");
    };
    const bool has_constant = fit.options.fit_intercept || fit.has_fixed_effects();
    std::string text = concat(
        "Null deviance: ", format_deviance(null_deviance(), nobs() - (has_constant ? 1 : 0)),
        "Residual deviance: ", format_deviance(deviance(), df_resid()),
        "Dispersion: ", format_significant(dispersion(), 6), fit.has_unit_dispersion ? " (fixed)" : "");
    if (!detail::is_nan(theta()))
      text += concat(", theta: ", format_significant(theta(), 6), fit.is_theta_estimated ? "" : " (fixed)");
    return concat(text, '\n', detail::is_nan(llf()) ? "" : detail::format_likelihood(*this));
  }
};

/// It is a template so that programs which do not use it do not compile it.
using GlmResult = BasicGlmResult<>;

}  // namespace regress
