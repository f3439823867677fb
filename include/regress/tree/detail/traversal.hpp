#pragma once

#include <algorithm>
#include <array>
#include <bit>
#include <cstddef>
#include <cstdint>
#include <span>

#include "regress/core/parallel.hpp"
#include "regress/data/missing_values.hpp"
#include "regress/numeric/simd/dispatch.hpp"
#include "regress/tree/detail/tree_structure.hpp"

// Routes rows from the root of a tree to its leaves.
namespace regress::detail {

/// Consecutive rows of X, without infinities.
struct RowBlock {
  Index first_row;
  ConstTile values;
  bool has_missing_values;
};

inline constexpr auto make_general_predicate = [](const TreeStructure& tree) {
  return [&tree](Index node, const double& value) { return tree.goes_right(node, value); };
};

/// Equals the general predicate without missing values and categorical splits.
inline constexpr auto make_threshold_predicate = [](const TreeStructure& tree) {
  return [nodes = tree.nodes.data()](Index node, double value) { return value > nodes[node].value; };
};

/// Returns `visit(goes_right)` for the fastest predicate that is valid.
auto visit_split_predicate(const TreeStructure& tree, bool has_missing_values, const auto& visit) {
  if (has_missing_values || tree.has_categorical_splits()) return visit(make_general_predicate(tree));
  return visit(make_threshold_predicate(tree));
}

/// Whether the `RowView` has a missing value. Throws at a value that `tree` does not accept.
bool validate_row(ErrorContext context, const TreeStructure& tree, const auto& row) {
  if (tree.accepts_missing_values()) return row.detect_missing_values(context);
  row.require_finite(context);
  return false;
}

template <class Row>
const TreeNode& find_leaf(const TreeStructure& tree, const Row& row, bool has_missing_values) {
  return *visit_split_predicate(tree, has_missing_values, [&](const auto& goes_right) {
    const TreeNode* const nodes = tree.nodes.data();
    Index node = 0;
    while (!nodes[node].is_leaf())
      node = nodes[node].left + Index{goes_right(node, row[nodes[node].feature])};
    return nodes + node;
  });
}

/// Moves `index` to the child that the row with the values `get_value(feature)` reaches, unless it is at a
/// leaf. Returns whether it moved. It has no branch, so the processor overlaps the loads of independent
/// calls.
inline bool advance_node(const TreeNode* nodes, std::int32_t& index, const auto& goes_right,
                         const auto& get_value) {
  const TreeNode& node = nodes[index];
  const std::int32_t leaf_mask = node.feature >> 31;  // All ones at a leaf.
  const std::int32_t child = node.left + goes_right(index, get_value(node.feature & ~leaf_mask));
  index = (child & ~leaf_mask) | (index & leaf_mask);
  return leaf_mask == 0;
}

/// Calls `visit(leaf)` with the leaf of `row` in each of `trees`, in order. Several trees advance together.
template <class Row>
void for_each_tree_leaf(std::span<const TreeStructure> trees, const Row& row, bool has_missing_values,
                        const auto& visit) {
  constexpr std::size_t group_size = 8;
  for (; trees.size() >= group_size; trees = trees.subspan(group_size)) {
    std::array<std::int32_t, group_size> indices{};
    const auto traverse = [&](const auto& make_predicate) {
      for (bool has_moved = true; has_moved;) {
        has_moved = false;
#pragma GCC unroll 8
        for (std::size_t k = 0; k < group_size; ++k)
          has_moved |= advance_node(trees[k].nodes.data(), indices[k], make_predicate(trees[k]),
                                    [&](Index j) { return row[j]; });
      }
    };
    if (has_missing_values ||
        std::ranges::any_of(trees.first(group_size), &TreeStructure::has_categorical_splits)) {
      traverse(make_general_predicate);
    } else {
      traverse(make_threshold_predicate);
    }
    for (std::size_t k = 0; k < group_size; ++k) visit(trees[k].nodes.data()[indices[k]]);
  }
  for (const TreeStructure& tree : trees) visit(find_leaf(tree, row, has_missing_values));
}

/// Advances by one level each row i of `x` whose bit is set in `active_rows`, and returns the bits of those
/// that were not at a leaf.
std::uint64_t advance_rows(const TreeNode* nodes, const auto& goes_right, const double* x, Index stride,
                           std::uint64_t active_rows, std::int32_t* node_indices) {
  std::uint64_t advanced_rows = 0;
  for (; active_rows != 0; active_rows &= active_rows - 1) {
    const Index i = std::countr_zero(active_rows);
    const bool has_moved =
        advance_node(nodes, node_indices[i], goes_right, [=](Index j) { return x[j * stride + i]; });
    advanced_rows |= std::uint64_t{has_moved} << i;
    simd::prefetch(nodes + node_indices[i]);
  }
  return advanced_rows;
}

/// Calls `visit(i, leaf)` for each row i of `block` that `is_selected(i)` accepts.
template <class IsSelected, class Visit>
void for_each_leaf(const TreeStructure& tree, const RowBlock& block, const IsSelected& is_selected,
                   const Visit& visit) {
  constexpr Index word_size = 64;
  constexpr Index word_count = 4;
  const TreeNode* const nodes = tree.nodes.data();
  const ConstTile& X = block.values;
  const Range all{0, X.rows()};
  for (Index k = 0; k < all.chunk_count(word_count * word_size); ++k) {
    const Range group = all.chunk(k, word_count * word_size);
    std::array<std::int32_t, word_count * word_size> node_indices{};
    std::array<std::uint64_t, word_count> active_rows{};
    for (Index w = 0; w < group.chunk_count(word_size); ++w) {
      const Range rows = group.chunk(w, word_size);
      std::uint64_t bits = 0;
      for (Index i = 0; i < rows.size; ++i) bits |= std::uint64_t{is_selected(rows.first + i)} << i;
      active_rows.data()[w] = bits;
    }
    visit_split_predicate(tree, block.has_missing_values, [&](const auto& goes_right) {
      for (bool has_active_rows = true; has_active_rows;) {
        has_active_rows = false;
        for (Index w = 0; w < group.chunk_count(word_size); ++w) {
          std::uint64_t& bits = active_rows.data()[w];
          bits = advance_rows(nodes, goes_right, X.data() + group.first + w * word_size, X.outerStride(),
                              bits, node_indices.data() + w * word_size);
          has_active_rows |= bits != 0;
        }
      }
    });
    for (Index i = 0; i < group.size; ++i) {
      if (is_selected(group.first + i)) visit(group.first + i, nodes[node_indices.data()[i]]);
    }
  }
}

template <class Visit>
void for_each_leaf(const TreeStructure& tree, const RowBlock& block, const Visit& visit) {
  for_each_leaf(tree, block, [](Index) { return true; }, visit);
}

/// Calls `visit(block)` in parallel on validated blocks of `X` for a model of `tree_count` trees. Blocks are
/// long, so that a tree processes many rows while it is in the cache.
template <class Visit>
void for_each_block(ErrorContext context, const RowSource& X, Index tree_count, bool accepts_missing_values,
                    const Visit& visit) {
  constexpr double operations_per_tree = 20;
  const Range all{0, X.rows()};
  const Index max_block_size = (tree_count > 1 ? 4 : 1) * choose_tile_rows(X.cols());
  const Index block_size = std::clamp<Index>(all.chunk_count(8), 64, max_block_size);
  const bool is_parallel =
      should_parallelize(operations_per_tree * static_cast<double>(all.size * tree_count));
  parallel_for_with<Scratch>(all.chunk_count(block_size), is_parallel, [&](Index k, Scratch& scratch) {
    scratch.release();
    const Range rows = all.chunk(k, block_size);
    const ConstTile tile = X.tile(rows, scratch);
    if (!accepts_missing_values) require_finite(context, "X", X, rows.first, tile);
    visit(RowBlock{rows.first, tile,
                   accepts_missing_values && detect_missing_values(context, "X", X, rows.first, tile)});
  });
}

}  // namespace regress::detail
