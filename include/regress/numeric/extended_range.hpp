#pragma once

#include <cmath>
#include <utility>

#include "regress/core/finite.hpp"

namespace regress::detail {

/// A `double` with a separate integer exponent, so that the square of 1e200 or 1e-200 is representable. Its
/// operations round like those of `double`.
class ExtendedRange {
 public:
  ExtendedRange() = default;

  /// `value` times 2 to the `exponent`.
  explicit ExtendedRange(double value, int exponent = 0) : significand_(value), exponent_(exponent) {
    if (!is_moderate(value) && value != 0 && is_finite()) {
      int shift = 0;
      significand_ = std::frexp(value, &shift);
      exponent_ += shift;
    }
  }

  /// Whether |value| is in (2^-400, 2^400), so that a product of two such values cannot overflow or
  /// underflow.
  static bool is_moderate(const double& value) {
    return magnitude_bits(value) > magnitude_bits(0x1p-400) &&
           magnitude_bits(value) < magnitude_bits(0x1p400);
  }

  bool is_finite() const { return detail::is_finite(significand_); }
  bool is_zero() const { return significand_ == 0; }

  double value() const { return scale_by_power_of_two(significand_, exponent_); }
  double sqrt() const {
    return scale_by_power_of_two(std::sqrt(scale_by_power_of_two(significand_, exponent_ % 2)),
                                 exponent_ / 2);
  }

  friend ExtendedRange operator*(ExtendedRange a, ExtendedRange b) {
    return ExtendedRange(a.significand_ * b.significand_, a.exponent_ + b.exponent_);
  }

  friend ExtendedRange operator/(ExtendedRange a, ExtendedRange b) {
    return ExtendedRange(a.significand_ / b.significand_, a.exponent_ - b.exponent_);
  }

  ExtendedRange& operator+=(ExtendedRange other) {
    if (other.is_finite() && other.is_zero()) return *this;
    if ((is_finite() && is_zero()) || exponent_ < other.exponent_) std::swap(*this, other);
    return *this = ExtendedRange(
               significand_ + scale_by_power_of_two(other.significand_, other.exponent_ - exponent_),
               exponent_);
  }

 private:
  static double scale_by_power_of_two(double value, int exponent) {
    return exponent == 0 ? value : std::ldexp(value, exponent);
  }

  double significand_ = 0;
  int exponent_ = 0;
};

}  // namespace regress::detail
