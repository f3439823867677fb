#pragma once

#include <cstdint>
#include <optional>
#include <string_view>
#include <utility>
#include <vector>

#include "regress/core/progress.hpp"
#include "regress/core/seed.hpp"
#include "regress/tree/decision_tree_regressor.hpp"
#include "regress/tree/detail/bagging.hpp"

namespace regress {

/// The options without a comment are those of each tree: see `DecisionTreeRegressorOptions`.
struct RandomForestRegressorOptions {
  Index n_estimators = 100;  ///< The number of trees.
  std::optional<Index> max_depth = {};
  Amount min_samples_split = 2;
  Amount min_samples_leaf = 1;
  double min_weight_fraction_leaf = 0;
  Amount max_features = 1.0;
  std::optional<Index> max_leaf_nodes = {};
  double min_impurity_decrease = 0;
  bool bootstrap = true;   ///< Whether each tree draws its rows with replacement, or takes them all.
  bool oob_score = false;  ///< Whether to predict each row by the trees that did not draw it.
  Seed random_state = 0;   ///< Seeds the draws of rows and of columns.
  double ccp_alpha = 0;
  std::optional<Amount> max_samples = {};  ///< The draws per tree; by default as many as there are rows.
  ProgressCallback progress = {};          ///< Called after each tree.
};

namespace detail {

template <class Scalar>
struct ForestState {
  Features features = {};
  std::vector<DecisionTreeRegressor<Scalar>> trees = {};
  Vec oob_prediction = {};  ///< Empty without the option `oob_score`.
  double oob_score = 0;
};

}  // namespace detail

/// The mean of regression trees, each grown on a bootstrap sample of the rows.
///
/// Columns are sorted once for all trees, which then grow in parallel, each from a seed of its own. A fit
/// costs O(trees x columns x rows x depth). Breiman, "Random Forests" (2001).
template <class Scalar = double>
class RandomForestRegressor
    : public detail::RegressorBase<"RandomForestRegressor", Scalar, RandomForestRegressorOptions,
                                   detail::ForestState<Scalar>> {
  using Fitted = detail::ForestState<Scalar>;
  using Base = detail::RegressorBase<"RandomForestRegressor", Scalar, RandomForestRegressorOptions, Fitted>;
  using Tree = DecisionTreeRegressor<Scalar>;
  friend Base;

 public:
  RandomForestRegressor() = default;
  explicit RandomForestRegressor(RandomForestRegressorOptions options) : Base(std::move(options)) {}

  template <class Self>
  detail::MemberResult<Self, std::vector<Tree>> estimators(this Self&& self) {
    return self.state("estimators").trees;
  }

  /// The mean of the trees' importances, scaled to sum to 1.
  Vector<Scalar> feature_importances() const {
    const Fitted& fitted = this->state("feature_importances");
    Vec total = Vec::Zero(fitted.features.count);
    for (const Tree& tree : fitted.trees) total += tree.state().importances;
    detail::normalize_importances(total);
    return total.cast<Scalar>();
  }

  /// Each training row's prediction by the trees that did not draw it, or NaN if all did.
  Vector<Scalar> oob_prediction() const {
    return get_oob_state("oob_prediction").oob_prediction.template cast<Scalar>();
  }

  /// The R2 of those predictions.
  Scalar oob_score() const { return static_cast<Scalar>(get_oob_state("oob_score").oob_score); }

  // The fields of its model file.

  static void describe_options(auto& archive, auto& options) {
    archive.field("n_estimators", options.n_estimators);
    Tree::describe_options(archive, options);
    archive.field("bootstrap", options.bootstrap);
    archive.field("oob_score", options.oob_score);
    archive.field("max_samples", options.max_samples);
  }

  static void describe_state(auto& archive, auto& state) {
    archive.custom_field("estimators", [&] {
      archive.for_each_entry(state.trees, [&](auto& tree, Index) {
        archive.describe_value(tree);
        const auto accepts_missing_values = [](const auto& estimator) {
          return estimator.state().structure.accepts_missing_values();
        };
        archive.require(accepts_missing_values(tree) == accepts_missing_values(state.trees.front()),
                        "missing_go_to_left", " must be present in all trees of a forest or in none");
        if (tree.n_features_in() == state.features.count) return;
        archive.fail(" has n_features_in ", tree.n_features_in(), " but the forest has ",
                     state.features.count);
      });
    });
    archive.require(!state.trees.empty() && std::ssize(state.trees) <= detail::Average::max_count,
                    "estimators", " has ", state.trees.size(), " entries but must have from 1 to ",
                    detail::Average::max_count);
    archive.statistic_field("oob_prediction", state.oob_prediction);
    archive.statistic_field("oob_score", state.oob_score);
  }

 private:
  static constexpr bool validates_rows = true;

  const Fitted& get_oob_state(std::string_view method) const {
    const Fitted& fitted = this->state(method);
    if (fitted.oob_prediction.size() == 0) {
      detail::fail<NotFitted>(this->get_context(method),
                              "the forest was fitted without it; set oob_score and fit again");
    }
    return fitted;
  }

  void check_options(detail::ErrorContext context) const {
    const RandomForestRegressorOptions& options = this->options();
    detail::require_option(context, "n_estimators", options.n_estimators,
                           options.n_estimators >= 1 && options.n_estimators <= detail::Average::max_count,
                           detail::concat("between 1 and ", detail::Average::max_count));
    if (!options.bootstrap && (options.oob_score || options.max_samples)) {
      detail::fail(context, options.oob_score ? "oob_score" : "max_samples",
                   " is set but needs bootstrap = true");
    }
  }

  Index resolve_draw_count(detail::ErrorContext context, Index row_count) const {
    const double draw_count =
        detail::resolve_amount(context, "max_samples", this->options().max_samples.value_or(1.0), row_count);
    detail::require_option(context, "max_samples", draw_count, draw_count <= detail::max_tree_rows,
                           detail::concat("at most ", detail::max_tree_rows));
    return static_cast<Index>(draw_count);
  }

  Tree make_unfitted_tree(std::uint32_t seed) const {
    const RandomForestRegressorOptions& options = this->options();
    return Tree({options.max_depth, options.min_samples_split, options.min_samples_leaf,
                 options.min_weight_fraction_leaf, options.max_features, seed, options.max_leaf_nodes,
                 options.min_impurity_decrease, options.ccp_alpha});
  }

  Fitted train(const detail::Dataset& data) const {
    using namespace detail;
    const RandomForestRegressorOptions& options = this->options();
    check_options(data.context);
    RankedData ranked = rank_columns(data);
    const TreeLimits limits = resolve_tree_limits(data.context, options, ranked);
    choose_row_order(ranked, limits.max_features);
    const Index draw_count = resolve_draw_count(data.context, std::ssize(ranked.rows));

    Fitted fitted;
    Random seeds(options.random_state);
    for (Index t = 0; t < options.n_estimators; ++t) fitted.trees.push_back(make_unfitted_tree(seeds.bits()));
    std::vector<std::vector<bool>> is_in_bag(fitted.trees.size());
    ProgressReporter progress(data.context, options.progress, options.n_estimators);
    const bool is_parallel =
        should_parallelize(100 * static_cast<double>(ranked.X.size() * options.n_estimators));
    parallel_for_with<TreeWorkspace<>>(
        options.n_estimators, is_parallel, [&](Index t, TreeWorkspace<>& workspace) {
          Tree& tree = fitted.trees.data()[t];
          Random random(tree.options().random_state);
          const Vec weights =
              options.bootstrap ? draw_bootstrap_weights(ranked, draw_count, random) : ranked.weights;
          if (options.oob_score) is_in_bag.data()[t].assign(weights.data(), weights.data() + weights.size());
          tree.set_state(TreeGrower<>(ranked, weights, limits, random, workspace).grow());
          progress.advance();
        });

    if (options.oob_score) {
      fitted.oob_prediction.resize(ranked.y.size());
      const auto is_out_of_bag = [&](std::size_t t, Index i) {
        return !is_in_bag[t][static_cast<std::size_t>(i)];
      };
      average_trees(data.context, fitted.trees, TileSource(view(ranked.X)), is_out_of_bag,
                    fitted.oob_prediction.data());
      fitted.oob_score = compute_out_of_bag_score(data.context, ranked, fitted.oob_prediction);
    }
    return fitted;
  }

  static void predict_rows(const Fitted& fitted, detail::ErrorContext context, const detail::RowSource& X,
                           double* out) {
    detail::average_trees(context, fitted.trees, X, [](std::size_t, Index) { return true; }, out);
  }

  static double predict_row(const Fitted& fitted, const auto& row) {
    const bool has_missing_values =
        detail::validate_row(Base::get_context("predict_one"), fitted.trees.front().state().structure, row);
    detail::Average mean;
    for (const Tree& tree : fitted.trees)
      mean.add(detail::find_leaf(tree.state().structure, row, has_missing_values).value);
    return mean.get_value();
  }
};

}  // namespace regress
