#pragma once

#include <cmath>

#include "regress/inference/detail/ols_fit.hpp"
#include "regress/solvers/least_squares/normal_equations.hpp"

// The least-squares solution, with the orthonormal basis that inference needs.
namespace regress::detail {

/// The columns that `T` uses, in order.
template <class Real = double>
Indices find_kept_columns(const Matrix<Real>& T) {
  Indices kept;
  for (Index j = 0; j < T.rows(); ++j) {
    if (T.cols() > 0 && !T.row(j).isZero(0)) kept.push_back(j);
  }
  return kept;
}

/// Coefficients can be refined through an inexact basis, but standard errors are read from it, so one that is
/// not orthonormal to 11 digits gets another pass over the rows.
template <class Real = double>
Basis find_accurate_basis(const ScaledData<>& scaled) {
  Basis basis = BasisFinder<>(scaled, 0).find(PivotOrder::by_index);
  if (basis.orthogonality_error < 1e-11) return basis;
  return BasisFinder<>(scaled, 0).find_within(basis.T, find_kept_columns(basis.T));
}

/// The residual sum of squares: from the moments if that leaves 11 digits, and otherwise from the rows, after
/// refining `solution`, whose error would otherwise dominate the residuals.
template <class Real = double>
double compute_residual_squares(const NormalEquations<>& equations, PreciseFit& solution) {
  const CrossMoments& moments = equations.scaled.moments();
  const Index p = moments.feature_count();
  double magnitude = std::sqrt(moments.squares(p));
  for (Index j = 0; j < p; ++j) magnitude += std::abs(solution.coef(j, 0)) * std::sqrt(moments.squares(j));
  const double squares = moments.squares(p) - solution.coef.col(0).dot(moments.correlations());
  if (squares >= 1e11 * machine_epsilon * magnitude * magnitude) return squares;
  if (squares < machine_epsilon * magnitude * magnitude * 100) solution = equations.solve(true).front();
  return compute_residual_sums(equations.scaled.data(), solution).squares;
}

/// `bound_residual_noise` for `solution`, in the units of `scaled`.
template <class PreciseFit>
double compute_residual_noise(const ScaledData<>& scaled, const PreciseFit& solution, Index slope_count) {
  const CrossMoments& moments = scaled.moments();
  const Dataset data = scaled.data();
  const Index p = moments.feature_count();
  const auto compute_noise = [&](Rounding rounding, Index j) {
    return compute_rank_tolerance(rounding, std::sqrt(moments.squares(j)), moments.mean(j, 0),
                                  moments.weight);
  };
  double x_noise = 0;
  for (Index j = 0; j < p; ++j)
    x_noise += std::abs(solution.coef(j, 0)) * compute_noise(data.X.rounding(j), j);
  return bound_residual_noise(compute_noise(data.Y.rounding(0), p), x_noise, std::sqrt(moments.squares(p)),
                              static_cast<double>(slope_count));
}

/// Sets the basis, the slopes and the norms of `fit`, in the user's units, and returns the intercept.
template <class Real = double>
double solve_ols(OlsFit& fit, const Dataset& data) {
  const ScaledData<> scaled(data, fit.is_centered);
  const CrossMoments& moments = scaled.moments();
  const Basis basis = find_accurate_basis(scaled);
  const NormalEquations<> equations{scaled, basis};
  PreciseFit solution = equations.solve().front();
  const double y_factor = scaled.y_factor(0);
  fit.residual_norm = std::sqrt(compute_residual_squares(equations, solution)) / y_factor;
  fit.residual_noise = compute_residual_noise(scaled, solution, basis.rank()) / y_factor;
  fit.basis_coef = product(basis.T.transpose(), Vec(moments.correlations())) / y_factor;
  fit.explained_norm = fit.basis_coef.stableNorm();
  fit.total_weight = moments.weight;
  fit.center = moments.mean;
  fit.center.row(data.X.cols()) /= y_factor;
  fit.orthonormalizer = basis.T;
  fit.coef.resize(data.X.cols());
  fit.column_norms.resize(data.X.cols());
  for (Index j = 0; j < data.X.cols(); ++j) {
    fit.center.row(j) /= scaled.x_factor(j);
    for (Index k = 0; k < basis.rank(); ++k) fit.orthonormalizer(j, k) *= scaled.x_factor(j);
    fit.coef[j] = scaled.scaling().unscale_coef(solution.coef(j, 0), j, 0);
    fit.column_norms[j] = std::sqrt(moments.squares(j)) / scaled.x_factor(j);
  }
  return solution.intercept.high / y_factor;
}

}  // namespace regress::detail
