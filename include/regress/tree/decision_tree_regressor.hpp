#pragma once

#include <algorithm>
#include <optional>
#include <utility>
#include <vector>

#include "regress/core/seed.hpp"
#include "regress/estimator/regressor_base.hpp"
#include "regress/tree/detail/grower.hpp"
#include "regress/tree/detail/traversal.hpp"

namespace regress {

struct DecisionTreeRegressorOptions {
  std::optional<Index> max_depth = {};       ///< The maximum number of splits on a path from the root.
  Amount min_samples_split = 2;              ///< The minimum row count of a node that is split.
  Amount min_samples_leaf = 1;               ///< The minimum row count of a leaf.
  double min_weight_fraction_leaf = 0;       ///< The minimum fraction of the total weight in a leaf.
  Amount max_features = 1.0;                 ///< The number of random columns that each node searches.
  Seed random_state = 0;                     ///< Selects those columns, and breaks ties between them.
  std::optional<Index> max_leaf_nodes = {};  ///< With a limit, the best splits are made first.
  double min_impurity_decrease = 0;          ///< The minimum decrease in training MSE per split.
  double ccp_alpha = 0;                      ///< Pruning minimizes training MSE + `ccp_alpha` x leaves.
};

/// A regression tree: each node takes the split `x[j] <= threshold` that lowers the weighted squared error
/// most, and each leaf predicts the weighted mean of its rows.
///
/// Every threshold between two distinct values is tried. Growth stops where the targets are equal, the rows
/// are identical, or an option forbids a split. A fit costs O(columns x rows x (log rows + depth)).
/// Breiman, Friedman, Olshen and Stone, "Classification and Regression Trees" (1984).
template <class Scalar = double>
class DecisionTreeRegressor : public detail::RegressorBase<"DecisionTreeRegressor", Scalar,
                                                           DecisionTreeRegressorOptions, detail::TreeState> {
  using Base =
      detail::RegressorBase<"DecisionTreeRegressor", Scalar, DecisionTreeRegressorOptions, detail::TreeState>;
  friend Base;

 public:
  DecisionTreeRegressor() = default;
  explicit DecisionTreeRegressor(DecisionTreeRegressorOptions options) : Base(options) {}

  template <class Self>
  detail::MemberResult<Self, TreeNodes> tree(this Self&& self) {
    return self.state("tree").structure.nodes;
  }

  /// Each column's fraction of the decrease in squared error.
  Vector<Scalar> feature_importances() const {
    return this->state("feature_importances").importances.template cast<Scalar>();
  }

  Index get_n_leaves() const { return (std::ssize(this->state("get_n_leaves").structure.nodes) + 1) / 2; }

  /// The maximum number of splits on a path from the root.
  Index get_depth() const {
    const TreeNodes& nodes = this->state("get_depth").structure.nodes;
    Indices depths(nodes.size());
    for (std::size_t i = 0; i < nodes.size(); ++i) {
      if (!nodes[i].is_leaf()) std::fill_n(depths.begin() + nodes[i].left, 2, depths[i] + 1);
    }
    return *std::max_element(depths.begin(), depths.end());
  }

  /// The index in `tree()` of the leaf that each row reaches.
  template <class XData = detail::BracedRows>
  Indices apply(const XData& X) const {
    const detail::TreeState& fitted = this->state("apply");
    const detail::Input input(this->get_context("apply"), X, fitted.features);
    Indices leaves(static_cast<std::size_t>(input->rows()));
    visit_leaves(fitted, this->get_context("apply"), *input, [&](Index i, const TreeNode& leaf) {
      leaves.data()[i] = &leaf - fitted.structure.nodes.data();
    });
    return leaves;
  }

  // The fields of its model file.

  /// `RandomForestRegressor` has these options too.
  static void describe_options(auto& archive, auto& options) {
    archive.field("max_depth", options.max_depth);
    archive.field("min_samples_split", options.min_samples_split);
    archive.field("min_samples_leaf", options.min_samples_leaf);
    archive.field("min_weight_fraction_leaf", options.min_weight_fraction_leaf);
    archive.field("max_features", options.max_features);
    archive.field("random_state", options.random_state);
    archive.field("max_leaf_nodes", options.max_leaf_nodes);
    archive.field("min_impurity_decrease", options.min_impurity_decrease);
    archive.field("ccp_alpha", options.ccp_alpha);
  }

  static void describe_state(auto& archive, auto& state) {
    archive.custom_field("tree", [&] {
      detail::describe_tree(archive, state.structure, state.features.count, [](Index) { return Index{0}; });
    });
    archive.statistic_field("feature_importances", state.importances, state.features.count);
  }

 private:
  static constexpr bool validates_rows = true;

  detail::TreeState train(const detail::Dataset& data) const {
    detail::RankedData ranked = detail::rank_columns(data);
    const detail::TreeLimits limits = detail::resolve_tree_limits(data.context, this->options(), ranked);
    detail::choose_row_order(ranked, limits.max_features);
    detail::Random random(this->options().random_state);
    detail::TreeWorkspace<> workspace;
    return detail::TreeGrower<>(ranked, ranked.weights, limits, random, workspace).grow();
  }

  template <class Visit>
  static void visit_leaves(const detail::TreeState& fitted, detail::ErrorContext context,
                           const detail::RowSource& X, const Visit& visit) {
    const detail::TreeStructure& structure = fitted.structure;
    detail::for_each_block(
        context, X, 1, structure.accepts_missing_values(), [&](const detail::RowBlock& block) {
          detail::for_each_leaf(structure, block,
                                [&](Index i, const TreeNode& leaf) { visit(block.first_row + i, leaf); });
        });
  }

  static void predict_rows(const detail::TreeState& fitted, detail::ErrorContext context,
                           const detail::RowSource& X, double* out) {
    visit_leaves(fitted, context, X, [&](Index i, const TreeNode& leaf) { out[i] = leaf.value; });
  }

  static double predict_row(const detail::TreeState& fitted, const auto& row) {
    const bool has_missing_values =
        detail::validate_row(Base::get_context("predict_one"), fitted.structure, row);
    return detail::find_leaf(fitted.structure, row, has_missing_values).value;
  }
};

}  // namespace regress
