#pragma once

#include <bit>
#include <cstdint>

#include "regress/core/types.hpp"
#include "regress/neural/activation.hpp"
#include "regress/numeric/tanh.hpp"

namespace regress::detail {

/// Applies the activation to `count` sums, in place.
template <class Real = double>
void activate(Activation activation, double* sums, Index count) {
  constexpr double saturated = 80;  // Confining exponents to this changes nothing, and rules out overflow.
  Eigen::Map<Eigen::ArrayX<Real>> values(sums, count);
  switch (activation) {
    case Activation::identity:
      return;
    case Activation::logistic:
      values = 1 / (1 + (-values).min(saturated).exp());
      return;
    case Activation::tanh:
      return apply_tanh(sums, count);
    case Activation::relu:
      values = values.max(0.0);
      return;
  }
}

/// Multiplies `count` gradients by the activation's slope at the sums that gave `outputs`.
template <class Real = double>
void chain_activation(Activation activation, double* gradients, const double* outputs, Index count) {
  Eigen::Map<Eigen::ArrayX<Real>> values(gradients, count);
  const Eigen::Map<const Eigen::ArrayX<Real>> output(outputs, count);
  switch (activation) {
    case Activation::identity:
      return;
    case Activation::logistic:
      values *= output * (1 - output);
      return;
    case Activation::tanh:
      values *= 1 - output.square();
      return;
    case Activation::relu:
      for (Index i = 0; i < count; ++i) {
        // A mask, because a branch would be mispredicted half of the time.
        const std::uint64_t mask = std::bit_cast<std::int64_t>(outputs[i]) > 0 ? 1 : 0;
        gradients[i] = std::bit_cast<double>(std::bit_cast<std::uint64_t>(gradients[i]) & (0 - mask));
      }
      return;
  }
}

}  // namespace regress::detail
