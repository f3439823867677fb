#pragma once

#include <algorithm>

#include "regress/numeric/inverse_cholesky.hpp"

namespace regress::detail::irls {

/// Anderson acceleration (Walker and Ni 2011) of the iteration point += step. With an approximate or outdated
/// Hessian it converges only linearly; this recovers the missing curvature from recent steps.
template <class Real = double>
class AndersonAcceleration {
 public:
  void reset() { count_ = 0; }

  /// Records `step`, and returns the combination of the recent iterates whose step is smallest, minus
  /// `point`. `scales` converts the entries of a step to a common unit.
  Vector<Real> extrapolate(const Vector<Real>& point, const Vector<Real>& step, const Vector<Real>& scales) {
    const Index size = point.size();
    if (count_ == 0) points_ = steps_ = Matrix<Real>(size, capacity);
    const Index used_count = std::min(count_, capacity);
    Matrix<Real> differences(size, used_count + 1);
    for (Index j = 0; j < size; ++j) {
      for (Index k = 0; k < used_count; ++k) differences(j, k) = (step[j] - steps_(j, k)) * scales[j];
      differences(j, used_count) = step[j] * scales[j];
    }
    Matrix<Real> gram = make_zeros<Mat>(used_count, used_count + 1);
    add_cross_product(writable(gram), view_cols(differences, {0, used_count}), view(differences));
    InverseCholesky factor = inverse_cholesky(view_cols(gram, {0, used_count}), 1e10);
    for (const Index k : factor.deferred) std::fill_n(column(factor.T, k), used_count, 0.0);
    const Vector<Real> multipliers =
        apply_gram_inverse(factor.T, make_copy<Vec>(view_cols(gram, {used_count, 1})));

    Vector<Real> result = step;
    for (Index j = 0; j < size; ++j) {
      for (Index k = 0; k < used_count; ++k)
        result[j] -= multipliers[k] * ((point[j] - points_(j, k)) + (step[j] - steps_(j, k)));
      points_(j, count_ % capacity) = point[j];
      steps_(j, count_ % capacity) = step[j];
    }
    ++count_;
    return result;
  }

 private:
  static constexpr Index capacity = 5;

  Matrix<Real> points_;  // A ring buffer, like `steps_`.
  Matrix<Real> steps_;
  Index count_ = 0;
};

}  // namespace regress::detail::irls
