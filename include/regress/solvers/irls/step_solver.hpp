#pragma once

#include <cmath>
#include <optional>
#include <span>

#include "regress/solvers/irls/design.hpp"

namespace regress::detail::irls {

/// sum_j f_j (l1 |b_j| + l2 b_j^2 / 2) + prior_j b_j^2 / 2, over all entries of a point but the last.
struct Penalty {
  double l1 = 0;
  double l2 = 0;
  std::span<const double> factors = {};  ///< Empty for ones.
  const double* prior = nullptr;         ///< Null for zeros. Only `GramStepSolver` accepts it.

  double get_factor(Index j) const { return factors.empty() ? 1 : factors.data()[j]; }
  double get_l1(Index j) const { return l1 * get_factor(j); }
  double get_l2(Index j) const { return l2 * get_factor(j) + (prior != nullptr ? prior[j] : 0); }
  bool is_penalized(Index j) const { return get_l1(j) > 0 || get_l2(j) > 0; }

  /// The change of the penalty over `length` times `step` from `point`. If `is_linearized`, the change of the
  /// quadratic terms is that of their tangent.
  double compute_change(const Vec& point, const Vec& step, double length, bool is_linearized) const {
    double change = 0;
    for (Index j = 0; j + 1 < point.size(); ++j) {
      if (step[j] == 0 || !is_penalized(j)) continue;
      const double delta = length * step[j];
      change += get_l1(j) * (std::abs(point[j] + delta) - std::abs(point[j])) +
                get_l2(j) * delta * (point[j] + (is_linearized ? 0 : delta / 2));
    }
    return change;
  }
};

/// The loss and its first derivatives at a point.
struct Evaluation {
  Vec point = {};
  Vec gradient = {};  ///< The negative gradient, Z' residuals.
  double loss = 0;
  double magnitude = 0;  ///< Of the terms that cancel in `loss`.

  bool is_feasible() const { return is_finite(loss) && loss < infeasible_loss * 1e-30; }
};

/// The weighted least-squares approximation of the loss at a point.
struct WorkingRows {
  Vec weights = {};   ///< The curvature of each row's loss.
  Vec response = {};  ///< Empty unless the step solver's `get_update_cost` is 0.
};

/// The inner solver of `NewtonSolver`: it minimizes the penalty plus a quadratic model of the loss.
class StepSolver {
 public:
  /// Above this condition estimate, the rounding errors of the gradient would affect the tenth digit.
  static constexpr double max_condition_estimate = 1e7;

  StepSolver() = default;
  StepSolver(const StepSolver&) = delete;
  StepSolver& operator=(const StepSolver&) = delete;
  virtual ~StepSolver() = default;

  /// Takes the Hessian Z' diag(rows.weights) Z. `penalty` is that of the next step.
  virtual void update(const Design<>& design, const WorkingRows& rows, const Penalty& penalty) = 0;

  /// The step from `start` to the minimizer, or nothing if this solver cannot compute it accurately.
  virtual std::optional<Vec> compute_step(const Evaluation& start, const Penalty& penalty) = 0;

  /// The time of `update`, in gradient passes. It is 0 if every step needs an update at its own start.
  virtual double get_update_cost() const = 0;

  /// Makes later updates more accurate, or returns false.
  virtual bool increase_precision() { return false; }

  /// Moves a minimizer to that of least norm among those with the same linear predictor.
  virtual void minimize_norm(Vec& /*point*/) const {}
};

}  // namespace regress::detail::irls
