#pragma once

#include <cmath>
#include <optional>

#include "regress/solvers/ridge/path.hpp"

namespace regress::detail::ridge {

/// The squared leave-one-out residual of each row, times the row's weight.
struct LeaveOneOutErrors {
  Vec sums = {};        ///< One per alpha.
  Mat row_errors = {};  ///< Rows x alphas, or empty if not requested.

  void add(Index row, Index alpha, double error, Vec& partial_sums) {
    partial_sums[alpha] += error * error;
    if (row_errors.size() > 0) row_errors(row, alpha) = error * error;
  }

  /// Adds the errors of `row` by refitting without it. `first` is the index of `alphas[0]` in `sums`.
  template <class Real = double>
  void add_refitted(const Problem& problem, Index row, Alphas alphas, Index first) {
    const Dataset& data = problem.data;
    Vec weights(data.X.rows());
    for (Index i = 0; i < weights.size(); ++i) weights[i] = i == row ? 0 : data.weights[i];
    std::optional<CrossMoments> moments;
    const MomentsProvider provider = [&](bool centered, CrossMoments& out) {
      if (!moments) moments = compute_moments({data.context, data.X, data.Y, weights.data()}, centered);
      out = *moments;
    };
    const Problem reduced{.data = {data.context, data.X, data.Y, weights.data(), &provider},
                          .fit_intercept = problem.fit_intercept,
                          .penalty_factors = problem.penalty_factors};
    Scratch scratch;
    const double y = data.Y.tile({row, 1}, scratch)(0, 0);
    const ConstTile x = data.X.tile({row, 1}, scratch);
    // A shared factorization would spread rounding errors to coefficients that the row then magnifies.
    for (Index a = 0; a < std::ssize(alphas); ++a) {
      const Solution fit = solve_path<Real>(reduced, {&alphas.data()[a], 1});
      const double residual = y - fit.intercepts[0] - product(x, fit.coefs)(0, 0);
      add(row, first + a, std::sqrt(data.weights[row]) * residual, sums);
    }
  }
};

}  // namespace regress::detail::ridge
