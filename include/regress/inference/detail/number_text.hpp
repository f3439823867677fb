#pragma once

#include <array>
#include <charconv>
#include <cmath>
#include <string>
#include <string_view>

#include "regress/table/detail/grid.hpp"

// How summaries and regression tables print statistics.
namespace regress::detail {

inline std::string format_significant(double value, int digits) {
  if (is_nan(value)) return "NaN";
  std::array<char, 32> text{};
  return {
      text.data(),
      std::to_chars(text.data(), text.data() + text.size(), value, std::chars_format::general, digits).ptr};
}

/// Four significant digits, or the nearest integer if that has more.
inline std::string format_statistic(double value) {
  return std::abs(value) >= 1000 ? format_for_display(std::round(value)) : format_significant(value, 4);
}

inline std::string format_p_value(double p) {
  return !is_nan(p) && p < 1e-300 ? "<1e-300" : format_significant(p, 3);
}

inline std::string format_stars(double p) {
  if (is_nan(p) || p >= 0.05) return "";
  return p < 0.001 ? "***" : p < 0.01 ? "**" : "*";
}

inline constexpr std::string_view stars_legend = "p value: *** below 0.001, ** below 0.01, * below 0.05";

}  // namespace regress::detail
