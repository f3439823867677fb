#pragma once

#include <algorithm>
#include <cmath>
#include <optional>
#include <utility>
#include <vector>

#include "regress/linear/detail/sgd/lazy_coefficients.hpp"
#include "regress/linear/detail/sgd/objective.hpp"
#include "regress/linear/detail/sgd/row_shuffler.hpp"

namespace regress::detail::sgd {

/// The counters from which training can resume.
struct History {
  Index step_count = 0;
  Index row_count = 0;  ///< Of positive weight.
  double total_weight = 0;
  double initial_cost = 0;  ///< The reference for detecting divergence.
};

/// Stochastic, minibatch or full-batch gradient steps, one epoch per call.
template <class Real = double>
class Descent {
 public:
  Descent(const SGDRegressorOptions& options, const TrainingData<Real>& data, Parameters<Real> initial,
          History history)
      : options_(options),
        objective_(options),
        data_(data),
        model_(std::move(initial)),
        history_(history),
        random_(options.random_state + static_cast<std::uint32_t>(history.step_count)),
        eta_(options.eta0),
        applied_l1_(Vector<Real>::Zero(model_.coef.size())) {
    const Index count = (data.weights.array() > 0).count();
    history_.row_count += count;
    history_.total_weight += data.weights.sum();
    if (options.batch_size > 0 && options.batch_size < count) {
      if (data.entries) {
        sparse_order_ = make_iota(data.X.rows());
      } else {
        shuffler_.emplace(data);
      }
    }
  }

  bool is_full_batch() const { return !shuffler_ && sparse_order_.empty(); }
  const Parameters<Real>& model() const { return model_; }
  const History& history() const { return history_; }

  /// The objective at `model`.
  double get_cost() { return get_evaluation().cost; }

  void run_epoch() {
    if (is_full_batch()) {
      // With an exact gradient the L1 penalty need not accumulate, which makes this a proximal step.
      cumulative_l1_ = 0;
      applied_l1_.setZero();
      const double row_count = static_cast<double>((data_.weights.array() > 0).count());
      const Parameters<Real>& gradient = get_evaluation().gradient;
      take_step(gradient.coef, gradient.intercept, data_.weights.sum() / row_count / get_mean_weight());
    } else if (shuffler_) {
      run_batches();
    } else {
      run_sparse_batches();
    }
    evaluation_.reset();
  }

  /// Lowers an adaptive learning rate, and returns whether that was possible.
  bool reduce_learning_rate() {
    if (options_.learning_rate != LearningRate::adaptive || eta_ <= 1e-6) return false;
    eta_ /= 5;
    return true;
  }

 private:
  const Evaluation<Real>& get_evaluation() {
    if (!evaluation_) evaluation_ = evaluate_objective(objective_, data_, model_, is_full_batch());
    return *evaluation_;
  }

  double get_mean_weight() const { return history_.total_weight / static_cast<double>(history_.row_count); }

  void run_batches() {
    const double scale = 1 / get_mean_weight();
    Parameters<Real> sum{Vector<Real>::Zero(model_.coef.size())};
    Index count = 0;
    const auto apply_batch = [&] {
      take_step(sum.coef, sum.intercept, 1 / static_cast<double>(count));
      sum.coef.setZero();
      sum.intercept = 0;
      count = 0;
    };
    shuffler_->for_each_row(options_.shuffle ? &random_ : nullptr,
                            [&](const auto& x, double y, double weight) {
                              if (weight == 0) return;
                              const double error = x.dot(model_.coef) + (model_.intercept - y);
                              const double derivative = scale * weight * objective_.compute_derivative(error);
                              if (options_.batch_size == 1) return take_step(x, 1, derivative);
                              sum.coef += derivative * x;
                              sum.intercept += derivative;
                              if (++count == options_.batch_size) apply_batch();
                            });
    if (count > 0) apply_batch();
  }

  /// `run_batches` at a cost per row that is proportional to its entries.
  void run_sparse_batches() {
    LazyCoefficients<Real> coef(model_.coef, applied_l1_, cumulative_l1_);
    std::vector<std::pair<sparse::InnerVector, double>> batch;
    const auto apply_batch = [&] {
      const double rate = advance_learning_rate();
      const double factor = rate / static_cast<double>(batch.size());
      coef.apply_penalties(std::max(0.0, 1 - rate * objective_.l2), rate * objective_.l1);
      for (const auto& [x, derivative] : batch) {
        coef.add(x, -factor * derivative);
        if (options_.fit_intercept) model_.intercept -= factor * derivative;
      }
      batch.clear();
    };
    if (options_.shuffle) random_.shuffle(sparse_order_);
    for (const Index row : sparse_order_) {
      if (data_.weights[row] == 0) continue;
      const sparse::InnerVector x = data_.entries->inner_vector(row);
      const double error = coef.dot(x) + (model_.intercept - data_.y[row]);
      batch.emplace_back(x, data_.weights[row] / get_mean_weight() * objective_.compute_derivative(error));
      if (std::ssize(batch) == options_.batch_size) apply_batch();
    }
    if (!batch.empty()) apply_batch();
    coef.flush();
  }

  /// Steps against the gradient `factor` x (`coef`, `intercept`), and applies the penalty.
  template <class Direction>
  void take_step(const Direction& coef, double intercept, double factor) {
    const double rate = advance_learning_rate();
    model_.coef = std::max(0.0, 1 - rate * objective_.l2) * model_.coef - rate * factor * coef;
    if (options_.fit_intercept) model_.intercept -= rate * factor * intercept;
    if (objective_.l1 > 0) apply_l1_penalty(rate * objective_.l1);
  }

  double advance_learning_rate() {
    const auto step_number = static_cast<double>(++history_.step_count);
    if (options_.learning_rate != LearningRate::invscaling) return eta_;
    return eta_ / (options_.power_t == 0.25 ? std::sqrt(std::sqrt(step_number))
                                            : std::pow(step_number, options_.power_t));
  }

  /// The cumulative L1 penalty (Tsuruoka, Tsujii and Ananiadou, 2009): the part that is clipped at 0 is
  /// applied in later steps, so gradient noise does not make the coefficient nonzero.
  void apply_l1_penalty(double amount) {
    cumulative_l1_ += amount;
    model_.coef += applied_l1_;
    applied_l1_ = model_.coef.cwiseMin(cumulative_l1_).cwiseMax(-cumulative_l1_);
    model_.coef -= applied_l1_;
  }

  const SGDRegressorOptions& options_;
  Objective objective_;
  const TrainingData<Real>& data_;
  Parameters<Real> model_;
  History history_;
  Random random_;
  double eta_;
  std::optional<RowShuffler<Real>> shuffler_;
  Indices sparse_order_;                        ///< Replaces `shuffler_` for sparse rows.
  std::optional<Evaluation<Real>> evaluation_;  ///< Cached, at `model_`.
  double cumulative_l1_ = 0;                    ///< The L1 penalty of all steps so far.
  Vector<Real> applied_l1_;                     ///< The part of it applied to each coefficient.
};

}  // namespace regress::detail::sgd
