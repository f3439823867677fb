#pragma once

#include <concepts>
#include <initializer_list>
#include <string_view>
#include <vector>

#include "regress/inference/detail/fit_formula.hpp"
#include "regress/inference/detail/fit_frame.hpp"
#include "regress/inference/detail/fit_glm_frame.hpp"
#include "regress/inference/glm.hpp"
#include "regress/inference/ols.hpp"

namespace regress {

/// `ols` on the terms of an R formula: `ols("log(price) ~ size * town | year", table)`. Rows with a missing
/// value in a used column are omitted. The result applies the fitted terms to later tables.
template <class WData = std::vector<double>, class Real = double>
OlsResult ols(std::string_view formula, const Table& table, const WData& sample_weight,
              const OlsOptions& options) {
  return detail::FormulaInput<Real>({"ols"}, formula, table, sample_weight)
      .fit(options, options.weights == Weights::frequency, detail::fit_ols_frame<Real>);
}

template <class Real = double>
OlsResult ols(std::string_view formula, const Table& table, const OlsOptions& options = {}) {
  return ols<detail::Weights, Real>(formula, table, {}, options);
}

template <detail::WeightData WData>
OlsResult ols(std::string_view formula, const Table& table, const WData& sample_weight) {
  return ols(formula, table, sample_weight, {});
}

/// Braced weights. Empty braces also select this overload, and mean the default options.
template <class Real = double>
OlsResult ols(std::string_view formula, const Table& table, std::initializer_list<double> sample_weight) {
  return ols<detail::Weights, Real>(
      formula, table, sample_weight.size() == 0 ? detail::Weights{} : detail::Weights(sample_weight), {});
}

/// `fit_glm` on the terms of a formula, in which `offset(log(exposure))` gives an offset. Fixed effects
/// require the Poisson family.
template <class WData = std::vector<double>, class Real = double>
  requires(!std::same_as<WData, Offset>)
GlmResult fit_glm(std::string_view formula, const Table& table, const WData& sample_weight,
                  const GlmOptions& options) {
  return detail::FormulaInput<Real>({"fit_glm"}, formula, table, sample_weight)
      .fit(options, false, detail::fit_glm_frame<Real>);
}

template <class Real = double>
GlmResult fit_glm(std::string_view formula, const Table& table, const GlmOptions& options = {}) {
  return fit_glm<detail::Weights, Real>(formula, table, {}, options);
}

template <detail::WeightData WData>
GlmResult fit_glm(std::string_view formula, const Table& table, const WData& sample_weight) {
  return fit_glm(formula, table, sample_weight, {});
}

/// `offset` has a value for each row of `table`, and is added to any offset of the formula.
template <class WData = std::vector<double>, class Real = double, std::same_as<Offset> OffsetType>
GlmResult fit_glm(std::string_view formula, const Table& table, const WData& sample_weight,
                  const OffsetType& offset, const GlmOptions& options = {}) {
  const detail::FormulaInput<Real> input({"fit_glm"}, formula, table, sample_weight);
  const double* const values = detail::validate_offset({"fit_glm"}, offset, input.get_schema()).data();
  return input.fit(options, false, [&](auto context, auto terms, auto& frame, const auto&... arguments) {
    if (frame.offset.size() == 0) frame.offset.setZero(frame.rows.size());
    frame.rows.for_each([&](Index position, Index row) { frame.offset[position] += values[row]; });
    return detail::fit_glm_frame<Real>(context, terms, frame, arguments...);
  });
}

template <class Real = double, std::same_as<Offset> OffsetType>
GlmResult fit_glm(std::string_view formula, const Table& table, const OffsetType& offset,
                  const GlmOptions& options = {}) {
  return fit_glm<detail::Weights, Real>(formula, table, {}, offset, options);
}

}  // namespace regress
