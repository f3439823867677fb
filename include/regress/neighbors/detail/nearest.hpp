#pragma once

#include <algorithm>
#include <cmath>
#include <cstddef>
#include <limits>
#include <span>
#include <utility>

#include "regress/core/types.hpp"

namespace regress::detail {

/// A metric is a sum of one `term` per column. Searches compare those sums, and `distance` finishes one.
struct Euclidean {
  static double term(double difference) { return difference * difference; }
  static double distance(double sum) { return std::sqrt(sum); }
};

struct Manhattan {
  static double term(double difference) { return std::abs(difference); }
  static double distance(double sum) { return sum; }
};

/// A training row and its metric's sum for one query. Equal sums are ordered by row.
struct Neighbor {
  double sum;
  Index row;

  bool operator<(const Neighbor& other) const { return sum != other.sum ? sum < other.sum : row < other.row; }
};

/// Keeps the nearest rows that it is offered, in a heap in the caller's memory.
class Nearest {
 public:
  /// Only rows beyond `after` count, so that a search can go on where an earlier one ended.
  explicit Nearest(std::span<Neighbor> heap, Neighbor after = {-1, 0}) : heap_(heap), after_(after) {
    std::fill(heap.begin(), heap.end(), Neighbor{std::numeric_limits<double>::max(), 0});
  }

  /// What a row has to beat.
  const Neighbor& farthest() const { return heap_.front(); }

  void offer(Neighbor neighbor) {
    if (neighbor.sum > farthest().sum || !(neighbor < farthest() && after_ < neighbor)) return;
    replace_farthest(neighbor, heap_.size());
  }

  /// Ends the search. The heap must have been offered at least as many rows as it holds.
  std::span<const Neighbor> sorted() {
    for (std::size_t size = heap_.size() - 1; size > 0; --size) {
      replace_farthest(std::exchange(heap_[size], farthest()), size);
    }
    return heap_;
  }

 private:
  /// Sinks `neighbor` into the first `size` entries, in half the steps of `pop_heap` and `push_heap`.
  void replace_farthest(Neighbor neighbor, std::size_t size) {
    std::size_t hole = 0;
    for (std::size_t child = 1; child < size; child = 2 * hole + 1) {
      if (child + 1 < size) child += heap_[child] < heap_[child + 1] ? 1U : 0U;
      if (!(neighbor < heap_[child])) break;
      heap_[hole] = heap_[child];
      hole = child;
    }
    heap_[hole] = neighbor;
  }

  std::span<Neighbor> heap_;
  Neighbor after_;
};

}  // namespace regress::detail
