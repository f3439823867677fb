#pragma once

#include <algorithm>
#include <array>
#include <span>
#include <string_view>
#include <vector>

#include "regress/plot/detail/canvas.hpp"
#include "regress/plot/detail/series.hpp"

namespace regress::detail::plot {

inline constexpr double legend_size = 12;
inline constexpr double key_width = 24;
inline constexpr double key_indent = key_width + 6;
inline constexpr double legend_gap = 16;

/// Draws a sample of a series, rightwards from `at`, and its label's lines beside it.
inline void draw_legend_entry(Canvas& canvas, Point at, const Series& series,
                              std::span<const std::string_view> lines) {
  const Pen& pen = series.pen;
  if (series.mark == Mark::points) {
    draw_circles(canvas, std::array{Point{at.x + key_width / 2, at.y}}, pen.color);
  } else if (series.mark == Mark::bars || series.mark == Mark::band) {
    canvas.fill(concat('M', pixel(at.x), ' ', pixel(at.y - 5), 'h', key_width, "v10h", -key_width, 'z'),
                pen.color, series.mark == Mark::bars ? 0.6 : 0.2);
  } else {
    canvas.segment(at, {at.x + key_width, at.y}, pen.color, 2, pen.dashes);
  }
  for (const std::string_view line : lines) {
    canvas.text({at.x + key_indent, at.y}, line, {.size = legend_size, .anchor = Anchor::start});
    at.y += legend_size * line_spacing;
  }
}

/// Draws the legend outside the data area: in a row above it if that fits, and otherwise in columns to its
/// right.
inline void draw_legend(Canvas& canvas, Point area, std::span<const Series> all_series) {
  const auto width_of = [](std::string_view text) {
    return key_indent + text_width(text, legend_size) + legend_gap;
  };
  std::vector<const Series*> entries;
  double row_width = -legend_gap;
  for (const Series& series : all_series) {
    if (series.label.empty()) continue;
    entries.push_back(&series);
    row_width += width_of(series.label);
  }

  if (row_width <= area.x) {
    Point at{(area.x - row_width) / 2, -legend_gap};
    for (const Series* series : entries) {
      draw_legend_entry(canvas, at, *series, std::array{std::string_view(series->label)});
      at.x += width_of(series->label);
    }
    return;
  }

  Point at{area.x + legend_gap, legend_size / 2};
  double column_width = 0;
  for (const Series* series : entries) {
    const auto lines = wrap(series->label, legend_size, 220);
    const double height = legend_size * line_spacing * static_cast<double>(lines.size());
    if (at.y + height > area.y + legend_size && column_width > 0) {
      at = {at.x + column_width, legend_size / 2};
      column_width = 0;
    }
    draw_legend_entry(canvas, at, *series, lines);
    for (const std::string_view line : lines) column_width = std::max(column_width, width_of(line));
    at.y += height + 4;
  }
}

}  // namespace regress::detail::plot
