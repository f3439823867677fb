#pragma once

#include <algorithm>
#include <limits>
#include <span>
#include <utility>
#include <vector>

#include "regress/solvers/elastic_net/path_solver.hpp"
#include "regress/solvers/elastic_net/quantized.hpp"
#include "regress/solvers/elastic_net/scaled_problem.hpp"

namespace regress::detail {

/// Solves a `Problem` that has no offset and no bounds along regularization paths. See
/// `elastic_net::PathSolver` for the method.
template <class Real = double>
class ElasticNetSolver : public ScaledProblem<Real> {
 public:
  using ScaledProblem<Real>::ScaledProblem;

  /// Skips the refinement of ill-conditioned coefficients whose fitted values are already accurate.
  void disable_coefficient_refinement() { rule_.max_condition_estimate = std::numeric_limits<double>::max(); }

  /// The smallest l1 at which every penalized coefficient is 0, divided by `divisor`.
  double compute_max_l1(double divisor) {
    DesignMatrix& design = this->design();
    const elastic_net::Penalty penalty = this->make_penalty({.l1 = std::numeric_limits<double>::max()});
    Vector<Real> gradient = design.statistics().correlations;
    if (penalty.has_unpenalized_features()) {
      elastic_net::PathSolver<Real>(design, nullptr, {.max_iterations = 1000 + design.feature_count()})
          .run({&penalty, 1}, [&](const elastic_net::Iterate& iterate) {
            std::copy_n(design.compute_gradients({&iterate.coef, 1}).data(), gradient.size(),
                        gradient.data());
          });
    }
    return elastic_net::compute_max_l1(design, penalty, gradient, divisor);
  }

  /// Calls `callback` with the solution for each of `strengths`, which must not increase.
  void solve_path(std::span<const PenaltyStrength> strengths, const SolverOptions& options,
                  FunctionRef<void(const PathPoint&)> callback) {
    std::vector<elastic_net::Penalty> penalties;
    for (const PenaltyStrength strength : strengths) penalties.push_back(this->make_penalty(strength));
    rule_.tolerance = options.tolerance;
    rule_.max_iterations = options.max_iterations;
    elastic_net::PathSolver<Real>(this->design(), this->large_support_solver(), rule_,
                                  this->scale_initial_point(options.initial_point))
        .run(penalties, [&](const elastic_net::Iterate& iterate) {
          callback(this->unscale_iterate(iterate));
          if (options.progress != nullptr) options.progress->advance();
        });
  }

 private:
  elastic_net::StoppingRule rule_;
};

/// Solves `problem` for each target. Reaching `options.max_iterations` is reported in
/// `Solution::convergence`, not by an exception.
template <class Real = double>
Solution solve_elastic_net(const Problem& problem, const SolverOptions& options, Algorithm algorithm) {
  if (algorithm == Algorithm::gram && elastic_net::should_quantize(problem)) {
    if (auto solution =
            elastic_net::solve_with_quantized_gram<Real>(problem, options, solve_elastic_net<Real>))
      return std::move(*solution);
  }
  const Index target_count = problem.data.Y.cols();
  Solution solution{make_zeros<Mat>(problem.data.X.cols(), target_count), make_zeros<Vec>(target_count)};
  const PenaltyStrength strength{problem.l1, problem.l2};
  SolverOptions target_options = options;
  target_options.progress = nullptr;  // All targets together are one step.
  ElasticNetSolver<Real> solver(problem, algorithm);
  for (Index k = 0; k < target_count; ++k) {
    if (k > 0) solver.select_target(k);
    solver.solve_path({&strength, 1}, target_options, [&](const PathPoint& point) {
      point.coef.scatter(column(solution.coefs, k));
      solution.intercepts[k] = point.intercept;
      solution.convergence.push_back(point.convergence);
    });
  }
  return solution;
}

}  // namespace regress::detail
