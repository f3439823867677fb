#pragma once

#include <algorithm>
#include <array>
#include <cmath>
#include <numbers>
#include <span>
#include <string>
#include <string_view>

#include "regress/core/error.hpp"
#include "regress/plot/detail/text.hpp"

namespace regress::detail::plot {

struct Point {
  double x = 0;
  double y = 0;
};

/// A rectangle in pixels; y grows downwards.
struct Box {
  double left = 0;
  double top = 0;
  double right = 0;
  double bottom = 0;
};

struct Color {
  double red = 0;
  double green = 0;
  double blue = 0;

  /// The color that lies `share` of the way from this one to `other`.
  [[nodiscard]] Color towards(Color other, double share) const {
    return {std::lerp(red, other.red, share), std::lerp(green, other.green, share),
            std::lerp(blue, other.blue, share)};
  }

  [[nodiscard]] std::string hex() const {
    constexpr std::string_view digits = "0123456789abcdef";
    std::string text = "#";
    for (const double channel : {red, green, blue}) {
      const auto level = static_cast<std::size_t>(std::lround(channel));
      text += {digits[level / 16], digits[level % 16]};
    }
    return text;
  }
};

inline constexpr Color white{255, 255, 255};
inline constexpr Color ink{34, 34, 34};

inline constexpr double title_size = 15;
inline constexpr double label_size = 13;
inline constexpr double tick_size = 11;
inline constexpr double line_spacing = 1.3;

enum class Anchor { start, middle, end };

struct TextStyle {
  double size = tick_size;
  Anchor anchor = Anchor::middle;
  int rotation = 0;  ///< Degrees, anticlockwise.
  Color color = ink;
};

/// A coordinate to a tenth of a pixel, which keeps files small.
inline double pixel(double value) { return static_cast<double>(std::lround(value * 10)) / 10; }

/// The outline through `points`, as path data.
inline std::string path_through(std::span<const Point> points) {
  std::string data;
  for (const Point& point : points)
    data += concat(data.empty() ? 'M' : 'L', pixel(point.x), ' ', pixel(point.y));
  return data;
}

/// Joins markup. It is spelled with apostrophes, which need no backslash, and written with double quotes.
template <class... Parts>
std::string markup(const Parts&... parts) {
  std::string text = concat(parts...);
  std::ranges::replace(text, '\'', '"');
  return text;
}

/// An SVG document whose page grows around what is drawn, so that nothing is ever cut off.
class Canvas {
 public:
  /// Starts with a data area from (0, 0) to (width, height).
  Canvas(double width, double height) : bounds_{0, 0, width, height} {}

  /// The box around everything drawn so far.
  [[nodiscard]] Box bounds() const { return bounds_; }

  void cover(Point point) {
    bounds_ = {std::min(bounds_.left, point.x), std::min(bounds_.top, point.y),
               std::max(bounds_.right, point.x), std::max(bounds_.bottom, point.y)};
  }

  /// Adds markup. Users' text goes through `text` instead.
  template <class... Parts>
  void add(const Parts&... parts) {
    body_ += markup(parts..., '\n');
  }

  void stroke(std::string_view data, Color color, double width, std::string_view attributes = {}) {
    add("<path d='", data, "' fill='none' stroke='", color.hex(), "' stroke-width='", width, "'", attributes,
        "/>");
  }

  void segment(Point from, Point to, Color color, double width, std::string_view attributes = {}) {
    stroke(path_through(std::array{from, to}), color, width, attributes);
  }

  void fill(std::string_view data, Color color, double opacity) {
    add("<path d='", data, "' fill='", color.hex(), "' fill-opacity='", opacity, "'/>");
  }

  /// Draws one line of text, with `at` halfway up its letters.
  void text(Point at, std::string_view content, const TextStyle& style = {}) {
    constexpr std::array anchors{"start", "middle", "end"};
    const auto anchor = static_cast<std::size_t>(style.anchor);
    const double width = text_width(content, style.size);
    const double start = -width * static_cast<double>(anchor) / 2;
    const double cos = std::cos(style.rotation * std::numbers::pi / 180);
    const double sin = std::sin(style.rotation * std::numbers::pi / 180);
    for (const double along : {start, start + width}) {
      for (const double across : {-0.6 * style.size, 0.6 * style.size}) {
        cover({at.x + along * cos + across * sin, at.y - along * sin + across * cos});
      }
    }
    // The baseline is moved by hand because not every viewer knows dominant-baseline.
    const std::string turn =
        concat(" transform='rotate(", -style.rotation, ' ', pixel(at.x), ' ', pixel(at.y), ")'");
    body_ += markup("<text x='", pixel(at.x), "' y='", pixel(at.y + 0.35 * style.size), "' font-size='",
                    style.size, "' text-anchor='", anchors[anchor], "' fill='", style.color.hex(), "'",
                    style.rotation == 0 ? "" : turn, ">");
    body_ += escape(content) + "</text>\n";
  }

  [[nodiscard]] std::string document(std::string_view title) const {
    constexpr double margin = 12;
    const long left = std::lround(bounds_.left - margin);
    const long top = std::lround(bounds_.top - margin);
    const long width = std::lround(bounds_.right + margin) - left;
    const long height = std::lround(bounds_.bottom + margin) - top;
    const std::string size = concat("width='", width, "' height='", height, "'");
    return concat(
        markup("<svg xmlns='http://www.w3.org/2000/svg' ", size, " viewBox='", left, ' ', top, ' ', width,
               ' ', height, "' font-family='Helvetica, Arial, sans-serif' stroke-linejoin='round'>\n"),
        title.empty() ? "" : concat("<title>", escape(title), "</title>\n"),
        markup("<rect x='", left, "' y='", top, "' ", size, " fill='#fff'/>\n"), body_, "</svg>\n");
  }

 private:
  Box bounds_;
  std::string body_;
};

/// Draws the axis labels around the tick labels of a data area of the given size.
inline void draw_axis_labels(Canvas& canvas, Point area, std::string_view xlabel, std::string_view ylabel) {
  constexpr double step = label_size * line_spacing;
  const Box ticks = canvas.bounds();
  double y = ticks.bottom;
  for (const std::string_view line : wrap(xlabel, label_size, area.x)) {
    canvas.text({area.x / 2, y += step}, line, {.size = label_size});
  }
  const auto lines = wrap(ylabel, label_size, area.y);
  double x = ticks.left - step * static_cast<double>(lines.size() + 1);
  for (const std::string_view line : lines) {
    canvas.text({x += step, area.y / 2}, line, {.size = label_size, .rotation = 90});
  }
}

/// Draws the title above everything else.
inline void draw_title(Canvas& canvas, double area_width, std::string_view title) {
  constexpr double step = title_size * line_spacing;
  const auto lines = wrap(title, title_size, std::max(area_width, 300.0));
  double y = canvas.bounds().top - step * static_cast<double>(lines.size() + 1);
  for (const std::string_view line : lines)
    canvas.text({area_width / 2, y += step}, line, {.size = title_size});
}

}  // namespace regress::detail::plot
