#pragma once

#include <utility>
#include <vector>

#include "regress/linear/detail/elastic_net_cv_model.hpp"
#include "regress/model_selection/cv.hpp"

namespace regress {

struct LassoCVOptions {
  double eps = 1e-3;  ///< The ratio of the smallest alpha of the grid to the largest.
  Index n_alphas = 100;
  NumberList alphas = {};  ///< In any order. If empty, `eps` and `n_alphas` make a grid.
  bool fit_intercept = true;
  Index max_iter = 1000;  ///< For each alpha.
  double tol = 1e-10;
  Cv cv = {};  ///< A number of folds, or a splitter.
  bool positive = false;
  bool allow_unconverged = false;
  ProgressCallback progress = {};   ///< Counts the alphas of every fold, and the final fit.
  NumberList penalty_factors = {};  ///< Multiplies the penalty of each coefficient; empty for ones.
};

/// `Lasso` at the alpha with the lowest mean squared error over the folds.
///
/// The folds run in parallel. On tall data they share one pass, so the search costs little more than one fit.
template <class Scalar = double>
class LassoCV : public detail::ElasticNetCVModel<"LassoCV", Scalar, LassoCVOptions> {
 public:
  using State = detail::ElasticNetCVState<Scalar>;

  LassoCV() = default;
  explicit LassoCV(LassoCVOptions options) : LassoCV::ElasticNetCVModel(std::move(options)) {}

  std::vector<State> train_each(const detail::Dataset& data) const {
    return this->cross_validate_targets(data, 1.0);
  }

  // The fields of its model file.

  static void describe_options(auto& archive, auto& options) {
    LassoCV::describe_search_options(archive, options);
  }
};

}  // namespace regress
