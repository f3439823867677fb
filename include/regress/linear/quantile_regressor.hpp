#pragma once

#include "regress/linear/detail/linear_model.hpp"
#include "regress/solvers/quantile/quantile.hpp"

namespace regress {

struct QuantileRegressorOptions {
  double quantile = 0.5;  ///< Strictly between 0 and 1.
  double alpha = 1;       ///< The strength of the L1 penalty; 0 gives ordinary quantile regression.
  bool fit_intercept = true;
};

namespace detail {

template <class Scalar>
struct QuantileState : LinearState<Scalar> {
  Index n_iter = 0;
};

}  // namespace detail

/// A linear model of a conditional quantile q (Koenker and Bassett 1978). With the residuals r, it minimizes
///
///     sum_i w_i max(q r_i, (q - 1) r_i) / sum_i w_i + alpha |b|_1.
///
/// The simplex method finds an exact optimum, which passes through at least as many rows as it has nonzero
/// coefficients. On tall data it works on a small subset of the rows, and reads all of them about ten times.
template <class Scalar = double>
class QuantileRegressor
    : public detail::LinearPredictor<"QuantileRegressor", Scalar, QuantileRegressorOptions,
                                     detail::QuantileState<Scalar>> {
 public:
  using State = detail::QuantileState<Scalar>;

  QuantileRegressor() = default;
  explicit QuantileRegressor(QuantileRegressorOptions options)
      : QuantileRegressor::LinearPredictor(options) {}

  /// The number of simplex pivots.
  Index n_iter() const { return this->state("n_iter").n_iter; }

  State train(const detail::Dataset& data) const {
    const QuantileRegressorOptions& options = this->options();
    detail::require_option(data.context, "quantile", options.quantile,
                           options.quantile > 0 && options.quantile < 1, "strictly between 0 and 1");
    detail::require_non_negative(data.context, "alpha", options.alpha);
    const detail::Solution solution =
        detail::solve_quantile(data, options.quantile, options.alpha, options.fit_intercept);
    return {detail::make_linear_state<Scalar>(solution, 0), solution.get_convergence(0).iterations};
  }

  // The fields of its model file.

  static void describe_options(auto& archive, auto& options) {
    archive.field("quantile", options.quantile);
    archive.field("alpha", options.alpha);
    archive.field("fit_intercept", options.fit_intercept);
  }

  static void describe_state(auto& archive, auto& state) {
    QuantileRegressor::describe_coefficients(archive, state);
    archive.integer_field("n_iter", state.n_iter);
  }
};

}  // namespace regress
