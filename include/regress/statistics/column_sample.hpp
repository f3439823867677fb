#pragma once

#include <algorithm>
#include <cmath>
#include <limits>
#include <vector>

#include "regress/data/dataset.hpp"
#include "regress/data/tile_loops.hpp"

namespace regress::detail {

/// The extremes of the finite values that have a positive weight.
struct ValueRange {
  double min = std::numeric_limits<double>::max();
  double max = std::numeric_limits<double>::lowest();
  Index count = 0;
  Index nan_count = 0;  ///< This and `infinity_count` include the rows of weight 0.
  Index infinity_count = 0;

  void merge(const ValueRange& other) {
    min = std::min(min, other.min);
    max = std::max(max, other.max);
    count += other.count;
    nan_count += other.nan_count;
    infinity_count += other.infinity_count;
  }
};

template <class Real = double>
ValueRange find_value_range(const Real* values, Index size, Weights weights) {
  if (!weights && all_finite(values, size)) {
    const Eigen::Map<const Vector<Real>> vector(values, size);
    return {vector.minCoeff(), vector.maxCoeff(), size};
  }
  ValueRange range;
  for (Index i = 0; i < size; ++i) {
    if (!is_finite(values[i])) {
      ++(is_nan(values[i]) ? range.nan_count : range.infinity_count);
    } else if (weights[i] > 0) {
      range.merge({values[i], values[i], 1});
    }
  }
  return range;
}

/// The finite values of one column that have a positive weight. They are copied only if there are others, so
/// it must not outlive its arguments.
template <class Real = double>
class ColumnSample {
 public:
  /// `size` is at least 1.
  ColumnSample(const Real* values, Index size, Weights weights) : values_(values), weights_(weights) {
    const auto add = [&](ValueRange& range, Range rows, Scratch&) {
      range.merge(find_value_range(values + rows.first, rows.size, weights.slice_from(rows.first)));
    };
    range_ = reduce_tiles(TileSource(view_values(size)), 2, ValueRange{}, add,
                          [](ValueRange& total, const ValueRange& range) { total.merge(range); });
    if (range_.count < size) copy_included_rows(size);
    total_weight_ = weights ? 0 : static_cast<Real>(range_.count);
    for (Index i = 0; weights && i < range_.count; ++i) {
      total_weight_ += weights_[i];
      has_integer_weights_ = has_integer_weights_ && weights_[i] == std::floor(weights_[i]);
    }
  }

  ColumnSample(const ColumnSample&) = delete;
  ColumnSample& operator=(const ColumnSample&) = delete;
  ~ColumnSample() = default;

  Index size() const { return range_.count; }
  const Real* data() const { return values_; }
  Weights get_weights() const { return weights_; }
  Real get_total_weight() const { return total_weight_; }
  const ValueRange& get_range() const { return range_; }
  TileSource make_source() const { return TileSource(view_values(size())); }

  /// Whether the weights can be read as numbers of repeated rows.
  bool has_integer_weights() const { return has_integer_weights_; }

 private:
  ConstTile view_values(Index size) const { return {values_, size, 1, Eigen::OuterStride<>(size)}; }

  void copy_included_rows(Index size) {
    included_values_.reserve(static_cast<std::size_t>(range_.count));
    for (Index i = 0; i < size; ++i) {
      if (!is_finite(values_[i]) || weights_[i] == 0) continue;
      included_values_.push_back(values_[i]);
      if (weights_) included_weights_.push_back(weights_[i]);
    }
    values_ = included_values_.data();
    if (weights_) weights_ = Weights(included_weights_.data());
  }

  const Real* values_;
  Weights weights_;
  ValueRange range_;
  Real total_weight_ = 0;
  bool has_integer_weights_ = true;
  std::vector<Real> included_values_;
  std::vector<Real> included_weights_;
};

}  // namespace regress::detail
