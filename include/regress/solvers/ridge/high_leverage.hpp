#pragma once

#include <algorithm>
#include <cmath>
#include <limits>
#include <vector>

#include "regress/solvers/residual_vector.hpp"
#include "regress/solvers/ridge/leave_one_out_errors.hpp"
#include "regress/statistics/mean_variance.hpp"

namespace regress::detail::ridge {

/// A row for which 1 - leverage cancels, at the first `alpha_count` alphas of a list.
struct HighLeverageRow {
  Index row = 0;
  Index alpha_count = 0;
};

/// The target `y`, followed by one indicator column for each of `rows`.
class IndicatorTargets : public RowSource {
 public:
  IndicatorTargets(const RowSource& y, const Indices& rows)
      : RowSource(y.rows(), 1 + std::ssize(rows)), y_(y), indicated_rows_(rows) {}

  ConstTile block(Range rows, Range cols, Scratch& scratch) const override {
    Tile out = scratch.take(rows.size, cols.size);
    set_zero(out);
    if (cols.first == 0) copy_tile(writable_cols(out, {0, 1}), y_.tile(rows, scratch));
    for (Index k = cols.first == 0 ? 1 : 0; k < cols.size; ++k) {
      const Index i = indicated_rows_[cols.first + k - 1] - rows.first;
      if (i >= 0 && i < rows.size) out(i, k) = 1;
    }
    return view(out);
  }

 private:
  const RowSource& y_;
  IndexSpan indicated_rows_;
};

/// Leave-one-out errors of rows whose leverage h is near 1, from one factorization per alpha for all rows.
///
/// Let v and e be the coefficients and residuals of the ridge fit to the indicator of a row of weight w, and
/// b and r those of the fit to y. In the inner product of the objective, w (1 - h) = <(e, v), (e, v)> and
/// w r_row = <(e, v), (r, b)>. The first is a sum of squares, and the errors of the fits enter both only to
/// second order. A row whose quotient is still inaccurate is refitted.
template <class Real = double>
class HighLeverageErrors {
 public:
  explicit HighLeverageErrors(const Problem& problem) : problem_(problem), norms_(problem.data.X.cols()) {
    const Dataset& data = problem.data;
    for (Index j = 0; const MeanVariance& statistics :
                      compute_column_mean_variances(data.context, "X", data.X, data.weights)) {
      sqrt_weight_ = std::sqrt(statistics.weight);
      norms_[j++] = std::hypot(std::sqrt(statistics.squares.value()), statistics.mean() * sqrt_weight_);
    }
  }

  /// `first` is the index of `alphas[0]` in `errors`.
  void add(const std::vector<HighLeverageRow>& rows, Alphas alphas, LeaveOneOutErrors& errors,
           Index first) const {
    std::vector<HighLeverageRow> pending = rows;
    for (Index a = std::ssize(alphas) - 1; a >= 0; --a) {  // The leverage grows as alpha falls.
      Indices batch;
      for (const HighLeverageRow& entry : pending) {
        if (entry.alpha_count == a + 1) batch.push_back(entry.row);
      }
      if (batch.size() < 2) continue;  // A refit costs no more.
      const Vector<Real> values = compute_errors(batch, alphas.data()[a]);
      for (Index k = 0; HighLeverageRow& entry : pending) {
        if (entry.alpha_count != a + 1 || !is_finite(values[k++])) continue;
        errors.add(entry.row, first + a, values[k - 1], errors.sums);
        --entry.alpha_count;
      }
    }
    for (const auto& [row, count] : pending) {
      if (count > 0) errors.add_refitted(problem_, row, alphas.first(static_cast<std::size_t>(count)), first);
    }
  }

 private:
  /// The error of each of `rows` times the square root of its weight, or NaN where it is inaccurate.
  Vector<Real> compute_errors(const Indices& rows, double alpha) const {
    constexpr double max_relative_error = 1e-8;
    const Dataset& original = problem_.data;
    const IndicatorTargets targets(original.Y, rows);
    const Dataset data{original.context, original.X, targets, original.weights};
    const Problem problem = replace_alpha(
        {.data = data, .fit_intercept = problem_.fit_intercept, .penalty_factors = problem_.penalty_factors},
        alpha);
    const Solution fits = solve_least_squares<Real>(problem, {}, *select_leave_one_out_algorithm(original));
    const AugmentedResidual target = compute_augmented_residual(problem, fits, 0);
    const double typical_error = target.values.norm() / std::sqrt(static_cast<double>(data.X.rows()));
    Vector<Real> errors(std::ssize(rows));
    for (Index k = 0; k < errors.size(); ++k) {
      const AugmentedResidual indicator = compute_augmented_residual(problem, fits, k + 1);
      const double denominator = indicator.values.squaredNorm() / std::sqrt(data.weights[rows.data()[k]]);
      const double error = indicator.values.dot(target.values) / denominator;
      const double uncertainty =
          indicator.error *
          (target.error + indicator.error * std::abs(error) / std::sqrt(data.weights[rows.data()[k]]));
      const bool is_accurate =
          is_finite(error) && is_safe_magnitude(denominator) && is_finite(uncertainty) &&
          uncertainty <= max_relative_error * denominator * (std::abs(error) + typical_error);
      errors[k] = is_accurate ? error : std::numeric_limits<double>::quiet_NaN();
    }
    return errors;
  }

  /// The weighted residuals of a fit, followed by those of the penalty.
  struct AugmentedResidual {
    Vector<Real> values;
    double error;  // The norm of the error that the rounding of the coefficients causes.
  };

  AugmentedResidual compute_augmented_residual(const Problem& problem, const Solution& fits,
                                               Index target) const {
    const Index n = problem.data.X.rows();
    const Index p = norms_.size();
    PreciseFit fit{make_zeros<PreciseVec>(p), {fits.intercepts[target]}, target};
    std::copy_n(column(fits.coefs, target), p, fit.coef.data());
    const Vector<Real> r = compute_residual_vector(problem.data, fit);
    AugmentedResidual result{Vector<Real>(n + p), std::abs(fit.intercept.high) * sqrt_weight_};
    for (Index i = 0; i < n; ++i) result.values[i] = std::sqrt(problem.data.weights[i]) * r[i];
    for (Index j = 0; j < p; ++j) {
      result.values[n + j] = std::sqrt(problem.l2 * problem.penalty_factor(j)) * fit.coef(j, 0);
      result.error += std::abs(fit.coef(j, 0)) * norms_[j];
    }
    result.error *= 8 * machine_epsilon;
    return result;
  }

  Problem problem_;
  Vector<Real> norms_;  // Of the weighted, uncentered columns.
  double sqrt_weight_ = 0;
};

}  // namespace regress::detail::ridge
