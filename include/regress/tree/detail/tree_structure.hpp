#pragma once

#include <algorithm>
#include <cstdint>
#include <string_view>
#include <vector>

#include "regress/core/signed_index.hpp"
#include "regress/tree/tree_node.hpp"

// The representation of a fitted tree that decision trees, forests and boosted models share.
namespace regress::detail {

/// The nodes of a tree, and the rules for values that a threshold cannot route. The rules are separate
/// arrays, each empty or with an entry per node, so that complete numeric data reads only 16 bytes per node.
struct TreeStructure {
  TreeNodes nodes = {};
  std::vector<std::uint8_t> missing_go_to_left = {};  ///< Empty if the tree rejects missing values.

  /// For a categorical split, the ascending indices of the categories that go left. Otherwise empty.
  std::vector<std::vector<std::int32_t>> left_categories = {};

  bool accepts_missing_values() const { return !missing_go_to_left.empty(); }
  bool has_categorical_splits() const { return !left_categories.empty(); }

  bool is_categorical_split(Index node) const {
    return has_categorical_splits() && !SignedSpan(left_categories)[node].empty();
  }

  /// Whether a row whose split feature has `value` goes to the right child of `node`.
  bool goes_right(Index node, const double& value) const {
    if (is_nan(value)) return SignedSpan(missing_go_to_left)[node] == 0;
    if (!is_categorical_split(node)) return value > SignedSpan(nodes)[node].value;
    const std::vector<std::int32_t>& categories = SignedSpan(left_categories)[node];
    return !std::binary_search(categories.begin(), categories.end(), value);
  }
};

/// Describes one member of every node as an array. The first such array determines the node count.
template <class Value>
void describe_node_member(auto& archive, std::string_view key, TreeNodes& nodes, Value TreeNode::* member) {
  std::vector<Value> values;
  values.reserve(nodes.size());
  for (const TreeNode& node : nodes) values.push_back(node.*member);
  archive.field(key, values);
  archive.require(!values.empty(), key, " is empty; it needs at least one entry");
  if (nodes.empty()) nodes.resize(values.size());
  archive.require_size(key, std::ssize(values), std::ssize(nodes));
  for (std::size_t i = 0; i < nodes.size(); ++i) nodes[i].*member = values[i];
}

/// Validates the category lists of a tree whose nodes are valid.
void check_left_categories(auto& archive, const auto& tree, const auto& get_category_count) {
  constexpr std::string_view key = "left_categories";
  archive.require_size(key, std::ssize(tree.left_categories), std::ssize(tree.nodes));
  for (std::size_t i = 0; i < tree.nodes.size(); ++i) {
    const auto& categories = tree.left_categories[i];
    if (categories.empty()) continue;
    const Index count = tree.nodes[i].is_leaf() ? 0 : get_category_count(tree.nodes[i].feature);
    archive.require(count > 0, key, " lists categories for node ", i,
                    ", which is not a split on a categorical feature");
    archive.require_ascending(key, categories);
    archive.require(categories.front() >= 0 && categories.back() < count, key, " of node ", i,
                    " must be from 0 to ", count - 1);
  }
}

/// Describes and validates `tree`. `get_category_count(feature)` is 0 for a numeric feature.
void describe_tree(auto& archive, auto& tree, Index feature_count, const auto& get_category_count) {
  archive.object([&] {
    describe_node_member(archive, "feature", tree.nodes, &TreeNode::feature);
    describe_node_member(archive, "children_left", tree.nodes, &TreeNode::left);
    describe_node_member(archive, "value", tree.nodes, &TreeNode::value);
    archive.optional_field("missing_go_to_left", tree.missing_go_to_left, tree.accepts_missing_values());
    archive.optional_field("left_categories", tree.left_categories, tree.has_categorical_splits());
  });
  archive.run_validation([&] { require_tree({"feature and children_left"}, tree.nodes, feature_count); });
  if (tree.accepts_missing_values())
    archive.require_size("missing_go_to_left", std::ssize(tree.missing_go_to_left), std::ssize(tree.nodes));
  for (const int flag : tree.missing_go_to_left)
    archive.require(flag <= 1, "missing_go_to_left", " contains ", flag, " but each entry must be 0 or 1");
  if (tree.has_categorical_splits()) check_left_categories(archive, tree, get_category_count);
}

}  // namespace regress::detail
