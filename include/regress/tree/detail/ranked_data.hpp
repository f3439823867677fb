#pragma once

#include <algorithm>
#include <cstdint>
#include <span>
#include <vector>

#include "regress/core/option_checks.hpp"
#include "regress/core/parallel.hpp"
#include "regress/data/dataset.hpp"
#include "regress/numeric/scale_factor.hpp"
#include "regress/statistics/samples.hpp"
#include "regress/tree/detail/ranking.hpp"
#include "regress/tree/tree_node.hpp"

namespace regress::detail {

/// Training data with every column sorted, once for all trees.
struct RankedData {
  Mat X;
  Vec y;
  Vec weights;                            ///< Scaled so that the largest is near 1.
  Indices rows;                           ///< Those of positive weight. Other rows are ignored.
  std::vector<RankedRow> sorted;          ///< For each column in turn, `rows` in ascending order of value.
  std::vector<std::uint32_t> ranks = {};  ///< Shaped like X, or empty: see `choose_row_order`.

  std::span<const RankedRow> get_sorted_column(Index j) const {
    return {sorted.data() + j * std::ssize(rows), rows.size()};
  }
};

template <class Real = double>
RankedData rank_columns(const Dataset& data) {
  const Index n = data.X.rows();
  if (std::max(n, data.X.cols()) > max_tree_rows) {
    fail(data.context, "X is ", format_shape(data.X), "; the limit is ", max_tree_rows, " rows or columns");
  }
  check_allocation_size(data.context, "the copy of X", n, data.X.cols());
  RankedData ranked{materialize(data.context, "X", data.X),
                    materialize<Vec>(data.context, "y", data.Y),
                    make_weight_vector(data),
                    {},
                    {}};
  Vector<Real>& weights = ranked.weights;
  weights *= compute_scale_factor(weights.maxCoeff());
  for (Index i = 0; i < n; ++i) {
    if (ranked.weights[i] > 0) ranked.rows.push_back(i);
  }

  ranked.sorted.resize(ranked.rows.size() * static_cast<std::size_t>(data.X.cols()));
  const bool is_parallel = should_parallelize(20 * static_cast<double>(ranked.sorted.size()));
  parallel_for_with<std::vector<RankedRow>>(data.X.cols(), is_parallel, [&](Index j, auto& buffer) {
    buffer.resize(ranked.rows.size());
    const std::span list(ranked.sorted.data() + j * std::ssize(buffer), buffer.size());
    for (std::size_t k = 0; k < list.size(); ++k) list[k].row = static_cast<std::uint32_t>(ranked.rows[k]);
    rank_rows(list, column(ranked.X, j), buffer.data());
  });
  return ranked;
}

}  // namespace regress::detail
