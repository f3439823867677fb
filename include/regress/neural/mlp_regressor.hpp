#pragma once

#include <algorithm>
#include <string_view>
#include <utility>
#include <vector>

#include "regress/estimator/regressor_base.hpp"
#include "regress/neural/detail/training.hpp"
#include "regress/neural/mlp_options.hpp"

namespace regress {
namespace detail {

struct MlpState {
  Features features = {};
  Network network = {};
  std::vector<double> loss_curve = {};
  std::vector<double> validation_scores = {};
  bool converged = true;
};

}  // namespace detail

/// A multi-layer perceptron: dense hidden layers and one linear output. Adam (Kingma and Ba, 2015) descends,
/// batch by batch,
///
///     (sum_i w_i (f(x_i) - y_i)^2 + alpha |coefs|^2) / (2 x rows in the batch x mean weight).
///
/// Unless `standardize` is off, X and y have mean 0 and variance 1 there.
///
/// Training stops when the loss, or with `early_stopping` the held-out R2, has not improved by `tol` for more
/// than `n_iter_no_change` epochs, or else after `max_iter`. The loss is not convex and nothing certifies the
/// result, so neither is an error. An epoch takes about 6 x rows x coefficients operations.
template <class Scalar = double>
class MLPRegressor
    : public detail::RegressorBase<"MLPRegressor", Scalar, MLPRegressorOptions, detail::MlpState> {
  using Base = detail::RegressorBase<"MLPRegressor", Scalar, MLPRegressorOptions, detail::MlpState>;
  friend Base;

 public:
  MLPRegressor() = default;
  explicit MLPRegressor(MLPRegressorOptions options) : Base(std::move(options)) {}

  /// The weights of each layer, inputs x outputs.
  std::vector<Matrix<Scalar>> coefs() const {
    std::vector<Matrix<Scalar>> all;
    for (const auto& layer : layers("coefs")) all.emplace_back(layer.coef.template cast<Scalar>());
    return all;
  }

  std::vector<Vector<Scalar>> intercepts() const {
    std::vector<Vector<Scalar>> all;
    for (const auto& layer : layers("intercepts")) all.emplace_back(layer.intercept.template cast<Scalar>());
    return all;
  }

  /// The number of layers, with the input and the output.
  Index n_layers() const { return std::ssize(layers("n_layers")) + 1; }

  /// The mean loss of the batches of each epoch.
  Vector<Scalar> loss_curve() const { return as_vector(this->state("loss_curve").loss_curve); }

  /// The held-out R2 after each epoch. It is empty without `early_stopping`.
  Vector<Scalar> validation_scores() const {
    return as_vector(this->state("validation_scores").validation_scores);
  }

  /// The number of epochs.
  Index n_iter() const { return std::ssize(this->state("n_iter").loss_curve); }

  /// Whether training stopped on a plateau, and not at `max_iter`.
  bool converged() const { return this->state("converged").converged; }

  // The fields of its model file.

  static void describe_options(auto& archive, auto& options) {
    archive.field("hidden_layer_sizes", options.hidden_layer_sizes);
    archive.field("activation", options.activation);
    archive.field("alpha", options.alpha);
    archive.field("batch_size", options.batch_size);
    archive.field("learning_rate_init", options.learning_rate_init);
    archive.field("max_iter", options.max_iter);
    archive.field("shuffle", options.shuffle);
    archive.field("random_state", options.random_state);
    archive.field("tol", options.tol);
    archive.field("early_stopping", options.early_stopping);
    archive.field("validation_fraction", options.validation_fraction);
    archive.field("beta_1", options.beta_1);
    archive.field("beta_2", options.beta_2);
    archive.field("epsilon", options.epsilon);
    archive.field("n_iter_no_change", options.n_iter_no_change);
    archive.field("standardize", options.standardize);
  }

  static void describe_state(auto& archive, auto& state) {
    archive.field("activation", state.network.activation);
    Index units = state.features.count;
    archive.custom_field("layers", [&] {
      archive.for_each_entry(state.network.layers, [&](auto& layer, Index) {
        archive.object([&] {
          archive.field("coef", layer.coef);
          archive.require_size("coef", layer.coef.rows(), units);
          units = layer.coef.cols();
          archive.require(units >= 1 && units <= detail::max_layer_units, "coef", " has ", units,
                          " columns but must have from 1 to ", detail::max_layer_units);
          archive.field("intercept", layer.intercept, units);
        });
      });
    });
    archive.require(!state.network.layers.empty() && units == 1, "layers",
                    " must end in a layer with one output");
    archive.statistic_field("loss_curve", state.loss_curve);
    archive.statistic_field("validation_scores", state.validation_scores);
    archive.field("converged", state.converged);
  }

 private:
  const std::vector<detail::Layer>& layers(std::string_view method) const {
    return this->state(method).network.layers;
  }

  static Vector<Scalar> as_vector(const std::vector<double>& values) {
    return Vec::Map(values.data(), std::ssize(values)).template cast<Scalar>();
  }

  detail::MlpState train(const detail::Dataset& data) const {
    const MLPRegressorOptions& options = this->options();
    detail::check_options(data.context, options, data.X.cols());
    detail::TrainedNetwork trained =
        options.standardize ? detail::train_standardized(data, options)
                            : detail::train_network(data.context, detail::read_samples(data), options);
    return {.network = std::move(trained.network),
            .loss_curve = std::move(trained.loss_curve),
            .validation_scores = std::move(trained.validation_scores),
            .converged = trained.converged};
  }

  static void predict_rows(const detail::MlpState& state, detail::ErrorContext context,
                           const detail::RowSource& X, double* out) {
    detail::evaluate_rows(state.network, context, X, out);
  }

  static double predict_row(const detail::MlpState& state, const auto& row) {
    return detail::evaluate_row(state.network, row);
  }
};

}  // namespace regress
