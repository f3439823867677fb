#pragma once

#include <cmath>
#include <optional>
#include <span>

#include "regress/solvers/design/sparse.hpp"
#include "regress/solvers/sparse/backend.hpp"
#include "regress/solvers/sparse/column_rotation.hpp"
#include "regress/solvers/sparse/minimum_norm.hpp"

namespace regress::detail::sparse {

/// Runs `MinimumNormSolver` on a design matrix, with a `ColumnRotation` where dominant columns need one.
template <class Real = double>
class RidgeSolver final : public SparseRidgeSolver {
 public:
  RidgeSolver(SparseDesignMatrix<Real>& design, std::span<const double> penalty_factors,
              std::span<const double> initial_point)
      : design_(design), penalty_factors_(penalty_factors), initial_point_(initial_point) {}

  bool solve(double l2, Index target, double* coef, double& intercept) override {
    if (target != target_) select_target(target);
    const ColumnScaling& scaling = statistics_.scaling;
    MinimumNormSolver<Real> solver(design_.get_matrix(), scaling.x_factors, statistics_.norms, l2);
    std::optional<Vector<Real>> result;
    if (!initial_point_.empty())
      result = solver.solve_from(design_.y(), scale_initial_point(), penalty_factors_);
    if (!result) {
      result = penalty_factors_.empty() ? solve_uniform(solver, l2)
                                        : solver.solve_from(design_.y(), last_coef_, penalty_factors_);
    }
    if (!result) return false;
    last_coef_ = *result;

    const Index p = design_.feature_count();
    auto precise_coef = make_zeros<PreciseVec>(p);
    for (Index j = 0; j < p; ++j) {
      precise_coef(j, 0) = last_coef_[j];
      coef[j] = scaling.unscale_coef(last_coef_[j], j, target);
    }
    const PreciseVec& mean = statistics_.mean;
    intercept =
        scaling.unscale_intercept(compute_intercept(get_entry(mean, p), mean, precise_coef).high, target);
    return true;
  }

 private:
  void select_target(Index target) {
    statistics_ = design_.load_target(target);
    for (Index j = 0; j < design_.feature_count(); ++j) {
      const double rounding_error = design_.data().X.rounding(j).unit * std::abs(statistics_.mean(j, 0)) *
                                    std::sqrt(statistics_.weight);
      if (statistics_.norms[j] <= rounding_error) statistics_.norms[j] = 0;
    }
    // Scaled columns have different units, in which a rotation would change the penalty.
    if (!target_ && statistics_.scaling.x_factors.size() == 0)
      dominant_columns_ = select_dominant_columns(design_.get_matrix().A, statistics_.norms);
    target_ = target;
    last_coef_ = Vector<Real>::Zero(design_.feature_count());
  }

  Vector<Real> scale_initial_point() const {
    Vector<Real> coef(design_.feature_count());
    for (Index j = 0; j < coef.size(); ++j)
      coef[j] = statistics_.norms[j] > 0
                    ? statistics_.scaling.scale_coef(initial_point_.data()[j], j, *target_)
                    : 0;
    return coef;
  }

  std::optional<Vector<Real>> solve_uniform(MinimumNormSolver<Real>& solver, double l2) {
    // Rotating many columns costs more than most fits, so it is then only the fallback.
    constexpr Index max_eager_columns = 16;
    const bool rotates_first = rotation_ || std::ssize(dominant_columns_) <= max_eager_columns;
    std::optional<Vector<Real>> result = rotates_first ? solve_rotated(l2) : std::nullopt;
    if (!result) result = solver.solve(design_.y(), last_coef_);
    if (!result && !rotates_first) result = solve_rotated(l2);
    return result;
  }

  /// Returns nothing if the dominant columns need no rotation, or if the solver does not converge.
  std::optional<Vector<Real>> solve_rotated(double l2) {
    if (dominant_columns_.size() < 2) return std::nullopt;
    if (!rotation_) {
      Vector<Real> tolerances(std::ssize(dominant_columns_));
      for (Index k = 0; k < tolerances.size(); ++k) {
        const Index j = dominant_columns_.data()[k];
        tolerances[k] = compute_rank_tolerance(design_.data().X.rounding(j), statistics_.norms[j],
                                               statistics_.mean(j, 0), statistics_.weight);
      }
      rotation_.emplace(design_.get_column_major(), statistics_.norms, dominant_columns_, tolerances,
                        design_.is_centered());
    }
    if (rotation_->is_identity()) return std::nullopt;
    const std::optional<Vector<Real>> coef =
        MinimumNormSolver<Real>(rotation_->matrix(), {}, rotation_->norms(), l2)
            .solve(design_.y(), rotation_->rotate_coefficients(last_coef_));
    return coef ? std::optional(rotation_->restore_coefficients(*coef)) : std::nullopt;
  }

  SparseDesignMatrix<Real>& design_;
  std::span<const double> penalty_factors_;
  std::span<const double> initial_point_;
  std::optional<Index> target_;
  ColumnStatistics statistics_;
  Vector<Real> last_coef_;  // In scaled units.
  Indices dominant_columns_;
  std::optional<ColumnRotation<Real>> rotation_;
};

}  // namespace regress::detail::sparse
