#pragma once

#include <algorithm>
#include <cmath>
#include <optional>
#include <string>

#include "regress/numeric/columns.hpp"
#include "regress/solvers/irls/loss.hpp"
#include "regress/solvers/irls/step_solver.hpp"

namespace regress::detail::irls {

/// Decides whether a Newton step proves that the objective has no minimizer (Albert and Anderson 1984;
/// Correia, Guimaraes and Zylkin 2019): it must change no penalized coefficient, move some rows whose target
/// is on the boundary of the domain towards that boundary, and move no other row. A test costs one pass.
template <class Real = double>
struct SeparationTest {
  const Design<Real>& design;
  const Loss<Real>& loss;

  /// The direction of separation, if `step` is one.
  std::optional<Vec> find_direction(const Vector<Real>& step, const Penalty& penalty) const {
    const Index p = design.X.cols();
    Vector<Real> exact = step;
    for (Index j = 0; j < p; ++j) exact[j] = penalty.is_penalized(j) ? 0 : step[j];
    const Vector<Real> effects = compute_effects(exact);
    const double threshold = term_tolerance * find_max_magnitude(effects.data(), p);
    if (threshold == 0) return std::nullopt;
    // The coefficients that converge leave small entries, which the second candidate omits.
    Vector<Real> rounded = exact;
    for (Index j = 0; j < p; ++j) rounded[j] = effects[j] > threshold ? exact[j] : 0;
    if (const double intercept = design.get_intercept(rounded); std::abs(intercept) <= threshold)
      rounded[p] -= intercept;

    Matrix<Real> candidates = make_copy(view(rounded));
    append_columns(candidates, make_copy(view(exact)));
    const Matrix<Real> changes = design.multiply(candidates);
    if (is_separating(rounded, column(changes, 0)) || is_separating(exact, column(changes, 1)))
      return rounded;
    return std::nullopt;
  }

  /// The columns of `direction`, with those of largest effect first.
  std::string describe_terms(const Vector<Real>& direction) const {
    constexpr Index max_count = 10;
    const Vector<Real> effects = compute_effects(direction);
    Indices columns;
    for (Index j = 0; j < effects.size(); ++j) {
      if (effects[j] > 0) columns.push_back(j);
    }
    const Index count = std::min(std::ssize(columns), max_count);
    sort_by_magnitude(columns, effects.data(), count);
    const Names names = design.X.names();
    std::string text;
    for (Index k = 0; k < count; ++k) {
      const Index j = columns.data()[k];
      text += concat(k > 0 ? ", " : "", names.empty() ? concat("x", j) : concat('"', names.data()[j], '"'),
                     direction[j] > 0 ? " (to +infinity)" : " (to -infinity)");
    }
    return count < std::ssize(columns) ? concat(text, " and ", std::ssize(columns) - count, " more") : text;
  }

 private:
  static constexpr double row_tolerance = 1e-8;
  static constexpr double term_tolerance = 1e-6;

  Vector<Real> compute_effects(const Vector<Real>& direction) const {
    Vector<Real> effects(design.X.cols());
    for (Index j = 0; j < effects.size(); ++j) effects[j] = std::abs(direction[j]) * design.frame.ranges[j];
    return effects;
  }

  /// Positive if a `change` of its linear predictor eventually increases the loss of `row`.
  double compute_violation(Index row, double change) const {
    const int sign = loss.get_unbounded_sign(row);
    return sign == 0 ? std::abs(change) : -sign * change;
  }

  bool is_separating(const Vector<Real>& direction, const double* changes) const {
    double max_change = 0;
    double max_violation = 0;
    Index worst_row = 0;
    for (Index i = 0; i < design.X.rows(); ++i) {
      if (loss.weights[i] == 0) continue;
      max_change = std::max(max_change, std::abs(changes[i]));
      if (const double violation = compute_violation(i, changes[i]); violation > max_violation) {
        max_violation = violation;
        worst_row = i;
      }
    }
    if (max_change == 0 || max_violation > row_tolerance * max_change) return false;
    // Beside an outlier in X every other change is small, so a violation must also be due to cancellation.
    Scratch scratch;
    const ConstTile row = design.X.tile({worst_row, 1}, scratch);
    double magnitude = std::abs(design.get_intercept(direction));
    for (Index j = 0; j < row.cols(); ++j)
      magnitude += std::abs(direction[j]) * (std::abs(row(0, j)) + std::abs(design.frame.shifts[j]));
    return max_violation <= term_tolerance * magnitude;
  }
};

}  // namespace regress::detail::irls
