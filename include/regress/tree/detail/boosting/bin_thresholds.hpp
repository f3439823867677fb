#pragma once

#include <algorithm>
#include <cmath>
#include <cstdint>
#include <limits>
#include <span>
#include <vector>

#include "regress/statistics/order_statistics.hpp"
#include "regress/tree/detail/ranking.hpp"
#include "regress/tree/tree_node.hpp"

namespace regress::detail::boosting {

/// Finds the thresholds between the bins of a numeric feature: weighted quantiles, each moved to the midpoint
/// between two distinct values. One object reuses its buffers from feature to feature.
template <class Real = double>
class ThresholdFinder {
 public:
  /// `values` and `weights` describe the same rows. NaN is ignored.
  std::vector<Real> find_thresholds(const Real* values, std::span<const Real> weights, Index max_bins) {
    collect_distinct_values(values, weights);
    std::vector<Real> thresholds;
    if (std::ssize(distinct_) <= max_bins) {
      for (std::size_t k = 0; k + 1 < distinct_.size(); ++k) thresholds.push_back(get_threshold_above(k));
      return thresholds;
    }
    thresholds = find_quantiles(max_bins, std::numeric_limits<Real>::max());
    // If a few values have most of the weight, repeated quantiles leave too few bins for the others.
    if (4 * std::ssize(thresholds) < max_bins) return find_quantiles(max_bins, compute_bin_weight(max_bins));
    return thresholds;
  }

 private:
  Real get_threshold_above(std::size_t k) const {
    return compute_threshold(distinct_[k].value, distinct_[k + 1].value);
  }

  /// The distinct quantiles at multiples of 1 / `bin_count`, with each value's weight limited to
  /// `max_weight`.
  std::vector<Real> find_quantiles(Index bin_count, Real max_weight) const {
    Real total_weight = 0;
    for (const WeightedValue& entry : distinct_) total_weight += std::min(entry.weight, max_weight);
    // The tolerance keeps the rounding of the sums from moving a quantile that falls between two values.
    const Real bin_weight = total_weight / static_cast<Real>(bin_count) * (1 - 1e-10);
    std::vector<Real> thresholds;
    Real cumulative_weight = 0;
    Real next_quantile = 1;
    for (std::size_t k = 0; k + 1 < distinct_.size() && next_quantile < static_cast<Real>(bin_count); ++k) {
      cumulative_weight += std::min(distinct_[k].weight, max_weight);
      if (cumulative_weight < next_quantile * bin_weight) continue;
      thresholds.push_back(get_threshold_above(k));
      next_quantile = std::max(next_quantile, std::floor(cumulative_weight / bin_weight)) + 1;
    }
    return thresholds;
  }

  void collect_distinct_values(const Real* values, std::span<const Real> weights) {
    rows_.resize(weights.size());
    std::size_t count = 0;
    for (std::uint32_t i = 0; i < weights.size(); ++i) {
      rows_[count].row = i;
      count += is_nan(values[i]) ? 0U : 1U;
    }
    rows_.resize(count);
    distinct_.clear();
    if (count == 0) return;
    buffer_.resize(count);
    rank_rows(std::span(rows_), values, buffer_.data());
    distinct_.resize(rows_.back().rank + 1);
    for (const RankedRow entry : rows_)
      distinct_[entry.rank] = {values[entry.row], distinct_[entry.rank].weight + weights[entry.row]};
  }

  /// The weight per bin, where a value of greater weight counts as one bin.
  Real compute_bin_weight(Index max_bins) const {
    Real bin_weight = std::numeric_limits<Real>::max();
    for (Index previous_count = -1;;) {
      Index frequent_count = 0;
      Real other_weight = 0;
      for (const WeightedValue& entry : distinct_) {
        if (entry.weight > bin_weight) {
          ++frequent_count;
        } else {
          other_weight += entry.weight;
        }
      }
      if (frequent_count <= previous_count || frequent_count >= max_bins) return bin_weight;
      previous_count = frequent_count;
      bin_weight = other_weight / static_cast<Real>(max_bins - frequent_count);
    }
  }

  std::vector<RankedRow> rows_;
  std::vector<RankedRow> buffer_;
  std::vector<WeightedValue> distinct_;
};

}  // namespace regress::detail::boosting
