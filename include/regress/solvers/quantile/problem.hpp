#pragma once

#include <algorithm>
#include <cmath>

#include "regress/solvers/robust/shifted_data.hpp"

namespace regress::detail::quantile_regression {

/// Minimize sum_i w_i pinball(y_i - a_i'b) + sum_j penalties_j |b_j|, where the columns of A are those of Z
/// times powers of two that bring their mean magnitudes near 1. It must not outlive the data.
template <class Real = double>
struct QuantileProblem {
  /// Throws if X is not finite.
  QuantileProblem(const robust::ShiftedData<Real>& shifted, double quantile_level, double alpha)
      : data(shifted),
        quantile(quantile_level),
        is_penalized(alpha > 0),
        factors(make_zeros(data.feature_count() + 1)),
        penalties(make_zeros(factors.size())),
        column_errors(make_zeros(factors.size())) {
    const Vec norms = data.Z.compute_column_norms(data.weights.data());
    if (!all_finite(norms.data(), norms.size())) {
      require_finite(data.data);
      fail(data.data.context, "the sum of a column of X overflows; scale the data down");
    }
    for (Index j = 0; j < norms.size(); ++j) {
      factors[j] = compute_scale_factor(norms[j], 1 / data.total_weight);
      // Any penalty above the largest gradient keeps a coefficient at 0.
      penalties[j] = std::min(alpha * factors[j], 8.0) * data.total_weight;
      const Rounding all = data.data.X.rounding(j);
      const Rounding rounding = is_penalized ? all.ignore_redundancy() : all;
      const double offset = (std::abs(data.Z.get_shift(j)) + rounding.offset) * factors[j];
      column_errors[j] = rounding.unit * (4 + offset) + 32 * machine_epsilon;
    }
    factors[norms.size()] = 1;
  }

  Index row_count() const { return data.row_count(); }

  /// The number of coefficients. Without an intercept, the last column of A is unused.
  Index column_count() const { return data.feature_count() + (data.fit_intercept ? 1 : 0); }

  /// Converts coefficients of A to those of Z, or a gradient for Z to that for A.
  Vec apply_factors(Vec values) const {
    for (Index j = 0; j < values.size(); ++j) values[j] *= factors[j];
    return values;
  }

  /// residuals -= A coef.
  void subtract_product(const Vec& coef, Vec& residuals) const {
    Vec product = make_uninitialized<Vec>(row_count());
    data.Z.multiply(view(apply_factors(coef)), writable(product));
    add_multiple(residuals.data(), -1, product.data(), product.size());
  }

  const robust::ShiftedData<Real>& data;
  double quantile;
  bool is_penalized;
  Vec factors;
  Vec penalties;
  Vec column_errors;  ///< The typical representation error of a value in each column of A.
};

}  // namespace regress::detail::quantile_regression
