#pragma once

#include <algorithm>
#include <cmath>
#include <limits>
#include <optional>
#include <utility>

#include "regress/core/allocation.hpp"
#include "regress/solvers/least_squares/basis.hpp"
#include "regress/solvers/least_squares/matrix_helpers.hpp"
#include "regress/statistics/centered_columns.hpp"

// Inverts `gram`, the Gram matrix Z Z' of the centered, weighted rows of wide data. `null_vectors` are
// orthonormal vectors v with Z'v = 0, which affect no fit.
namespace regress::detail {

/// The largest condition numbers of `gram` for which its inverse gives an accurate fit: directly, and after
/// one refinement step.
inline constexpr double max_accurate_condition = 1e3;
inline constexpr double max_refinable_condition = 1e8;

/// The null vector that centering introduces, or no column without centering.
template <class Real = double>
Matrix<Real> make_centering_null_vector(Weights weights, Index rows, double total_weight, bool centered) {
  Matrix<Real> null_vector = make_uninitialized(rows, centered ? 1 : 0);
  for (Index i = 0; centered && i < rows; ++i) null_vector(i, 0) = std::sqrt(weights[i] / total_weight);
  return null_vector;
}

/// Factors Z Z' + alpha I, with the eigenvalues of `null_vectors` shifted to the mean diagonal entry. It
/// defers the rows of weight 0 and nearly dependent rows, or all rows if their squares are out of range.
template <class Real>
InverseCholesky factor_row_gram(const Matrix<Real>& gram, const Matrix<Real>& null_vectors, Weights weights,
                                double alpha) {
  const Index n = gram.rows();
  double mean_diagonal = 0;
  for (Index i = 0; i < n; ++i) mean_diagonal += gram(i, i) / static_cast<double>(n);
  if (!is_safe_magnitude(std::sqrt(mean_diagonal)) || alpha * min_safe_magnitude > mean_diagonal)
    return {.deferred = make_iota(n)};
  Matrix<Real> shifted = make_copy(view(gram));
  Matrix<Real> scaled = make_zeros<Matrix<Real>>(n, null_vectors.cols());
  add_multiple(scaled.data(), mean_diagonal, null_vectors.data(), scaled.size());
  multiply(writable(shifted), scaled, null_vectors.transpose(), Update::add);
  for (Index i = 0; i < n; ++i) shifted(i, i) += weights[i] > 0 ? alpha : 0;
  return inverse_cholesky(view(shifted), max_refinable_condition);
}

/// The deferred rows of positive weight.
template <class Real = double>
Indices find_deferred_rows(const InverseCholesky& factor, Weights weights) {
  Indices rows;
  for (const Index i : factor.deferred) {
    if (weights[i] > 0) rows.push_back(i);
  }
  return rows;
}

struct DualFactor {
  /// T T' is inverse(Z Z' + alpha I) on the complement of the null vectors. One column per row of positive
  /// weight.
  Mat T = {};
  double condition_estimate = std::numeric_limits<double>::max();
};

/// T is empty if the condition number exceeds `max_refinable_condition`.
template <class Real = double>
DualFactor compute_dual_factor(const Matrix<Real>& gram, const Matrix<Real>& null_vectors, Weights weights,
                               double alpha) {
  const InverseCholesky factor = factor_row_gram(gram, null_vectors, weights, alpha);
  if (!find_deferred_rows(factor, weights).empty()) return {};
  Matrix<Real> T = copy_columns(factor.T, make_complement(factor.deferred, gram.rows()));
  multiply(writable(T), null_vectors, multiply_transposed(null_vectors, T), Update::subtract);
  return {std::move(T), factor.condition_estimate};
}

/// T for rows whose only null vector is that of centering, or nothing if it would be inaccurate.
template <class Real = double>
std::optional<Matrix<Real>> compute_dual_factor(const Matrix<Real>& gram, Weights weights,
                                                double total_weight, bool centered, double alpha) {
  if (!is_safe_magnitude(total_weight)) return {};
  DualFactor factor = compute_dual_factor(
      gram, make_centering_null_vector(weights, gram.rows(), total_weight, centered), weights, alpha);
  if (factor.condition_estimate > max_accurate_condition) return {};
  return std::move(factor.T);
}

/// Appends to `null_vectors` those of linearly dependent rows. The Gram matrix gives candidates, and a pass
/// over the columns must confirm them all. Returns whether any were appended.
template <class Real>
REGRESS_COLD bool find_row_null_vectors(Matrix<Real>& null_vectors, const Matrix<Real>& gram,
                                        const CenteredColumns<>& Z, const Dataset& data) {
  const InverseCholesky factor = factor_row_gram(gram, null_vectors, data.weights, 0);
  const Indices rows = find_deferred_rows(factor, data.weights);
  const Index count = std::ssize(rows);
  if (count == 0 || 4 * count > 3 * gram.rows()) return false;  // Caused by a few dominant columns.
  const Matrix<Real> candidates = copy_columns(factor.T, rows);
  const InverseCholesky candidate_factor =
      inverse_cholesky(view(multiply_transposed(candidates, candidates)), max_accurate_condition);
  if (!candidate_factor.deferred.empty()) return false;
  const Matrix<Real> orthonormal = product(candidates, candidate_factor.T);

  // The norm of each column, and its largest inner product with a candidate.
  Matrix<Real> norms = make_uninitialized(Z.rows(), 2);
  const PreciseVec mean = Z.for_each_group([&](Range columns, const ConstTile& values, Scratch& scratch) {
    const Tile residuals = scratch.take(count, columns.size);
    set_zero(residuals);
    add_cross_product(residuals, view(orthonormal), values);
    for (Index j = 0; j < columns.size; ++j) {
      norms(columns.first + j, 0) = compute_norm(column(values, j), values.rows());
      norms(columns.first + j, 1) = find_max_magnitude(column(residuals, j), count);
    }
  });
  for (Index j = 0; j < Z.rows(); ++j) {
    if (norms(j, 1) > compute_rank_tolerance(data.X.rounding(j), norms(j, 0), mean(j, 0), Z.total_weight()))
      return false;
  }
  append_columns(null_vectors, orthonormal);
  return true;
}

}  // namespace regress::detail
