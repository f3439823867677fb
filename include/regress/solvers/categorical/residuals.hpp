#pragma once

#include "regress/solvers/categorical/cross_tables.hpp"
#include "regress/solvers/residuals.hpp"

namespace regress::detail::categorical {

/// The residuals of a linear model of one-hot and dense columns, in O(1) operations per row and factor. It
/// must not outlive its arguments.
template <class Real = double>
class Residuals {
 public:
  /// Without `Y`, the target is zero.
  Residuals(const ColumnBlocks& X, const RowSource* Y, const PreciseFit& fit)
      : X_(X), Y_(Y), fit_(fit), dense_coef_(X.count_dense_columns(), 2) {
    for (Index j = 0; j < dense_coef_.rows(); ++j)
      set_entry(dense_coef_, j, get_entry(fit.coef, X.dense_columns.data()[j]));
  }

  /// The residuals of `rows`, computed in double-double and then rounded. `dense` is their dense tile.
  Tile compute_tile(Range rows, const ConstTile& dense, Scratch& scratch) const {
    Tile negated = scratch.take(rows.size, 2);
    double* const high = column(negated, 0);
    double* const low = column(negated, 1);
    std::fill_n(high, rows.size, fit_.intercept.high);
    std::fill_n(low, rows.size, fit_.intercept.low);
    if (Y_ != nullptr) {
      const double* const y = Y_->block(rows, {fit_.target, 1}, scratch).data();
      for (Index i = 0; i < rows.size; ++i) accumulate(high[i], low[i], -y[i]);
    }
    for (const Factor& factor : X_.factors) {
      factor.add_coefficients(rows, column(fit_.coef, 1), low);
      for (Index i = 0; i < rows.size; ++i) {
        const Index code = factor.codes[rows.first + i];
        if (code != Factor::no_level) accumulate(high[i], low[i], fit_.coef(factor.first_column + code, 0));
      }
    }
    if (X_.dense) add_precise_product(negated, dense, view(dense_coef_));
    for (Index i = 0; i < rows.size; ++i) high[i] = -(high[i] + std::exchange(low[i], 0));
    return negated;
  }

  /// The sums are compensated, so that those of dependent columns are consistent to about 30 digits.
  ResidualSums compute_sums(Weights weights) const {
    const Index p = fit_.coef.rows();
    const auto add = [&](ResidualSums& sums, Range rows, Scratch& scratch) {
      const ConstTile dense = X_.read_dense_tile(rows, scratch);
      Tile r = compute_tile(rows, dense, scratch);
      DoubleDouble total;
      for (Index i = 0; i < rows.size; ++i) {
        const double residual = r(i, 0);
        r(i, 0) *= weights[rows.first + i];
        sums.squares += residual * r(i, 0);
        accumulate(total.high, total.low, r(i, 0));
      }
      set_entry(sums.products, p, sums.total() + total);
      add_level_sums(sums.products, rows, r.data());
      if (!X_.dense) return;
      const Tile products = make_precise_zeros(dense.cols(), scratch);
      add_precise_product(products, dense, view(r), Side::transposed);
      for (Index j = 0; j < dense.cols(); ++j) {
        const Index col = X_.dense_columns.data()[j];
        set_entry(sums.products, col, get_entry(sums.products, col) + get_entry(products, j));
      }
    };
    const auto merge = [](ResidualSums& total, const ResidualSums& part) { total.merge(part); };
    return reduce_rows(X_, 4 * p, [&] { return ResidualSums{make_zeros<PreciseVec>(p + 1)}; }, add, merge);
  }

 private:
  void add_level_sums(PreciseVec& sums, Range rows, const double* values) const {
    for (const Factor& factor : X_.factors) {
      double* const high = column(sums, 0) + factor.first_column;
      double* const low = column(sums, 1) + factor.first_column;
      for (Index i = 0; i < rows.size; ++i) {
        const Index code = factor.codes[rows.first + i];
        if (code != Factor::no_level) accumulate(high[code], low[code], values[i]);
      }
    }
  }

  const ColumnBlocks& X_;
  const RowSource* Y_;
  const PreciseFit& fit_;
  PreciseVec dense_coef_;
};

}  // namespace regress::detail::categorical
