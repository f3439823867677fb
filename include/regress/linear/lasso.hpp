#pragma once

#include <utility>
#include <vector>

#include "regress/core/number_list.hpp"
#include "regress/linear/detail/elastic_net_model.hpp"

namespace regress {

struct LassoOptions {
  double alpha = 1;  ///< The strength of the penalty; at least 0.
  bool fit_intercept = true;
  Index max_iter = 1000;
  double tol = 1e-10;               ///< The duality gap, relative to the objective, that counts as converged.
  bool warm_start = false;          ///< Start from the coefficients of the last fit.
  bool positive = false;            ///< Allow no coefficient below 0.
  bool allow_unconverged = false;   ///< Keep the last iterate instead of throwing `ConvergenceError`.
  NumberList penalty_factors = {};  ///< Multiplies the penalty of each coefficient; empty for ones.
};

/// The lasso (Tibshirani 1996): minimizes sum_i w_i (y_i - x_i'b - intercept)^2 / (2 sum_i w_i) + alpha
/// |b|_1.
///
/// An active-set method selects the features and their signs, and solves for the coefficients exactly. It
/// stops when no feature violates the KKT conditions. Tall data costs one pass of O(n p^2); wide data costs
/// about a dozen passes of O(n p).
template <class Scalar = double>
class Lasso : public detail::ElasticNetModel<"Lasso", Scalar, LassoOptions> {
 public:
  using State = detail::ElasticNetState<Scalar>;

  Lasso() = default;
  explicit Lasso(LassoOptions options) : Lasso::ElasticNetModel(std::move(options)) {}

  std::vector<State> train_each(const detail::Dataset& data) const { return this->fit_targets(data, 1); }

  // The fields of its model file.

  static void describe_options(auto& archive, auto& options) {
    archive.field("alpha", options.alpha);
    archive.field("warm_start", options.warm_start);
    Lasso::describe_solver_options(archive, options);
  }
};

}  // namespace regress
