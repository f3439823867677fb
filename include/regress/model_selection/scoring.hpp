#pragma once

namespace regress {

/// The predefined scorers. Larger is better, so errors are negated.
enum class Scoring {
  r2,
  explained_variance,
  neg_mean_squared_error,
  neg_root_mean_squared_error,
  neg_mean_absolute_error,
  neg_mean_absolute_percentage_error,
  neg_median_absolute_error,
  neg_max_error,
  neg_mean_poisson_deviance,
  neg_mean_gamma_deviance,
  neg_log_loss,
  roc_auc,
  accuracy,
};

}  // namespace regress
