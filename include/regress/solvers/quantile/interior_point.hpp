#pragma once

#include <algorithm>
#include <cmath>
#include <vector>

#include "regress/numeric/inverse_cholesky.hpp"
#include "regress/solvers/quantile/linear_program.hpp"
#include "regress/statistics/order_statistics.hpp"

namespace regress::detail::quantile_regression {

/// An estimate of the solution of a dense `LinearProgram`, by Mehrotra's (1992) predictor-corrector method.
/// It stops when the signs of most residuals are clear, after about 10 iterations of O(rows columns^2). The
/// simplex method verifies those signs, so an error here costs only time.
///
/// A residual is split as positive - negative part, and a dual value u has the slacks 1 - u and 1 + u. The
/// product of each part with its slack tends to 0.
template <class Real = double>
class InteriorPoint {
 public:
  InteriorPoint(const Submatrix<Real>& A, const LinearProgram<Real>& program)
      : A_(A), program_(program), rows_(program.weights.size()), values_(rows_.size()) {
    std::vector<double> magnitudes;
    for (Index i = 0; i < A.row_count(); ++i) magnitudes.push_back(std::abs(program.residuals[i]));
    const double scale = quantile(magnitudes, 0.8);
    const double mean_weight = Vector<Real>::Map(program.weights.data(), A.row_count()).mean();
    for (Index i = 0; i < rows_.size(); ++i) {
      // Only the sign of an extreme residual matters, and its magnitude would cost iterations.
      const double residual = std::clamp(program.residuals[i], -1e5 * scale, 1e5 * scale);
      const double barrier = mean_weight / std::max(program.weights[i], mean_weight);
      rows_[i] = {barrier, std::max(residual, 0.0) + barrier * scale,
                  std::max(-residual, 0.0) + barrier * scale};
      total_weight_ += barrier * program.weights[i];
    }
  }

  /// Iterates until at most `count` rows have an uncertain sign. Returns false if that fails.
  bool solve(Index count) {
    constexpr int max_iterations = 30;
    double infeasibility = 1;
    for (int iteration = 0; iteration < max_iterations; ++iteration) {
      const double gap = factor_normal_matrix();
      if (!is_finite(gap) || gap <= 0) return false;
      const StepLengths affine = compute_direction(0, false);
      const double reduction = std::min(compute_gap(affine) / gap, 1.0);
      const StepLengths lengths = compute_direction(gap * reduction * reduction * reduction, true);
      Index uncertain_count = 0;
      for (Index i = 0; Row& row : rows_) {
        row.advance(lengths);
        uncertain_count +=
            program_.weights[i++] > 0 && std::min(row.upper_slack, row.lower_slack) > 0.1 ? 1 : 0;
      }
      infeasibility *= 1 - lengths.dual;
      if (uncertain_count <= count && infeasibility < 1e-3) return true;
    }
    return false;
  }

  double get_residual(Index row) const { return rows_[row].positive - rows_[row].negative; }

 private:
  struct StepLengths {
    double primal;
    double dual;
  };

  struct Row {
    double barrier =
        1;  ///< The factor of its target product. It is small for a heavy row, such as a penalty.
    double positive = 0;
    double negative = 0;
    double upper_slack = 1;
    double lower_slack = 1;
    double curvature = 0;  ///< The derivative of the dual value with respect to the residual.
    double positive_step = 0;
    double negative_step = 0;
    double dual_step = 0;

    void advance(StepLengths lengths) {
      positive += lengths.primal * positive_step;
      negative += lengths.primal * negative_step;
      upper_slack -= lengths.dual * dual_step;
      lower_slack += lengths.dual * dual_step;
    }

    double compute_gap() const { return (positive * upper_slack + negative * lower_slack) / 2; }
  };

  /// The mean product of a part and its slack after a step.
  double compute_gap(StepLengths lengths) const {
    double sum = 0;
    for (Index i = 0; i < rows_.size(); ++i) {
      Row row = rows_[i];
      row.advance(lengths);
      sum += program_.weights[i] * row.compute_gap();
    }
    return sum / total_weight_;
  }

  /// Returns the current gap.
  double factor_normal_matrix() {
    double gap = 0;
    for (Index i = 0; i < rows_.size(); ++i) {
      Row& row = rows_[i];
      row.curvature = row.upper_slack * row.lower_slack /
                      (row.positive * row.lower_slack + row.negative * row.upper_slack);
      values_[i] = program_.weights[i] * row.curvature;
      gap += program_.weights[i] * row.compute_gap();
    }
    Mat gram = A_.compute_gram(values_.data());
    for (Index j = 0; j < gram.cols(); ++j) gram(j, j) += values_[A_.row_count() + j];
    const InverseCholesky factor = inverse_cholesky<Real>(view(gram), 1e14);
    inverse_factor_ = factor.T;
    for (const Index j : factor.deferred) std::fill_n(column(inverse_factor_, j), gram.rows(), 0.0);
    return gap / total_weight_;
  }

  /// The Newton direction towards products of `target`, with the second-order term of the previous direction
  /// if `is_corrector`. Returns the step lengths that keep the parts and the slacks positive.
  StepLengths compute_direction(double target, bool is_corrector) {
    const Index m = A_.row_count();
    for (Index i = 0; i < rows_.size(); ++i) {  // The direction for fixed coefficients, in part.
      Row& row = rows_[i];
      row.positive_step =
          (is_corrector ? (row.barrier * target + row.dual_step * row.positive_step) / row.upper_slack : 0) -
          row.positive;
      row.negative_step =
          (is_corrector ? (row.barrier * target - row.dual_step * row.negative_step) / row.lower_slack : 0) -
          row.negative;
      row.dual_step = row.curvature * (row.negative_step - row.positive_step);
      values_[i] = program_.weights[i] * ((row.lower_slack - row.upper_slack) / 2 + row.dual_step);
    }
    const Vec step = apply_gram_inverse(inverse_factor_, program_.compute_gradient(A_, values_));
    A_.multiply(step.data(), values_.data());
    std::copy_n(step.data(), step.size(), &values_[m]);
    double primal_rate = 0;
    double dual_rate = 0;
    for (Index i = 0; i < rows_.size(); ++i) {
      Row& row = rows_[i];
      row.dual_step -= row.curvature * values_[i];
      const double upper_rate = row.dual_step / row.upper_slack;
      const double lower_rate = -row.dual_step / row.lower_slack;
      row.positive_step += row.positive * upper_rate;
      row.negative_step += row.negative * lower_rate;
      if (program_.weights[i] == 0) {  // An unpenalized coefficient must not limit the step.
        row = {1, 1, 1};
        continue;
      }
      primal_rate = std::max(primal_rate,
                             std::max(-row.positive_step / row.positive, -row.negative_step / row.negative));
      dual_rate = std::max(dual_rate, std::max(upper_rate, lower_rate));
    }
    constexpr double max_fraction = 0.99;
    return {max_fraction / std::max(primal_rate, max_fraction),
            max_fraction / std::max(dual_rate, max_fraction)};
  }

  const Submatrix<Real>& A_;
  const LinearProgram<Real>& program_;
  SignedVector<Row> rows_;
  Vec values_;  // One temporary value per row.
  Mat inverse_factor_;
  double total_weight_ = 0;
};

}  // namespace regress::detail::quantile_regression
