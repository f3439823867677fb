#pragma once

#include <algorithm>

#include "regress/inference/detail/fixed_effects/reduced_system.hpp"

namespace regress::detail::fixed_effects {

/// Solves S b = `residual` in each lane by the conjugate residual method (Stiefel, 1955), preconditioned by
/// the diagonal of S. A lane stops when the estimated norm of the error of its fitted values is at most its
/// entry of `tolerances`.
///
/// S is singular, and rounding makes the system slightly inconsistent. Conjugate gradients would then
/// diverge, whereas this method leaves a residual in the null space, which also stops the lane.
template <class Real>
LaneVectors<Real> solve_conjugate_residual(ErrorContext context, const ReducedSystem<Real>& system,
                                           LaneVectors<Real> residual, const Lanes<Real>& tolerances) {
  constexpr double min_eigenvalue = 1e-13;
  const Index size = system.size();
  const Index max_iterations = 1000 + 20 * std::min<Index>(size, 10'000);
  const Vector<Real>& preconditioner = system.get_inverse_diagonal();
  LaneVectors<Real> solution = LaneVectors<Real>::Zero(lane_count, size);
  LaneVectors<Real> direction = solution;
  LaneVectors<Real> direction_image = solution;
  LaneVectors<Real> gradient = solution;
  LaneVectors<Real> gradient_image;
  Lanes<Real> previous_curvature = Lanes<Real>::Zero();
  Eigen::Array<bool, lane_count, 1> is_active = Eigen::Array<bool, lane_count, 1>::Constant(true);
  const auto divide_active = [&](Lanes<Real> dividend, const Lanes<Real>& divisor) {
    for (Index k = 0; k < lane_count; ++k)
      dividend[k] = is_active[k] && divisor[k] > 0 ? dividend[k] / divisor[k] : 0;
    return dividend;
  };

  for (Index iteration = 0; iteration < max_iterations; ++iteration) {
    for (Index j = 0; j < size; ++j) gradient.col(j) = preconditioner[j] * residual.col(j);
    system.multiply_by(gradient, gradient_image);
    Lanes<Real> squares = Lanes<Real>::Zero();
    Lanes<Real> curvature = squares;
    for (Index j = 0; j < size; ++j) {
      squares += gradient.col(j) * residual.col(j);
      curvature += gradient.col(j) * gradient_image.col(j);
    }
    // The Rayleigh quotient of the residual estimates the smallest eigenvalue that is not yet resolved.
    const Lanes<Real> eigenvalues = divide_active(curvature, squares);
    for (Index k = 0; k < lane_count; ++k)
      is_active[k] =
          eigenvalues[k] > min_eigenvalue && squares[k] > eigenvalues[k] * tolerances[k] * tolerances[k];
    if (!is_active.any()) return solution;

    const Lanes<Real> beta = divide_active(curvature, previous_curvature);
    previous_curvature = curvature;
    Lanes<Real> image_squares = Lanes<Real>::Zero();
    for (Index j = 0; j < size; ++j) {
      direction.col(j) = gradient.col(j) + beta * direction.col(j);
      direction_image.col(j) = gradient_image.col(j) + beta * direction_image.col(j);
      image_squares += preconditioner[j] * direction_image.col(j) * direction_image.col(j);
    }
    const Lanes<Real> step = divide_active(curvature, image_squares);
    for (Index j = 0; j < size; ++j) {
      solution.col(j) += step * direction.col(j);
      residual.col(j) -= step * direction_image.col(j);
    }
  }
  fail<ConvergenceError>(context, "the fixed effects did not converge in ", max_iterations,
                         " iterations; their levels are too weakly connected");
}

}  // namespace regress::detail::fixed_effects
