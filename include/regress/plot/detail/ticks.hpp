#pragma once

#include <algorithm>
#include <array>
#include <cmath>
#include <cstdint>
#include <string>
#include <string_view>
#include <vector>

#include "regress/core/error.hpp"
#include "regress/plot/detail/text.hpp"

namespace regress::detail::plot {

inline constexpr std::string_view minus_sign = "\xE2\x88\x92";

/// digits x 10^exponent. Ticks are counted in integers so that no label reads 0.30000000000000004.
struct Decimal {
  std::int64_t digits = 0;
  int exponent = 0;

  [[nodiscard]] double value() const {
    // Dividing by an exact power rounds once, so that 3e-1 is the same double as 0.3.
    const double power = std::pow(10.0, std::abs(exponent));
    return exponent < 0 ? static_cast<double>(digits) / power : static_cast<double>(digits) * power;
  }

  /// The power of ten of the first digit.
  [[nodiscard]] int magnitude() const {
    return exponent + static_cast<int>(concat(std::abs(digits)).size()) - 1;
  }

  [[nodiscard]] std::string fixed() const {
    std::string text = concat(std::abs(digits));
    const auto places = static_cast<std::size_t>(std::abs(exponent));
    if (exponent < 0) {
      if (text.size() <= places) text.insert(0, places + 1 - text.size(), '0');
      text.insert(text.size() - places, 1, '.');
    } else if (digits != 0) {
      text.append(places, '0');
    }
    return digits < 0 ? concat(minus_sign, text) : text;
  }
};

/// The least of 1, 2 and 5 times a power of ten that is at least `least`.
inline Decimal round_step(double least) {
  const int exponent = static_cast<int>(std::floor(std::log10(least)));
  for (const int digit : {1, 2, 5}) {
    if (Decimal{digit, exponent}.value() >= least) return {digit, exponent};
  }
  return {1, exponent + 1};
}

inline std::string power_of_ten(int exponent) {
  constexpr std::array superscripts{"\xE2\x81\xB0", "\xC2\xB9",     "\xC2\xB2",     "\xC2\xB3",
                                    "\xE2\x81\xB4", "\xE2\x81\xB5", "\xE2\x81\xB6", "\xE2\x81\xB7",
                                    "\xE2\x81\xB8", "\xE2\x81\xB9"};
  std::string text = exponent < 0 ? "10\xE2\x81\xBB" : "10";
  for (const char digit : concat(std::abs(exponent)))
    text += superscripts[static_cast<std::size_t>(digit - '0')];
  return text;
}

/// `number` as a multiple of 10^exponent.
inline std::string scientific(Decimal number, int exponent) {
  if (number.digits == 0) return "0";
  return concat(Decimal{number.digits, number.exponent - exponent}.fixed(), "\xC3\x97",
                power_of_ten(exponent));
}

struct Tick {
  double value = 0;
  std::string label = {};
};

/// The multiples of `step` from `low` to `high`, all written in one notation.
inline std::vector<Tick> linear_ticks(double low, double high, Decimal step) {
  const auto first = static_cast<std::int64_t>(std::ceil(low / step.value()));
  const auto last = static_cast<std::int64_t>(std::floor(high / step.value()));
  const Decimal largest{std::max(std::abs(first), std::abs(last)) * step.digits, step.exponent};
  const int exponent = largest.magnitude();
  const bool fixed = (exponent >= -4 && exponent <= 6) ||
                     text_width(largest.fixed(), 1) <= text_width(scientific(largest, exponent), 1);
  std::vector<Tick> ticks;
  for (std::int64_t k = first; k <= last; ++k) {
    const Decimal number{k * step.digits, step.exponent};
    ticks.push_back({number.value(), fixed ? number.fixed() : scientific(number, exponent)});
  }
  return ticks;
}

/// Ticks from 10^low to 10^high at every `stride`-th power of ten; for stride 0, at 1, 2 and 5 times each.
inline std::vector<Tick> logarithmic_ticks(double low, double high, int stride) {
  const bool fixed = low > -4 && high < 6;
  std::vector<Tick> ticks;
  for (int exponent = static_cast<int>(std::floor(low)); exponent <= std::min(high, 307.0); ++exponent) {
    for (const int digit : {1, 2, 5}) {
      const double place = exponent + std::log10(digit);
      if (place < std::max(low, -307.0) || place > high) continue;
      if (stride > 0 && (digit != 1 || exponent % stride != 0)) continue;
      const Decimal number{digit, exponent};
      const std::string power = stride > 0 ? power_of_ten(exponent) : scientific(number, exponent);
      ticks.push_back({number.value(), fixed ? number.fixed() : power});
    }
  }
  return ticks;
}

}  // namespace regress::detail::plot
