#pragma once

#include <algorithm>
#include <cmath>
#include <cstddef>
#include <limits>
#include <utility>
#include <vector>

#include "regress/plot/plot.hpp"

namespace regress {

/// A square matrix, such as `corrcoef(X)`, from blue for negative values to red for positive ones. `names`
/// label its rows and columns. Past 300 rows, a cell shows the value of largest magnitude in its block. NaN
/// is gray.
template <class Data = std::vector<std::vector<double>>>
Plot heatmap(const Data& matrix, const Names& names = {}, PlotOptions options = {}) {
  using namespace detail::plot;
  const detail::ErrorContext context{"heatmap"};
  check_options(context, options);
  if (options.log_x || options.log_y) fail(context, "log_x and log_y must be false; a heatmap has no axes");
  const detail::Input input(context, "matrix", matrix);
  const Index size = input->rows();
  if (input->cols() != size) fail(context, "matrix is ", format_shape(*input), " but must be square");
  const Names labels = column_labels(context, "names", names, "matrix", *input);
  const Mat values = read_coordinates(context, "matrix", *input, false, Missing::allowed);

  const Index block = detail::Range{0, size}.chunk_count(largest_grid);
  const Index cells = detail::Range{0, size}.chunk_count(block);
  ColorGrid grid{
      std::vector<double>(static_cast<std::size_t>(cells * cells), std::numeric_limits<double>::quiet_NaN())};
  for (Index j = 0; j < size; ++j) {
    if (j % block == 0) grid.names.push_back(labels.empty() ? detail::concat(j) : labels.data()[j]);
    for (Index i = 0; i < size; ++i) {
      double& cell = grid.values.data()[i / block * cells + j / block];
      if (detail::is_nan(values(i, j))) continue;
      if (detail::is_nan(cell) || std::abs(values(i, j)) > std::abs(cell)) cell = values(i, j);
    }
  }
  return {std::move(options), {}, std::move(grid)};
}

}  // namespace regress
