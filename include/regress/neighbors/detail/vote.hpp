#pragma once

#include <algorithm>
#include <array>
#include <cmath>
#include <span>

#include "regress/neighbors/detail/batch_search.hpp"

namespace regress {

/// How much each neighbor counts: equally, or by the inverse of its distance.
enum class NeighborWeights { uniform, distance };

namespace detail {

struct NeighborsState {
  Features features = {};
  Index n_neighbors = 0;
  NeighborWeights weights = NeighborWeights::uniform;
  NeighborAlgorithm algorithm = NeighborAlgorithm::automatic;
  double p = 2;
  Vec y = {};
  Vec sample_weight = {};
  Index usual_rows = 0;  ///< How many rows are fetched at first, to gather a weight of `n_neighbors`.
  KdTree tree = {};      ///< On the rows of positive weight.
};

/// Calls `action` with the fitted metric.
template <class Action>
decltype(auto) with_metric(const NeighborsState& fitted, const Action& action) {
  return fitted.p == 1 ? action(Manhattan{}) : action(Euclidean{});
}

/// The mean target of the nearest rows, until their sample weights add up to `n_neighbors`. The last row may
/// count in part, as it would if the rows were repeated.
template <class Metric>
class Vote {
 public:
  explicit Vote(const NeighborsState& fitted)
      : fitted_(fitted),
        missing_(static_cast<double>(fitted.n_neighbors)),
        share_(compute_scale_factor(missing_) / 2),
        unseen_(fitted.tree.size()) {}

  /// Counts the next `neighbors`, in order.
  void add(std::span<const Neighbor> neighbors) {
    for (const Neighbor& neighbor : neighbors) {
      if (missing_ == 0) return;
      if (last_.sum < 0) nearest_ = neighbor.sum;
      double weight = std::min(fitted_.sample_weight[neighbor.row], missing_);
      missing_ -= weight;
      // Relative to the nearest, inverse distances stay finite, and exact matches leave the others nothing.
      if (fitted_.weights == NeighborWeights::distance && neighbor.sum != nearest_) {
        weight *= Metric::distance(nearest_) / Metric::distance(neighbor.sum);
      }
      total_ += weight * share_;
      sum_ += weight * share_ * fitted_.y[neighbor.row];
      last_ = neighbor;
      --unseen_;
    }
  }

  /// Fetches whatever rows are still missing, without allocating, and returns the mean.
  template <class Query>
  double finish(const Query& query) {
    std::array<Neighbor, 512> heap;
    for (Index count = fitted_.usual_rows; missing_ > 0 && unseen_ > 0; count = std::ssize(heap)) {
      Nearest nearest({heap.begin(), heap.begin() + std::min({count, unseen_, std::ssize(heap)})}, last_);
      search_tree<Metric>(fitted_.tree, query, nearest);
      add(nearest.sorted());
    }
    return sum_ / total_;
  }

 private:
  const NeighborsState& fitted_;
  double missing_;
  double share_;  ///< A power of two that keeps the weights' total below 1, so the sum cannot overflow.
  Index unseen_;
  Neighbor last_{-1, 0};
  double nearest_ = 0;
  double total_ = 0;
  double sum_ = 0;
};

}  // namespace detail
}  // namespace regress
