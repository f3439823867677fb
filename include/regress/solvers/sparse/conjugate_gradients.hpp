#pragma once

#include <algorithm>
#include <cmath>

#include "regress/core/finite.hpp"
#include "regress/numeric/double_double.hpp"
#include "regress/solvers/design/shifted_matrix.hpp"

namespace regress::detail::sparse {

/// Minimizes |y - Z b|^2 / 2 + sum_j penalties_j b_j^2 / 2 + linear_term'b by conjugate gradients that update
/// the residual, so that the condition number is not squared (CGLS; Hestenes and Stiefel 1952).
///
/// It stops at a backward error of about 1e-12 relative to the column norms. A step costs one product with Z
/// and one with Z'.
template <class Real = double>
struct ConjugateGradients {
  const ShiftedMatrix<Real>& Z;
  Vector<Real> penalties;
  Vector<Real> inverse_diagonal;  ///< 1 / (|z_j|^2 + penalty), or 0 for an unused column.
  Vector<Real> linear_term = Vector<Real>::Zero(penalties.size());

  /// The negative gradient.
  Vector<Real> compute_gradient(const Vector<Real>& b, const Vector<Real>& residual) const {
    return Z.multiply_transposed(residual) - penalties.cwiseProduct(b) - linear_term;
  }

  /// The norm of a gradient with respect to normalized columns.
  double compute_scaled_norm(const Vector<Real>& gradient) const {
    return std::sqrt(gradient.cwiseAbs2().dot(inverse_diagonal));
  }

  /// Updates `b` and its `residual`, and returns whether they met the stopping rule. `preconditioner` is
  /// diagonal.
  bool run(Vector<Real>& b, Vector<Real>& residual, const Vector<Real>& preconditioner,
           Index max_steps) const {
    Vector<Real> gradient = compute_gradient(b, residual);
    Vector<Real> direction = Vector<Real>::Zero(b.size());
    const double initial_gradient_norm = compute_scaled_norm(gradient);
    const double initial_residual_norm = residual.norm();
    const double rounding =
        8 * machine_epsilon * std::sqrt(static_cast<double>(b.size()) - penalties.dot(inverse_diagonal) + 1);
    if (RowPanels<Real>::is_suitable(Z.A)) {
      const Vector<Real> update = compute_initial_guess(gradient, preconditioner, initial_residual_norm);
      b += update;
      residual -= Z.multiply(update);
      gradient = compute_gradient(b, residual);
    }
    double last_rho = 1;
    for (Index step = 0;; ++step) {
      const double residual_norm = std::sqrt(residual.squaredNorm() + b.cwiseAbs2().dot(penalties));
      const double tolerance = std::max(1e-12 * std::min(residual_norm, initial_gradient_norm),
                                        std::min(rounding, 1e-12) * residual_norm);
      if (compute_scaled_norm(gradient) <= tolerance ||
          residual_norm <= 16 * machine_epsilon * initial_residual_norm)
        return true;
      const double rho = gradient.cwiseAbs2().dot(preconditioner);
      direction = preconditioner.cwiseProduct(gradient) + (rho / last_rho) * direction;
      const Vector<Real> product = Z.multiply(direction);
      const double step_length =
          direction.dot(gradient) / (product.squaredNorm() + direction.cwiseAbs2().dot(penalties));
      if (step == max_steps || !is_finite(step_length)) return false;
      b += step_length * direction;
      residual -= step_length * product;
      gradient = compute_gradient(b, residual);
      last_rho = rho;
    }
  }

  /// An update of b by conjugate gradients on the normal equations. Their steps take half the time, and
  /// suffice for well-conditioned columns.
  Vector<Real> compute_initial_guess(Vector<Real> gradient, const Vector<Real>& preconditioner,
                                     double initial_residual_norm) const {
    constexpr Index max_steps = 100;
    const double initial_gradient_norm = compute_scaled_norm(gradient);
    Vector<Real> update = Vector<Real>::Zero(gradient.size());
    Vector<Real> direction = update;
    double squares = initial_residual_norm * initial_residual_norm;
    double last_rho = 1;
    for (Index step = 0; step < max_steps; ++step) {
      const double residual_norm =
          std::sqrt(std::max(squares, 1e-4 * initial_residual_norm * initial_residual_norm));
      const double tolerance =
          std::max(0.9e-12 * std::min(residual_norm, initial_gradient_norm), 1e-15 * initial_residual_norm);
      if (compute_scaled_norm(gradient) <= tolerance) break;
      const double rho = gradient.cwiseAbs2().dot(preconditioner);
      direction = preconditioner.cwiseProduct(gradient) + (rho / last_rho) * direction;
      const Vector<Real> product = Z.multiply_gram(direction) + penalties.cwiseProduct(direction);
      const double step_length = rho / direction.dot(product);
      if (!is_finite(step_length) || step_length <= 0) break;
      update += step_length * direction;
      gradient -= step_length * product;
      squares -= step_length * rho;
      last_rho = rho;
    }
    return update;
  }
};

}  // namespace regress::detail::sparse
