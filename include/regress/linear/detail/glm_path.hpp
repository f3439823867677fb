#pragma once

#include <cmath>
#include <span>
#include <vector>

#include "regress/core/progress.hpp"
#include "regress/linear/detail/alpha_grid.hpp"
#include "regress/linear/detail/elastic_net_settings.hpp"
#include "regress/linear/detail/glm_settings.hpp"
#include "regress/linear/path.hpp"
#include "regress/solvers/irls/glm_solver.hpp"

namespace regress::detail {

/// The regularization paths of one data set and one `l1_ratio`. It must not outlive its arguments.
template <class Real = double>
class GlmPathFitter {
 public:
  GlmPathFitter(const Dataset& data, std::span<const double> offset, const GlmSettings& settings,
                double l1_ratio)
      : data_(data),
        offset_(offset),
        settings_(settings),
        l1_ratio_(l1_ratio),
        total_weight_(sum_weights(data)),
        solver_(settings.make_problem(data, offset, 1, l1_ratio), settings.solver_options) {}

  /// A grid starts at the smallest alpha for which every penalized coefficient is 0. No L2 penalty has that
  /// effect, so with little or no L1 penalty it starts at 100 times the lasso's, and spans the square of
  /// `eps`.
  std::vector<double> make_alphas(const AlphaGrid& grid) {
    constexpr double min_l1_ratio = 0.01;
    double max_alpha = 0;
    std::vector<double> alphas = grid.make_alphas(data_.context, [&] {
      const double max_l1 =
          l1_ratio_ > 0
              ? solver_.compute_max_l1()
              : irls::GlmSolver<Real>(settings_.make_problem(data_, offset_, 1, 1), settings_.solver_options)
                    .compute_max_l1();
      return max_alpha = max_l1 / total_weight_ / std::max(l1_ratio_, min_l1_ratio);
    });
    if (l1_ratio_ < min_l1_ratio && max_alpha > 0) {
      for (double& alpha : alphas) alpha *= alpha / max_alpha;
    }
    return alphas;
  }

  /// Calls `callback` with the index of each of the descending `alphas`, and its solution.
  void fit(std::span<const double> alphas, ProgressReporter& progress,
           FunctionRef<void(Index, const GlmSolution&)> callback) {
    std::vector<PenaltyStrength> strengths;
    for (const double alpha : alphas) {
      const GlmProblem problem = settings_.make_problem(data_, offset_, alpha * total_weight_, l1_ratio_);
      strengths.push_back({problem.l1, problem.l2});
    }
    Index index = 0;
    try {
      solver_.solve_path(strengths, [&](GlmSolution& solution) {
        callback(index++, solution);
        progress.advance();
      });
    } catch (const ConvergenceError& error) {
      throw ConvergenceError(concat(error.what(), " (at alpha ", alphas.data()[index], ")"));
    }
  }

 private:
  Dataset data_;
  std::span<const double> offset_;
  const GlmSettings& settings_;
  double l1_ratio_;
  double total_weight_;
  irls::GlmSolver<Real> solver_;
};

/// The implementation of `compute_glm_path`.
template <class Real = double>
Path fit_glm_path(const Dataset& data, std::span<const double> offset, const GlmSettings& settings,
                  double l1_ratio, const AlphaGrid& grid, const ProgressCallback& callback) {
  GlmPathFitter<Real> fitter(data, offset, settings, l1_ratio);
  const std::vector<double> alphas = fitter.make_alphas(grid);
  Path path{Eigen::Map<const Vector<Real>>(alphas.data(), grid.size()), Vector<Real>(grid.size()),
            Matrix<Real>(grid.size(), data.X.cols())};
  ProgressReporter progress(data.context, callback, grid.size());
  fitter.fit(alphas, progress, [&](Index k, const GlmSolution& solution) {
    path.intercepts[k] = solution.intercept;
    for (Index j = 0; j < data.X.cols(); ++j) path.coefs(k, j) = solution.coef[j];
  });
  return path;
}

#ifdef REGRESS_COMPILED
extern template Path fit_glm_path(const Dataset&, std::span<const double>, const GlmSettings&, double,
                                  const AlphaGrid&, const ProgressCallback&);
#endif

}  // namespace regress::detail
