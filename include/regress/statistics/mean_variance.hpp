#pragma once

#include <cmath>
#include <cstddef>
#include <limits>
#include <vector>

#include "regress/core/parallel.hpp"
#include "regress/core/signed_index.hpp"
#include "regress/data/tile_loops.hpp"
#include "regress/statistics/tile_weights.hpp"

namespace regress::detail {

/// The weighted mean and variance of one variable. The mean is stored as a data value plus an offset, so that
/// a constant has exactly zero variance, and a large mean causes no cancellation.
struct MeanVariance {
  double weight = 0;
  double pivot = 0;
  double offset = 0;
  ExtendedRange squares;  ///< The weighted sum of squared deviations from the mean.

  double mean() const { return pivot + offset; }
  ExtendedRange variance() const { return squares / ExtendedRange(weight); }
  bool is_finite() const { return squares.is_finite() && detail::is_finite(mean()); }

  /// The divisor for standardization: the standard deviation, or 1 if that is at the level of rounding error.
  double scale() const {
    const double deviation = variance().sqrt();
    return deviation > std::numeric_limits<double>::epsilon() * std::abs(mean()) ? deviation : 1;
  }

  /// Includes the rows of `other` (Chan, Golub and LeVeque 1979).
  void merge(MeanVariance other) {
    if (other.weight > weight) std::swap(*this, other);
    squares += other.squares;
    if (other.weight == 0) return;
    const double mean_difference = (other.pivot - pivot) + (other.offset - offset);
    const double weight_fraction = weight / (weight + other.weight);
    squares += ExtendedRange(mean_difference) * ExtendedRange(mean_difference) *
               ExtendedRange(weight_fraction * other.weight);
    weight += other.weight;
    offset += mean_difference * (other.weight / weight);
  }
};

template <class Values>
MeanVariance compute_mean_variance(const Values& values, const TileWeights<>& weights) {
  if (weights.total() == 0) return {.squares = weights.sum(values)};  // Zero, unless a value is not finite.
  const double pivot = values[weights.find_pivot_row()];
  const double offset = (weights.sum(values - pivot) / ExtendedRange(weights.total())).value();
  return {weights.total(), pivot, offset, weights.sum_of_squares(values - pivot - offset)};
}

/// Reduces each column of `source` in parallel. `read_tile(rows, scratch)` returns a function that maps a
/// column index to its `Sum` over those rows. `Sum` has `merge(other)`.
template <class Sum, class ReadTile>
SignedVector<Sum> reduce_columns(const RowSource& source, const ReadTile& read_tile) {
  using Sums = SignedVector<Sum>;
  const auto add = [&](Sums& sums, Range rows, Scratch& scratch) {
    const auto compute_sum = read_tile(rows, scratch);
    for (Index j = 0; j < source.cols(); ++j) sums[j].merge(compute_sum(j));
  };
  const auto merge = [](Sums& total, const Sums& sums) {
    for (Index j = 0; j < total.size(); ++j) total[j].merge(sums[j]);
  };
  const Sums zero(source.cols());
  return reduce_tiles(source, 3 * static_cast<double>(source.cols()), zero, add, merge);
}

/// The mean and variance of each column of the argument `name`, in one parallel pass. Throws if a value is
/// not finite.
template <class Real = double>
std::vector<MeanVariance> compute_column_mean_variances(ErrorContext context, std::string_view name,
                                                        const RowSource& X, Weights weights) {
  if (const SparseSource* const sparse = X.sparse()) return sparse->compute_mean_variances(context, weights);
  std::vector<MeanVariance> statistics = reduce_columns<MeanVariance>(X, [&](Range rows, Scratch& scratch) {
    return [tile = X.tile(rows, scratch), tile_weights = TileWeights<Real>(weights, rows)](Index j) {
      return compute_mean_variance(map_column<Real>(tile, j), tile_weights);
    };
  });
  for (std::size_t j = 0; j < statistics.size(); ++j) {
    if (statistics[j].is_finite()) continue;
    require_finite(context, name, X);
    fail(context, "the range of column ", j, " of ", name, " overflows; scale it down");
  }
  return statistics;
}

}  // namespace regress::detail
