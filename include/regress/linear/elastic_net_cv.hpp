#pragma once

#include <utility>
#include <vector>

#include "regress/linear/detail/elastic_net_cv_model.hpp"
#include "regress/model_selection/cv.hpp"

namespace regress {

/// The fields of `LassoCVOptions`, and `l1_ratio`.
struct ElasticNetCVOptions {
  NumberList l1_ratio = 0.5;  ///< One value, or a list to choose from.
  double eps = 1e-3;
  Index n_alphas = 100;
  NumberList alphas = {};
  bool fit_intercept = true;
  Index max_iter = 1000;
  double tol = 1e-10;
  Cv cv = {};
  bool positive = false;
  bool allow_unconverged = false;
  ProgressCallback progress = {};
  NumberList penalty_factors = {};
};

/// `ElasticNet` at the alpha and `l1_ratio` with the lowest mean squared error over the folds. Each
/// `l1_ratio` has its own grid of alphas; `alphas()` and `mse_path()` are those of the selected one.
template <class Scalar = double>
class ElasticNetCV : public detail::ElasticNetCVModel<"ElasticNetCV", Scalar, ElasticNetCVOptions> {
  using Base = detail::ElasticNetCVModel<"ElasticNetCV", Scalar, ElasticNetCVOptions>;

 public:
  using State = detail::ElasticNetCVState<Scalar>;

  ElasticNetCV() = default;
  explicit ElasticNetCV(ElasticNetCVOptions options) : Base(std::move(options)) {}

  /// The selected `l1_ratio`.
  double l1_ratio() const { return this->get_best_path("l1_ratio").l1_ratio; }

  using Base::alphas;
  using Base::mse_path;

  /// The grid and the errors of the `k`th `l1_ratio`.
  Vec alphas(Index k) const { return get_path("alphas", k).alphas; }
  Matrix<Scalar> mse_path(Index k) const { return get_path("mse_path", k).errors.template cast<Scalar>(); }

  std::vector<State> train_each(const detail::Dataset& data) const {
    return this->cross_validate_targets(data, this->options().l1_ratio);
  }

  // The fields of its model file.

  static void describe_options(auto& archive, auto& options) {
    archive.field("l1_ratio", options.l1_ratio);
    ElasticNetCV::describe_search_options(archive, options);
  }

 private:
  const detail::ErrorPath& get_path(std::string_view method, Index k) const {
    const std::vector<detail::ErrorPath>& paths = this->state(method).paths;
    detail::require_option(this->get_context(method), "k", k, k >= 0 && k < std::ssize(paths),
                           detail::concat("between 0 and ", paths.size() - 1));
    return paths.data()[k];
  }
};

}  // namespace regress
