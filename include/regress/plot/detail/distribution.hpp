#pragma once

#include <algorithm>
#include <cmath>
#include <cstddef>
#include <numbers>
#include <span>
#include <string>
#include <utility>
#include <vector>

#include "regress/plot/detail/axis.hpp"
#include "regress/plot/detail/series.hpp"
#include "regress/plot/detail/ticks.hpp"
#include "regress/statistics/order_statistics.hpp"

// The shapes that describe how one variable is distributed.
namespace regress::detail::plot {

/// Edges at round numbers, about as far apart as the narrower of Sturges's and Freedman and Diaconis's bins.
/// Integers get bins between half-integers, so that each holds equally many of them.
inline std::vector<double> round_bin_edges(std::vector<double>& values, const Extent& range) {
  const auto count = static_cast<double>(values.size());
  const double quartiles = quantile(values, 0.75) - quantile(values, 0.25);
  double width = range.span() / (std::log2(count) + 1);
  if (quartiles > 0) width = std::clamp(2 * quartiles / std::cbrt(count), range.span() / 100, width);
  const Decimal step = round_step(std::max(width / 1.5, range.whole ? 1.0 : 0.0));
  const double shift = range.whole && step.value() == 1 ? 0.5 : 0;
  std::vector<double> edges;
  auto k = static_cast<std::int64_t>(std::floor(range.low / step.value()));
  for (--k; edges.size() < 2 || edges.back() <= range.high; ++k) {
    edges.push_back(Decimal{k * step.digits, step.exponent}.value() - shift);
  }
  return edges;
}

/// The upper corners of the bars of a histogram, two for each bin that is not empty. A bin holds its left
/// edge, and the last its right edge too. With `bins` = 0 the edges are chosen from the data.
inline std::vector<Point> histogram_corners(std::vector<double> values, int bins) {
  const Extent range = extent_of(values);
  std::vector<double> edges;
  if (range.constant()) {
    edges = {range.low - room_around(range.low), range.high + room_around(range.low)};
  } else if (bins == 0) {
    edges = round_bin_edges(values, range);
  } else {
    for (int k = 0; k < bins; ++k) edges.push_back(range.low + k * (range.span() / bins));
    edges.push_back(range.high);
  }
  std::vector<double> counts(edges.size() - 1);
  const auto inner = edges.begin() + 1;
  for (const double value : values) {
    ++counts[static_cast<std::size_t>(std::upper_bound(inner, edges.end() - 1, value) - inner)];
  }
  std::vector<Point> corners;
  for (std::size_t k = 0; k < counts.size(); ++k) {
    if (counts[k] > 0) corners.insert(corners.end(), {{edges[k], counts[k]}, {edges[k + 1], counts[k]}});
  }
  return corners;
}

/// A Gaussian kernel density estimate with Scott's bandwidth, out to three bandwidths past the values, which
/// must not be constant. They are first shared between the points of a fine grid, so the cost is linear.
inline std::vector<Point> density_curve(std::span<const double> values) {
  constexpr std::size_t per_bandwidth = 16;
  constexpr std::size_t tail = 3 * per_bandwidth;
  constexpr std::size_t reach = 6 * per_bandwidth;
  const Extent range = extent_of(values);
  const auto count = static_cast<double>(values.size());
  const auto share_of = [&](double value) { return (value - range.low) / range.span(); };  // Safe to square.
  double mean = 0;
  double squares = 0;
  for (const double value : values) mean += share_of(value) / count;
  for (const double value : values) squares += (share_of(value) - mean) * (share_of(value) - mean);
  const double bandwidth = std::sqrt(squares / (count - 1)) * std::pow(count, -0.2);
  const double step = bandwidth / per_bandwidth;

  std::vector<double> mass(static_cast<std::size_t>(1 / step) + 2 * tail + 2);
  for (const double value : values) {
    const double place = share_of(value) / step;
    const std::size_t left = tail + static_cast<std::size_t>(place);
    mass[left] += 1 - (place - std::floor(place));
    mass[left + 1] += place - std::floor(place);
  }

  std::vector<double> kernel;
  for (std::size_t k = 0; k <= reach; ++k) {
    const double z = static_cast<double>(k) / per_bandwidth;
    kernel.push_back(std::exp(-z * z / 2) / (std::sqrt(2 * std::numbers::pi) * bandwidth * count));
  }
  std::vector<Point> curve;
  for (std::size_t i = 0; i < mass.size(); ++i) {
    double height = 0;
    for (std::size_t k = i - std::min(i, reach); k < std::min(i + reach + 1, mass.size()); ++k) {
      height += mass[k] * kernel[std::max(i, k) - std::min(i, k)];
    }
    curve.push_back(
        {range.low + (static_cast<double>(i) - tail) * step * range.span(), height / range.span()});
  }
  return curve;
}

inline Series density_series(std::span<const double> values, std::string label, Pen pen) {
  if (extent_of(values).constant()) return {Mark::spike, {{values[0], 0}}, {}, std::move(label), pen};
  return {Mark::density, density_curve(values), {}, std::move(label), pen};
}

/// Puts the heights of bars and densities on the y axis. They wait until a plot is drawn, because bars are
/// counts on their own and have area 1 beside a density.
inline void place_heights(std::span<Series> all_series, bool log) {
  const bool unit_area = std::ranges::count(all_series, Mark::density, &Series::mark) > 0;
  for (Series& series : all_series) {
    std::vector<Point>& points = series.points;
    if (series.mark == Mark::bars) {
      double area = 0;
      for (std::size_t i = 0; i < points.size(); i += 2)
        area += points[i].y * (points[i + 1].x - points[i].x);
      for (Point& point : points) point.y = to_scale(unit_area ? point.y / area : point.y, log);
    } else if (series.mark == Mark::density && log) {
      const double least = 1e-6 * std::ranges::max(points, {}, &Point::y).y;  // Gaps have density 0.
      for (Point& point : points) point.y = std::log10(std::max(point.y, least));
    }
  }
}

}  // namespace regress::detail::plot
