#pragma once

#include <cmath>

#include "regress/core/types.hpp"

namespace regress::detail {

/// The powers of two by which the columns of X and Y are multiplied to keep their squares in range, and the
/// exact conversions between the original and the scaled units. An empty vector stands for factors of 1.
struct ColumnScaling {
  Vec x_factors = {};
  Vec y_factors = {};

  bool is_identity() const { return x_factors.size() == 0 && y_factors.size() == 0; }

  double x_factor(Index feature) const { return x_factors.size() > 0 ? x_factors[feature] : 1; }
  double y_factor(Index target) const { return y_factors.size() > 0 ? y_factors[target] : 1; }

  int x_exponent(Index feature) const { return x_factors.size() > 0 ? std::ilogb(x_factors[feature]) : 0; }
  int y_exponent(Index target) const { return y_factors.size() > 0 ? std::ilogb(y_factors[target]) : 0; }

  double scale_coef(double coef, Index feature, Index target) const {
    return is_identity() ? coef : std::ldexp(coef, y_exponent(target) - x_exponent(feature));
  }
  double unscale_coef(double coef, Index feature, Index target) const {
    return is_identity() ? coef : std::ldexp(coef, x_exponent(feature) - y_exponent(target));
  }
  double unscale_intercept(double intercept, Index target) const { return intercept / y_factor(target); }

  /// The strength of an L2 penalty on the scaled coefficient of `feature`.
  double scale_l2(double l2, Index feature) const {
    return is_identity() ? l2 : std::ldexp(l2, 2 * x_exponent(feature));
  }
};

}  // namespace regress::detail
