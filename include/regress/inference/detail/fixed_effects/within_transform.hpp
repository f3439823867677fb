#pragma once

#include <algorithm>
#include <cmath>
#include <optional>
#include <vector>

#include "regress/inference/detail/fixed_effects/conjugate_residual.hpp"
#include "regress/numeric/columns.hpp"
#include "regress/numeric/scale_factor.hpp"

namespace regress::detail::fixed_effects {

/// Replaces a column by its residual from the weighted least-squares fit on the one-hot columns of some
/// factors. By the Frisch-Waugh-Lovell theorem, a regression on such residuals has the slopes and residuals
/// of the regression that includes the factors.
///
/// The means of the largest factor are subtracted directly, and a `ReducedSystem` gives the other effects.
/// A column takes four passes, and one pass over the linking cells per iteration. Memory is linear in the
/// rows and levels.
template <class Real = double>
class WithinTransform {
 public:
  /// The bound on the error of a result, relative to `Norms::within_groups`.
  static constexpr double max_relative_error = 1e-10;

  /// Weighted root mean squares of a column.
  struct Norms {
    double raw = 0;
    double within_groups = 0;  ///< After the means of the largest factor are subtracted.
  };

  /// The effects of all factors are stored in one vector; see `get_factor`.
  WithinTransform(ErrorContext context, std::vector<Factor> factors, Index row_count)
      : context_(context), factors_(std::move(factors)), row_count_(row_count) {
    Factor& largest = *std::ranges::max_element(factors_, {}, &Factor::level_count);
    for (Factor& factor : factors_) {
      if (&factor == &largest) continue;
      factor.first_column = effect_count_;
      effect_count_ += factor.level_count;
      others_.push_back(factor);
    }
    largest.first_column = effect_count_;
    effect_count_ += largest.level_count;
    check_factor_row_count(context, effect_count_);
    largest_ = {largest.codes, largest.level_count};
    if (!others_.empty()) reduced_.emplace(largest_, others_, row_count);
  }

  Index count_effects() const { return effect_count_; }

  /// Its `first_column` is the index of its first effect.
  const Factor& get_factor(std::size_t index) const { return factors_[index]; }

  /// The weights must be positive, and outlive their use by `apply`.
  void set_weights(Weights weights) {
    weights_ = weights;
    parallel_for(2, should_parallelize(static_cast<double>(row_count_)), [&](Index task) {
      if (task == 0 && reduced_) reduced_->set_weights(weights);
      if (task == 1) set_group_weights();
    });
  }

  /// Transforms the columns of `values`, which must be finite, and adds what it subtracts to `effects`.
  std::vector<Norms> apply(Tile values, Tile effects) const {
    SignedVector<Norms> norms(values.cols());
    Matrix<Real> reduced = make_zeros<Matrix<Real>>(reduced_ ? reduced_->size() : 0, values.cols());
    const bool is_parallel = should_parallelize(static_cast<double>(8 * values.size()));
    const Range group_effects{reduced.rows(), largest_.level_count};
    parallel_for(values.cols(), is_parallel, [&](Index j) {
      norms[j] = subtract_group_means(column(values, j), column(effects, j) + group_effects.first,
                                      column(reduced, j));
    });
    if (!reduced_) return norms;

    const Index task_count = Range{0, values.cols()}.chunk_count(lane_count);
    parallel_for(task_count, is_parallel, [&](Index task) {
      solve_reduced(reduced, norms, Range{0, values.cols()}.chunk(task, lane_count));
    });
    parallel_for(values.cols(), is_parallel, [&](Index j) {
      add_multiple(column(effects, j), 1, column(reduced, j), reduced.rows());
      subtract_other_effects(column(values, j), column(reduced, j), column(effects, j) + group_effects.first);
    });
    return norms;
  }

 private:
  static constexpr double tolerance = max_relative_error / 100;

  void set_group_weights() {
    inverse_group_weights_ = make_zeros<Vector<Real>>(largest_.level_count);
    pivot_rows_.assign(static_cast<std::size_t>(largest_.level_count), 0);
    for (std::int32_t i = 0; i < row_count_; ++i) {
      inverse_group_weights_[largest_.codes[i]] += weights_[i];
      pivot_rows_[largest_.codes[i]] = i;
    }
    total_weight_ = inverse_group_weights_.sum();
    for (double& weight : inverse_group_weights_) weight = weight > 0 ? 1 / weight : 0;
  }

  /// Also adds the weighted sums of the results, by level of the other factors, to `level_sums`.
  Norms subtract_group_means(double* values, double* group_effects, double* level_sums) const {
    const std::int32_t* const groups = largest_.codes.get();
    const Weights weights = weights_.data;
    // Subtracting one value of each group first makes the errors relative to the variation within groups.
    Vector<Real> pivots(largest_.level_count);
    Vector<Real> means = make_zeros<Vector<Real>>(pivots.size());
    for (Index g = 0; g < pivots.size(); ++g) pivots[g] = values[pivot_rows_[g]];
    double max_deviation = 0;
    for (Index i = 0; i < row_count_; ++i) {
      const double deviation = values[i] -= pivots[groups[i]];
      means[groups[i]] += weights[i] * deviation;
      max_deviation = std::max(max_deviation, std::abs(deviation));
    }
    finish_means(means, pivots.data());
    add_multiple(group_effects, 1, pivots.data(), pivots.size());

    const double scale = compute_scale_factor(max_deviation);
    double squares = 0;
    for (Index i = 0; i < row_count_; ++i) {
      const double deviation = values[i] -= means[groups[i]];
      squares += weights[i] * (scale * deviation) * (scale * deviation);
      for (const Factor& factor : others_)
        level_sums[factor.first_column + factor.codes[i]] += weights[i] * deviation;
    }
    const double within_groups = std::sqrt(squares / total_weight_) / scale;
    return {std::hypot(within_groups, compute_group_norm(pivots.data())), within_groups};
  }

  /// Replaces the right-hand sides in the columns `cols` of `reduced` by the solutions.
  void solve_reduced(Matrix<Real>& reduced, const SignedVector<Norms>& norms, Range cols) const {
    LaneVectors<Real> vectors = LaneVectors<Real>::Zero(lane_count, reduced.rows());
    Lanes<Real> scales = Lanes<Real>::Ones();
    Lanes<Real> tolerances = scales;
    for (Index k = 0; k < cols.size; ++k) {
      const double norm = norms[cols.first + k].within_groups;
      scales[k] = compute_scale_factor(norm);
      tolerances[k] = tolerance * (scales[k] * norm) * std::sqrt(total_weight_);
      for (Index j = 0; j < reduced.rows(); ++j) vectors(k, j) = scales[k] * reduced(j, cols.first + k);
    }
    vectors = solve_conjugate_residual(context_, *reduced_, std::move(vectors), tolerances);
    for (Index k = 0; k < cols.size; ++k) {
      for (Index j = 0; j < reduced.rows(); ++j) reduced(j, cols.first + k) = vectors(k, j) / scales[k];
    }
  }

  /// Subtracts `other_effects` from `values`, and restores the group means of 0.
  void subtract_other_effects(double* values, const double* other_effects, double* group_effects) const {
    const std::int32_t* const groups = largest_.codes.get();
    const Weights weights = weights_.data;
    Vector<Real> means = make_zeros<Vector<Real>>(largest_.level_count);
    for (Index i = 0; i < row_count_; ++i) {
      double value = values[i];
      for (const Factor& factor : others_) value -= other_effects[factor.first_column + factor.codes[i]];
      values[i] = value;
      means[groups[i]] += weights[i] * value;
    }
    finish_means(means, group_effects);
    for (Index i = 0; i < row_count_; ++i) values[i] -= means[groups[i]];
  }

  /// Converts the `sums` of the groups to means, and adds those to `group_effects`.
  void finish_means(Vector<Real>& sums, double* group_effects) const {
    for (Index g = 0; g < sums.size(); ++g) group_effects[g] += sums[g] *= inverse_group_weights_[g];
  }

  double compute_group_norm(const double* group_effects) const {
    const double scale = compute_scale_factor(find_max_magnitude(group_effects, largest_.level_count));
    double squares = 0;
    for (Index g = 0; g < largest_.level_count; ++g) {
      if (inverse_group_weights_[g] > 0)
        squares += (scale * group_effects[g]) * (scale * group_effects[g]) / inverse_group_weights_[g];
    }
    return std::sqrt(squares / total_weight_) / scale;
  }

  ErrorContext context_;
  std::vector<Factor> factors_;
  Index row_count_;
  Index effect_count_ = 0;
  Factor largest_;
  std::vector<Factor> others_;
  std::optional<ReducedSystem<Real>> reduced_;
  Weights weights_;
  double total_weight_ = 0;
  Vector<Real> inverse_group_weights_;
  Codes pivot_rows_;
};

}  // namespace regress::detail::fixed_effects
