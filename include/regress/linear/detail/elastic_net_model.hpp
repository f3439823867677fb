#pragma once

#include <vector>

#include "regress/linear/detail/elastic_net_settings.hpp"
#include "regress/linear/detail/linear_model.hpp"
#include "regress/solvers/solve.hpp"

namespace regress::detail {

template <class Scalar>
struct ElasticNetState : LinearState<Scalar> {
  Index n_iter = 0;
  double dual_gap = 0;
  bool converged = true;
};

/// The base class of `Lasso`, `ElasticNet` and their cross-validated forms.
template <EstimatorName Name, class Scalar, class Options, class State = ElasticNetState<Scalar>>
class ElasticNetModel : public LinearPredictor<Name, Scalar, Options, State> {
 public:
  /// The number of iterations that added features. It is 0 if it started at the optimum.
  Index n_iter() const { return this->state("n_iter").n_iter; }

  /// An upper bound on the objective minus its minimum.
  Scalar dual_gap() const { return static_cast<Scalar>(this->state("dual_gap").dual_gap); }

  /// False only with `allow_unconverged`, if the solver stopped at `max_iter`.
  bool converged() const { return this->state("converged").converged; }

  // The fields of its model file.

  static void describe_state(auto& archive, auto& state) {
    ElasticNetModel::describe_coefficients(archive, state);
    archive.integer_field("n_iter", state.n_iter);
    archive.statistic_field("dual_gap", state.dual_gap);
    archive.field("converged", state.converged);
  }

 protected:
  using LinearPredictor<Name, Scalar, Options, State>::LinearPredictor;

  static void describe_solver_options(auto& archive, auto& options) {
    archive.field("fit_intercept", options.fit_intercept);
    archive.field("max_iter", options.max_iter);
    archive.field("tol", options.tol);
    archive.field("positive", options.positive);
    archive.field("allow_unconverged", options.allow_unconverged);
    archive.field("penalty_factors", options.penalty_factors);
  }

  /// Fits each target at `options().alpha`.
  std::vector<State> fit_targets(const Dataset& data, double l1_ratio) const {
    const Options& options = this->options();
    require_non_negative(data.context, "alpha", options.alpha);
    ElasticNetSettings settings(data.context, options, l1_ratio);
    if (options.warm_start && this->is_fitted() && this->n_features_in() == data.X.cols()) {
      settings.solver_options.initial_point = {this->state().coef.exact().data(),
                                               static_cast<std::size_t>(data.X.cols())};
    }
    const double total_weight = sum_weights(data);
    const Problem problem = settings.make_problem(data, options.alpha, total_weight);
    const Solution solution = solve(problem, settings.solver_options);
    std::vector<State> states;
    for (Index k = 0; k < data.Y.cols(); ++k) {
      const Convergence convergence =
          settings.check_convergence(data.context, solution.get_convergence(k), options.alpha, total_weight);
      states.push_back({make_linear_state<Scalar>(solution, k), convergence.iterations, convergence.dual_gap,
                        convergence.converged});
    }
    return states;
  }
};

}  // namespace regress::detail
