#pragma once

#include <numeric>

#include "regress/data/dataset.hpp"
#include "regress/data/missing_values.hpp"
#include "regress/data/row_set.hpp"

namespace regress::detail {

/// The rows of a data set that have no NaN in X or y. It allocates nothing for complete data.
class CompleteRows {
 public:
  /// Throws at an infinity.
  explicit CompleteRows(const Dataset& data) {
    const auto mark_row = [&](Index row, Index) {
      missing_before_.resize(static_cast<std::size_t>(data.X.rows() + 1));
      missing_before_.data()[row + 1] = 1;
    };
    for_each_missing(data.context, "X", data.X, mark_row);
    for_each_missing(data.context, "y", data.Y, mark_row);
    std::partial_sum(missing_before_.begin(), missing_before_.end(), missing_before_.begin());
  }

  Index count_in(Range rows) const {
    if (missing_before_.empty()) return rows.size;
    return rows.size - (missing_before_.data()[rows.end()] - missing_before_.data()[rows.first]);
  }

  bool contains(Index row) const { return count_in({row, 1}) == 1; }

  RowSet select_in(Range rows) const {
    if (count_in(rows) == rows.size) return RowSet(rows);
    RowSet selected;
    for (Index row = rows.first; row < rows.end(); ++row) {
      if (contains(row)) selected.append({row, 1});
    }
    return selected;
  }

 private:
  Indices missing_before_;  // For each row, the number of earlier rows with a NaN.
};

}  // namespace regress::detail
