#pragma once

#include <algorithm>
#include <concepts>
#include <optional>
#include <string_view>

#include "regress/inference/detail/projection.hpp"
#include "regress/inference/detail/standard_errors.hpp"

namespace regress::detail {

/// Text, which as the first argument of `ols` or `fit_glm` is a formula.
template <class T>
concept FormulaText = std::convertible_to<const T&, std::string_view>;

/// The rows that a result predicts: a matrix, or a table to which the fitted terms are applied. A row of the
/// table with a missing value gets NaN. It must not outlive its arguments.
template <class Real = double>
class PredictionInput {
 public:
  template <class XData>
  PredictionInput(ErrorContext context, const OlsFit& fit, const XData& X) : context_(context), fit_(fit) {
    if (fit.row_count == 0) fail<NotFitted>(context, "the result is empty; assign it a fit first");
    if (!fit.terms) {
      matrix_.emplace(context, X, fit.features);
    } else if constexpr (std::same_as<XData, Table>) {
      frame_ = fit.terms->evaluate(context, X, Response::omitted);
    } else {
      fail(context, "the fit has a formula, so X must be a Table");
    }
  }

  /// X b, plus the fixed effects and the offset of the formula.
  Vector<Real> compute_linear_predictor() const {
    if (!frame_) return compute_predictions(fit_, context_, **matrix_);
    if (frame_->rows.size() == 0) return expand_rows({});
    Vector<Real> values = compute_predictions(fit_, context_, *frame_->X);
    add_multiple(values.data(), 1, frame_->offset.data(), frame_->offset.size());
    for (std::size_t k = 0; k < frame_->absorbed.size(); ++k) {
      const AbsorbedFactor& factor = fit_.absorbed.factors[k];
      const std::int32_t* const codes = frame_->absorbed[k].codes.get();
      const std::int32_t* const first_codes = frame_->absorbed[0].codes.get();
      const std::int32_t* const first_components = fit_.absorbed.factors[0].components.data();
      for (Index i = 0; i < values.size(); ++i) {
        const bool is_identified = factor.components.data()[codes[i]] == first_components[first_codes[i]];
        values[i] += is_identified ? factor.effects[codes[i]] : undefined;
      }
    }
    return expand_rows(std::move(values));
  }

  /// The standard errors of the linear predictor. One that is 0 only up to rounding becomes
  /// `degenerate_error`.
  Vector<Real> compute_errors(double degenerate_error) const {
    if (fit_.has_fixed_effects()) {
      fail(context_,
           "absorbed fixed effects have no standard errors, so there are no intervals; include the "
           "factors as terms, as in C(firm)");
    }
    if (frame_ && frame_->rows.size() == 0) return expand_rows({});
    const RowSource& X = frame_ ? *frame_->X : **matrix_;
    Vector<Real> errors(X.rows());
    parallel_tiles(X, static_cast<double>(fit_.orthonormalizer.size()), [&](Range rows, Scratch& scratch) {
      const TileOf<Real> basis = project_rows(fit_, context_, X, rows, scratch).basis;
      const Vector<Real> part = compute_standard_errors(fit_, view(basis));
      for (Index i = 0; i < rows.size; ++i) {
        // Without an intercept, the mean at a row of zeros is known to be 0, so its variance is not
        // estimated.
        const bool is_degenerate = part[i] == 0 && (fit_.get_error_scale() == 0 || !basis.row(i).isZero(0));
        errors[rows.first + i] = is_degenerate ? degenerate_error : part[i];
      }
    });
    return expand_rows(std::move(errors));
  }

 private:
  /// From the rows of the frame to those of the table.
  Vector<Real> expand_rows(Vector<Real> values) const {
    if (!frame_ || values.size() == frame_->table_row_count) return values;
    Vector<Real> expanded(frame_->table_row_count);
    std::fill_n(expanded.data(), expanded.size(), undefined);
    frame_->rows.for_each([&](Index position, Index row) { expanded[row] = values[position]; });
    return expanded;
  }

  ErrorContext context_;
  const OlsFit& fit_;
  std::optional<Input> matrix_;
  std::optional<ModelFrame> frame_;
};

}  // namespace regress::detail
