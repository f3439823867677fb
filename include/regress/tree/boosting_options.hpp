#pragma once

#include <concepts>
#include <initializer_list>
#include <optional>
#include <string>
#include <string_view>
#include <utility>
#include <vector>

#include "regress/core/progress.hpp"
#include "regress/core/seed.hpp"
#include "regress/estimator/loss.hpp"
#include "regress/tree/amount.hpp"

namespace regress {

/// Columns by index, `{0, 3}`, or by name, `{"town", "zip"}`.
struct CategoricalFeatures {
  Indices indices = {};
  Names names = {};

  CategoricalFeatures() = default;
  CategoricalFeatures(Indices column_indices) : indices(std::move(column_indices)) {}
  CategoricalFeatures(Names column_names) : names(std::move(column_names)) {}
  CategoricalFeatures(std::initializer_list<std::string_view> column_names)
      : names(column_names.begin(), column_names.end()) {}

  // A template, so that `{0}` is not taken for a null pointer to text.
  template <std::integral Integer>
  CategoricalFeatures(std::initializer_list<Integer> column_indices)
      : indices(column_indices.begin(), column_indices.end()) {}
};

/// 1 for an increasing effect, -1 for a decreasing one, and 0 for no constraint: for every column, `{1, 0,
/// -1}`, or by name, `{{"size", 1}, {"age", -1}}`.
struct MonotonicConstraints {
  std::vector<int> signs = {};
  Names names = {};  ///< Empty, or the column of each sign.

  MonotonicConstraints() = default;
  MonotonicConstraints(std::vector<int> column_signs) : signs(std::move(column_signs)) {}
  MonotonicConstraints(std::initializer_list<int> column_signs) : signs(column_signs) {}
  MonotonicConstraints(std::initializer_list<std::pair<std::string_view, int>> named_signs) {
    for (const auto& [name, sign] : named_signs) {
      names.emplace_back(name);
      signs.push_back(sign);
    }
  }
};

struct HistGradientBoostingRegressorOptions {
  Loss loss = Loss::squared_error;      ///< Or `absolute_error`, `poisson`, `gamma` or `quantile`.
  std::optional<double> quantile = {};  ///< The quantile that `Loss::quantile` estimates.
  double learning_rate = 0.1;           ///< The factor on every leaf value.
  Index max_iter = 100;                 ///< The maximum number of trees.
  std::optional<Index> max_leaf_nodes = 31;
  std::optional<Index> max_depth = {};
  Index min_samples_leaf = 20;
  double l2_regularization = 0;                   ///< The penalty on squared leaf values.
  double max_features = 1.0;                      ///< The fraction of the columns that each node searches.
  Index max_bins = 255;                           ///< Per column, without the bin of missing values.
  CategoricalFeatures categorical_features = {};  ///< In addition to the text columns of a `Table`.
  MonotonicConstraints monotonic_cst = {};
  std::vector<Indices> interaction_cst = {};  ///< Groups of columns that may occur on one path of a tree.
  std::optional<bool> early_stopping = {};    ///< By default, enabled for more than 10,000 rows.
  std::optional<Amount> validation_fraction = 0.1;  ///< Without one, early stopping uses the training loss.
  Index n_iter_no_change = 10;  ///< Training stops after this many trees without an improvement of `tol`.
  double tol = 1e-7;
  Seed random_state = 0;           ///< Seeds the validation rows, the sample for binning, and `max_features`.
  ProgressCallback progress = {};  ///< Called after each tree.
};

namespace detail::boosting {

using Options = HistGradientBoostingRegressorOptions;

/// Validates the options that do not depend on the data.
template <class Real = double>
void check_options(ErrorContext context, const Options& options) {
  using enum Loss;
  require_loss(context, options.loss, {squared_error, absolute_error, poisson, gamma, Loss::quantile});
  if (options.loss == Loss::quantile) {
    if (!options.quantile) fail(context, "loss is quantile, so the option quantile must be set");
    require_option(context, "quantile", *options.quantile, *options.quantile > 0 && *options.quantile < 1,
                   "greater than 0 and less than 1");
  }
  require_positive(context, "learning_rate", options.learning_rate);
  require_positive(context, "max_iter", options.max_iter);
  const Index max_leaf_nodes = options.max_leaf_nodes.value_or(2);
  require_option(context, "max_leaf_nodes", max_leaf_nodes, max_leaf_nodes >= 2, "at least 2");
  require_positive(context, "max_depth", options.max_depth.value_or(1));
  require_positive(context, "min_samples_leaf", options.min_samples_leaf);
  require_non_negative(context, "l2_regularization", options.l2_regularization);
  require_option(context, "max_features", options.max_features,
                 options.max_features > 0 && options.max_features <= 1, "greater than 0 and at most 1");
  require_option(context, "max_bins", options.max_bins, options.max_bins >= 2 && options.max_bins <= 255,
                 "between 2 and 255");
  if (options.validation_fraction)
    resolve_amount(context, "validation_fraction", *options.validation_fraction, 1);
  require_positive(context, "n_iter_no_change", options.n_iter_no_change);
  require_non_negative(context, "tol", options.tol);
}

void describe_options(auto& archive, auto& options) {
  archive.field("loss", options.loss);
  archive.field("quantile", options.quantile);
  archive.field("learning_rate", options.learning_rate);
  archive.field("max_iter", options.max_iter);
  archive.field("max_leaf_nodes", options.max_leaf_nodes);
  archive.field("max_depth", options.max_depth);
  archive.field("min_samples_leaf", options.min_samples_leaf);
  archive.field("l2_regularization", options.l2_regularization);
  archive.field("max_features", options.max_features);
  archive.field("max_bins", options.max_bins);
  archive.custom_field("categorical_features", [&] {
    archive.object([&] {
      archive.field("indices", options.categorical_features.indices);
      archive.field("names", options.categorical_features.names);
    });
  });
  archive.custom_field("monotonic_cst", [&] {
    archive.object([&] {
      archive.field("signs", options.monotonic_cst.signs);
      archive.field("names", options.monotonic_cst.names);
    });
  });
  archive.field("interaction_cst", options.interaction_cst);
  archive.field("early_stopping", options.early_stopping);
  archive.field("validation_fraction", options.validation_fraction);
  archive.field("n_iter_no_change", options.n_iter_no_change);
  archive.field("tol", options.tol);
  archive.field("random_state", options.random_state);
}

}  // namespace detail::boosting
}  // namespace regress
