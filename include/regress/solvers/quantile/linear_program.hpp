#pragma once

#include "regress/solvers/quantile/basis_inverse.hpp"
#include "regress/solvers/quantile/submatrix.hpp"

namespace regress::detail::quantile_regression {

/// The linear program: minimize sum_i weights_i |residuals_i - a_i'step| - linear_term'step, at a vertex. The
/// rows a_i are those of a `Submatrix`, then the unit vectors, whose weights are the L1 penalties. The unit
/// row of an unpenalized coefficient has weight 0, and is basic until the coefficient is needed.
template <class Real = double>
struct LinearProgram {
  Vec weights = {};
  Vec residuals = {};
  /// The sign of each nonbasic residual, which also decides for a residual of 0. Basic rows have 0 during the
  /// iterations, and afterwards their dual value, in [-1, 1].
  Vec signs = {};
  Vec linear_term = {};
  Indices basis = {};  ///< As many independent rows with a residual of 0 as there are columns.
  BasisInverse<Real> inverse = {};
  Vec step = {};

  double total_weight = 0;  ///< About the largest magnitude of an entry of the gradient.
  Vec column_errors = {};   ///< The typical representation error of a value in each column.

  /// `linear_term` plus the sum of the rows, each times its entry in `duals`.
  Vec compute_gradient(const Submatrix<Real>& A, const Vec& duals) const {
    Vec gradient = A.sum_chunks(
        [&](Range rows, double* sum) { A.add_transposed_product(rows, &duals[rows.first], sum); });
    for (Index j = 0; j < gradient.size(); ++j) gradient[j] += linear_term[j] + duals[A.row_count() + j];
    return gradient;
  }
};

}  // namespace regress::detail::quantile_regression
