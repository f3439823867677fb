#pragma once

#include "regress/core/number_list.hpp"
#include "regress/core/progress.hpp"
#include "regress/core/types.hpp"

namespace regress {

struct PathOptions {
  double l1_ratio = 0.5;   ///< Read by `enet_path` only.
  NumberList alphas = {};  ///< In any order. If empty, `n_alphas` and `eps` make a grid.
  Index n_alphas = 100;
  double eps = 1e-3;  ///< The ratio of the smallest alpha of the grid to the largest.
  bool fit_intercept = true;
  bool positive = false;
  Index max_iter = 1000;  ///< For each alpha.
  double tol = 1e-10;
  bool allow_unconverged = false;
  ProgressCallback progress = {};   ///< Counts alphas.
  NumberList penalty_factors = {};  ///< Multiplies the penalty of each coefficient; empty for ones.
};

/// A linear model for each strength of a penalty.
struct Path {
  Vec alphas = {};  ///< Largest first.
  Vec intercepts = {};
  Mat coefs = {};      ///< A row per alpha.
  Vec dual_gaps = {};  ///< Empty for `ridge_path`, which solves directly.
};

}  // namespace regress
