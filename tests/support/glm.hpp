#pragma once

#include <algorithm>
#include <cmath>
#include <cstdint>

#include "regress/linear/generalized_linear_regressor.hpp"
#include "support/random_data.hpp"

// Generalized linear models from their textbook formulas, in `long double`, independent of the library's.
namespace test {

using regress::Family;
using regress::Link;
using GlmOptions = regress::GeneralizedLinearRegressorOptions;

struct ReferenceMean {
  long double value;
  long double derivative;
  long double complement = 1 - value;
};

inline ReferenceMean invert_reference_link(Link link, long double eta) {
  switch (link) {
    case Link::log:
      return {std::exp(eta), std::exp(eta)};
    case Link::logit:
      return {1 / (1 + std::exp(-eta)), 1 / (2 + 2 * std::cosh(eta)), 1 / (1 + std::exp(eta))};
    case Link::probit:
      return {std::erfc(-eta / std::sqrt(2.0L)) / 2,
              std::exp(-eta * eta / 2) / std::sqrt(2 * std::acos(-1.0L)),
              std::erfc(eta / std::sqrt(2.0L)) / 2};
    case Link::cloglog:
      return {-std::expm1(-std::exp(eta)), std::exp(eta - std::exp(eta)), std::exp(-std::exp(eta))};
    case Link::inverse:
      return {1 / eta, -1 / (eta * eta)};
    default:
      return {eta, 1};
  }
}

inline long double compute_reference_variance(const GlmOptions& options, long double mean,
                                              long double complement) {
  switch (options.family) {
    case Family::binomial:
      return mean * complement;
    case Family::poisson:
      return mean;
    case Family::gamma:
      return mean * mean;
    case Family::inverse_gaussian:
      return mean * mean * mean;
    case Family::tweedie:
      return std::pow(mean, static_cast<long double>(options.power));
    case Family::negative_binomial:
      return mean + mean * mean / options.theta.value_or(1);
    default:
      return 1;
  }
}

struct GlmData {
  Mat X;
  Vec y;
  Vec weights;
  Vec offset;
};

inline double draw_poisson(Random& random, double mean) {
  if (mean > 100) return std::round(mean + std::sqrt(mean) * random.normal());
  double count = 0;
  for (double time = -std::log(1 - random.uniform()); time < mean; time -= std::log(1 - random.uniform()))
    ++count;
  return count;
}

/// Targets for `X`, whose columns should have about unit variance. Every fifth row has weight 0.
/// `options.link` must not be `automatic`.
inline GlmData make_glm_data(Random& random, Mat X, const GlmOptions& options) {
  const Index n = X.rows();
  const bool is_restricted = options.link == Link::identity || options.link == Link::inverse;
  const double scale = is_restricted ? 0.1 : 0.6;
  Vec coef = Vec::Zero(X.cols());
  for (Index j = 0; j < std::min<Index>(X.cols(), 4); ++j) coef[j] = scale * (random.uniform() - 0.5) * 2;
  GlmData data{std::move(X), Vec(n), Vec(n), 0.05 * draw_gaussian(random, n)};
  for (Index i = 0; i < n; ++i) {
    const double eta = data.X.row(i).dot(coef) + data.offset[i] + (is_restricted ? 3 : 0.2);
    const auto mean = static_cast<double>(invert_reference_link(options.link, eta).value);
    const double multiplier = std::exp(0.4 * random.normal());
    data.weights[i] = i % 5 == 3 ? 0 : 0.5 + random.uniform();
    if (options.family == Family::gaussian) {
      data.y[i] = mean * (1 + 0.3 * random.normal());
    } else if (options.family == Family::binomial) {
      data.y[i] = random.uniform() < mean ? 1 : 0;
    } else if (options.family == Family::poisson || options.family == Family::negative_binomial) {
      data.y[i] = draw_poisson(random, mean * multiplier);
    } else {
      const bool has_zeros = options.family == Family::tweedie && options.power < 2;
      data.y[i] = multiplier * (has_zeros ? draw_poisson(random, mean) : mean);
    }
  }
  return data;
}

/// The largest violation of the KKT conditions, relative to the magnitude of the terms of its gradient entry.
inline double compute_kkt_violation(const GlmData& data, const GlmOptions& options, const Vec& coef,
                                    double intercept) {
  using LongVec = Eigen::VectorX<long double>;
  const Index p = data.X.cols();
  const Vec center = options.fit_intercept ? Vec(data.X.colwise().mean()) : Vec::Zero(p);
  LongVec gradient = LongVec::Zero(p + 1);
  LongVec magnitude = gradient;
  for (Index i = 0; i < data.X.rows(); ++i) {
    long double eta = static_cast<long double>(intercept) + data.offset[i];
    for (Index j = 0; j < p; ++j) eta += static_cast<long double>(data.X(i, j)) * coef[j];
    const ReferenceMean mean = invert_reference_link(options.link, eta);
    const long double variance = compute_reference_variance(options, mean.value, mean.complement);
    if (data.weights[i] == 0 || variance == 0) continue;
    const long double factor = data.weights[i] * mean.derivative / variance;
    for (Index j = 0; j <= p; ++j) {
      const long double x = j < p ? data.X(i, j) - center[j] : options.fit_intercept ? 1 : 0;
      gradient[j] += x * factor * (data.y[i] == 1 ? mean.complement : data.y[i] - mean.value);
      magnitude[j] += std::abs(x * factor) * (std::abs(data.y[i]) + std::abs(mean.value));
    }
  }
  long double violation = 0;
  for (Index j = 0; j <= p; ++j) {
    const double factor = j == p                            ? 0
                          : options.penalty_factors.empty() ? 1
                                                            : options.penalty_factors.data()[j];
    const double strength = options.alpha * data.weights.sum() * factor;
    const double value = j < p ? coef[j] : 0;
    const long double slope = gradient[j] - strength * (1 - options.l1_ratio) * value;
    const double l1 = strength * options.l1_ratio;
    const long double excess = value == 0 ? std::abs(slope) - l1 : std::abs(slope - std::copysign(l1, value));
    if (magnitude[j] > 0) violation = std::max(violation, excess / magnitude[j]);
  }
  return static_cast<double>(violation);
}

}  // namespace test
