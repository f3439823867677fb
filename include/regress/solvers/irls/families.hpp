#pragma once

#include <algorithm>
#include <cmath>
#include <limits>
#include <numbers>
#include <string_view>

#include "regress/solvers/irls/family.hpp"

// Exponential dispersion families (Jorgensen, 1997). The log-likelihood of each is its saturated
// log-likelihood minus unit_deviance / (2 dispersion), a form without cancellation at large counts.
namespace regress::detail::irls {

/// log(x!) - x log x + x, for real x >= 0. Unlike `std::lgamma`, it writes no global variable.
inline double compute_stirling_remainder(double x) {
  if (x == 0) return 0;
  if (x < 20) return std::log(std::tgamma(x + 1)) - x * std::log(x) + x;
  const double r = 1 / (x * x);
  return std::log(2 * std::numbers::pi * x) / 2 +
         (1.0 / 12 - r * (1.0 / 360 - r * (1.0 / 1260 - r * (1.0 / 1680 - r / 1188)))) / x;
}

/// Variance mean^power: Gaussian (0), Poisson (1), gamma (2), inverse Gaussian (3), and all but (0, 1).
struct TweedieFamily {
  double power;

  bool is_valid_target(double y) const { return power <= 0 || y > 0 || (power < 2 && y == 0); }
  bool is_valid_mean(Mean mean) const { return power == 0 || mean.value > 0; }
  std::string_view describe_domain() const { return power < 2 ? "at least 0" : "greater than 0"; }

  double compute_variance(Mean mean) const {
    if (power == 0 || power == 1) return power == 0 ? 1 : mean.value;
    return power == 2 ? mean.value * mean.value : std::pow(mean.value, power);
  }

  /// The derivative of the logarithm of the variance with respect to the mean.
  double compute_log_variance_slope(Mean mean) const { return power == 0 ? 0 : power / mean.value; }

  double compute_unit_deviance(double y, Mean mean) const {
    const double mu = mean.value;
    if (power == 0) return (y - mu) * (y - mu);
    const double a = 2 - power;
    const double b = 1 - power;
    if (y <= 0) return 2 * (std::pow(mu, a) / a - (y < 0 ? y * std::pow(mu, b) / b : 0));
    const double t = mu > y / 2 && mu < 2 * y ? std::log1p((mu - y) / y) : std::log(mu) - std::log(y);
    const double factor = 2 * (power == 1 ? y : std::pow(y, a));
    const auto integrate = [t](double rate) { return rate == 0 ? t : std::expm1(rate * t) / rate; };
    if (std::abs(t) * std::max(std::abs(a), std::abs(b)) > 0.01)
      return factor * (integrate(a) - integrate(b));
    double sum = 0;  // The Taylor series of that difference, whose first terms cancel.
    double a_term = t;
    double b_term = t;
    for (int k = 2; k < 10; ++k) {
      a_term *= a * t / k;
      b_term *= b * t / k;
      sum += a_term - b_term;
    }
    return factor * sum;
  }

  /// NaN for a power below 0, or above 2 other than 3, where the density has no stable series.
  double compute_saturated_log_likelihood(double y, double dispersion) const {
    if (power == 1) return -compute_stirling_remainder(y / dispersion);
    if (power == 2) return -compute_stirling_remainder(1 / dispersion) - std::log(dispersion * y);
    if (power == 0 || power == 3)
      return -(std::log(2 * std::numbers::pi * dispersion) + (power == 3 ? 3 * std::log(y) : 0)) / 2;
    if (power < 0 || power > 2) return std::numeric_limits<double>::quiet_NaN();
    return y == 0 ? 0 : sum_compound_poisson_series(y, dispersion);
  }

 private:
  /// Sums over the number of gamma terms, outwards from the mode (Dunn and Smyth, 2005). The terms are
  /// smooth, so every `stride`th suffices when there are many.
  double sum_compound_poisson_series(double y, double dispersion) const {
    const double rate = std::pow(y, 2 - power) / (dispersion * (2 - power));
    const double shape = (2 - power) / (power - 1);
    const auto compute_log_term = [&](double count) {
      return std::log(count * shape / y) - compute_stirling_remainder(count) -
             compute_stirling_remainder(count * shape) -
             (1 + shape) * TweedieFamily{1}.compute_unit_deviance(count, rate) / 2;
    };
    const double mode = std::max(1.0, std::round(rate));
    const double stride = std::max(1.0, std::floor(std::sqrt(rate * (power - 1)) / 4));
    const double peak = std::max(compute_log_term(mode), compute_log_term(mode + stride));
    double sum = 0;
    for (int k = -100; k <= 100; ++k) {
      if (mode + k * stride >= 1) sum += std::exp(compute_log_term(mode + k * stride) - peak);
    }
    return peak + std::log(sum * stride);
  }
};

/// The target is the fraction of successes in 1 / dispersion trials.
struct BinomialFamily {
  static bool is_valid_target(double y) { return y >= 0 && y <= 1; }
  static bool is_valid_mean(Mean mean) { return mean.value > 0 && mean.complement > 0; }
  static std::string_view describe_domain() { return "between 0 and 1"; }

  static double compute_variance(Mean mean) { return mean.value * mean.complement; }
  static double compute_log_variance_slope(Mean mean) { return 1 / mean.value - 1 / mean.complement; }

  static double compute_unit_deviance(double y, Mean mean) {
    if (y == 0) return -2 * (mean.value < 0.5 ? std::log1p(-mean.value) : std::log(mean.complement));
    if (y == 1) return -2 * (mean.complement < 0.5 ? std::log1p(-mean.complement) : std::log(mean.value));
    constexpr TweedieFamily poisson{1};
    return poisson.compute_unit_deviance(y, mean.value) +
           poisson.compute_unit_deviance(1 - y, mean.complement);
  }

  static double compute_saturated_log_likelihood(double y, double dispersion) {
    return compute_stirling_remainder(1 / dispersion) - compute_stirling_remainder(y / dispersion) -
           compute_stirling_remainder((1 - y) / dispersion);
  }
};

/// Variance mean + mean^2 / theta, for a finite theta.
struct NegativeBinomialFamily {
  double theta;

  static bool is_valid_target(double y) { return y >= 0; }
  static bool is_valid_mean(Mean mean) { return mean.value > 0; }
  static std::string_view describe_domain() { return "at least 0"; }

  double compute_variance(Mean mean) const { return mean.value * (1 + mean.value / theta); }
  double compute_log_variance_slope(Mean mean) const { return 1 / mean.value + 1 / (theta + mean.value); }

  /// The sum of two non-negative terms: the Poisson deviances of y successes and theta failures.
  double compute_unit_deviance(double y, Mean mean) const {
    constexpr TweedieFamily poisson{1};
    const double ratio = (y + theta) / (mean.value + theta);
    return poisson.compute_unit_deviance(y, mean.value * ratio) +
           poisson.compute_unit_deviance(theta, theta * ratio);
  }

  double compute_saturated_log_likelihood(double y, double /*dispersion*/) const {
    return compute_stirling_remainder(y + theta) - compute_stirling_remainder(theta) -
           compute_stirling_remainder(y) - std::log1p(y / theta);
  }
};

}  // namespace regress::detail::irls
