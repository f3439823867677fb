#pragma once

#include <algorithm>
#include <utility>
#include <vector>

#include "regress/core/parallel.hpp"
#include "regress/neighbors/detail/nearest.hpp"
#include "regress/numeric/scale_factor.hpp"

namespace regress::detail {

/// A balanced k-d tree with a bounding box per node. Node i has the children 2i + 1 and 2i + 2, which take
/// the first half of its points and the rest. Friedman, Bentley and Finkel, "An Algorithm for Finding Best
/// Matches in Logarithmic Expected Time" (1977).
struct KdTree {
  double scale = 1;    ///< The power of two that coordinates are multiplied by, to keep squares in range.
  Mat points;          ///< A column per point, leaf by leaf.
  Indices rows;        ///< The training row of each point.
  Mat low, high;       ///< A column per node.
  Indices first_rows;  ///< The earliest training row in each node.

  Index size() const { return points.cols(); }
  bool is_leaf(Index node) const { return 2 * node + 1 >= low.cols(); }

  /// A query's value in the tree's units. Long before the clamp, all points are equally far to the last bit.
  double coordinate(double value) const { return std::clamp(value * scale, -0x1p480, 0x1p480); }
};

inline std::pair<Range, Range> halves(Range range) {
  const Range first{range.first, range.size / 2};
  return {first, {first.end(), range.size - first.size}};
}

/// The column in which a sample of `rows` varies most.
template <class Real = double>
Index widest_column(const Matrix<Real>& samples, std::span<const Index> rows) {
  const std::size_t step = rows.size() / 32 + 1;
  Vector<Real> spread = Vector<Real>::Zero(samples.rows());
  for (std::size_t i = 0, j = rows.size() - 1; i < rows.size(); i += step, j -= step) {
    spread += (samples.col(rows[i]) - samples.col(rows[j])).cwiseAbs2();
  }
  return std::max_element(spread.begin(), spread.end()) - spread.begin();
}

/// Reorders `rows` so that their first half is the lower one in their widest column.
template <class Real = double>
void split_at_median(const Mat& samples, std::span<Index> rows, std::vector<Neighbor>& keys) {
  const Index column = widest_column(samples, rows);
  keys.resize(rows.size());
  std::transform(rows.begin(), rows.end(), keys.begin(),
                 [&](Index i) { return Neighbor{samples(column, i), i}; });
  std::nth_element(keys.begin(), keys.begin() + std::ssize(keys) / 2, keys.end());
  std::transform(keys.begin(), keys.end(), rows.begin(), [](const Neighbor& key) { return key.row; });
}

/// Fills in the boxes, from the leaves up. `ranges` are the points of each node.
template <class Real = double>
void bound_nodes(KdTree& tree, const std::vector<Range>& ranges) {
  const Matrix<Real>& points = tree.points;
  Matrix<Real>& low = tree.low;
  Matrix<Real>& high = tree.high;
  low.resize(points.rows(), std::ssize(ranges));
  high.resizeLike(low);
  tree.first_rows.resize(ranges.size());
  Index* const first_rows = tree.first_rows.data();
  for (Index node = std::ssize(ranges) - 1; node >= 0; --node) {
    const bool is_leaf = tree.is_leaf(node);
    const Range parts = is_leaf ? ranges.data()[node] : Range{2 * node + 1, 2};
    const Index* const rows = is_leaf ? tree.rows.data() : first_rows;
    low.col(node) = (is_leaf ? points : low).middleCols(parts.first, parts.size).rowwise().minCoeff();
    high.col(node) = (is_leaf ? points : high).middleCols(parts.first, parts.size).rowwise().maxCoeff();
    first_rows[node] = *std::min_element(rows + parts.first, rows + parts.end());
  }
}

/// A tree on the columns `rows` of `samples`, with at most `leaf_size` of them in a leaf (or 2, if that is
/// 1).
template <class Real = double>
KdTree make_kd_tree(Matrix<Real> samples, Indices rows, Index leaf_size) {
  KdTree tree;
  double largest = 0;
  for (const Index i : rows) largest = std::max(largest, samples.col(i).cwiseAbs().maxCoeff());
  tree.scale = std::min(compute_scale_factor(largest), 0x1p800) * 0x1p200;
  samples *= tree.scale;

  const bool threaded = should_parallelize(20 * static_cast<double>(rows.size()));
  std::vector<Range> ranges{{0, std::ssize(rows)}};
  for (Index width = 1; ranges.back().size > std::max<Index>(leaf_size, 2); width *= 2) {
    const Index first = width - 1;
    parallel_for_with<std::vector<Neighbor>>(width, threaded, [&](Index k, std::vector<Neighbor>& keys) {
      const Range range = ranges.data()[first + k];
      split_at_median(samples, {rows.data() + range.first, rows.data() + range.end()}, keys);
    });
    for (Index node = first; node < first + width; ++node) {
      const auto [lower, upper] = halves(ranges.data()[node]);
      ranges.insert(ranges.end(), {lower, upper});
    }
  }

  tree.points.resize(samples.rows(), std::ssize(rows));
  for (Index k = 0; k < tree.size(); ++k) tree.points.col(k) = samples.col(rows.data()[k]);
  tree.rows = std::move(rows);
  bound_nodes(tree, ranges);
  return tree;
}

}  // namespace regress::detail
