#pragma once

#include <algorithm>
#include <memory>
#include <span>
#include <utility>
#include <vector>

#include "regress/solvers/irls/categorical_step_solver.hpp"
#include "regress/solvers/irls/least_squares_step_solver.hpp"
#include "regress/solvers/irls/sample_fit.hpp"

namespace regress::detail::irls {

/// Newton's method on all columns of one design, with the step solver that suits its shape and storage. It
/// must not outlive its arguments.
template <class Real = double>
class DesignSolver {
 public:
  DesignSolver(const Design<Real>& design, const Loss<Real>& loss, const GlmSolverOptions& options,
               bool has_l1)
      : design_(design),
        loss_(loss),
        gram_(design, loss.eta_scale),
        categorical_(design),
        least_squares_(design, loss.weights),
        primary_(select_step_solver(has_l1)),
        newton_(design, loss, options, primary_,
                primary_ != &least_squares_ && design.X.cols() > 0 ? &least_squares_ : nullptr) {}

  Evaluator<Real>& get_evaluator() { return newton_.get_evaluator(); }
  void discard_hessian() { newton_.discard_hessian(); }

  /// The fit to a sample of the rows, if there is one and it improves on `null_point`.
  std::optional<Evaluation> start_from_sample(const TargetSummary& targets, const Penalty& penalty,
                                              const Vector<Real>& null_point) {
    if (primary_ != &gram_) return std::nullopt;
    std::optional<Vector<Real>> point = fit_sample(design_, loss_, targets, penalty, null_point, gram_);
    if (!point) return std::nullopt;
    Evaluation start = get_evaluator().evaluate_point(*point);
    if (!start.is_feasible() || !all_finite(start.gradient.data(), start.gradient.size()))
      return std::nullopt;
    // A step that is not small shows that the sample missed influential rows.
    const std::optional<Vector<Real>> step = gram_.compute_step(start, penalty);
    if (!step || !(StepNorms<Real>{design_.frame.ranges, loss_.eta_scale}.compute_size(*step) < 4))
      return std::nullopt;
    newton_.accept_estimated_hessian();
    return start;
  }

  /// Solves `iterates` in order. Those without a start begin where their predecessor ended.
  void solve(std::span<Iterate<Real>> iterates) {
    for (Index first = 0, size = 0; first < std::ssize(iterates); first += size) {
      size = std::min(choose_batch_size(), std::ssize(iterates) - first);
      Iterate<Real>* const batch = iterates.data() + first;
      for (Index k = 0; k < size; ++k) {
        if (batch[k].current.point.size() == 0) batch[k].current = batch[k - 1].current;
      }
      // The factorization of categorical blocks includes the penalty.
      if (primary_ == &categorical_) discard_hessian();
      newton_.run({batch, static_cast<std::size_t>(size)});
    }
  }

 private:
  StepSolver* select_step_solver(bool has_l1) {
    const RowSource& X = design_.X;
    if (X.blocks() != nullptr && !has_l1) {
      if (categorical::Factorization<Real>::is_affordable(*X.blocks())) return &categorical_;
    } else if (X.cols() < X.rows() && !is_large_sparse(X)) {
      return &gram_;
    }
    return &least_squares_;
  }

  /// A pass over dense columns for several points is limited by arithmetic, not by memory bandwidth.
  Index choose_batch_size() const {
    const bool shares_passes =
        primary_ == &gram_ && newton_.reuses_hessian() && design_.X.sparse() == nullptr;
    return shares_passes && design_.X.cols() >= 64 && design_.X.rows() >= 20 * design_.X.cols() ? 12 : 1;
  }

  const Design<Real>& design_;
  const Loss<Real>& loss_;
  GramStepSolver<Real> gram_;
  CategoricalStepSolver<Real> categorical_;
  LeastSquaresStepSolver<Real> least_squares_;
  StepSolver* primary_;
  NewtonSolver<Real> newton_;
};

}  // namespace regress::detail::irls
