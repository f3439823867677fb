#pragma once

#include <concepts>
#include <string_view>
#include <utility>
#include <vector>

#include "regress/core/option_checks.hpp"
#include "regress/data/feature_names.hpp"
#include "regress/inference/detail/prediction_input.hpp"
#include "regress/inference/detail/wald_test.hpp"

namespace regress {

/// Predictions and the limits of their intervals, one entry for each row.
struct Intervals {
  Vec prediction;
  Vec lower;
  Vec upper;
};

namespace detail {

/// The accessors that `OlsResult` and `GlmResult` share. Vectors have an entry for each term, the intercept
/// first. A statistic that the data does not determine is NaN: all of an aliased term's, every error and test
/// without residual degrees of freedom, and every test and interval whose variance is 0 up to rounding.
template <class Fit, class Real>
class ResultBase {
  static constexpr bool is_glm = !std::same_as<Fit, OlsFit>;

 public:
  static constexpr std::string_view name = is_glm ? "GlmResult" : "OlsResult";

  /// An empty result, to be assigned.
  ResultBase() = default;
  explicit ResultBase(Fit fit) : fit_(std::move(fit)) {}

  Names names() const {
    Names names = fit_.features.names.empty() ? make_default_names(fit_.features.count) : fit_.features.names;
    if (fit_.params.size() > fit_.features.count) names.insert(names.begin(), "intercept");
    return names;
  }

  Vector<Real> params() const { return fit_.params; }

  /// Whether each term is a linear combination of earlier ones and the fixed effects, and so is not fitted.
  std::vector<bool> aliased() const { return fit_.aliased; }

  /// The standard errors of `params()`.
  Vector<Real> bse() const { return fit_.bse; }
  Vector<Real> tvalues() const { return fit_.params.binaryExpr(fit_.bse, &compute_t_value); }

  /// The two-sided tests that each coefficient is 0.
  Vector<Real> pvalues() const {
    return tvalues().unaryExpr([&](double t) { return compute_t_tails(t, fit_.get_test_df()); });
  }

  /// A row for each term: the lower and the upper limit of its confidence interval.
  Matrix<Real> conf_int(double level = 0.95) const {
    const double critical_value = compute_critical_value({name, "conf_int"}, level);
    Matrix<Real> limits(fit_.params.size(), 2);
    for (Index j = 0; j < limits.rows(); ++j) {
      const double margin = fit_.bse[j] == 0 ? undefined : critical_value * fit_.bse[j];
      limits(j, 0) = fit_.params[j] - margin;
      limits(j, 1) = fit_.params[j] + margin;
    }
    return limits;
  }

  Matrix<Real> cov_params() const { return compute_covariance(fit_); }

  /// The rows with a positive weight, or the sum of frequency weights. Dropped rows are not included.
  double nobs() const { return fit_.nobs; }

  /// The number of estimated slopes, without fixed effects.
  double df_model() const { return static_cast<double>(fit_.count_slopes()); }
  double df_resid() const { return fit_.get_residual_df(); }

  /// The number of rows that a formula fit dropped for a missing value.
  Index missing_count() const { return fit_.sample.missing_count; }

  /// The number of rows that were dropped because the fixed effects alone fit them exactly.
  Index singleton_count() const { return fit_.sample.singleton_count; }

  /// Wald's test of linear restrictions, such as "value = capital, age = 0", under the chosen covariance.
  HypothesisTest test_hypothesis(std::string_view hypothesis) const {
    const ErrorContext context{name, "test_hypothesis"};
    const Names names = this->names();
    return run_wald_test(context, fit_, names,
                         RestrictionParser<Real>(context, hypothesis, names).parse_all(), get_wald_df());
  }

  /// The same for R params = q. `R` has a row for each restriction and a column for each term. A vector with
  /// an entry for each term is one restriction.
  template <class RData = BracedRows, class QData = std::vector<double>>
  HypothesisTest test_hypothesis(const RData& R, const QData& q) const {
    const ErrorContext context{name, "test_hypothesis"};
    const Index term_count = fit_.params.size();
    Restrictions hypothesis{materialize(context, "R", *Input(context, "R", R)), read_vector(context, "q", q)};
    if (hypothesis.R.cols() == 1 && hypothesis.R.rows() == term_count) hypothesis.R.resize(1, term_count);
    if (hypothesis.R.cols() != term_count || hypothesis.R.rows() != hypothesis.q.size()) {
      fail(context, "R is ", hypothesis.R.rows(), " x ", hypothesis.R.cols(), " but must be ",
           hypothesis.q.size(), " x ", term_count, ": a row for each entry of q, and a column for each term");
    }
    return run_wald_test(context, fit_, this->names(), hypothesis, get_wald_df());
  }

  const Fit& state() const { return fit_; }

 protected:
  double compute_critical_value(ErrorContext context, double level) const {
    require_option(context, "level", level, level > 0 && level < 1, "between 0 and 1, such as 0.95");
    return fit_.get_test_df() > 0 ? compute_t_critical_value(1 - level, fit_.get_test_df()) : undefined;
  }

 private:
  /// Least squares always has an F test, like its `fvalue()`. A GLM has one if its terms have t tests.
  double get_wald_df() const { return is_glm ? fit_.get_test_df() : fit_.get_denominator_df(); }

  Fit fit_;
};

}  // namespace detail
}  // namespace regress
