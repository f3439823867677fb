#pragma once

#include <algorithm>
#include <cmath>
#include <numbers>

#include "regress/solvers/irls/family.hpp"

// Each link has `apply`, from the mean to the linear predictor eta, and `invert`.
namespace regress::detail::irls {

/// The mean at some eta, and its first two derivatives with respect to eta.
struct InverseLinkValues {
  Mean mean;
  double derivative;
  double second_derivative;
};

struct IdentityLink {
  static double apply(double mean) { return mean; }
  static InverseLinkValues invert(double eta) { return {eta, 1, 0}; }
};

struct LogLink {
  static double apply(double mean) { return std::log(mean); }
  static InverseLinkValues invert(double eta) {
    const double mean = std::exp(eta);
    return {{mean, std::abs(eta) < 0.5 ? -std::expm1(eta) : 1 - mean}, mean, mean};
  }
};

struct ReciprocalLink {
  static double apply(double mean) { return 1 / mean; }
  static InverseLinkValues invert(double eta) {
    const double mean = 1 / eta;
    return {mean, -mean * mean, 2 * mean * mean * mean};
  }
};

struct LogitLink {
  static double apply(double mean) { return std::log(mean / (1 - mean)); }
  static InverseLinkValues invert(double eta) {
    const double odds = std::exp(-std::abs(eta));
    const double larger = 1 / (1 + odds);
    const double smaller = odds * larger;
    const Mean mean = eta >= 0 ? Mean(larger, smaller) : Mean(smaller, larger);
    return {mean, larger * smaller, larger * smaller * (mean.complement - mean.value)};
  }
};

struct ProbitLink {
  /// Newton's method on the logarithm of the smaller tail, which is concave, so it converges monotonically.
  static double apply(double mean) {
    const double log_tail = std::log(std::min(mean, 1 - mean));
    double eta = -std::sqrt(-2 * log_tail);
    for (int iteration = 0; iteration < 8; ++iteration) {
      const InverseLinkValues values = invert(eta);
      if (values.mean.value > 0)
        eta -= (std::log(values.mean.value) - log_tail) * values.mean.value / values.derivative;
    }
    return mean > 0.5 ? -eta : eta;
  }
  static InverseLinkValues invert(double eta) {
    const double density = std::exp(-eta * eta / 2) * (std::numbers::inv_sqrtpi / std::numbers::sqrt2);
    const double tail = std::erfc(std::abs(eta) / std::numbers::sqrt2) / 2;
    return {eta >= 0 ? Mean(1 - tail, tail) : Mean(tail), density, -eta * density};
  }
};

struct CloglogLink {
  static double apply(double mean) { return std::log(-std::log1p(-mean)); }
  static InverseLinkValues invert(double eta) {
    const double hazard = std::exp(std::min(eta, 700.0));
    const double survival = std::exp(-hazard);
    return {{-std::expm1(-hazard), survival}, hazard * survival, hazard * survival * (1 - hazard)};
  }
};

/// One of the links above, selected at run time.
struct LinkFunction {
  Link link = Link::identity;  ///< Not `automatic`.

  /// Returns `visitor(link_class)`.
  auto visit(const auto& visitor) const {
    switch (link) {
      case Link::log:
        return visitor(LogLink{});
      case Link::logit:
        return visitor(LogitLink{});
      case Link::probit:
        return visitor(ProbitLink{});
      case Link::cloglog:
        return visitor(CloglogLink{});
      case Link::inverse:
        return visitor(ReciprocalLink{});
      default:
        return visitor(IdentityLink{});
    }
  }

  double apply(double mean) const {
    return visit([=](auto function) { return function.apply(mean); });
  }

  InverseLinkValues invert(double eta) const {
    return visit([=](auto function) { return function.invert(eta); });
  }

  /// `invert(eta).mean.value`.
  double compute_mean(double eta) const { return link == Link::log ? std::exp(eta) : invert(eta).mean.value; }

  /// Whether every mean is between 0 and 1.
  bool is_sigmoid() const { return link == Link::logit || link == Link::probit || link == Link::cloglog; }
};

}  // namespace regress::detail::irls
