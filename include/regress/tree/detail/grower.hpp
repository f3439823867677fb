#pragma once

#include <algorithm>
#include <cmath>
#include <cstdint>
#include <utility>
#include <vector>

#include "regress/core/random.hpp"
#include "regress/tree/detail/limits.hpp"
#include "regress/tree/detail/prune.hpp"
#include "regress/tree/detail/row_order.hpp"
#include "regress/tree/detail/split_search.hpp"

namespace regress::detail {

/// Memory that one thread reuses from tree to tree.
template <class Real = double>
struct TreeWorkspace {
  RowOrder<Real> order;
  SplitSearch<Real> search;
  std::vector<GrownNode> nodes;
};

/// Grows one tree, without recursion: depth first, or best first when the number of leaves is limited.
template <class Real = double>
class TreeGrower {
 public:
  /// `weights` replace those of `data`, and are positive only where those are.
  TreeGrower(const RankedData& data, const Vec& weights, const TreeLimits& limits, Random& random,
             TreeWorkspace<Real>& workspace)
      : data_(data),
        weights_(weights),
        limits_(limits),
        random_(random),
        order_(workspace.order),
        search_(workspace.search),
        nodes_(workspace.nodes),
        columns_(random.permutation(data.X.cols())) {
    double max_magnitude = 0;
    for (const Index i : data.rows) {
      max_magnitude = std::max(max_magnitude, std::abs(data.y[i]));
      total_weight_ += weights[i];
    }
    scale_ = compute_scale_factor(max_magnitude);
  }

  TreeState grow() {
    nodes_.clear();
    add_node(order_.reset(data_, weights_), 0, 0);
    const Index max_leaves = limits_.max_leaf_nodes.value_or(max_tree_rows);
    for (Index leaves = 1; leaves < max_leaves && !frontier_.empty(); ++leaves) {
      if (limits_.max_leaf_nodes) std::pop_heap(frontier_.begin(), frontier_.end());
      const Candidate next = frontier_.back();
      frontier_.pop_back();
      split_leaf(next);
    }
    if (limits_.ccp_alpha > 0) prune_tree(nodes_, convert_to_decrease(limits_.ccp_alpha));
    return compact_tree(nodes_, data_.X.cols());
  }

 private:
  /// A leaf, with the split that it would take.
  struct Candidate {
    std::size_t node;
    Range rows;
    Index depth;
    Index column;
    double decrease;
    Index left_size;

    bool operator<(const Candidate& other) const {
      return decrease != other.decrease ? decrease < other.decrease : node > other.node;
    }
  };

  /// A mean squared error, in the units of `GrownNode::decrease`.
  double convert_to_decrease(double impurity) const {
    return impurity > 0 ? impurity * scale_ * scale_ * total_weight_ : 0;
  }

  bool can_split(Index rows, Index depth) const {
    return depth < limits_.max_depth &&
           rows >= std::max(limits_.min_samples_split, 2 * limits_.min_samples_leaf);
  }

  void add_node(Range rows, Index depth, Index parent_column) {
    search_.start_node(order_.get_rows(rows, parent_column), data_.y, weights_);
    nodes_.push_back({.mean = search_.get_mean()});
    if (search_.is_pure() || !can_split(rows.size, depth)) return;
    search_columns(rows);
    const Index column = search_.get_best_column();
    if (column < 0) return;
    const double decrease = search_.compute_decrease(scale_);
    if (decrease <
        convert_to_decrease(limits_.min_impurity_decrease) * (1 - SplitSearch<Real>::tie_tolerance))
      return;
    const Index left_size = search_.find_left_size(order_.get_sorted_rows(rows, column));
    frontier_.push_back({nodes_.size() - 1, rows, depth, column, decrease, left_size});
    if (limits_.max_leaf_nodes) std::push_heap(frontier_.begin(), frontier_.end());
  }

  /// Searches `max_features` random columns, and further ones while all have been constant.
  void search_columns(Range rows) {
    const LeafMinimum minimum{limits_.min_samples_leaf, limits_.min_weight_fraction_leaf * total_weight_};
    const Index count = std::ssize(columns_);
    Index* const columns = columns_.data();
    // When all columns are searched their order only breaks ties, and one draw is enough for that.
    const bool searches_all = limits_.max_features == count;
    if (searches_all) std::rotate(columns, columns + random_.draw_index(count), columns + count);
    bool has_varying_column = false;
    for (Index k = 0; k < count && (k < limits_.max_features || !has_varying_column); ++k) {
      if (!searches_all) std::swap(columns[k], columns[k + random_.draw_index(count - k)]);
      const auto sorted = order_.get_sorted_rows(rows, columns[k]);
      has_varying_column = has_varying_column || sorted.front().rank != sorted.back().rank;
      search_.search_column(columns[k], sorted, minimum);
    }
  }

  void split_leaf(const Candidate& leaf) {
    const RankedRow* const sorted = order_.get_rows(leaf.rows, leaf.column).data();
    const double below = data_.X(sorted[leaf.left_size - 1].row, leaf.column);
    const double above = data_.X(sorted[leaf.left_size].row, leaf.column);
    nodes_[leaf.node].split = {compute_threshold(below, above), static_cast<std::int32_t>(leaf.column),
                               static_cast<std::int32_t>(nodes_.size())};
    nodes_[leaf.node].decrease = leaf.decrease;

    const Range left{leaf.rows.first, leaf.left_size};
    const Range right{left.end(), leaf.rows.size - left.size};
    if (can_split(std::max(left.size, right.size), leaf.depth + 1)) {
      order_.partition(leaf.rows, leaf.column, left.size);
    }
    add_node(left, leaf.depth + 1, leaf.column);
    add_node(right, leaf.depth + 1, leaf.column);
  }

  const RankedData& data_;
  const Vec& weights_;
  const TreeLimits& limits_;
  Random& random_;
  RowOrder<Real>& order_;
  SplitSearch<Real>& search_;
  std::vector<GrownNode>& nodes_;
  Indices columns_;
  std::vector<Candidate> frontier_;
  double total_weight_ = 0;
  double scale_ = 1;  ///< Of the targets, so that squared errors neither overflow nor underflow.
};

}  // namespace regress::detail
