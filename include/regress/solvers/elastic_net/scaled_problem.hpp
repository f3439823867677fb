#pragma once

#include <algorithm>
#include <cmath>
#include <limits>
#include <memory>
#include <span>

#include "regress/core/option_checks.hpp"
#include "regress/solvers/design/gram.hpp"
#include "regress/solvers/elastic_net/dual_newton.hpp"
#include "regress/solvers/select_algorithm.hpp"
#include "regress/solvers/solution.hpp"
#include "regress/solvers/sparse/backend.hpp"

namespace regress::detail {

/// Replaces `Problem::l1` and `Problem::l2` at one point of a path.
struct PenaltyStrength {
  double l1 = 0;
  double l2 = 0;
};

/// The minimizer at one point of a path, in the units of the data.
struct PathPoint {
  SparseCoefficients coef = {};
  double intercept = 0;
  Convergence convergence = {};
};

/// A `Problem` without an offset, as the active-set methods read it. It holds the design matrix, which all
/// targets and penalties share, and converts between its units and those of the data.
template <class Real = double>
class ScaledProblem {
 public:
  /// `problem.l2` is the largest that will be solved for, or 0 if that is unknown.
  REGRESS_COLD ScaledProblem(const Problem& problem, Algorithm algorithm) : problem_(problem) {
    eigen_assert(problem.offset.empty());
    const Dataset& data = problem.data;
    const double min_norm = std::sqrt(problem.l2);
    if (algorithm == Algorithm::sparse) {
      sparse_ = data.X.sparse()->make_backend(data, problem.fit_intercept, problem.compute_min_norm());
      design_ = &sparse_->get_design_matrix();
    } else if (algorithm == Algorithm::wide) {
      design_ = dense_ =
          new DenseDesignMatrix<Real>(data, problem.fit_intercept, min_norm, problem.penalty_factors);
      owned_design_.reset(design_);
    } else {
      check_allocation_size(data.context, "the Gram matrix", data.X.cols(), data.X.cols());
      design_ = new GramDesignMatrix<Real>(data, problem.fit_intercept, min_norm, problem.penalty_factors);
      owned_design_.reset(design_);
    }
    select_target(0);
  }

  /// Initially the target is column 0 of Y.
  REGRESS_COLD void select_target(Index target) {
    design_->select_target(target);
    if (sparse_) large_support_solver_ = sparse_->make_coordinate_descent();
    if (dense_) large_support_solver_.reset(new elastic_net::DualNewton<Real>(*dense_));
  }

  DesignMatrix& design() const { return *design_; }

  /// Null for a Gram matrix, which has no limit on the support.
  elastic_net::LargeSupportSolver* large_support_solver() const { return large_support_solver_.get(); }

  elastic_net::Penalty make_penalty(PenaltyStrength strength) const {
    const ColumnScaling& scaling = design_->scaling();
    return {.l1 = strength.l1,
            .l2 = strength.l2,
            .non_negative = problem_.non_negative,
            .factors = problem_.penalty_factors,
            .scaling = scaling.is_identity() ? nullptr : &scaling,
            .target = design_->target()};
  }

  /// Drops the coefficients that violate `non_negative`, or whose rounding error exceeds the target.
  REGRESS_COLD SparseCoefficients scale_initial_point(std::span<const double> initial_point) const {
    SparseCoefficients coef;
    for (Index j = 0; j < std::ssize(initial_point); ++j) {
      const double value = design_->scaling().scale_coef(initial_point.data()[j], j, design_->target());
      const double norm = (problem_.non_negative ? value : std::abs(value)) * design_->norm(j);
      if (is_finite(norm) && norm > 0 && norm * machine_epsilon < design_->statistics().target_norm)
        coef.add(j, value);
    }
    return coef;
  }

  PathPoint unscale_iterate(const elastic_net::Iterate& iterate) const {
    const ColumnScaling& scaling = design_->scaling();
    const Index target = design_->target();
    const PreciseVec& mean = design_->statistics().mean;
    PathPoint point{iterate.coef};
    DoubleDouble intercept = get_entry(mean, design_->feature_count());
    for (Index k = 0; k < iterate.coef.size(); ++k) {
      const Index j = iterate.coef.column(k);
      point.coef.values.data()[k] = scaling.unscale_coef(iterate.coef.value(k), j, target);
      intercept = intercept - get_entry(mean, j) * DoubleDouble{iterate.coef.value(k)};
    }
    point.intercept = scaling.unscale_intercept(intercept.high, target);
    const double gap = std::ldexp(iterate.gap, -2 * scaling.y_exponent(target));
    point.convergence = {
        .iterations = iterate.iterations,
        .dual_gap = std::min(gap, std::numeric_limits<double>::max()),
        .relative_gap = iterate.gap > 0 ? iterate.gap / std::max(iterate.objective, iterate.gap) : 0,
        .converged = iterate.converged};
    return point;
  }

 private:
  Problem problem_;
  std::unique_ptr<DesignMatrix> owned_design_;
  std::unique_ptr<SparseBackend> sparse_;
  DesignMatrix* design_ = nullptr;            // Owned by one of the two above.
  DenseDesignMatrix<Real>* dense_ = nullptr;  // `design_`, if it has that type.
  std::unique_ptr<elastic_net::LargeSupportSolver> large_support_solver_;
};

}  // namespace regress::detail
