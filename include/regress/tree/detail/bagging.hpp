#pragma once

#include <algorithm>
#include <limits>
#include <span>
#include <vector>

#include "regress/core/random.hpp"
#include "regress/statistics/r2.hpp"
#include "regress/tree/detail/ranked_data.hpp"
#include "regress/tree/detail/traversal.hpp"

// Bootstrap samples, and averages over the trees that are grown on them.
namespace regress::detail {

/// Each row's weight, times its multiplicity in `draw_count` draws with replacement.
template <class Real = double>
Vector<Real> draw_bootstrap_weights(const RankedData& data, Index draw_count, Random& random) {
  Vector<Real> weights = Vector<Real>::Zero(data.y.size());
  for (Index k = 0; k < draw_count; ++k)
    ++weights[data.rows.data()[random.draw_index(std::ssize(data.rows))]];
  return weights.cwiseProduct(data.weights);
}

/// A mean of up to 2^20 finite numbers, which does not overflow where their sum would.
class Average {
 public:
  static constexpr Index max_count = Index{1} << 20;

  void add(double value) {
    sum_ += value * scale;
    count_ += scale;
  }

  bool empty() const { return count_ == 0; }
  double get_value() const { return sum_ / count_; }

 private:
  static constexpr double scale = 1.0 / max_count;

  double sum_ = 0;
  double count_ = 0;
};

/// Writes each row's mean prediction by those `trees` that `is_included(tree, row)` accepts, or NaN if none
/// does.
template <class Tree, class IsIncluded>
void average_trees(ErrorContext context, const std::vector<Tree>& trees, const RowSource& X,
                   const IsIncluded& is_included, double* out) {
  const bool accepts_missing_values = trees.front().state().structure.accepts_missing_values();
  for_each_block(context, X, std::ssize(trees), accepts_missing_values, [&](const RowBlock& block) {
    const Index first = block.first_row;
    std::vector<Average> means(static_cast<std::size_t>(block.values.rows()));
    for (std::size_t t = 0; t < trees.size(); ++t) {
      for_each_leaf(
          trees[t].state().structure, block, [&](Index i) { return is_included(t, first + i); },
          [&](Index i, const TreeNode& leaf) { means.data()[i].add(leaf.value); });
    }
    std::transform(means.begin(), means.end(), out + first, [](const Average& mean) {
      return mean.empty() ? std::numeric_limits<double>::quiet_NaN() : mean.get_value();
    });
  });
}

/// The weighted R2 of out-of-bag predictions, over the rows that have one.
template <class Real = double>
double compute_out_of_bag_score(ErrorContext context, const RankedData& data, Vec prediction) {
  Vec weights = data.weights;
  for (Index i = 0; i < prediction.size(); ++i) {
    if (is_nan(prediction[i])) weights[i] = prediction[i] = 0;
  }
  if (weights.maxCoeff() == 0) {
    fail(context,
         "oob_score needs a row that some tree did not draw; use more rows or a larger n_estimators");
  }
  return compute_r2(context, TileSource(view(data.y)), TileSource(view(prediction)), {weights.data()});
}

}  // namespace regress::detail
