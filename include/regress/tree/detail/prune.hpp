#pragma once

#include <algorithm>
#include <cstdint>
#include <vector>

#include "regress/data/input.hpp"
#include "regress/tree/detail/tree_structure.hpp"

namespace regress::detail {

/// A fitted tree.
struct TreeState {
  Features features = {};
  TreeStructure structure = {};
  Vec importances = {};  ///< Of each column. They sum to 1, or are all 0 if no split lowers the error.
};

/// A node with the statistics for pruning. Children come after their parent.
struct GrownNode {
  TreeNode split = {};
  double mean = 0;
  double decrease = 0;  ///< Of the squared error, by this split alone.
};

/// Prunes to the smallest subtree that minimizes squared error + `leaf_cost` x leaves.
template <class Real = double>
void prune_tree(std::vector<GrownNode>& grown, double leaf_cost) {
  std::vector<double> net_decrease(grown.size());
  for (std::size_t i = grown.size(); i-- > 0;) {
    if (grown[i].split.is_leaf()) continue;
    const auto left = static_cast<std::size_t>(grown[i].split.left);
    net_decrease[i] =
        std::max(grown[i].decrease - leaf_cost + net_decrease[left] + net_decrease[left + 1], 0.0);
    if (net_decrease[i] == 0) grown[i].split = {};
  }
}

/// Scales importances so that they sum to 1, unless all are 0.
template <class Real = double>
void normalize_importances(Vec& importances) {
  if (const double total = importances.sum(); total > 0) importances /= total;
}

/// The reachable nodes in breadth-first order, so that the most frequently visited ones are contiguous.
template <class Real = double>
TreeState compact_tree(const std::vector<GrownNode>& grown, Index feature_count) {
  TreeState tree{.features = {feature_count}, .importances = Vector<Real>::Zero(feature_count)};
  TreeNodes& nodes = tree.structure.nodes;
  std::vector<const GrownNode*> queue{grown.data()};
  queue.reserve(grown.size());
  nodes.reserve(grown.size());
  for (std::size_t i = 0; i < queue.size(); ++i) {
    const auto& [split, mean, decrease] = *queue[i];
    if (split.is_leaf()) {
      nodes.push_back({.value = mean});
    } else {
      nodes.push_back({split.value, split.feature, static_cast<std::int32_t>(queue.size())});
      tree.importances[split.feature] += decrease;
      queue.push_back(grown.data() + split.left);
      queue.push_back(grown.data() + split.left + 1);
    }
  }
  nodes.shrink_to_fit();
  normalize_importances(tree.importances);
  return tree;
}

}  // namespace regress::detail
