#pragma once

#include <algorithm>
#include <vector>

#include "regress/data/stored_source.hpp"
#include "regress/inference/detail/fixed_effects/within_transform.hpp"
#include "regress/inference/detail/sample.hpp"

namespace regress::detail::fixed_effects {

/// A copy of [X y] from which the fixed effects are removed. It must not outlive the sample.
template <class Real = double>
class WithinData {
 public:
  /// Copies X. Throws if it is not finite.
  explicit WithinData(const Sample& sample)
      : context_(sample.data.context),
        transform_(context_, sample.absorbed, sample.data.X.rows()),
        feature_count_(sample.data.X.cols()),
        values_(allocate_values(sample.data)),
        effects_(make_zeros<Matrix<Real>>(transform_.count_effects(), feature_count_ + 1)),
        roundings_(get_roundings(sample.data.X)),
        X_(*this, {0, feature_count_}),
        y_(*this, {feature_count_, 1}) {
    roundings_.emplace_back();
    input_roundings_ = roundings_;
    copy_columns_from("X", sample.data.X, 0);
  }

  /// Copies `y`, which may replace an earlier one. Throws if it is not finite.
  void set_target(const RowSource& y) {
    copy_columns_from("y", y, feature_count_);
    roundings_.back() = input_roundings_.back() = y.rounding(0);
    set_zero(writable_cols(effects_, {feature_count_, 1}));
  }

  /// Removes the effects under `weights`. If they have changed, the earlier residuals are the initial values.
  Dataset remove_effects(Weights weights) {
    transform_.set_weights(weights);
    for (Index j = 0; const auto& norms : transform_.apply(writable(values_), writable(effects_))) {
      // The rank tolerance of a column must reflect the values that it had, and the solver's error.
      const Rounding& input = SignedSpan(input_roundings_)[j];
      const double error = 4 * input.unit * (norms.raw + input.offset) +
                           WithinTransform<Real>::max_relative_error * norms.within_groups;
      if (!is_finite(error))
        fail(context_, "the sums of X or y within the fixed effects overflow; scale them down");
      Rounding& rounding = SignedSpan(roundings_)[j++];
      rounding.offset = std::max(rounding.offset, error / input.unit);
    }
    return {context_, X_, y_, weights};
  }

  /// The effects of factor `index` in the model with the slopes `coef`.
  Vec compute_effects(std::size_t index, const Vec& coef) const {
    const Factor& factor = transform_.get_factor(index);
    const Range levels{factor.first_column, factor.level_count};
    Vec effects = make_copy<Vec>(view(effects_, levels, {feature_count_, 1}));
    multiply(writable(effects), view(effects_, levels, {0, feature_count_}), coef, Update::subtract);
    return effects;
  }

 private:
  class ColumnRange : public TileSource {
   public:
    ColumnRange(const WithinData& owner, Range cols)
        : TileSource(view_cols(owner.values_, cols)), roundings_(owner.roundings_), first_(cols.first) {}

    Rounding rounding(Index col) const override { return SignedSpan(roundings_)[first_ + col]; }

   private:
    const std::vector<Rounding>& roundings_;
    Index first_;
  };

  static Matrix<Real> allocate_values(const Dataset& data) {
    check_allocation_size(data.context, "X without the fixed effects", data.X.rows(), data.X.cols());
    return make_uninitialized<Matrix<Real>>(data.X.rows(), data.X.cols() + 1);
  }

  void copy_columns_from(std::string_view name, const RowSource& source, Index first_column) {
    parallel_tiles(source, static_cast<double>(source.cols()), [&](Range rows, Scratch& scratch) {
      const ConstTile tile = source.tile(rows, scratch);
      require_finite(context_, name, source, rows.first, tile);
      copy_tile(writable(values_, rows, {first_column, tile.cols()}), tile);
    });
  }

  ErrorContext context_;
  WithinTransform<Real> transform_;
  Index feature_count_;
  Matrix<Real> values_;
  Matrix<Real> effects_;  // Those that were removed from each column.
  std::vector<Rounding> roundings_;
  std::vector<Rounding> input_roundings_;
  ColumnRange X_;
  ColumnRange y_;
};

}  // namespace regress::detail::fixed_effects
