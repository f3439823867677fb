#pragma once

#include <algorithm>
#include <span>
#include <vector>

#include "regress/linear/detail/alpha_grid.hpp"
#include "regress/linear/detail/elastic_net_settings.hpp"
#include "regress/linear/path.hpp"
#include "regress/solvers/solve.hpp"

namespace regress::detail {

struct PathResult : Path {
  Index iterations = 0;  ///< The sum over all alphas.
  bool converged = true;
};

/// The algorithm for a path on `data`, which is that for any problem with an L1 penalty.
inline Algorithm select_path_algorithm(const Dataset& data) {
  return select_algorithm({.data = data, .l1 = 1});
}

/// Computes elastic-net paths, in terms of alpha, on data with one target.
template <class Real = double>
class ElasticNetPathFitter {
 public:
  /// Only `l1_ratio` may differ between `settings` and those of later calls.
  ElasticNetPathFitter(const Dataset& data, const ElasticNetSettings& settings)
      : data_(data),
        total_weight_(sum_weights<Real>(data)),
        solver_(settings.make_problem(data, 0, total_weight_), select_path_algorithm(data)) {}

  ElasticNetSolver<Real>& solver() { return solver_; }

  /// Unless `grid` lists the alphas, they start at the smallest at which every coefficient is 0.
  std::vector<double> make_alphas(const ElasticNetSettings& settings, const AlphaGrid& grid) {
    return grid.make_alphas(data_.context, [&] {
      if (settings.l1_ratio == 0)
        fail(data_.context, "l1_ratio is 0, which has no largest alpha; list the alphas");
      return solver_.compute_max_l1(total_weight_) / settings.l1_ratio;
    });
  }

  /// `alphas` must descend. `progress` advances by one for each.
  PathResult fit(const ElasticNetSettings& settings, std::span<const double> alphas,
                 ProgressReporter& progress) {
    const Index count = std::ssize(alphas);
    const Index p = data_.X.cols();
    check_allocation_size(data_.context, "the path's coefficients", count, p);
    PathResult path{
        {Vector<Real>(count), Vector<Real>(count), Matrix<Real>::Zero(count, p), Vector<Real>::Zero(count)}};
    std::copy(alphas.begin(), alphas.end(), path.alphas.data());

    std::vector<PenaltyStrength> strengths;
    for (const double alpha : alphas) {
      const Problem problem = settings.make_problem(data_, alpha, total_weight_);
      if (!problem.is_smooth()) strengths.push_back({problem.l1, problem.l2});
    }
    SolverOptions options = settings.solver_options;
    options.progress = &progress;
    Index row = 0;
    solver_.solve_path(strengths, options, [&](const PathPoint& point) {
      const Convergence convergence =
          settings.check_convergence(data_.context, point.convergence, path.alphas[row], total_weight_);
      point.coef.scatter(&path.coefs(row, 0), count);
      path.intercepts[row] = point.intercept;
      path.dual_gaps[row++] = convergence.dual_gap;
      path.iterations += convergence.iterations;
      path.converged = path.converged && convergence.converged;
    });
    // The remaining alphas have no L1 term.
    for (; row < count; ++row, progress.advance()) {
      const Problem problem = settings.make_problem(data_, path.alphas[row], total_weight_);
      const Solution solution = solve_quadratic<Real>(problem);
      for (Index j = 0; j < p; ++j) path.coefs(row, j) = solution.coefs(j, 0);
      path.intercepts[row] = solution.intercepts[0];
    }
    return path;
  }

 private:
  Dataset data_;
  double total_weight_;
  ElasticNetSolver<Real> solver_;
};

/// The implementation of `lasso_path` and `enet_path`.
template <class Real = double>
Path compute_elastic_net_path(const Dataset& data, const PathOptions& options, double l1_ratio) {
  const ElasticNetSettings settings(data.context, options, l1_ratio);
  const AlphaGrid grid(data, options);
  ProgressReporter progress(data.context, options.progress, grid.size());
  ElasticNetPathFitter<Real> fitter(data, settings);
  return fitter.fit(settings, fitter.make_alphas(settings, grid), progress);
}

#ifdef REGRESS_COMPILED
extern template Path compute_elastic_net_path(const Dataset&, const PathOptions&, double);
#endif

}  // namespace regress::detail
