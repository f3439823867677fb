#pragma once

#include <algorithm>
#include <cmath>
#include <limits>
#include <string_view>
#include <utility>
#include <vector>

#include "regress/data/tile_loops.hpp"
#include "regress/metrics/metric.hpp"
#include "regress/statistics/order_statistics.hpp"

namespace regress {
namespace detail {

struct ErrorInterval {
  static constexpr double extreme = std::numeric_limits<double>::max();

  double lower = 0;
  double upper = std::numeric_limits<double>::infinity();
};

/// The absolute errors in column `j` that lie within `interval`, from `rows`. The smaller ones become one
/// entry of `-extreme`, and the larger ones one of `extreme`.
template <class Real = double>
void collect_errors(const Comparison& data, Index j, Range rows, ErrorInterval interval, Scratch& scratch,
                    std::vector<WeightedValue>& errors) {
  const double* const truth = data.truth.block(rows, {j, 1}, scratch).data();
  const double* const prediction = data.prediction.block(rows, {j, 1}, scratch).data();
  if (!all_finite(truth, rows.size) || !all_finite(prediction, rows.size)) require_finite(data);
  double weight_below = 0;
  double weight_above = 0;
  for (Index i = 0; i < rows.size; ++i) {
    const double error = std::abs(truth[i] - prediction[i]);
    const double weight = data.weights[rows.first + i];
    const int is_below = error < interval.lower ? 1 : 0;
    const int is_above = error > interval.upper ? 1 : 0;
    weight_below += is_below * weight;
    weight_above += is_above * weight;
    if (is_below + is_above == 0 && weight > 0) errors.push_back({error, weight});
  }
  if (weight_below > 0) errors.push_back({-ErrorInterval::extreme, weight_below});
  if (weight_above > 0) errors.push_back({ErrorInterval::extreme, weight_above});
}

/// The weighted median of the absolute errors in column `j`. On many rows, a sample gives an interval that
/// probably contains it, and only the errors within that are stored (Floyd and Rivest 1975).
template <class Real = double>
double compute_median_error(const Comparison& data, Index j) {
  using Errors = std::vector<WeightedValue>;
  constexpr Index run_count = 512;
  constexpr Index run_length = 8;
  const auto find_median = [&](ErrorInterval interval) {
    const auto add = [&](Errors& errors, Range rows, Scratch& scratch) {
      collect_errors(data, j, rows, interval, scratch, errors);
    };
    const auto merge = [](Errors& total, const Errors& part) {
      for (const WeightedValue& entry : part) total.push_back(entry);
    };
    return weighted_median(reduce_tiles(data.truth, 10, Errors{}, add, merge, choose_tile_rows(1)));
  };
  const Index stride = data.truth.rows() / run_count;
  if (stride < 4 * run_length) return find_median({});

  Errors sample;
  Scratch scratch;
  for (Index k = 0; k < run_count; ++k, scratch.release())
    collect_errors(data, j, {k * stride, run_length}, {}, scratch, sample);
  if (sample.empty()) return find_median({});
  // An added entry with a twelfth of the weight moves the median by 4% of the weight.
  const auto find_bound = [&](double value) {
    Errors shifted = sample;
    shifted.push_back({value, 0});
    for (const WeightedValue& entry : sample) shifted.back().weight += entry.weight / 12;
    return weighted_median(std::move(shifted));
  };
  const ErrorInterval interval{find_bound(0), find_bound(ErrorInterval::extreme)};
  const double median = find_median(interval);
  return median >= interval.lower && median <= std::min(interval.upper, ErrorInterval::extreme / 4)
             ? median
             : find_median({});
}

struct MedianError {
  static constexpr std::string_view name = "median_absolute_error";

  template <class Real = double>
  static Vec per_target(const Comparison& data) {
    Vec medians(data.truth.cols());
    parallel_for(medians.size(),
                 should_parallelize(10 * static_cast<double>(data.truth.rows() * medians.size())),
                 [&](Index j) { medians[j] = compute_median_error(data, j); });
    return medians;
  }
};

struct MaxError {
  static constexpr std::string_view name = "max_error";

  template <class Real = double>
  static Vec per_target(const Comparison& data) {
    return compare_targets<Maximum>(data, [](const auto& truth, const auto& prediction, const auto& weights) {
      const auto errors = (truth - prediction).abs();
      return Maximum{weights.find_max(errors), weights.sum(errors).is_finite()};
    });
  }

  struct Maximum {
    double value = 0;
    bool is_all_finite = true;

    void merge(const Maximum& other) {
      *this = {std::max(value, other.value), is_all_finite && other.is_all_finite};
    }
    bool is_finite() const { return is_all_finite; }
    double score() const { return value; }
  };
};

}  // namespace detail

/// The median of |y_true - y_pred|, which is robust to outliers.
inline constexpr Metric<detail::MedianError> median_absolute_error;

/// The largest |y_true - y_pred| among the rows of positive weight.
inline constexpr Metric<detail::MaxError> max_error;

}  // namespace regress
