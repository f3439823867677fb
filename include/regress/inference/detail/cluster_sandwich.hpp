#pragma once

#include <algorithm>
#include <cmath>
#include <vector>

#include "regress/inference/detail/factors.hpp"
#include "regress/inference/detail/scores.hpp"
#include "regress/numeric/inverse_cholesky.hpp"
#include "regress/numeric/scale_factor.hpp"

// Cluster-robust covariances: one-way (Liang and Zeger, 1986) and two-way (Cameron, Gelbach and Miller,
// 2011).
namespace regress::detail {

/// Adds the sum of u u' over the total scores u of the clusters to the lower triangle of `fit.sandwich`. With
/// two dimensions, it adds both sums and subtracts that of their intersection. The small-sample correction is
/// fixest's: G / (G - 1) x (n - 1) / (n - K), where G is the smaller cluster count, and K does not count the
/// fixed effects that are nested in the clusters. Returns the norm of the sum of all scores.
template <class Real = double>
double add_cluster_sandwich(OlsFit& fit, const Dataset& data, std::vector<Factor> clusters) {
  const Index rank = fit.get_rank();
  if (clusters.size() == 2)
    clusters.push_back(interact_factors(clusters[0], clusters[1], fit.row_count).cells);
  std::vector<Matrix<Real>> totals(clusters.size());
  for (std::size_t d = 0; d < clusters.size(); ++d)
    totals[d] = make_zeros<Matrix<Real>>(clusters[d].level_count, rank);
  const double gradient_norm = for_each_score_batch(fit, data, [&](Range rows, Tile scores) {
    parallel_for(rank, should_parallelize(static_cast<double>(4 * scores.size())), [&](Index k) {
      for (std::size_t d = 0; d < clusters.size(); ++d)
        clusters[d].add_level_sums(rows, column(scores, k), column(totals[d], k));
    });
  });

  const double parameter_count = static_cast<double>(rank + fit.absorbed.nonnested_parameter_count);
  const double correction =
      (1 + 1 / fit.get_denominator_df()) * (fit.nobs - 1) / (fit.nobs - parameter_count);
  for (std::size_t d = 0; d < clusters.size(); ++d) {
    Matrix<Real> sum = make_zeros<Matrix<Real>>(rank, rank);
    add_lower_cross_product_in_parallel(writable(sum), view(totals[d]), view(totals[d]));
    add_multiple(fit.sandwich.data(), d == 2 ? -correction : correction, sum.data(), sum.size());
  }
  return gradient_norm;
}

/// Applies one-sided Jacobi rotations to the columns of A and of B = S A, for a symmetric S, until A'B is
/// diagonal. A sweep costs O(size^3).
template <class Real = double>
void diagonalize_congruence(Matrix<Real>& A, Matrix<Real>& B) {
  constexpr int max_sweeps = 30;
  const auto get_product = [&](Index i, Index j) { return dot(column(A, i), column(B, j), A.rows()); };
  bool is_diagonal = false;
  for (int sweep = 0; sweep < max_sweeps && !is_diagonal; ++sweep) {
    is_diagonal = true;
    for (Index j = 0; j < A.cols(); ++j) {
      for (Index i = 0; i < j; ++i) {
        const double off_diagonal = get_product(i, j);
        const double magnitude = compute_norm(column(A, i), A.rows()) * compute_norm(column(B, j), A.rows());
        if (std::abs(off_diagonal) <= 1e-14 * magnitude) continue;
        is_diagonal = false;
        const double ratio = (get_product(j, j) - get_product(i, i)) / (2 * off_diagonal);
        const double tangent = std::copysign(1 / (std::abs(ratio) + std::hypot(1, ratio)), ratio);
        const double cosine = 1 / std::hypot(1, tangent);
        for (Matrix<Real>* const matrix : {&A, &B}) {
          double* const left = column(*matrix, i);
          double* const right = column(*matrix, j);
          for (Index k = 0; k < A.rows(); ++k) {
            const double rotated = cosine * (left[k] - tangent * right[k]);
            right[k] = cosine * (right[k] + tangent * left[k]);
            left[k] = rotated;
          }
        }
      }
    }
  }
}

/// A two-way covariance V = L S L' can be indefinite. This sets its negative eigenvalues to 0, as Cameron,
/// Gelbach and Miller and fixest do: for an eigenvector u and a = L'u, S loses (S a)(S a)' / (a'S a).
template <class Real = double>
void remove_negative_eigenvalues(OlsFit& fit) {
  Matrix<Real>& S = fit.sandwich;
  const Index rank = S.rows();
  bool has_positive_diagonal = true;
  for (Index k = 0; k < rank; ++k) has_positive_diagonal = has_positive_diagonal && S(k, k) > 0;
  if (has_positive_diagonal && inverse_cholesky(view(S), 1e13).deferred.empty()) return;

  const double scale = compute_scale_factor(find_max_magnitude(fit.loadings.data(), fit.loadings.size()));
  Matrix<Real> A(rank, fit.loadings.rows());
  for (Index j = 0; j < A.cols(); ++j) {
    for (Index k = 0; k < rank; ++k) A(k, j) = scale * fit.loadings(j, k);
  }
  Matrix<Real> B = product(S, A);
  diagonalize_congruence(A, B);
  const double noise = 1e-14 * find_max_magnitude(S.data(), S.size());
  for (Index j = 0; j < A.cols(); ++j) {
    const double eigenvalue = dot(column(A, j), column(B, j), rank);
    if (eigenvalue >= -noise * dot(column(A, j), column(A, j), rank)) continue;
    for (Index k = 0; k < rank; ++k) add_multiple(column(S, k), -B(k, j) / eigenvalue, column(B, j), rank);
  }
}

}  // namespace regress::detail
