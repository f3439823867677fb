#pragma once

#include <span>

#include "regress/core/types.hpp"
#include "regress/statistics/order_statistics.hpp"

namespace regress::detail::quantile_regression {

/// The step along an edge at which the residual of `row` changes sign, and the slope of the loss rises by
/// `slope_change`.
struct Breakpoint {
  double step;
  double slope_change;
  Index row;

  bool operator<(const Breakpoint& other) const { return step < other.step; }
};

/// Finds the minimum of the loss along an edge whose initial slope is -`descent`, in linear time. It reorders
/// `breakpoints` and returns those up to the minimum, which is the last one; or none, if the slope stays
/// negative.
template <class Entry>
std::span<const Entry> select_breakpoints(std::span<Entry> breakpoints, double descent) {
  Entry* first = breakpoints.data();
  Entry* last = first + breakpoints.size();
  const auto sum_changes = [](const Entry* next, const Entry* end) {
    double sum = 0;
    for (; next != end; ++next) sum += next->slope_change;
    return sum;
  };
  if (sum_changes(first, last) < descent) return {};
  while (last - first > 1) {
    Entry* const split = partition_balanced(first, last);
    const double change = sum_changes(first, split);
    if (change >= descent) {
      last = split;
    } else {
      first = split;
      descent -= change;
    }
  }
  return {breakpoints.data(), last};
}

}  // namespace regress::detail::quantile_regression
