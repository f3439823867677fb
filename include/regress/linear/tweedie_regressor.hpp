#pragma once

#include <span>
#include <utility>

#include "regress/core/number_list.hpp"
#include "regress/linear/detail/glm_model.hpp"

namespace regress {

struct TweedieRegressorOptions {
  double power =
      0;  ///< The variance is proportional to mean^power. No distribution has a power between 0 and 1.
  double alpha = 1;
  bool fit_intercept = true;
  Link link = Link::automatic;  ///< `automatic` is `identity` for a power of at most 0, and otherwise `log`.
  Index max_iter = 200;
  double tol = 1e-10;
  bool warm_start = false;
  bool allow_unconverged = false;
  NumberList penalty_factors = {};  ///< Multiplies the penalty of each coefficient; empty for ones.
};

/// A `GeneralizedLinearRegressor` with the Tweedie family and an L2 penalty. A power between 1 and 2 suits
/// amounts that are often exactly 0.
template <class Scalar = double>
class TweedieRegressor : public detail::GlmModel<"TweedieRegressor", Scalar, TweedieRegressorOptions> {
 public:
  using State = detail::GlmState<Scalar>;

  TweedieRegressor() = default;
  explicit TweedieRegressor(TweedieRegressorOptions options)
      : TweedieRegressor::GlmModel(std::move(options)) {}

  State train_with_offset(const detail::Dataset& data, std::span<const double> offset) const {
    const TweedieRegressorOptions& options = this->options();
    const Link link = options.link == Link::automatic && options.power <= 0 ? Link::identity : options.link;
    return this->solve({data.context, options, Family::tweedie, link, options.power}, data, offset,
                       this->convert_alpha(data, options.alpha), 0);
  }

  // The fields of its model file.

  static void describe_options(auto& archive, auto& options) {
    archive.field("power", options.power);
    archive.field("alpha", options.alpha);
    archive.field("link", options.link);
    TweedieRegressor::describe_solver_options(archive, options);
  }
};

}  // namespace regress
