#pragma once

#include <algorithm>
#include <array>
#include <cmath>
#include <cstddef>
#include <span>
#include <string>
#include <string_view>
#include <utility>
#include <vector>

#include "regress/plot/detail/axis.hpp"
#include "regress/plot/detail/canvas.hpp"
#include "regress/plot/detail/gaps.hpp"
#include "regress/plot/detail/thinning.hpp"

namespace regress::detail::plot {

/// The kinds of series, from the bottom layer to the top. A spike is the density of equal values.
enum class Mark { bars, density, points, band, hline, vline, spike, line };

struct Pen {
  Color color = {102, 102, 102};
  std::string_view dashes = " stroke-dasharray='5 4'";
};

/// Okabe and Ito's colors, which color-blind readers can tell apart, less the yellow, which is faint on
/// white. When they run out, lines go on with dashes.
inline Pen nth_pen(std::size_t n) {
  constexpr std::array<Color, 7> colors{{{0, 114, 178},
                                         {213, 94, 0},
                                         {0, 158, 115},
                                         {204, 121, 167},
                                         {230, 159, 0},
                                         {86, 180, 233},
                                         {0, 0, 0}}};
  constexpr std::array dashes{"", " stroke-dasharray='7 3'", " stroke-dasharray='2 2'",
                              " stroke-dasharray='8 2 2 2'"};
  return {colors[n % colors.size()], dashes[n / colors.size() % dashes.size()]};
}

/// Something to draw, on the scales of its axes. All but `Mark::points` are sorted by x. Lines and bands may
/// have gaps.
struct Series {
  Mark mark = Mark::points;
  std::vector<Point> points = {};  ///< For bars, their upper corners, two each; for a band, its upper edge.
  std::vector<Point> lower = {};   ///< A band's lower edge.
  std::string label = {};
  Pen pen = {};
};

inline void draw_circles(Canvas& canvas, std::span<const Point> points, Color color) {
  const bool few = points.size() <= 1000;
  canvas.add("<g fill='", color.hex(), "' fill-opacity='", few ? 0.7 : 0.5, "'>");
  for (const Point& point : points) {
    canvas.add("<circle cx='", pixel(point.x), "' cy='", pixel(point.y), "' r='", few ? 3 : 2, "'/>");
  }
  canvas.add("</g>");
}

/// Draws a thinned cloud, darker where a dot stands for more points. A dot is a very short stroke with round
/// ends, at less than half the bytes of a circle.
inline void draw_cloud(Canvas& canvas, const Clusters& cloud, Color color) {
  std::array<std::string, 8> shades;
  constexpr double darkest = shades.size() - 1;
  double most = 8;
  for (const Cluster& cluster : cloud.clusters) most = std::max(most, static_cast<double>(cluster.count));
  for (const auto& [point, count] : cloud.clusters) {
    const long shade = std::lround(darkest * std::log(static_cast<double>(count)) / std::log(most));
    shades[static_cast<std::size_t>(shade)] += concat('M', pixel(point.x), ' ', pixel(point.y), "h.01");
  }
  canvas.add("<g stroke-linecap='round' opacity='0.85'>");
  for (std::size_t shade = 0; shade < shades.size(); ++shade) {
    const Color tint =
        color.towards(white, 0.3).towards(color.towards(ink, 0.6), static_cast<double>(shade) / darkest);
    if (!shades[shade].empty()) canvas.stroke(shades[shade], tint, pixel(std::min(2 * cloud.cell, 6.0)));
  }
  canvas.add("</g>");
}

/// Draws a line through each of `runs`. A run shorter than a pixel would not show, so it becomes a dot.
inline void draw_line(Canvas& canvas, std::span<const std::vector<Point>> runs, const Pen& pen) {
  std::string data;
  std::vector<Point> dots;
  for (const std::vector<Point>& run : runs) {
    const auto is_at_start = [&](const Point& p) { return std::hypot(p.x - run[0].x, p.y - run[0].y) < 1; };
    if (std::ranges::all_of(run, is_at_start)) {
      dots.push_back(run[0]);
    } else {
      data += path_through(run);
    }
  }
  if (!data.empty()) canvas.stroke(data, pen.color, 2, pen.dashes);
  if (!dots.empty()) draw_circles(canvas, dots, pen.color);
}

/// Fills the region between each run of `upper` and the run of `lower` with the same index.
inline void draw_band(Canvas& canvas, std::vector<std::vector<Point>> upper,
                      std::span<const std::vector<Point>> lower, Color color) {
  std::string data;
  for (std::size_t k = 0; k < upper.size(); ++k) {
    upper[k].insert(upper[k].end(), lower[k].rbegin(), lower[k].rend());
    data += path_through(upper[k]);
  }
  if (!data.empty()) canvas.fill(data, color, 0.2);
}

inline void draw_bars(Canvas& canvas, std::span<const Point> corners, double floor, Color color) {
  std::string data;
  for (std::size_t i = 0; i < corners.size(); i += 2) {
    const double top = std::min(corners[i].y, floor - 1);  // One value among a million still shows.
    const double gap = corners[i + 1].x - corners[i].x > 4 ? 0.5 : 0;
    data += concat('M', pixel(corners[i].x + gap), ' ', floor, 'V', pixel(top), 'H',
                   pixel(corners[i + 1].x - gap), 'V', floor, 'z');
  }
  canvas.fill(data, color, 0.6);
}

/// Draws a series with about `limit` marks at most, and uses up its points.
inline void draw_series(Canvas& canvas, Series& series, const Axis& x, const Axis& y, std::size_t limit) {
  const Point area{x.length(), y.length()};
  const auto in_pixels = [&](std::vector<Point> points) {
    for (Point& point : points) point = {x.pixel_of(point.x), y.pixel_of(point.y)};
    return points;
  };
  std::vector<Point> points = in_pixels(std::move(series.points));
  const Pen& pen = series.pen;
  switch (series.mark) {
    case Mark::bars:
      return draw_bars(canvas, points, area.y, pen.color);
    case Mark::density:
      points = thin_line(points, area.x, limit / 2);
      canvas.fill(concat(path_through(points), 'V', area.y, 'H', pixel(points[0].x), 'z'), pen.color, 0.15);
      return draw_line(canvas, {&points, 1}, pen);
    case Mark::points:
      if (points.size() <= std::min<std::size_t>(limit, 10'000))
        return draw_circles(canvas, points, pen.color);
      return draw_cloud(canvas, thin_points(points, area, limit), pen.color);
    case Mark::band:
      return draw_band(canvas, split_at_gaps(points, area.x, limit / 2),
                       split_at_gaps(in_pixels(std::move(series.lower)), area.x, limit / 2), pen.color);
    case Mark::hline:
      return canvas.segment({0, points[0].y}, {area.x, points[0].y}, pen.color, 1.5, pen.dashes);
    case Mark::vline:
    case Mark::spike:
      return canvas.segment({points[0].x, 0}, {points[0].x, area.y}, pen.color, 1.5, pen.dashes);
    case Mark::line:
      return draw_line(canvas, split_at_gaps(points, area.x, limit), pen);
  }
}

}  // namespace regress::detail::plot
