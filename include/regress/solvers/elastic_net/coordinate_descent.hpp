#pragma once

#include <algorithm>
#include <cmath>
#include <limits>

#include "regress/solvers/design/sparse.hpp"
#include "regress/solvers/elastic_net/duality_gap.hpp"
#include "regress/solvers/sparse/conjugate_gradients.hpp"

namespace regress::detail::elastic_net {

/// Coordinate descent on the residual of a sparse design matrix (Friedman, Hastie and Tibshirani 2010). When
/// the sweeps converge slowly, conjugate gradients minimize the objective on the current signed support.
///
/// It stops when both the duality gap and the KKT residuals are below their tolerances. A sweep costs
/// O(entries of its columns).
template <class Real = double>
class CoordinateDescent final : public LargeSupportSolver {
 public:
  explicit CoordinateDescent(const SparseDesignMatrix<Real>& design)
      : design_(design), norms_(design.statistics().norms) {}

  Index get_max_active_count(const Penalty& penalty) const override {
    if (converges_slowly_) return max_fallback_support_size;
    // With far more violators than this, the active-set method would only delay coordinate descent.
    constexpr Index small_support_size = 300;
    Index violator_count = 0;
    for (Index j = 0; j < design_.feature_count(); ++j)
      violator_count += penalty.compute_violation(j, design_.statistics().correlations[j]) > 0 ? 1 : 0;
    return violator_count > 2 * small_support_size ? -1 : small_support_size;
  }

  void solve(const Penalty& penalty, const StoppingRule& rule, Iterate& iterate) override {
    constexpr Index min_iterations_before_fallback = 10;  // More than well-conditioned columns need.
    constexpr Index max_stalled_iterations = 50;
    set_penalty(penalty);
    coef_ = design_.to_dense(iterate.coef);
    double best_error = std::numeric_limits<double>::max();
    for (Index iteration = 0, best_iteration = 0;; ++iteration, ++iterate.iterations) {
      const bool is_zero = iterate.coef.size() == 0;
      const Vector<Real> gradient =
          is_zero ? design_.statistics().correlations : design_.compute_gradient(coef_);
      const double error_ratio = check_convergence(rule, iterate, gradient);
      const double error = has_unpenalized_features_ || penalty.has_bounds() ? error_ratio : iterate.gap;
      if (error < 0.9 * best_error) {
        best_error = error;
        best_iteration = iteration;
      }
      if (error_ratio <= 1 || iteration - best_iteration == max_stalled_iterations ||
          iterate.iterations >= rule.max_iterations)
        return;
      if (iteration >= min_iterations_before_fallback && !converges_slowly_ &&
          iterate.coef.size() <= max_fallback_support_size) {
        converges_slowly_ = true;
        iterate.converged = false;
        return;
      }
      run_sweeps(gradient, std::clamp(0.25 / error_ratio, is_zero ? 0.1 : 1e-4, 0.5));
      iterate.coef = {};
      for (Index j = 0; j < coef_.size(); ++j) {
        if (coef_[j] != 0) iterate.coef.add(j, coef_[j]);
      }
    }
  }

 private:
  static constexpr Index max_fallback_support_size = 4000;

  void set_penalty(const Penalty& penalty) {
    penalty_ = penalty;
    has_unpenalized_features_ = penalty.has_unpenalized_features();
    l1_.resize(design_.feature_count());
    l2_.resize(design_.feature_count());
    for (Index j = 0; j < l1_.size(); ++j) {
      l1_[j] = penalty.get_l1(j);
      l2_[j] = penalty.get_l2(j);
    }
  }

  /// Updates `iterate`, and returns the ratio of its error to the tolerance. The gap alone bounds only half
  /// the digits of the coefficients, so the KKT residuals count too. They are the only criterion if a
  /// coefficient has no L1 penalty, since no multiple of the residual need then be dual feasible.
  double check_convergence(const StoppingRule& rule, Iterate& iterate, const Vector<Real>& gradient) const {
    update_duality_gap(design_, penalty_, iterate, gradient.data());
    double largest = 0;
    for (Index j = 0; j < coef_.size(); ++j) {
      const double smooth_gradient = gradient[j] - l2_[j] * coef_[j];
      if (norms_[j] > 0) largest = std::max(largest, compute_kkt_residual(j, smooth_gradient) / norms_[j]);
    }
    const double kkt_tolerance =
        1e-12 * design_.statistics().target_norm + design_.estimate_gradient_error(iterate.coef);
    const double kkt_ratio = largest > 0 ? largest / kkt_tolerance : 0;
    const bool uses_only_kkt = penalty_.l1 == 0 || has_unpenalized_features_;
    iterate.converged =
        iterate.gap <= rule.tolerance * iterate.objective || (uses_only_kkt && kkt_ratio <= 1);
    if (uses_only_kkt || iterate.gap == 0) return kkt_ratio;
    const double max_gap = std::min(rule.tolerance, StoppingRule::default_tolerance) * iterate.objective;
    return std::max(kkt_ratio,
                    iterate.gap / std::max(max_gap, machine_epsilon * machine_epsilon * iterate.gap));
  }

  double compute_kkt_residual(Index j, double smooth_gradient) const {
    if (penalty_.has_bounds()) return penalty_.compute_bound_violation(j, coef_[j], smooth_gradient);
    return coef_[j] != 0 ? std::abs(smooth_gradient - std::copysign(l1_[j], coef_[j]))
                         : penalty_.get_descent_rate(smooth_gradient) - l1_[j];
  }

  /// Aims to multiply the error by `reduction`, with a bounded number of sweeps.
  void run_sweeps(const Vector<Real>& gradient, double reduction) {
    constexpr int max_sweeps = 8;
    residual_ = design_.get_column_major().compute_uncentered_residual(design_.y(), coef_);
    Indices columns;
    for (Index j = 0; j < coef_.size(); ++j) {
      if (norms_[j] > 0 && (coef_[j] != 0 || minimize_coordinate(j, 1.25 * gradient[j]) != 0))
        columns.push_back(j);
    }
    const double first_norm = run_sweep(columns);
    double last_norm = first_norm;
    for (int k = 1; k < max_sweeps; ++k) {
      const double step_norm = run_sweep(columns);
      if (step_norm <= reduction * first_norm) return;
      if (k >= 3 && step_norm > 0.7 * last_norm) return minimize_on_support(columns);
      last_norm = step_norm;
    }
  }

  double get_curvature(Index j) const { return norms_[j] * norms_[j] + l2_[j]; }

  /// The minimizer in coefficient `j`, whose gradient at 0 is `gradient`.
  double minimize_coordinate(Index j, double gradient) const {
    if (penalty_.has_bounds()) return penalty_.clamp(j, gradient / get_curvature(j));
    if (gradient > l1_[j]) return (gradient - l1_[j]) / get_curvature(j);
    return gradient < -l1_[j] && !penalty_.non_negative ? (gradient + l1_[j]) / get_curvature(j) : 0;
  }

  /// The point nearest to `value` that has the sign of coefficient `j`, or is within its bounds.
  double project(Index j, double value) const {
    if (penalty_.has_bounds()) return penalty_.clamp(j, value);
    return (value > 0) == (coef_[j] > 0) ? value : 0;
  }

  /// Returns the norm of its steps.
  double run_sweep(const Indices& columns) {
    const sparse::ShiftedMatrix<Real>& Z = design_.get_matrix();
    double total = Z.sqrt_weights.dot(residual_);
    double squares = 0;
    for (const Index j : columns) {
      const sparse::InnerVector entries = Z.A.inner_vector(j);
      const double gradient = entries.dot(residual_.data()) - Z.shift[j] * total;
      const double minimizer = minimize_coordinate(j, gradient + norms_[j] * norms_[j] * coef_[j]);
      const double step = minimizer - coef_[j];
      if (step == 0) continue;
      coef_[j] = minimizer;
      entries.add_to(residual_.data(), -step);
      total -= step * Z.weight * Z.shift[j];
      squares += step * step * get_curvature(j);
    }
    return std::sqrt(squares);
  }

  /// A projected backtracking search towards the minimum of the quadratic of the current signs.
  void minimize_on_support(Indices columns) {
    constexpr Index max_steps = 200;
    std::erase_if(columns, [&](Index j) {
      return penalty_.has_bounds() ? !penalty_.is_interior(j, coef_[j]) : coef_[j] == 0;
    });
    const sparse::ShiftedMatrix<Real>& Z = design_.get_matrix();
    const sparse::ShiftedMatrix<Real> support = Z.select_columns(columns);
    const Vector<Real> start = coef_(columns);
    const Vector<Real> l2 = l2_(columns);
    const Vector<Real> inverse_diagonal = (norms_(columns).cwiseAbs2() + l2).cwiseInverse();
    const sparse::ConjugateGradients<Real> solver{support, l2, inverse_diagonal,
                                                  l1_(columns).cwiseProduct(start.cwiseSign())};
    Vector<Real> residual =
        residual_ - Z.sqrt_weights.dot(residual_) / Z.weight * (Z.shift.isZero(0) ? 0 : 1) * Z.sqrt_weights;
    const Vector<Real> gradient = solver.compute_gradient(start, residual);
    Vector<Real> minimizer = start;
    solver.run(minimizer, residual, inverse_diagonal, max_steps);
    for (double fraction = 1; fraction > 1e-9; fraction /= 2) {
      Vector<Real> projected(start.size());
      for (Index k = 0; k < start.size(); ++k)
        projected[k] = project(columns.data()[k], start[k] + fraction * (minimizer[k] - start[k]));
      const Vector<Real> step = projected - start;
      if (2 * step.dot(gradient) <= support.multiply(step).squaredNorm() + step.cwiseAbs2().dot(l2)) continue;
      coef_(columns) = projected;
      return;
    }
  }

  const SparseDesignMatrix<Real>& design_;
  const Vector<Real>& norms_;
  Penalty penalty_;
  Vector<Real> l1_;  // Of each scaled coefficient, like `l2_`.
  Vector<Real> l2_;
  Vector<Real> coef_;
  Vector<Real> residual_;  // The uncentered residual of `coef_`, during the sweeps.
  bool has_unpenalized_features_ = false;
  bool converges_slowly_ = false;
};

}  // namespace regress::detail::elastic_net
