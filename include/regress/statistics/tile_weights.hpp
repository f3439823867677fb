#pragma once

#include "regress/data/dataset.hpp"
#include "regress/numeric/extended_range.hpp"

namespace regress::detail {

/// Column `col` of `tile` as an Eigen array.
template <class Real = double>
Eigen::Map<const Eigen::ArrayX<Real>> map_column(const ConstTile& tile, Index col) {
  return {tile.data() + col * tile.outerStride(), tile.rows()};
}

/// Weighted sums over the rows of one tile, without overflow or underflow. The values are an Eigen array
/// expression. If any is not finite, neither is the sum, even if its weight is 0.
template <class Real = double>
class TileWeights {
 public:
  TileWeights(Weights weights, Range rows) : weights_(weights.slice_from(rows.first)), size_(rows.size) {
    total_ = weights ? array().sum() : static_cast<double>(size_);
  }

  double total() const { return total_; }

  /// The first row with at least half the mean weight. Its value is a safe shift for computing the variance.
  Index find_pivot_row() const {
    Index i = 0;
    while (weights_[i] * 2 * static_cast<double>(size_) < total_) ++i;
    return i;
  }

  template <class Values>
  ExtendedRange sum(const Values& values) const {
    const double plain_sum = weights_ ? (array() * values).sum() : values.sum();
    if (ExtendedRange::is_moderate(plain_sum) || is_zero(plain_sum, values)) return ExtendedRange(plain_sum);
    return sum_in_extended_range([&](Index i) { return ExtendedRange(values(i, 0)); });
  }

  template <class Values>
  ExtendedRange sum_of_squares(const Values& values) const {
    const double plain_sum = weights_ ? (array() * values.square()).sum() : values.square().sum();
    // With a very large weight, a square that underflowed could be significant.
    const bool is_in_range = ExtendedRange::is_moderate(plain_sum) && ExtendedRange::is_moderate(total_);
    if (is_in_range || is_zero(plain_sum, values)) return ExtendedRange(plain_sum);
    return sum_in_extended_range(
        [&](Index i) { return ExtendedRange(values(i, 0)) * ExtendedRange(values(i, 0)); });
  }

  /// The maximum of non-negative `values` over the rows with positive weight.
  template <class Values>
  double find_max(const Values& values) const {
    return weights_ ? (array() > 0).select(values, 0.0).maxCoeff() : values.maxCoeff();
  }

 private:
  Eigen::Map<const Eigen::ArrayX<Real>> array() const { return {weights_.data, size_}; }

  /// Distinguishes an exact zero, which is common, from an underflow.
  template <class Values>
  bool is_zero(const double& sum, const Values& values) const {
    if (magnitude_bits(sum) != 0) return false;
    const double max_magnitude = values.abs().maxCoeff();
    return max_magnitude == 0 || (!weights_ && ExtendedRange::is_moderate(max_magnitude));
  }

  template <class Term>
  ExtendedRange sum_in_extended_range(const Term& term) const {
    ExtendedRange total;
    for (Index i = 0; i < size_; ++i) total += ExtendedRange(weights_[i]) * term(i);
    return total;
  }

  Weights weights_;
  Index size_;
  double total_ = 0;
};

}  // namespace regress::detail
