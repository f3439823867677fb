#pragma once

#include <utility>
#include <vector>

#include "regress/linear/detail/linear_model.hpp"
#include "regress/linear/detail/sgd/training.hpp"
#include "regress/linear/sgd_options.hpp"

namespace regress {
namespace detail {

template <class Scalar>
struct SgdState : LinearState<Scalar> {
  sgd::History history = {};
  std::vector<double> loss_curve = {};
  bool converged = false;
};

}  // namespace detail

/// A linear model fitted by stochastic, minibatch or full-batch gradient descent (Bottou, 2010) on
///
///     sum_i w_i loss(x_i'coef + intercept - y_i) / sum_i w_i + alpha penalty(coef).
///
/// It stops when that cost has not decreased by `tol` for `n_iter_no_change` epochs, or else after
/// `max_iter`, and keeps the epoch of lowest cost. Divergence throws `ConvergenceError`. An epoch takes about
/// 6 x rows x columns operations.
template <class Scalar = double>
class SGDRegressor
    : public detail::LinearPredictor<"SGDRegressor", Scalar, SGDRegressorOptions, detail::SgdState<Scalar>> {
  using Fitted = detail::SgdState<Scalar>;
  using Base = detail::LinearPredictor<"SGDRegressor", Scalar, SGDRegressorOptions, Fitted>;
  friend typename Base::RegressorBase;

 public:
  SGDRegressor() = default;
  explicit SGDRegressor(SGDRegressorOptions options) : Base(std::move(options)) {}

  /// One epoch on these rows, resuming from the current coefficients and learning rate if the model is
  /// fitted.
  template <class XData = detail::BracedRows, class YData = std::vector<double>,
            class WData = detail::Weights, class Self>
  Self partial_fit(this Self&& self, const XData& X, const YData& y, const WData& sample_weight = {}) {
    const detail::ErrorContext context = Base::get_context("partial_fit");
    const detail::Input features =
        self.is_fitted() ? detail::Input(context, X, self.state().features) : detail::Input(context, "X", X);
    self.train_one_epoch(*detail::DatasetInput(context, *features, y, sample_weight));
    return std::forward<Self>(self);
  }

  /// The cost after each epoch, on that epoch's rows.
  Vector<Scalar> loss_curve() const {
    const std::vector<double>& costs = this->state("loss_curve").loss_curve;
    return Vec::Map(costs.data(), std::ssize(costs)).template cast<Scalar>();
  }

  /// The number of epochs, and of steps.
  Index n_iter() const { return std::ssize(this->state("n_iter").loss_curve); }
  Index n_steps() const { return this->state("n_steps").history.step_count; }

  /// Whether descent stopped on a plateau, and not at `max_iter`.
  bool converged() const { return this->state("converged").converged; }

  // The fields of its model file.

  static void describe_options(auto& archive, auto& options) {
    archive.field("loss", options.loss);
    archive.field("penalty", options.penalty);
    archive.field("alpha", options.alpha);
    archive.field("l1_ratio", options.l1_ratio);
    archive.field("fit_intercept", options.fit_intercept);
    archive.field("max_iter", options.max_iter);
    archive.field("tol", options.tol);
    archive.field("shuffle", options.shuffle);
    archive.field("epsilon", options.epsilon);
    archive.field("random_state", options.random_state);
    archive.field("learning_rate", options.learning_rate);
    archive.field("eta0", options.eta0);
    archive.field("power_t", options.power_t);
    archive.field("n_iter_no_change", options.n_iter_no_change);
    archive.field("batch_size", options.batch_size);
  }

  /// Includes the training history, so that `partial_fit` resumes exactly after `load`.
  static void describe_state(auto& archive, auto& state) {
    SGDRegressor::describe_coefficients(archive, state);
    archive.statistic_field("loss_curve", state.loss_curve);
    archive.field("converged", state.converged);
    archive.integer_field("n_steps", state.history.step_count);
    archive.integer_field("n_samples_seen", state.history.row_count);
    archive.statistic_field("total_weight", state.history.total_weight);
    archive.statistic_field("initial_loss", state.history.initial_cost);
  }

 private:
  static Fitted make_state(detail::sgd::TrainingResult<> result) {
    return {{{}, detail::Rounded<Scalar>(std::move(result.model.coef)), result.model.intercept},
            result.history,
            std::move(result.costs),
            result.converged};
  }

  Fitted train(const detail::Dataset& data) const {
    detail::check_options(data.context, this->options());
    return make_state(
        detail::sgd::train(data.context, detail::sgd::make_training_data(data), this->options()));
  }

  void train_one_epoch(const detail::Dataset& data) {
    detail::check_options(data.context, this->options());
    const detail::sgd::TrainingData<> training_data = detail::sgd::make_training_data(data);
    const bool is_first = !this->is_fitted();
    detail::sgd::Parameters<> initial =
        is_first ? detail::sgd::make_constant_model(data.context, training_data, this->options())
                 : detail::sgd::Parameters<>{this->state().coef.exact(), this->state().intercept};
    Fitted next = make_state(
        detail::sgd::train_one_epoch(data.context, training_data, this->options(), std::move(initial),
                                     is_first ? detail::sgd::History{} : this->state().history));
    next.features = is_first ? detail::get_features(data.X) : this->state().features;
    if (!is_first) {
      // The curve grows in place: copying it would make a long stream of calls quadratic.
      std::vector<double>& curve = this->mutable_state().loss_curve;
      curve.push_back(next.loss_curve.front());
      next.loss_curve = std::move(curve);
    }
    this->set_state(std::move(next));
  }
};

}  // namespace regress
