#pragma once

#include <algorithm>
#include <cmath>
#include <vector>

#include "regress/core/finite.hpp"
#include "regress/numeric/double_double.hpp"
#include "support/random_data.hpp"

// Checks the KKT conditions of an elastic-net fit from the raw data, in double-double.
namespace test {

struct NetObjective {
  double alpha = 0;
  double l1_ratio = 1;
  bool fit_intercept = true;
  bool positive = false;
  Vec weights = {};  ///< Empty for none.
  Vec penalty_factors = {};
  Vec lower_bounds = {};  ///< Both or neither; they require an `l1_ratio` of 0.
  Vec upper_bounds = {};
};

/// The largest violation of the KKT conditions. Each is relative to the norm of its column times the
/// magnitude of the terms of the residual, so that rounding the exact coefficients gives about epsilon.
inline double compute_optimality_error(const Mat& X, const Vec& y, const Vec& coef,
                                       const NetObjective& objective) {
  using regress::detail::DoubleDouble;
  const Vec w = objective.weights.size() > 0 ? objective.weights : Vec::Ones(y.size());
  const double weight = w.sum();
  const auto mean = [&](const auto& value_at) {
    DoubleDouble sum;
    DoubleDouble total;
    for (Index i = 0; i < y.size(); ++i) {
      sum = sum + DoubleDouble{w[i]} * value_at(i);
      total = total + DoubleDouble{w[i]};
    }
    const DoubleDouble first{sum.high / total.high};
    return first + DoubleDouble{(sum - first * total).high / total.high};
  };
  struct Column {
    std::vector<DoubleDouble> values;
    double norm;
  };
  const auto centered = [&](const Vec& raw) {
    const DoubleDouble center =
        objective.fit_intercept ? mean([&](Index i) { return DoubleDouble{raw[i]}; }) : DoubleDouble{};
    Column column{};
    Vec weighted(raw.size());
    for (Index i = 0; i < raw.size(); ++i) {
      weighted[i] = column.values.emplace_back(DoubleDouble{raw[i]} - center).high * std::sqrt(w[i] / weight);
    }
    column.norm = weighted.stableNorm();
    return column;
  };

  Column residual = centered(y);
  double term_magnitude = residual.norm;
  for (Index j = 0; j < X.cols(); ++j) {
    if (coef[j] == 0) continue;
    const Column x = centered(X.col(j));
    term_magnitude += std::abs(coef[j]) * x.norm;
    for (std::size_t i = 0; i < x.values.size(); ++i) {
      residual.values[i] = residual.values[i] - DoubleDouble{coef[j]} * x.values[i];
    }
  }
  double max_violation = 0;
  for (Index j = 0; j < X.cols(); ++j) {
    if (!regress::detail::is_finite(coef[j]) || (objective.positive && coef[j] < 0)) return 1;
    const Column x = centered(X.col(j));
    const double alpha =
        objective.alpha * (objective.penalty_factors.size() > 0 ? objective.penalty_factors[j] : 1);
    const double negative_gradient =
        mean([&](Index i) { return x.values.data()[i] * residual.values.data()[i]; }).high -
        alpha * (1 - objective.l1_ratio) * coef[j];
    const double l1 = alpha * objective.l1_ratio;
    double violation = coef[j] != 0
                           ? std::abs(negative_gradient - std::copysign(l1, coef[j]))
                           : (objective.positive ? negative_gradient : std::abs(negative_gradient)) - l1;
    if (objective.lower_bounds.size() > 0) {
      if (coef[j] < objective.lower_bounds[j] || coef[j] > objective.upper_bounds[j]) return 1;
      violation = std::max(coef[j] < objective.upper_bounds[j] ? negative_gradient : 0,
                           coef[j] > objective.lower_bounds[j] ? -negative_gradient : 0);
    }
    if (violation > 0) max_violation = std::max(max_violation, violation / x.norm / term_magnitude);
  }
  return max_violation;
}

}  // namespace test
