#pragma once

#include <cmath>
#include <span>
#include <utility>

#include "regress/solvers/design/sparse_coefficients.hpp"
#include "regress/solvers/residuals.hpp"
#include "regress/statistics/column_scaling.hpp"
#include "regress/statistics/rank_tolerance.hpp"

namespace regress::detail {

/// Statistics of the columns of a `DesignMatrix` and of its target, in scaled units.
struct ColumnStatistics {
  double weight = 0;
  PreciseVec mean = {};   ///< Of each feature, then of the target. Zeros without centering.
  Vec norms = {};         ///< 0 for a column that is constant up to rounding, which solvers skip.
  Vec error_norms = {};   ///< The rounding errors of `compute_gradients` are proportional to these.
  Vec correlations = {};  ///< Z'y.
  double target_norm = 0;
  ColumnScaling scaling = {};
  Vec rank_tolerances = {};  ///< See `compute_rank_tolerance`. Set by `set_statistics`.
};

/// The sum of the squared terms of a combination of columns with these `norms`. Its own squared norm has a
/// rounding error of about epsilon times that.
inline double sum_squared_terms(const double* combination, const double* norms, Index size) {
  double sum = 0;
  for (Index i = 0; i < size; ++i) sum += (combination[i] * norms[i]) * (combination[i] * norms[i]);
  return sum;
}

/// The matrix Z and the target y of a least-squares loss: the data centered, multiplied by the square roots
/// of the weights, and scaled by powers of two if their squares would leave the range of `double`.
///
/// "Gradient" means Z'(y - Z b), the negative gradient of the loss. The products with Z and Z' are fused in
/// it so that an implementation can hold only Z'Z. An instance is for one thread, and must not outlive its
/// data. Each storage format is one subclass; a matrix of several blocks is a subclass that delegates.
class DesignMatrix {
 public:
  DesignMatrix(const DesignMatrix&) = delete;
  DesignMatrix& operator=(const DesignMatrix&) = delete;
  virtual ~DesignMatrix() = default;

  /// Makes a column of Y the target. It must precede all other calls. Throws if a value is not finite.
  virtual void select_target(Index target) = 0;

  /// Until the next call, `compute_gram` and `update_gradient` are given no other columns than these.
  virtual void set_working_set(const Indices& columns) = 0;

  /// Z_left' Z_right.
  virtual Mat compute_gram(const Indices& left, const Indices& right) const = 0;

  /// Sets at least the working set's entries of `gradient`, which has one entry per feature.
  virtual void update_gradient(const SparseCoefficients& coef, Vec& gradient) const = 0;

  /// The gradient of all features, one column per element of `coefs`.
  virtual Mat compute_gradients(std::span<const SparseCoefficients> coefs) const = 0;

  /// The residual sums of a fit to the scaled, uncentered rows, in double-double.
  virtual ResidualSums compute_residual_sums(const PreciseFit& fit) const = 0;

  /// The original, unscaled data.
  const Dataset& data() const { return data_; }
  Index target() const { return target_; }
  bool is_centered() const { return is_centered_; }
  Index row_count() const { return data_.X.rows(); }
  Index feature_count() const { return data_.X.cols(); }

  const ColumnStatistics& statistics() const { return statistics_; }
  const ColumnScaling& scaling() const { return statistics_.scaling; }
  double norm(Index j) const { return statistics_.norms[j]; }

  /// The magnitude of the terms that cancel in the residual of `coef`.
  REGRESS_NOINLINE double compute_term_magnitude(const SparseCoefficients& coef) const {
    double sum = statistics_.target_norm;
    for (Index k = 0; k < coef.size(); ++k) sum += std::abs(coef.value(k)) * norm(coef.column(k));
    return sum;
  }

  /// The rounding error of a gradient entry at `coef`, divided by the norm of its column.
  double estimate_gradient_error(const SparseCoefficients& coef) const {
    return 8 * machine_epsilon * compute_term_magnitude(coef);
  }

  /// Whether `residual_norm` is within the rounding error of the target.
  bool is_exact_fit(double residual_norm) const {
    const double mean_norm = std::abs(statistics_.mean(feature_count(), 0)) * std::sqrt(statistics_.weight);
    return residual_norm <= machine_epsilon * (4 * statistics_.target_norm + mean_norm / 2);
  }

 protected:
  DesignMatrix(const Dataset& data, bool centered) : data_(data), is_centered_(centered) {}

  /// `select_target` ends with this call.
  void set_statistics(Index target, ColumnStatistics statistics, const RowSource& scaled_X) {
    target_ = target;
    statistics_ = std::move(statistics);
    statistics_.rank_tolerances.resize(feature_count());
    for (Index j = 0; j < feature_count(); ++j) {
      statistics_.rank_tolerances[j] = compute_rank_tolerance(
          scaled_X.rounding(j).ignore_redundancy(), norm(j), statistics_.mean(j, 0), statistics_.weight);
      if (norm(j) <= statistics_.rank_tolerances[j]) statistics_.norms[j] = statistics_.correlations[j] = 0;
    }
  }

 private:
  Dataset data_;
  bool is_centered_;
  Index target_ = 0;
  ColumnStatistics statistics_;
};

}  // namespace regress::detail
