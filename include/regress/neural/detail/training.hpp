#pragma once

#include <algorithm>
#include <cmath>
#include <numeric>
#include <span>
#include <utility>
#include <vector>

#include "regress/core/random.hpp"
#include "regress/neural/detail/adam.hpp"
#include "regress/neural/mlp_options.hpp"
#include "regress/solvers/plateau.hpp"
#include "regress/statistics/r2.hpp"

// Random numbers are drawn in scikit-learn's order, so that a seed gives its weights, split and batches.
namespace regress::detail {

struct TrainedNetwork {
  Network network = {};
  std::vector<double> loss_curve = {};
  std::vector<double> validation_scores = {};
  bool converged = true;
};

/// Uniform weights of the variance that keeps signals and gradients at one size (Glorot and Bengio, 2010).
template <class Real = double>
Network random_network(Index inputs, Indices units, Activation activation, Random& random) {
  Network network{activation};
  units.push_back(1);
  for (const Index outputs : units) {
    const double bound =
        std::sqrt((activation == Activation::logistic ? 2 : 6) / static_cast<double>(inputs + outputs));
    Matrix<Real> coef(inputs, outputs);
    Vector<Real> intercept(outputs);
    for (Index i = 0; i < inputs; ++i) {
      for (Index j = 0; j < outputs; ++j) coef(i, j) = bound * (2 * random.uniform() - 1);
    }
    for (double& value : intercept) value = bound * (2 * random.uniform() - 1);
    network.layers.push_back({std::move(coef), std::move(intercept)});
    inputs = outputs;
  }
  return network;
}

/// Moves a random `fraction` of the samples to the result.
template <class Real = double>
Samples hold_out(ErrorContext context, Samples& samples, double fraction, Random& random) {
  const auto count = static_cast<Index>(std::ceil(fraction * static_cast<double>(samples.size())));
  if (count < 2 || count >= samples.size()) {
    fail(context, "validation_fraction is ", fraction, ", which holds out ", count, " of ", samples.size(),
         " rows; early_stopping needs at least 2 to validate on and 1 to train on");
  }
  const Indices order = random.permutation(samples.size());
  Samples held = take_samples(samples, {order.begin(), order.begin() + count});
  samples = take_samples(samples, {order.begin() + count, order.end()});
  return held;
}

template <class Real = double>
double validation_score(ErrorContext context, const Network& network, const Samples& held) {
  const Mat X = held.X.transpose();
  Vec prediction(held.size());
  evaluate_rows(network, context, TileSource(view(X)), prediction.data());
  return compute_r2(context, TileSource(view(held.y)), TileSource(view(prediction)), held.weights.data());
}

/// Minibatch Adam from random weights, until the loss or the validation score reaches a plateau.
template <class Real = double>
TrainedNetwork train_network(ErrorContext context, Samples samples, const MLPRegressorOptions& options) {
  Random random(options.random_state);
  Network network = random_network(samples.X.rows(), options.hidden_layer_sizes, options.activation, random);
  const Samples held =
      options.early_stopping ? hold_out(context, samples, options.validation_fraction, random) : Samples{};
  const Range all{0, samples.size()};
  const Index batch_size = options.batch_size == 0 ? all.size : std::min(options.batch_size, all.size);
  const double mean_weight = samples.weights.mean();
  Indices order(static_cast<std::size_t>(all.size));
  std::iota(order.begin(), order.end(), Index{0});

  Backpropagation backpropagation(network);
  Adam adam({options.learning_rate_init, options.beta_1, options.beta_2, options.epsilon}, network);
  Plateau plateau(options.tol);
  ProgressReporter progress(context, options.progress, options.max_iter);
  TrainedNetwork trained{.converged = false};
  for (Index epoch = 1; epoch <= options.max_iter && !trained.converged; ++epoch) {
    if (options.shuffle) random.shuffle(order);
    double loss = 0;
    for (Index k = 0; k < all.chunk_count(batch_size); ++k) {
      const Range batch = all.chunk(k, batch_size);
      const auto rows = static_cast<double>(batch.size);
      loss += rows / static_cast<double>(all.size) *
              backpropagation.loss(network, samples, {order.data() + batch.first, order.data() + batch.end()},
                                   options.alpha, rows * mean_weight);
      adam.step(network, backpropagation.gradient());
    }
    if (!is_finite(loss)) {
      fail<ConvergenceError>(context, "the loss is ", non_finite_name(loss), " in epoch ", epoch,
                             "; try scaling the columns with StandardScaler, or a learning_rate_init below ",
                             options.learning_rate_init);
    }
    trained.loss_curve.push_back(loss);
    if (options.early_stopping) {
      trained.validation_scores.push_back(validation_score(context, network, held));
      if (plateau.record(-trained.validation_scores.back())) trained.network = network;
    } else {
      plateau.record(loss);
    }
    trained.converged = plateau.length() > options.n_iter_no_change;
    progress.advance();
  }
  progress.finish();
  if (trained.network.layers.empty()) trained.network = std::move(network);
  return trained;
}

/// Trains on standardised columns and target, and gives the network and its losses in the data's own units.
template <class Real = double>
TrainedNetwork train_standardized(const Dataset& data, const MLPRegressorOptions& options) {
  Samples samples = read_samples(data);
  Vector<Real> means(data.X.cols());
  Vector<Real> scales(data.X.cols());
  for (Index j = 0;
       const MeanVariance& column : compute_column_mean_variances(data.context, "X", data.X, data.weights)) {
    means[j] = column.mean();
    scales[j++] = column.scale();
  }
  const MeanVariance target = compute_target_mean_variance(data.context, samples.y, samples.weights);
  Matrix<Real>& X = samples.X;
  Vector<Real>& y = samples.y;
  X = (X.colwise() - means).array().colwise() / scales.array();
  y = (y.array() - target.mean()) / target.scale();
  TrainedNetwork trained = train_network(data.context, std::move(samples), options);

  Layer& first = trained.network.layers.front();
  Matrix<Real>& first_coef = first.coef;
  first_coef.array().colwise() /= scales.array();
  first.intercept -= first_coef.transpose() * means;
  const double deviation = target.variance().sqrt();
  Layer& last = trained.network.layers.back();
  last.coef *= Real{deviation};
  last.intercept[0] = last.intercept[0] * deviation + target.mean();
  for (double& loss : trained.loss_curve) loss *= deviation * deviation;
  return trained;
}

}  // namespace regress::detail
