#pragma once

#include <algorithm>
#include <cmath>
#include <limits>
#include <numbers>

#include "regress/numeric/simd/elementary.hpp"
#include "regress/solvers/irls/distribution.hpp"

// The loss of one row as a function of its linear predictor eta: half its unit deviance, up to a constant.
// Each class has `compute(terms, y, eta)`; those that are templates also take SIMD vectors. If it has
// `get_exponent(exponent, eta)`, then `compute` also receives the exponential of that value.
namespace regress::detail::irls {

template <class V = double>
struct RowTerms {
  V loss;
  V magnitude;  ///< Of the terms that cancel in `loss`.
  V residual;   ///< The negative first derivative.
  V curvature;  ///< The second derivative; if that can be negative, it is bounded below by a multiple of its
                ///< mean.
};

/// The loss of rows that cannot occur at their mean. A sum of such values compares as larger than any other.
inline constexpr double infeasible_loss = 1e290;

/// y softplus(-t) + failures softplus(t) at t = eta - shift. With 1 - y failures it is the binomial family
/// with the logit link; with theta failures and shift = log theta, the negative binomial with the log link.
struct LogisticTerms {
  double shift;
  double base_failures;
  double failures_per_success;

  template <class V>
  REGRESS_KERNEL void get_exponent(V& exponent, const V& eta) const {
    exponent = eta > shift ? shift - eta : eta - shift;
  }

  template <class V>
  REGRESS_KERNEL void compute(RowTerms<V>& terms, const V& y, const V& eta, const V& odds) const {
    const V t = eta - shift;
    const V failures = base_failures + failures_per_success * y;
    const V reciprocal = 1.0 / ((1.0 + odds) * (2.0 + odds));  // One division serves both quotients.
    const V larger = (2.0 + odds) * reciprocal;
    const V smaller = odds * larger;
    V logarithm;
    simd::compute_log_ratio(logarithm, odds * (1.0 + odds) * reciprocal);
    terms.loss = terms.magnitude = (y + failures) * logarithm + (t > 0.0 ? failures : -y) * t;
    terms.residual = t > 0.0 ? y * smaller - failures * larger : y * larger - failures * smaller;
    terms.curvature = (y + failures) * larger * smaller;
  }
};

/// The Poisson family with the log link.
struct PoissonLogTerms {
  template <class V>
  REGRESS_KERNEL static void get_exponent(V& exponent, const V& eta) {
    exponent = eta;
  }

  template <class V>
  REGRESS_KERNEL static void compute(RowTerms<V>& terms, const V& y, const V& eta, const V& mean) {
    terms.curvature = mean;
    const V product = y * eta;
    terms.loss = terms.curvature - product;
    terms.magnitude = terms.curvature + y + (product < 0.0 ? -product : product);
    terms.residual = y - terms.curvature;
  }
};

/// The other Tweedie families with the log link. The loss is convex for powers between 1 and 2.
struct TweedieLogTerms {
  double power;

  template <class V>
  REGRESS_KERNEL void get_exponent(V& exponent, const V& eta) const {
    exponent = (1 - power) * eta;
  }

  template <class V>
  REGRESS_KERNEL void compute(RowTerms<V>& terms, const V& y, const V& eta, const V& exponential) const {
    V expected = V{} + 1.0;
    if (power != 2) simd::compute_exp(expected, (2 - power) * eta);
    const V observed = y * exponential;
    const V first = power == 2 ? eta : expected * (1 / (2 - power));
    const V second = observed * (1 / (power - 1));
    terms.loss = first + second;
    terms.magnitude = (first < 0.0 ? -first : first) + (second < 0.0 ? -second : second);
    terms.residual = observed - expected;
    terms.curvature = (2 - power) * expected + (power - 1) * observed;
    if (power < 1 || power > 2)
      terms.curvature = terms.curvature > 0.5 * expected ? terms.curvature : 0.5 * expected;
  }
};

/// The Gaussian family with the identity link.
struct SquaredErrorTerms {
  template <class V>
  REGRESS_KERNEL static void compute(RowTerms<V>& terms, const V& y, const V& eta) {
    terms.residual = y - eta;
    terms.loss = terms.magnitude = terms.residual * terms.residual * 0.5;
    terms.curvature = V{} + 1.0;
  }
};

/// The binomial family with the probit or cloglog link. Both tails are evaluated as logarithms, so an outlier
/// whose probability underflows keeps its influence.
struct BinomialTailTerms {
  Link link;

  void compute(RowTerms<>& terms, double y, double eta) const {
    terms = {};
    const auto add = [&](double fraction, double sign, const RowTerms<>& tail) {
      terms.magnitude = terms.loss += fraction * tail.loss;
      terms.residual += sign * fraction * tail.residual;
      terms.curvature += fraction * tail.curvature;
    };
    if (y > 0) add(y, 1, link == Link::probit ? compute_normal_tail(eta) : compute_cloglog_success(eta));
    if (y < 1)
      add(1 - y, -1, link == Link::probit ? compute_normal_tail(-eta) : compute_cloglog_failure(eta));
  }

 private:
  static RowTerms<> compute_normal_tail(double eta) {
    if (eta > -20) {
      const InverseLinkValues values = ProbitLink::invert(eta);
      const double ratio = values.derivative / values.mean.value;
      return {BinomialFamily::compute_unit_deviance(1, values.mean) / 2, 0, ratio, ratio * (ratio + eta)};
    }
    double excess = 0;  // Laplace's continued fraction for the inverse Mills ratio, plus eta.
    for (int k = 12; k > 0; --k) excess = k / (excess - eta);
    const double ratio = excess - eta;
    return {(eta * eta + std::log(2 * std::numbers::pi)) / 2 + std::log(ratio), 0, ratio, ratio * excess};
  }

  static RowTerms<> compute_cloglog_success(double eta) {
    if (eta < -40) return {-eta, 0, 1, 0};
    const double hazard = std::exp(std::min(eta, 700.0));
    const InverseLinkValues values = CloglogLink::invert(eta);
    const double ratio = values.derivative / values.mean.value;
    return {BinomialFamily::compute_unit_deviance(1, values.mean) / 2, 0, ratio,
            ratio * (ratio - 1 + hazard)};
  }

  static RowTerms<> compute_cloglog_failure(double eta) {
    const double hazard = std::exp(std::min(eta, 700.0));
    return {hazard, 0, hazard, hazard};
  }
};

/// Any family with any link.
struct GeneralTerms {
  Distribution distribution;
  LinkFunction link;

  void compute(RowTerms<>& terms, double y, double eta) const {
    const InverseLinkValues values = link.invert(eta);
    if (!distribution.is_valid_mean(values.mean)) {
      terms = {infeasible_loss, 0, 0, 0};
      return;
    }
    const double variance = distribution.compute_variance(values.mean);
    const double ratio = values.derivative / variance;
    const double variance_slope =
        distribution.visit([&](auto family) { return family.compute_log_variance_slope(values.mean); });
    const double ratio_slope =
        values.second_derivative / variance - ratio * values.derivative * variance_slope;
    const double error = y - values.mean.value;
    const double loss = distribution.compute_unit_deviance(y, values.mean) / 2;
    terms = {loss, loss, error * ratio, values.derivative * ratio + std::max(-error * ratio_slope, 0.0)};
  }
};

}  // namespace regress::detail::irls
