#pragma once

#include <algorithm>
#include <array>
#include <cstddef>
#include <utility>
#include <vector>

#include "regress/data/input.hpp"
#include "regress/data/tile_loops.hpp"
#include "regress/neural/detail/activations.hpp"
#include "regress/numeric/columns.hpp"
#include "regress/numeric/products.hpp"

namespace regress::detail {

/// The most units in a hidden layer, so that one sample's values fit on the stack.
inline constexpr Index max_layer_units = 4096;

/// outputs = coef' inputs + intercept.
struct Layer {
  Mat coef = {};  ///< Inputs x outputs.
  Vec intercept = {};
};

/// Dense layers, each reading the outputs of the one before. All but the last, which has one output, are
/// followed by the activation.
struct Network {
  Activation activation = Activation::relu;
  std::vector<Layer> layers = {};
};

/// The values of the units for some samples, a row each: first the `inputs`, then those of each layer.
template <class Real = double>
std::vector<ConstTileOf<Real>> propagate(const Network& network, const ConstTileOf<Real>& inputs,
                                         Scratch& scratch) {
  std::vector<ConstTileOf<Real>> values = {inputs};
  for (const Layer& layer : network.layers) {
    TileOf<Real> outputs = scratch.take(inputs.rows(), layer.coef.cols());
    multiply(outputs, values.back(), layer.coef);
    for (Index j = 0; j < outputs.cols(); ++j) {
      outputs.col(j).array() += layer.intercept[j];
      if (&layer != &network.layers.back())
        activate(network.activation, outputs.col(j).data(), outputs.rows());
    }
    values.push_back(view(outputs));
  }
  return values;
}

inline double parameter_count(const Network& network) {
  Index count = 0;
  for (const Layer& layer : network.layers) count += layer.coef.size() + layer.intercept.size();
  return static_cast<double>(count);
}

/// out[i] = the network's output for row i of X. Values of X are checked.
template <class Real = double>
void evaluate_rows(const Network& network, ErrorContext context, const RowSource& X, double* out) {
  constexpr Index piece_rows = 128;
  parallel_tiles(X, parameter_count(network), [&](Range rows, Scratch& scratch) {
    for_each_chunk(rows, piece_rows, scratch, [&](Range piece, Scratch&) {
      const ConstTileOf<Real> tile = X.tile(piece, scratch);
      require_finite(context, "X", X, piece.first, tile);
      std::copy_n(propagate(network, tile, scratch).back().data(), piece.size, out + piece.first);
    });
  });
}

/// The network's output for one row, without allocating.
template <class Row>
double evaluate_row(const Network& network, const Row& row) {
  std::array<double, max_layer_units> first;
  std::array<double, max_layer_units> second;
  double* outputs = first.data();
  double* inputs = second.data();
  for (const Layer& layer : network.layers) {
    std::copy_n(layer.intercept.data(), layer.intercept.size(), outputs);
    const Range all{0, layer.coef.rows()};
    for (Index p = 0; p < all.chunk_count(max_layer_units); ++p) {  // Only the row itself can be longer.
      const Range piece = all.chunk(p, max_layer_units);
      if (&layer == &network.layers.front()) {
        for (Index k = 0; k < piece.size; ++k) inputs[k] = row[piece.first + k];
      }
      for (Index j = 0; j < layer.coef.cols(); ++j) {
        outputs[j] += dot(column(layer.coef, j) + piece.first, inputs, piece.size);
      }
    }
    if (&layer == &network.layers.back()) return outputs[0];
    activate(network.activation, outputs, layer.coef.cols());
    std::swap(inputs, outputs);
  }
  return 0;
}

}  // namespace regress::detail
