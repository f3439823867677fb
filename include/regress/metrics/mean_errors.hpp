#pragma once

#include <limits>
#include <string_view>

#include "regress/core/option_checks.hpp"
#include "regress/metrics/metric.hpp"

namespace regress {
namespace detail {

/// A weighted mean of losses, or its square root if `takes_sqrt`.
template <bool takes_sqrt = false>
struct MeanLoss {
  ExtendedRange total;
  double weight = 0;

  void merge(const MeanLoss& other) {
    total += other.total;
    weight += other.weight;
  }

  bool is_finite() const { return total.is_finite(); }

  double score() const {
    const ExtendedRange mean = total / ExtendedRange(weight);
    return takes_sqrt ? mean.sqrt() : mean.value();
  }
};

template <bool takes_sqrt>
struct SquaredError {
  static constexpr std::string_view name = takes_sqrt ? "root_mean_squared_error" : "mean_squared_error";

  static Vec per_target(const Comparison& data) {
    return compare_targets<MeanLoss<takes_sqrt>>(
        data, [](const auto& truth, const auto& prediction, const auto& weights) {
          return MeanLoss<takes_sqrt>{weights.sum_of_squares(truth - prediction), weights.total()};
        });
  }
};

struct AbsoluteError {
  static constexpr std::string_view name = "mean_absolute_error";

  template <class Real = double>
  static Vec per_target(const Comparison& data) {
    return compare_targets<MeanLoss<>>(
        data, [](const auto& truth, const auto& prediction, const auto& weights) {
          return MeanLoss<>{weights.sum((truth - prediction).abs()), weights.total()};
        });
  }
};

struct RelativeError {
  static constexpr std::string_view name = "mean_absolute_percentage_error";

  template <class Real = double>
  static Vec per_target(const Comparison& data) {
    return compare_targets<MeanLoss<>>(data, [](const auto& truth, const auto& prediction,
                                                const auto& weights) {
      const double epsilon = std::numeric_limits<double>::epsilon();
      return MeanLoss<>{weights.sum((truth - prediction).abs() / (truth == 0).select(epsilon, truth.abs())),
                        weights.total()};
    });
  }
};

struct PinballLoss {
  static constexpr std::string_view name = "mean_pinball_loss";

  double parameter = 0.5;

  template <class Real = double>
  Vec per_target(const Comparison& data) const {
    const Real alpha = parameter;
    require_fraction(data.context, "alpha", alpha);
    return compare_targets<MeanLoss<>>(data, [alpha](const auto& truth, const auto& prediction,
                                                     const auto& weights) {
      // One term is 0, exactly. Unlike a maximum, this form propagates NaN.
      const auto errors = truth - prediction;
      return MeanLoss<>{
          weights.sum((errors.abs() + errors) * (alpha / 2) + (errors.abs() - errors) * ((1 - alpha) / 2)),
          weights.total()};
    });
  }
};

}  // namespace detail

/// The mean of (y_true - y_pred)^2.
inline constexpr Metric<detail::SquaredError<false>> mean_squared_error;

/// The square root of the mean squared error, in the units of y. With several targets, the square roots are
/// averaged.
inline constexpr Metric<detail::SquaredError<true>> root_mean_squared_error;

/// The mean of |y_true - y_pred|.
inline constexpr Metric<detail::AbsoluteError> mean_absolute_error;

/// The mean of |y_true - y_pred| / |y_true|, as a fraction. A true value of 0 counts as 2^-52.
inline constexpr Metric<detail::RelativeError> mean_absolute_percentage_error;

/// `mean_pinball_loss(y_true, y_pred[, alpha][, sample_weight])` is the mean of max(alpha e, (alpha - 1) e),
/// where e is y_true - y_pred. The quantile `alpha`, 0.5 by default, minimizes it.
inline constexpr ParameterizedMetric<detail::PinballLoss> mean_pinball_loss{};

}  // namespace regress
