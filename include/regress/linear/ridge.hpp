#pragma once

#include <utility>
#include <vector>

#include "regress/core/number_list.hpp"
#include "regress/linear/detail/linear_model.hpp"
#include "regress/linear/detail/solve_ridge.hpp"

namespace regress {

struct RidgeOptions {
  double alpha = 1;  ///< The strength of the penalty; at least 0.
  bool fit_intercept = true;
  bool positive = false;  ///< Constrains the coefficients to be at least 0.
  /// One bound per coefficient, where an infinite one is none; or empty.
  NumberList lower_bounds = {};
  NumberList upper_bounds = {};
  NumberList penalty_factors = {};  ///< Multiplies the penalty of each coefficient; empty for ones.
};

/// Ridge regression (Hoerl and Kennard 1970): minimizes sum_i w_i (y_i - x_i'b - intercept)^2 + alpha |b|^2.
/// It has the cost and the accuracy of `LinearRegression`.
template <class Scalar = double>
class Ridge : public detail::LinearPredictor<"Ridge", Scalar, RidgeOptions> {
 public:
  using State = detail::LinearState<Scalar>;

  Ridge() = default;
  explicit Ridge(RidgeOptions options) : Ridge::LinearPredictor(std::move(options)) {}

  std::vector<State> train_each(const detail::Dataset& data) const {
    const RidgeOptions& options = this->options();
    detail::require_non_negative(data.context, "alpha", options.alpha);
    const detail::Problem problem{.data = data,
                                  .fit_intercept = options.fit_intercept,
                                  .l2 = options.alpha,
                                  .penalty_factors = options.penalty_factors,
                                  .non_negative = options.positive,
                                  .lower_bounds = options.lower_bounds,
                                  .upper_bounds = options.upper_bounds};
    const detail::Solution solution = detail::solve_ridge(problem);
    std::vector<State> states;
    for (Index k = 0; k < data.Y.cols(); ++k)
      states.push_back(detail::make_linear_state<Scalar>(solution, k));
    return states;
  }

  // The fields of its model file.

  static void describe_options(auto& archive, auto& options) {
    archive.field("alpha", options.alpha);
    archive.field("fit_intercept", options.fit_intercept);
    archive.field("positive", options.positive);
    archive.field("lower_bounds", options.lower_bounds);
    archive.field("upper_bounds", options.upper_bounds);
    archive.field("penalty_factors", options.penalty_factors);
  }

  static void describe_state(auto& archive, auto& state) { Ridge::describe_coefficients(archive, state); }
};

}  // namespace regress
