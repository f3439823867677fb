#pragma once

#include <algorithm>
#include <cmath>
#include <optional>

#include "regress/tree/amount.hpp"
#include "regress/tree/detail/ranked_data.hpp"

namespace regress::detail {

/// The stopping criteria of a tree: its options, validated and converted to counts for one data set.
struct TreeLimits {
  Index max_depth = 0;
  Index min_samples_split = 0;
  Index min_samples_leaf = 0;
  double min_weight_fraction_leaf = 0;
  Index max_features = 0;
  std::optional<Index> max_leaf_nodes;
  double min_impurity_decrease = 0;
  double ccp_alpha = 0;
};

template <class Options>
TreeLimits resolve_tree_limits(ErrorContext context, const Options& options, const RankedData& data) {
  const auto resolve_row_count = [&](std::string_view name, Amount amount, Index min_count) {
    const double count = std::ceil(resolve_amount(context, name, amount, std::ssize(data.rows), min_count));
    return static_cast<Index>(std::min(count, static_cast<double>(max_tree_rows + 1)));
  };
  const double columns =
      std::floor(resolve_amount(context, "max_features", options.max_features, data.X.cols()));
  const double leaf_fraction = options.min_weight_fraction_leaf;
  if (options.max_depth) require_positive(context, "max_depth", *options.max_depth);
  if (const auto& leaves = options.max_leaf_nodes) {
    require_option(context, "max_leaf_nodes", *leaves, *leaves >= 2, "at min_count 2");
  }
  require_option(context, "min_weight_fraction_leaf", leaf_fraction,
                 leaf_fraction >= 0 && leaf_fraction <= 0.5, "between 0 and 0.5");
  require_non_negative(context, "min_impurity_decrease", options.min_impurity_decrease);
  require_non_negative(context, "ccp_alpha", options.ccp_alpha);
  return {.max_depth = options.max_depth.value_or(max_tree_rows),
          .min_samples_split = resolve_row_count("min_samples_split", options.min_samples_split, 2),
          .min_samples_leaf = resolve_row_count("min_samples_leaf", options.min_samples_leaf, 1),
          .min_weight_fraction_leaf = leaf_fraction,
          .max_features = static_cast<Index>(std::min(columns, static_cast<double>(data.X.cols()))),
          .max_leaf_nodes = options.max_leaf_nodes,
          .min_impurity_decrease = options.min_impurity_decrease,
          .ccp_alpha = options.ccp_alpha};
}

}  // namespace regress::detail
