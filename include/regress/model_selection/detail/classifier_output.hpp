#pragma once

#include <type_traits>
#include <utility>

#include "regress/metrics/metric.hpp"

namespace regress::detail {

/// Whether `predict` returns classes: `Model` has `predict_proba`, or ends in models that do.
template <class Model>
constexpr bool predicts_classes() {
  if constexpr (requires(const Model& model) { model.final_step(); }) {
    return predicts_classes<std::remove_cvref_t<decltype(std::declval<const Model&>().final_step())>>();
  } else if constexpr (requires(const Model& model) { model.estimators().front(); }) {
    return predicts_classes<
        std::remove_cvref_t<decltype(std::declval<const Model&>().estimators().front())>>();
  } else {
    return requires(const Model& model, const Mat& X) { model.predict_proba(X); };
  }
}

/// The probabilities of class 1, or the decision values, with a column per target. Decision values order the
/// rows even where probabilities round to 1.
template <class Model, class Data>
Mat compute_classifier_output(ErrorContext context, const Model& model, const Data& X, MetricInput input) {
  if constexpr (requires { model.decision_function(X); }) {
    if (input == MetricInput::decision_value) return model.decision_function(X).template cast<double>();
  }
  if constexpr (requires { model.predict_proba(X); }) {
    return model.predict_proba(X).rightCols(1).template cast<double>();
  } else if constexpr (requires { model.estimators(); }) {
    Mat output(X.rows(), std::ssize(model.estimators()));
    for (Index k = 0; const auto& estimator : model.estimators())
      output.col(k++) = compute_classifier_output(context, estimator, X, input);
    return output;
  } else {
    fail(context,
         "the scorer needs probabilities, but the model has no predict_proba; score one target at a time");
  }
}

}  // namespace regress::detail
