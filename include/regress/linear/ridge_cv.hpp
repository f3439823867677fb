#pragma once

#include <algorithm>
#include <cmath>
#include <optional>
#include <utility>
#include <vector>

#include "regress/core/number_list.hpp"
#include "regress/linear/detail/linear_model.hpp"
#include "regress/linear/detail/ridge_search.hpp"
#include "regress/model_selection/cv.hpp"
#include "regress/model_selection/scoring.hpp"
#include "regress/solvers/check_problem.hpp"

namespace regress {

struct RidgeCVOptions {
  NumberList alphas = {0.1, 1.0, 10.0};  ///< In any order; each at least 0.
  bool fit_intercept = true;

  /// `r2` or `neg_mean_squared_error`. By default R2, unless a fold has only one test row.
  std::optional<Scoring> scoring = {};
  Cv cv = LeaveOneOut{};            ///< Or a number of folds, or any splitter.
  bool store_cv_results = false;    ///< Keep the leave-one-out error of each row.
  ProgressCallback progress = {};   ///< Counts the alphas of every fold.
  NumberList penalty_factors = {};  ///< Multiplies the penalty of each coefficient; empty for ones.
};

namespace detail {

template <class Scalar>
struct RidgeCVState : LinearState<Scalar> {
  double alpha = 0;
  double best_score = 0;
  Vec alphas = {};
  Mat mse_path = {};
  Mat cv_results = {};  ///< Empty without `store_cv_results`.
};

}  // namespace detail

/// `Ridge` at the alpha with the best cross-validation score; ties go to the first listed.
///
/// The default is exact leave-one-out without refitting, which costs about 3 n p^2 operations plus 3 n p per
/// alpha. With folds, tall data takes one pass for all folds and alphas.
template <class Scalar = double>
class RidgeCV
    : public detail::LinearPredictor<"RidgeCV", Scalar, RidgeCVOptions, detail::RidgeCVState<Scalar>> {
 public:
  using State = detail::RidgeCVState<Scalar>;

  RidgeCV() = default;
  explicit RidgeCV(RidgeCVOptions options) : RidgeCV::LinearPredictor(std::move(options)) {}

  /// The selected alpha, and its mean score.
  double alpha() const { return this->state("alpha").alpha; }
  Scalar best_score() const { return static_cast<Scalar>(this->state("best_score").best_score); }

  /// The candidate alphas, in the order of the options.
  Vec alphas() const { return this->state("alphas").alphas; }

  /// The mean squared error on the test rows: one row per alpha, one column per fold. Leave-one-out gives
  /// one column, the mean over all rows.
  Matrix<Scalar> mse_path() const { return this->state("mse_path").mse_path.template cast<Scalar>(); }

  /// Each row's squared leave-one-out error times its weight, with a column per alpha.
  Matrix<Scalar> cv_results() const {
    const auto& row_errors = this->state("cv_results").cv_results;
    if (row_errors.size() == 0)
      detail::fail<NotFitted>(this->get_context("cv_results"),
                              "the model was fitted without store_cv_results");
    return row_errors.template cast<Scalar>();
  }

  /// Selects alpha separately for each target.
  std::vector<State> train_each(const detail::Dataset& data) const {
    check_options(data.context);
    detail::check_penalty_factors(make_problem(data, std::ranges::max(this->options().alphas)));
    detail::require_finite(data.context, data.target_name(), data.Y);
    std::vector<State> states;
    for (Index k = 0; k < data.Y.cols(); ++k) {
      const detail::ColumnSubset y(data.Y, {k});
      // In these units, squared errors neither overflow nor underflow.
      const double magnitude = detail::compute_max_magnitudes(y, data.weights)[0];
      const double y_factor =
          detail::is_safe_magnitude(magnitude) ? 1 : detail::compute_scale_factor(magnitude);
      const detail::ScaledSource<> scaled(y, Vec::Constant(1, y_factor), data.weights);
      states.push_back(select_alpha({data.context, data.X, scaled, data.weights}, y_factor));
    }
    return states;
  }

  // The fields of its model file.

  static void describe_options(auto& archive, auto& options) {
    archive.field("alphas", options.alphas);
    archive.field("fit_intercept", options.fit_intercept);
    archive.field("scoring", options.scoring);
    archive.field("cv", options.cv);
    archive.field("store_cv_results", options.store_cv_results);
    archive.field("penalty_factors", options.penalty_factors);
  }

  static void describe_state(auto& archive, auto& state) {
    RidgeCV::describe_coefficients(archive, state);
    archive.field("alpha", state.alpha);
    archive.statistic_field("best_score", state.best_score);
    archive.field("alphas", state.alphas);
    archive.statistic_field("mse_path", state.mse_path);
    archive.statistic_field("cv_results", state.cv_results);
  }

 private:
  detail::Problem make_problem(const detail::Dataset& data, double alpha) const {
    const RidgeCVOptions& options = this->options();
    return {.data = data,
            .fit_intercept = options.fit_intercept,
            .l2 = alpha,
            .penalty_factors = options.penalty_factors};
  }

  void check_options(detail::ErrorContext context) const {
    const RidgeCVOptions& options = this->options();
    if (options.alphas.empty()) detail::fail(context, "alphas is empty; it needs at least one value");
    for (std::size_t k = 0; k < options.alphas.size(); ++k) {
      detail::require_non_negative(context, detail::concat("alphas[", k, "]"), options.alphas[k]);
    }
    if (options.scoring && options.scoring != Scoring::r2 &&
        options.scoring != Scoring::neg_mean_squared_error) {
      detail::fail(
          context,
          "scoring must be Scoring::r2 or Scoring::neg_mean_squared_error; grid_search takes any scorer");
    }
    if (options.store_cv_results && !options.cv.is_leave_one_out()) {
      detail::fail(context, "store_cv_results is true, which needs cv to be LeaveOneOut");
    }
  }

  /// The target of `data` is the original one times `y_factor`.
  State select_alpha(const detail::Dataset& data, double y_factor) const {
    const RidgeCVOptions& options = this->options();
    std::vector<double> ascending = options.alphas;
    std::sort(ascending.begin(), ascending.end());
    const bool centered = options.fit_intercept;
    if (options.cv.is_leave_one_out()) {
      std::optional<detail::CrossMoments> cached_moments;  // For the final fit.
      const detail::Subset all_rows(data, detail::RowSet(detail::Range{0, data.X.rows()}),
                                    [&](bool, detail::CrossMoments& out) {
                                      if (!cached_moments)
                                        cached_moments = detail::compute_moments(data, centered);
                                      out = *cached_moments;
                                    });
      return refit_best_alpha(
          *all_rows, ascending,
          detail::ridge::validate_leave_one_out(make_problem(*all_rows, 0), ascending,
                                                options.store_cv_results, options.progress),
          false, y_factor);
    }
    const detail::FoldData<> folds(data, options.cv.make_folds(data.context, data.X.rows()));
    const std::vector<detail::RowSet>& tests = folds.folds().tests;
    const bool has_r2 =
        std::all_of(tests.begin(), tests.end(), [](const auto& rows) { return rows.size() > 1; });
    if (!has_r2 && options.scoring == Scoring::r2) {
      detail::fail(data.context, "scoring is Scoring::r2, which needs at least 2 test rows in each fold");
    }
    return refit_best_alpha(
        *folds.all(), ascending,
        detail::ridge::validate_folds(folds, centered, options.penalty_factors, ascending, options.progress),
        has_r2, y_factor);
  }

  /// Reorders `validation` to the order of the options, and fits the best alpha to `data`.
  template <class Real = double>
  State refit_best_alpha(const detail::Dataset& data, const std::vector<double>& ascending,
                         const detail::ridge::ValidationErrors& validation, bool prefers_r2,
                         double y_factor) const {
    const RidgeCVOptions& options = this->options();
    const bool as_r2 = options.scoring ? options.scoring == Scoring::r2 : prefers_r2;
    const Vector<Real> scores = validation.compute_scores(as_r2);
    State fitted;
    fitted.alphas = Eigen::Map<const Vector<Real>>(options.alphas.data(), scores.size());
    const Matrix<Real>& errors = validation.errors;
    const Matrix<Real>& row_errors = validation.row_errors;
    fitted.mse_path.resizeLike(errors);
    fitted.cv_results.resizeLike(row_errors);
    std::optional<Index> best;
    for (Index k = 0; k < scores.size(); ++k) {
      const Index a =
          std::lower_bound(ascending.begin(), ascending.end(), fitted.alphas[k]) - ascending.begin();
      fitted.mse_path.row(k) = errors.row(a) / y_factor / y_factor;
      fitted.cv_results.col(k) = row_errors.col(a) / y_factor / y_factor;
      if (detail::is_finite(scores[a]) && (!best || scores[a] > scores[*best])) best = a;
    }
    if (!best)
      detail::fail(data.context, "the errors on the test rows overflow for every alpha; scale the data down");
    fitted.alpha = ascending.data()[*best];
    fitted.best_score = as_r2 ? scores[*best] : scores[*best] / y_factor / y_factor;
    const detail::Problem problem = detail::ridge::replace_alpha(make_problem(data, 0), fitted.alpha);
    const detail::Solution fit = detail::solve_least_squares(problem, {}, detail::select_algorithm(problem));
    fitted.coef =
        detail::Rounded<Scalar>(Eigen::Map<const Vector<Real>>(fit.coefs.data(), data.X.cols()) / y_factor);
    fitted.intercept = fit.intercepts[0] / y_factor;
    return fitted;
  }
};

namespace detail::files {

void describe(auto& archive, Scoring& scoring) {
  archive.enumeration(scoring,
                      {{Scoring::r2, "r2"}, {Scoring::neg_mean_squared_error, "neg_mean_squared_error"}});
}

}  // namespace detail::files
}  // namespace regress
