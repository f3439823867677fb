#pragma once

#include <cmath>
#include <string_view>
#include <vector>

#include "regress/core/option_checks.hpp"
#include "regress/metrics/detail/row_losses.hpp"
#include "regress/solvers/irls/families.hpp"
#include "regress/statistics/r2.hpp"

namespace regress {
namespace detail {

/// The unit deviance. For Poisson and gamma, the textbook formula is several times as fast as that of the
/// family, and serves wherever it keeps 13 digits.
inline double compute_metric_deviance(irls::TweedieFamily family, double y, double mean) {
  if (family.power == 1 && y == 0) return 2 * mean;
  if (family.power == 1 || family.power == 2) {
    const double ratio = family.power == 1 ? mean / y : y / mean;
    const double divergence = ratio - 1 - std::log(ratio);
    if (divergence > 1e-3 && is_finite(divergence)) return 2 * (family.power == 1 ? y : 1) * divergence;
  }
  return family.compute_unit_deviance(y, mean);
}

/// The mean deviance of each target.
template <class Real = double>
Vector<Real> compute_mean_deviances(const Comparison& data, double power) {
  require_option(data.context, "power", power, power <= 0 || power >= 1, "at most 0 or at least 1");
  const irls::TweedieFamily family{power};
  return average_losses(data, [family](const ComparedRow& row) {
    row.require_truth(family.is_valid_target(row.truth), family.describe_domain());
    row.require_prediction(family.is_valid_mean(row.prediction), "greater than 0");
    return compute_metric_deviance(family, row.truth, row.prediction);
  });
}

template <int power>
struct FixedPowerDeviance {
  static constexpr std::string_view name = power == 1 ? "mean_poisson_deviance" : "mean_gamma_deviance";

  static Vec per_target(const Comparison& data) { return compute_mean_deviances(data, power); }
};

struct TweedieDeviance {
  static constexpr std::string_view name = "mean_tweedie_deviance";

  double parameter = 0;

  template <class Real = double>
  Vec per_target(const Comparison& data) const {
    return compute_mean_deviances<Real>(data, parameter);
  }
};

struct D2Tweedie {
  static constexpr std::string_view name = "d2_tweedie_score";
  static constexpr bool is_score = true;
  static constexpr bool needs_variance = true;

  double parameter = 0;

  template <class Real = double>
  Vec per_target(const Comparison& data) const {
    if (parameter == 0) return compute_r2_per_target<Real>(data);
    const irls::TweedieFamily family{parameter};
    Vec scores = compute_mean_deviances<Real>(data, parameter);
    const std::vector<MeanVariance> statistics =
        compute_column_mean_variances<Real>(data.context, data.truth_name, data.truth, data.weights);
    const Vec null_deviances = average_losses(data, [&](const ComparedRow& row) {
      const double mean = SignedSpan(statistics)[row.target].mean();
      if (row.truth == mean) return 0.0;
      if (mean <= 0)
        fail(data.context, "the mean of ", data.truth_name, " is ", mean, " but must be greater than 0");
      return compute_metric_deviance(family, row.truth, mean);
    });
    for (Index j = 0; j < scores.size(); ++j)
      scores[j] = compute_explained_fraction(ExtendedRange(scores[j]), ExtendedRange(null_deviances[j]));
    return scores;
  }
};

}  // namespace detail

/// The mean of 2 (y_true log(y_true / y_pred) - y_true + y_pred), for y_true >= 0 and y_pred > 0.
inline constexpr Metric<detail::FixedPowerDeviance<1>> mean_poisson_deviance;

/// The mean of 2 (log(y_pred / y_true) + y_true / y_pred - 1), for positive values.
inline constexpr Metric<detail::FixedPowerDeviance<2>> mean_gamma_deviance;

/// `mean_tweedie_deviance(y_true, y_pred[, power][, sample_weight])` is the mean deviance of the family whose
/// variance is mean^power. The default, 0, gives the mean squared error; 1 is Poisson, and 2 is gamma.
inline constexpr ParameterizedMetric<detail::TweedieDeviance> mean_tweedie_deviance{};

/// `d2_tweedie_score(y_true, y_pred[, power][, sample_weight])` is 1 minus the ratio of that deviance to the
/// one of the mean of `y_true`. The default power, 0, gives `r2_score`.
inline constexpr ParameterizedMetric<detail::D2Tweedie> d2_tweedie_score{};

}  // namespace regress
