#pragma once

#include <algorithm>
#include <cstddef>
#include <limits>
#include <span>
#include <utility>
#include <vector>

#include "regress/core/finite.hpp"
#include "regress/plot/detail/thinning.hpp"

// Lines and bands with missing values. A point whose y is NaN marks a gap.
namespace regress::detail::plot {

inline bool is_gap(const Point& point) { return is_nan(point.y); }

/// Sorts `points` by x. Points that are in order already stay as they are, so that a staircase keeps its
/// steps; a NaN in x is then a gap at its index. In unsorted points it has no position, and is removed.
inline void sort_by_x(std::vector<Point>& points) {
  constexpr double lowest = std::numeric_limits<double>::lowest();
  const auto lacks_x = [](const Point& point) { return is_nan(point.x); };
  double previous = lowest;
  const bool is_sorted = std::ranges::all_of(points, [&](const Point& point) {
    return lacks_x(point) || std::exchange(previous, point.x) <= point.x;
  });
  if (is_sorted) {
    for (Point& point : points) {
      if (lacks_x(point)) point.y = point.x;
    }
    return;
  }
  std::erase_if(points, lacks_x);
  std::ranges::sort(points, {},
                    [&](const Point& point) { return std::pair(point.x, is_gap(point) ? lowest : point.y); });
}

/// Gives both edges of a band a gap wherever one has a gap.
inline void merge_gaps(std::span<Point> upper, std::span<Point> lower) {
  for (std::size_t i = 0; i < lower.size(); ++i) {
    if (is_gap(upper[i])) lower[i].y = upper[i].y;
    if (is_gap(lower[i])) upper[i].y = lower[i].y;
  }
}

/// The runs of `points`, in pixels, between the gaps, thinned to about `limit` points in all. If there are
/// more points than that, gaps narrower than a column of the thinning are closed, which bounds the run count.
inline std::vector<std::vector<Point>> split_at_gaps(std::span<const Point> points, double area_width,
                                                     std::size_t limit) {
  const double min_gap = points.size() > limit ? compute_column_width(area_width, limit) : 0;
  std::vector<std::vector<Point>> runs;
  bool follows_gap = false;
  for (const Point& point : points) {
    if (!is_gap(point)) {
      if (runs.empty() || (follows_gap && point.x - runs.back().back().x >= min_gap)) runs.emplace_back();
      runs.back().push_back(point);
    }
    follows_gap = is_gap(point);
  }
  for (std::vector<Point>& run : runs) run = thin_line(run, area_width, limit);
  return runs;
}

}  // namespace regress::detail::plot
