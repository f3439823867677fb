#pragma once

#include <algorithm>
#include <cmath>
#include <optional>

#include "regress/data/column_subset.hpp"
#include "regress/data/tile_loops.hpp"
#include "regress/linear/path.hpp"
#include "regress/model_selection/detail/fold_data.hpp"
#include "regress/numeric/inverse_cholesky.hpp"
#include "regress/solvers/residuals.hpp"
#include "regress/solvers/select_algorithm.hpp"
#include "regress/statistics/rescaling.hpp"

namespace regress::detail {

/// As `compute_errors_from_rows`, for the sparse X of `data`.
template <class Real = double>
Vector<Real> compute_sparse_errors(const SparseSource& X, const Dataset& data, const Path& path,
                                   double scale) {
  const Vector<Real> y = materialize<Vector<Real>>(data.context, "y", data.Y);
  Vector<Real> errors = Vector<Real>::Zero(path.coefs.rows());
  Vector<Real> coef(path.coefs.cols());
  for (Index k = 0; k < errors.size(); ++k) {
    Vector<Real> fitted = Vector<Real>::Zero(y.size());
    for (Index j = 0; j < coef.size(); ++j) coef[j] = path.coefs(k, j);
    X.add_product(view(coef), writable(fitted));
    double total_weight = 0;
    for (Index i = 0; i < y.size(); ++i) {
      const double residual = data.weights[i] > 0 ? (y[i] - path.intercepts[k] - fitted[i]) * scale : 0;
      errors[k] += data.weights[i] * residual * residual;
      total_weight += data.weights[i];
    }
    errors[k] /= total_weight;
  }
  return errors;
}

/// The weighted mean of (`scale` times the residual) squared, for each model of `path`, from the rows.
template <class Real = double>
Vector<Real> compute_errors_from_rows(const Dataset& data, const Path& path, double scale) {
  if (select_algorithm({data}) == Algorithm::sparse)
    return compute_sparse_errors(*data.X.sparse(), data, path, scale);
  Indices used;
  for (Index j = 0; j < path.coefs.cols(); ++j) {
    const double* const values = column(path.coefs, j);
    if (j == 0 || std::any_of(values, values + path.coefs.rows(), [](double b) { return b != 0; }))
      used.push_back(j);
  }
  const Matrix<Real> coefs = copy_columns(path.coefs, used);
  const ColumnSubset used_columns(data.X, used);
  const RowSource& X = used_columns.cols() < data.X.cols() ? used_columns : data.X;
  const Index count = coefs.rows();
  const auto add = [&](Vector<Real>& sums, Range rows, Scratch& scratch) {
    Tile fitted = scratch.take(rows.size, count);
    multiply(fitted, X.tile(rows, scratch), coefs.transpose());
    const ConstTile y = data.Y.tile(rows, scratch);
    for (Index i = 0; i < rows.size; ++i) {
      const double weight = data.weights[rows.first + i];
      for (Index k = 0; k < count && weight > 0; ++k) {
        const double residual = (y(i, 0) - path.intercepts[k] - fitted(i, k)) * scale;
        sums[k] += weight * residual * residual;
      }
      sums[count] += weight;
    }
  };
  const Vector<Real> sums =
      reduce_tiles(X, static_cast<double>(coefs.size()), Vector<Real>(Vector<Real>::Zero(count + 1)), add,
                   [](Vector<Real>& total, const Vector<Real>& part) { total += part; });
  return sums.head(count) / sums[count];
}

/// The same from the rows' moments, or nothing if cancellation leaves an error too few digits.
template <class Real = double>
std::optional<Vector<Real>> compute_errors_from_moments(const CrossMoments& moments, const Path& path) {
  constexpr double min_remaining_fraction = 1e-6;  // Of the terms that cancel. Ten digits remain.
  const Index p = moments.feature_count();
  Matrix<Real> gram(p, p);
  for (Index j = 0; j < p; ++j) {
    for (Index i = j; i < p; ++i) gram(i, j) = gram(j, i) = moments.products(i, j);
  }
  const Matrix<Real> gram_products = product(gram, path.coefs.transpose());
  Vector<Real> errors(path.coefs.rows());
  PreciseFit fit{PreciseVec::Zero(p, 2)};
  for (Index k = 0; k < errors.size(); ++k) {
    double squares = moments.squares(p);
    double term_sum = std::sqrt(squares);
    for (Index j = 0; j < p; ++j) {
      const double b = fit.coef(j, 0) = path.coefs(k, j);
      squares += b * (gram_products(j, k) - 2 * moments.products(p, j));
      term_sum += std::abs(b) * std::sqrt(gram(j, j));
    }
    const double bias = (compute_intercept(moments, fit) - DoubleDouble{path.intercepts[k]}).high;
    squares += moments.weight * bias * bias;
    if (!is_finite(squares) || squares < min_remaining_fraction * term_sum * term_sum) return std::nullopt;
    errors[k] = squares / moments.weight;
  }
  return errors;
}

/// The mean squared error of each model of `path` on the test rows of a fold, times `scale` squared: a power
/// of two can keep it in range. `centered` says which moments `folds` already holds.
template <class Real = double>
Vector<Real> compute_fold_errors(const FoldData<>& folds, Index fold, bool centered, const Path& path,
                                 double scale = 1) {
  const Subset test = folds.test(fold);
  if (scale == 1 && folds.folds().is_partition() && select_algorithm({folds.data()}) != Algorithm::sparse &&
      test.rows().size() > path.coefs.cols()) {
    const CrossMoments moments = folds.test_moments(fold, centered);
    const std::optional<Vector<Real>> errors =
        are_moments_in_range(moments, *test) ? compute_errors_from_moments(moments, path) : std::nullopt;
    if (errors) return *errors;
  }
  return compute_errors_from_rows(*test, path, scale);
}

}  // namespace regress::detail
