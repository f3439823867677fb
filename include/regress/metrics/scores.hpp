#pragma once

#include <string_view>
#include <vector>

#include "regress/core/option_checks.hpp"
#include "regress/metrics/metric.hpp"
#include "regress/statistics/r2.hpp"

namespace regress {
namespace detail {

struct R2 {
  static constexpr std::string_view name = "r2_score";
  static constexpr bool is_score = true;
  static constexpr bool needs_variance = true;

  template <class Real = double>
  static Vec per_target(const Comparison& data) {
    return compute_r2_per_target(data);
  }
};

struct ExplainedVariance {
  static constexpr std::string_view name = "explained_variance_score";
  static constexpr bool is_score = true;
  static constexpr bool needs_variance = true;

  template <class Real = double>
  static Vec per_target(const Comparison& data) {
    return compare_targets<Variances>(data,
                                      [](const auto& truth, const auto& prediction, const auto& weights) {
                                        return Variances{compute_mean_variance(truth, weights),
                                                         compute_mean_variance(truth - prediction, weights)};
                                      });
  }

  struct Variances {
    MeanVariance truth;
    MeanVariance errors;

    void merge(const Variances& other) {
      truth.merge(other.truth);
      errors.merge(other.errors);
    }

    bool is_finite() const { return truth.is_finite() && errors.is_finite(); }
    double score() const { return compute_explained_fraction(errors.squares, truth.squares); }
  };
};

/// The type of `adjusted_r2_score`: a `Metric` with one more argument.
struct AdjustedR2 {
  static constexpr std::string_view name = "adjusted_r2_score";

  template <class Truth = std::vector<double>, class Prediction = std::vector<double>, class WData = Weights>
  double operator()(const Truth& y_true, const Prediction& y_pred, Index n_features,
                    const WData& sample_weight = {}) const {
    return per_target(y_true, y_pred, n_features, sample_weight).mean();
  }

  template <class Truth = std::vector<double>, class Prediction = std::vector<double>, class WData = Weights>
  Vec per_target(const Truth& y_true, const Prediction& y_pred, Index n_features,
                 const WData& sample_weight = {}) const {
    const ErrorContext context{name};
    require_non_negative(context, "n_features", n_features);
    const ComparisonInput input(context, y_true, y_pred, sample_weight);
    const Comparison data = *input;
    const double sample_count = TileWeights<>(data.weights, {0, data.truth.rows()}).total();
    const double degrees_of_freedom = sample_count - static_cast<double>(n_features) - 1;
    if (degrees_of_freedom <= 0) {
      fail(context, "n_features is ", n_features, " but ",
           data.weights ? "sample_weight sums to " : "the row count is ", sample_count,
           ", which must exceed n_features + 1");
    }
    Vec scores = compute_r2_per_target(data);
    for (double& score : scores) score = 1 - (1 - score) * (sample_count - 1) / degrees_of_freedom;
    return scores;
  }
};

}  // namespace detail

/// The coefficient of determination: 1 - sum (y_true - y_pred)^2 / sum (y_true - mean)^2. It is 1 at best and
/// 0 for predicting the mean. A constant `y_true` scores 1 if it is predicted exactly, and otherwise 0.
inline constexpr Metric<detail::R2> r2_score;

/// 1 - variance(y_true - y_pred) / variance(y_true). Unlike R2, it ignores a constant bias.
inline constexpr Metric<detail::ExplainedVariance> explained_variance_score;

/// `adjusted_r2_score(y_true, y_pred, n_features[, sample_weight])` is 1 - (1 - R2) (n - 1) / (n - n_features
/// - 1), where n is the number of rows, or their total weight.
inline constexpr detail::AdjustedR2 adjusted_r2_score;

}  // namespace regress
