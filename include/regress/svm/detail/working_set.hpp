#pragma once

#include <algorithm>
#include <cstddef>
#include <queue>
#include <utility>

#include "regress/svm/detail/dual.hpp"

// Which variables of a dual to work on. Lists of them are in ascending order.
namespace regress::detail {

/// The most variables whose kernel matrix is held whole: 32 MiB.
inline constexpr Index most_in_memory = 2048;

/// The variables that are part of some violating pair. The others rest at zero or a bound, and mostly stay.
template <class Problem>
Indices unsettled_variables(const Problem& dual) {
  const Eigen::ArrayXd margins =
      (dual.rises() - dual.falls().minCoeff()).max(dual.rises().maxCoeff() - dual.falls());
  Indices unsettled(static_cast<std::size_t>(dual.size()));
  std::size_t count = 0;
  for (Index i = 0; i < dual.size(); ++i) {
    unsettled[count] = i;
    count += margins[i] >= 0 ? 1U : 0U;  // A branch would be mispredicted half of the time.
  }
  unsettled.resize(count);
  return unsettled;
}

/// Appends the positions of the `count` smallest `values`.
template <class Values>
void append_smallest(Indices& chosen, const Values& values, Index count) {
  std::priority_queue<std::pair<double, Index>> smallest;
  for (Index i = 0; i < count; ++i) smallest.emplace(values[i], i);
  for (Index i = count; i < values.size(); ++i) {
    if (values[i] >= smallest.top().first) continue;
    smallest.pop();
    smallest.emplace(values[i], i);
  }
  for (; !smallest.empty(); smallest.pop()) chosen.push_back(smallest.top().second);
}

/// The worst violators in each direction, and those of the `previous` set that are still free, without which
/// successive sets would undo each other's work. So the set grows with the number of free variables.
template <class Problem>
Indices working_set(const Problem& dual, const Indices& previous) {
  constexpr Index least_each = 64;
  Indices chosen;
  for (const Index i : previous) {
    if (dual.is_free(i) && std::ssize(chosen) < most_in_memory / 2) chosen.push_back(i);
  }
  const Index free = std::ssize(chosen);
  const Index each = std::min({std::max(least_each, free), (most_in_memory - free) / 2, dual.size()});
  append_smallest(chosen, -dual.rises(), each);
  append_smallest(chosen, dual.falls(), each);
  std::sort(chosen.begin(), chosen.end());
  chosen.erase(std::unique(chosen.begin(), chosen.end()), chosen.end());
  return chosen;
}

}  // namespace regress::detail
