#pragma once

#include <array>

#include "regress/core/allocation.hpp"
#include "regress/data/tile_loops.hpp"
#include "regress/numeric/inverse_cholesky.hpp"
#include "regress/statistics/rescaling.hpp"

namespace regress::detail {

/// The moments of Z = [X y] in double-double. A stream cannot be reread for iterative refinement, and the
/// normal equations square the condition number.
struct PreciseMoments {
  Features features = {};
  Index rows = 0;
  DoubleDouble weight = {};  ///< If it is 0, the members below are empty.
  Vec factors = {};          ///< The power-of-two scale factor of each column of Z.
  Mat rounding = {};         ///< The unit and the offset of each column of X; see `Rounding`.
  PreciseVec mean = {};
  /// Centered Z'Z, upper triangle. Column j has its high parts at 2 j, and its low parts at 2 j + 1.
  Mat products = {};

  Index columns() const { return features.count + 1; }
  bool empty() const { return weight.high == 0; }
};

/// Adds factor * v v' to an upper triangle that is laid out like `PreciseMoments::products`.
template <class Real = double>
void add_outer_product(Mat& products, DoubleDouble factor, const PreciseVec& v) {
  for (Index j = 0; j < products.rows(); ++j) {
    add_precise_multiple(writable(products, {0, j + 1}, {2 * j, 2}), factor * get_entry(v, j),
                         view(v, {0, j + 1}, {0, 2}));
  }
}

/// Adds the weighted cross-products of [Z - origin, 1] over one tile, in double-double.
template <class Real = double>
void add_precise_cross_products(Mat& sums, const Dataset& data, const PreciseVec& origin, Range rows,
                                Scratch& scratch) {
  const Index p = data.X.cols();
  const ConstTile X = data.X.tile(rows, scratch);
  const ConstTile y = data.Y.tile(rows, scratch);
  Tile high = scratch.take(rows.size, p + 2);
  Tile low = scratch.take(rows.size, p + 2);
  Tile weighted = scratch.take(rows.size, 2);
  const Weights weights = data.weights.slice_from(rows.first);
  for (Index j = 0; j < p + 2; ++j) {
    for (Index i = 0; i < rows.size; ++i) {
      DoubleDouble z{1};
      if (j <= p && weights[i] > 0) z = DoubleDouble::sum(j < p ? X(i, j) : y(i, 0), -origin(j, 0));
      high(i, j) = z.high;
      low(i, j) = z.low;
      set_entry(weighted, i, weights ? z * DoubleDouble{weights[i]} : z);
    }
    add_precise_product(writable(sums, {0, j + 1}, {2 * j, 2}), view_cols(high, {0, j + 1}), view(weighted),
                        Side::transposed);
    add_cross_product(writable(sums, {0, j + 1}, {2 * j + 1, 1}), view_cols(low, {0, j + 1}),
                      view_cols(weighted, {0, 1}));
  }
}

/// products += other, entry by entry.
template <class Real = double>
void add_products(Mat& products, const Mat& other) {
  for (Index j = 0; j < products.rows(); ++j) {
    add_precise_multiple(writable(products, {0, j + 1}, {2 * j, 2}), {1},
                         view(other, {0, j + 1}, {2 * j, 2}));
  }
}

/// Recomputes the moments in double-double, using the mean in `moments` as the origin.
template <class Real = double>
void recompute_precisely(PreciseMoments& moments, const Dataset& data) {
  const Index m = moments.columns();
  const Mat sums = reduce_tiles(
      data.X, static_cast<double>(m * m), make_zeros<Mat>(m + 1, 2 * m + 2),
      [&](Mat& part, Range rows, Scratch& scratch) {
        add_precise_cross_products(part, data, moments.mean, rows, scratch);
      },
      [](Mat& total, const Mat& part) { add_products(total, part); });
  const ConstTile totals = view_cols(sums, {2 * m, 2});
  moments.weight = get_entry(totals, m);
  PreciseVec shift(m, 2);
  for (Index j = 0; j < m; ++j) {
    set_entry(shift, j, get_entry(totals, j) / moments.weight);
    set_entry(moments.mean, j, DoubleDouble{moments.mean(j, 0)} + get_entry(shift, j));
  }
  moments.products = make_copy(view(sums, {0, m}, {0, 2 * m}));
  add_outer_product(moments.products, -moments.weight, shift);
}

/// Whether the Gram matrix is well conditioned, apart from zero columns. Its rounding errors are then
/// negligible in any sum of Gram matrices.
template <class Real = double>
bool is_well_conditioned(const CrossMoments& moments) {
  const InverseCholesky factor = inverse_cholesky(moments.gram(), 300);
  return std::ranges::all_of(factor.deferred, [&](Index j) { return moments.squares(j) == 0; });
}

/// The moments of one batch. A large, well-conditioned batch needs only one pass in `double`.
template <class Real = double>
PreciseMoments compute_precise_moments(const Dataset& data) {
  const ScaledData<> scaled(data, true);
  const CrossMoments& approximate = scaled.moments();
  const Index p = data.X.cols();
  PreciseMoments moments{get_features(data.X), data.X.rows(), {approximate.weight},
                         Vec(p + 1),           Mat(p, 2),     approximate.mean};
  moments.factors[p] = scaled.y_factor(0);
  for (Index j = 0; j < p; ++j) {
    moments.factors[j] = scaled.x_factor(j);
    moments.rounding(j, 0) = data.X.rounding(j).unit;
    moments.rounding(j, 1) = data.X.rounding(j).offset;
  }
  if (data.X.rows() < 256 || !is_well_conditioned(approximate)) {
    recompute_precisely(moments, scaled.data());
    return moments;
  }
  moments.products = make_zeros<Mat>(p + 1, 2 * p + 2);
  for (Index i = 0; i < p; ++i) {
    for (Index j = i; j <= p; ++j) moments.products(i, 2 * j) = approximate.products(j, i);
  }
  moments.products(p, 2 * p) = approximate.squares(p);
  return moments;
}

/// Rescales `moments` to the scale factors `factors`.
template <class Real = double>
void rescale(PreciseMoments& moments, const Vec& factors) {
  for (Index j = 0; j < moments.columns(); ++j) {
    const int exponent = std::ilogb(factors[j]) - std::ilogb(moments.factors[j]);
    if (exponent == 0) continue;
    const auto shift = [&](double& value) { value = std::ldexp(value, exponent); };
    for (Index part = 0; part < 2; ++part) {
      shift(moments.mean(j, part));
      for (Index i = 0; i <= j; ++i) shift(moments.products(i, 2 * j + part));
      for (Index k = j; k < moments.columns(); ++k) shift(moments.products(j, 2 * k + part));
    }
  }
  moments.factors = factors;
}

/// Updates `moments` to include the rows of `other`, which has the same columns.
template <class Real = double>
void merge(PreciseMoments& moments, PreciseMoments other) {
  other.rows = moments.rows += other.rows;
  if (other.empty()) return;
  if (moments.empty()) {
    moments = std::move(other);
    return;
  }
  const Index m = moments.columns();
  Vec factors(m);
  for (Index j = 0; j < m; ++j) {
    const auto is_zero = [j](const PreciseMoments& part) {
      return part.mean(j, 0) == 0 && part.products(j, 2 * j) == 0;
    };
    const bool uses_other_factor =
        is_zero(moments) || (!is_zero(other) && other.factors[j] < moments.factors[j]);
    factors[j] = uses_other_factor ? other.factors[j] : moments.factors[j];
  }
  rescale(moments, factors);
  rescale(other, factors);
  if (other.weight.high > moments.weight.high)
    std::swap(moments.mean, other.mean);  // Update the mean of larger weight.
  const auto [smaller_weight, larger_weight] = std::minmax(
      moments.weight, other.weight, [](DoubleDouble a, DoubleDouble b) { return a.high < b.high; });
  const DoubleDouble total = smaller_weight + larger_weight;
  const DoubleDouble weight_fraction = smaller_weight / total;
  PreciseVec mean_difference(m, 2);
  for (Index j = 0; j < m; ++j) {
    set_entry(mean_difference, j, get_entry(other.mean, j) - get_entry(moments.mean, j));
    set_entry(moments.mean, j, get_entry(moments.mean, j) + get_entry(mean_difference, j) * weight_fraction);
  }
  add_products(moments.products, other.products);
  add_outer_product(moments.products, larger_weight * weight_fraction, mean_difference);
  moments.weight = total;
  for (Index k = 0; k < moments.rounding.size(); ++k)
    moments.rounding(k) = std::max(moments.rounding(k), other.rounding(k));
}

}  // namespace regress::detail
