#pragma once

#include <cmath>
#include <optional>
#include <span>
#include <utility>

#include "regress/data/tile_loops.hpp"
#include "regress/numeric/columns.hpp"
#include "regress/numeric/scale_factor.hpp"
#include "regress/statistics/column_scaling.hpp"
#include "regress/statistics/moments.hpp"

// Squares overflow above 1e154, and silently lose precision below 1e-154. Columns of such magnitudes are
// multiplied by powers of two, which is exact.
namespace regress::detail {

/// A source with each column multiplied by a factor, and with zeros in the rows of weight 0.
template <class Real = double>
class ScaledSource : public RowSource {
 public:
  ScaledSource(const RowSource& source, Vec factors, Weights weights)
      : RowSource(source.rows(), source.cols()),
        source_(source),
        factors_(std::move(factors)),
        weights_(weights) {}

  const Vec& factors() const { return factors_; }

  ConstTile block(Range rows, Range cols, Scratch& scratch) const override {
    return scale_block(source_.block(rows, cols, scratch), rows, cols, scratch);
  }

  std::optional<ConstTile> low_parts(Range rows, Scratch& scratch) const override {
    const std::optional<ConstTile> low = source_.low_parts(rows, scratch);
    if (!low) return std::nullopt;
    return scale_block(*low, rows, {0, cols()}, scratch);
  }

  Rounding rounding(Index col) const override {
    Rounding scaled = source_.rounding(col);
    scaled.offset *= factors_[col];
    return scaled;
  }

 private:
  ConstTile scale_block(const ConstTile& values, Range rows, Range cols, Scratch& scratch) const {
    Tile out = scratch.take(rows.size, cols.size);
    set_zero(out);
    for (Index j = 0; j < cols.size; ++j)
      add_multiple(column(out, j), factors_[cols.first + j], column(values, j), rows.size);
    for (Index i = 0; weights_ && i < rows.size; ++i) {
      if (weights_[rows.first + i] == 0) set_zero(writable(out, {i, 1}, {0, cols.size}));
    }
    return view(out);
  }

  const RowSource& source_;
  Vec factors_;
  Weights weights_;
};

/// The largest magnitude in each column, over the rows of positive weight. Values must be finite.
template <class Real = double>
Vec compute_max_magnitudes(const RowSource& source, Weights weights) {
  const auto add = [&](Mat& maxima, Range rows, Scratch& scratch) {
    const ConstTile tile = source.tile(rows, scratch);
    const Weights tile_weights = weights.slice_from(rows.first);
    for (Index j = 0; j < tile.cols(); ++j) {
      const double* const values = column(tile, j);
      double maximum = maxima(j, 0);
      for (Index i = 0; i < rows.size; ++i)
        maximum = std::max(maximum, tile_weights[i] > 0 ? std::abs(values[i]) : 0);
      maxima(j, 0) = maximum;
    }
  };
  const auto merge = [](Mat& total, const Mat& part) {
    for (Index j = 0; j < total.rows(); ++j) total(j, 0) = std::max(total(j, 0), part(j, 0));
  };
  const auto cost = static_cast<double>(source.cols());
  return make_copy<Vec>(view(reduce_tiles(source, cost, make_zeros<Mat>(source.cols(), 1), add, merge)));
}

/// Magnitudes between this and its reciprocal can be squared, summed and inverted safely.
inline constexpr double min_safe_magnitude = 1e-70;

inline bool is_safe_magnitude(const double& magnitude) {
  return is_finite(magnitude) && magnitude >= min_safe_magnitude && magnitude <= 1 / min_safe_magnitude;
}

/// Whether the `moments` of `data` neither overflowed nor underflowed. Throws if a value is not finite.
template <class Real = double>
bool are_moments_in_range(const CrossMoments& moments, const Dataset& data) {
  const Index p = moments.feature_count();
  Vec x_maxima;
  Vec y_maxima;
  bool is_safe = is_safe_magnitude(moments.weight);
  for (Index j = 0; j < moments.mean.rows(); ++j) {
    const double squares = moments.squares(j);
    const double mean = std::abs(moments.mean(j, 0));
    if (!is_finite(squares) || !is_finite(mean)) {
      require_finite(data);
      return false;
    }
    if (squares > 0) {
      is_safe = is_safe && is_safe_magnitude(std::sqrt(squares));
    } else if (is_safe && !is_safe_magnitude(mean)) {  // Only the rows distinguish zeros from an underflow.
      Vec& maxima = j < p ? x_maxima : y_maxima;
      if (maxima.size() == 0) maxima = compute_max_magnitudes(j < p ? data.X : data.Y, data.weights);
      is_safe = maxima[j < p ? j : j - p] == 0;
    }
  }
  return is_safe;
}

/// The powers of two that bring each of `magnitudes` near 1.
template <class Real>
Vector<Real> compute_scale_factors(Vector<Real> magnitudes) {
  for (Index j = 0; j < magnitudes.size(); ++j) magnitudes[j] = compute_scale_factor(magnitudes[j]);
  return magnitudes;
}

/// The powers of two that bring the weighted norm of each column near 1. So that a scaled L2 penalty cannot
/// overflow, a norm counts as at least `min_norm` times the square root of its entry in `penalty_factors`.
template <class Real = double>
Vec compute_scale_factors(const RowSource& source, Weights weights, double total_weight, double min_norm = 0,
                          std::span<const double> penalty_factors = {}) {
  const double sqrt_weight = std::sqrt(total_weight);
  Vec values = compute_max_magnitudes(source, weights);
  for (Index j = 0; j < source.cols(); ++j) {
    const double bound = penalty_factors.empty() ? min_norm : min_norm * std::sqrt(penalty_factors.data()[j]);
    values[j] = compute_scale_factor(std::max(values[j], bound / sqrt_weight), sqrt_weight);
  }
  return values;
}

/// A dataset in units where squares are in range, with its moments. The scaling is nearly always the
/// identity. It must not outlive the data or `penalty_factors`.
template <class Real = double>
class ScaledData {
 public:
  /// Throws if a value is not finite. `min_norm` is the square root of the largest L2 penalty that will be
  /// applied, and `penalty_factors` is as in `Problem`.
  ScaledData(const Dataset& data, bool centered, double min_norm = 0,
             std::span<const double> penalty_factors = {})
      : ScaledData(data, centered, compute_moments(data, centered), min_norm, penalty_factors) {}

  /// For a caller that already has the `moments` of `data`.
  ScaledData(const Dataset& data, bool centered, CrossMoments moments, double min_norm = 0,
             std::span<const double> penalty_factors = {})
      : data_(data), moments_(std::move(moments)), centered_(centered), penalty_factors_(penalty_factors) {
    if (!are_moments_in_range(moments_, data)) rescale(min_norm);
  }

  Dataset data() const { return X_ ? Dataset{data_.context, *X_, *Y_, data_.weights} : data_; }
  const Dataset& original() const { return data_; }
  const CrossMoments& moments() const { return moments_; }
  const ColumnScaling& scaling() const { return scaling_; }
  bool centered() const { return centered_; }
  bool is_rescaled() const { return X_.has_value(); }

  double x_factor(Index feature) const { return scaling_.x_factor(feature); }
  double y_factor(Index target) const { return scaling_.y_factor(target); }

  /// The centered, weighted values of some rows of the scaled X, in `scratch`.
  Tile read_centered_tile(Range rows, Scratch& scratch) const {
    const Dataset scaled = data();
    const Tile tile = scratch.take(rows.size, scaled.X.cols());
    Centering<>(scaled.weights.slice_from(rows.first), rows.size, scratch)
        .subtract_mean(view(moments_.mean), tile, read_stored_tile(scaled.X, rows, scratch));
    return tile;
  }

  std::span<const double> penalty_factors() const { return penalty_factors_; }
  double penalty_factor(Index feature) const {
    return penalty_factors_.empty() ? 1 : penalty_factors_.data()[feature];
  }

  /// The strength of the ridge penalty `alpha` on the scaled coefficient of `feature`.
  double penalty(double alpha, Index feature) const {
    return scaling_.scale_l2(alpha * penalty_factor(feature), feature);
  }

 private:
  REGRESS_COLD void rescale(double min_norm) {
    const Weights weights = data_.weights;
    scaling_ = {compute_scale_factors(data_.X, weights, moments_.weight, min_norm, penalty_factors_),
                compute_scale_factors(data_.Y, weights, moments_.weight)};
    X_.emplace(data_.X, make_copy<Vec>(view(scaling_.x_factors)), weights);
    Y_.emplace(data_.Y, make_copy<Vec>(view(scaling_.y_factors)), weights);
    moments_ = compute_moments(data(), centered_);
  }

  Dataset data_;
  CrossMoments moments_;
  bool centered_;
  std::span<const double> penalty_factors_;
  ColumnScaling scaling_;
  std::optional<ScaledSource<Real>> X_;
  std::optional<ScaledSource<Real>> Y_;
};

}  // namespace regress::detail
