#pragma once

#include <algorithm>
#include <cmath>
#include <utility>

#include "regress/solvers/huber/objective.hpp"
#include "regress/solvers/least_squares/least_squares.hpp"

namespace regress::detail::huber {

/// A primal-dual Newton method (Hintermueller and Stadler 2006) for any X, whose steps are weighted ridge
/// regressions. Inliers have their full weight. Outliers have the weight of iteratively reweighted least
/// squares times a damping factor, which tends to 0 as their dual values approach the bound. So a step is
/// defined even where the inliers do not determine the coefficients.
///
/// It stops when the dual values of a step match the residuals after it and the scale is stationary, or when
/// that holds at a negligible scale, from which it extrapolates to the scale 0.
template <class Real = double>
class DampedNewton {
 public:
  /// Throws if X is not finite. A `damping` of 1 suits a start far from the optimum.
  DampedNewton(const Objective<Real>& objective, Iterate& iterate, double damping)
      : objective_(objective),
        data_(objective.data),
        iterate_(iterate),
        fitted_(make_uninitialized<Vec>(data_.row_count())),
        residuals_(data_.y),
        damping_(make_uninitialized<Vec>(data_.row_count())),
        weights_(make_uninitialized<Vec>(data_.row_count())),
        changes_(make_uninitialized(data_.row_count(), 2)),
        targets_(make_uninitialized(data_.row_count(), 2)) {
    data_.Z.multiply(view(iterate.coef), writable(fitted_));
    if (!all_finite(fitted_.data(), fitted_.size())) require_finite(data_.data);
    add_multiple(residuals_.data(), -1, fitted_.data(), fitted_.size());
    std::fill_n(damping_.data(), damping_.size(), damping);
  }

  /// Takes one step, and returns whether it reached the optimum.
  bool advance(double tolerance) {
    compute_steps();
    const Model model = evaluate_model();
    const double scale = iterate_.scale;
    const double resolution = 64 * machine_epsilon * model.magnitude / scale;  // That of a dual value.
    const bool collapses = model.ratio < 1e-3 || (resolution > 0.5 && model.ratio < 1);
    const double min_ratio = collapses ? std::min(1.0, negligible_scale * model.magnitude / scale) : 0;
    const double error = std::max(model.dual_error, std::abs(std::max(model.ratio, min_ratio) - 1));
    // The accuracy of the least-squares solver limits the error, and depends on the condition of X.
    const bool has_stalled = error < std::min(1e-6 + 100 * resolution, 1e-2) && error > min_error_ / 2;
    min_error_ = error < 1e-2 ? std::min(min_error_, error) : 1;
    if (error <= tolerance + resolution || has_stalled) {
      finish(collapses ? 0 : model.ratio);
      return true;
    }
    const double ratio = std::clamp(model.ratio, std::max(min_ratio, ratio_limit_), 4.0);
    const double length = search_line(ratio);
    take_step(ratio, length);
    ratio_limit_ = length == 1 ? std::max(ratio_limit_ * ratio_limit_, 1e-3) : initial_ratio_limit;
    return false;
  }

  bool is_outlier(Index row) const {
    return std::abs(residuals_[row]) > objective_.epsilon * threshold_scale_;
  }

 private:
  static constexpr double negligible_scale = 1e-9;
  static constexpr double initial_ratio_limit = 0.3;

  struct Model {
    double ratio;       ///< Of the scale that minimizes the model to the current one.
    double dual_error;  ///< The violation of the optimality conditions after a step at a fixed scale.
    double magnitude;   ///< Of the fitted values of the inliers.
  };

  /// The weight of a row in the step, relative to its sample weight. The lower bound limits the condition
  /// number.
  double compute_curvature(Index i) const {
    const double threshold = objective_.epsilon * iterate_.scale;
    const double magnitude = std::abs(residuals_[i]);
    return magnitude <= threshold ? 1 : std::max(damping_[i] * threshold / magnitude, 1e-14);
  }

  bool is_inlier(Index i) const { return std::abs(residuals_[i]) <= objective_.epsilon * iterate_.scale; }

  void compute_steps() {
    const Index p = data_.feature_count();
    const double l2 = objective_.alpha * iterate_.scale;
    // The penalty pulls towards 0, so with one the unknown of the second regression is coef + step.
    const double anchor = l2 > 0 ? 1 : 0;
    const double threshold = objective_.epsilon * iterate_.scale;
    sum_rows<0>(data_.row_count(), [&](Index i, auto&) {
      const double curvature = compute_curvature(i);
      weights_[i] = data_.weights[i] * curvature;
      targets_(i, inlier_part) = is_inlier(i) ? residuals_[i] : 0;
      targets_(i, outlier_part) =
          anchor * fitted_[i] + (is_inlier(i) ? 0 : std::copysign(threshold, residuals_[i]) / curvature);
    });
    const TileSource targets(view(targets_));
    const Problem problem{.data = {data_.data.context, data_.data.X, targets, weights_.data()},
                          .fit_intercept = data_.fit_intercept,
                          .l2 = l2};
    const Solution solution = solve_least_squares<Real>(problem, {}, select_algorithm(problem));
    steps_ = make_zeros<Mat>(p + 1, 2);
    copy_tile(writable(steps_, {0, p}, {0, 2}), view(solution.coefs));
    add_multiple(column(steps_, outlier_part), -anchor, iterate_.coef.data(), p);
    data_.Z.multiply(view(steps_), writable(changes_));
    if (data_.fit_intercept) add_intercept_steps(anchor);
  }

  /// The intercepts of the regressions are those for X, and would lose digits in the conversion to Z.
  void add_intercept_steps(double anchor) {
    const auto [weight, inlier_sum, outlier_sum] = sum_rows<3>(data_.row_count(), [&](Index i, auto& sums) {
      sums[0] += weights_[i];
      sums[1] += weights_[i] * (targets_(i, inlier_part) - changes_(i, inlier_part));
      sums[2] += weights_[i] * (targets_(i, outlier_part) - anchor * fitted_[i] - changes_(i, outlier_part));
    });
    for (const auto& [part, sum] :
         {std::pair(inlier_part, inlier_sum), std::pair(outlier_part, outlier_sum)}) {
      steps_(data_.feature_count(), part) = sum / weight;
      Vector<Real>::Map(column(changes_, part), data_.row_count()).array() += sum / weight;
    }
  }

  double get_change(Index i, double ratio) const {
    return changes_(i, inlier_part) + ratio * changes_(i, outlier_part);
  }

  /// The dual value of row `i` after a full step, according to the model.
  double predict_dual(Index i, double ratio) const {
    const double scale = ratio * iterate_.scale;
    if (is_inlier(i)) return (residuals_[i] - get_change(i, ratio)) / scale;
    return std::copysign(objective_.epsilon, residuals_[i]) -
           compute_curvature(i) * get_change(i, ratio) / scale;
  }

  Model evaluate_model() const {
    const double scale = iterate_.scale;
    const auto [squares, outlier_curvature, inlier_weight, fitted_squares, dual_squares] =
        sum_rows<5>(data_.row_count(), [&](Index i, auto& sums) {
          const double residual = targets_(i, inlier_part) - changes_(i, inlier_part);
          const double weight = is_inlier(i) ? weights_[i] : 0;
          const double dual_error =
              predict_dual(i, 1) - objective_.compute_dual(residuals_[i] - get_change(i, 1), scale);
          sums[0] += weights_[i] * residual * residual;
          sums[1] += weights_[i] * changes_(i, outlier_part) * changes_(i, outlier_part);
          sums[2] += weight;
          sums[3] += weight * fitted_[i] * fitted_[i];
          sums[4] += dual_error * dual_error;
        });
    const auto compute_penalty = [&](StepPart part) {
      return scale * objective_.multiply_penalized(column(steps_, part), column(steps_, part));
    };
    return {objective_.compute_scale_ratio(scale, inlier_weight, squares + compute_penalty(inlier_part),
                                           outlier_curvature + compute_penalty(outlier_part)),
            std::sqrt(dual_squares), 1 + (inlier_weight > 0 ? std::sqrt(fitted_squares / inlier_weight) : 0)};
  }

  Vec make_step(double ratio) const {
    Vec step = make_copy<Vec>(view_cols(steps_, {inlier_part, 1}));
    add_multiple(step.data(), ratio, column(steps_, outlier_part), step.size());
    return step;
  }

  /// Halves the step until the objective does not rise.
  double search_line(double ratio) const {
    const Vec step = make_step(ratio);
    const double scale = iterate_.scale;
    const double linear_penalty = objective_.multiply_penalized(iterate_.coef.data(), step.data());
    const double quadratic_penalty = objective_.multiply_penalized(step.data(), step.data()) / 2;
    const double rounding_error = 16 * machine_epsilon * scale * data_.total_weight;
    double length = 1;
    for (; length > 1e-15; length /= 2) {
      const double next_scale = scale + length * (ratio - 1) * scale;
      const auto [change] = sum_rows<1>(data_.row_count(), [&](Index i, auto& sums) {
        sums[0] += data_.weights[i] * objective_.compute_loss_change(
                                          residuals_[i], scale, length * get_change(i, ratio), next_scale);
      });
      if (change + length * (linear_penalty + length * quadratic_penalty) <= rounding_error) break;
    }
    return length;
  }

  void take_step(double ratio, double length) {
    const double decay = length == 1 ? 0.005 : 0.3;
    sum_rows<0>(data_.row_count(), [&](Index i, auto&) {
      const double dual = predict_dual(i, ratio) / objective_.epsilon;
      const double min_damping = std::max(decay * (is_inlier(i) ? 1 : damping_[i]), 1e-9);
      fitted_[i] += length * get_change(i, ratio);
      residuals_[i] -= length * get_change(i, ratio);
      damping_[i] = std::min(std::max(1 - (residuals_[i] > 0 ? dual : -dual), min_damping), 2.0);
    });
    add_multiple(iterate_.coef.data(), length, make_step(ratio).data(), iterate_.coef.size());
    threshold_scale_ = iterate_.scale += length * (ratio - 1) * iterate_.scale;
  }

  /// Takes a full step. At the scale 0, the outliers are those at the last positive scale.
  void finish(double ratio) {
    for (Index i = 0; i < residuals_.size(); ++i) residuals_[i] -= get_change(i, ratio);
    add_multiple(iterate_.coef.data(), 1, make_step(ratio).data(), iterate_.coef.size());
    threshold_scale_ = (ratio > 0 ? ratio : 1) * iterate_.scale;
    iterate_.scale *= ratio;
  }

  const Objective<Real>& objective_;
  const robust::ShiftedData<Real>& data_;
  Iterate& iterate_;
  Vec fitted_;
  Vec residuals_;  // Updated separately from `fitted_`, so that small ones keep their relative accuracy.
  Vec damping_;
  Vec weights_;
  Mat changes_;  // Z times `steps_`.
  Mat targets_;
  Mat steps_;
  double ratio_limit_ = initial_ratio_limit;
  double min_error_ = 1;
  double threshold_scale_ = iterate_.scale;
};

}  // namespace regress::detail::huber
