#pragma once

#include <algorithm>
#include <cstddef>
#include <span>
#include <vector>

#include "regress/neural/detail/network.hpp"
#include "regress/statistics/samples.hpp"

namespace regress::detail {

/// Layers of the same shapes as those of `network`, all zero.
template <class Real = double>
std::vector<Layer> zero_layers(const Network& network) {
  std::vector<Layer> zeros;
  for (const Layer& layer : network.layers) {
    zeros.push_back({Matrix<Real>::Zero(layer.coef.rows(), layer.coef.cols()),
                     Vector<Real>::Zero(layer.intercept.size())});
  }
  return zeros;
}

/// The loss of a batch of samples and its gradient:
///
///     (sum_i w_i (f(x_i) - y_i)^2 + alpha sum_layers |coef|^2) / (2 total_weight).
template <class Real = double>
class Backpropagation {
 public:
  explicit Backpropagation(const Network& network) : parts_(most_parts) {
    parts_.front().gradient = zero_layers(network);
  }

  /// The gradient of the last loss computed.
  const std::vector<Layer>& gradient() const { return parts_.front().gradient; }

  double loss(const Network& network, const Samples& samples, std::span<const Index> batch, double alpha,
              double total_weight) {
    const Range all{0, std::ssize(batch)};
    const double work = parameter_count(network) * static_cast<double>(all.size);
    // Threads meet after every batch, which on a busy machine costs more than a small batch does.
    const Index requested_count =
        should_parallelize(work / 20) ? std::clamp<Index>(all.size / 128 * 2, 1, most_parts) : 1;
    const Index length = (all.chunk_count(requested_count) + 7) / 8 * 8;
    parallel_for(all.chunk_count(length), true, [&](Index k) {
      Part& part = parts_.data()[k];
      part.clear(network);
      for_each_chunk(all.chunk(k, length), piece_rows, part.scratch, [&](Range rows, Scratch&) {
        part.add(network, samples, batch.data() + rows.first, rows.size, 1 / total_weight);
      });
    });

    Part& total = parts_.front();
    for (Index k = 1; k < all.chunk_count(length); ++k) total.merge(parts_.data()[k]);
    for (std::size_t l = 0; l < network.layers.size(); ++l) {
      const Matrix<Real>& coef = network.layers[l].coef;
      total.gradient[l].coef += alpha / total_weight * coef;
      total.loss += alpha / total_weight * coef.squaredNorm() / 2;
    }
    return total.loss;
  }

 private:
  static constexpr Index most_parts = 8;
  static constexpr Index piece_rows = 128;

  /// One thread's share of a batch.
  struct Part {
    std::vector<Layer> gradient;
    double loss = 0;
    Scratch scratch;

    void clear(const Network& network) {
      if (gradient.empty()) gradient = zero_layers(network);
      for (Layer& layer : gradient) {
        layer.coef.setZero();
        layer.intercept.setZero();
      }
      loss = 0;
    }

    void add(const Network& network, const Samples& samples, const Index* rows, Index count, double scale) {
      TileOf<Real> inputs = scratch.take(count, samples.X.rows());
      const Matrix<Real>& X = samples.X;
      for (Index i = 0; i < count; ++i) inputs.row(i) = X.col(rows[i]).transpose();
      const std::vector<ConstTileOf<Real>> values = propagate(network, view(inputs), scratch);

      // The loss's slopes in the weighted sums of one layer after another, from the last.
      std::vector<TileOf<Real>> slopes = {scratch.take(count, 1)};
      for (Index i = 0; i < count; ++i) {
        const double error = values.back()(i, 0) - samples.y[rows[i]];
        slopes.back()(i, 0) = scale * samples.weights[rows[i]] * error;
        loss += slopes.back()(i, 0) * error / 2;
      }
      for (std::size_t l = network.layers.size(); l-- > 0;) {
        const ConstTileOf<Real> slope = view(slopes.back());
        add_cross_product(writable(gradient[l].coef), values[l], slope);
        gradient[l].intercept += slope.colwise().sum().transpose();
        if (l == 0) break;
        TileOf<Real> earlier = scratch.take(count, values[l].cols());
        const Matrix<Real>& coef = network.layers[l].coef;
        multiply(earlier, slope, coef.transpose());
        for (Index j = 0; j < earlier.cols(); ++j) {
          chain_activation(network.activation, earlier.col(j).data(), values[l].col(j).data(), count);
        }
        slopes.push_back(earlier);
      }
    }

    void merge(const Part& other) {
      for (std::size_t l = 0; l < gradient.size(); ++l) {
        gradient[l].coef += other.gradient[l].coef;
        gradient[l].intercept += other.gradient[l].intercept;
      }
      loss += other.loss;
    }
  };

  std::vector<Part> parts_;
};

}  // namespace regress::detail
