#pragma once

#include <algorithm>
#include <cmath>
#include <cstddef>
#include <span>
#include <vector>

#include "regress/plot/detail/series.hpp"
#include "regress/statistics/order_statistics.hpp"

namespace regress::detail::plot {

/// Replaces runs of neighboring points by their means, to leave at most `limit`.
inline std::vector<Point> pool_neighbors(std::span<const Point> sorted, std::size_t limit) {
  const std::size_t groups = std::min(limit, sorted.size());
  std::vector<Point> means;
  for (std::size_t group = 0; group < groups; ++group) {
    const std::size_t begin = group * sorted.size() / groups;
    const std::size_t end = (group + 1) * sorted.size() / groups;
    Point sum;  // Of x as an offset, so that equal x stay equal.
    for (std::size_t i = begin; i < end; ++i)
      sum = {sum.x + (sorted[i].x - sorted[begin].x), sum.y + sorted[i].y};
    const auto count = static_cast<double>(end - begin);
    means.push_back({sorted[begin].x + sum.x / count, sum.y / count});
  }
  return means;
}

/// The height at `at.x` of a line through the nearest two thirds of the points, weighted by distance and by
/// `trust`. Where no point has weight it is `at.y`.
inline double local_line(std::span<const Point> points, std::span<const double> trust, Point at) {
  std::vector<double> distances;
  for (const Point& point : points) distances.push_back(std::abs(point.x - at.x));
  const auto farthest = distances.begin() + std::max<std::ptrdiff_t>(2 * std::ssize(points) / 3 - 1, 0);
  std::nth_element(distances.begin(), farthest, distances.end());
  const double radius = *farthest;

  double total = 0;
  Point sum;       // Weighted sums of u and y, where u is the offset from `at` in radii.
  Point products;  // Of u u and u y.
  for (std::size_t i = 0; i < points.size(); ++i) {
    const double offset = points[i].x - at.x;
    if (offset != 0 && std::abs(offset) >= radius) continue;
    const double u = offset == 0 ? 0 : offset / radius;
    const double nearness = 1 - std::abs(u * u * u);
    const double weight = trust[i] * nearness * nearness * nearness;
    total += weight;
    sum = {sum.x + weight * u, sum.y + weight * points[i].y};
    products = {products.x + weight * u * u, products.y + weight * u * points[i].y};
  }
  if (total == 0) return at.y;
  const Point mean{sum.x / total, sum.y / total};
  const double variance = products.x / total - mean.x * mean.x;
  return variance < 1e-8 ? mean.y : mean.y - mean.x * (products.y / total - mean.x * mean.y) / variance;
}

/// A smooth trend through the points: Cleveland's LOWESS (1979), with a span of 2/3 and three rounds that
/// discount outliers. It is fitted at points about a hundredth of the range apart, and joined by lines.
inline std::vector<Point> lowess(std::vector<Point> points) {
  sort_by_x(points);
  points = pool_neighbors(points, 10'000);
  const double spacing = (points.back().x - points.front().x) / 100;
  std::vector<Point> trend{points.front()};
  for (const Point& point : points) {
    const double gap = point.x - trend.back().x;
    if (gap > spacing || (gap > 0 && &point == &points.back())) trend.push_back(point);
  }

  std::vector<double> trust(points.size(), 1);
  for (int round = 0;; ++round) {
    for (Point& knot : trend) knot.y = local_line(points, trust, knot);
    if (round == 3 || trend.size() == 1) return trend;

    std::vector<double> misses;
    auto left = trend.begin();
    for (const Point& point : points) {
      while (left + 2 != trend.end() && left[1].x < point.x) ++left;
      const double share = (point.x - left->x) / (left[1].x - left->x);
      misses.push_back(std::abs(point.y - std::lerp(left->y, left[1].y, share)));
    }
    trust = misses;
    const double cutoff = 6 * quantile(misses, 0.5);
    if (cutoff <= 1e-7 * extent_of(misses).high) return trend;  // Most points lie on the trend already.
    for (double& value : trust) value = std::pow(1 - std::pow(std::min(value / cutoff, 1.0), 2), 2);
  }
}

}  // namespace regress::detail::plot
