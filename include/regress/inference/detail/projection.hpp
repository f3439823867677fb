#pragma once

#include <algorithm>
#include <cmath>

#include "regress/data/tile_loops.hpp"
#include "regress/estimator/linear_predict.hpp"
#include "regress/inference/detail/ols_fit.hpp"
#include "regress/numeric/columns.hpp"
#include "regress/statistics/centering.hpp"

// The predictions and residuals of rows, and their coordinates in the basis of a fit.
namespace regress::detail {

/// Some rows of X, validated, minus the center of `fit`.
template <class Real = double>
Tile center_rows(const OlsFit& fit, ErrorContext context, const RowSource& X, Range rows, Scratch& scratch) {
  const ConstTile raw = X.tile(rows, scratch);
  require_finite(context, "X", X, rows.first, raw);
  Tile centered = scratch.take(rows.size, X.cols());
  Centering<Real>({}, rows.size, scratch).subtract_mean(view(fit.center), centered, raw);
  return centered;
}

/// The prediction for each row of X. Rows are centered first only where the intercept would cancel digits.
template <class Real = double>
Vector<Real> compute_predictions(const OlsFit& fit, ErrorContext context, const RowSource& X) {
  const Index p = X.cols();
  double offsets = 0;
  double magnitude = std::abs(fit.center(p, 0));
  for (Index j = 0; j < p; ++j) {
    offsets += std::abs(fit.coef[j] * fit.center(j, 0));
    magnitude += std::abs(fit.coef[j] * fit.column_norms[j]) / std::sqrt(fit.total_weight);
  }
  Vector<Real> result = make_uninitialized<Vector<Real>>(X.rows(), 1);
  if (offsets <= 8 * magnitude) {
    const double intercept = fit.center(p, 0) - dot(fit.center.data(), fit.coef.data(), p);
    predict_linear(context, X, view(fit.coef), &intercept, writable(result));
    return result;
  }
  parallel_tiles(X, static_cast<double>(p), [&](Range rows, Scratch& scratch) {
    TileOf<Real> part = writable(result.segment(rows.first, rows.size));
    multiply(part, center_rows(fit, context, X, rows, scratch), fit.coef);
    part.array() = part.array() + fit.center(p, 1) + fit.center(p, 0);
  });
  return result;
}

/// Some rows of X in the basis of a fit. The tiles live in `scratch`.
struct ProjectedRows {
  Tile basis;                 ///< z(x).
  Tile centered_predictions;  ///< The prediction, minus the center of y.
};

template <class Real = double>
ProjectedRows project_rows(const OlsFit& fit, ErrorContext context, const RowSource& X, Range rows,
                           Scratch& scratch) {
  const Tile centered = center_rows(fit, context, X, rows, scratch);
  ProjectedRows result{scratch.take(rows.size, fit.get_rank()), scratch.take(rows.size, 1)};
  TileOf<Real>& basis = result.basis;
  const double constant_entry = 1 / std::sqrt(fit.total_weight);
  // The combination that was constant may have another value in new rows.
  if (fit.has_implicit_intercept()) {
    multiply(basis, centered, fit.loadings);
    basis.col(fit.count_slopes()).array() += constant_entry;
  } else {
    multiply(writable(basis.leftCols(fit.count_slopes())), centered, fit.orthonormalizer);
    if (fit.is_centered) basis.col(fit.count_slopes()).setConstant(constant_entry);
  }
  multiply(result.centered_predictions, centered, fit.coef);
  return result;
}

/// The residuals of `rows`, whose projection is `projected`.
template <class Real = double>
Vec compute_residuals(const OlsFit& fit, const Dataset& data, Range rows, const ProjectedRows& projected,
                      Scratch& scratch) {
  const ConstTileOf<Real> y = data.Y.tile(rows, scratch);
  require_finite(data.context, "y", data.Y, rows.first, y);
  const Index last = fit.features.count;
  const TileOf<Real>& predictions = projected.centered_predictions;
  return y.col(0).array() - fit.center(last, 0) - fit.center(last, 1) - predictions.col(0).array();
}

/// Whether a row with this leverage is fitted exactly whatever its y, so that its residual is 0.
inline bool is_unit_leverage(double leverage) { return leverage > 1 - 1e-10; }

}  // namespace regress::detail
