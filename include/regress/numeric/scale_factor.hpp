#pragma once

#include <algorithm>
#include <cmath>

namespace regress::detail {

/// The power of two that scales `magnitude * factor` to about 1. Multiplying by it is exact, and prevents
/// overflow and underflow in sums of squares.
inline double compute_scale_factor(double magnitude, double factor = 1) {
  return magnitude > 0 ? std::ldexp(1.0, std::clamp(-std::ilogb(magnitude) - std::ilogb(factor), -1000, 1000))
                       : 1;
}

}  // namespace regress::detail
