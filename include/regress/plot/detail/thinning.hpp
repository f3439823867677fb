#pragma once

#include <algorithm>
#include <array>
#include <cmath>
#include <cstddef>
#include <span>
#include <vector>

#include "regress/plot/detail/canvas.hpp"

// A picture has only so many pixels. These functions drop the points that would not change it.
namespace regress::detail::plot {

/// The most marks that each series may draw, if all together have `budget`: small series keep theirs, and the
/// large ones share the rest equally.
inline std::size_t fair_share(std::vector<std::size_t> sizes, std::size_t budget) {
  std::sort(sizes.begin(), sizes.end());
  std::size_t share = budget;
  for (std::size_t i = 0; i < sizes.size(); ++i) {
    share = budget / (sizes.size() - i);
    budget -= std::min(sizes[i], share);
  }
  return std::max<std::size_t>(share, 8);
}

/// A point that stands for `count` points close to it.
struct Cluster {
  Point point = {};
  std::size_t count = 0;
};

struct Clusters {
  std::vector<Cluster> clusters = {};
  double cell = 0;  ///< The side of the grid's cells, in pixels.
};

/// One real point from each occupied cell of the finest grid that gives at most `limit`. Unlike a random
/// sample, this never loses a point that stands alone.
inline Clusters thin_points(std::span<const Point> points, Point area, std::size_t limit) {
  // A grid far finer than the limit allows would take longer to clear than to fill.
  for (double cell = std::max(2.0, std::sqrt(area.x * area.y / static_cast<double>(limit)) / 8);;
       cell *= 1.25) {
    const auto cell_of = [&](double coordinate) { return static_cast<std::size_t>(coordinate / cell); };
    const std::size_t columns = cell_of(area.x) + 1;
    std::vector<std::size_t> slots(columns * (cell_of(area.y) + 1));  // One more than the cluster's position.
    std::vector<Cluster> clusters;
    for (const Point& point : points) {
      std::size_t& slot = slots[cell_of(point.y) * columns + cell_of(point.x)];
      if (slot == 0) {
        clusters.push_back({point, 0});
        slot = clusters.size();
        if (slot > limit) break;
      }
      ++clusters[slot - 1].count;
    }
    if (clusters.size() <= limit) return {std::move(clusters), cell};
  }
}

/// The width in pixels of the columns of `thin_line`, which keeps four points in each.
inline double compute_column_width(double area_width, std::size_t limit) {
  return std::max(0.5, 4 * area_width / static_cast<double>(limit));
}

/// About `limit` points at most of a line sorted by x: the first, lowest, highest and last in each narrow
/// column, which draw the same pixels (Jugel et al., "M4", 2014).
inline std::vector<Point> thin_line(std::span<const Point> points, double area_width, std::size_t limit) {
  const double column = compute_column_width(area_width, limit);
  const auto lower = [](const Point& a, const Point& b) { return a.y < b.y; };
  std::vector<Point> kept;
  for (auto first = points.begin(); first != points.end();) {
    const auto end =
        std::find_if(first, points.end(), [&](const Point& p) { return p.x > first->x + column; });
    const auto [lowest, highest] = std::minmax_element(first, end, lower);
    const std::array chosen{first, std::min(lowest, highest), std::max(lowest, highest), end - 1};
    for (std::size_t i = 0; i < chosen.size(); ++i) {
      if (i == 0 || chosen[i] != chosen[i - 1]) kept.push_back(*chosen[i]);
    }
    first = end;
  }
  return kept;
}

}  // namespace regress::detail::plot
