#pragma once

#include <cmath>
#include <cstddef>
#include <string_view>
#include <vector>

#include "regress/core/option_checks.hpp"
#include "regress/data/input.hpp"
#include "regress/data/missing_values.hpp"
#include "regress/plot/detail/axis.hpp"
#include "regress/plot/plot_options.hpp"

// Users' data and options, checked and put on the scale of an axis.
namespace regress::detail::plot {

inline void check_options(ErrorContext context, const PlotOptions& options) {
  const auto check_size = [&](std::string_view name, int size) {
    require_option(context, name, size, size >= 100 && size <= 10'000, "between 100 and 10000");
  };
  check_size("width", options.width);
  check_size("height", options.height);
}

inline void default_labels(PlotOptions& options, std::string_view xlabel, std::string_view ylabel) {
  if (options.xlabel.empty()) options.xlabel = xlabel;
  if (options.ylabel.empty()) options.ylabel = ylabel;
}

/// The user's `labels` for the columns of `source`; without any, the columns' own names, or none.
inline Names column_labels(ErrorContext context, std::string_view name, const Names& labels,
                           std::string_view source_name, const RowSource& source) {
  if (labels.empty()) return source.names();
  if (std::ssize(labels) != source.cols()) {
    fail(context, name, " has size ", labels.size(), " but ", source_name, " is ", format_shape(source),
         "; each column needs one");
  }
  return labels;
}

/// The place of `value` on an axis. The parts of `name` say in an error which value it was.
template <class... Parts>
double place_of(ErrorContext context, double value, bool log, const Parts&... name) {
  if (!is_finite(value))
    fail(context, name..., " is ", non_finite_name(value), "; every value must be finite");
  if (std::abs(value) > largest_plotted) {
    fail(context, name..., " is ", value, " but its magnitude must be at most ", largest_plotted);
  }
  if (log && value < 1 / largest_plotted) {
    fail(context, name..., " is ", value, " but must be ", value > 0 ? "at least 1e-300" : "greater than 0",
         " on a logarithmic axis");
  }
  return to_scale(value, log);
}

/// Whether an argument may contain NaN.
enum class Missing { rejected, allowed };

/// The coordinates of all values of `source` on an axis.
template <class Real = double>
Mat read_coordinates(ErrorContext context, std::string_view name, const RowSource& source, bool log,
                     Missing missing = Missing::rejected) {
  Mat values = missing == Missing::allowed ? materialize_with_missing(context, name, source)
                                           : materialize(context, name, source);
  for (Index j = 0; j < values.cols(); ++j) {
    const std::string close = values.cols() == 1 ? ")" : concat(", ", j, ')');
    for (Index i = 0; i < values.rows(); ++i) {
      if (!is_nan(values(i, j))) values(i, j) = place_of(context, values(i, j), log, name, '(', i, close);
    }
  }
  return values;
}

template <class Data>
std::vector<double> read_values(ErrorContext context, std::string_view name, const Data& data, bool log,
                                Missing missing = Missing::rejected) {
  const Input input(context, name, data);
  require_vector(context, name, *input);
  const Mat coordinates = read_coordinates(context, name, *input, log, missing);
  return {coordinates.data(), coordinates.data() + coordinates.size()};
}

/// The points (x[i], y[i]).
inline std::vector<Point> pair_up(const double* x, const double* y, Index count) {
  std::vector<Point> points;
  points.reserve(static_cast<std::size_t>(count));
  for (Index i = 0; i < count; ++i) points.push_back({x[i], y[i]});
  return points;
}

template <class XData, class YData>
std::vector<Point> read_points(ErrorContext context, const XData& x, const YData& y,
                               const PlotOptions& options, std::string_view y_name = "y",
                               Missing missing = Missing::rejected, std::string_view x_name = "x") {
  const Input across(context, x_name, x);
  const Input up(context, y_name, y);
  require_same_rows(context, x_name, *across, y_name, *up);
  require_vector(context, x_name, *across);
  require_vector(context, y_name, *up);
  const Mat xs = read_coordinates(context, x_name, *across, options.log_x, missing);
  const Mat ys = read_coordinates(context, y_name, *up, options.log_y, missing);
  return pair_up(xs.data(), ys.data(), xs.rows());
}

}  // namespace regress::detail::plot
