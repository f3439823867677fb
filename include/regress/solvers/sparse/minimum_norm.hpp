#pragma once

#include <algorithm>
#include <cmath>
#include <optional>
#include <span>
#include <utility>

#include "regress/core/random.hpp"
#include "regress/solvers/sparse/conjugate_gradients.hpp"

namespace regress::detail::sparse {

/// Minimizes |y - Z b|^2 + alpha |b|^2 by `ConjugateGradients`, with the minimum norm among minimizers.
///
/// Jacobi preconditioning saves most steps, but with dependent columns it converges to another minimizer. Its
/// result is therefore accepted only if strong convexity bounds its error, or if the columns are independent.
/// Unpreconditioned steps stay in the row space, so their limit has minimum norm. Columns with much larger
/// norms prevent their convergence, and are handled by proximal iterations.
template <class Real = double>
class MinimumNormSolver {
 public:
  /// `factors` is `ColumnScaling::x_factors`.
  MinimumNormSolver(const ShiftedMatrix<Real>& Z, const Vector<Real>& factors, const Vector<Real>& norms,
                    double alpha)
      : Z_(Z),
        norms_(norms),
        alpha_(alpha),
        factors_(factors.size() > 0 ? factors : Vector<Real>::Ones(norms.size())),
        gains_(Vector<Real>::Ones(norms.size())) {}

  /// `start` is zeros, or the solution for another alpha. Returns nothing if no result passes verification.
  std::optional<Vector<Real>> solve(const Vector<Real>& y, const Vector<Real>& start) {
    std::optional<Vector<Real>> coef = is_wide() ? std::nullopt : solve_jacobi_preconditioned(y, start);
    if (coef) return coef;
    if (!is_wide()) precondition_small_columns();
    coef = solve_proximal(y);
    if (!coef) coef = solve_in_row_space(y, start, factors_);
    if (!coef && is_wide() && alpha_ > 0) coef = solve_jacobi_preconditioned(y, start);
    return coef;
  }

  /// Jacobi-preconditioned steps from any `start`. Without `penalty_factors`, it returns the solution of
  /// `solve` or nothing. With them, only the gradient is verified, so among several minimizers it may return
  /// any.
  std::optional<Vector<Real>> solve_from(const Vector<Real>& y, const Vector<Real>& start,
                                         std::span<const double> penalty_factors) const {
    if (penalty_factors.empty()) return is_wide() ? std::nullopt : solve_jacobi_preconditioned(y, start);
    Vector<Real> factors = factors_;
    for (Index j = 0; j < factors.size(); ++j) factors[j] *= std::sqrt(penalty_factors.data()[j]);
    const ConjugateGradients<Real> solver = make_solver(alpha_, factors);
    Vector<Real> gradient;
    return solve_and_verify(solver, y, start, solver.inverse_diagonal, gradient);
  }

 private:
  static constexpr Index max_steps = 10'000;

  Index count_used_columns() const { return (norms_.array() > 0).count(); }
  bool is_wide() const { return count_used_columns() > Z_.A.rows; }

  /// The penalty is on the coefficients times `factors`.
  ConjugateGradients<Real> make_solver(double alpha, const Vector<Real>& factors) const {
    const Vector<Real> penalties = (alpha * factors).cwiseProduct(factors);
    return {Z_, penalties, (norms_.array() > 0).select(1 / (norms_.array().square() + penalties.array()), 0)};
  }

  /// The norm that the fitted values of `coef` would have if the columns were orthogonal.
  double compute_scaled_norm(const Vector<Real>& coef) const { return coef.cwiseProduct(norms_).norm(); }

  /// The updated residual drifts, so the result is verified by the gradient of a recomputed one.
  std::optional<Vector<Real>> solve_and_verify(const ConjugateGradients<Real>& solver, const Vector<Real>& y,
                                               Vector<Real> coef, const Vector<Real>& preconditioner,
                                               Vector<Real>& gradient) const {
    Vector<Real> residual = coef.isZero(0) ? y : y - Z_.multiply(coef);
    if (!solver.run(coef, residual, preconditioner, max_steps)) return std::nullopt;
    gradient = solver.compute_gradient(coef, y - Z_.multiply(coef));
    if (solver.compute_scaled_norm(gradient) > 1e-11 * (y.norm() + compute_scaled_norm(coef)))
      return std::nullopt;
    // The stopping rule is insensitive to a column whose penalty dominates; one Jacobi step solves for it.
    const double dominance_ratio = 1e3 * static_cast<double>(coef.size());
    for (Index j = 0; j < coef.size(); ++j) {
      if (solver.penalties[j] > dominance_ratio * norms_[j] * norms_[j])
        coef[j] += gradient[j] * solver.inverse_diagonal[j];
    }
    return coef;
  }

  std::optional<Vector<Real>> solve_jacobi_preconditioned(const Vector<Real>& y,
                                                          const Vector<Real>& start) const {
    const ConjugateGradients<Real> solver = make_solver(alpha_, factors_);
    Vector<Real> gradient;
    std::optional<Vector<Real>> coef = solve_and_verify(solver, y, start, solver.inverse_diagonal, gradient);
    return coef && (has_small_error_bound(*coef, gradient) || has_independent_columns()) ? coef
                                                                                         : std::nullopt;
  }

  /// In the original units, the coefficients are within |gradient| / alpha of the solution.
  bool has_small_error_bound(const Vector<Real>& coef, const Vector<Real>& gradient) const {
    const double error = gradient.cwiseQuotient(factors_).norm();
    return alpha_ > 0 && is_finite(error) && error <= 1e-8 * alpha_ * coef.cwiseProduct(factors_).norm();
  }

  /// If they are, random coefficients can be recovered from their fitted values.
  bool has_independent_columns() const {
    if (is_wide()) return false;
    const ConjugateGradients<Real> solver = make_solver(0, factors_);
    const Vector<Real> expected = draw_coefficients();
    Vector<Real> gradient;
    const std::optional<Vector<Real>> actual =
        solve_and_verify(solver, Z_.multiply(expected), Vector<Real>::Zero(expected.size()),
                         solver.inverse_diagonal, gradient);
    return actual && compute_scaled_norm(*actual - expected) <= 1e-5;
  }

  /// Each contributes a norm of about 1 to the fitted values.
  Vector<Real> draw_coefficients() const {
    Random random(0);
    Vector<Real> coef(norms_.size());
    for (Index j = 0; j < coef.size(); ++j) coef[j] = norms_[j] > 0 ? random.normal() / norms_[j] : 0;
    return coef;
  }

  /// The fit for which the penalty, or else the norm, is that of the coefficients times `factors`.
  std::optional<Vector<Real>> solve_in_row_space(const Vector<Real>& y, const Vector<Real>& start,
                                                 const Vector<Real>& factors) const {
    Vector<Real> gradient;
    return solve_and_verify(make_solver(alpha_, factors), y, start, make_preconditioner(factors), gradient);
  }

  /// The preconditioner under which the steps converge to the minimum norm in `factors`.
  Vector<Real> make_preconditioner(const Vector<Real>& factors) const {
    return (norms_.array() > 0).select((factors.minCoeff() / factors.array() * gains_.array()).square(), 0);
  }

  /// Unpreconditioned steps do not resolve a column with a very small norm. If no null vector involves that
  /// column, scaling it up does not change the solution, and a random coefficient on it is recovered from the
  /// fit.
  void precondition_small_columns() {
    constexpr double min_gain = 30;
    const double median_norm = compute_median_norm();
    const Vector<Real> gains =
        median_norm / (norms_.cwiseQuotient(factors_).array().square() + alpha_).sqrt();
    const auto is_small = (norms_.array() > 0 && gains.array() > min_gain).eval();
    if (!is_small.any()) return;
    gains_ = is_small.select(gains, gains_);
    const Vector<Real> expected = is_small.select(draw_coefficients(), 0);
    Vector<Real> gradient;
    const std::optional<Vector<Real>> actual =
        solve_and_verify(make_solver(0, factors_), Z_.multiply(expected), Vector<Real>::Zero(expected.size()),
                         make_preconditioner(compute_clipped_factors()), gradient);
    for (Index j = 0; j < gains_.size(); ++j) {
      if (!actual || std::abs((*actual)[j] - expected[j]) * norms_[j] > 1e-7) gains_[j] = 1;
    }
  }

  /// The median norm, in the original units, of the columns that determine the fit.
  double compute_median_norm() const {
    Vector<Real> norms = norms_.cwiseQuotient(factors_);
    double* const end = norms.data() + norms.size();
    double* const median = end - 1 - std::min(Z_.A.rows, count_used_columns() / 2);
    std::nth_element(norms.data(), median, end);
    return *median;
  }

  /// Factors with which no column norm far exceeds the median norm or sqrt(alpha).
  Vector<Real> compute_clipped_factors() const {
    const double max_norm = 1e3 * std::max(compute_median_norm(), std::sqrt(alpha_));
    if (norms_.cwiseQuotient(factors_).maxCoeff() <= 100 * max_norm)
      return factors_;  // The steps converge without clipping.
    return factors_.cwiseMax(norms_ / max_norm);
  }

  /// Clipping the norm of a column raises its penalty. The excess penalizes the distance from the previous
  /// iterate instead of from 0, so it vanishes at convergence (the proximal point method; Rockafellar 1976).
  /// The error falls by orders of magnitude per iteration unless clipped columns are dependent, which a
  /// random probe detects by not converging to 0.
  std::optional<Vector<Real>> solve_proximal(const Vector<Real>& y) const {
    constexpr int max_iterations = 16;
    const Vector<Real> factors = compute_clipped_factors();
    if (factors == factors_) return std::nullopt;
    const Vector<Real> zeros = Vector<Real>::Zero(factors.size());
    const Vector<Real> excess = 1 - (factors_.array() / factors.array()).square();
    const auto take_proximal_step = [&](const Vector<Real>& target, const Vector<Real>& last) {
      const Vector<Real> center = excess.cwiseProduct(last);
      std::optional<Vector<Real>> next = solve_in_row_space(target - Z_.multiply(center), zeros, factors);
      if (next) *next += center;
      return next;
    };
    std::optional<Vector<Real>> probe = draw_coefficients();
    for (int iteration = 0; compute_scaled_norm(excess.cwiseProduct(*probe)) > 1e-5; ++iteration) {
      probe = take_proximal_step(Vector<Real>::Zero(y.size()), *probe);
      if (!probe || iteration == max_iterations / 2) return std::nullopt;
    }
    Vector<Real> coef = zeros;
    for (int iteration = 0; iteration < max_iterations; ++iteration) {
      const std::optional<Vector<Real>> next = take_proximal_step(y, coef);
      if (!next ||
          compute_scaled_norm(excess.cwiseProduct(*next - coef)) <= 1e-9 * compute_scaled_norm(*next))
        return next;
      coef = *next;
    }
    return std::nullopt;
  }

  const ShiftedMatrix<Real>& Z_;
  const Vector<Real>& norms_;  // 0 for a column that is not used.
  double alpha_;
  Vector<Real> factors_;  // The scale factors of the columns.
  Vector<Real> gains_;    // The factor by which `solve_in_row_space` scales each column up.
};

}  // namespace regress::detail::sparse
