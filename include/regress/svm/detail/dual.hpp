#pragma once

#include <cmath>
#include <limits>
#include <span>
#include <utility>

#include "regress/statistics/samples.hpp"

namespace regress::detail {

/// The dual of epsilon-SVR, with one variable per sample:
///
///     minimise b'Kb / 2 - y'b + epsilon |b|_1   subject to   sum(b) = 0 and |b_i| <= bound_i.
///
/// It is optimal when none of the `rises` exceeds any of the `falls`, and the intercept then lies between the
/// two kinds. Some of the variables, with the others held still, are a problem of the same form.
template <class Real = double>
class Dual {
 public:
  Vector<Real> residual;  ///< y - Kb, which whoever changes b brings up to date.

  /// Starts from b = 0. `half_width` is epsilon.
  Dual(Vector<Real> y, Vector<Real> bounds, double half_width)
      : residual(std::move(y)),
        bounds_(std::move(bounds)),
        coef_(size()),
        rise_offsets_(size()),
        fall_offsets_(size()),
        epsilon_(half_width) {
    for (Index i = 0; i < size(); ++i) set(i, 0);
  }

  Dual part(std::span<const Index> chosen) const {
    Dual taken(take_rows(residual, chosen), take_rows(bounds_, chosen), epsilon_);
    for (Index k = 0; k < taken.size(); ++k) taken.set(k, coef_[chosen.data()[k]]);
    return taken;
  }

  Index size() const { return bounds_.size(); }
  const Vector<Real>& coef() const { return coef_; }

  /// Whether b_i lies where the objective is smooth: neither at zero nor at a bound.
  bool is_free(Index i) const { return coef_[i] != 0 && std::abs(coef_[i]) < bounds_[i]; }

  /// The rates at which the objective improves as each variable rises, and worsens as it falls.
  auto rises() const { return residual.array() + rise_offsets_; }
  auto falls() const { return residual.array() + fall_offsets_; }

  double violation() const { return rises().maxCoeff() - falls().minCoeff(); }
  double intercept() const { return rises().maxCoeff() / 2 + falls().minCoeff() / 2; }

  /// How far b_i can move in the sign of `direction` before it meets zero or a bound.
  double room(Index i, double direction) const { return std::abs(stop(i, direction) - coef_[i]); }

  /// Moves b_i by `step`, which is within its room. It lands exactly on a stop that only rounding would miss.
  void move(Index i, double step) {
    constexpr double nearly_all = 1 - 1e-12;
    set(i, std::abs(step) >= nearly_all * room(i, step) ? stop(i, step) : coef_[i] + step);
  }

  void set(Index i, double value) {
    constexpr double blocked = std::numeric_limits<double>::max() / 4;
    coef_[i] = value;
    rise_offsets_[i] = value < 0 ? epsilon_ : -epsilon_;
    fall_offsets_[i] = value > 0 ? -epsilon_ : epsilon_;
    if (value >= bounds_[i]) rise_offsets_[i] = -blocked;
    if (value <= -bounds_[i]) fall_offsets_[i] = blocked;
  }

 private:
  double stop(Index i, double direction) const {
    if (direction > 0) return coef_[i] < 0 ? 0 : bounds_[i];
    return coef_[i] > 0 ? 0 : -bounds_[i];
  }

  Vector<Real> bounds_;
  Vector<Real> coef_;
  Eigen::ArrayX<Real> rise_offsets_;
  Eigen::ArrayX<Real> fall_offsets_;
  double epsilon_;
};

}  // namespace regress::detail
