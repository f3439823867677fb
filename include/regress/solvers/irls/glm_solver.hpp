#pragma once

#include <algorithm>
#include <cmath>
#include <memory>
#include <optional>
#include <span>
#include <utility>
#include <vector>

#include "regress/solvers/irls/sparse_design.hpp"
#include "regress/solvers/irls/theta.hpp"
#include "regress/solvers/irls/working_set.hpp"

namespace regress::detail::irls {

/// Solves a `GlmProblem` along a path of penalties, each from the solution of the one before. It validates
/// the problem, chooses the start, and turns failures of `NewtonSolver` into errors. It must not outlive the
/// data.
template <class Real = double>
class GlmSolver {
 public:
  /// Of `problem.l1` and `problem.l2`, it only reads whether the path has an L1 penalty.
  GlmSolver(const GlmProblem& problem, const GlmSolverOptions& options)
      : problem_(problem),
        options_(options),
        loss_{problem.distribution, problem.link,
              problem.data.Y.tile({0, problem.data.Y.rows()}, scratch_).data(), problem.data.weights,
              problem.offset.empty() ? nullptr : problem.offset.data()} {
    const Dataset& data = problem.data;
    options_.tolerance = std::max(options.tolerance, 1e-14);
    check_optional_vector(data.context, "penalty_factors", problem.penalty_factors, data.X.cols(), false);
    targets_ = summarize_targets(data, loss_);
    initial_mean_ = choose_initial_mean(data.context, loss_, targets_, problem.fit_intercept);
    loss_.eta_scale = choose_eta_scale(loss_, targets_, initial_mean_);
    if (data.X.sparse() != nullptr && data.X.blocks() == nullptr) {
      design_ = std::make_unique<SparseDesign<Real>>(data.context, *data.X.sparse(), data.weights,
                                                     problem.fit_intercept);
    } else {
      design_ =
          std::make_unique<DenseDesign<Real>>(data.context, data.X, data.weights, problem.fit_intercept);
    }
    solver_.emplace(*design_, loss_, options_, problem.l1 > 0);
  }

  /// The smallest l1 at which every penalized coefficient is 0. `problem.l1` must be positive.
  double compute_max_l1() {
    constexpr PenaltyStrength prohibitive{.l1 = 1e200};
    const Iterate<Real> null_fit = std::move(solve_group({&prohibitive, 1}, true).front());
    check_termination(null_fit);
    start_ = solver_->get_evaluator().evaluate_point(null_fit.solution);
    double max_l1 = 0;
    for (Index j = 0; j < design_->X.cols(); ++j) {
      if (const double factor = null_fit.penalty.get_factor(j); factor > 0)
        max_l1 = std::max(max_l1, std::abs(start_->gradient[j]) / factor);
    }
    return max_l1 * (1 + 1e-12);  // So that rounding errors activate no column.
  }

  /// Calls `callback` with the solution for each of `strengths`, which should not increase.
  void solve_path(std::span<const PenaltyStrength> strengths, FunctionRef<void(GlmSolution&)> callback) {
    const std::size_t group_size = problem_.estimate_theta ? 1 : 12;
    for (std::size_t first = 0; first < strengths.size(); first += group_size) {
      const std::span group = strengths.subspan(first, std::min(group_size, strengths.size() - first));
      for (const Iterate<Real>& iterate : solve_group(group, strengths.size() > 1)) {
        check_termination(iterate);
        GlmSolution solution = make_solution(iterate);
        callback(solution);
      }
    }
  }

 private:
  std::vector<Iterate<Real>> solve_group(std::span<const PenaltyStrength> strengths, bool is_path) {
    std::vector<Iterate<Real>> iterates;
    for (const PenaltyStrength strength : strengths)
      iterates.push_back({{strength.l1, strength.l2, problem_.penalty_factors}, {}});
    const Penalty& penalty = iterates.front().penalty;
    const RowSource& X = design_->X;
    const bool uses_working_set = penalty.l1 > 0 && X.sparse() == nullptr && X.cols() > (is_path ? 64 : 256);
    iterates.front().current =
        start_ ? *start_ : find_start(penalty, !uses_working_set && (!is_path || penalty.l1 == 0));
    solve_iterates(iterates, uses_working_set);
    if (problem_.estimate_theta) estimate_theta(iterates.front(), uses_working_set);
    start_ = iterates.back().current;
    return iterates;
  }

  void solve_iterates(std::span<Iterate<Real>> iterates, bool uses_working_set) {
    const Index solved_count =
        uses_working_set ? WorkingSetSolver<Real>{*design_, loss_, options_}.solve(iterates) : 0;
    solver_->solve(iterates.subspan(static_cast<std::size_t>(solved_count)));
  }

  Evaluation find_start(const Penalty& penalty, bool may_sample) {
    Evaluator<Real>& evaluator = solver_->get_evaluator();
    if (!options_.initial_coef.empty()) {
      Evaluation start = evaluator.evaluate_point(
          design_->make_point(options_.initial_coef.data(), options_.initial_intercept));
      const Evaluation null =
          evaluator.evaluate_point(make_null_point(*design_, loss_, targets_, initial_mean_));
      if (start.is_feasible() && start.loss <= null.loss) return start;
    }
    const Vector<Real> null_point = make_null_point(*design_, loss_, targets_, initial_mean_);
    if (may_sample) {
      if (std::optional<Evaluation> start = solver_->start_from_sample(targets_, penalty, null_point))
        return *start;
    }
    Evaluation start = evaluator.evaluate_point(null_point, Evaluator<Real>::far_damping);
    if (!start.is_feasible() && design_->X.cols() > 0)
      start = evaluator.evaluate_point(fit_linked_targets(*design_, loss_, initial_mean_));
    if (!start.is_feasible() || !all_finite(start.gradient.data(), start.gradient.size())) {
      fail<ConvergenceError>(
          design_->context, "found no initial coefficients at which every mean is valid and finite for the ",
          get_name(loss_.distribution.family), " family with the ", get_name(loss_.link.link),
          " link; check the offset and the scale of y, or use the default link with an intercept");
    }
    return start;
  }

  /// Alternates between theta and the coefficients. They are asymptotically orthogonal, so few rounds
  /// suffice.
  void estimate_theta(Iterate<Real>& iterate, bool uses_working_set) {
    double& inverse_theta = loss_.distribution.inverse_theta;
    for (Index round = 0; iterate.termination == Termination::converged; ++round) {
      const double estimate = ThetaEstimator<Real>(loss_, design_->multiply_point(iterate.solution))
                                  .estimate_inverse(inverse_theta);
      const double change = std::abs(estimate - inverse_theta);
      if (change <= options_.tolerance * estimate) return;
      if (round == options_.max_iterations) return iterate.terminate(Termination::iteration_limit);
      if (change > 0.01 * estimate) solver_->discard_hessian();
      inverse_theta = estimate;
      iterate = {iterate.penalty, solver_->get_evaluator().evaluate_point(iterate.solution)};
      solve_iterates({&iterate, 1}, uses_working_set);
      if (iterate.iterations == 0) return;
    }
  }

  void check_termination(const Iterate<Real>& iterate) const {
    if (iterate.termination == Termination::converged || options_.allow_unconverged) return;
    const ErrorContext context = design_->context;
    if (iterate.termination == Termination::separation) {
      fail<ConvergenceError>(
          context, "separation: no finite estimate exists, because the deviance keeps decreasing along ",
          SeparationTest<Real>{*design_, loss_}.describe_terms(iterate.step),
          "; remove these terms, merge their categories, or penalize them");
    }
    if (iterate.termination == Termination::iteration_limit) {
      fail<ConvergenceError>(context, "Newton's method did not reach tol = ", options_.tolerance,
                             " in max_iter = ", options_.max_iterations, " iterations; ",
                             loss_.has_exact_curvature()
                                 ? ""
                                 : "the minimum may be on the boundary of the valid means for this link; ",
                             "raise max_iter, or set allow_unconverged");
    }
    fail<ConvergenceError>(context, "Newton's method found no descent step after ", iterate.iterations,
                           " iterations; the minimum for the ", get_name(loss_.distribution.family),
                           " family with the ", get_name(loss_.link.link),
                           " link may be at infinity or on the boundary of the valid means");
  }

  GlmSolution make_solution(const Iterate<Real>& iterate) const {
    GlmSolution solution{.coef = make_copy<Vec>(view(iterate.solution, {0, design_->X.cols()}, {0, 1})),
                         .intercept = design_->get_intercept(iterate.solution),
                         .distribution = loss_.distribution,
                         .iterations = iterate.iterations,
                         .converged = iterate.termination == Termination::converged};
    check_finite_coefs(design_->context, &solution.intercept, 1);
    if (options_.compute_eta) {
      solution.eta = design_->multiply_point(iterate.solution);
      if (loss_.offset != nullptr) add_multiple(solution.eta.data(), 1, loss_.offset, solution.eta.size());
    }
    return solution;
  }

  GlmProblem problem_;
  GlmSolverOptions options_;
  Scratch scratch_;  // Holds y if it is not contiguous `double`.
  Loss<Real> loss_;
  TargetSummary targets_;
  double initial_mean_ = 0;
  std::unique_ptr<const Design<Real>> design_;
  std::optional<DesignSolver<Real>> solver_;
  std::optional<Evaluation> start_;  // At or near the last solution.
};

}  // namespace regress::detail::irls
