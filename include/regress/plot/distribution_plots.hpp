#pragma once

#include <algorithm>
#include <cstddef>
#include <utility>
#include <vector>

#include "regress/inference/detail/distributions.hpp"
#include "regress/plot/plot.hpp"

namespace regress {

/// The distribution of the actual values, and over it that of the predicted ones.
template <class Actual = std::vector<double>, class Predicted = std::vector<double>>
Plot kdeplot(const Actual& actual, const Predicted& predicted, PlotOptions options = {}) {
  using namespace detail::plot;
  const detail::ErrorContext context{"kdeplot"};
  check_options(context, options);
  default_labels(options, "Value", "Density");
  std::vector<Series> series{
      density_series(read_values(context, "actual", actual, options.log_x), "Actual", nth_pen(0)),
      density_series(read_values(context, "predicted", predicted, options.log_x), "Predicted", nth_pen(1))};
  return {std::move(options), std::move(series)};
}

/// The sorted residuals against the quantiles of the normal distribution, with a line through the quartiles.
/// Normal residuals follow the line. The plotting positions are those of R's `qqnorm`.
template <class Data = std::vector<double>>
Plot qqplot(const Data& residuals, PlotOptions options = {}) {
  using namespace detail::plot;
  const detail::ErrorContext context{"qqplot"};
  check_options(context, options);
  if (options.log_x || options.log_y)
    fail(context, "log_x and log_y must be false; quantiles have both signs");
  default_labels(options, "Normal quantile", "Residual");
  std::vector<double> values = read_values(context, "residuals", residuals, false);
  const double low = detail::quantile(values, 0.25);
  const double high = detail::quantile(values, 0.75);
  std::sort(values.begin(), values.end());

  const auto count = static_cast<double>(values.size());
  const double offset = count <= 10 ? 0.375 : 0.5;
  std::vector<Series> series{{.mark = Mark::points, .pen = nth_pen(0)},
                             {.mark = Mark::line, .pen = nth_pen(1)}};
  std::vector<Point>& points = series[0].points;
  for (const double value : values) {
    const auto rank = static_cast<double>(points.size() + 1);
    points.push_back({detail::compute_normal_quantile((rank - offset) / (count + 1 - 2 * offset)), value});
  }
  for (const double z : {points.front().x, points.back().x}) {
    series[1].points.push_back(
        {z, (low + high + (high - low) * z / detail::compute_normal_quantile(0.75)) / 2});
  }
  return {std::move(options), std::move(series)};
}

}  // namespace regress
