#pragma once

#include <optional>
#include <string_view>
#include <type_traits>
#include <vector>

#include "regress/data/column_subset.hpp"
#include "regress/statistics/compare_targets.hpp"

namespace regress {
namespace detail {

/// What a metric compares with the true values, if the model is a classifier.
enum class MetricInput { prediction, probability, decision_value };

/// `Rule::input`, which is optional.
template <class Rule>
constexpr MetricInput get_metric_input() {
  if constexpr (requires { Rule::input; }) return Rule::input;
  return MetricInput::prediction;
}

/// Validates the shapes and weights of a metric's arguments. It must not outlive them.
class ComparisonInput {
 public:
  template <class Truth, class Prediction, class WData>
  ComparisonInput(ErrorContext context, const Truth& y_true, const Prediction& y_pred,
                  const WData& sample_weight, MetricInput input = MetricInput::prediction)
      : context_(context),
        truth_(context, "y_true", y_true),
        prediction_(context, "y_pred", y_pred),
        weights_(context, sample_weight, *truth_, "y_true") {
    if (input != MetricInput::prediction && truth_->cols() == 1 && prediction_->cols() == 2) {
      require_same_rows(context, "y_true", *truth_, "y_pred", *prediction_);
      positive_class_.emplace(*prediction_, Indices{1});
    } else if (truth_->rows() != prediction_->rows() || truth_->cols() != prediction_->cols()) {
      fail(context, "y_true is ", format_shape(*truth_), " but y_pred is ", format_shape(*prediction_),
           "; they must have the same shape");
    }
  }

  Comparison operator*() const {
    return {context_, *truth_, positive_class_ ? *positive_class_ : *prediction_, *weights_};
  }

 private:
  ErrorContext context_;
  Input truth_;
  Input prediction_;
  WeightsInput weights_;
  std::optional<ColumnSubset> positive_class_;  // Of the result of `predict_proba`.
};

}  // namespace detail

/// The type of `r2_score` and the other metrics, which are called like functions and passed like values.
/// `y_true` and `y_pred` are vectors, or matrices with a column per target. `Rule` has a `name` and a
/// `per_target(const detail::Comparison&)`. It may declare the constants `input`, `is_score` (larger is
/// better) and `needs_variance` (it is undefined for one row).
template <class Rule>
struct Metric {
  static constexpr std::string_view name = Rule::name;

  Rule rule = {};

  /// The metric, averaged over the targets.
  template <class Truth = std::vector<double>, class Prediction = std::vector<double>,
            class WData = detail::Weights>
    requires(!std::is_arithmetic_v<WData>)
  double operator()(const Truth& y_true, const Prediction& y_pred, const WData& sample_weight = {}) const {
    return per_target(y_true, y_pred, sample_weight).mean();
  }

  /// The metric of each target.
  template <class Truth = std::vector<double>, class Prediction = std::vector<double>,
            class WData = detail::Weights>
  Vec per_target(const Truth& y_true, const Prediction& y_pred, const WData& sample_weight = {}) const {
    return rule.per_target(
        *detail::ComparisonInput({name}, y_true, y_pred, sample_weight, detail::get_metric_input<Rule>()));
  }
};

/// A metric with a numeric parameter, which `Rule` stores in the member `parameter` with its default value.
template <class Rule>
struct ParameterizedMetric : Metric<Rule> {
  using Metric<Rule>::operator();

  /// The metric for another value of the parameter, to pass as a scorer or to call `per_target` on.
  constexpr Metric<Rule> bind(double parameter) const {
    Metric<Rule> bound;
    bound.rule.parameter = parameter;
    return bound;
  }

  template <class Truth = std::vector<double>, class Prediction = std::vector<double>, class Number,
            class WData = detail::Weights>
    requires std::is_arithmetic_v<Number>
  double operator()(const Truth& y_true, const Prediction& y_pred, const Number& parameter,
                    const WData& sample_weight = {}) const {
    return bind(static_cast<double>(parameter))(y_true, y_pred, sample_weight);
  }

  /// The same in scikit-learn's order.
  template <class Truth = std::vector<double>, class Prediction = std::vector<double>,
            class WData = detail::Weights, class Number>
    requires std::is_arithmetic_v<Number>
  double operator()(const Truth& y_true, const Prediction& y_pred, const WData& sample_weight,
                    const Number& parameter) const {
    return (*this)(y_true, y_pred, parameter, sample_weight);
  }
};

}  // namespace regress
