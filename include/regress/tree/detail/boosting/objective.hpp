#pragma once

#include <algorithm>
#include <cmath>
#include <span>
#include <vector>

#include "regress/numeric/scale_factor.hpp"
#include "regress/solvers/irls/distribution.hpp"
#include "regress/tree/detail/boosting/binned_tree.hpp"
#include "regress/tree/detail/boosting/row_losses.hpp"

namespace regress::detail::boosting {

/// The sums of the derivatives, losses and weights of a set of rows.
struct Evaluation {
  RowSums sums = {};
  double loss = 0;
  double weight = 0;

  friend Evaluation operator+(const Evaluation& a, const Evaluation& b) {
    return {a.sums + b.sums, a.loss + b.loss, a.weight + b.weight};
  }
};

/// The weighted loss as a function of each row's sum of baseline and leaf values. Targets and weights are
/// scaled by powers of two, so that no unit causes overflow or changes the trees.
template <class Real = double>
class Objective {
 public:
  /// Validates y, and sets every sum to the constant that minimizes the loss of `training_rows`.
  Objective(const Options& options, const Dataset& data, std::span<const RowIndex> training_rows)
      : options_(options), y_(materialize<Vector<Real>>(data.context, "y", data.Y)) {
    if (has_log_link()) get_distribution().check_targets(data.context, "y", y_.data(), y_.size());
    double max_target = 0;
    double max_weight = 0;
    for (const RowIndex row : training_rows) {
      max_target = std::max(max_target, std::abs(y_[row]));
      max_weight = std::max(max_weight, data.weights[row]);
    }
    if (has_log_link() && max_target == 0)
      fail(data.context, "y is 0 in every training row, but the poisson loss needs a positive mean");
    target_scale_ = compute_scale_factor(max_target);
    weight_scale_ = compute_scale_factor(max_weight);
    y_ *= target_scale_;
    if (data.weights) {
      weights_.resize(y_.size());
      for (Index i = 0; i < y_.size(); ++i) weights_[i] = data.weights[i] * weight_scale_;
    }
    gradients_ = make_uninitialized<Vector<Real>>(y_.size());
    if (data.weights || has_log_link()) hessians_ = make_uninitialized<Vector<Real>>(y_.size());
    sums_ = make_zeros<Vector<Real>>(y_.size());
    baseline_ = compute_baseline(training_rows);
    if (has_log_link()) {
      std::fill_n(sums_.data(), sums_.size(), baseline_);
    } else {
      for (Real& target : y_) target -= baseline_;  // A large offset in the sums would round the leaf values.
    }
  }

  bool has_log_link() const { return options_.loss == Loss::poisson || options_.loss == Loss::gamma; }
  bool is_quantile() const {
    return options_.loss == Loss::absolute_error || options_.loss == Loss::quantile;
  }

  Weights get_weights() const { return {weights_.size() > 0 ? weights_.data() : nullptr}; }
  Derivatives get_derivatives() const {
    return {gradients_.data(), hessians_.size() > 0 ? hessians_.data() : nullptr};
  }

  /// The baseline in the units of y.
  double get_unscaled_baseline() const {
    return has_log_link() ? baseline_ - std::log(target_scale_) : baseline_ / target_scale_;
  }

  /// The factor from the units of y to those of the leaf values.
  double get_value_scale() const { return has_log_link() ? 1 : target_scale_; }

  double unscale_loss(double loss) const {
    if (options_.loss == Loss::gamma) return loss;
    return options_.loss == Loss::squared_error ? loss / target_scale_ / target_scale_ : loss / target_scale_;
  }

  /// scikit-learn requires a hessian of 0.001 per leaf, which forbids every split if weights or Poisson rates
  /// are small. Here the bound decreases with the mean hessian, but stays above the rounding errors of
  /// subtraction.
  LeafObjective make_leaf_objective(const RowSums& total) const {
    const double scale =
        std::min(weight_scale_ * (options_.loss == Loss::poisson ? target_scale_ : 1), 1e300);
    return {
        .l2 = std::min(options_.l2_regularization * scale, 1e100),
        .min_count = static_cast<double>(options_.min_samples_leaf),
        .min_hessian = std::max(1e-3 * std::min(scale, total.hessian / total.count), 1e-14 * total.hessian)};
  }

  /// Updates the derivatives of `rows`.
  Evaluation evaluate(std::span<const RowIndex> rows) {
    const Weights weights = get_weights();
    const Real* const y = y_.data();
    const Real* const sums = sums_.data();
    Real* const gradients = gradients_.data();
    Real* const hessians = hessians_.size() > 0 ? hessians_.data() : nullptr;
    return visit_loss(options_, [&](const auto loss) {
      Evaluation total{{.count = static_cast<double>(rows.size())}};
      for (const RowIndex row : rows) {
        const LossValues values = loss.evaluate(y[row], sums[row]);
        const double weight = weights[row];
        gradients[row] = weight * values.gradient;
        if (hessians != nullptr) hessians[row] = weight * values.hessian;
        total.sums.gradient += weight * values.gradient;
        total.sums.hessian += weight * values.hessian;
        total.loss += weight * values.loss;
        total.weight += weight;
      }
      return total;
    });
  }

  /// The sum over `rows` of the terms that `evaluate` omits from half the deviance.
  double compute_omitted_loss(std::span<const RowIndex> rows) const {
    if (!has_log_link()) return 0;
    const double mean = std::exp(baseline_);
    double total = 0;
    for (const RowIndex row : rows) {
      const double loss =
          visit_loss(options_, [&](auto function) { return function.evaluate(y_[row], baseline_).loss; });
      total += get_weights()[row] * (get_distribution().compute_unit_deviance(y_[row], mean) / 2 - loss);
    }
    return total;
  }

  void add_to_sums(std::span<const RowIndex> rows, double value) {
    Real* const sums = sums_.data();
    for (const RowIndex row : rows) sums[row] += value;
  }

  void append_residuals(std::span<const RowIndex> rows, std::vector<WeightedValue>& residuals) const {
    const Weights weights = get_weights();
    for (const RowIndex row : rows) residuals.push_back({y_[row] - sums_[row], weights[row]});
  }

  /// The constant that minimizes the pinball loss of `residuals`, which it reorders.
  double find_residual_quantile(std::vector<WeightedValue>& residuals) const {
    return compute_weighted_quantile(residuals,
                                     options_.loss == Loss::quantile ? options_.quantile.value_or(0.5) : 0.5);
  }

 private:
  irls::Distribution get_distribution() const {
    return irls::make_distribution({}, options_.loss == Loss::poisson ? Family::poisson : Family::gamma);
  }

  double compute_baseline(std::span<const RowIndex> rows) const {
    if (is_quantile()) {
      std::vector<WeightedValue> targets;
      append_residuals(rows, targets);
      return find_residual_quantile(targets);
    }
    // The second pass corrects the rounding errors of the first, so constant targets are fitted exactly.
    const Weights weights = get_weights();
    double mean = 0;
    for (int pass = 0; pass < 2; ++pass) {
      double residual_sum = 0;
      double weight_sum = 0;
      for (const RowIndex row : rows) {
        residual_sum += weights[row] * (y_[row] - mean);
        weight_sum += weights[row];
      }
      mean += residual_sum / weight_sum;
    }
    return has_log_link() ? std::log(mean) : mean;
  }

  const Options& options_;
  Vector<Real> y_;
  Vector<Real> weights_;  ///< Empty if all are 1, as is `hessians_`.
  Vector<Real> sums_;
  Vector<Real> gradients_;
  Vector<Real> hessians_;
  double target_scale_ = 1;
  double weight_scale_ = 1;
  double baseline_ = 0;
};

}  // namespace regress::detail::boosting
