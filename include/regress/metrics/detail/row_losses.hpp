#pragma once

#include <string>
#include <string_view>

#include "regress/metrics/metric.hpp"
#include "regress/numeric/scale_factor.hpp"

namespace regress::detail {

/// One row of one target of a `Comparison`, with finite values and a positive weight.
struct ComparedRow {
  const Comparison& data;
  Index row;
  Index target;
  double truth;
  double prediction;

  void require_truth(bool is_valid, std::string_view rule) const {
    if (!is_valid) fail_value(data.truth_name, truth, rule);
  }

  void require_prediction(bool is_valid, std::string_view rule) const {
    if (!is_valid) fail_value("y_pred", prediction, rule);
  }

  [[noreturn]] REGRESS_COLD void fail_value(std::string_view name, double value,
                                            std::string_view rule) const {
    fail(data.context, name, "(", row, data.truth.cols() > 1 ? concat(", ", target) : "", ") is ", value,
         " but must be ", rule);
  }
};

/// Calls `visit(row)` on those of `rows` that have a positive weight. Throws if a value is not finite.
template <class Visit>
void visit_compared_rows(const Comparison& data, Range rows, Index target, Scratch& scratch,
                         const Visit& visit) {
  const double* const truth = data.truth.block(rows, {target, 1}, scratch).data();
  const double* const prediction = data.prediction.block(rows, {target, 1}, scratch).data();
  if (!all_finite(truth, rows.size) || !all_finite(prediction, rows.size)) require_finite(data);
  for (Index i = 0; i < rows.size; ++i) {
    if (data.weights[rows.first + i] > 0)
      visit(ComparedRow{data, rows.first + i, target, truth[i], prediction[i]});
  }
}

/// The weighted mean of `compute_loss(row)` for each target, for a loss that is not an Eigen expression.
template <class ComputeLoss>
Vec average_losses(const Comparison& data, const ComputeLoss& compute_loss) {
  const double total_weight = TileWeights<>(data.weights, {0, data.truth.rows()}).total();
  const double weight_factor = compute_scale_factor(total_weight);
  Vec means(data.truth.cols());
  for (Index j = 0; j < means.size(); ++j) {
    const auto add = [&](double& total, Range rows, Scratch& scratch) {
      double sum = 0;
      visit_compared_rows(data, rows, j, scratch, [&](const ComparedRow& row) {
        sum += data.weights[row.row] * weight_factor * compute_loss(row);
      });
      total += sum;
    };
    means[j] = reduce_tiles(data.truth, 20, 0.0, add, [](double& total, double sum) { total += sum; }) /
               (total_weight * weight_factor);
    if (!is_finite(means[j]))
      fail(data.context, "the loss overflows; scale ", data.truth_name, " and y_pred");
  }
  return means;
}

}  // namespace regress::detail
