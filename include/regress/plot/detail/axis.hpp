#pragma once

#include <algorithm>
#include <cmath>
#include <limits>
#include <span>
#include <vector>

#include "regress/plot/detail/canvas.hpp"
#include "regress/plot/detail/ticks.hpp"

namespace regress::detail::plot {

/// Values beyond this are refused, which leaves room to pad a range and subtract its ends.
inline constexpr double largest_plotted = 1e300;

/// Values are laid out, binned and smoothed on the scale of their axis.
inline double to_scale(double value, bool log) { return log ? std::log10(value) : value; }
inline double from_scale(double place, bool log) { return log ? std::pow(10.0, place) : place; }

/// The extent of some values.
struct Extent {
  double low = std::numeric_limits<double>::max();
  double high = std::numeric_limits<double>::lowest();
  bool whole = true;  ///< Every value is an integer.

  void cover(double value) {
    low = std::min(low, value);
    high = std::max(high, value);
    whole = whole && value == std::floor(value);
  }

  [[nodiscard]] bool empty() const { return low > high; }
  [[nodiscard]] double span() const { return high - low; }

  /// Whether the values differ by no more than rounding.
  [[nodiscard]] bool constant() const { return span() <= 1e-14 * std::max(-low, high) + 1e-290; }
};

inline Extent extent_of(std::span<const double> values) {
  Extent range;
  for (const double value : values) range.cover(value);
  return range;
}

/// Half the width of the window in which to show one value.
inline double room_around(double value) { return std::abs(value) < 1e-280 ? 1 : std::abs(value) / 10; }

enum class Direction { horizontal, vertical };

/// Maps places on a linear or logarithmic scale to pixels, and chooses round ticks whose labels stay apart.
class Axis {
 public:
  /// Shows exactly `range`, which is on the axis's scale and is not constant.
  Axis(Extent range, bool log, double length, Direction direction)
      : range_(range), log_(log), length_(length), direction_(direction) {}

  /// Shows `data` with a margin. With `from_zero` there is none below a range that starts at zero.
  static Axis around(Extent data, bool log, double length, Direction direction, bool from_zero = false) {
    if (data.empty()) data = {0, 1};
    double margin = 0.05 * data.span();
    if (data.constant() || (log && data.span() < 1e-12)) margin = log ? 0.5 : room_around(data.low);
    const double low = from_zero && data.low == 0 ? 0 : data.low - margin;
    return {{low, data.high + margin, data.whole && data.span() >= 2}, log, length, direction};
  }

  [[nodiscard]] double length() const { return length_; }

  [[nodiscard]] double pixel_of(double place) const {
    const double share = (place - range_.low) / range_.span();
    return length_ * (direction_ == Direction::horizontal ? share : 1 - share);
  }

  [[nodiscard]] double pixel_of(const Tick& tick) const { return pixel_of(to_scale(tick.value, log_)); }

  /// The densest round ticks that leave room between their labels.
  [[nodiscard]] std::vector<Tick> ticks() const {
    if (log_ && range_.span() >= 1) {
      for (int stride = 0;; ++stride) {
        std::vector<Tick> result = logarithmic_ticks(range_.low, range_.high, stride);
        if (has_room(result)) return result;
      }
    }
    const double low = from_scale(range_.low, log_);
    const double high = from_scale(range_.high, log_);
    Decimal step = round_step(std::max({(high - low) / 10, range_.whole && !log_ ? 1.0 : 0.0, 1e-307}));
    for (;;) {
      std::vector<Tick> result = linear_ticks(low, high, step);
      step = round_step(1.5 * step.value());
      if (has_room(result)) return result;
      if (linear_ticks(low, high, step).size() >= 2) continue;
      // The next step would not show the scale, so keep the outer ticks of this one.
      result = {result.front(), result.back()};
      if (!has_room(result)) result.pop_back();
      return result;
    }
  }

 private:
  [[nodiscard]] bool has_room(const std::vector<Tick>& ticks) const {
    const auto crowded = [&](const Tick& a, const Tick& b) {
      const double labels = (text_width(a.label, tick_size) + text_width(b.label, tick_size)) / 2;
      const double needed =
          direction_ == Direction::horizontal ? std::max(labels + 14, 40.0) : 2.5 * tick_size;
      return std::abs(pixel_of(a) - pixel_of(b)) < needed;
    };
    return std::adjacent_find(ticks.begin(), ticks.end(), crowded) == ticks.end();
  }

  Extent range_;
  bool log_;
  double length_;
  Direction direction_;
};

}  // namespace regress::detail::plot
