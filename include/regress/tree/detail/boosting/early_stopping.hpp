#pragma once

#include <algorithm>
#include <cmath>
#include <cstdint>
#include <vector>

#include "regress/core/random.hpp"
#include "regress/data/dataset.hpp"
#include "regress/tree/boosting_options.hpp"
#include "regress/tree/detail/boosting/histogram_kernel.hpp"

namespace regress::detail::boosting {

/// The rows of positive weight, in ascending order.
struct RowSplit {
  std::vector<RowIndex> training_rows = {};
  std::vector<RowIndex> validation_rows = {};
  bool stops_early = false;
};

/// For the same `random_state`, the validation rows are those of scikit-learn.
template <class Real = double>
RowSplit split_rows(const Options& options, const Dataset& data, Random& random) {
  RowSplit split;
  std::vector<RowIndex>& rows = split.training_rows;
  rows.reserve(static_cast<std::size_t>(data.X.rows()));
  for (RowIndex row = 0; row < data.X.rows(); ++row) {
    if (data.weights[row] > 0) rows.push_back(row);
  }
  const Index row_count = std::ssize(rows);
  split.stops_early = options.early_stopping.value_or(row_count > 10'000);
  if (!split.stops_early || !options.validation_fraction) return split;

  const double validation_count =
      std::ceil(resolve_amount(data.context, "validation_fraction", *options.validation_fraction, row_count));
  if (validation_count >= static_cast<double>(row_count)) {
    fail(data.context, "validation_fraction selects ", validation_count, " of ", row_count,
         " rows, which leaves none for training");
  }
  const Indices order =
      Random(static_cast<std::uint32_t>(random.draw_index(UINT32_MAX))).permutation(row_count);
  SignedVector<std::uint8_t> is_validation_row(row_count);
  for (Index k = 0; k < static_cast<Index>(validation_count); ++k)
    is_validation_row[SignedSpan(order)[k]] = 1;
  std::size_t training_count = 0;
  for (Index k = 0; k < row_count; ++k) {
    const RowIndex row = SignedSpan(rows)[k];
    (is_validation_row[k] != 0 ? split.validation_rows.emplace_back() : rows[training_count++]) = row;
  }
  rows.resize(training_count);
  return split;
}

/// Whether none of the last `window_size` losses is more than `tolerance` below the one before them.
template <class Real>
bool has_plateaued(const std::vector<Real>& losses, Index window_size, double tolerance) {
  if (std::ssize(losses) <= window_size) return false;
  const auto window = losses.end() - window_size;
  return *std::min_element(window, losses.end()) >= window[-1] - tolerance;
}

}  // namespace regress::detail::boosting
