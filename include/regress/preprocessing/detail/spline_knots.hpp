#pragma once

#include <algorithm>
#include <vector>

#include "regress/core/option_checks.hpp"
#include "regress/data/missing_values.hpp"
#include "regress/preprocessing/spline_options.hpp"
#include "regress/statistics/mean_variance.hpp"
#include "regress/statistics/sample_quantiles.hpp"

// The knots of `SplineTransformer`.
namespace regress::detail {

/// The range of each column. Throws at an infinity, and at NaN unless it is allowed.
template <class Real = double>
SignedVector<ValueRange> find_column_ranges(ErrorContext context, const RowSource& X, Weights weights,
                                            HandleMissing handle_missing) {
  SignedVector<ValueRange> ranges = reduce_columns<ValueRange>(X, [&](Range rows, Scratch& scratch) {
    return [tile = X.tile(rows, scratch), tile_weights = weights.slice_from(rows.first)](Index j) {
      return find_value_range<Real>(column(tile, j), tile.rows(), tile_weights);
    };
  });
  for (ValueRange& range : ranges) {
    if (range.nan_count > 0 && handle_missing == HandleMissing::error) require_finite(context, "X", X);
    if (range.infinity_count > 0) for_each_missing(context, "X", X, [](Index, Index) {});
    if (range.count == 0) range.min = range.max = 0;
  }
  return ranges;
}

template <class Real = double>
void check_given_knots(ErrorContext context, const std::vector<std::vector<Real>>& positions,
                       Index feature_count) {
  if (std::ssize(positions) != feature_count) {
    fail(context, "knots has ", positions.size(), " columns but X has ", feature_count,
         "; it needs one column per feature");
  }
  for (Index j = 0; const std::vector<Real>& knots : positions) {
    if (knots.size() != positions.front().size()) fail(context, "the columns of knots differ in length");
    for (std::size_t k = 0; k < knots.size(); ++k) {
      require_option(context, concat("knots(", k, ", ", j, ")"), knots[k], k == 0 || knots[k] > knots[k - 1],
                     "greater than the previous knot");
    }
    ++j;
  }
}

/// For each column of `X`, the knots from the start of its range to the end.
template <class Real = double>
std::vector<std::vector<Real>> compute_base_knots(ErrorContext context, const RowSource& X, Weights weights,
                                                  const SplineTransformerOptions& options) {
  const SignedVector<ValueRange> ranges =
      find_column_ranges<Real>(context, X, weights, options.handle_missing);
  if (!options.knots.positions.empty()) return options.knots.positions;

  constexpr Index group_size = 8;  // A row-major or computed X costs a pass for any number of columns.
  const Index part_count = options.n_knots - 1;
  std::vector<std::vector<Real>> result;
  Scratch scratch;
  for_each_chunk({0, X.cols()}, group_size, scratch, [&](Range group, Scratch&) {
    const bool uses_quantiles = options.knots.rule == Knots::quantile;
    const ConstTile values = X.block({0, uses_quantiles ? X.rows() : 1}, group, scratch);
    for (Index j = 0; j < group.size; ++j) {
      const ValueRange& range = ranges[group.first + j];
      std::vector<Real>& knots = result.emplace_back();
      if (uses_quantiles && range.count > 0) {
        knots =
            compute_interior_quantiles(ColumnSample<Real>(column(values, j), X.rows(), weights), part_count);
      } else {
        const Real step = (range.max - range.min) / static_cast<Real>(part_count);
        for (Index k = 1; k < part_count; ++k)
          knots.push_back(std::min(range.min + static_cast<Real>(k) * step, range.max));
      }
      knots.insert(knots.begin(), range.min);
      knots.push_back(range.max);
    }
  });
  return result;
}

/// Adds `degree` knots at each end: periodically, or at the distance of the outermost two (Eilers and Marx,
/// "Flexible smoothing with B-splines and penalties", 1996).
template <class Real = double>
std::vector<Real> extend_knots(const std::vector<Real>& base_knots, Index degree, bool is_periodic) {
  const SignedSpan base(base_knots);
  const Index last = base.size() - 1;
  const Real period = base[last] - base[0];
  std::vector<Real> knots;
  for (Index k = degree; k > 0; --k) {
    knots.push_back(is_periodic ? std::min(base[last - k] - period, base[0])
                                : base[0] - static_cast<Real>(k) * (base[1] - base[0]));
  }
  knots.insert(knots.end(), base.begin(), base.end());
  for (Index k = 1; k <= degree; ++k) {
    knots.push_back(is_periodic ? std::max(base[k] + period, base[last])
                                : base[last] + static_cast<Real>(k) * (base[last] - base[last - 1]));
  }
  return knots;
}

}  // namespace regress::detail
