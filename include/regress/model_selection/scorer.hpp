#pragma once

#include <concepts>
#include <functional>
#include <type_traits>
#include <utility>

#include "regress/metrics/metrics.hpp"
#include "regress/model_selection/scoring.hpp"

namespace regress {

/// Scores the predictions for the test rows of a fold. Larger is better. It is constructed from a `Scoring`,
/// from one of the library's metrics, or from a thread-safe function `(y_true, y_pred[, sample_weight])` of
/// `Vec`s.
class Scorer {
 public:
  template <std::same_as<Scoring> Choice = Scoring>
  Scorer(Choice scoring = Scoring::r2) : Scorer(make_named_scorer<Choice>(scoring)) {}

  /// A metric that measures error is negated.
  template <class Rule>
  Scorer(Metric<Rule> metric)
      : needs_variance_(requires { requires Rule::needs_variance; }),
        input_(detail::get_metric_input<Rule>()),
        score_([metric](const Vec& truth, const Vec& prediction, detail::Weights weights) {
          constexpr bool is_score = requires { requires Rule::is_score; };
          return (is_score ? 1 : -1) * metric(truth, prediction, weights);
        }) {}

  template <class Rule>
  Scorer(ParameterizedMetric<Rule> metric) : Scorer(Metric<Rule>(metric)) {}

  template <class Function>
    requires std::invocable<const Function&, const Vec&, const Vec&> ||
             std::invocable<const Function&, const Vec&, const Vec&, const Vec&>
  Scorer(Function function)
      : score_([function = std::move(function)](const Vec& truth, const Vec& prediction,
                                                detail::Weights weights) {
          return call_function(function, truth, prediction, weights);
        }) {}

  /// Which output of a classifier `compute_score` takes.
  detail::MetricInput get_input() const { return input_; }

  /// The score. Throws if it is undefined or not finite.
  double compute_score(detail::ErrorContext context, const Vec& truth, const Vec& prediction,
                       detail::Weights weights) const {
    if (needs_variance_ && truth.size() == 1) {
      detail::fail(context,
                   "R2, D2 and explained variance need at least 2 test rows, but there is 1; score with "
                   "Scoring::neg_mean_squared_error");
    }
    const double score = score_(truth, prediction, weights);
    if (!detail::is_finite(score))
      detail::fail(context, "the score is ", detail::non_finite_name(score), " but must be finite");
    return score;
  }

 private:
  template <class Choice>
  static Scorer make_named_scorer(Choice scoring) {
    switch (scoring) {
      case Choice::r2:
        return r2_score;
      case Choice::explained_variance:
        return explained_variance_score;
      case Choice::neg_mean_squared_error:
        return mean_squared_error;
      case Choice::neg_root_mean_squared_error:
        return root_mean_squared_error;
      case Choice::neg_mean_absolute_error:
        return mean_absolute_error;
      case Choice::neg_mean_absolute_percentage_error:
        return mean_absolute_percentage_error;
      case Choice::neg_median_absolute_error:
        return median_absolute_error;
      case Choice::neg_max_error:
        return max_error;
      case Choice::neg_mean_poisson_deviance:
        return mean_poisson_deviance;
      case Choice::neg_mean_gamma_deviance:
        return mean_gamma_deviance;
      case Choice::neg_log_loss:
        return log_loss;
      case Choice::roc_auc:
        return roc_auc_score;
      case Choice::accuracy:
        return accuracy_score;
    }
    detail::fail({"Scorer"}, "scoring is ", static_cast<int>(scoring), " but must be a value of Scoring");
  }

  template <class Function, class Values>
  static double call_function(const Function& function, const Values& truth, const Values& prediction,
                              detail::Weights weights) {
    if constexpr (std::invocable<const Function&, const Vec&, const Vec&>) {
      if (!weights) return static_cast<double>(function(truth, prediction));
    }
    if constexpr (std::invocable<const Function&, const Vec&, const Vec&, const Vec&>) {
      Values w = Values::Ones(truth.size());
      if (weights) w = Eigen::Map<const Values>(weights.data, truth.size());
      return static_cast<double>(function(truth, prediction, std::as_const(w)));
    } else {
      detail::fail({"Scorer"},
                   "sample_weight is given, but the function does not take (y_true, y_pred, sample_weight)");
    }
  }

  bool needs_variance_ = false;
  detail::MetricInput input_ = detail::MetricInput::prediction;
  std::function<double(const Vec&, const Vec&, detail::Weights)> score_;
};

}  // namespace regress
