#pragma once

#include <algorithm>
#include <cmath>
#include <cstdint>
#include <limits>
#include <memory>
#include <vector>

#include "regress/data/dataset.hpp"
#include "regress/data/model_frame.hpp"
#include "regress/inference/detail/distributions.hpp"
#include "regress/inference/ols_options.hpp"
#include "regress/numeric/precise_vector.hpp"

namespace regress::detail {

/// The value of a statistic that the data does not determine.
inline constexpr double undefined = std::numeric_limits<double>::quiet_NaN();

/// The largest residual norm that rounding explains, in a fit of `slope_count` slopes. `y_noise` is the
/// `compute_rank_tolerance` of y, `x_noise` the sum of those of the columns times their absolute
/// coefficients, and `y_norm` the norm of the centered y. `x_noise` is capped, because values with a large
/// offset, such as integer timestamps, are often stored exactly.
inline double bound_residual_noise(double y_noise, double x_noise, double y_norm, double slope_count) {
  return std::sqrt(slope_count + 1) * y_noise + std::min(x_noise, 1e-6 * y_norm);
}

/// The test statistic of an `estimate`. It is undefined if `standard_error` is 0.
inline double compute_t_value(double estimate, double standard_error) {
  return standard_error == 0 ? undefined : estimate / standard_error;
}

/// Counts and identifies the rows of a fit.
struct SampleSummary {
  Index missing_count = 0;        ///< Rows of the table with a missing value.
  Index singleton_count = 0;      ///< Rows that the fixed effects alone fit exactly.
  Index table_row_count = 0;      ///< 0 without a formula.
  std::uint32_t rows_hash = 0;    ///< Of the indices in the table.
  std::uint32_t values_hash = 0;  ///< Of y and the weights.
};

/// The estimated effects of one absorbed factor.
struct AbsorbedFactor {
  Vec effects = {};  ///< One per level. NaN for a level without observations.
  /// The connected component of each level. A sum of effects is identified only within one component.
  std::vector<std::int32_t> components = {};
  Index used_level_count = 0;
};

struct FixedEffects {
  std::vector<AbsorbedFactor> factors = {};
  Index parameter_count = 0;
  /// The parameter count of the factors that are not nested in the clusters; at least 1 if there are factors.
  Index nonnested_parameter_count = 0;
  double total_norm = 0;  ///< Of y about its mean, before the effects are removed.
};

/// A weighted least-squares fit, in the form that inference needs. For a GLM it is the last step of
/// iteratively reweighted least squares; with fixed effects, the fit to the within-transformed data.
///
/// It uses the basis z(x) = ((x - center) orthonormalizer, 1 / sqrt(total_weight)), which is orthonormal
/// under the weights; without an intercept there is no last entry, and the center is zero. The leverage of a
/// row is then w |z|^2, and classical errors are uncorrelated in z, so nothing ill-conditioned is inverted.
/// Norms are stored instead of sums of squares, which could overflow.
struct OlsFit {
  Features features = {};
  OlsOptions options = {};                       ///< Without the clusters.
  std::shared_ptr<const ModelTerms> terms = {};  ///< Null without a formula.
  SampleSummary sample = {};
  FixedEffects absorbed = {};
  Index row_count = 0;
  bool is_weighted = false;
  Vec weights = {};  ///< Empty if there were none, and after `load`.
  /// The sum of the logarithms of the precision weights, if `weights` does not hold them.
  double log_precision_sum = 0;
  double total_weight = 0;
  double nobs = 0;
  bool has_unit_dispersion = false;  ///< The variance of the errors is known to be 1 / weight.

  bool is_centered = false;  ///< There is an intercept, or a combination of the columns is constant.
  PreciseVec center = {};    ///< The means of X, then of y.
  Vec column_norms = {};     ///< Of the centered X.
  Mat orthonormalizer = {};  ///< A row for each column of X, which is zero if that is aliased.
  Vec coef = {};             ///< Zero where aliased.
  Vec basis_coef = {};       ///< The slopes in the basis z.
  double explained_norm = 0;
  double residual_norm = 0;
  double residual_noise = 0;  ///< The largest `residual_norm` that rounding explains.

  // One entry or row for each term, the intercept first.
  Vec params = {};
  std::vector<bool> aliased = {};
  Mat loadings = {};  ///< The parameters as combinations of those in the basis z.
  Vec bse = {};       ///< 0 where the variance is rounding noise.

  Mat sandwich = {};  ///< The covariance in the basis z, divided by the square of `get_error_scale()`.
  /// For a unit vector in the basis z, the robust standard error over sigma that rounding alone can cause.
  double sandwich_noise = 0;
  Indices cluster_counts = {};  ///< One per dimension of the clusters.
  Names cluster_names = {};     ///< Empty unless the clusters are columns of a table.
  double fvalue = undefined;

  Index count_slopes() const { return orthonormalizer.cols(); }
  Index get_rank() const { return count_slopes() + (is_centered ? 1 : 0); }
  Index count_parameters() const { return get_rank() + absorbed.parameter_count; }
  double get_residual_df() const { return std::max(nobs - static_cast<double>(count_parameters()), 0.0); }

  double get_sigma() const {
    return get_residual_df() > 0 ? residual_norm / std::sqrt(get_residual_df()) : undefined;
  }

  bool is_exact() const { return residual_norm <= residual_noise; }
  bool is_robust() const { return options.cov_type != Cov::nonrobust; }
  bool has_residuals() const { return get_residual_df() > 0 && !is_exact(); }
  bool has_fixed_effects() const { return !absorbed.factors.empty(); }

  /// Whether the model has a constant term that is a combination of the columns of X.
  bool has_implicit_intercept() const { return is_centered && !options.fit_intercept; }

  /// The factor of all standard errors: 0 for an exact fit, and NaN without residual degrees of freedom.
  double get_error_scale() const {
    if (has_unit_dispersion && !is_robust()) return 1;
    return is_exact() && get_residual_df() > 0 ? 0 : get_sigma();
  }

  bool uses_t() const {
    return options.use_t.value_or(!has_unit_dispersion && (!is_robust() || options.cov_type == Cov::cluster));
  }

  /// The denominator degrees of freedom of an F test.
  double get_denominator_df() const {
    if (cluster_counts.empty()) return get_residual_df();
    return static_cast<double>(std::min(cluster_counts.front(), cluster_counts.back()) - 1);
  }

  /// The degrees of freedom of t tests and intervals. The normal distribution is the limit of Student's.
  double get_test_df() const { return uses_t() ? get_denominator_df() : infinite_df; }

  double get_weight(Index row) const { return weights.size() == 0 ? 1 : weights[row]; }

  /// The weight of a row is the number of observations that it represents, times the precision of each.
  double get_frequency(Index row) const {
    const double weight = get_weight(row);
    return options.weights == regress::Weights::frequency || weight == 0 ? weight : 1;
  }

  double get_precision(Index row) const {
    return get_frequency(row) > 0 ? get_weight(row) / get_frequency(row) : 0;
  }

  double sum_log_precisions() const {
    double sum = log_precision_sum;
    for (Index i = 0; i < weights.size(); ++i) {
      if (weights[i] > 0) sum += std::log(get_precision(i));
    }
    return sum;
  }
};

}  // namespace regress::detail
