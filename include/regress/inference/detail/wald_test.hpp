#pragma once

#include <cmath>
#include <limits>

#include "regress/inference/detail/restriction_parser.hpp"
#include "regress/inference/detail/standard_errors.hpp"
#include "regress/inference/hypothesis_test.hpp"

namespace regress::detail {

/// The test of an F `statistic`. If `df_denom` is `infinite_df`, it is reported in the chi-squared form.
inline HypothesisTest make_f_test(double statistic, double df_num, double df_denom) {
  const double pvalue = compute_f_tail(statistic, df_num, df_denom);
  if (df_denom < infinite_df) return {statistic, pvalue, df_num, df_denom};
  return {statistic * df_num, pvalue, df_num, std::numeric_limits<double>::infinity()};
}

/// R params - q. Throws if a restriction involves an aliased term.
template <class Real = double>
Vector<Real> compute_discrepancies(ErrorContext context, const OlsFit& fit, const Names& names,
                                   const Restrictions& hypothesis) {
  Vector<Real> discrepancies = -hypothesis.q;
  for (Index j = 0; j < fit.params.size(); ++j) {
    const double* const coefficients = column(hypothesis.R, j);
    if (find_max_magnitude(coefficients, discrepancies.size()) == 0) continue;
    if (is_nan(fit.params[j]))
      fail(context, "the term ", format_quoted(SignedSpan(names)[j]), " is aliased, so it cannot be tested");
    add_multiple(discrepancies.data(), fit.params[j], coefficients, discrepancies.size());
  }
  return discrepancies;
}

/// Wald's test under the covariance of `fit`. The restrictions are orthonormalized in the basis z, by
/// Gram-Schmidt with reorthogonalization, so the units of the terms do not matter, and a restriction that
/// follows from the others is not counted.
template <class Real = double>
HypothesisTest run_wald_test(ErrorContext context, const OlsFit& fit, const Names& names,
                             const Restrictions& hypothesis, double df_denom) {
  const Index rank = fit.get_rank();
  const Vector<Real> discrepancies = compute_discrepancies(context, fit, names, hypothesis);
  const Matrix<Real> combinations = product(fit.loadings.transpose(), hypothesis.R.transpose());
  // A column per independent restriction: its combination, its discrepancy, and its entry of q.
  Matrix<Real> basis(rank + 2, rank + 1);
  Index count = 0;
  for (Index i = 0; i < discrepancies.size(); ++i) {
    double* const vector = column(basis, count);
    const double scale = compute_scale_factor(find_max_magnitude(column(combinations, i), rank));
    for (Index k = 0; k < rank; ++k) vector[k] = scale * combinations(k, i);
    vector[rank] = scale * discrepancies[i];
    vector[rank + 1] = scale * hypothesis.q[i];
    double q_magnitude = std::abs(vector[rank + 1]);
    for (Index step = 0; step < 2 * count; ++step) {
      const double* const earlier = column(basis, step % count);
      add_multiple(vector, -dot(earlier, vector, rank), earlier, rank + 2);
      q_magnitude += std::abs(earlier[rank + 1]);
    }
    const double norm = compute_norm(vector, rank);
    if (norm > 1e-13 && count < rank) {
      for (Index k = 0; k < rank + 2; ++k) vector[k] /= norm;
      ++count;
    } else if (std::abs(vector[rank + 1]) > 1e-10 * q_magnitude) {
      fail(context, "restriction ", i + 1, " cannot hold", i > 0 ? " together with the earlier ones" : "");
    }
  }
  if (count == 0) fail(context, "the hypothesis restricts no term");

  const ConstTileOf<Real> directions = view(basis, {0, rank}, {0, count});
  const Matrix<Real> covariance = product(directions.transpose(), product(fit.sandwich, directions));
  Vector<Real> estimates(count);
  Vector<Real> magnitudes = make_zeros<Vector<Real>>(count);
  for (Index j = 0; j < count; ++j) {
    estimates[j] = basis(rank, j);
    for (Index k = 0; k < rank; ++k)
      magnitudes[j] += std::abs(basis(k, j)) * std::sqrt(std::abs(fit.sandwich(k, k)));
  }
  return make_f_test(compute_wald_statistic(fit, std::move(estimates), view(covariance), magnitudes),
                     static_cast<double>(count), df_denom);
}

}  // namespace regress::detail
