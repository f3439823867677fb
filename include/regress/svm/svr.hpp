#pragma once

#include <algorithm>
#include <cmath>
#include <string_view>
#include <utility>

#include "regress/core/option_checks.hpp"
#include "regress/core/progress.hpp"
#include "regress/estimator/regressor_base.hpp"
#include "regress/svm/detail/svr_problem.hpp"
#include "regress/svm/kernel.hpp"

namespace regress {

struct SVROptions {
  Kernel kernel = Kernel::rbf;
  int degree = 3;  ///< Of the polynomial kernel.
  Gamma gamma = Gamma::scale;
  double coef0 = 0;         ///< The constant in the polynomial and sigmoid kernels.
  double tol = 1e-3;        ///< The largest violation of the optimality conditions, in the units of y.
  double C = 1;             ///< The cost of an error. Less is smoother.
  double epsilon = 0.1;     ///< Errors up to this size cost nothing.
  bool shrinking = true;    ///< Set settled samples aside while the others are solved.
  double cache_size = 200;  ///< The most MiB of kernel values to keep.
  Index max_iter = -1;      ///< The most steps; -1 allows 4000 per row, and at least a million.
  bool allow_unconverged = false;
  ProgressCallback progress = {};
};

namespace detail {

struct SvrState {
  Features features = {};
  KernelExpansion function = {};
  Indices support = {};  ///< The training row of each support vector.
  Index n_iter = 0;
  bool converged = true;
};

}  // namespace detail

/// Epsilon-insensitive support vector regression (Smola and Schölkopf, 2004). Over the functions f of the
/// kernel's space, with a free intercept, it minimises
///
///     |f|^2 / 2 + C sum_i w_i max(0, |y_i - f(x_i)| - epsilon).
///
/// The dual is solved until no pair of samples violates its optimality conditions by more than `tol`, or
/// `ConvergenceError` is thrown. A fit takes about rows^2 x columns operations, and memory for a few copies
/// of X and the cache. A prediction takes support vectors x columns.
template <class Scalar = double>
class SVR : public detail::RegressorBase<"SVR", Scalar, SVROptions, detail::SvrState> {
  using Base = detail::RegressorBase<"SVR", Scalar, SVROptions, detail::SvrState>;
  friend Base;

 public:
  SVR() = default;
  explicit SVR(SVROptions options) : Base(std::move(options)) {}

  /// The training rows that became support vectors, in ascending order.
  Indices support() const { return this->state("support").support; }
  Index n_support() const { return std::ssize(this->state("n_support").support); }
  Matrix<Scalar> support_vectors() const {
    return function("support_vectors").support_vectors.template cast<Scalar>();
  }

  /// The factor of each support vector's kernel in a prediction.
  Vector<Scalar> dual_coef() const { return function("dual_coef").dual_coef.template cast<Scalar>(); }

  /// The slopes, which only the linear kernel has.
  Vector<Scalar> coef() const {
    if (function("coef").kernel.kind != Kernel::linear) {
      detail::fail(this->get_context("coef"),
                   "the kernel must be Kernel::linear; other kernels have no slopes");
    }
    return function("coef").coef.template cast<Scalar>();
  }

  Scalar intercept() const { return static_cast<Scalar>(function("intercept").intercept); }

  /// The number that the option `gamma` stood for.
  Scalar gamma() const { return static_cast<Scalar>(function("gamma").kernel.gamma); }

  Index n_iter() const { return this->state("n_iter").n_iter; }
  bool converged() const { return this->state("converged").converged; }

  // The fields of its model file.

  static void describe_options(auto& archive, auto& options) {
    archive.field("kernel", options.kernel);
    archive.field("degree", options.degree);
    archive.field("gamma", options.gamma);
    archive.field("coef0", options.coef0);
    archive.field("tol", options.tol);
    archive.field("C", options.C);
    archive.field("epsilon", options.epsilon);
    archive.field("shrinking", options.shrinking);
    archive.field("cache_size", options.cache_size);
    archive.field("max_iter", options.max_iter);
    archive.field("allow_unconverged", options.allow_unconverged);
  }

  static void describe_state(auto& archive, auto& state) {
    auto& function = state.function;
    auto& kernel = function.kernel;
    archive.field("kernel", kernel.kind);
    archive.field("degree", kernel.degree);
    archive.require(kernel.degree >= 0, "degree", " is ", kernel.degree, " but must be at least 0");
    archive.field("gamma", kernel.gamma);
    archive.require(kernel.gamma >= 0, "gamma", " is ", kernel.gamma, " but must be at least 0");
    archive.field("coef0", kernel.coef0);

    archive.matrix_field("support_vectors", function.support_vectors, state.features.count);
    archive.field("dual_coef", function.dual_coef, function.support_vectors.rows());
    archive.field("support", state.support, function.support_vectors.rows());
    if (kernel.kind == Kernel::linear) archive.field("coef", function.coef, state.features.count);
    archive.field("intercept", function.intercept);
    archive.integer_field("n_iter", state.n_iter);
    archive.field("converged", state.converged);
  }

 private:
  const detail::KernelExpansion& function(std::string_view method) const {
    return this->state(method).function;
  }

  void check_options(detail::ErrorContext context) const {
    const SVROptions& options = this->options();
    detail::require_non_negative(context, "degree", options.degree);
    detail::require_non_negative(context, "gamma", options.gamma.value);
    detail::require_option(context, "coef0", options.coef0, true, "a number");
    detail::require_positive(context, "tol", options.tol);
    detail::require_positive(context, "C", options.C);
    detail::require_non_negative(context, "epsilon", options.epsilon);
    detail::require_non_negative(context, "cache_size", options.cache_size);
    detail::require_option(context, "max_iter", options.max_iter,
                           options.max_iter > 0 || options.max_iter == -1, "greater than 0, or -1");
  }

  detail::SvrState train(const detail::Dataset& data) const {
    check_options(data.context);
    const SVROptions& options = this->options();
    const detail::Samples samples = detail::read_samples(data);
    const detail::KernelFunction kernel{options.kernel, options.degree,
                                        detail::settle_gamma(options.gamma, data), options.coef0};
    const detail::SvrSettings settings{
        .C = options.C,
        .epsilon = options.epsilon,
        .tol = options.tol,
        .max_steps = options.max_iter > 0 ? options.max_iter : 4000 * std::max<Index>(samples.size(), 250),
        .shrinking = options.shrinking,
        .cache_bytes = options.cache_size * 1024 * 1024};
    detail::ProgressReporter progress(data.context, options.progress, settings.max_steps);
    detail::SvrSolution solution = detail::solve_svr(data.context, samples, kernel, settings, progress);

    const bool converged = solution.violation <= solution.tolerance;
    if (!converged && !options.allow_unconverged) {
      detail::fail<ConvergenceError>(
          data.context, "after ", solution.steps, " steps the optimality conditions hold to ",
          solution.violation, ", not to ", solution.tolerance,
          "; try scaling the columns with StandardScaler, a smaller C, or a larger tol or max_iter");
    }
    progress.finish();
    const Indices rows = detail::find_positive_weight_rows(data);
    for (Index& position : solution.support) position = rows.data()[position];
    return {.function = std::move(solution.function),
            .support = std::move(solution.support),
            .n_iter = solution.steps,
            .converged = converged};
  }

  static void predict_rows(const detail::SvrState& state, detail::ErrorContext context,
                           const detail::RowSource& X, double* out) {
    detail::evaluate_rows(state.function, context, X, out);
  }

  static double predict_row(const detail::SvrState& state, const auto& row) {
    return detail::evaluate_row(state.function, row);
  }
};

}  // namespace regress
