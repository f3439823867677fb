#pragma once

#include <algorithm>
#include <cmath>
#include <limits>
#include <optional>
#include <span>
#include <utility>
#include <vector>

#include "regress/solvers/irls/evaluator.hpp"
#include "regress/solvers/irls/glm_problem.hpp"
#include "regress/solvers/irls/iterate.hpp"
#include "regress/solvers/irls/separation.hpp"

namespace regress::detail::irls {

/// Minimizes a `Loss` plus a `Penalty` by the proximal Newton method with a backtracking line search (Lee,
/// Sun and Saunders 2014).
///
/// An iteration is one pass for the exact gradient. The Hessian is reused until an update costs less than the
/// passes that it saves. Several penalties share the passes and the Hessian. The method stops when the error
/// of every coefficient, estimated from the last step and the rate of convergence, is within the tolerance,
/// or when the steps are at the rounding level of the linear predictor.
template <class Real = double>
class NewtonSolver {
 public:
  /// `fallback`, which may be null, takes over if `solver` fails. All arguments must outlive this object.
  NewtonSolver(const Design<Real>& design, const Loss<Real>& loss, const GlmSolverOptions& options,
               StepSolver* solver, StepSolver* fallback)
      : design_(design),
        loss_(loss),
        options_(options),
        norms_{design.frame.ranges, loss.eta_scale},
        evaluator_(design, loss),
        solver_(solver),
        fallback_(fallback),
        target_error_(options.tolerance) {
    // On small data an iteration costs microseconds, and one more usually gives full precision.
    if (design.X.rows() * design.X.cols() < 20'000) target_error_ /= 1000;
    if (!reuses_hessian()) evaluator_.enable_response();
  }

  Evaluator<Real>& get_evaluator() { return evaluator_; }
  bool reuses_hessian() const { return solver_->get_update_cost() > 0; }

  /// Declares that the step solver holds an estimate of the Hessian, which serves for one step.
  void accept_estimated_hessian() { has_hessian_ = true; }
  void discard_hessian() { has_hessian_ = false; }

  /// Runs until all `iterates` have terminated.
  void run(std::span<Iterate<Real>> iterates) {
    for (std::vector<Iterate<Real>*> pending;; pending.clear()) {
      batch_size_ = std::ranges::count_if(iterates, &Iterate<Real>::is_running);
      // The iterate that can update the Hessian without another pass goes first.
      for (Iterate<Real>& iterate : iterates) {
        if (reuses_hessian() && evaluator_.has_rows_at(iterate.current.point)) plan_step(iterate);
      }
      for (Iterate<Real>& iterate : iterates) {
        if (pending.empty() || reuses_hessian()) plan_step(iterate);
        if (iterate.is_running() && iterate.length > 0) pending.push_back(&iterate);
      }
      if (pending.empty()) return;
      Matrix<Real> points(design_.X.cols() + 1, std::ssize(pending));
      for (Index k = 0; const Iterate<Real>* iterate : pending)
        std::copy_n(iterate->advance(iterate->length).data(), points.rows(), column(points, k++));
      const Index middle = points.cols() / 2;
      std::vector<Evaluation> trials =
          evaluator_.evaluate(points, middle, get_damping(*pending.data()[middle]));
      for (std::size_t k = 0; k < pending.size(); ++k) search_line(*pending[k], std::move(trials[k]));
    }
  }

 private:
  static constexpr double change_per_distance = 0.25;  // The typical relative change of the Hessian.

  static double get_damping(const Iterate<Real>& iterate) {
    return iterate.last_size > 1 ? Evaluator<Real>::far_damping : Evaluator<Real>::near_damping;
  }

  double compute_hessian_distance(const Iterate<Real>& iterate) const {
    if (hessian_point_.size() == 0) return std::numeric_limits<double>::max();
    return norms_.compute_distance(iterate.current.point, hessian_point_);
  }

  bool is_hessian_current(const Iterate<Real>& iterate) const {
    return has_hessian_ && reuses_hessian() && are_equal(iterate.current.point, hessian_point_);
  }

  /// `size` is that of the step with the present Hessian.
  bool should_update_hessian(const Iterate<Real>& iterate, double size) const {
    if (is_hessian_current(iterate) || !evaluator_.has_rows_at(iterate.current.point)) return false;
    if (hessian_point_.size() == 0) return iterate.iterations > 0;
    const double distance = compute_hessian_distance(iterate);
    const double rate = iterate.hessian_version == hessian_version_ && iterate.last_size > 0
                            ? size / iterate.last_size
                            : change_per_distance * distance;
    if (iterate.was_shortened || distance > 1 || rate > 0.3) return true;
    const auto count_passes = [&](double factor) {
      return std::log(std::max(size / target_error_, 1.0)) / -std::log(std::clamp(factor, 1e-4, 0.9));
    };
    const double pass_cost = std::max(1.0, static_cast<double>(batch_size_) / 4);
    const double next_rate = loss_.has_exact_curvature() ? change_per_distance * size : rate;
    return (count_passes(rate) - count_passes(next_rate)) * pass_cost > solver_->get_update_cost();
  }

  /// Moves on to a more accurate step solver, or returns false.
  bool replace_solver() {
    if (!solver_->increase_precision()) {
      if (fallback_ == nullptr) return false;
      solver_ = std::exchange(fallback_, nullptr);
      evaluator_.enable_response();
    }
    has_hessian_ = false;
    return true;
  }

  std::optional<Vec> compute_newton_step(const Iterate<Real>& iterate) {
    do {
      if (!is_hessian_current(iterate)) {
        solver_->update(design_, evaluator_.get_rows_at(iterate.current.point, get_damping(iterate)),
                        iterate.penalty);
        hessian_point_ = iterate.current.point;
        has_hessian_ = true;
        ++hessian_version_;
      }
      std::optional<Vector<Real>> step = solver_->compute_step(iterate.current, iterate.penalty);
      if (step && all_finite(step->data(), step->size())) return step;
    } while (replace_solver());
    return std::nullopt;
  }

  /// Gives a running iterate a step if it has none, or terminates it.
  void plan_step(Iterate<Real>& iterate) {
    if (!iterate.is_running() || iterate.length > 0) return;
    std::optional<Vector<Real>> step;
    if (has_hessian_ && reuses_hessian()) step = solver_->compute_step(iterate.current, iterate.penalty);
    if (!step || !all_finite(step->data(), step->size()) ||
        should_update_hessian(iterate, norms_.compute_size(*step)))
      step = compute_newton_step(iterate);
    if (!step) return iterate.terminate(Termination::no_descent);
    iterate.step = std::move(*step);

    const double size = norms_.compute_size(iterate.step);
    const Termination termination = check_termination(iterate, size);
    if (termination != Termination::none) {
      iterate.terminate(termination);
      if (termination == Termination::converged) solver_->minimize_norm(iterate.solution);
      return;
    }
    if (!loss_.has_exact_curvature() || reuses_hessian()) accelerate(iterate, size);
    iterate.last_size = size;
    iterate.hessian_version = hessian_version_;
    iterate.length = 1;
    ++iterate.iterations;
  }

  Termination check_termination(Iterate<Real>& iterate, double size) {
    const Vector<Real>& point = iterate.current.point;
    const double rate = iterate.last_size > 0 && !iterate.was_shortened ? size / iterate.last_size : 1;
    const double relative_size = norms_.compute_relative_size(iterate.step, point);
    const double error = relative_size * (loss_.has_exact_curvature() ? std::clamp(3 * rate, 1e-4, 1.0) : 1);
    const double distance = compute_hessian_distance(iterate);
    if (error <= target_error_ && distance <= 1) return Termination::converged;

    if (rate > 0.5 && distance == 0 && iterate.iterations >= 3) {
      if ((relative_size < 1e-3 || !reuses_hessian()) && is_at_rounding_level(iterate))
        return Termination::converged;
      if (std::optional<Vector<Real>> direction =
              SeparationTest<Real>{design_, loss_}.find_direction(iterate.step, iterate.penalty)) {
        iterate.step = std::move(*direction);
        return Termination::separation;
      }
      if (relative_size < 1e-6 && ++iterate.stall_count % 4 == 0) replace_solver();
    }
    return iterate.iterations >= options_.max_iterations ? Termination::iteration_limit : Termination::none;
  }

  bool is_at_rounding_level(const Iterate<Real>& iterate) const {
    const double limit =
        loss_.eta_scale * std::max(options_.tolerance, norms_.estimate_rounding_error(iterate.current.point));
    const Vector<Real> changes = design_.multiply_point(iterate.step);
    for (Index i = 0; i < changes.size(); ++i) {
      if (loss_.weights[i] > 0 && std::abs(changes[i]) > limit) return false;
    }
    return true;
  }

  void accelerate(Iterate<Real>& iterate, double size) const {
    const bool is_new_iteration = loss_.has_exact_curvature() && iterate.hessian_version != hessian_version_;
    if (size > 0.1 || iterate.was_shortened || is_new_iteration) iterate.acceleration.reset();
    Vector<Real> step =
        iterate.acceleration.extrapolate(iterate.current.point, iterate.step, design_.frame.ranges);
    if (all_finite(step.data(), step.size()) && iterate.compute_slope(step) < 0)
      iterate.step = std::move(step);
  }

  /// Accepts `trial` by the Armijo condition, or shortens the step by quadratic interpolation.
  void search_line(Iterate<Real>& iterate, Evaluation trial) {
    const Evaluation& current = iterate.current;
    const double predicted = iterate.length * std::min(iterate.compute_slope(iterate.step), 0.0);
    const double change = trial.loss - current.loss +
                          iterate.penalty.compute_change(current.point, iterate.step, iterate.length, false);
    const double rounding = (1e-13 + norms_.estimate_rounding_error(current.point)) * current.magnitude;
    const bool is_valid =
        trial.is_feasible() && is_finite(change) && all_finite(trial.gradient.data(), trial.gradient.size());
    if (is_valid && change <= 1e-4 * predicted + rounding) {
      iterate.was_shortened = iterate.length < 1;
      iterate.current = std::move(trial);
      iterate.length = 0;
      return;
    }
    iterate.length *= is_valid ? std::clamp(predicted / (2 * (predicted - change)), 0.1, 0.5) : 0.25;
    if (iterate.length > 1e-15) return;
    iterate.length = 0;
    if (compute_hessian_distance(iterate) > 0) return discard_hessian();
    if (!replace_solver()) iterate.terminate(Termination::no_descent);
  }

  const Design<Real>& design_;
  const Loss<Real>& loss_;
  const GlmSolverOptions& options_;
  StepNorms<Real> norms_;
  Evaluator<Real> evaluator_;
  StepSolver* solver_;
  StepSolver* fallback_;
  double target_error_;
  bool has_hessian_ = false;
  Vector<Real> hessian_point_;  // Empty for an estimate.
  Index hessian_version_ = 0;
  Index batch_size_ = 1;
};

}  // namespace regress::detail::irls
