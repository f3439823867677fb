#pragma once

#include <algorithm>
#include <utility>

#include "regress/neighbors/detail/kd_tree.hpp"

// Exact searches. A query is a function from a column to its coordinate, in the tree's units.
namespace regress::detail {

/// The metric's sum between two points. It works on differences, so a shared offset costs no accuracy.
/// The order of the additions decides near ties, and so what saved models predict.
template <class Metric, class Query, class Point>
double metric_sum(Index dimensions, const Query& query, const Point& point) {
  double even = 0;
  double odd = 0;
  Index j = 0;
  for (; j + 1 < dimensions; j += 2) {
    even += Metric::term(query(j) - point(j));
    odd += Metric::term(query(j + 1) - point(j + 1));
  }
  if (j < dimensions) even += Metric::term(query(j) - point(j));
  return even + odd;
}

/// The point at `position` of the tree, as a neighbor of `query`.
template <class Metric, class Query>
Neighbor neighbor_at(const KdTree& tree, const Query& query, Index position) {
  const double* const point = &tree.points(0, position);
  return {metric_sum<Metric>(tree.points.rows(), query, [point](Index j) { return point[j]; }),
          tree.rows.data()[position]};
}

/// No point of `node` comes before this. Rounding is monotonic, so that holds for the computed sums too.
template <class Metric, class Query>
Neighbor best_case(const KdTree& tree, const Query& query, Index node) {
  const double* const low = &tree.low(0, node);
  const double* const high = &tree.high(0, node);
  const auto closest = [&](Index j) {
    const double raised = query(j) > low[j] ? query(j) : low[j];
    return raised < high[j] ? raised : high[j];
  };
  return {metric_sum<Metric>(tree.points.rows(), query, closest), tree.first_rows.data()[node]};
}

/// Offers `nearest` every point of `node` that could enter it, and returns how many were offered.
template <class Metric, class Query>
Index search_node(const KdTree& tree, const Query& query, Index node, Range points, Nearest& nearest) {
  if (tree.is_leaf(node)) {
    for (Index k = points.first; k < points.end(); ++k) nearest.offer(neighbor_at<Metric>(tree, query, k));
    return points.size;
  }
  const auto [lower, upper] = halves(points);
  const Range ranges[] = {lower, upper};
  const Index left = 2 * node + 1;
  const Neighbor bounds[] = {best_case<Metric>(tree, query, left), best_case<Metric>(tree, query, left + 1)};
  const Index closer = bounds[1] < bounds[0];
  Index offered = 0;
  for (const Index side : {closer, 1 - closer}) {
    if (bounds[side] < nearest.farthest()) {
      offered += search_node<Metric>(tree, query, left + side, ranges[side], nearest);
    }
  }
  return offered;
}

template <class Metric, class Query>
Index search_tree(const KdTree& tree, const Query& query, Nearest& nearest) {
  return search_node<Metric>(tree, query, 0, {0, tree.size()}, nearest);
}

/// The query whose coordinates start at `values`.
inline auto query_at(const double* values) {
  return [values](Index j) { return values[j]; };
}

}  // namespace regress::detail
