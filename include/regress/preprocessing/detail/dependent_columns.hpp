#pragma once

#include <algorithm>
#include <cmath>
#include <vector>

#include "regress/core/allocation.hpp"
#include "regress/data/tile_loops.hpp"
#include "regress/numeric/inverse_cholesky.hpp"
#include "regress/solvers/least_squares/matrix_helpers.hpp"
#include "regress/statistics/rescaling.hpp"
#include "regress/table/detail/zero_source.hpp"

namespace regress::detail {

/// The squared norm of Z v for each column v of `combinations`, where Z is the centered, weighted X.
template <class Real>
Matrix<Real> compute_squared_norms(const ScaledData<Real>& scaled, const Matrix<Real>& combinations) {
  const auto add = [&](Matrix<Real>& squared_norms, Range rows, Scratch& scratch) {
    const Matrix<Real> values = product(scaled.read_centered_tile(rows, scratch), combinations);
    for (Index k = 0; k < values.cols(); ++k)
      squared_norms(k, 0) += dot(column(values, k), column(values, k), rows.size);
  };
  return sum_tiles(scaled.data().X, static_cast<double>(combinations.size()),
                   make_zeros<Matrix<Real>>(combinations.cols(), 1), add);
}

/// The pivot order of a Cholesky factorization of the lower triangle of `gram`. Each pivot is the column
/// whose residual norm is the largest multiple of its rounding error in `tolerances`.
template <class Real>
Indices order_by_precision(const Matrix<Real>& gram, const Vector<Real>& tolerances) {
  const Index count = tolerances.size();
  Indices order = make_iota(count);
  Matrix<Real> factor = make_zeros<Matrix<Real>>(count, count);  // A column per column of the data.
  Vector<Real> squares = gram.diagonal().head(count);
  const auto get_precision = [&](Index j) {
    return squares[j] > 0 ? std::sqrt(squares[j]) / tolerances[j] : 0;
  };
  for (auto pivot = order.begin(); pivot != order.end(); ++pivot) {
    std::iter_swap(pivot, std::ranges::max_element(pivot, order.end(), {}, get_precision));
    if (get_precision(*pivot) <= 1) break;
    const Index k = pivot - order.begin();
    for (auto other = pivot + 1; other != order.end(); ++other) {
      const double product = gram(std::max(*pivot, *other), std::min(*pivot, *other));
      factor(k, *other) =
          (product - dot(column(factor, *pivot), column(factor, *other), k)) / std::sqrt(squares[*pivot]);
      squares[*other] -= factor(k, *other) * factor(k, *other);
    }
  }
  return order;
}

/// Finds the columns of X that are linearly dependent on others up to their rounding to `float`. Returns a
/// bound on the residual of each column relative to its norm: 0 for an independent column, and of the order
/// of `double`'s epsilon for an exact dependency.
///
/// It costs two passes, and none for `double` data.
template <class Real = double>
std::vector<double> compute_dependency_errors(ErrorContext context, const RowSource& X, Weights weights) {
  const Index p = X.cols();
  Indices order = make_iota(p);
  if (std::none_of(order.begin(), order.end(), [&](Index j) { return X.rounding(j).unit > machine_epsilon; }))
    return {};

  const ZeroSource no_target(X.rows(), 1);
  const ScaledData<Real> scaled({context, X, no_target, weights}, true);
  const CrossMoments& moments = scaled.moments();
  const auto get_centered_norm = [&](Index j) { return std::sqrt(moments.squares(j)); };
  const auto get_uncentered_norm = [&](Index j) {
    return std::hypot(get_centered_norm(j), moments.mean(j, 0) * std::sqrt(moments.weight));
  };
  const auto get_tolerance = [&](Index j) {
    const Rounding rounding = scaled.data().X.rounding(j);
    return rounding.unit * (get_uncentered_norm(j) + rounding.offset * std::sqrt(moments.weight));
  };

  // In a dependent set, the column with the largest rounding error is pivoted last, and so is the dependent
  // one.
  Vector<Real> tolerances(p);
  for (Index j = 0; j < p; ++j) tolerances[j] = get_tolerance(j);
  order = order_by_precision(moments.products, tolerances);
  PivotRule rule{make_zeros<Matrix<Real>>(p, 3), 1e12};
  for (Index k = 0; k < p; ++k) {
    rule.columns(k, PivotRule::norm) = get_centered_norm(order.data()[k]);
    rule.columns(k, PivotRule::tolerance) = get_tolerance(order.data()[k]);
  }
  const InverseCholesky factor =
      inverse_cholesky(view(copy_principal_submatrix(moments.products, order)), rule);
  if (factor.deferred.empty()) return {};

  // The Gram matrix cannot distinguish an exact dependency from a rounded one, so use the rows.
  Matrix<Real> combinations(p, std::ssize(factor.deferred));
  for (Index k = 0; k < combinations.cols(); ++k) {
    for (Index i = 0; i < p; ++i) combinations(order.data()[i], k) = factor.T(i, factor.deferred.data()[k]);
  }
  const Matrix<Real> squares = compute_squared_norms(scaled, combinations);
  std::vector<double> errors(order.size());
  for (Index k = 0; k < combinations.cols(); ++k) {
    constexpr double safety_factor = 4;
    const double residual_norm = std::sqrt(squares(k, 0));
    double rounding_bound = 0;
    for (Index j = 0; j < p; ++j) rounding_bound += std::abs(combinations(j, k)) * get_tolerance(j);
    const Index j = order.data()[factor.deferred.data()[k]];
    if (residual_norm > 0 && residual_norm <= rounding_bound)
      errors.data()[j] = safety_factor * residual_norm / get_uncentered_norm(j);
  }
  return errors;
}

}  // namespace regress::detail
