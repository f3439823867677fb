#pragma once

#include <algorithm>
#include <cmath>
#include <numbers>

#include "regress/core/finite.hpp"

// Tail probabilities and quantiles, accurate far into the tails and for any degrees of freedom. Eigen's
// versions lose digits as the degrees of freedom grow, and std::lgamma writes to a global.
namespace regress::detail {

/// So many degrees of freedom that a distribution equals its limit in every digit.
inline constexpr double infinite_df = 1e24;

/// log Gamma(z) less Stirling's approximation, (z - 1/2) log z - z + log sqrt(2 pi).
inline double compute_stirling_error(double z) {
  double shifts = 0;
  for (; z < 16; z += 1) shifts += (z + 0.5) * std::log1p(1 / z) - 1;
  const double w = 1 / (z * z);
  return shifts + (1.0 / 12 - w * (1.0 / 360 - w * (1.0 / 1260 - w * (1.0 / 1680 - w / 1188)))) / z;
}

/// The regularized incomplete beta function I_x(a, b), for x > 0 up to the mean a / (a + b), with y = 1 - x.
/// This is DiDonato and Morris's continued fraction (1992), in which nothing cancels when a or b is huge.
inline double compute_beta_below_mean(double a, double b, double x, double y) {
  const double excess = a * y - b * x;
  const double log_x_ratio = excess < a / 2 ? std::log1p(-excess / a) : std::log(x * (a + b) / a);
  const double exponent = a * log_x_ratio + b * std::log1p(excess / b) + compute_stirling_error(a + b) -
                          compute_stirling_error(a) - compute_stirling_error(b);
  const double prefactor = std::sqrt(a * b / (2 * std::numbers::pi * (a + b))) * std::exp(exponent);

  // Lentz's method: `upper` and `lower` are ratios of successive numerators and denominators.
  double fraction = a * (excess + 1) / (a + 1);
  double upper = fraction;
  double lower = 0;
  for (int term = 1; term < 1'000'000; ++term) {
    const double m = term;
    const double part = m * (b - m) * x / (a + 2 * m - 1);
    const double numerator = part * x * (a + m - 1) * (a + b + m - 1) / (a + 2 * m - 1);
    const double denominator = m + part + (a + m) * (excess + 1 + m * (1 + y)) / (a + 2 * m + 1);
    lower = 1 / (denominator + numerator * lower);
    upper = denominator + numerator / upper;
    fraction *= upper * lower;
    if (std::abs(upper * lower - 1) < 1e-15) break;
  }
  return prefactor / fraction;
}

/// P(F > f) for the F distribution. A NaN gives NaN.
inline double compute_f_tail(double f, double df_numerator, double df_denominator) {
  if (is_nan(f)) return f;
  if (!is_finite(f)) return 0;
  const double odds = std::min(f * (df_numerator / df_denominator), 1e300);
  if (odds <= 0) return 1;
  const double a = df_denominator / 2;
  const double b = df_numerator / 2;
  const double x = 1 / (1 + odds);
  return f >= 1 ? compute_beta_below_mean(a, b, x, odds * x) : 1 - compute_beta_below_mean(b, a, odds * x, x);
}

/// P(|T| > |t|) for Student's distribution.
inline double compute_t_tails(double t, double df) { return compute_f_tail(t * t, 1, df); }

/// P(X > x) for the chi-squared distribution, which is the limit of the F distribution.
inline double compute_chi_squared_tail(double x, double df) {
  return compute_f_tail(x / df, df, infinite_df);
}

/// The t with P(|T| > t) = `tails`, by bisection on its logarithm.
inline double compute_t_critical_value(double tails, double df) {
  double low = 1e-150;
  double high = 1e150;
  for (int step = 0; step < 64; ++step) {
    const double middle = std::sqrt(low * high);
    (compute_t_tails(middle, df) > tails ? low : high) = middle;
  }
  return high;
}

/// The z with P(Z < z) = p for the standard normal distribution, for p strictly between 0 and 1.
inline double compute_normal_quantile(double p) {
  // Halley's method, from Abramowitz and Stegun's formula 26.2.22, which is within 0.003.
  const double tail = std::min(p, 1 - p);
  const double t = std::sqrt(-2 * std::log(tail));
  double z = t - (2.30753 + 0.27061 * t) / (1 + t * (0.99229 + 0.04481 * t));
  for (int step = 0; step < 2; ++step) {
    const double density = std::exp(-z * z / 2) / std::sqrt(2 * std::numbers::pi);
    const double newton = (std::erfc(z / std::numbers::sqrt2) / 2 - tail) / density;
    z += newton / (1 - z * newton / 2);
  }
  return p < 0.5 ? -z : z;
}

}  // namespace regress::detail
