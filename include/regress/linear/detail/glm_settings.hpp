#pragma once

#include <optional>
#include <span>

#include "regress/core/option_checks.hpp"
#include "regress/solvers/irls/glm_problem.hpp"

namespace regress::detail {

/// The validated options that the generalized linear models and their paths share.
struct GlmSettings {
  irls::Distribution distribution;
  irls::LinkFunction link;
  bool fit_intercept;
  bool estimate_theta;
  std::span<const double> penalty_factors;
  GlmSolverOptions solver_options;

  /// Throws if an option is invalid. `options` must outlive the result.
  GlmSettings(ErrorContext context, const auto& options, Family family, Link link_option, double power = 1.5,
              std::optional<double> theta = {})
      : distribution(irls::make_distribution(context, family, power, theta)),
        link(irls::make_link_function(context, family, link_option)),
        fit_intercept(options.fit_intercept),
        estimate_theta(family == Family::negative_binomial && !theta),
        penalty_factors(options.penalty_factors),
        solver_options{options.tol, options.max_iter, options.allow_unconverged, false} {
    require_positive(context, "max_iter", options.max_iter);
    require_non_negative(context, "tol", options.tol);
  }

  /// For options that name the family.
  GlmSettings(ErrorContext context, const auto& options)
      : GlmSettings(context, options, options.family, options.link, options.power, options.theta) {}

  /// `strength` multiplies the penalty of a loss that is a sum over rows.
  GlmProblem make_problem(const Dataset& data, std::span<const double> offset, double strength,
                          double l1_ratio) const {
    require_fraction(data.context, "l1_ratio", l1_ratio);
    if (!is_finite(strength))
      fail(data.context, "the strength of the penalty overflows; scale the weights or the penalty down");
    return {.data = data,
            .distribution = distribution,
            .link = link,
            .offset = offset,
            .fit_intercept = fit_intercept,
            .l1 = strength * l1_ratio,
            .l2 = strength * (1 - l1_ratio),
            .penalty_factors = penalty_factors,
            .estimate_theta = estimate_theta};
  }
};

namespace files {

void describe(auto& archive, Family& family) {
  using enum Family;
  const auto choice = [](Family value) { return std::pair(value, irls::get_name(value)); };
  archive.enumeration(family, {choice(gaussian), choice(binomial), choice(poisson), choice(gamma),
                               choice(inverse_gaussian), choice(tweedie), choice(negative_binomial)});
}

void describe(auto& archive, Link& link) {
  using enum Link;
  const auto choice = [](Link value) { return std::pair(value, irls::get_name(value)); };
  archive.enumeration(link, {choice(automatic), choice(identity), choice(log), choice(logit), choice(probit),
                             choice(cloglog), choice(inverse)});
}

}  // namespace files
}  // namespace regress::detail
