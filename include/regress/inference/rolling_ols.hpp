#pragma once

#include <algorithm>
#include <optional>
#include <vector>

#include "regress/data/subset.hpp"
#include "regress/inference/detail/complete_rows.hpp"
#include "regress/inference/detail/fit_ols.hpp"
#include "regress/inference/detail/window_solver.hpp"
#include "regress/inference/ols_result.hpp"

namespace regress {

struct RollingOptions {
  Index window = 0;  ///< The number of rows in each fit. It must be set.
  bool fit_intercept = true;
  /// The minimum number of complete rows in a window that is fitted. By default the number of terms.
  std::optional<Index> min_nobs = {};
};

/// Row t describes the fit to the complete rows in (t - window, t]. It is NaN before the first full window,
/// and for a window with fewer than `min_nobs` complete rows.
struct RollingResult {
  Mat params = {};  ///< A column per term, the intercept first. NaN for a term that is aliased in the window.
  Mat bse = {};
  Vec rsquared = {};
  Vec forecast = {};  ///< The prediction for row t by the fit that ends at t - 1, without its aliased terms.
  Vec nobs = {};      ///< The number of rows in the fit.
};

namespace detail {

/// Fits the windows that end at some consecutive rows. Each is a suffix of the rows up to the first of them,
/// merged with a prefix of the rows after it (van Herk 1992), so no row is ever subtracted.
template <class Real = double>
class WindowRun {
 public:
  WindowRun(const Dataset& data, const CompleteRows& complete, const RollingOptions& options,
            RollingResult& result)
      : data_(data),
        complete_(complete),
        options_(options),
        result_(result),
        first_slope_(options.fit_intercept ? 1 : 0),
        width_(data.X.cols() + 2),
        origin_(Vector<Real>::Zero(width_)),
        row_(width_),
        solver_(data, options.fit_intercept) {}

  /// Fits the windows that end at `ends`, of which there are at most `window`. The origin is a complete row
  /// that all windows of a group share, so that no row affects a window that does not contain it.
  void run(Range ends) {
    for (Index t = ends.first; t < ends.end();) {
      if (complete_.count_in(get_window(t)) == 0) {
        ++t;
        continue;
      }
      Index origin_row = t;
      while (!complete_.contains(origin_row)) --origin_row;
      const Index end = std::min(ends.end(), origin_row + options_.window);
      set_origin(origin_row);
      fit_windows({t, end - t});
      t = end;
    }
  }

 private:
  Range get_window(Index t) const { return {t + 1 - options_.window, options_.window}; }

  void set_origin(Index t) {
    if (!options_.fit_intercept) return;
    origin_.setZero();
    read_row(t);
    origin_.tail(width_ - 1) = row_.tail(width_ - 1);
  }

  void fit_windows(Range ends) {
    Matrix<Real> suffixes(width_ * width_, ends.size);
    Vector<Real> R = Vector<Real>::Zero(width_ * width_);
    for (Index skipped = options_.window - 1; skipped >= 0; --skipped) {
      const Index t = get_window(ends.first).first + skipped;
      read_row(t);
      if (complete_.contains(t)) update_qr(R.data(), width_, row_.data(), 1);
      if (skipped < ends.size) suffixes.col(skipped) = R;
    }
    Vector<Real> prefix = Vector<Real>::Zero(width_ * width_);
    for (Index k = 0; k < ends.size; ++k) {
      const Index t = ends.first + k;
      const Index row_count = complete_.count_in(get_window(t));
      const bool is_fitted = row_count >= options_.min_nobs.value_or(solver_.params.size());
      if (is_fitted) {
        R = prefix;
        update_qr(column(suffixes, k), width_, R.data(), width_);
        if (!solver_.solve(column(suffixes, k), origin_.data(), row_count)) refit_window(t);
        result_.params.row(t) = solver_.params;
        result_.bse.row(t) = solver_.bse;
        result_.rsquared[t] = solver_.rsquared;
        result_.nobs[t] = static_cast<double>(row_count);
      }
      if (t + 1 == data_.X.rows()) break;
      read_row(t + 1);
      if (is_fitted) result_.forecast[t + 1] = compute_forecast(t + 1);
      if (complete_.contains(t + 1)) update_qr(prefix.data(), width_, row_.data(), 1);
    }
  }

  /// Sets `row_` to a row of the data, less the origin, in the layout of `WindowSolver`.
  void read_row(Index t) {
    if (t < cached_rows_.first || t >= cached_rows_.end()) {
      scratch_.release();
      cached_rows_ = Range{0, data_.X.rows()}.chunk(t / 64, 64);
      X_.emplace(data_.X.tile(cached_rows_, scratch_));
      y_ = data_.Y.tile(cached_rows_, scratch_).data();
    }
    row_[first_slope_ == 1 ? 0 : width_ - 2] = 1;
    for (Index j = 0; j < width_ - 2; ++j)
      row_[first_slope_ + j] = X_->coeff(t - cached_rows_.first, j) - origin_[first_slope_ + j];
    row_[width_ - 1] = y_[t - cached_rows_.first] - origin_[width_ - 1];
  }

  double compute_forecast(Index t) const {
    double sum = first_slope_ == 1 ? solver_.params[0] : 0;
    for (Index j = first_slope_; j < solver_.params.size(); ++j) {
      if (!is_nan(solver_.params[j]))
        sum += solver_.params[j] * X_->coeff(t - cached_rows_.first, j - first_slope_);
    }
    return sum;
  }

  /// Solves an ill-conditioned window from its rows.
  void refit_window(Index t) {
    const Subset window(data_, complete_.select_in(get_window(t)));
    const OlsResult fit(fit_least_squares(*window, {.fit_intercept = options_.fit_intercept}));
    solver_.params = fit.params();
    solver_.bse = fit.bse();
    solver_.rsquared = fit.rsquared();
  }

  const Dataset& data_;
  const CompleteRows& complete_;
  RollingOptions options_;
  RollingResult& result_;
  Index first_slope_;
  Index width_;
  Vector<Real> origin_;
  Vector<Real> row_;
  WindowSolver<> solver_;
  Scratch scratch_;
  Range cached_rows_;
  std::optional<ConstTile> X_;
  const double* y_ = nullptr;
};

template <class Real = double>
RollingResult fit_rolling(const Dataset& data, const RollingOptions& options) {
  const Index n = data.X.rows();
  const Index terms = data.X.cols() + (options.fit_intercept ? 1 : 0);
  require_option(data.context, "window", options.window, options.window >= terms && options.window <= n,
                 concat("at least the ", terms, " terms and at most the ", n, " rows"));
  const Index min_nobs = options.min_nobs.value_or(terms);
  require_option(
      data.context, "min_nobs", min_nobs, min_nobs >= terms && min_nobs <= options.window,
      concat("at least the ", terms, " terms and at most the window of ", options.window, " rows"));
  const CompleteRows complete(data);
  RollingResult result{Mat::Constant(n, terms, undefined), Mat::Constant(n, terms, undefined),
                       Vec::Constant(n, undefined), Vec::Constant(n, undefined), Vec::Constant(n, undefined)};
  const Range ends{options.window - 1, n - options.window + 1};
  const Index factor_size = (data.X.cols() + 2) * (data.X.cols() + 2);
  const Index run = std::min(options.window, std::max<Index>(16, (Index{1} << 22) / factor_size));  // 32 MB.
  parallel_for(ends.chunk_count(run), should_parallelize(static_cast<double>(ends.size * factor_size * 10)),
               [&](Index k) { WindowRun<>(data, complete, options, result).run(ends.chunk(k, run)); });
  return result;
}

}  // namespace detail

/// Least squares on every run of `window` consecutive rows. Each equals a fresh `ols` on those of the rows
/// that have no NaN, and costs O(columns^3) however long the window is, unless it is ill-conditioned.
template <class XData = detail::BracedRows, class YData = std::vector<double>>
RollingResult rolling_ols(const XData& X, const YData& y, const RollingOptions& options) {
  return detail::fit_rolling(*detail::DatasetInput({"rolling_ols"}, X, y, detail::Weights{}), options);
}

}  // namespace regress
