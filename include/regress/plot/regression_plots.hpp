#pragma once

#include <algorithm>
#include <cmath>
#include <optional>
#include <utility>
#include <vector>

#include "regress/inference/ols.hpp"
#include "regress/plot/detail/lowess.hpp"
#include "regress/plot/plot.hpp"

namespace regress {

/// The polynomial that `regplot` and `residplot` fit, on the scales of their axes.
struct TrendOptions {
  int degree = 1;
  double level = 0.95;  ///< Of `regplot`'s confidence band; 0 draws none.
};

namespace detail::plot {

/// A least-squares polynomial through some points. It is fitted in Chebyshev polynomials over the extent of
/// x, which stay well conditioned at any degree and offset.
template <class Real = double>
class Trend {
 public:
  Trend(ErrorContext context, const std::vector<Point>& points, const TrendOptions& options)
      : degree_(options.degree) {
    require_option(context, "degree", degree_, degree_ >= 1 && degree_ <= 20, "between 1 and 20");
    require_option(context, "level", options.level, options.level >= 0 && options.level < 1,
                   "at least 0 and less than 1");
    Vec y(std::ssize(points));
    for (Index i = 0; i < y.size(); ++i) {
      extent_.cover(points.data()[i].x);
      y[i] = points.data()[i].y;
    }
    fit_.emplace(fit_ols(*DatasetInput(context, terms(points), y, Weights{}), {}));
  }

  const Extent& extent() const { return extent_; }
  bool has_band() const { return fit_->state().has_residuals() && !extent_.constant(); }

  /// The polynomial and its confidence interval at the x of each point.
  Intervals at(const std::vector<Point>& points, double level = 0.95) const {
    return fit_->predict_interval(terms(points), Interval::confidence, level);
  }

 private:
  Mat terms(const std::vector<Point>& points) const {
    Mat values = Mat::Zero(std::ssize(points), degree_);
    if (extent_.constant()) return values;
    for (Index i = 0; i < values.rows(); ++i) {
      const double t = 2 * (points.data()[i].x - extent_.low) / extent_.span() - 1;
      values(i, 0) = t;
      for (Index k = 1; k < degree_; ++k)
        values(i, k) = 2 * t * values(i, k - 1) - (k > 1 ? values(i, k - 2) : 1);
    }
    return values;
  }

  Index degree_;
  Extent extent_;
  std::optional<OlsResult> fit_;
};

template <class Real = double>
Plot regression_plot(ErrorContext context, std::vector<Point> points, PlotOptions options,
                     const TrendOptions& fit) {
  const Trend<> trend(context, points, fit);
  const Vec x = Vec::LinSpaced(200, trend.extent().low, trend.extent().high);
  const auto curve = [&](const Vec& y) { return pair_up(x.data(), y.data(), x.size()); };
  const bool has_band = fit.level > 0 && trend.has_band();
  const Intervals fitted = has_band ? trend.at(curve(x), fit.level) : trend.at(curve(x));
  std::vector<Series> series;
  series.push_back({.mark = Mark::points, .points = std::move(points), .pen = nth_pen(0)});
  series.push_back({.mark = Mark::line, .points = curve(fitted.prediction), .pen = nth_pen(1)});
  if (has_band) series.push_back({Mark::band, curve(fitted.upper), curve(fitted.lower), {}, nth_pen(1)});
  return {std::move(options), std::move(series)};
}

/// Plots the y of each point minus its entry of `fitted`, with a LOWESS trend.
template <class Vec>
Plot build_residual_plot(std::vector<Point> points, const Vec& fitted, PlotOptions options) {
  for (Index i = 0; i < fitted.size(); ++i) points.data()[i].y -= fitted[i];
  default_labels(options, "", "Residual");
  std::vector<Series> series{{.mark = Mark::hline, .points = {{0, 0}}},
                             {.mark = Mark::line, .points = lowess(points), .pen = nth_pen(1)}};
  series.push_back({.mark = Mark::points, .points = std::move(points), .pen = nth_pen(0)});
  return {std::move(options), std::move(series)};
}

inline void check_residual_options(ErrorContext context, const PlotOptions& options) {
  check_options(context, options);
  if (options.log_y) fail(context, "log_y must be false; residuals have both signs");
}

}  // namespace detail::plot

/// The points, their least-squares line or polynomial, and the confidence band for its mean.
template <class XData = std::vector<double>, class YData = std::vector<double>>
Plot regplot(const XData& x, const YData& y, const PlotOptions& options = {},
             const TrendOptions& trend = {}) {
  const detail::ErrorContext context{"regplot"};
  detail::plot::check_options(context, options);
  return detail::plot::regression_plot(context, detail::plot::read_points(context, x, y, options), options,
                                       trend);
}

/// The residuals of the line or polynomial of `regplot`, against x, with a smooth trend. For the residuals of
/// a fitted model, see `plot_residuals`.
template <class XData = std::vector<double>, class YData = std::vector<double>>
Plot residplot(const XData& x, const YData& y, const PlotOptions& options = {},
               const TrendOptions& trend = {}) {
  const detail::ErrorContext context{"residplot"};
  detail::plot::check_residual_options(context, options);
  std::vector<detail::plot::Point> points = detail::plot::read_points(context, x, y, options);
  const Vec fitted = detail::plot::Trend<>(context, points, trend).at(points).prediction;
  return detail::plot::build_residual_plot(std::move(points), fitted, options);
}

/// `y_true - y_pred` against `y_pred`, with a smooth trend. Nothing is refitted, so a bias of the model
/// shows.
template <class Truth = std::vector<double>, class Prediction = std::vector<double>>
Plot plot_residuals(const Truth& y_true, const Prediction& y_pred, PlotOptions options = {}) {
  using namespace detail::plot;
  const detail::ErrorContext context{"plot_residuals"};
  check_residual_options(context, options);
  default_labels(options, "Predicted", "");
  std::vector<Point> points =
      read_points(context, y_pred, y_true, options, "y_true", Missing::rejected, "y_pred");
  return build_residual_plot(std::move(points), detail::read_vector(context, "y_pred", y_pred),
                             std::move(options));
}

}  // namespace regress
