#pragma once

#include <initializer_list>
#include <span>
#include <vector>

#include "regress/inference/detail/fit_glm.hpp"
#include "regress/inference/glm_result.hpp"

namespace regress {

namespace detail {

template <class Real = double>
BasicGlmResult<GlmFit, Real> fit_glm_data(const Dataset& data, const Offset* offset,
                                          const GlmOptions& options) {
  const auto offset_values =
      offset != nullptr ? validate_offset(data.context, *offset, data.X) : std::span<const double>();
  return BasicGlmResult<GlmFit, Real>(
      fit_glm_sample<Real>(make_sample(data, options, offset_values), options));
}

}  // namespace detail

/// A generalized linear model with standard errors, tests and intervals, like R's `glm`.
///
/// It maximizes the likelihood with the solver of `GeneralizedLinearRegressor`, then computes the Fisher
/// information at the optimum in one more pass, with the code of `ols`. Among dependent columns it keeps the
/// earlier ones. A weight is the precision of its row, such as a number of binomial trials, and a row of
/// weight 0 is no observation. Separation throws a `ConvergenceError` that names the terms.
template <class XData = detail::BracedRows, class YData = std::vector<double>>
  requires(!detail::FormulaText<XData>)
GlmResult fit_glm(const XData& X, const YData& y, const GlmOptions& options = {}) {
  return detail::fit_glm_data(*detail::DatasetInput({"fit_glm"}, X, y, detail::Weights{}), nullptr, options);
}

template <class XData = detail::BracedRows, class YData = std::vector<double>,
          std::same_as<Offset> OffsetType>
  requires(!detail::FormulaText<XData>)
GlmResult fit_glm(const XData& X, const YData& y, const OffsetType& offset, const GlmOptions& options = {}) {
  return detail::fit_glm_data(*detail::DatasetInput({"fit_glm"}, X, y, detail::Weights{}), &offset, options);
}

template <class XData = detail::BracedRows, class YData = std::vector<double>,
          detail::WeightData WData = std::vector<double>>
  requires(!detail::FormulaText<XData>)
GlmResult fit_glm(const XData& X, const YData& y, const WData& sample_weight, const GlmOptions& options) {
  return detail::fit_glm_data(*detail::DatasetInput({"fit_glm"}, X, y, sample_weight), nullptr, options);
}

template <class XData = detail::BracedRows, class YData = std::vector<double>, detail::WeightData WData>
  requires(!detail::FormulaText<XData>)
GlmResult fit_glm(const XData& X, const YData& y, const WData& sample_weight) {
  return fit_glm(X, y, sample_weight, GlmOptions{});
}

template <class XData = detail::BracedRows, class YData = std::vector<double>,
          detail::WeightData WData = std::vector<double>, std::same_as<Offset> OffsetType>
  requires(!detail::FormulaText<XData>)
GlmResult fit_glm(const XData& X, const YData& y, const WData& sample_weight, const OffsetType& offset,
                  const GlmOptions& options = {}) {
  return detail::fit_glm_data(*detail::DatasetInput({"fit_glm"}, X, y, sample_weight), &offset, options);
}

/// Braced weights, as for `ols`. Empty braces also select this overload, and mean the default options.
template <class XData = detail::BracedRows, class YData = std::vector<double>>
  requires(!detail::FormulaText<XData>)
GlmResult fit_glm(const XData& X, const YData& y, std::initializer_list<double> sample_weight) {
  return sample_weight.size() == 0 ? fit_glm(X, y) : fit_glm(X, y, sample_weight, GlmOptions{});
}

}  // namespace regress
