#pragma once

#include <algorithm>
#include <utility>
#include <vector>

#include "regress/data/tile_loops.hpp"
#include "regress/linear/detail/sgd/descent.hpp"
#include "regress/linear/detail/sgd/refinement.hpp"
#include "regress/solvers/plateau.hpp"
#include "regress/statistics/samples.hpp"

namespace regress::detail::sgd {

template <class Real = double>
struct TrainingResult {
  Parameters<Real> model = {};
  History history = {};
  std::vector<double> costs = {};  ///< After each epoch.
  bool converged = false;
};

/// X in CSR format, if a step on its entries costs much less than one on a dense row.
template <class Real = double>
std::optional<sparse::CompressedMatrix<Real>> find_sparse_rows(const RowSource& X) {
  if (X.sparse() == nullptr || X.cols() < 64) return std::nullopt;
  const sparse::CompressedMatrix<Real>& entries = X.sparse()->get_entries();
  if (entries.size() / X.rows() > X.cols() / 16) return std::nullopt;
  return entries.is_row_major ? entries : entries.switch_storage_order();
}

template <class Real = double>
TrainingData<Real> make_training_data(const Dataset& data) {
  if (data.X.sparse() != nullptr) {
    require_finite(data.context, "X", data.X);
  } else {
    parallel_tiles(data.X, static_cast<double>(data.X.cols()), [&](Range rows, Scratch& scratch) {
      require_finite(data.context, "X", data.X, rows.first, data.X.tile(rows, scratch));
    });
  }
  return {data.X, materialize<Vector<Real>>(data.context, "y", data.Y), make_weight_vector(data),
          find_sparse_rows<Real>(data.X)};
}

/// The initial model predicts the mean target, so that an offset in y costs no steps.
template <class Real>
Parameters<Real> make_constant_model(ErrorContext context, const TrainingData<Real>& data,
                                     const SGDRegressorOptions& options) {
  return {Vector<Real>::Zero(data.X.cols()),
          options.fit_intercept ? compute_target_mean_variance(context, data.y, data.weights).mean() : 0};
}

[[noreturn]] inline void fail_diverged(ErrorContext context, const SGDRegressorOptions& options,
                                       double from_cost, double to_cost) {
  fail<ConvergenceError>(context, "gradient descent diverged: the cost went from ", from_cost, " to ",
                         to_cost, ". The learning rate (eta0 = ", options.eta0,
                         ") is too large for the scale of X; lower it, or try scaling the columns with "
                         "StandardScaler");
}

/// Throws if the cost is far above what gradient noise explains.
inline void check_divergence(ErrorContext context, const SGDRegressorOptions& options, double initial_cost,
                             double cost) {
  if (!is_finite(initial_cost)) fail(context, "the loss overflows; scale y down");
  if (!is_finite(cost) || cost > 1e6 * initial_cost) fail_diverged(context, options, initial_cost, cost);
}

/// A plateau also occurs far from the minimum, if the steps are too small for the units of the data. Replaces
/// the model by the minimizer, unless its `cost` is already within 1% of the minimum.
template <class Real>
void refine_result(ErrorContext context, const TrainingData<Real>& data, const SGDRegressorOptions& options,
                   double cost, double initial_cost, TrainingResult<Real>& result) {
  using Solver = Refinement<Real>;
  const double resolution = 1e-13 * initial_cost;
  auto minimum = Solver(context, data, options).minimize(result.model, resolution);
  if (!minimum) {
    fail<ConvergenceError>(context, "the cost was still decreasing after ", result.costs.size(),
                           " epochs and ", Solver::max_iterations,
                           " L-BFGS iterations; X is too ill-conditioned for alpha = ", options.alpha,
                           ", so increase alpha or remove nearly dependent columns");
  }
  result.converged = true;
  if (cost - minimum->cost <= std::max(0.01 * minimum->cost_scale, resolution)) return;
  result.model = std::move(minimum->model);
  result.costs.back() = minimum->cost;
}

/// Descends until the cost reaches a plateau, or for `max_iter` epochs.
template <class Real>
TrainingResult<Real> train(ErrorContext context, const TrainingData<Real>& data,
                           const SGDRegressorOptions& options) {
  Descent<Real> descent(options, data, make_constant_model(context, data, options), {});
  const double initial_cost = descent.get_cost();
  // For a small target every model has a small cost, so `tol` scales with the cost of the constant model.
  Plateau plateau(options.tol.value_or(0) * std::min(1.0, 2 * initial_cost));
  ProgressReporter progress(context, options.progress, options.max_iter);
  const bool is_monotone = descent.is_full_batch() && Objective(options).is_smooth();
  TrainingResult<Real> result;
  while (std::ssize(result.costs) < options.max_iter && !result.converged) {
    descent.run_epoch();
    check_divergence(context, options, initial_cost, descent.get_cost());
    result.costs.push_back(descent.get_cost());
    if (plateau.record(descent.get_cost()) || is_monotone) result.model = descent.model();
    if (options.tol && plateau.length() >= options.n_iter_no_change) {
      result.converged = !descent.reduce_learning_rate();
      plateau.restart();
    }
    progress.advance();
  }

  // Exact steps of a stable size never raise a smooth cost. Stochastic steps do, but not to many times its
  // initial value.
  const double min_cost = *std::min_element(result.costs.begin(), result.costs.end());
  if (is_monotone && descent.get_cost() > std::min(min_cost, initial_cost) + 1e-9 * initial_cost) {
    fail_diverged(context, options, std::min(min_cost, initial_cost), descent.get_cost());
  }
  if (min_cost > 4 * initial_cost) fail_diverged(context, options, initial_cost, descent.get_cost());
  // A `max_iter` below the default is a request for early stopping.
  if (result.converged || (options.tol && options.max_iter >= SGDRegressorOptions{}.max_iter)) {
    refine_result(context, data, options, is_monotone ? descent.get_cost() : min_cost, initial_cost, result);
  }
  progress.finish();
  result.history = descent.history();
  result.history.initial_cost = initial_cost;
  return result;
}

/// One epoch from `initial`.
template <class Real>
TrainingResult<Real> train_one_epoch(ErrorContext context, const TrainingData<Real>& data,
                                     const SGDRegressorOptions& options, Parameters<Real> initial,
                                     History history) {
  Descent<Real> descent(options, data, std::move(initial), history);
  // The constant model can fit a few rows exactly, so the scale of the cost is at least that of predicting
  // zero.
  const double zero_cost =
      evaluate_objective(Objective(options), data, {Vector<Real>::Zero(data.X.cols())}, false).cost;
  const double initial_cost =
      std::max(history.initial_cost > 0 ? history.initial_cost : descent.get_cost(), zero_cost);
  descent.run_epoch();
  check_divergence(context, options, initial_cost, descent.get_cost());
  TrainingResult<Real> result{descent.model(), descent.history(), {descent.get_cost()}};
  result.history.initial_cost = initial_cost;
  return result;
}

}  // namespace regress::detail::sgd
