#pragma once

#include <algorithm>
#include <cstddef>
#include <span>
#include <string>
#include <utility>
#include <vector>

#include "regress/plot/detail/axis.hpp"
#include "regress/plot/detail/canvas.hpp"
#include "regress/plot/detail/distribution.hpp"
#include "regress/plot/detail/legend.hpp"
#include "regress/plot/detail/series.hpp"
#include "regress/plot/plot_options.hpp"

namespace regress::detail::plot {

/// The marks in one file. The dearest, a circle, takes about 40 bytes.
inline constexpr std::size_t mark_budget = 45'000;

/// The x and y axes that show all of the series.
inline std::pair<Axis, Axis> axes_for(std::span<const Series> all_series, const PlotOptions& options) {
  Extent x;
  Extent y;
  bool stands_on_floor = false;
  for (const Series& series : all_series) {
    for (const auto* points : {&series.points, &series.lower}) {
      for (const Point& point : *points) {
        if (is_gap(point)) continue;
        if (series.mark != Mark::hline) x.cover(point.x);
        if (series.mark != Mark::vline && series.mark != Mark::spike) y.cover(point.y);
      }
    }
    stands_on_floor = stands_on_floor || series.mark == Mark::bars || series.mark == Mark::density;
  }
  const bool from_zero = stands_on_floor && !options.log_y;
  if (from_zero) y.cover(0);
  return {Axis::around(x, options.log_x, options.width, Direction::horizontal),
          Axis::around(y, options.log_y, options.height, Direction::vertical, from_zero)};
}

inline void draw_axes(Canvas& canvas, const Axis& x, const Axis& y) {
  constexpr Color grid{232, 232, 232};
  constexpr double tick_length = 4;
  const Point area{x.length(), y.length()};
  for (const Tick& tick : x.ticks()) {
    const double at = x.pixel_of(tick);
    canvas.segment({at, 0}, {at, area.y}, grid, 1);
    canvas.segment({at, area.y}, {at, area.y + tick_length}, ink, 1);
    canvas.text({at, area.y + tick_length + tick_size}, tick.label);
  }
  for (const Tick& tick : y.ticks()) {
    const double at = y.pixel_of(tick);
    canvas.segment({0, at}, {area.x, at}, grid, 1);
    canvas.segment({-tick_length, at}, {0, at}, ink, 1);
    canvas.text({-2 * tick_length, at}, tick.label, {.anchor = Anchor::end});
  }
  canvas.stroke(concat("M0 0V", area.y, 'H', area.x), ink, 1);
}

inline std::string chart_svg(std::vector<Series> all_series, const PlotOptions& options) {
  place_heights(all_series, options.log_y);
  const auto [x, y] = axes_for(all_series, options);
  const Point area{x.length(), y.length()};
  Canvas canvas(area.x, area.y);
  draw_axes(canvas, x, y);

  std::vector<Series*> layers;
  std::vector<std::size_t> sizes;
  for (Series& series : all_series) {
    layers.push_back(&series);
    sizes.push_back(series.points.size() + series.lower.size());
  }
  std::ranges::sort(layers, {}, [](const Series* series) { return std::pair(series->mark, series); });
  const std::size_t limit = fair_share(std::move(sizes), mark_budget);
  for (Series* series : layers) draw_series(canvas, *series, x, y, limit);

  draw_axis_labels(canvas, area, options.xlabel, options.ylabel);
  draw_legend(canvas, area, all_series);
  draw_title(canvas, area.x, options.title);
  return canvas.document(options.title);
}

}  // namespace regress::detail::plot
