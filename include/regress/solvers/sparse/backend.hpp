#pragma once

#include <memory>
#include <span>

#include "regress/solvers/design/design_matrix.hpp"
#include "regress/solvers/elastic_net/iterate.hpp"

namespace regress::detail {

/// Ridge, or minimum-norm least squares, on a sparse X.
class SparseRidgeSolver {
 public:
  SparseRidgeSolver() = default;
  SparseRidgeSolver(const SparseRidgeSolver&) = delete;
  SparseRidgeSolver& operator=(const SparseRidgeSolver&) = delete;
  virtual ~SparseRidgeSolver() = default;

  /// Writes the solution for a column of Y, in the units of the data, or returns false if it does not
  /// converge. Consecutive calls for one `target` start from the previous solution.
  virtual bool solve(double l2, Index target, double* coef, double& intercept) = 0;
};

/// Owns the design matrix of a sparse data set, and creates the solvers for it, which must not outlive it.
/// The indirection keeps their code out of programs that pass no sparse matrix.
class SparseBackend {
 public:
  SparseBackend() = default;
  SparseBackend(const SparseBackend&) = delete;
  SparseBackend& operator=(const SparseBackend&) = delete;
  virtual ~SparseBackend() = default;

  virtual DesignMatrix& get_design_matrix() = 0;

  /// The arguments are as in `Problem` and `SolverOptions`, and must outlive the solver.
  virtual std::unique_ptr<SparseRidgeSolver> make_ridge_solver(std::span<const double> penalty_factors,
                                                               std::span<const double> initial_point) = 0;
  virtual std::unique_ptr<elastic_net::LargeSupportSolver> make_coordinate_descent() = 0;
};

}  // namespace regress::detail
