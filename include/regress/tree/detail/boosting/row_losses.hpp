#pragma once

#include <algorithm>
#include <cmath>

#include "regress/tree/boosting_options.hpp"

// The loss of one row as a function of `sum`, the baseline plus the leaf values. The Poisson and gamma losses
// omit the terms that depend only on y, which would cost a logarithm per row and tree.
namespace regress::detail::boosting {

struct LossValues {
  double loss;
  double gradient;
  double hessian;
};

struct SquaredErrorLoss {
  static LossValues evaluate(double y, double sum) { return {(sum - y) * (sum - y) / 2, sum - y, 1}; }
};

/// `factor` times the pinball loss. Its hessian is taken as 1, so a tree fits the gradients by least squares.
struct PinballLoss {
  double quantile;
  double factor;

  /// The subgradient at an exact fit is 0. A one-sided one would give all rows the same gradient if the
  /// baseline equals the smallest target, as it does for zero-inflated data, and no tree would ever split.
  LossValues evaluate(double y, double sum) const {
    const double gradient = factor * ((1 - quantile) * int{sum > y} - quantile * int{sum < y});
    return {gradient * (sum - y), gradient, 1};
  }
};

struct PoissonLoss {
  static LossValues evaluate(double y, double sum) {
    const double mean = std::exp(sum);
    return {mean - y * sum, mean - y, mean};
  }
};

struct GammaLoss {
  static LossValues evaluate(double y, double sum) {
    const double ratio = y * std::exp(-sum);
    return {ratio + sum, 1 - ratio, ratio};
  }
};

/// Returns `visitor(loss_class)`.
auto visit_loss(const Options& options, const auto& visitor) {
  switch (options.loss) {
    case Loss::poisson:
      return visitor(PoissonLoss{});
    case Loss::gamma:
      return visitor(GammaLoss{});
    case Loss::absolute_error:
      return visitor(PinballLoss{0.5, 2});
    case Loss::quantile:
      return visitor(PinballLoss{options.quantile.value_or(0.5), 1});
    default:
      return visitor(SquaredErrorLoss{});
  }
}

/// The shrunken Newton step `value` of a leaf. With a log link, a Newton step can exceed the exact minimizer,
/// log(1 + value) in its direction, by any factor and make the fit diverge. So the excess is limited to 1.
inline double compute_leaf_step(const Options& options, double value) {
  const double step = options.learning_rate * value;
  if (options.loss == Loss::poisson && value > 0) return std::min(step, std::log1p(value) + 1);
  if (options.loss == Loss::gamma && value < 0) return std::max(step, -std::log1p(-value) - 1);
  return step;
}

}  // namespace regress::detail::boosting
