#pragma once

#include <utility>
#include <vector>

#include "regress/core/number_list.hpp"
#include "regress/linear/detail/elastic_net_model.hpp"

namespace regress {

/// The fields of `LassoOptions`, and `l1_ratio`.
struct ElasticNetOptions {
  double alpha = 1;
  double l1_ratio = 0.5;  ///< From 0, which is ridge, to 1, which is the lasso.
  bool fit_intercept = true;
  Index max_iter = 1000;
  double tol = 1e-10;
  bool warm_start = false;
  bool positive = false;
  bool allow_unconverged = false;
  NumberList penalty_factors = {};
};

/// The elastic net (Zou and Hastie 2005): `Lasso` with the penalty
/// alpha l1_ratio |b|_1 + alpha (1 - l1_ratio) |b|^2 / 2. It has the same solver and stopping rule.
template <class Scalar = double>
class ElasticNet : public detail::ElasticNetModel<"ElasticNet", Scalar, ElasticNetOptions> {
 public:
  using State = detail::ElasticNetState<Scalar>;

  ElasticNet() = default;
  explicit ElasticNet(ElasticNetOptions options) : ElasticNet::ElasticNetModel(std::move(options)) {}

  std::vector<State> train_each(const detail::Dataset& data) const {
    return this->fit_targets(data, this->options().l1_ratio);
  }

  // The fields of its model file.

  static void describe_options(auto& archive, auto& options) {
    archive.field("alpha", options.alpha);
    archive.field("l1_ratio", options.l1_ratio);
    archive.field("warm_start", options.warm_start);
    ElasticNet::describe_solver_options(archive, options);
  }
};

}  // namespace regress
