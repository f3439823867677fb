#pragma once

#include <string>

#include "regress/inference/detail/number_text.hpp"
#include "regress/inference/detail/ols_fit.hpp"
#include "regress/solvers/irls/distribution.hpp"

namespace regress::detail {

/// A generalized linear model. Its `OlsFit` is the regression of the working response under the working
/// weights at the optimum, so the squared residual norm is Pearson's statistic.
struct GlmFit : OlsFit {
  irls::Distribution distribution = {};
  irls::LinkFunction link = {};
  bool is_theta_estimated = false;
  double deviance = 0;
  double null_deviance = 0;
  double log_likelihood = 0;

  /// The count in the information criteria, which includes an estimated dispersion or theta, as in R.
  double count_likelihood_parameters() const {
    return static_cast<double>(count_parameters()) + (is_theta_estimated || !has_unit_dispersion ? 1 : 0);
  }

  /// Such as "poisson family, log link".
  std::string describe_model() const {
    const bool has_power = distribution.family == Family::tweedie;
    return concat(irls::get_name(distribution.family), " family",
                  has_power ? " with power " + format_significant(distribution.power, 6) : "", ", ",
                  irls::get_name(link.link), " link");
  }
};

}  // namespace regress::detail
