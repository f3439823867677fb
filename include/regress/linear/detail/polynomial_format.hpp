#pragma once

#include <algorithm>
#include <cmath>
#include <limits>
#include <ostream>
#include <string>
#include <string_view>

#include "regress/core/error.hpp"
#include "regress/core/finite.hpp"

// Prints a `Polynomial` as a formula that evaluates to its values.
namespace regress::detail {

/// The maximum minus the minimum of `polynomial` for |t| <= 1, or its magnitude if it is constant up to
/// rounding.
template <class Polynomial>
double compute_value_range(const Polynomial& polynomial) {
  constexpr int half_count = 16;
  double low = polynomial(polynomial.center());
  double high = low;
  for (int k = -half_count; k <= half_count; ++k) {
    const double value = polynomial(polynomial.center() + polynomial.scale() / half_count * k);
    low = std::min(low, value);
    high = std::max(high, value);
  }
  const double magnitude = std::max(-low, high);
  return high - low > 1e-14 * magnitude ? high - low : magnitude;
}

/// The decimal digits lost in summing the terms of `coefficients`, at arguments up to `max_argument` in
/// magnitude, to values that span `value_range`.
template <class Vec>
int count_cancelled_digits(const Vec& coefficients, double max_argument, double value_range) {
  double magnitude = 0;
  for (const double coefficient : coefficients) magnitude = magnitude * max_argument + std::abs(coefficient);
  if (!is_finite(magnitude)) return std::numeric_limits<double>::max_exponent10;
  return magnitude > value_range ? static_cast<int>(std::log10(std::min(magnitude / value_range, 1e300))) : 0;
}

/// Writes the nonzero terms in `variable`, which is at most `max_argument` in magnitude, with `extra_digits`
/// more significant digits than the stream's precision.
template <class Vec>
void write_terms(std::ostream& out, const Vec& coefficients, std::string_view variable, double max_argument,
                 int extra_digits) {
  const std::streamsize precision = out.precision();
  const bool is_fixed = (out.flags() & std::ios_base::floatfield) == std::ios_base::fixed;
  bool first = true;
  for (Index power = coefficients.size() - 1; power >= 0; --power) {
    const double coefficient = coefficients[coefficients.size() - 1 - power];
    if (coefficient == 0 && (power > 0 || !first)) continue;
    const double extra_decimals = static_cast<double>(power) * std::log10(std::max(max_argument, 1.0));
    out.precision(is_fixed ? precision + static_cast<std::streamsize>(extra_decimals)
                           : std::max(precision, std::min<std::streamsize>(precision + extra_digits, 17)));
    out << (coefficient < 0 ? (first ? "-" : " - ") : (first ? "" : " + ")) << std::abs(coefficient);
    out.precision(precision);
    if (power > 0) out << ' ' << variable;
    if (power > 1) out << '^' << power;
    first = false;
  }
}

template <class Polynomial>
void write_polynomial(std::ostream& out, const Polynomial& polynomial) {
  constexpr int max_cancelled_digits = 9;  // Evaluating the powers of x in double then keeps 6 digits.
  constexpr double max_t = 2;              // `scale` is half the range of x, rounded down to a power of two.
  const double center = polynomial.center();
  const double max_x = std::abs(center) + max_t * polynomial.scale();
  const double value_range = compute_value_range(polynomial);
  const int power_loss = count_cancelled_digits(polynomial.coefficients(), max_x, value_range);
  const int centered_loss = count_cancelled_digits(polynomial.scaled_coefficients(), max_t, value_range);
  const bool underflows = polynomial.coefficients()[0] == 0 && polynomial.scaled_coefficients()[0] != 0;
  if (!underflows && power_loss <= std::max(max_cancelled_digits, centered_loss)) {
    return write_terms(out, polynomial.coefficients(), "x", max_x, power_loss);
  }
  const std::string variable =
      concat("((x ", center < 0 ? "+ " : "- ", std::abs(center), ") / ", polynomial.scale(), ')');
  write_terms(out, polynomial.scaled_coefficients(), variable, max_t, centered_loss);
}

}  // namespace regress::detail
