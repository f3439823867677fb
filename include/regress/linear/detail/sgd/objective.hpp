#pragma once

#include <algorithm>
#include <cmath>
#include <optional>

#include "regress/data/sparse/compressed_matrix.hpp"
#include "regress/data/tile_loops.hpp"
#include "regress/linear/sgd_options.hpp"
#include "regress/numeric/products.hpp"

namespace regress::detail::sgd {

/// A linear model, or a gradient in its parameters.
template <class Real = double>
struct Parameters {
  Vector<Real> coef = {};
  double intercept = 0;
};

/// `y` and `weights` have one entry per row of `X`.
template <class Real = double>
struct TrainingData {
  const RowSource& X;
  Vector<Real> y;
  Vector<Real> weights;
  std::optional<sparse::CompressedMatrix<Real>> entries = {};  ///< X in CSR format, if it is wide and sparse.
};

template <class Real = double>
struct Evaluation {
  double cost = 0;
  Parameters<Real> gradient = {};  ///< Of the mean loss, without the penalty.
};

/// The weighted mean loss, plus l1 |coef|_1 + l2 |coef|^2 / 2.
struct Objective {
  Loss loss;
  double epsilon;
  double l1 = 0;
  double l2 = 0;

  explicit Objective(const SGDRegressorOptions& options) : loss(options.loss), epsilon(options.epsilon) {
    if (options.penalty == Penalty::none) return;
    l1 = options.penalty == Penalty::l1 ? options.alpha : 0;
    if (options.penalty == Penalty::elasticnet) l1 = options.alpha * options.l1_ratio;
    l2 = options.alpha - l1;
  }

  bool is_smooth() const { return loss != Loss::epsilon_insensitive; }

  /// `error` is the prediction minus the target.
  double compute_loss(double error) const {
    const double excess = std::max(std::abs(error) - epsilon, 0.0);
    if (loss == Loss::epsilon_insensitive) return excess;
    if (loss == Loss::squared_epsilon_insensitive) return excess * excess;
    if (loss == Loss::huber && excess > 0) return epsilon * (excess + epsilon / 2);
    return error * error / 2;
  }

  /// The derivative of `compute_loss`.
  double compute_derivative(double error) const {
    if (loss == Loss::squared_error) return error;
    const double clipped = std::clamp(error, -epsilon, epsilon);
    if (loss == Loss::huber) return clipped;
    if (loss == Loss::squared_epsilon_insensitive) return 2 * (error - clipped);
    return error == clipped ? 0 : std::copysign(1.0, error);
  }
};

/// The objective at `model`, and optionally its gradient, in one parallel pass over the rows.
template <class Real>
Evaluation<Real> evaluate_objective(const Objective& objective, const TrainingData<Real>& data,
                                    const Parameters<Real>& model, bool needs_gradient) {
  const double scale = 1 / data.weights.sum();
  const bool needs_X = needs_gradient || !model.coef.isZero(0);
  // Replaces the products X coef in `values` by the derivatives of the weighted losses.
  const auto add_losses = [&](Evaluation<Real>& sum, Range range, TileOf<Real> values) {
    for (Index i = 0; i < range.size; ++i) {
      const double weight = scale * data.weights[range.first + i];
      const double error = weight > 0 ? values(i, 0) + (model.intercept - data.y[range.first + i]) : 0;
      sum.cost += weight * objective.compute_loss(error);
      values(i, 0) = weight * objective.compute_derivative(error);
    }
    sum.gradient.intercept += values.sum();
  };
  const auto add = [&](Evaluation<Real>& sum, Range range, Scratch& scratch) {
    TileOf<Real> values = scratch.take(range.size, 1);
    const ConstTile X = needs_X ? data.X.tile(range, scratch) : view(values.leftCols(0));
    multiply(values, X, model.coef.head(X.cols()));
    add_losses(sum, range, values);
    if (needs_gradient) add_cross_product(writable(sum.gradient.coef), X, view(values));
  };
  const auto merge = [](Evaluation<Real>& sum, const Evaluation<Real>& part) {
    sum.cost += part.cost;
    sum.gradient.coef += part.gradient.coef;
    sum.gradient.intercept += part.gradient.intercept;
  };
  Evaluation<Real> total{.gradient = {Vector<Real>::Zero(model.coef.size())}};
  if (data.entries) {
    Vector<Real> values = data.entries->multiply(model.coef.data());
    add_losses(total, {0, values.size()}, writable(values));
    if (needs_gradient) total.gradient.coef = data.entries->multiply_transposed(values.data());
  } else {
    total = reduce_tiles(data.X, static_cast<double>(data.X.cols()), total, add, merge);
  }
  total.cost += objective.l1 * model.coef.template lpNorm<1>() + objective.l2 * model.coef.squaredNorm() / 2;
  return total;
}

}  // namespace regress::detail::sgd
