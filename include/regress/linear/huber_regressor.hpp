#pragma once

#include <algorithm>
#include <string>
#include <utility>

#include "regress/linear/detail/linear_model.hpp"
#include "regress/solvers/huber/huber.hpp"

namespace regress {

struct HuberRegressorOptions {
  double epsilon = 1.35;  ///< A residual above `epsilon` times the scale is an outlier; at least 1.
  Index max_iter = 1000;
  double alpha = 1e-4;      ///< The strength of the L2 penalty; at least 0.
  bool warm_start = false;  ///< Starts from the last fit.
  bool fit_intercept = true;
  double tol = 1e-9;               ///< The step, relative to the scale, that counts as converged.
  bool allow_unconverged = false;  ///< Keeps the last iterate instead of throwing `ConvergenceError`.
};

namespace detail {

template <class Scalar>
struct HuberState : LinearState<Scalar> {
  double scale = 0;
  Vector<bool> outliers = {};
  Index n_iter = 0;
  bool converged = true;
};

}  // namespace detail

/// Linear regression that is robust to outliers in y (Huber 1981, Owen 2007). Over the coefficients b, the
/// intercept and the scale s >= 0, it minimizes
///
///     sum_i w_i (s + s H(r_i / s)) + alpha |b|^2,
///
/// where r is the residual, and H(z) is z^2 up to |z| = epsilon and continues linearly. Newton's method needs
/// about 8 weighted least-squares fits, or on tall data one such fit and a few passes of O(n p).
template <class Scalar = double>
class HuberRegressor : public detail::LinearPredictor<"HuberRegressor", Scalar, HuberRegressorOptions,
                                                      detail::HuberState<Scalar>> {
 public:
  using State = detail::HuberState<Scalar>;

  HuberRegressor() = default;
  explicit HuberRegressor(HuberRegressorOptions options) : HuberRegressor::LinearPredictor(options) {}

  /// The scale of the residuals. It is 0 if the model fits enough of the rows exactly.
  Scalar scale() const { return static_cast<Scalar>(this->state("scale").scale); }

  /// Whether each training row has a positive weight and a residual above `epsilon` times `scale()`.
  template <class Self>
  detail::MemberResult<Self, Vector<bool>> outliers(this Self&& self) {
    return self.state("outliers").outliers;
  }

  Index n_iter() const { return this->state("n_iter").n_iter; }

  /// False only with `allow_unconverged`, if the solver stopped at `max_iter`.
  bool converged() const { return this->state("converged").converged; }

  State train(const detail::Dataset& data) const {
    const HuberRegressorOptions& options = this->options();
    detail::require_option(data.context, "epsilon", options.epsilon, options.epsilon >= 1, "at least 1");
    detail::require_positive(data.context, "max_iter", options.max_iter);
    detail::require_non_negative(data.context, "alpha", options.alpha);
    detail::require_non_negative(data.context, "tol", options.tol);
    detail::HuberProblem problem{data, options.epsilon, options.alpha, options.fit_intercept};
    detail::SolverOptions solver_options{.tolerance = options.tol, .max_iterations = options.max_iter};
    if (options.warm_start && this->is_fitted() && this->n_features_in() == data.X.cols()) {
      const State& last = this->state();
      solver_options.initial_point = {last.coef.exact().data(), static_cast<std::size_t>(data.X.cols())};
      problem.initial_intercept = last.intercept;
      problem.initial_scale = last.scale;
    }
    detail::HuberSolution solution = detail::solve_huber(problem, solver_options);
    const detail::Convergence convergence = solution.get_convergence(0);
    if (!convergence.converged && !options.allow_unconverged) {
      detail::fail<ConvergenceError>(data.context,
                                     "Newton's method did not converge in max_iter = ", options.max_iter,
                                     " iterations; raise max_iter or tol");
    }
    return {detail::make_linear_state<Scalar>(solution, 0), solution.scale, std::move(solution.outliers),
            convergence.iterations, convergence.converged};
  }

  // The fields of its model file.

  static void describe_options(auto& archive, auto& options) {
    archive.field("epsilon", options.epsilon);
    archive.field("max_iter", options.max_iter);
    archive.field("alpha", options.alpha);
    archive.field("warm_start", options.warm_start);
    archive.field("fit_intercept", options.fit_intercept);
    archive.field("tol", options.tol);
    archive.field("allow_unconverged", options.allow_unconverged);
  }

  static void describe_state(auto& archive, auto& state) {
    HuberRegressor::describe_coefficients(archive, state);
    archive.statistic_field("scale", state.scale);
    std::string digits;  // One byte per training row, where a list would take several.
    for (const bool is_outlier : state.outliers) digits += is_outlier ? '1' : '0';
    archive.field("outliers", digits);
    archive.require(digits.find_first_not_of("01") == std::string::npos, "outliers",
                    " must consist of the digits 0 and 1");
    state.outliers.resize(std::ssize(digits));
    std::ranges::transform(digits, state.outliers.data(), [](char digit) { return digit == '1'; });
    archive.integer_field("n_iter", state.n_iter);
    archive.field("converged", state.converged);
  }
};

}  // namespace regress
