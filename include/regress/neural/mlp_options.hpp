#pragma once

#include "regress/core/option_checks.hpp"
#include "regress/core/progress.hpp"
#include "regress/core/seed.hpp"
#include "regress/neural/activation.hpp"
#include "regress/neural/detail/network.hpp"

namespace regress {

struct MLPRegressorOptions {
  Indices hidden_layer_sizes = {100};  ///< The units of each hidden layer, at most 4096.
  Activation activation = Activation::relu;
  double alpha = 1e-4;     ///< The strength of the L2 penalty.
  Index batch_size = 200;  ///< Rows per step; 0 takes all of them.
  double learning_rate_init = 1e-3;
  Index max_iter = 200;  ///< The most epochs.
  bool shuffle = true;
  Seed random_state = 0;
  double tol = 1e-4;            ///< The least improvement of the loss, or the validation R2, that counts.
  bool early_stopping = false;  ///< Hold rows out, stop on their R2, and keep the epoch where it was best.
  double validation_fraction = 0.1;
  double beta_1 = 0.9;
  double beta_2 = 0.999;
  double epsilon = 1e-8;
  Index n_iter_no_change = 10;  ///< Training stops after more epochs than this without improvement.
  bool standardize = true;      ///< Train on X and y with mean 0 and variance 1, whatever their units.
  ProgressCallback progress = {};
};

namespace detail {

template <class Real = double>
void check_options(ErrorContext context, const MLPRegressorOptions& options, Index features) {
  const auto require_decay_rate = [&](std::string_view name, double value) {
    require_option(context, name, value, value >= 0 && value < 1, "at least 0 and less than 1");
  };
  constexpr double most_coefficients = 1e8;
  double coefficients = 0;
  Index inputs = features;
  for (const Index units : options.hidden_layer_sizes) {
    require_option(context, "an entry of hidden_layer_sizes", units, units >= 1 && units <= max_layer_units,
                   concat("between 1 and ", max_layer_units));
    coefficients += static_cast<double>(inputs) * static_cast<double>(units);
    inputs = units;
  }
  require_option(context, "the number of coefficients that hidden_layer_sizes asks for", coefficients,
                 coefficients <= most_coefficients, concat("at most ", most_coefficients));
  require_non_negative(context, "alpha", options.alpha);
  require_non_negative(context, "batch_size", options.batch_size);
  require_positive(context, "learning_rate_init", options.learning_rate_init);
  require_positive(context, "max_iter", options.max_iter);
  require_non_negative(context, "tol", options.tol);
  require_decay_rate("validation_fraction", options.validation_fraction);
  require_decay_rate("beta_1", options.beta_1);
  require_decay_rate("beta_2", options.beta_2);
  require_positive(context, "epsilon", options.epsilon);
  require_positive(context, "n_iter_no_change", options.n_iter_no_change);
}

}  // namespace detail
}  // namespace regress
