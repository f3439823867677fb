#pragma once

#include <algorithm>
#include <atomic>
#include <cmath>
#include <utility>

#include "regress/core/finite.hpp"
#include "regress/numeric/columns.hpp"
#include "regress/numeric/scale_factor.hpp"
#include "regress/numeric/tridiagonal.hpp"

namespace regress::detail {

/// The one-sided Jacobi SVD. Unlike bidiagonalization, it computes small singular values to high relative
/// accuracy for any column scaling (Demmel and Veselic 1992). It stops after a sweep without a rotation, or
/// after 60 sweeps of O(m n^2) operations each.
template <class Real = double>
class JacobiRotations {
 public:
  explicit JacobiRotations(Matrix<Real> A)
      : A_(std::move(A)), scales_(A_.cols()), norms_(A_.cols()), min_norms_(A_.cols()) {
    for (Index j = 0; j < A_.cols(); ++j) {
      scales_[j] = 1 / compute_scale_factor(A_.col(j).template lpNorm<Eigen::Infinity>());
      A_.col(j) /= scales_[j];
      update_norm(j);
      min_norms_[j] = tolerance * get_norm(j);
    }
  }

  /// One per column, unsorted.
  Vector<Real> compute_singular_values() {
    constexpr int max_sweeps = 60;
    for (int k = 0; k < max_sweeps && run_sweep(); ++k) {
    }
    return scales_.cwiseProduct(norms_);
  }

 private:
  static constexpr double tolerance = 8 * machine_epsilon;

  double get_norm(Index j) const { return scales_[j] * norms_[j]; }

  void update_norm(Index j) {
    norms_[j] = compute_norm(column(A_, j), A_.rows());
    if (norms_[j] == 0 || (norms_[j] > 1e-10 && norms_[j] < 1e10)) return;
    A_.col(j) /= norms_[j];
    scales_[j] *= std::exchange(norms_[j], 1);
  }

  /// Visits every pair of columns, and returns whether any was rotated. The pairs of blocks in one round are
  /// disjoint, so they run in parallel.
  bool run_sweep() {
    constexpr Index block_size = 16;
    const Range all{0, A_.cols()};
    const Index block_count = all.chunk_count(block_size);
    std::atomic<bool> rotated = false;
    for (Index round = 0; round < block_count; ++round) {
      parallel_for(block_count, should_parallelize(static_cast<double>(A_.size() * block_size)),
                   [&](Index g) {
                     const Range first = all.chunk(g, block_size);
                     const Range second = all.chunk((round + block_count - g) % block_count, block_size);
                     bool has_rotated = false;
                     for (Index a = first.first; a < first.end(); ++a) {
                       for (Index b = std::max(a + 1, second.first); b < second.end(); ++b)
                         has_rotated = rotate_pair(a, b) || has_rotated;
                     }
                     if (has_rotated) rotated = true;
                   });
    }
    return rotated;
  }

  bool rotate_pair(Index i, Index j) {
    if (get_norm(i) < get_norm(j)) std::swap(i, j);
    if (get_norm(j) <= min_norms_[j]) return false;
    const double cosine = dot(column(A_, i), column(A_, j), A_.rows()) / (norms_[i] * norms_[j]);
    if (std::abs(cosine) <= tolerance) return false;
    const double ratio = get_norm(j) / get_norm(i);
    const double half_gap = (1 - ratio * ratio) / 2;
    const double scaled_tangent =
        cosine / (half_gap + std::hypot(half_gap, ratio * cosine));  // tan(angle) / ratio.
    const double secant = std::sqrt(1 + (scaled_tangent * ratio) * (scaled_tangent * ratio));
    const double sine_cosine = scaled_tangent * ratio / (secant * secant);
    add_multiple(column(A_, j), -scaled_tangent * norms_[j] / norms_[i], column(A_, i), A_.rows());
    add_multiple(column(A_, i), sine_cosine * ratio * norms_[i] / norms_[j], column(A_, j), A_.rows());
    scales_[i] *= secant;
    scales_[j] /= secant;
    update_norm(i);
    update_norm(j);
    return true;
  }

  Matrix<Real> A_;  // Each column is stored as a scale and a vector of moderate norm, so no square overflows.
  Vector<Real> scales_;
  Vector<Real> norms_;
  Vector<Real> min_norms_;  // The norms below which a column is only rounding error.
};

/// The eigenvalues, in descending order, of a positive semidefinite matrix with the given `trace`, by
/// simultaneous bisection. The signs of the pivots of the shifted matrix form a Sturm sequence.
template <class Real = double>
Eigen::ArrayX<Real> compute_eigenvalues(const Tridiagonal& matrix, double trace) {
  const Index size = matrix.diagonal.size();
  Eigen::ArrayX<Real> values = Eigen::ArrayX<Real>::Zero(size);
  Eigen::ArrayX<Real> pivots(size);
  Eigen::ArrayX<Real> counts_above(size);
  for (double step = trace; step > trace * machine_epsilon / 1024; step /= 2) {
    pivots.setOnes();
    counts_above.setZero();
    for (Index k = 0; k < size; ++k) {
      pivots = matrix.diagonal[k] - (values + step) - matrix.subdiagonal[k] * matrix.subdiagonal[k] / pivots;
      for (Index i = 0; i < size; ++i) {
        if (std::abs(pivots[i]) < 1e-100) pivots[i] = 1e-100;
        counts_above[i] += static_cast<double>(pivots[i] > 0);
      }
    }
    for (Index i = 0; i < size; ++i) values[i] += counts_above[i] > static_cast<double>(i) ? step : 0;
  }
  return values;
}

/// The `count` largest singular values of A, in descending order. A large, well-conditioned A uses the
/// eigenvalues of its Gram matrix. Otherwise they are accurate for any row scaling.
template <class Mat, class Real = double>
Vector<Real> singular_values(const Mat& A, Index count) {
  if (count > 16) {
    const double factor = compute_scale_factor(A.template lpNorm<Eigen::Infinity>());
    Mat S = A * factor;
    const double trace = S.squaredNorm();
    const Vector<Real> squares = compute_eigenvalues(rotate_to_tridiagonal(S), trace);
    if (squares[count - 1] > 1e-5 * squares[0]) return squares.head(count).cwiseSqrt() / factor;
  }
  Vector<Real> values = JacobiRotations<Real>(A.transpose()).compute_singular_values();
  std::sort(values.data(), values.data() + values.size(), [](double a, double b) { return a > b; });
  return values.head(count);
}

}  // namespace regress::detail
