#pragma once

#include <algorithm>
#include <optional>
#include <vector>

#include "regress/core/allocation.hpp"
#include "regress/data/dataset.hpp"
#include "regress/data/tile_loops.hpp"
#include "regress/numeric/columns.hpp"
#include "regress/statistics/moments.hpp"

namespace regress::detail {

/// The iterate of iterative refinement: a linear model of one target, in double-double.
struct PreciseFit {
  PreciseVec coef = {};
  DoubleDouble intercept = {};
  Index target = 0;
  bool converged = false;  ///< Whether refinement reduced the error to the level of rounding.
};

/// The intercept for which the weighted mean of the residuals is zero.
template <class Real = double>
DoubleDouble compute_intercept(DoubleDouble target_mean, const PreciseVec& mean, const PreciseVec& coef) {
  for (Index j = 0; j < coef.rows(); ++j) {
    target_mean.low -= mean(j, 1) * coef(j, 0);
    accumulate_product(target_mean.high, target_mean.low, -mean(j, 0), coef(j, 0), coef(j, 1));
  }
  return DoubleDouble::sum(target_mean.high, target_mean.low);
}

template <class Real = double>
DoubleDouble compute_intercept(const CrossMoments& moments, const PreciseFit& fit) {
  return compute_intercept(get_entry(moments.mean, moments.feature_count() + fit.target), moments.mean,
                           fit.coef);
}

/// Sums over the rows that involve the weighted residuals r.
struct ResidualSums {
  PreciseVec products = {};  ///< X'r for the raw columns, then the sum of r.
  double squares = 0;        ///< The weighted sum of squared residuals.

  DoubleDouble total() const { return get_entry(products, products.rows() - 1); }

  void merge(const ResidualSums& other) {
    squares += other.squares;
    for (Index j = 0; j < products.rows(); ++j)
      set_entry(products, j, get_entry(products, j) + get_entry(other.products, j));
  }

  /// X'r for centered column j.
  DoubleDouble centered(const CrossMoments& moments, Index j) const {
    return get_entry(products, j) - get_entry(moments.mean, j) * total();
  }
};

/// out += X in, or X' in, in the order in which X is stored.
template <class Real = double>
void add_precise_product(Tile out, const StoredTile& X, const ConstTile& in, Side side = Side::plain) {
  add_precise_product(out, X.values, in, (side == Side::plain) == X.by_rows ? Side::transposed : Side::plain);
}

/// The residuals of `fit` on one tile, in double-double. `ones` is a column of ones.
template <class Real = double>
Tile compute_precise_residuals(const PreciseFit& fit, const StoredTile& X,
                               const std::optional<ConstTile>& X_low, const ConstTile& Y,
                               const ConstTile& ones, Scratch& scratch,
                               const std::optional<ConstTile>& Y_low = {}) {
  Tile negated = make_precise_zeros(Y.rows(), scratch);
  add_multiple(column(negated, 0), -1, column(Y, fit.target), Y.rows());
  if (Y_low) add_multiple(column(negated, 1), -1, column(*Y_low, fit.target), Y.rows());
  add_precise_multiple(negated, fit.intercept, ones);
  add_precise_product(negated, X, view(fit.coef));
  if (X_low) multiply(writable_cols(negated, {1, 1}), *X_low, view_cols(fit.coef, {0, 1}), Update::add);
  // After cancellation the low parts are no longer small, so the result is renormalized.
  Tile r = make_precise_zeros(Y.rows(), scratch);
  add_precise_multiple(r, {-1}, view(negated));
  return r;
}

/// The residual sums of each fit, in double-double, from one pass over the rows.
template <class Real = double>
std::vector<ResidualSums> compute_residual_sums(const Dataset& data, const PreciseFit* const* fits,
                                                std::size_t fit_count) {
  using Sums = std::vector<ResidualSums>;
  const Index p = data.X.cols();
  const auto add = [&](Sums& sums, Range rows, Scratch& scratch) {
    constexpr Index min_in_place_columns = 64;  // Shorter rows are faster after a column-major copy.
    const StoredTile X =
        p < min_in_place_columns ? data.X.tile(rows, scratch) : read_stored_tile(data.X, rows, scratch);
    const std::optional<ConstTile> X_low = data.X.low_parts(rows, scratch);
    const ConstTile Y = data.Y.tile(rows, scratch);
    const std::optional<ConstTile> Y_low = data.Y.low_parts(rows, scratch);
    Tile ones = scratch.take(rows.size, 1);
    std::fill_n(ones.data(), rows.size, 1.0);
    for (std::size_t k = 0; k < fit_count; ++k) {
      const Tile residuals = compute_precise_residuals(*fits[k], X, X_low, Y, view(ones), scratch, Y_low);
      const Tile r = data.weights ? make_precise_zeros(rows.size, scratch) : residuals;
      if (data.weights) {
        const ConstTile weights(data.weights.data + rows.first, rows.size, 1,
                                Eigen::OuterStride<>(rows.size));
        add_precise_product(r, weights, view(residuals), Side::elementwise);
      }
      sums[k].squares += dot(residuals.data(), r.data(), rows.size);
      PreciseVec& products = sums[k].products;
      add_precise_product(writable(products, {0, p}, {0, 2}), X, view(r), Side::transposed);
      add_precise_product(writable(products, {p, 1}, {0, 2}), view(ones), view(r), Side::transposed);
      if (X_low) add_cross_product(writable(products, {0, p}, {1, 1}), *X_low, view_cols(r, {0, 1}));
    }
  };
  const auto merge = [](Sums& total, const Sums& part) {
    for (std::size_t k = 0; k < total.size(); ++k) total[k].merge(part[k]);
  };
  return reduce_tiles(data.X, 4.0 * static_cast<double>(p + 4),
                      Sums(fit_count, {make_zeros<PreciseVec>(p + 1)}), add, merge,
                      std::max<Index>(choose_tile_rows(p), 256));
}

template <class Real = double>
ResidualSums compute_residual_sums(const Dataset& data, const PreciseFit& fit) {
  const PreciseFit* const fit_pointer = &fit;
  return compute_residual_sums(data, &fit_pointer, 1).front();
}

}  // namespace regress::detail
