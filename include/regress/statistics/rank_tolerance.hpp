#pragma once

#include <cmath>

#include "regress/statistics/rescaling.hpp"

namespace regress::detail {

/// The norm below which a centered column is numerically zero: the representation error of its raw values
/// plus the rounding error of the computation. For a linear combination, the tolerances add, weighted by the
/// absolute coefficients.
inline double compute_rank_tolerance(Rounding rounding, double centered_norm, double mean,
                                     double total_weight) {
  const double offset = (std::abs(mean) + rounding.offset) * std::sqrt(total_weight);
  return rounding.unit * (centered_norm + offset) + 32 * machine_epsilon * centered_norm;
}

}  // namespace regress::detail
