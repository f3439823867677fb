#pragma once

#include <algorithm>
#include <cmath>
#include <span>
#include <utility>
#include <vector>

#include "regress/linear/detail/fold_errors.hpp"
#include "regress/solvers/ridge/leave_one_out.hpp"
#include "regress/statistics/mean_variance.hpp"

namespace regress::detail::ridge {

/// The errors of each alpha on held-out rows.
struct ValidationErrors {
  Mat errors = {};      ///< Mean squared errors: a row per alpha, and a column per fold.
  Vec variances = {};   ///< Of y on the test rows of each fold.
  Mat row_errors = {};  ///< As in `LeaveOneOutErrors`.

  /// The mean over the folds of R2 or of the negated error, for each alpha.
  template <class Real = double>
  Vector<Real> compute_scores(bool as_r2) const {
    Vector<Real> sums = Vector<Real>::Zero(errors.rows());
    for (Index fold = 0; fold < errors.cols(); ++fold) {
      for (Index a = 0; a < errors.rows(); ++a) {
        const double error = errors(a, fold);
        const double r2 = variances[fold] > 0 ? 1 - error / variances[fold] : static_cast<double>(error == 0);
        sums[a] += as_r2 ? r2 : -error;
      }
    }
    return sums / static_cast<double>(errors.cols());
  }
};

template <class Real = double>
MeanVariance compute_target_mean_variance(const Dataset& data) {
  return compute_column_mean_variances(data.context, "y", data.Y, data.weights).front();
}

/// The result has one fold, which contains all rows.
template <class Real = double>
ValidationErrors validate_leave_one_out(const Problem& problem, Alphas alphas, bool store_row_errors,
                                        const ProgressCallback& callback) {
  const Dataset& data = problem.data;
  Index positive_weight_count = 0;
  for (Index i = 0; i < data.X.rows(); ++i) positive_weight_count += data.weights[i] > 0 ? 1 : 0;
  if (positive_weight_count < 2)
    fail(data.context, "the number of rows with positive weight is 1, but leave-one-out needs at least 2");
  ProgressReporter progress(data.context, callback, std::ssize(alphas));
  LeaveOneOutErrors errors = compute_leave_one_out_errors(problem, alphas, store_row_errors, progress);
  const MeanVariance y = compute_target_mean_variance(data);
  return {Vector<Real>(errors.sums) / y.weight, Vector<Real>::Constant(1, y.variance().value()),
          std::move(errors.row_errors)};
}

template <class Real = double>
ValidationErrors validate_folds(const FoldData<>& folds, bool centered,
                                std::span<const double> penalty_factors, Alphas alphas,
                                const ProgressCallback& callback) {
  const Index count = std::ssize(alphas);
  ProgressReporter progress(folds.data().context, callback, folds.size() * count);
  ValidationErrors validation{Matrix<Real>(count, folds.size()), Vector<Real>(folds.size()),
                              Matrix<Real>(0, count)};
  const auto validate_fold = [&](Index fold) {
    try {
      const Solution fits = solve_path(
          {.data = *folds.train(fold), .fit_intercept = centered, .penalty_factors = penalty_factors}, alphas,
          &progress, MaxCondition::for_scores);
      validation.errors.col(fold) =
          compute_fold_errors(folds, fold, centered, {{}, fits.intercepts, fits.coefs.transpose()});
      validation.variances[fold] = compute_target_mean_variance(*folds.test(fold)).variance().value();
    } catch (const InvalidArgument&) {
      require_finite(folds.data());  // Reports the row index in X instead of that in the fold.
      throw;
    } catch (const ConvergenceError& error) {
      throw ConvergenceError(concat(error.what(), " (in fold ", fold, ")"));
    }
  };
  validate_fold(0);  // First, because it computes the moments that all folds share.
  parallel_for(folds.size() - 1, true, [&](Index fold) { validate_fold(fold + 1); });
  return validation;
}

#ifdef REGRESS_COMPILED
extern template ValidationErrors validate_leave_one_out(const Problem&, Alphas, bool,
                                                        const ProgressCallback&);
extern template ValidationErrors validate_folds(const FoldData<>&, bool, std::span<const double>, Alphas,
                                                const ProgressCallback&);
#endif

}  // namespace regress::detail::ridge
