#pragma once

#include <string_view>
#include <vector>

#include "regress/statistics/mean_variance.hpp"

namespace regress::detail {

/// True and predicted values of the same shape, with one column per target. The values are not validated.
struct Comparison {
  ErrorContext context;
  const RowSource& truth;
  const RowSource& prediction;
  Weights weights = {};
  std::string_view truth_name = "y_true";
};

inline void require_finite(const Comparison& data) {
  require_finite(data.context, data.truth_name, data.truth);
  require_finite(data.context, "y_pred", data.prediction);
}

/// One score per target, in one parallel pass. `compute_sum(truth, prediction, weights)` reduces a column of
/// a tile to a `Sum`, which has `merge(other)`, `is_finite()` and `score()`.
template <class Sum, class ComputeSum>
Vec compare_targets(const Comparison& data, const ComputeSum& compute_sum) {
  const SignedVector<Sum> sums = reduce_columns<Sum>(data.truth, [&](Range rows, Scratch& scratch) {
    return [&compute_sum, truth = data.truth.tile(rows, scratch),
            prediction = data.prediction.tile(rows, scratch), weights = TileWeights<>(data.weights, rows)](
               Index j) { return compute_sum(map_column(truth, j), map_column(prediction, j), weights); };
  });
  Vec scores(data.truth.cols());
  for (Index j = 0; j < scores.size(); ++j) {
    if (!sums[j].is_finite()) {
      require_finite(data);
      fail(data.context, "the errors of y_pred overflow; scale ", data.truth_name, " and y_pred down");
    }
    scores[j] = sums[j].score();
  }
  return scores;
}

}  // namespace regress::detail
