#pragma once

#include <span>

#include "regress/estimator/linear_predictor.hpp"
#include "regress/solvers/irls/deviance.hpp"

namespace regress::detail {

template <class Scalar>
struct GlmState : LinearState<Scalar> {
  irls::Distribution distribution = {};
  irls::LinkFunction link = {};
  Index n_iter = 0;
  bool converged = true;
};

/// Writes X coef + intercept + offset. `offset` may be empty.
template <class Scalar>
void predict_eta(ErrorContext context, const LinearState<Scalar>& fitted, const RowSource& X,
                 std::span<const double> offset, double* out) {
  predict_linear(context, X, view(fitted.coef.exact()), &fitted.intercept,
                 Tile(out, X.rows(), 1, Eigen::OuterStride<>(X.rows())));
  if (!offset.empty()) add_multiple(out, 1, offset.data(), X.rows());
}

/// Replaces the linear predictors of the rows of X by their means. Throws if one overflows.
template <class Real = double>
void apply_inverse_link(ErrorContext context, irls::LinkFunction link, const RowSource& X, Real* values) {
  constexpr double cost_per_row = 20;
  constexpr Index tile_size = 1024;
  const auto invert_tile = [&](Range rows, Scratch& /*scratch*/) {
    for (Index i = rows.first; i < rows.end(); ++i) values[i] = link.compute_mean(values[i]);
    require_finite_predictions(context, X, rows.first,
                               ConstTile(values + rows.first, rows.size, 1, Eigen::OuterStride<>(rows.size)));
  };
  parallel_tiles(X, cost_per_row, invert_tile, tile_size);
}

/// The fraction of the deviance of the mean of y that the linear predictors `eta` explain. For a constant y
/// it is 1 if they are exact and otherwise 0, like R2.
template <class Real = double>
double compute_d2(const Dataset& data, const irls::Distribution& distribution, irls::LinkFunction link,
                  const Real* eta) {
  const Vector<Real> y = materialize<Vector<Real>>(data.context, "y", data.Y);
  distribution.check_targets(data.context, "y", y.data(), y.size());
  const double deviance = irls::average_rows(data.Y, data.weights, [&](Index i, double target) {
    const double value = irls::compute_unit_deviance(distribution, link, target, eta[i]);
    if (!is_finite(2 * value)) {
      fail(data.context, "the prediction for row ", i, " is ", link.compute_mean(eta[i]),
           ", which is not a valid mean for y = ", target, " and the ", irls::get_name(distribution.family),
           " family");
    }
    return value;
  });
  Index first = 0;
  while (data.weights[first] == 0) ++first;
  const double mean = y[first] + irls::average_rows(data.Y, data.weights,
                                                    [&](Index, double target) { return target - y[first]; });
  const double null_deviance = irls::average_rows(data.Y, data.weights, [&](Index, double target) {
    return target == mean ? 0 : distribution.compute_unit_deviance(target, mean);
  });
  if (null_deviance == 0) return deviance == 0 ? 1 : 0;
  if (!is_finite(null_deviance))
    fail(data.context, "the deviance of the mean of y, ", mean, ", is not finite");
  return 1 - deviance / null_deviance;
}

}  // namespace regress::detail
