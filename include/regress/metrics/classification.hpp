#pragma once

#include <algorithm>
#include <array>
#include <cmath>
#include <cstddef>
#include <string_view>
#include <vector>

#include "regress/metrics/detail/row_losses.hpp"
#include "regress/statistics/order_statistics.hpp"

namespace regress {
namespace detail {

struct LogLoss {
  static constexpr std::string_view name = "log_loss";
  static constexpr MetricInput input = MetricInput::probability;

  template <class Real = double>
  static Vec per_target(const Comparison& data) {
    return average_losses(data, [](const ComparedRow& row) {
      row.require_truth(row.truth >= 0 && row.truth <= 1, "between 0 and 1");
      row.require_prediction(row.prediction >= 0 && row.prediction <= 1, "a probability, between 0 and 1");
      const double probability = std::clamp(row.prediction, machine_epsilon, 1 - machine_epsilon);
      return -(row.truth > 0 ? row.truth * std::log(probability) : 0) -
             (row.truth < 1 ? (1 - row.truth) * std::log1p(-probability) : 0);
    });
  }
};

struct Accuracy {
  static constexpr std::string_view name = "accuracy_score";
  static constexpr bool is_score = true;

  template <class Real = double>
  static Vec per_target(const Comparison& data) {
    // The error rate is summed, so that a perfect prediction scores exactly 1 under any weights.
    Vec scores = average_losses(data, [](const ComparedRow& row) {
      row.require_truth(row.truth == std::floor(row.truth), "a class label, which is an integer");
      row.require_prediction(row.prediction == std::floor(row.prediction),
                             "a class label, which is an integer");
      return row.truth == row.prediction ? 0.0 : 1.0;
    });
    for (double& score : scores) score = std::max(1 - score, 0.0);
    return scores;
  }
};

/// The weighted fraction of the pairs of a negative and a positive row in which the latter has the higher
/// value. A tie counts half. Both lists are ascending.
inline double compute_concordance(const std::vector<WeightedValue>& negatives,
                                  const std::vector<WeightedValue>& positives) {
  double negative_weight = 0;
  for (const WeightedValue& entry : negatives) negative_weight += entry.weight;
  double positive_weight = 0;
  double concordant_weight = 0;
  double weight_below = 0;
  double weight_not_above = 0;
  auto below = negatives.begin();
  auto not_above = negatives.begin();
  for (const WeightedValue& entry : positives) {
    for (; below != negatives.end() && below->value < entry.value; ++below) weight_below += below->weight;
    for (; not_above != negatives.end() && not_above->value <= entry.value; ++not_above)
      weight_not_above += not_above->weight;
    concordant_weight += entry.weight * ((weight_below / 2 + weight_not_above / 2) / negative_weight);
    positive_weight += entry.weight;
  }
  return concordant_weight / positive_weight;
}

struct RocAuc {
  static constexpr std::string_view name = "roc_auc_score";
  static constexpr bool is_score = true;
  static constexpr MetricInput input = MetricInput::decision_value;

  template <class Real = double>
  static Vec per_target(const Comparison& data) {
    Vector<Real> areas(data.truth.cols());
    for (Index j = 0; j < areas.size(); ++j) {
      std::array<std::vector<WeightedValue>, 2> classes;
      Scratch scratch;
      for_each_chunk({0, data.truth.rows()}, choose_tile_rows(1), scratch, [&](Range rows, Scratch&) {
        visit_compared_rows(data, rows, j, scratch, [&](const ComparedRow& row) {
          row.require_truth(row.truth == 0 || row.truth == 1, "0 or 1");
          classes[static_cast<std::size_t>(row.truth)].push_back({row.prediction, data.weights[row.row]});
        });
      });
      if (classes[0].empty() || classes[1].empty()) {
        fail(data.context, data.truth_name, " has no row of class ", classes[0].empty() ? 0 : 1,
             " with a positive weight, so the area is undefined");
      }
      parallel_for(2, should_parallelize(20 * static_cast<double>(data.truth.rows())),
                   [&](Index k) { std::sort(SignedSpan(classes)[k].begin(), SignedSpan(classes)[k].end()); });
      areas[j] = compute_concordance(classes[0], classes[1]);
    }
    return areas;
  }
};

}  // namespace detail

/// The mean of -y_true log(p) - (1 - y_true) log(1 - p). `y_pred` is p, the probability of class 1, or the
/// two columns of `predict_proba`. It is clipped to [2^-52, 1 - 2^-52].
inline constexpr Metric<detail::LogLoss> log_loss;

/// The area under the ROC curve: the probability that a row of class 1 has a higher `y_pred` than one of
/// class 0. Ties count half. `y_pred` is any value that increases with class 1, or the two columns of
/// `predict_proba`.
inline constexpr Metric<detail::RocAuc> roc_auc_score;

/// The fraction of the rows whose predicted class is the true one.
inline constexpr Metric<detail::Accuracy> accuracy_score;

}  // namespace regress
