#pragma once

#include <string_view>
#include <utility>
#include <vector>

#include "regress/linear/detail/alpha_grid.hpp"
#include "regress/linear/detail/path_function.hpp"
#include "regress/linear/detail/solve_ridge.hpp"
#include "regress/solvers/ridge/path.hpp"
#include "regress/statistics/mean_variance.hpp"

namespace regress {
namespace detail {

template <class Real = double>
struct RidgePath {
  static constexpr std::string_view name = "ridge_path";

  static Path solve(const Dataset& data, const PathOptions& options) {
    const AlphaGrid grid(data, options);
    Problem problem{.data = data,
                    .fit_intercept = options.fit_intercept,
                    .penalty_factors = options.penalty_factors,
                    .non_negative = options.positive};
    check_penalty_factors(problem);
    const std::vector<Real> alphas =
        grid.make_alphas(data.context, [&] { return compute_total_squares(problem); });
    check_penalty_factors(ridge::replace_alpha(problem, alphas.front()));
    const Index count = grid.size();
    ProgressReporter progress(data.context, options.progress, count);
    Vector<Real> intercepts(count);
    Matrix<Real> coefs(count, data.X.cols());
    const auto store_fit = [&](Index row, const Solution& fits, Index k) {
      coefs.row(row) = Eigen::Map<const Vector<Real>>(column(fits.coefs, k), coefs.cols());
      intercepts[row] = fits.intercepts[k];
    };
    if (options.positive) {
      std::vector<double> initial_point;
      for (Index k = 0; k < count; ++k, progress.advance()) {
        problem.l2 = alphas.data()[k];
        const Solution fit = solve_ridge(problem, initial_point);
        check_finite_coefs(data.context, fit.coefs.data(), fit.coefs.size());
        initial_point.assign(fit.coefs.data(), fit.coefs.data() + fit.coefs.size());
        store_fit(k, fit, 0);
      }
    } else {
      const std::vector<double> ascending(alphas.rbegin(), alphas.rend());
      const Solution fits = ridge::solve_path(problem, ascending, &progress);
      for (Index k = 0; k < count; ++k) store_fit(count - 1 - k, fits, k);
    }
    return {Eigen::Map<const Vector<Real>>(alphas.data(), count), std::move(intercepts), std::move(coefs)};
  }

  /// The sum of squares of the centered, penalized columns, each divided by its penalty factor. As alpha, it
  /// shrinks every penalized direction by at least half.
  static double compute_total_squares(const Problem& problem) {
    const Dataset& data = problem.data;
    double total = 0;
    for (Index j = 0; const MeanVariance& statistics :
                      compute_column_mean_variances(data.context, "X", data.X, data.weights)) {
      const double mean = problem.fit_intercept ? 0 : statistics.mean();
      if (const double factor = problem.penalty_factor(j++); factor > 0)
        total += (statistics.squares.value() + statistics.weight * mean * mean) / factor;
    }
    return total;
  }
};

}  // namespace detail

/// `Path ridge_path(X, y[, sample_weight][, PathOptions])`: the `Ridge` fit at each of many alphas, from one
/// pass over the data. The default alphas descend from the sum of squares of the centered X.
inline constexpr detail::PathFunction<detail::RidgePath<>> ridge_path{};

}  // namespace regress
