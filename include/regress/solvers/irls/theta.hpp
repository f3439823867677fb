#pragma once

#include <algorithm>
#include <cmath>
#include <utility>

#include "regress/solvers/irls/deviance.hpp"
#include "regress/solvers/irls/loss.hpp"

namespace regress::detail::irls {

/// Maximizes the negative binomial likelihood of fixed means over a = 1 / theta >= 0 (Lawless 1987). It
/// brackets a root of the derivative, and refines it by the Illinois method; each step is one pass over the
/// targets.
template <class Real = double>
class ThetaEstimator {
 public:
  /// `eta` has the linear predictors without the offset.
  ThetaEstimator(const Loss<Real>& loss, Vector<Real> eta) : loss_(loss), means_(std::move(eta)) {
    for (Index i = 0; i < means_.size(); ++i) {
      means_[i] = loss.weights[i] > 0 ? loss.link.invert(means_[i] + loss.get_offset(i)).mean.value : 0;
      if (loss.weights[i] > 0) max_count_ = std::max({max_count_, means_[i], loss.y[i]});
    }
  }

  /// The estimate of 1 / theta, which is 0 if the targets are not overdispersed. `previous` may be 0.
  double estimate_inverse(double previous) const {
    // The likelihood can have a local maximum at 0 and a larger one elsewhere, so the search starts away from
    // 0.
    const bool is_zero_local_maximum = compute_slope(0) <= 0;
    const double min_value = (is_zero_local_maximum ? 1e-2 : 1e-14) / max_count_;
    Point near = evaluate(previous > 0 ? previous : 1);
    Point far = near;
    for (double factor = previous > 0 ? 1.02 : 4; (far.slope > 0) == (near.slope > 0);
         factor = std::min(factor * factor * factor, 4.0)) {
      near = far;
      const double next = near.slope > 0 ? near.value * factor : near.value / factor;
      if (next < min_value && near.slope <= 0) return 0;
      if (next > max_value) return max_value;
      far = evaluate(next);
    }
    const double root = find_root(near, far);
    return is_zero_local_maximum && compute_log_likelihood(root) <= compute_log_likelihood(0) ? 0 : root;
  }

 private:
  static constexpr double max_value = 1e12;

  struct Point {
    double value;
    double slope;
  };

  Point evaluate(double value) const { return {value, compute_slope(value)}; }

  double find_root(Point other, Point last) const {
    for (int iteration = 0; iteration < 100 && last.slope != 0; ++iteration) {
      const double next = last.value - last.slope * (last.value - other.value) / (last.slope - other.slope);
      if (std::abs(next - last.value) <= 1e-13 * next) return next;
      const Point point = evaluate(next);
      if ((point.slope > 0) == (last.slope > 0)) {
        other.slope /= 2;
      } else {
        other = last;
      }
      last = point;
    }
    return last.value;
  }

  /// The weighted mean of `term(y, mean)`.
  double average(const auto& term) const {
    const TileSource y(ConstTile(loss_.y, means_.size(), 1, Eigen::OuterStride<>(means_.size())));
    return average_rows(y, loss_.weights, [&](Index i, double target) { return term(target, means_[i]); });
  }

  double compute_log_likelihood(double inverse_theta) const {
    const Distribution distribution{Family::negative_binomial, 1, inverse_theta};
    return average([&](double y, double mean) { return distribution.compute_log_likelihood(y, mean); });
  }

  /// digamma(x) - log(x) + 1 / (2 x).
  static double compute_digamma_remainder(double x) {
    const double start = x;
    double sum = 0;
    for (; x < 12; x += 1) sum -= 1 / x;
    if (x != start) sum += std::log(x / start) + 0.5 / start - 0.5 / x;
    const double r = 1 / (x * x);
    return sum -
           r * (1.0 / 12 -
                r * (1.0 / 120 - r * (1.0 / 252 - r * (1.0 / 240 - r * (1.0 / 132 - r * 691.0 / 32760)))));
  }

  /// The derivative of the log-likelihood with respect to 1 / theta, in a form whose terms are all O(1 /
  /// theta^2).
  double compute_slope(double inverse_theta) const {
    if (inverse_theta == 0)
      return average([](double y, double mean) { return ((y - mean) * (y - mean) - y) / 2; });
    const double theta = 1 / inverse_theta;
    const double base = compute_digamma_remainder(theta);
    return theta * theta * average([&](double y, double mean) {
             const double u = (y - mean) / (theta + mean);
             const double excess =
                 std::abs(u) > 1e-3
                     ? u - (u < -0.5 ? std::log((theta + y) / (theta + mean)) : std::log1p(u))
                     : u * u * (1.0 / 2 - u * (1.0 / 3 - u * (1.0 / 4 - u * (1.0 / 5 - u / 6))));
             return y == 0 ? excess
                           : excess - y / (2 * theta * (theta + y)) -
                                 (compute_digamma_remainder(theta + y) - base);
           });
  }

  const Loss<Real>& loss_;
  Vector<Real> means_;
  double max_count_ = 1;
};

}  // namespace regress::detail::irls
