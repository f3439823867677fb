#pragma once

#include <algorithm>
#include <span>
#include <vector>

#include "regress/solvers/least_squares/matrix_helpers.hpp"
#include "regress/solvers/residuals.hpp"

// Residual sums in `double`, at the speed of memory. Subtracting the means first keeps their rounding errors
// proportional to the centered values.
namespace regress::detail {

/// As `compute_residual_sums`, for the high parts of the coefficients. `mean` holds the means of X and Y.
template <class Real = double>
std::vector<ResidualSums> compute_centered_residual_sums(const Dataset& data, const PreciseVec& mean,
                                                         std::span<PreciseFit* const> fits) {
  const Index p = data.X.cols();
  const Index fit_count = std::ssize(fits);
  Vec centered_intercepts(fit_count);
  for (Index k = 0; k < fit_count; ++k) {
    const PreciseFit& fit = *fits.data()[k];
    DoubleDouble sum = fit.intercept - DoubleDouble{mean(p + fit.target, 0)};
    for (Index j = 0; j < p; ++j) accumulate_product(sum.high, sum.low, mean(j, 0), fit.coef(j, 0), 0.0);
    centered_intercepts[k] = sum.high + sum.low;
  }

  // Each column of `sums` holds the products with the negated residuals, their sum and their sum of squares.
  const auto add = [&](Mat& sums, Range rows, Scratch& scratch) {
    const StoredTile X = read_stored_tile(data.X, rows, scratch);
    const ConstTile Y = data.Y.tile(rows, scratch);
    const std::optional<ConstTile> Y_low = data.Y.low_parts(rows, scratch);
    const Weights weights = data.weights.slice_from(rows.first);
    double* const negated = scratch.take(rows.size, 1).data();
    double* const products = scratch.take(p, 1).data();
    for (Index k = 0; k < fit_count; ++k) {
      const PreciseFit& fit = *fits.data()[k];
      std::fill_n(negated, rows.size, 0.0);
      add_centered_product(negated, X, mean.data(), fit.coef.data(), false);
      if (Y_low) add_multiple(negated, -1, column(*Y_low, fit.target), rows.size);
      const double* const y = column(Y, fit.target);
      const double y_mean = mean(p + fit.target, 0);
      const double intercept = centered_intercepts[k];
      double total = 0;
      double squares = 0;
      for (Index i = 0; i < rows.size; ++i) {
        double centered_y = y[i] - y_mean;
        opaque(centered_y);
        const double difference = negated[i] - centered_y + intercept;
        negated[i] = weights[i] * difference;
        total += negated[i];
        squares += negated[i] * difference;
      }
      std::fill_n(products, p, 0.0);
      add_centered_product(products, X, mean.data(), negated, true);
      add_multiple(column(sums, k), 1, products, p);
      sums(p, k) += total;
      sums(p + 1, k) += squares;
    }
  };
  // A tile fits in the L2 cache, unless its columns would be too short to read at the speed of memory.
  const Index min_tile_size = data.X.transposed() ? 32 : data.X.is_in_place() ? 1024 : 256;
  const Index tile_size = std::clamp<Index>(32768 / p / 8 * 8, min_tile_size, 1024);
  const Mat sums =
      sum_tiles(data.X, static_cast<double>(p), make_zeros<Mat>(p + 2, fit_count), add, tile_size);

  std::vector<ResidualSums> results;
  for (Index k = 0; k < fit_count; ++k) {
    ResidualSums& result = results.emplace_back(make_zeros<PreciseVec>(p + 1), sums(p + 1, k));
    const DoubleDouble total{-sums(p, k)};
    set_entry(result.products, p, total);
    for (Index j = 0; j < p; ++j)
      set_entry(result.products, j, DoubleDouble{mean(j, 0)} * total - DoubleDouble{sums(j, k)});
  }
  return results;
}

}  // namespace regress::detail
