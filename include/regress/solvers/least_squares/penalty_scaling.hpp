#pragma once

#include <algorithm>
#include <cmath>

#include "regress/solvers/problem.hpp"
#include "regress/statistics/rescaling.hpp"

namespace regress::detail {

/// Column factors s that make the L2 penalty of `problem` uniform: if c is the ridge solution for the columns
/// s_j x_j, then b_j = s_j c_j. X must be finite.
///
/// A penalized column has s_j = 1 / sqrt(f_j), which rounds its values once. An unpenalized column gets a
/// power of two so large that the remaining penalty has no effect in `double`. Those within a factor of 2^64
/// of the smallest get the same power, so that dependent ones have the minimum-norm solution.
template <class Real = double>
REGRESS_COLD Vec compute_penalty_scaling(const Problem& problem) {
  constexpr int dominance_exponent = 100;
  constexpr int max_excess_exponent = 64;
  constexpr int max_exponent = 1000;
  const Dataset& data = problem.data;
  const Vec magnitudes = compute_max_magnitudes(data.X, data.weights);
  double max_weight = 0;
  for (Index i = 0; i < data.X.rows(); ++i) max_weight = std::max(max_weight, data.weights[i]);
  Vec factors(data.X.cols());
  double max_penalized = std::sqrt(problem.l2) / std::sqrt(max_weight);
  int min_unpenalized_exponent = max_exponent;
  for (Index j = 0; j < factors.size(); ++j) {
    if (problem.penalty_factor(j) > 0) {
      factors[j] = 1 / std::sqrt(problem.penalty_factor(j));
      max_penalized = std::max(max_penalized, factors[j] * magnitudes[j]);
    } else if (magnitudes[j] > 0) {
      min_unpenalized_exponent = std::min(min_unpenalized_exponent, std::ilogb(magnitudes[j]));
    }
  }
  if (!is_finite(max_penalized)) fail(data.context, "X / sqrt(penalty_factors) overflows; scale X down");
  const int min_scaled_exponent = std::ilogb(max_penalized) + dominance_exponent;
  for (Index j = 0; j < factors.size(); ++j) {
    if (problem.penalty_factor(j) > 0) continue;
    const int own_exponent = magnitudes[j] > 0 ? std::ilogb(magnitudes[j]) : 0;
    const int excess = std::clamp(own_exponent - min_unpenalized_exponent, 0, max_excess_exponent);
    const int scaled_exponent = std::min(min_scaled_exponent + excess, max_exponent);
    factors[j] = std::ldexp(1.0, std::clamp(scaled_exponent - own_exponent, -max_exponent, max_exponent));
  }
  return factors;
}

}  // namespace regress::detail
