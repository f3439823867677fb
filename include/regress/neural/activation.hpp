#pragma once

namespace regress {

/// The function that a hidden unit applies to its weighted sum x.
enum class Activation {
  identity,  ///< x
  logistic,  ///< 1 / (1 + exp(-x))
  tanh,      ///< tanh(x)
  relu       ///< max(0, x)
};

namespace detail::files {

void describe(auto& archive, Activation& activation) {
  archive.enumeration(activation, {{Activation::identity, "identity"},
                                   {Activation::logistic, "logistic"},
                                   {Activation::tanh, "tanh"},
                                   {Activation::relu, "relu"}});
}

}  // namespace detail::files
}  // namespace regress
