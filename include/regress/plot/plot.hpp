#pragma once

#include <cstddef>
#include <filesystem>
#include <optional>
#include <string>
#include <utility>
#include <vector>

#include "regress/core/replace_file.hpp"
#include "regress/plot/detail/chart.hpp"
#include "regress/plot/detail/color_grid.hpp"
#include "regress/plot/detail/distribution.hpp"
#include "regress/plot/detail/values.hpp"
#include "regress/plot/plot_options.hpp"

namespace regress {

/// A figure that is written as standalone SVG. It keeps a copy of its data, and series with a label appear in
/// a legend. Drawing takes time in proportion to the data, and the file stays under 2 MB: crowded points are
/// merged, and lone ones never are.
class Plot {
  using Values = std::vector<double>;
  using Mark = detail::plot::Mark;
  using Missing = detail::plot::Missing;
  using Series = detail::plot::Series;

 public:
  Plot() = default;

  explicit Plot(PlotOptions options) : options_(std::move(options)) {
    detail::plot::check_options({"Plot"}, options_);
  }

  /// For the ready-made plots, which have checked their options.
  Plot(PlotOptions options, std::vector<Series> series, std::optional<detail::plot::ColorGrid> grid = {})
      : options_(std::move(options)), series_(std::move(series)), grid_(std::move(grid)) {}

  const PlotOptions& options() const& { return options_; }
  PlotOptions options() const&& { return options_; }

  template <class XData = Values, class YData = Values>
  Plot& scatter(const XData& x, const YData& y, std::string label = {}) & {
    return add({Mark::points,
                detail::plot::read_points(at("scatter"), x, y, options_),
                {},
                std::move(label),
                next_pen()});
  }

  /// Joins the points in order of x, so that predictions for unsorted rows draw a curve. NaN leaves a gap.
  template <class XData = Values, class YData = Values>
  Plot& line(const XData& x, const YData& y, std::string label = {}) & {
    return add({Mark::line,
                detail::plot::read_points(at("line"), x, y, options_, "y", Missing::allowed),
                {},
                std::move(label),
                next_pen()});
  }

  /// A line for each column of `Y`, as for a path of coefficients.
  template <class XData = Values, class YData = std::vector<Values>>
  Plot& lines(const XData& x, const YData& Y, const Names& labels = {}) & {
    const detail::ErrorContext context = at("lines");
    const detail::Input across(context, "x", x);
    const detail::Input up(context, "Y", Y);
    require_same_rows(context, "x", *across, "Y", *up);
    const Names names = detail::plot::column_labels(context, "labels", labels, "Y", *up);
    const Values xs = detail::plot::read_values(context, "x", *across, options_.log_x, Missing::allowed);
    const Mat ys = detail::plot::read_coordinates(context, "Y", *up, options_.log_y, Missing::allowed);
    for (Index j = 0; j < ys.cols(); ++j) {
      add({.mark = Mark::line,
           .points = detail::plot::pair_up(xs.data(), ys.col(j).data(), ys.rows()),
           .label = names.empty() ? "" : names.data()[j],
           .pen = next_pen()});
    }
    return *this;
  }

  /// Shades the region between two curves, in the color of the series added last. NaN leaves a gap.
  template <class XData = Values, class Lower = Values, class Upper = Values>
  Plot& band(const XData& x, const Lower& lower, const Upper& upper, std::string label = {}) & {
    return add({Mark::band,
                detail::plot::read_points(at("band"), x, upper, options_, "upper", Missing::allowed),
                detail::plot::read_points(at("band"), x, lower, options_, "lower", Missing::allowed),
                std::move(label), series_.empty() ? next_pen() : series_.back().pen});
  }

  /// Counts in `bins` equal bins, or with 0 in bins at round numbers. Beside a `density`, the bars have
  /// area 1.
  template <class Data = Values>
  Plot& histogram(const Data& values, std::string label = {}, int bins = 0) & {
    const detail::ErrorContext context = at("histogram");
    require_option(context, "bins", bins, bins >= 0 && bins <= 10'000, "between 0 and 10000");
    Values places = detail::plot::read_values(context, "values", values, options_.log_x);
    return add({Mark::bars,
                detail::plot::histogram_corners(std::move(places), bins),
                {},
                std::move(label),
                next_pen()});
  }

  /// A Gaussian kernel density estimate. Values that are all equal are drawn as a vertical line.
  template <class Data = Values>
  Plot& density(const Data& values, std::string label = {}) & {
    const Values places = detail::plot::read_values(at("density"), "values", values, options_.log_x);
    return add(detail::plot::density_series(places, std::move(label), next_pen()));
  }

  /// A dashed line across the plot at the height `y`.
  Plot& hline(double y, std::string label = {}) & {
    const double place = detail::plot::place_of(at("hline"), y, options_.log_y, "y");
    return add({.mark = Mark::hline, .points = {{0, place}}, .label = std::move(label)});
  }

  /// A dashed line up the plot at `x`.
  Plot& vline(double x, std::string label = {}) & {
    const double place = detail::plot::place_of(at("vline"), x, options_.log_x, "x");
    return add({.mark = Mark::vline, .points = {{place, 0}}, .label = std::move(label)});
  }

  // A temporary returns itself by value, so that no reference to it outlives it.
  template <class XData = Values, class YData = Values>
  Plot scatter(const XData& x, const YData& y, std::string label = {}) && {
    return std::move(scatter(x, y, std::move(label)));
  }

  template <class XData = Values, class YData = Values>
  Plot line(const XData& x, const YData& y, std::string label = {}) && {
    return std::move(line(x, y, std::move(label)));
  }

  template <class XData = Values, class YData = std::vector<Values>>
  Plot lines(const XData& x, const YData& Y, const Names& labels = {}) && {
    return std::move(lines(x, Y, labels));
  }

  template <class XData = Values, class Lower = Values, class Upper = Values>
  Plot band(const XData& x, const Lower& lower, const Upper& upper, std::string label = {}) && {
    return std::move(band(x, lower, upper, std::move(label)));
  }

  template <class Data = Values>
  Plot histogram(const Data& values, std::string label = {}, int bins = 0) && {
    return std::move(histogram(values, std::move(label), bins));
  }

  template <class Data = Values>
  Plot density(const Data& values, std::string label = {}) && {
    return std::move(density(values, std::move(label)));
  }

  Plot hline(double y, std::string label = {}) && { return std::move(hline(y, std::move(label))); }
  Plot vline(double x, std::string label = {}) && { return std::move(vline(x, std::move(label))); }

  [[nodiscard]] std::string svg() const {
    return grid_ ? color_grid_svg(*grid_, options_) : detail::plot::chart_svg(series_, options_);
  }

  /// Writes `svg()` to a file.
  void save(const std::filesystem::path& path) const { detail::replace_file({"Plot", "save"}, path, svg()); }

 private:
  /// Names a method that adds a series, and refuses it on a heatmap.
  detail::ErrorContext at(std::string_view method) const {
    if (grid_) detail::fail({"Plot", method}, "this plot is a heatmap, which has no axes to draw on");
    return {"Plot", method};
  }

  detail::plot::Pen next_pen() const {
    const auto has_own_pen = [](const Series& series) {
      return series.mark != Mark::band && series.mark != Mark::hline && series.mark != Mark::vline;
    };
    return detail::plot::nth_pen(static_cast<std::size_t>(std::ranges::count_if(series_, has_own_pen)));
  }

  Plot& add(Series series) {
    merge_gaps(series.points, series.lower);
    if (series.mark == Mark::line || series.mark == Mark::band) sort_by_x(series.points);
    sort_by_x(series.lower);
    series_.push_back(std::move(series));
    return *this;
  }

  PlotOptions options_;
  std::vector<Series> series_;
  std::optional<detail::plot::ColorGrid> grid_;
};

}  // namespace regress
