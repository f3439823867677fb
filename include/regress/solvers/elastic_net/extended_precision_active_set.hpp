#pragma once

#include <algorithm>
#include <cmath>
#include <optional>
#include <utility>
#include <vector>

#include "regress/solvers/design/column_subproblem.hpp"
#include "regress/solvers/elastic_net/duality_gap.hpp"
#include "regress/solvers/least_squares/basis_finder.hpp"
#include "regress/solvers/least_squares/normal_equations.hpp"

namespace regress::detail::elastic_net {

/// An active-set method for supports that are too ill-conditioned for their Gram matrix (after Lawson and
/// Hanson 1974). It minimizes on each support with the accuracy of the least-squares solver, and sums the
/// gradient in double-double. It stops when no column violates the KKT conditions. One column enters per
/// iteration, at the cost of a few passes over the data.
template <class Real = double>
class ExtendedPrecisionActiveSet {
 public:
  ExtendedPrecisionActiveSet(const DesignMatrix& design, const Penalty& penalty)
      : design_(design), penalty_(penalty) {}

  /// Continues from `iterate`, and adds to its iteration count.
  void solve(Iterate& iterate, const StoppingRule& rule) {
    support_ = SignedSupport(iterate.coef);
    minimize_on_support();
    Indices rejected;
    while (true) {
      const std::optional<Index> j = find_largest_violator(rejected);
      iterate.converged = !j;
      if (!j || iterate.iterations >= rule.max_iterations) break;
      // If the column cannot stay active, its violation was a rounding error.
      rejected.push_back(*j);
      if (!add_to_active_set(*j)) continue;
      rejected.clear();
      ++iterate.iterations;
    }
    iterate.coef = support_.coef;
    update_duality_gap(design_, penalty_, iterate, gradient_.data(), SupportAccuracy{error_, 0});
    if (iterate.converged) iterate.gap = error_ * error_ / 2;
    iterate.converged = iterate.converged || iterate.gap <= rule.tolerance * iterate.objective;
  }

 private:
  /// Returns whether the support changed without increasing the objective. Dropping a column that has become
  /// dependent can cost more than column `j` gains, and continuing from there would cycle.
  bool add_to_active_set(Index j) {
    const SignedSupport previous = support_;
    const double previous_objective = compute_objective();
    support_.add(j, 0, get_sign(gradient_[j]));
    minimize_on_support();
    if (compute_objective() <= (1 + 1e-9) * previous_objective)
      return support_.coef.columns != previous.coef.columns;
    support_ = previous;
    minimize_on_support();
    return false;
  }

  double compute_objective() const {
    double sum = residual_norm_ * residual_norm_ / 2;
    for (Index k = 0; k < support_.size(); ++k) {
      const Index j = support_.column(k);
      const double magnitude = std::abs(support_.value(k));
      sum += magnitude * (penalty_.get_l1(j) + magnitude * penalty_.get_l2(j) / 2);
    }
    return sum;
  }

  /// Moves to the minimum on the support or on a subset of it, and updates the gradient.
  void minimize_on_support() {
    const Index p = design_.feature_count();
    for (bool is_minimum = false; !is_minimum;) {
      fit_ = {make_zeros<PreciseVec>(p), {}, 0};
      if (design_.is_centered()) fit_.intercept = get_entry(design_.statistics().mean, p);
      T_ = Matrix<Real>();
      is_minimum = support_.size() == 0 || take_newton_step();
    }
    update_gradient();
  }

  /// Returns true at the minimum on the support, and false after dropping a column.
  bool take_newton_step() {
    const ColumnSubproblem<Real> subproblem(design_, support_.coef.columns, penalty_.factors);
    const ScaledData<Real> scaled = subproblem.make_scaled_data(penalty_.l2);
    Basis basis = find_basis(scaled, penalty_.l2, PivotOrder::by_index);

    // `scaled` has its own scaling. `conversion` takes its coefficients to the units of the design matrix.
    const int y_shift = design_.scaling().y_exponent(design_.target()) - scaled.scaling().y_exponent(0);
    Vector<Real> conversion(support_.size());
    Vector<Real> linear_term(support_.size());
    for (Index k = 0; k < support_.size(); ++k) {
      const Index j = support_.column(k);
      conversion[k] =
          std::ldexp(1.0, scaled.scaling().x_exponent(k) - design_.scaling().x_exponent(j) + y_shift);
      linear_term[k] =
          std::ldexp(support_.sign(k) * penalty_.get_l1(j), std::ilogb(conversion[k]) - 2 * y_shift);
    }
    Vector<Real> direction(support_.size());
    if (!basis.dropped.empty()) {
      double tolerance = 0;
      for (Index k = 0; k < support_.size(); ++k) {
        direction[k] = basis.null_vectors(k, 0) * conversion[k];
        tolerance += std::abs(direction[k]) * design_.statistics().rank_tolerances[support_.column(k)];
      }
      step_along_null_vector(std::move(direction), tolerance, basis.dropped.front());
      return false;
    }

    const PreciseFit fit =
        NormalEquations<>{scaled, basis, nullptr, penalty_.l2, linear_term}.solve(true).front();
    for (Index k = 0; k < support_.size(); ++k)
      direction[k] = fit.coef(k, 0) * conversion[k] - support_.value(k);
    if (const auto breakpoint = support_.find_first_breakpoint(direction, 1)) {
      support_.step_to_breakpoint(direction, *breakpoint);
      return false;
    }
    fit_.intercept = {std::ldexp(fit.intercept.high, y_shift), std::ldexp(fit.intercept.low, y_shift)};
    T_ = std::move(basis.T);
    for (Index k = 0; k < support_.size(); ++k) {
      set_entry(fit_.coef, support_.column(k),
                {fit.coef(k, 0) * conversion[k], fit.coef(k, 1) * conversion[k]});
      support_.coef.values.data()[k] = fit_.coef(support_.column(k), 0);
      const double factor = std::ldexp(conversion[k], -y_shift);
      for (Index j = 0; j < T_.cols(); ++j) T_(k, j) *= factor;
    }
    return true;
  }

  /// A unit step along `direction` changes the fitted values by at most `tolerance`. If the penalty falls by
  /// more than the loss can rise, this steps to the first breakpoint. Otherwise it drops a dependent column.
  void step_along_null_vector(Vector<Real> direction, double tolerance, Index dependent_index) {
    double slope = 0;
    for (Index k = 0; k < support_.size(); ++k)
      slope += penalty_.get_l1(support_.column(k)) * support_.sign(k) * direction[k];
    scale_vector(direction, -get_sign(slope));
    const auto breakpoint = support_.find_first_breakpoint(direction);
    if (breakpoint && std::abs(slope) > tolerance * (residual_norm_ + breakpoint->step * tolerance)) {
      support_.step_to_breakpoint(direction, *breakpoint);
    } else {
      support_.remove(support_.value(support_.size() - 1) == 0 ? support_.size() - 1 : dependent_index);
    }
  }

  /// Also sets `error_` and `residual_norm_`.
  void update_gradient() {
    const ResidualSums sums = design_.compute_residual_sums(fit_);
    const auto compute_entry = [&](Index j) {
      return get_entry(sums.products, j) - get_entry(design_.statistics().mean, j) * sums.total();
    };
    gradient_.resize(design_.feature_count());
    for (Index j = 0; j < gradient_.size(); ++j) gradient_[j] = compute_entry(j).high;
    Vector<Real> kkt_residuals(support_.size());
    for (Index k = 0; k < support_.size(); ++k) {
      const Index j = support_.column(k);
      kkt_residuals[k] = (compute_entry(j) - DoubleDouble{penalty_.get_l2(j)} * get_entry(fit_.coef, j) -
                          DoubleDouble{penalty_.get_l1(j) * support_.sign(k)})
                             .high;
    }
    error_ = 0;
    for (Index j = 0; j < T_.cols(); ++j)
      error_ = std::hypot(error_, dot(column(T_, j), kkt_residuals.data(), kkt_residuals.size()));
    residual_norm_ = std::sqrt(sums.squares);
  }

  std::optional<Index> find_largest_violator(const Indices& rejected) const {
    std::vector<char> is_excluded = make_column_mask(support_.coef.columns, design_.feature_count());
    for (const Index j : rejected) is_excluded.data()[j] = 1;
    // Without a penalty, a residual below the rounding error of y is optimal.
    if (penalty_.l1 == 0 && penalty_.l2 == 0 && design_.is_exact_fit(residual_norm_)) return std::nullopt;
    std::optional<Index> violator;
    double largest = 2 * error_ + 4 * machine_epsilon * residual_norm_;
    for (Index j = 0; j < gradient_.size(); ++j) {
      const double violation = penalty_.compute_violation(j, gradient_[j]);
      if (violation <= largest * design_.norm(j) || design_.norm(j) == 0 || is_excluded.data()[j] != 0)
        continue;
      largest = violation / design_.norm(j);
      violator = j;
    }
    return violator;
  }

  const DesignMatrix& design_;
  Penalty penalty_;
  SignedSupport support_;
  PreciseFit fit_;  // The minimum on the support, with an entry for every feature.
  Matrix<Real> T_;  // T T' is the inverse of the Gram matrix of the support.
  Vector<Real> gradient_;
  double error_ = 0;  // As `SupportAccuracy::error`.
  double residual_norm_ = design_.statistics().target_norm;
};

}  // namespace regress::detail::elastic_net
