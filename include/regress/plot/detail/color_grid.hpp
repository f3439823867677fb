#pragma once

#include <algorithm>
#include <array>
#include <charconv>
#include <cmath>
#include <cstddef>
#include <string>
#include <vector>

#include "regress/core/finite.hpp"
#include "regress/plot/detail/axis.hpp"
#include "regress/plot/detail/canvas.hpp"
#include "regress/plot/plot_options.hpp"

namespace regress::detail::plot {

/// What a heatmap shows: a square of values, row by row, with a name for each row and column.
struct ColorGrid {
  std::vector<double> values = {};
  std::vector<std::string> names = {};
};

/// A larger matrix is pooled into this many blocks a side.
inline constexpr std::ptrdiff_t largest_grid = 300;

/// From blue at -1 through white to red at 1.
inline Color diverging_color(double share) {
  const Color middle = share < 0 ? Color{103, 169, 207} : Color{239, 138, 98};
  const Color end = share < 0 ? Color{24, 84, 152} : Color{160, 18, 40};
  const double strength = 2 * std::min(std::abs(share), 1.0);
  return strength < 1 ? Color{247, 247, 247}.towards(middle, strength) : middle.towards(end, strength - 1);
}

/// A value in a few characters, where `limit` is the largest magnitude in its grid.
inline std::string cell_text(double value, double limit) {
  if (is_nan(value)) return "NaN";
  const bool fixed = limit >= 0.1 && limit < 1e4;
  const int places = !fixed ? 0 : limit < 10 ? 2 : limit < 100 ? 1 : 0;
  std::array<char, 32> digits{};
  const auto format = fixed ? std::chars_format::fixed : std::chars_format::scientific;
  const std::string text(
      digits.data(),
      std::to_chars(digits.data(), digits.data() + digits.size(), std::abs(value), format, places).ptr);
  return value < 0 && text.find_first_not_of("0.") != std::string::npos ? concat(minus_sign, text) : text;
}

/// Draws the cells as one path a shade, in units of a cell, at about ten bytes each.
inline void draw_cells(Canvas& canvas, const ColorGrid& grid, double cell, double limit) {
  constexpr long steps = 50;
  const std::size_t size = grid.names.size();
  std::vector<std::string> shades(2 * steps + 1);
  std::string missing_cells;
  for (std::size_t i = 0; i < grid.values.size(); ++i) {
    const double value = grid.values[i];
    std::string& data = is_nan(value)
                            ? missing_cells
                            : shades[static_cast<std::size_t>(steps + std::lround(value / limit * steps))];
    data += concat('M', i % size, ' ', i / size, "h1");
  }
  canvas.add("<g transform='scale(", cell, ") translate(0 .5)' shape-rendering='crispEdges'>");
  for (std::size_t shade = 0; shade < shades.size(); ++shade) {
    if (shades[shade].empty()) continue;
    canvas.stroke(shades[shade], diverging_color(static_cast<double>(shade) / steps - 1), 1);
  }
  if (!missing_cells.empty()) canvas.stroke(missing_cells, {190, 190, 190}, 1);
  canvas.add("</g>");
}

/// Draws the color scale from -limit to limit, to the right of a grid whose side is `side`.
inline void draw_color_bar(Canvas& canvas, double side, double limit) {
  const double height = std::min(side, 360.0);
  const double left = side + 16;
  const double right = left + 14;
  canvas.add("<linearGradient id='regress-scale' x2='0' y2='1'>");
  for (const double offset : {0.0, 0.25, 0.5, 0.75, 1.0}) {
    canvas.add("<stop offset='", offset, "' stop-color='", diverging_color(1 - 2 * offset).hex(), "'/>");
  }
  canvas.add("</linearGradient><path d='M", left, " 0H", right, 'V', height, 'H', left,
             "z' fill='url(#regress-scale)'/>");
  const Axis axis({-limit, limit, false}, false, height, Direction::vertical);
  for (const Tick& tick : axis.ticks()) {
    const double at = axis.pixel_of(tick);
    canvas.segment({right, at}, {right + 4, at}, ink, 1);
    canvas.text({right + 8, at}, tick.label, {.anchor = Anchor::start});
  }
}

inline std::string color_grid_svg(const ColorGrid& grid, const PlotOptions& options) {
  constexpr double cell_for_text = 44;
  const std::size_t size = grid.names.size();
  const auto count = static_cast<double>(size);
  const double least_cell = size <= 24 ? cell_for_text : std::max(14.0, 900 / count);
  const double cell = std::floor(std::max(least_cell, std::min(options.width, options.height) / count));
  const double side = cell * count;
  const auto center = [&](std::size_t i) { return cell * (static_cast<double>(i) + 0.5); };
  double largest = 0;
  for (const double value : grid.values)
    largest = is_nan(value) ? largest : std::max(largest, std::abs(value));
  const double limit = largest < 1e-290 || std::abs(largest - 1) < 1e-6 ? 1 : largest;

  Canvas canvas(side, side);
  draw_cells(canvas, grid, cell, limit);
  for (std::size_t i = 0; cell >= cell_for_text && i < grid.values.size(); ++i) {
    const std::string text = cell_text(grid.values[i], limit);
    canvas.text({center(i % size), center(i / size)}, text,
                {.size = std::min(tick_size, pixel((cell - 3) / text_width(text, 1))),
                 .color = std::abs(grid.values[i]) > 0.7 * limit ? white : ink});
  }

  const bool level = std::all_of(grid.names.begin(), grid.names.end(), [&](const std::string& name) {
    return text_width(name, tick_size) < cell - 4;
  });
  const TextStyle turned{.anchor = Anchor::end, .rotation = cell >= 20 ? 45 : 90};
  for (std::size_t i = 0; i < size; ++i) {
    const std::string name = elide(grid.names[i], tick_size, 300);
    canvas.text({-6, center(i)}, name, {.anchor = Anchor::end});
    canvas.text({center(i), side + (level ? 12 : 8)}, name, level ? TextStyle{} : turned);
  }
  draw_color_bar(canvas, side, limit);
  draw_axis_labels(canvas, {side, side}, options.xlabel, options.ylabel);
  draw_title(canvas, side, options.title);
  return canvas.document(options.title);
}

}  // namespace regress::detail::plot
