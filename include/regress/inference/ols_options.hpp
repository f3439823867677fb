#pragma once

#include <optional>

#include "regress/core/types.hpp"
#include "regress/inference/clusters.hpp"

namespace regress {

/// How the covariance of the parameters is estimated.
enum class Cov {
  nonrobust,  ///< The errors are independent and have one variance.
  hc0,        ///< Their variances may differ (White, 1980).
  hc1,        ///< hc0, times observations over residual degrees of freedom.
  hc2,        ///< hc0, with each squared residual divided by 1 - leverage.
  hc3,        ///< Divided by the square of that (MacKinnon and White, 1985). The best for small samples.
  hac,        ///< Errors up to `maxlags` rows apart may also be correlated (Newey and West, 1987).
  cluster,    ///< Errors within each of `clusters` may be correlated (Liang and Zeger, 1986).
};

/// What `sample_weight` means to `ols`.
enum class Weights {
  precision,  ///< Proportional to the inverse of the row's variance. Each row is one observation.
  frequency,  ///< The number of times that the row was observed.
};

enum class Interval {
  confidence,  ///< For the mean of y at a row.
  prediction,  ///< For one new y at that row.
};

struct OlsOptions {
  bool fit_intercept = true;
  Cov cov_type = Cov::nonrobust;
  std::optional<Index> maxlags = {};  ///< For `Cov::hac`. By default 4 (rows / 100)^(2/9), rounded down.
  Weights weights = Weights::precision;
  std::optional<bool> use_t = {};  ///< Student's t, not the normal. By default for `nonrobust` and `cluster`.
  Clusters clusters = {};          ///< For `Cov::cluster`.
};

}  // namespace regress
