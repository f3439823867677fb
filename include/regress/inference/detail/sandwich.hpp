#pragma once

#include <cmath>
#include <vector>

#include "regress/inference/detail/cluster_sandwich.hpp"
#include "regress/inference/detail/scores.hpp"

// Covariances that do not assume independent errors of one variance.
namespace regress::detail {

/// Replaces each row of a stream by the sum of the last `window_size` rows.
template <class Real = double>
class MovingSum {
 public:
  MovingSum(Index window_size, Index cols)
      : recent_(make_zeros<Matrix<Real>>(cols, window_size)), sums_(make_zeros<Vector<Real>>(cols)) {}

  void apply_to_row(Tile rows, Index i) {
    for (Index k = 0; k < sums_.size(); ++k) {
      sums_[k] += rows(i, k) - recent_(k, oldest_);
      recent_(k, oldest_) = rows(i, k);
      rows(i, k) = sums_[k];
    }
    oldest_ = (oldest_ + 1) % recent_.cols();
  }

 private:
  Matrix<Real> recent_;
  Vector<Real> sums_;
  Index oldest_ = 0;
};

/// Adds the sum of u u' over the scores u to the lower triangle of `fit.sandwich`, and returns the norm of
/// their sum. Newey and West's weights, 1 - lag / (L + 1), are the fraction of the windows of L + 1 rows that
/// contain both of two rows, so their estimate is the same sum over moving sums of the scores, and its cost
/// does not depend on L.
template <class Real = double>
double add_row_sandwich(OlsFit& fit, const Dataset& data) {
  const Index lag_count = fit.options.maxlags.value_or(0);
  MovingSum<Real> windows(lag_count + 1, fit.get_rank());
  const auto add_scores = [&](Range rows, Tile scores) {
    for (Index i = 0, row = rows.first; lag_count > 0 && i < rows.size; ++i, ++row) {
      if (row >= fit.row_count || fit.get_weight(row) > 0) windows.apply_to_row(scores, i);
    }
    add_lower_cross_product_in_parallel(writable(fit.sandwich), view(scores), view(scores));
  };
  const double gradient_norm = for_each_score_batch(fit, data, add_scores);
  Scratch scratch;
  for_each_chunk({fit.row_count, lag_count}, choose_tile_rows(data.X.cols()), scratch,
                 [&](Range rows, Scratch&) {  // The windows that extend past the last row.
                   const Tile zeros = scratch.take(rows.size, fit.get_rank());
                   set_zero(zeros);
                   add_scores(rows, zeros);
                 });
  fit.sandwich *= fit.options.cov_type == Cov::hc1 ? fit.nobs / fit.get_residual_df()
                                                   : 1 / static_cast<double>(lag_count + 1);
  return gradient_norm;
}

/// `gradient_norm` measures the error that the coefficients add to the residuals.
inline double bound_sandwich_noise(const OlsFit& fit, double gradient_norm) {
  constexpr double basis_error = 1e-10;
  double prediction_magnitude = std::hypot(fit.explained_norm, fit.residual_norm);
  for (Index j = 0; j < fit.coef.size(); ++j)
    prediction_magnitude += std::abs(fit.coef.data()[j]) * fit.column_norms.data()[j];
  return basis_error + fit.residual_noise / fit.residual_norm + 4 * gradient_norm +
         32 * std::numeric_limits<double>::epsilon() * prediction_magnitude / fit.get_sigma();
}

/// Sets `fit.sandwich` and `fit.sandwich_noise`. A robust covariance takes one pass over the rows.
template <class Real = double>
void set_sandwich(OlsFit& fit, const Dataset& data, const std::vector<Factor>& clusters) {
  const Index rank = fit.get_rank();
  fit.sandwich = make_zeros<Matrix<Real>>(rank, rank);
  if (!fit.is_robust() || !fit.has_residuals() || rank == 0) {
    for (Index k = 0; k < rank; ++k) fit.sandwich(k, k) = 1;
    return;
  }
  const double gradient_norm =
      clusters.empty() ? add_row_sandwich(fit, data) : add_cluster_sandwich(fit, data, clusters);
  for (Index j = 0; j < rank; ++j) {
    for (Index i = 0; i < j; ++i) fit.sandwich(i, j) = fit.sandwich(j, i);
  }
  fit.sandwich_noise = bound_sandwich_noise(fit, gradient_norm);
  if (clusters.size() > 1) remove_negative_eigenvalues(fit);
}

}  // namespace regress::detail
