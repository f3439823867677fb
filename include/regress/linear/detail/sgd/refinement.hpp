#pragma once

#include <algorithm>
#include <cmath>
#include <deque>
#include <limits>
#include <optional>
#include <utility>
#include <vector>

#include "regress/data/tile_loops.hpp"
#include "regress/linear/detail/sgd/objective.hpp"
#include "regress/statistics/mean_variance.hpp"
#include "regress/statistics/order_statistics.hpp"

namespace regress::detail::sgd {

/// Minimizes the objective from a given model by full-batch L-BFGS, in its orthant-wise form for an L1
/// penalty (Andrew and Gao 2007). The line search uses the weak Wolfe conditions, which suit a loss with
/// kinks (Lewis and Overton 2013). The steps do not depend on the learning rate, or on the units of X and y.
///
/// The parameters are the coefficients, and then the prediction at the column means.
template <class Real = double>
class Refinement {
 public:
  static constexpr Index max_iterations = 5000;

  Refinement(ErrorContext context, const TrainingData<Real>& data, const SGDRegressorOptions& options)
      : data_(data),
        objective_(options),
        feature_count_(data.X.cols()),
        means_(feature_count_),
        mean_squares_(feature_count_ + 1) {
    Index j = 0;
    for (const MeanVariance& statistics :
         compute_column_mean_variances(context, "X", data.X, Weights(data.weights.data()))) {
      means_[j] = options.fit_intercept ? statistics.mean() : 0;
      mean_squares_[j] = statistics.variance().value() + std::pow(statistics.mean() - means_[j], 2);
      ++j;
    }
    mean_squares_[feature_count_] = options.fit_intercept ? 1 : 0;
  }

  struct Result {
    Parameters<Real> model;
    double cost;
    double cost_scale;  ///< The magnitude of the cost without the contribution of outliers.
  };

  /// Returns nothing after `max_iterations`. Changes of the cost below `resolution` are negligible.
  std::optional<Result> minimize(const Parameters<Real>& initial, double resolution) const {
    Vector<Real> parameters(feature_count_ + 1);
    parameters << initial.coef, initial.intercept + means_.dot(initial.coef);
    Point point = evaluate_point(std::move(parameters));
    // The scales come from the residuals, so a large improvement calls for a restart with new ones.
    for (Index iteration_count = 0;;) {
      const double initial_cost = point.cost;
      const auto [cost_scale, curvature] = estimate_scales(point);
      const double tolerance = std::max({1e-6 * cost_scale, 1e-14 * point.cost, resolution});
      if (!run_iterations(point, curvature, tolerance, iteration_count)) return std::nullopt;
      if (initial_cost - point.cost <= std::max(0.01 * cost_scale, tolerance)) {
        return Result{make_model(point.parameters), point.cost, cost_scale};
      }
    }
  }

 private:
  struct Point {
    Vector<Real> parameters;
    Vector<Real> gradient;  ///< Without the L1 penalty.
    double cost;
  };

  struct Correction {
    Vector<Real> step;
    Vector<Real> gradient_change;
  };

  Parameters<Real> make_model(const Vector<Real>& parameters) const {
    Parameters<Real> model{parameters.head(feature_count_)};
    model.intercept = parameters[feature_count_] - means_.dot(model.coef);
    return model;
  }

  Point evaluate_point(Vector<Real> parameters) const {
    const Parameters<Real> model = make_model(parameters);
    const Evaluation<Real> evaluation = evaluate_objective(objective_, data_, model, true);
    Vector<Real> gradient(parameters.size());
    gradient << evaluation.gradient.coef - evaluation.gradient.intercept * means_ +
                    objective_.l2 * model.coef,
        evaluation.gradient.intercept;
    return {std::move(parameters), std::move(gradient), evaluation.cost};
  }

  /// The scale of the cost and the curvature of the loss, both at the median absolute residual.
  std::pair<double, double> estimate_scales(const Point& point) const {
    if (objective_.loss == Loss::squared_error) return {point.cost, 1};
    if (objective_.loss == Loss::squared_epsilon_insensitive) return {point.cost, 2};
    const Parameters<Real> model = make_model(point.parameters);
    Vector<Real> errors = model.intercept - data_.y.array();
    if (data_.entries) {
      errors += data_.entries->multiply(model.coef.data());
    } else {
      parallel_tiles(data_.X, static_cast<double>(feature_count_), [&](Range range, Scratch& scratch) {
        multiply(writable(errors, range, {0, 1}), data_.X.tile(range, scratch), model.coef, Update::add);
      });
    }
    std::vector<WeightedValue> magnitudes;
    for (Index i = 0; i < errors.size(); ++i) {
      if (data_.weights[i] > 0) magnitudes.push_back({std::abs(errors[i]), data_.weights[i]});
    }
    const double slope = objective_.loss == Loss::huber ? objective_.epsilon : 1;
    const double residual = std::max(weighted_median(std::move(magnitudes)), objective_.epsilon);
    // Half of the rows may be fitted exactly, and the scale must stay positive.
    const double cost_scale = std::clamp(slope * residual, 1e-6 * point.cost, point.cost);
    return {cost_scale, cost_scale > 0 ? slope * slope / std::max(slope * residual, cost_scale) : 1};
  }

  /// The subgradient of minimum norm.
  Vector<Real> compute_subgradient(const Point& point) const {
    Vector<Real> subgradient = point.gradient;
    for (Index j = 0; j < feature_count_; ++j) {
      subgradient[j] += point.parameters[j] != 0
                            ? std::copysign(objective_.l1, point.parameters[j])
                            : -std::clamp(point.gradient[j], -objective_.l1, objective_.l1);
    }
    return subgradient;
  }

  /// Iterates until the cost stalls. Returns false if `iteration_count` reaches `max_iterations`.
  bool run_iterations(Point& point, double curvature, double tolerance, Index& iteration_count) const {
    constexpr std::size_t max_corrections = 30;
    // At a kink the cost resumes its decrease only once the corrections span the directions across it.
    // The mean over many rows is nearly smooth.
    const bool has_few_rows = data_.X.rows() < 200 * feature_count_;
    const Index max_stalled_iterations =
        10 + (has_few_rows ? 3 * std::min<Index>(feature_count_, max_corrections) : 0);
    Vector<Real> preconditioner = curvature * mean_squares_;
    preconditioner.head(feature_count_).array() += objective_.l2;
    preconditioner = (mean_squares_.array() > 0).select(preconditioner.cwiseInverse(), 0);
    std::deque<Correction> corrections;
    double reference_cost = point.cost;
    for (Index stalled_count = 0; stalled_count < max_stalled_iterations; ++stalled_count) {
      if (++iteration_count > max_iterations) return false;
      const Vector<Real> subgradient = compute_subgradient(point);
      if (subgradient.dot(preconditioner.cwiseProduct(subgradient)) <= 1e-4 * tolerance) break;
      std::optional<Point> next =
          search_line(point, subgradient, compute_direction(point, subgradient, preconditioner, corrections));
      if (!next) {
        if (corrections.empty()) break;
        corrections.clear();
        continue;
      }
      corrections.push_back({next->parameters - point.parameters, next->gradient - point.gradient});
      if (corrections.size() > max_corrections) corrections.pop_front();
      point = std::move(*next);
      if (point.cost < reference_cost - tolerance) {
        reference_cost = point.cost;
        stalled_count = -1;
      }
    }
    return true;
  }

  /// The two-loop recursion, restricted to the parameters that the L1 penalty does not fix at 0.
  static Vector<Real> compute_direction(const Point& point, const Vector<Real>& subgradient,
                                        const Vector<Real>& preconditioner,
                                        const std::deque<Correction>& corrections) {
    const Vector<Real> is_free =
        (point.parameters.array() != 0 || subgradient.array() != 0).template cast<double>();
    const Index count = std::ssize(corrections);
    Vector<Real> direction = -subgradient;
    Vector<Real> inverse_products = Vector<Real>::Zero(count);
    Vector<Real> factors = Vector<Real>::Zero(count);
    double scale = 0;
    for (Index k = count - 1; k >= 0; --k) {
      const Correction& correction = corrections.begin()[k];
      const Vector<Real> change = is_free.cwiseProduct(correction.gradient_change);
      const double product = correction.step.dot(change);
      if (!(product > std::numeric_limits<double>::min())) continue;
      inverse_products[k] = 1 / product;
      if (scale == 0) scale = product / change.dot(preconditioner.cwiseProduct(change));
      factors[k] = correction.step.dot(direction) / product;
      direction -= factors[k] * change;
    }
    direction = (scale > 0 ? scale : 1) * preconditioner.cwiseProduct(direction);
    for (Index k = 0; k < count; ++k) {
      const Correction& correction = corrections.begin()[k];
      direction += (factors[k] - inverse_products[k] * correction.gradient_change.dot(direction)) *
                   is_free.cwiseProduct(correction.step);
    }
    return direction;
  }

  /// `point` plus `step`, with 0 for each coefficient that would leave its orthant under an L1 penalty.
  Vector<Real> project_step(const Point& point, const Vector<Real>& subgradient,
                            const Vector<Real>& step) const {
    Vector<Real> parameters = point.parameters + step;
    for (Index j = 0; objective_.l1 > 0 && j < feature_count_; ++j) {
      const double orthant = point.parameters[j] != 0 ? point.parameters[j] : -subgradient[j];
      if (orthant == 0 || (parameters[j] > 0) != (orthant > 0)) parameters[j] = 0;
    }
    return parameters;
  }

  /// A point of lower cost along `direction`, if the search finds one.
  std::optional<Point> search_line(const Point& point, const Vector<Real>& subgradient,
                                   const Vector<Real>& direction) const {
    constexpr int max_trials = 40;
    std::optional<Point> best;
    double lower = 0;
    std::optional<double> upper;
    double length = 1;
    for (int trial = 0; trial < max_trials; ++trial) {
      Point next = evaluate_point(project_step(point, subgradient, length * direction));
      const Vector<Real> step = next.parameters - point.parameters;
      const double linear_change = subgradient.dot(step);
      if (is_finite(next.cost) && next.cost < point.cost + 1e-4 * std::min(linear_change, 0.0)) {
        if ((next.gradient - point.gradient).dot(step) >= -0.1 * linear_change) return next;
        if (best && next.cost >= best->cost) break;
        best = std::move(next);
        lower = length;
      } else {
        upper = length;
      }
      length = upper ? (lower + *upper) / 2 : 4 * length;
    }
    return best;
  }

  const TrainingData<Real>& data_;
  Objective objective_;
  Index feature_count_;
  Vector<Real> means_;  // 0 without an intercept.
  Vector<Real>
      mean_squares_;  // Of the derivative of a prediction by each parameter; 0 for a fixed parameter.
};

}  // namespace regress::detail::sgd
