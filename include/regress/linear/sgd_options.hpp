#pragma once

#include <optional>

#include "regress/core/option_checks.hpp"
#include "regress/core/progress.hpp"
#include "regress/core/seed.hpp"
#include "regress/estimator/loss.hpp"

namespace regress {

/// The penalty on the coefficients b, which `alpha` multiplies.
enum class Penalty {
  none,
  l2,         ///< |b|^2 / 2
  l1,         ///< |b|_1
  elasticnet  ///< l1_ratio l1 + (1 - l1_ratio) l2
};

/// The size of step number t, counted from 1.
enum class LearningRate {
  constant,    ///< eta0
  invscaling,  ///< eta0 / t^power_t
  adaptive     ///< eta0, divided by 5 at each plateau, until it is below 1e-6
};

struct SGDRegressorOptions {
  Loss loss = Loss::squared_error;
  Penalty penalty = Penalty::l2;
  double alpha = 1e-4;
  double l1_ratio = 0.15;
  bool fit_intercept = true;
  Index max_iter = 1000;             ///< The maximum number of epochs.
  std::optional<double> tol = 1e-3;  ///< The minimum improvement of the cost. Without one, all epochs run.
  bool shuffle = true;
  double epsilon = 0.1;  ///< Of the Huber and the insensitive losses.
  Seed random_state = 0;
  LearningRate learning_rate = LearningRate::invscaling;
  double eta0 = 0.01;
  double power_t = 0.25;
  Index n_iter_no_change = 5;  ///< Descent stops after this many epochs without an improvement.
  Index batch_size = 1;        ///< Rows per step; 0 takes all of them.
  ProgressCallback progress = {};
};

namespace detail {

inline void check_options(ErrorContext context, const SGDRegressorOptions& options) {
  require_loss(
      context, options.loss,
      {Loss::squared_error, Loss::huber, Loss::epsilon_insensitive, Loss::squared_epsilon_insensitive});
  require_non_negative(context, "alpha", options.alpha);
  require_fraction(context, "l1_ratio", options.l1_ratio);
  require_positive(context, "max_iter", options.max_iter);
  require_non_negative(context, "tol", options.tol.value_or(0));
  require_non_negative(context, "epsilon", options.epsilon);
  require_positive(context, "eta0", options.eta0);
  require_non_negative(context, "power_t", options.power_t);
  require_positive(context, "n_iter_no_change", options.n_iter_no_change);
  require_non_negative(context, "batch_size", options.batch_size);
}

}  // namespace detail
namespace detail::files {

void describe(auto& archive, Penalty& penalty) {
  archive.enumeration(penalty, {{Penalty::none, "none"},
                                {Penalty::l2, "l2"},
                                {Penalty::l1, "l1"},
                                {Penalty::elasticnet, "elasticnet"}});
}

void describe(auto& archive, LearningRate& rate) {
  archive.enumeration(rate, {{LearningRate::constant, "constant"},
                             {LearningRate::invscaling, "invscaling"},
                             {LearningRate::adaptive, "adaptive"}});
}

}  // namespace detail::files
}  // namespace regress
