#pragma once

#include <algorithm>
#include <iterator>
#include <limits>
#include <optional>
#include <set>
#include <utility>
#include <vector>

#include "regress/tree/detail/boosting/binned_tree.hpp"
#include "regress/tree/detail/boosting/feature_sampler.hpp"
#include "regress/tree/detail/boosting/row_losses.hpp"

namespace regress::detail::boosting {

/// Grows trees on the current derivatives, always splitting the leaf of the largest gain. Only the smaller
/// child's histogram is computed from rows; the larger child's is the difference from their parent's.
template <class Real = double>
class LeafwiseGrower {
 public:
  LeafwiseGrower(const Options& options, const Constraints& constraints, const BinnedData<Real>& data,
                 RowPartition<Real>& partition, Derivatives derivatives, Random& random)
      : options_(options),
        constraints_(constraints),
        data_(data),
        partition_(partition),
        histograms_(data, partition, derivatives),
        sampler_(constraints.interaction_groups, data.get_feature_count(), options.max_features, random),
        updates_root_histogram_(
            can_update_root_histogram(options, std::ssize(partition.get_initial_rows()))) {}

  /// `total` has the sums of all training rows. Afterwards the partition has the rows of each leaf.
  BinnedTree grow_tree(const LeafObjective& objective, const RowSums& total) {
    objective_ = objective;
    nodes_.clear();
    frontier_.clear();
    add_node(total, {}, 0, sampler_.get_root_groups());
    if (is_splittable(0)) find_splits(0, std::nullopt);
    const Index max_leaf_count = options_.max_leaf_nodes.value_or(std::numeric_limits<Index>::max());
    for (Index leaf_count = 2; leaf_count <= max_leaf_count && !frontier_.empty(); ++leaf_count) {
      const Index leaf = -frontier_.extract(std::prev(frontier_.end())).value().second;
      split_leaf(leaf);
      discard_unreachable_leaves(max_leaf_count - leaf_count);
      if (leaf_count < max_leaf_count || updates_root_histogram_) search_children(leaf);
    }
    if (root_histogram_ != nullptr) update_root_histogram();
    for (BinnedNode& node : nodes_) histograms_.release(node.histogram);
    return std::move(nodes_);
  }

 private:
  /// Whether `update_root_histogram` is valid, needs few histograms, and is faster than a pass over the rows.
  static bool can_update_root_histogram(const Options& options, Index row_count) {
    const Index leaf_count = options.max_leaf_nodes.value_or(row_count);
    return options.loss == Loss::squared_error && leaf_count <= 64 &&
           row_count >= 2 * leaf_count * options.max_bins;
  }

  /// With the squared error, a leaf changes the gradient of each of its rows by its step times the hessian.
  /// So the root histogram of the next tree follows from the leaf histograms. It is recomputed periodically,
  /// which limits the accumulation of rounding errors.
  void update_root_histogram() {
    constexpr Index recomputation_period = 25;
    if (++root_update_count_ % recomputation_period == 0) return histograms_.release(root_histogram_);
    histograms_.for_each_feature([&](Index /*chunk*/, Index j) {
      for (const BinnedNode& node : nodes_) {
        if (node.is_leaf())
          histograms_.shift_gradients(root_histogram_, node.histogram,
                                      compute_leaf_step(options_, node.value), j);
      }
    });
  }

  /// Releases the histogram of a leaf that will not be split, unless the root update needs it.
  void discard_histogram(BinnedNode& leaf) {
    if (!updates_root_histogram_) histograms_.release(leaf.histogram);
  }

  /// Frees the memory of the leaves whose gain is too small to be among the remaining splits.
  void discard_unreachable_leaves(Index remaining_split_count) {
    while (std::ssize(frontier_) > remaining_split_count)
      discard_histogram(nodes_[-frontier_.extract(frontier_.begin()).value().second]);
  }

  void add_node(const RowSums& sums, ValueBounds bounds, Index depth, Indices groups) {
    nodes_.push_back({sums, bounds, depth, std::move(groups), objective_.compute_value(sums, bounds)});
  }

  bool is_splittable(Index index) const {
    const BinnedNode& node = nodes_[index];
    return node.sums.count >= 2 * objective_.min_count && node.sums.hessian > 0 &&
           node.depth < options_.max_depth.value_or(node.depth + 1);
  }

  void split_leaf(Index index) {
    const Index left_child = nodes_.size();
    nodes_[index].left = left_child;
    const BinnedNode node = nodes_[index];  // A copy, because `add_node` invalidates references.
    const Split& split = node.split;
    const RowSums right = node.sums - split.left;
    const auto [left_bounds, right_bounds] = node.bounds.split(
        constraints_.monotonic_signs[split.feature], objective_.compute_value(split.left, node.bounds),
        objective_.compute_value(right, node.bounds));
    const Indices groups = sampler_.restrict_groups(node.interaction_groups, split.feature);
    add_node(split.left, left_bounds, node.depth + 1, groups);
    add_node(right, right_bounds, node.depth + 1, groups);

    partition_.resize(nodes_.size());
    parallel_for(partition_.get_shard_count(), should_parallelize(5 * node.sums.count), [&](Index shard) {
      partition_.split_shard(shard, index, left_child, data_.get_column_codes(split.feature),
                             split.goes_right);
    });
  }

  void search_children(Index parent) {
    Index smaller = nodes_[parent].left;
    Index larger = smaller + 1;
    if (nodes_[smaller].sums.count > nodes_[larger].sums.count) std::swap(smaller, larger);
    std::swap(nodes_[larger].histogram, nodes_[parent].histogram);
    if (!is_splittable(larger)) discard_histogram(nodes_[larger]);
    if (nodes_[larger].histogram != nullptr) return find_splits(smaller, larger);
    for (const Index child : {smaller, larger}) {
      if (is_splittable(child)) find_splits(child, std::nullopt);
    }
  }

  /// The state of the search for the split of one leaf.
  struct LeafSearch {
    Index leaf;
    FeatureMask features;
    SignedVector<SplitFinder<Real>> finders;  ///< One per chunk of features.
  };

  void add_search(std::vector<LeafSearch>& searches, Index leaf) {
    if (!is_splittable(leaf)) return;
    const BinnedNode& node = nodes_[leaf];
    searches.push_back({leaf,
                        sampler_.select_features(node.interaction_groups),
                        {histograms_.get_chunk_count(), {objective_, node.sums, node.bounds}}});
  }

  /// Computes the histogram of `leaf`, subtracts it from that of `sibling`, and finds the best split of both.
  void find_splits(Index leaf, std::optional<Index> sibling) {
    std::vector<LeafSearch> searches;
    add_search(searches, leaf);
    if (sibling) add_search(searches, *sibling);
    const auto search_feature = [&](Index chunk, Index j) {
      for (LeafSearch& search : searches) {
        if (search.features[j] == 0) continue;
        search.finders[chunk].search(j, data_.get_bins(j),
                                     histograms_.get_bins(nodes_[search.leaf].histogram, j),
                                     constraints_.monotonic_signs[j]);
      }
    };

    BinnedNode& node = nodes_[leaf];
    if (leaf == 0 && root_histogram_ != nullptr) {
      node.histogram = histograms_.make_copy(root_histogram_);
      histograms_.for_each_feature(search_feature);
    } else {
      node.histogram = histograms_.acquire();
      histograms_.compute(leaf, static_cast<Index>(node.sums.count), node.histogram,
                          sibling ? nodes_[*sibling].histogram : nullptr, search_feature);
      if (leaf == 0 && updates_root_histogram_) root_histogram_ = histograms_.make_copy(node.histogram);
    }
    if (!is_splittable(leaf)) discard_histogram(node);
    for (const LeafSearch& search : searches) select_split(search.leaf, search.finders);
  }

  /// Takes the best split of the `finders`, and adds the leaf to the frontier if there is one.
  void select_split(Index index, const SignedVector<SplitFinder<Real>>& finders) {
    BinnedNode& node = nodes_[index];
    node.split = finders[0].get_best_split();
    for (const SplitFinder<Real>& finder : finders) {
      if (finder.get_best_split().score > node.split.get_score_to_exceed())
        node.split = finder.get_best_split();
    }
    if (node.split.feature < 0 || histograms_.exceeds_memory_limit()) discard_histogram(node);
    if (node.split.feature < 0) return;
    node.gain = node.split.score - objective_.compute_score(node.sums, node.value);
    frontier_.emplace(node.gain, -index);
  }

  const Options& options_;
  const Constraints& constraints_;
  const BinnedData<Real>& data_;
  RowPartition<Real>& partition_;
  HistogramBuilder<Real> histograms_;
  FeatureSampler<Real> sampler_;
  bool updates_root_histogram_;
  Real* root_histogram_ = nullptr;  ///< For the next tree, or null if it must be computed from the rows.
  Index root_update_count_ = 0;
  LeafObjective objective_;
  BinnedTree nodes_;
  std::set<std::pair<double, Index>>
      frontier_;  ///< The gain and negated index of each leaf that has a split.
};

}  // namespace regress::detail::boosting
