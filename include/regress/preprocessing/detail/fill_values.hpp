#pragma once

#include <vector>

#include "regress/core/key_index.hpp"
#include "regress/statistics/order_statistics.hpp"

// Statistics of values with frequency weights.
namespace regress::detail {

/// At least one value, each with a positive weight.
using WeightedValues = std::vector<WeightedValue>;

inline double sum_weights(const WeightedValues& values) {
  double total = 0;
  for (const auto& [value, weight] : values) total += weight;
  return total;
}

/// The second pass corrects the rounding error of the first.
inline double compute_weighted_mean(const WeightedValues& values) {
  const double total = sum_weights(values);
  double mean = 0;
  for (int pass = 0; pass < 2; ++pass) {
    double half_shift = 0;  // Halves cannot overflow.
    for (const auto& [value, weight] : values) half_shift += weight / total * (value / 2 - mean / 2);
    mean += 2 * half_shift;
  }
  return mean;
}

/// The smallest of the values with the largest total weight.
template <class Real = double>
double compute_weighted_mode(const WeightedValues& values) {
  WeightedCounter<Real> counter;
  for (const auto& [value, weight] : values) counter.add(value, weight);
  WeightedValue best{0, 0};
  for (const auto& [value, weight] : counter.entries()) {
    if (weight > best.weight || (weight == best.weight && value < best.value)) best = {value, weight};
  }
  return best.value;
}

}  // namespace regress::detail
