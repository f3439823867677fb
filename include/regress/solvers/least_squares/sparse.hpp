#pragma once

#include <cmath>
#include <memory>
#include <optional>
#include <utility>

#include "regress/solvers/least_squares/gram.hpp"
#include "regress/solvers/least_squares/wide.hpp"
#include "regress/solvers/select_algorithm.hpp"
#include "regress/solvers/sparse/source.hpp"

namespace regress::detail {

/// Minimum-norm least squares, or ridge, for a sparse X: by elimination if its columns are one-hot, and
/// otherwise by conjugate gradients (CGLS; Hestenes and Stiefel 1952), which do not compute the rank. Every
/// dense fit compiles this class, so both are behind virtual calls.
template <class Real = double>
class SparseLeastSquares {
 public:
  /// `problem.l2` is the largest alpha that `solve` will be given.
  explicit SparseLeastSquares(const Problem& problem, const SolverOptions& options = {})
      : problem_(problem), initial_point_(options.initial_point) {}

  /// With one target, each call starts from the result of the previous one.
  REGRESS_COLD Solution solve(double alpha) {
    Problem problem = problem_;
    problem.l2 = alpha;
    const SparseSource& X = *problem.data.X.sparse();
    if (Solution direct; should_eliminate_factor(problem) && X.solve_by_elimination(problem, direct))
      return direct;
    if (!is_large_sparse(X)) return solve_dense_fallback(problem);
    if (!solver_) {
      backend_ = X.make_backend(problem.data, problem.fit_intercept, problem_.compute_min_norm());
      solver_ = backend_->make_ridge_solver(problem.penalty_factors, initial_point_);
    }
    const Index p = X.cols();
    const Index target_count = problem_.data.Y.cols();
    Solution solution{make_zeros<Mat>(p, target_count), make_zeros<Vec>(target_count)};
    for (Index k = 0; k < target_count; ++k) {
      if (!solver_->solve(alpha, k, column(solution.coefs, k), solution.intercepts[k]))
        return solve_dense_fallback(problem);
    }
    return solution;
  }

 private:
  static Solution solve_dense_fallback(const Problem& problem) {
    if (const std::optional<Algorithm> algorithm = select_dense_fallback(problem.data.X))
      return algorithm == Algorithm::gram ? solve_gram(problem) : solve_wide(problem);
    fail<ConvergenceError>(problem.data.context, "at alpha ", problem.l2,
                           ", conjugate gradients did not converge on the sparse X (",
                           format_shape(problem.data.X),
                           "); scale its columns with StandardScaler({.with_mean = false}), or use a ridge "
                           "penalty with a larger alpha");
  }

  Problem problem_;
  std::span<const double> initial_point_;
  std::unique_ptr<SparseBackend> backend_;
  std::unique_ptr<SparseRidgeSolver> solver_;
};

}  // namespace regress::detail
