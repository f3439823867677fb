#pragma once

#include <optional>

#include "regress/inference/ols_options.hpp"
#include "regress/solvers/irls/family.hpp"

namespace regress {

struct GlmOptions {
  Family family = Family::gaussian;
  Link link = Link::automatic;
  bool fit_intercept = true;
  Cov cov_type = Cov::nonrobust;
  Clusters clusters = {};             ///< For `Cov::cluster`.
  double power = 1.5;                 ///< For `Family::tweedie`: the variance is proportional to mean^power.
  std::optional<double> theta = {};   ///< For `Family::negative_binomial`. By default it is estimated.
  std::optional<Index> maxlags = {};  ///< For `Cov::hac`, as in `OlsOptions`.
  /// Student's t, not the normal. By default for `nonrobust` and `cluster`, if the dispersion is estimated.
  std::optional<bool> use_t = {};
};

}  // namespace regress
