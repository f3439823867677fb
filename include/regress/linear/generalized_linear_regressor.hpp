#pragma once

#include <limits>
#include <optional>
#include <span>
#include <utility>

#include "regress/core/number_list.hpp"
#include "regress/linear/detail/glm_model.hpp"

namespace regress {

struct GeneralizedLinearRegressorOptions {
  Family family = Family::gaussian;
  Link link = Link::automatic;
  double alpha = 0;
  double l1_ratio = 0;  ///< From 0, which is ridge, to 1, which is the lasso.
  bool fit_intercept = true;
  double power = 1.5;  ///< Of the Tweedie family, whose variance is proportional to mean^power.
  /// Of the negative binomial family, whose variance is mean + mean^2 / theta. Estimated if it is omitted.
  std::optional<double> theta = {};
  Index max_iter = 200;
  double tol = 1e-10;
  bool warm_start = false;
  bool allow_unconverged = false;
  NumberList penalty_factors = {};  ///< Multiplies the penalty of each coefficient; empty for ones.
};

namespace detail {

/// The base class of the models whose options name a family.
template <EstimatorName Name, class Scalar, class Options, class State = GlmState<Scalar>>
class AnyFamilyModel : public GlmModel<Name, Scalar, Options, State> {
 public:
  /// The theta of the negative binomial family. It is infinite if y is not overdispersed.
  double theta() const {
    const irls::Distribution& distribution = this->state("theta").distribution;
    if (distribution.family != Family::negative_binomial) {
      fail(this->get_context("theta"), "only the negative_binomial family has a theta, but family is ",
           irls::get_name(distribution.family));
    }
    return distribution.inverse_theta > 0 ? 1 / distribution.inverse_theta
                                          : std::numeric_limits<double>::infinity();
  }

 protected:
  using GlmModel<Name, Scalar, Options, State>::GlmModel;

  static void describe_family_options(auto& archive, auto& options) {
    archive.field("family", options.family);
    archive.field("link", options.link);
    archive.field("l1_ratio", options.l1_ratio);
    archive.field("power", options.power);
    archive.field("theta", options.theta);
    AnyFamilyModel::describe_solver_options(archive, options);
  }
};

}  // namespace detail

/// A generalized linear model (Nelder and Wedderburn 1972) with an elastic-net penalty. It minimizes
///
///     mean of unit_deviance(y, mean) / 2  +  alpha l1_ratio |b|_1  +  alpha (1 - l1_ratio) |b|^2 / 2,
///
/// where link(mean) = X b + intercept + offset. See `detail::irls::NewtonSolver` for the method.
template <class Scalar = double>
class GeneralizedLinearRegressor
    : public detail::AnyFamilyModel<"GeneralizedLinearRegressor", Scalar, GeneralizedLinearRegressorOptions> {
 public:
  using State = detail::GlmState<Scalar>;

  GeneralizedLinearRegressor() = default;
  explicit GeneralizedLinearRegressor(GeneralizedLinearRegressorOptions options)
      : GeneralizedLinearRegressor::AnyFamilyModel(std::move(options)) {}

  State train_with_offset(const detail::Dataset& data, std::span<const double> offset) const {
    const GeneralizedLinearRegressorOptions& options = this->options();
    return this->solve({data.context, options}, data, offset, this->convert_alpha(data, options.alpha),
                       options.l1_ratio);
  }

  // The fields of its model file.

  static void describe_options(auto& archive, auto& options) {
    archive.field("alpha", options.alpha);
    GeneralizedLinearRegressor::describe_family_options(archive, options);
  }
};

}  // namespace regress
