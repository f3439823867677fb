#pragma once

#include <algorithm>
#include <cmath>
#include <cstdint>

#include "regress/solvers/irls/anderson.hpp"
#include "regress/solvers/irls/step_solver.hpp"

namespace regress::detail::irls {

enum class Termination : std::uint8_t { none, converged, iteration_limit, separation, no_descent };

/// The state of Newton's method for one penalty.
template <class Real = double>
struct Iterate {
  Penalty penalty;
  Evaluation current;  ///< The last accepted point.
  /// The result once the method has terminated, which is up to one step beyond `current`.
  Vector<Real> solution = {};
  Termination termination = Termination::none;
  Index iterations = 0;

  Vector<Real> step = {};  ///< After `Termination::separation`, its direction.
  double length = 0;       ///< The fraction of `step` to try next; 0 if a new step is needed.
  double last_size = 0;    ///< Of the previous step; 0 if there was none.
  bool was_shortened = false;
  Index hessian_version = 0;  ///< That of the previous step.
  Index stall_count = 0;
  AndersonAcceleration<Real> acceleration = {};

  bool is_running() const { return termination == Termination::none; }

  /// The point at `fraction` of `step`.
  Vector<Real> advance(double fraction) const {
    Vector<Real> point = current.point;
    add_multiple(point.data(), fraction, step.data(), step.size());
    return point;
  }

  /// An upper bound on the directional derivative of the objective along `direction`.
  double compute_slope(const Vector<Real>& direction) const {
    return penalty.compute_change(current.point, direction, 1, true) -
           dot(current.gradient.data(), direction.data(), direction.size());
  }

  void terminate(Termination reason) {
    termination = reason;
    solution = reason == Termination::converged ? advance(1) : current.point;
  }
};

/// Norms of steps that are independent of the units of the columns and of the linear predictor.
template <class Real = double>
struct StepNorms {
  const Vector<Real>& ranges;
  double eta_scale;

  /// The largest change of the linear predictor that is due to one coefficient.
  double compute_size(const Vector<Real>& step) const {
    double size = 0;
    for (Index j = 0; j < step.size(); ++j) size = std::max(size, std::abs(step[j]) * ranges[j]);
    return size / eta_scale;
  }

  double compute_distance(Vector<Real> a, const Vector<Real>& b) const {
    add_multiple(a.data(), -1, b.data(), b.size());
    return compute_size(a);
  }

  /// The largest relative change of a coefficient. That of a coefficient without much effect is absolute.
  double compute_relative_size(const Vector<Real>& step, const Vector<Real>& point) const {
    double size = 0;
    for (Index j = 0; j < step.size(); ++j)
      size = std::max(size, std::abs(step[j]) * ranges[j] / (std::abs(point[j]) * ranges[j] + eta_scale));
    return size;
  }

  /// A bound on the rounding error of the linear predictor at `point`, divided by `eta_scale`.
  double estimate_rounding_error(const Vector<Real>& point) const {
    double magnitude = eta_scale;
    for (Index j = 0; j < point.size(); ++j) magnitude += std::abs(point[j]) * ranges[j];
    return std::min(16 * machine_epsilon * magnitude / eta_scale, 1e-4);
  }
};

}  // namespace regress::detail::irls
