#pragma once

#include <cmath>

#include "regress/numeric/inverse_cholesky.hpp"
#include "regress/statistics/rank_tolerance.hpp"
#include "regress/statistics/rescaling.hpp"

namespace regress::detail {

/// The largest condition number of a Gram matrix that one pass accepts. It leaves a basis about 8 digits.
inline constexpr double default_max_condition = 1e8;

/// The pivot thresholds for the Gram matrix of the features, under the ridge penalty `alpha`.
template <class Real = double>
PivotRule make_pivot_rule(const ScaledData<>& scaled, double alpha, double max_condition) {
  const CrossMoments& moments = scaled.moments();
  const RowSource& X = scaled.data().X;
  PivotRule rule{make_uninitialized(X.cols(), 3), max_condition};
  for (Index j = 0; j < X.cols(); ++j) {
    const double penalty = scaled.penalty(alpha, j);
    const double norm = std::sqrt(moments.squares(j) + penalty);
    rule.columns(j, PivotRule::norm) = norm;
    const Rounding rounding =
        alpha * scaled.penalty_factor(j) > 0 ? X.rounding(j).ignore_redundancy() : X.rounding(j);
    rule.columns(j, PivotRule::tolerance) =
        compute_rank_tolerance(rounding, norm, moments.mean(j, 0), moments.weight);
    rule.columns(j, PivotRule::shift) = penalty;
  }
  return rule;
}

/// The independent columns of Z: the centered, weighted features, augmented with the rows of a ridge penalty.
struct Basis {
  Mat T = {};  ///< Features x rank. Z T is orthonormal, so T T' inverts the Gram matrix of the kept columns.
  Indices kept = {};      ///< The leading column of each column of T, if any column is not among them.
  Indices dropped = {};   ///< Columns that are combinations of kept ones. Constant ones are not listed.
  Mat null_vectors = {};  ///< Z v = 0 for each column v. It has 1 at its dropped column, and 0 at the others.
  double condition_estimate =
      1;             ///< About the squared condition number of the kept columns, scaled to norm 1.
  double trace = 0;  ///< Of the inverse Gram matrix of those scaled columns.
  double orthogonality_error = 0;  ///< An estimate of the norm of (Z T)'(Z T) - I.
  /// The sum, over the dropped columns, of the rank tolerance divided by the norm.
  double truncation_error = 0;

  Index rank() const { return T.cols(); }
};

}  // namespace regress::detail
