#pragma once

#include <memory>
#include <string_view>

#include "regress/formula/detail/fitted_terms.hpp"
#include "regress/formula/detail/model_compiler.hpp"

namespace regress::detail {

/// The validated arguments of a formula fit. It must not outlive them.
template <class Real = double>
class FormulaInput {
 public:
  template <class WData>
  FormulaInput(ErrorContext context, std::string_view text, const Table& table, const WData& sample_weight)
      : formula_{context, text},
        table_(table),
        schema_(table.rows(), table.cols()),
        size_check_(context, "table", schema_),
        weights_(context, sample_weight, schema_, "table") {}

  const RowSource& get_schema() const { return schema_; }

  /// Returns `fit_frame(context, terms, frame, weights, options)`. Knots, centers and scales use the weights
  /// only if they are `frequency_weights`, since R's ignore them.
  template <class Options, class FitFrame>
  auto fit(Options options, bool frequency_weights, const FitFrame& fit_frame) const {
    formula::Model<Real> model =
        formula::compile_model<Real>(formula_, table_.names(), formula::ModelUse::regression);
    options.fit_intercept = model.has_intercept =
        !model.absorbed.empty() || (model.has_intercept && options.fit_intercept);
    const auto fit_rows = [&](formula::MissingRows policy) {
      const auto terms = std::make_shared<formula::FittedTerms<Real>>(model);
      ModelFrame frame =
          terms->fit(formula_.context, table_, frequency_weights ? *weights_ : Weights{}, policy);
      return fit_frame(formula_.context, terms, frame, *weights_, options);
    };
    // A search for missing values would cost as much as a small fit, which finds them anyway. A fit with
    // absorbed factors does not, because it skips singletons.
    if (model.absorbed.empty() && table_.rows() > formula::missing_probe_size) {
      try {
        return fit_rows(formula::MissingRows::probe);
      } catch (const InvalidArgument&) {
        return fit_rows(formula::MissingRows::drop);
      }
    }
    return fit_rows(formula::MissingRows::drop);
  }

 private:
  formula::SourceText formula_;
  const Table& table_;
  ZeroSource schema_;
  Input size_check_;
  WeightsInput weights_;
};

}  // namespace regress::detail
