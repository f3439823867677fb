#pragma once

#include <algorithm>
#include <cmath>
#include <cstddef>
#include <limits>
#include <numeric>
#include <utility>
#include <vector>

namespace regress::detail {

/// Partitions two or more values, none of them NaN, and returns the partition point: no earlier value exceeds
/// a later one. Each side has at least 1/32 of the values, so repeated selection takes linear time.
template <class Value>
Value* partition_balanced(Value* first, Value* last) {
  const std::ptrdiff_t size = last - first;
  if (size >= 32) {
    const Value a = first[size / 4];
    const Value b = first[size / 2];
    const Value pivot = std::max(std::min(a, b), std::min(std::max(a, b), last[-size / 4]));
    // Branch-free, because the branches of `std::partition` are unpredictable.
    Value* split = first;
    for (Value* next = first; next != last; ++next) {
      const bool is_below = *next < pivot;
      std::swap(*next, *split);
      split += is_below ? 1 : 0;
    }
    if (std::min(split - first, last - split) >= size / 32) return split;
  }
  std::nth_element(first, first + size / 2, last);
  return first + size / 2;
}

/// The quantile `fraction` of `values`, with linear interpolation. Reorders `values`.
template <class Value>
Value quantile(std::vector<Value>& values, double fraction) {
  const double position = fraction * static_cast<double>(values.size() - 1);
  Value* const lower = values.data() + static_cast<std::size_t>(position);
  Value* const end = values.data() + values.size();
  for (Value *first = values.data(), *last = end; last - first > 1;) {
    Value* const split = partition_balanced(first, last);
    (lower < split ? last : first) = split;
  }
  const double interpolation_weight = position - std::floor(position);
  return interpolation_weight == 0
             ? *lower
             : std::lerp(*lower, *std::min_element(lower + 1, end), interpolation_weight);
}

struct WeightedValue {
  double value;
  double weight;

  bool operator<(const WeightedValue& other) const { return value < other.value; }
};

/// The minimizer of the weighted pinball loss at `fraction`, or the midpoint of the minimizers. `values` are
/// `WeightedValue`s with positive weights, and are reordered.
template <class Entry>
double compute_weighted_quantile(std::vector<Entry>& values, double fraction) {
  const auto add = [](double sum, const Entry& entry) { return sum + entry.weight; };
  const double target_weight = std::accumulate(values.begin(), values.end(), 0.0, add) * fraction;
  // The tolerance for rounding in the sums, so that ten weights of 0.1 give the same median as ten of 1.
  const double tolerance =
      target_weight * std::numeric_limits<double>::epsilon() * static_cast<double>(values.size());

  // Select the first value at which the cumulative weight reaches `target_weight`.
  Entry* first = values.data();
  Entry* const end = first + values.size();
  double weight_below = 0;
  for (Entry* last = end; last - first > 1;) {
    Entry* const split = partition_balanced(first, last);
    const double cumulative_weight = std::accumulate(first, split, weight_below, add);
    if (cumulative_weight >= target_weight - tolerance) {
      last = split;
    } else {
      first = split;
      weight_below = cumulative_weight;
    }
  }
  if (weight_below + first->weight > target_weight + tolerance || first + 1 == end) return first->value;
  return std::midpoint(first->value, std::min_element(first + 1, end)->value);
}

template <class Entry>
double weighted_median(std::vector<Entry> values) {
  return compute_weighted_quantile(values, 0.5);
}

}  // namespace regress::detail
