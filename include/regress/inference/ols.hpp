#pragma once

#include <initializer_list>
#include <vector>

#include "regress/inference/detail/fit_ols.hpp"
#include "regress/inference/ols_result.hpp"

namespace regress {

/// Least squares with standard errors, tests and intervals.
///
/// It minimizes sum w (y - X b - intercept)^2 with the solver of `LinearRegression`. Among dependent columns
/// it keeps the earlier ones and marks the others aliased, as R does. Well-conditioned data is read once, in
/// time rows x columns^2, and a robust covariance reads it once more. A row of weight 0 is no observation.
template <class XData = detail::BracedRows, class YData = std::vector<double>,
          class WData = std::vector<double>>
  requires(!detail::FormulaText<XData>)
OlsResult ols(const XData& X, const YData& y, const WData& sample_weight, const OlsOptions& options) {
  return OlsResult(detail::fit_ols(*detail::DatasetInput({"ols"}, X, y, sample_weight), options));
}

template <class XData = detail::BracedRows, class YData = std::vector<double>>
  requires(!detail::FormulaText<XData>)
OlsResult ols(const XData& X, const YData& y, const OlsOptions& options = {}) {
  return ols(X, y, detail::Weights{}, options);
}

template <class XData = detail::BracedRows, class YData = std::vector<double>, detail::WeightData WData>
  requires(!detail::FormulaText<XData>)
OlsResult ols(const XData& X, const YData& y, const WData& sample_weight) {
  return ols(X, y, sample_weight, {});
}

/// Braced weights: `ols(x, y, {1, 1, 0})`. Empty braces also select this overload, and mean the default
/// options.
template <class XData = detail::BracedRows, class YData = std::vector<double>>
  requires(!detail::FormulaText<XData>)
OlsResult ols(const XData& X, const YData& y, std::initializer_list<double> sample_weight) {
  return sample_weight.size() == 0 ? ols(X, y) : ols(X, y, sample_weight, {});
}

}  // namespace regress
