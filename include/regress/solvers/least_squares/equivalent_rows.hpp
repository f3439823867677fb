#pragma once

#include <optional>
#include <utility>

#include "regress/core/allocation.hpp"
#include "regress/data/adapters.hpp"
#include "regress/solvers/residuals.hpp"
#include "regress/statistics/precise_moments.hpp"

namespace regress::detail {

/// Values in double-double, as a row source.
class PreciseSource : public TileSource {
 public:
  PreciseSource(const ConstTile& high, const ConstTile& low, const ConstTile& rounding)
      : TileSource(high), low_(low), rounding_(rounding) {}

  std::optional<ConstTile> low_parts(Range rows, Scratch& scratch) const override {
    return low_.tile(rows, scratch);
  }
  Rounding rounding(Index col) const override { return {rounding_(col, 0), rounding_(col, 1)}; }

 private:
  TileSource low_;
  ConstTile rounding_;
};

/// p + 2 rows that are equivalent to a stream: the Cholesky factor of its cross-products. Fitted without an
/// intercept, they have the total weight of the stream and, for any coefficients, its residual sum of
/// squares, so every linear model can fit them with its usual solver.
template <class Real = double>
class EquivalentRows {
 public:
  EquivalentRows(PreciseMoments moments, bool centered)
      : moments_(std::move(moments)),
        column_count_(moments_.columns()),
        centered_(centered),
        high_(make_zeros<Mat>(column_count_ + 1, column_count_)),
        low_(make_zeros<Mat>(column_count_ + 1, column_count_)),
        rounding_(make_zeros<Mat>(column_count_, 2)),
        weights_(Vector<Real>::Constant(column_count_ + 1,
                                        moments_.weight.high / static_cast<double>(column_count_ + 1))),
        X_(view_cols(high_, {0, column_count_ - 1}), view_cols(low_, {0, column_count_ - 1}),
           view(rounding_)),
        y_(view_cols(high_, {column_count_ - 1, 1}), view_cols(low_, {column_count_ - 1, 1}),
           view(rounding_, {column_count_ - 1, 1}, {0, 2})) {
    const DoubleDouble reciprocal = DoubleDouble{1} / compute_sqrt({weights_[0]});
    factorize(reciprocal);
    for (Index j = 0; j < column_count_; ++j) {
      if (!centered)
        set_value(column_count_, j, get_entry(moments_.mean, j) * compute_sqrt(moments_.weight) * reciprocal);
      if (j + 1 == column_count_) break;
      rounding_(j, 0) = moments_.rounding(j, 0);
      rounding_(j, 1) =
          moments_.rounding(j, 1) + (centered ? std::abs(moments_.mean(j, 0)) / moments_.factors[j] : 0);
    }
  }

  Dataset data(ErrorContext context) const { return {context, X_, y_, {weights_.data()}}; }
  const Features& feature_count() const { return moments_.features; }

  double recover_intercept(const Vec& coef) const {
    if (!centered_) return 0;
    PreciseVec scaled = make_zeros<PreciseVec>(coef.size());
    const double y_factor = moments_.factors[column_count_ - 1];
    for (Index j = 0; j < coef.size(); ++j)
      scaled(j, 0) = std::ldexp(coef[j], std::ilogb(y_factor) - std::ilogb(moments_.factors[j]));
    return compute_intercept(get_entry(moments_.mean, column_count_ - 1), moments_.mean, scaled).high /
           y_factor;
  }

 private:
  void set_value(Index i, Index j, DoubleDouble value) {
    high_(i, j) = value.high / moments_.factors[j];
    low_(i, j) = value.low / moments_.factors[j];
  }

  /// Writes the Cholesky factor times `scale`. A pivot at the level of rounding gives a row of zeros.
  void factorize(DoubleDouble scale) {
    Mat& products = moments_.products;
    const auto product = [&](Index i, Index j) {
      return DoubleDouble::sum(products(i, 2 * j), products(i, 2 * j + 1));
    };
    Vector<Real> squares(column_count_);
    for (Index j = 0; j < column_count_; ++j) squares[j] = product(j, j).high;
    PreciseVec row = make_zeros<PreciseVec>(column_count_);
    for (Index i = 0; i < column_count_; ++i) {
      if (product(i, i).high <= 1e-30 * squares[i]) continue;
      const DoubleDouble reciprocal = DoubleDouble{1} / compute_sqrt(product(i, i));
      for (Index j = i; j < column_count_; ++j) {
        set_entry(row, j, product(i, j) * reciprocal);
        set_value(i, j, get_entry(row, j) * scale);
        add_precise_multiple(writable(products, {i + 1, j - i}, {2 * j, 2}), -get_entry(row, j),
                             view(row, {i + 1, j - i}, {0, 2}));
      }
    }
  }

  PreciseMoments moments_;
  Index column_count_;
  bool centered_;
  Mat high_;
  Mat low_;
  Mat rounding_;
  Vector<Real> weights_;
  PreciseSource X_;
  PreciseSource y_;
};

}  // namespace regress::detail
