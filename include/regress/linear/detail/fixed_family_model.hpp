#pragma once

#include <span>

#include "regress/core/number_list.hpp"
#include "regress/linear/detail/glm_model.hpp"

namespace regress::detail {

/// The options of `PoissonRegressor` and `GammaRegressor`.
template <Family family>
struct FixedFamilyOptions {
  double alpha = 1;
  bool fit_intercept = true;
  Index max_iter = 200;
  double tol = 1e-10;
  bool warm_start = false;
  bool allow_unconverged = false;
  NumberList penalty_factors = {};  ///< Multiplies the penalty of each coefficient; empty for ones.
};

/// One family with the log link and an L2 penalty.
template <EstimatorName Name, class Scalar, Family family>
class FixedFamilyModel : public GlmModel<Name, Scalar, FixedFamilyOptions<family>> {
 public:
  GlmState<Scalar> train_with_offset(const Dataset& data, std::span<const double> offset) const {
    return this->solve({data.context, this->options(), family, Link::log}, data, offset,
                       this->convert_alpha(data, this->options().alpha), 0);
  }

  static void describe_options(auto& archive, auto& options) {
    archive.field("alpha", options.alpha);
    FixedFamilyModel::describe_solver_options(archive, options);
  }

 protected:
  using GlmModel<Name, Scalar, FixedFamilyOptions<family>>::GlmModel;
};

}  // namespace regress::detail
