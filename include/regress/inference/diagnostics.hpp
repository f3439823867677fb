#pragma once

#include <algorithm>
#include <cmath>
#include <limits>
#include <optional>
#include <vector>

#include "regress/data/tile_loops.hpp"
#include "regress/inference/ols.hpp"
#include "regress/solvers/offset_source.hpp"

namespace regress {

struct TestResult {
  double statistic = detail::undefined;
  double pvalue = detail::undefined;
};

/// Tests of the assumptions of a fit. All but `residuals` use each residual times the square root of its
/// precision weight. A statistic that the data does not determine is NaN.
struct Diagnostics {
  // One entry for each row.
  Vec residuals;               ///< y minus the prediction.
  Vec standardized_residuals;  ///< Over their standard errors.
  Vec studentized_residuals;   ///< Likewise, with sigma from the fit without that row.
  Vec leverage;                ///< How much the row's y moves its own prediction.
  Vec cooks_distance;          ///< How far all predictions move without the row.

  Vec vif;  ///< For each column of X, how much the others inflate its variance. Infinite if it is aliased.
  double durbin_watson = detail::undefined;  ///< Near 2 if neighboring residuals are uncorrelated.
  TestResult breusch_pagan;                  ///< Against a variance that depends on X, in Koenker's form.
  TestResult jarque_bera;                    ///< Against residuals that are not normal.
};

namespace detail {

/// Sigma of the fit without one observation of `row`, or NaN if that fit is exact.
template <class OlsFit>
double refit_sigma_without(const OlsFit& fit, const Dataset& data, Index row) {
  Vec weights = fit.is_weighted ? fit.weights : Vec(Vec::Ones(fit.row_count));
  weights[row] = std::max(weights[row] - fit.get_precision(row), 0.0);
  const OlsFit refit =
      fit_least_squares({data.context, data.X, data.Y, {weights.data()}},
                        {.fit_intercept = fit.options.fit_intercept, .weights = fit.options.weights});
  return refit.has_residuals() ? refit.get_sigma() : undefined;
}

template <class Real = double>
void compute_influence(const OlsFit& fit, const Dataset& data, const Vec& scaled, Diagnostics& result) {
  result.standardized_residuals = Vec::Constant(fit.row_count, undefined);
  result.studentized_residuals = result.cooks_distance = result.standardized_residuals;
  const double df = fit.get_residual_df();
  const double tolerance = 1e-6 + 4 * fit.residual_noise / fit.residual_norm;
  for (Index i = 0; fit.has_residuals() && i < fit.row_count; ++i) {
    const double h = result.leverage[i];
    if (fit.get_frequency(i) == 0 || is_unit_leverage(h)) continue;
    const double r = scaled[i] / std::sqrt(1 - h);
    result.standardized_residuals[i] = r;
    if (df > 1) {
      // The update cancels if this row holds nearly all of the residual sum of squares.
      const bool cancels = std::abs(df - r * r) <= tolerance * df && r * r > df / 2;
      result.studentized_residuals[i] = cancels ? r * (fit.get_sigma() / refit_sigma_without(fit, data, i))
                                                : r * std::sqrt((df - 1) / (df - r * r));
    }
    result.cooks_distance[i] = r * r * h / ((1 - h) * static_cast<double>(fit.get_rank()));
  }
}

template <class Real = double>
double compute_durbin_watson(const OlsFit& fit, const Vec& scaled) {
  double difference_squares = 0;
  for (Index i = 0, previous = -1; i < fit.row_count; ++i) {
    if (fit.get_frequency(i) == 0) continue;
    if (previous >= 0) difference_squares += std::pow(scaled[i] - scaled[previous], 2);
    previous = i;
  }
  return difference_squares / fit.get_residual_df();  // The divisor is the sum of squares of `scaled`.
}

template <class Real = double>
TestResult compute_jarque_bera(const Vector<Real>& scaled, const Vector<Real>& counts,
                               double relative_noise) {
  const double nobs = counts.sum();
  const Eigen::ArrayX<Real> deviations = scaled.array() - scaled.dot(counts) / nobs;
  const Eigen::ArrayX<Real> squares = deviations.square() * counts.array() / nobs;
  const double variance = squares.sum();
  if (variance <= relative_noise * relative_noise) return {};
  const double skew = (squares * deviations).sum() / std::pow(variance, 1.5);
  const double excess = (squares * deviations.square()).sum() / (variance * variance) - 3;
  const double statistic = nobs / 6 * (skew * skew + excess * excess / 4);
  return {statistic, compute_chi_squared_tail(statistic, 2)};
}

template <class Real = double>
TestResult compute_breusch_pagan(const Dataset& data, const Vector<Real>& scaled, const Vector<Real>& counts,
                                 double relative_noise) {
  const Vector<Real> squares = scaled.cwiseAbs2();
  const TileSource target(view(squares));
  const OlsFit fit = fit_least_squares({data.context, data.X, target, {counts.data()}},
                                       {.weights = regress::Weights::frequency});
  if (fit.count_slopes() == 0) return {};
  // Squares that differ only by rounding show no change of variance, whatever the R2 of that rounding.
  const double total = std::hypot(fit.explained_norm, fit.residual_norm);
  const double statistic = total < 2 * relative_noise * std::sqrt(fit.nobs)
                               ? 0
                               : fit.nobs * std::pow(fit.explained_norm / total, 2);
  return {statistic, compute_chi_squared_tail(statistic, static_cast<double>(fit.count_slopes()))};
}

template <class Real = double>
Vec compute_variance_inflation(const OlsFit& fit) {
  const Vector<Real>& column_norms = fit.column_norms;
  Vector<Real> vif = (column_norms.asDiagonal() * fit.orthonormalizer).rowwise().squaredNorm();
  for (double& value : vif) {
    if (value == 0) value = std::numeric_limits<double>::infinity();
  }
  return vif;
}

template <class Real = double>
Diagnostics compute_diagnostics(const OlsFit& fit, const Dataset& data) {
  if (fit.has_fixed_effects())
    fail(data.context,
         "absorbed fixed effects provide no leverages; include the factors as terms, as in C(firm)");
  if (fit.is_weighted && fit.weights.size() == 0)
    fail(data.context, "the result was loaded from a file, which does not hold the weights; call ols again");
  if (data.X.rows() != fit.row_count) {
    fail(data.context, "X is ", format_shape(data.X), " but the fit had ", fit.row_count,
         " rows; pass the data given to ols");
  }
  Diagnostics result;
  Vector<Real> counts(fit.row_count);
  Vector<Real> scaled(fit.row_count);
  Vector<Real>& residuals = result.residuals;
  residuals.resize(fit.row_count);
  result.leverage.resize(fit.row_count);
  parallel_tiles(data.X, static_cast<double>(fit.orthonormalizer.size()), [&](Range rows, Scratch& scratch) {
    const ProjectedRows projected = project_rows(fit, data.context, data.X, rows, scratch);
    const TileOf<Real>& basis = projected.basis;
    residuals.segment(rows.first, rows.size) = compute_residuals(fit, data, rows, projected, scratch);
    for (Index i = 0, row = rows.first; i < rows.size; ++i, ++row) {
      const double sqrt_precision = std::sqrt(fit.get_precision(row));
      counts[row] = fit.get_frequency(row);
      scaled[row] = sqrt_precision * residuals[row];
      result.leverage[row] = std::min((sqrt_precision * basis.row(i)).squaredNorm(), 1.0);
    }
  });

  const double norm = scaled.cwiseProduct(counts.cwiseSqrt()).stableNorm();
  if (fit.has_residuals() &&
      std::abs(norm - fit.residual_norm) > 1e-3 * std::hypot(fit.residual_norm, fit.explained_norm)) {
    fail(data.context, "the residuals of X and y have norm ", norm, " but those of the fit had ",
         fit.residual_norm, "; pass the data given to ols");
  }

  if (fit.has_residuals()) scaled /= fit.get_sigma();
  compute_influence(fit, data, scaled, result);
  result.vif = compute_variance_inflation(fit);
  if (fit.has_residuals()) {
    const double relative_noise = 1e-10 + fit.residual_noise / fit.residual_norm;
    result.durbin_watson = compute_durbin_watson(fit, scaled);
    result.breusch_pagan = compute_breusch_pagan(data, scaled, counts, relative_noise);
    result.jarque_bera = compute_jarque_bera(scaled, counts, relative_noise);
  }
  return result;
}

}  // namespace detail

/// Diagnoses a fit on the `X` and `y` that were given to `ols`; `result` remembers the weights. It takes time
/// in proportion to rows x columns^2, and memory for a few vectors.
template <class XData = detail::BracedRows, class YData = std::vector<double>>
Diagnostics diagnostics(const OlsResult& result, const XData& X, const YData& y) {
  const detail::ErrorContext context{"diagnostics"};
  const detail::OlsFit& fit = result.state();
  if (fit.terms) fail(context, "the fit has a formula; call diagnostics(result, table)");
  const detail::Input features(context, X, fit.features);
  return detail::compute_diagnostics(fit, *detail::DatasetInput(context, *features, y, detail::Weights{}));
}

/// The same for a fit of a formula to `table`. The vectors have an entry for each row that has no missing
/// value.
template <std::same_as<Table> TableType>
Diagnostics diagnostics(const OlsResult& result, const TableType& table) {
  const detail::ErrorContext context{"diagnostics"};
  const detail::OlsFit& fit = result.state();
  if (!fit.terms) fail(context, "the fit has no formula; call diagnostics(result, X, y)");
  const detail::ModelFrame frame = fit.terms->evaluate(context, table, detail::Response::included);
  std::optional<detail::OffsetSource<>> shifted_y;
  if (frame.offset.size() > 0)
    shifted_y.emplace(*frame.y,
                      std::span(frame.offset.data(), static_cast<std::size_t>(frame.offset.size())));
  return detail::compute_diagnostics(fit, {context, *frame.X, shifted_y ? *shifted_y : *frame.y});
}

}  // namespace regress
