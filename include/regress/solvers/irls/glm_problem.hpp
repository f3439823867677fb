#pragma once

#include <span>

#include "regress/data/dataset.hpp"
#include "regress/solvers/irls/distribution.hpp"

namespace regress::detail {

/// A penalized generalized linear model for one target. The coefficients b and the intercept c minimize
///
///     sum_i w_i d(y_i, mean_i) / 2  +  sum_j f_j (l1 |b_j| + l2 b_j^2 / 2),
///
/// where d is the unit deviance, link(mean_i) = offset_i + x_i'b + c, w is `data.weights` and f is
/// `penalty_factors`. X may have no columns. It owns no data.
struct GlmProblem {
  Dataset data;
  irls::Distribution distribution;
  irls::LinkFunction link;
  std::span<const double> offset = {};  ///< One finite value per row; empty for zeros.
  bool fit_intercept = true;
  double l1 = 0;
  double l2 = 0;
  std::span<const double> penalty_factors = {};  ///< As in `Problem`.
  bool estimate_theta = false;  ///< Also maximizes the likelihood over the negative binomial's theta.
};

struct GlmSolverOptions {
  double tolerance = 1e-10;  ///< Of the estimated relative error of each coefficient.
  Index max_iterations = 200;
  bool allow_unconverged = false;  ///< Returns the last iterate instead of throwing `ConvergenceError`.
  bool compute_eta = true;
  std::span<const double> initial_coef = {};  ///< Empty for the default start.
  double initial_intercept = 0;
};

struct GlmSolution {
  Vec coef = {};
  double intercept = 0;
  Vec eta = {};  ///< With `compute_eta`: the linear predictor of each row, including the offset.
  irls::Distribution distribution = {};  ///< With the estimate of theta.
  Index iterations = 0;
  bool converged = true;
};

}  // namespace regress::detail
