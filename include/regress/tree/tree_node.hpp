#pragma once

#include <cstdint>
#include <numeric>
#include <span>
#include <vector>

#include "regress/core/error.hpp"
#include "regress/core/finite.hpp"

namespace regress {

/// One node of a fitted tree. A row goes to node `left` if `row[feature] <= value`, and else to `left + 1`.
struct TreeNode {
  double value = 0;           ///< The threshold of a split, or the prediction of a leaf.
  std::int32_t feature = -1;  ///< -1 in a leaf.
  std::int32_t left = 0;      ///< 0 in a leaf.

  bool is_leaf() const { return feature < 0; }
};

/// The root comes first, and children come after their parent.
using TreeNodes = std::vector<TreeNode>;

namespace detail {

/// Node indices have 31 bits, and a tree has up to two nodes per row.
inline constexpr Index max_tree_rows = Index{1} << 30;

/// A threshold that separates the finite values `lower` < `upper`, even if they are adjacent doubles.
inline double compute_threshold(double lower, double upper) {
  const double midpoint = std::midpoint(lower, upper);
  return midpoint < upper ? midpoint : lower;
}

/// Throws unless the untrusted `nodes` are a binary tree on `feature_count` columns.
template <class Exception = InvalidArgument>
void require_tree(ErrorContext context, std::span<const TreeNode> nodes, Index feature_count) {
  if (nodes.empty()) fail<Exception>(context, "a tree has no nodes; it needs at least one");
  std::vector<int> parent_counts(nodes.size());
  parent_counts[0] = 1;
  for (std::size_t i = 0; i < nodes.size(); ++i) {
    const TreeNode& node = nodes[i];
    if (parent_counts[i] != 1)
      fail<Exception>(context, "node ", i, " has ", parent_counts[i], " parents but must have one");
    if (!is_finite(node.value)) {
      fail<Exception>(context, "the value of node ", i, " is ", non_finite_name(node.value),
                      " but must be finite");
    }
    if (node.is_leaf()) {
      if (node.feature != -1)
        fail<Exception>(context, "node ", i, " has the feature ", node.feature, " but a leaf must have -1");
      if (node.left != 0)
        fail<Exception>(context, "node ", i, " is a leaf but has the left child ", node.left);
      continue;
    }
    if (node.feature >= feature_count) {
      fail<Exception>(context, "node ", i, " splits on column ", node.feature, " but there are only ",
                      feature_count);
    }
    const auto left = static_cast<std::size_t>(node.left);
    if (left <= i || left >= nodes.size() - 1) {
      fail<Exception>(context, "node ", i, " has the left child ", node.left,
                      " but its children must come after it, among the ", nodes.size(), " nodes");
    }
    ++parent_counts[left];
    ++parent_counts[left + 1];
  }
}

}  // namespace detail
}  // namespace regress
