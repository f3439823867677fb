#pragma once

#include <cmath>
#include <cstdint>
#include <limits>
#include <tuple>

#include "regress/tree/detail/boosting/split_finder.hpp"
#include "regress/tree/detail/tree_structure.hpp"

namespace regress::detail::boosting {

/// A node of a tree in training, whose splits refer to bins.
struct BinnedNode {
  RowSums sums = {};
  ValueBounds bounds = {};
  Index depth = 0;
  Indices interaction_groups = {};
  double value = 0;
  Split split = {};  ///< The best one, even in a leaf.
  double gain = 0;   ///< Twice the decrease of the loss by `split`.
  Index left = 0;    ///< The index of the left child, which the right one follows. 0 in a leaf.
  double* histogram = nullptr;

  bool is_leaf() const { return left == 0; }
};

/// Children come after their parent.
using BinnedTree = SignedVector<BinnedNode>;

/// Clamps leaf values that were replaced after growth, so that they satisfy the monotonic constraints again.
template <class Real = double>
void enforce_monotonicity(BinnedTree& nodes, const SignedVector<int>& monotonic_signs) {
  for (Index i = nodes.size() - 1; i >= 0; --i) {
    BinnedNode& node = nodes[i];
    if (node.is_leaf()) continue;
    const double right_fraction = nodes[node.left + 1].sums.hessian / node.sums.hessian;
    node.value = std::lerp(nodes[node.left].value, nodes[node.left + 1].value, right_fraction);
  }
  for (BinnedNode& node : nodes) {
    node.value = node.bounds.clamp(node.value);
    if (node.is_leaf()) continue;
    BinnedNode& left = nodes[node.left];
    BinnedNode& right = nodes[node.left + 1];
    std::tie(left.bounds, right.bounds) =
        node.bounds.split(monotonic_signs[node.split.feature], left.value, right.value);
  }
}

/// The tree for prediction, with its leaf values divided by `value_scale`.
template <class Real>
TreeStructure make_tree_structure(const BinnedTree& nodes, const BinnedData<Real>& data, double value_scale) {
  TreeStructure tree;
  for (Index i = 0; i < nodes.size(); ++i) {
    const BinnedNode& node = nodes[i];
    TreeNode& output = tree.nodes.emplace_back();
    std::uint8_t& missing_go_to_left = tree.missing_go_to_left.emplace_back();
    if (node.is_leaf()) {
      output.value = node.value / value_scale;
      continue;
    }
    const Split& split = node.split;
    const FeatureBins& bins = data.get_bins(split.feature);
    const SignedSpan goes_right(split.goes_right);
    output.feature = static_cast<std::int32_t>(split.feature);
    output.left = static_cast<std::int32_t>(node.left);
    missing_go_to_left = goes_right[bins.get_missing_bin()] == 0 ? 1 : 0;
    if (bins.is_categorical) {
      tree.left_categories.resize(static_cast<std::size_t>(nodes.size()));
      for (std::int32_t category = 0; category < bins.get_missing_bin(); ++category) {
        if (goes_right[category] == 0) SignedSpan(tree.left_categories)[i].push_back(category);
      }
    } else if (split.last_left_bin < std::ssize(bins.thresholds)) {
      output.value = SignedSpan(bins.thresholds)[split.last_left_bin];
    } else {
      output.value = std::numeric_limits<double>::max();  // Separates the missing values from all others.
    }
  }
  return tree;
}

}  // namespace regress::detail::boosting
