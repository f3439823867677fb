#pragma once

#include <algorithm>
#include <utility>
#include <vector>

#include "regress/core/attributes.hpp"
#include "regress/numeric/columns.hpp"

namespace regress::detail::elastic_net {

/// One flag per feature: 1 for those in `columns`.
REGRESS_NOINLINE inline std::vector<char> make_column_mask(const Indices& columns, Index feature_count) {
  std::vector<char> mask(static_cast<std::size_t>(feature_count));
  for (const Index j : columns) mask[static_cast<std::size_t>(j)] = 1;
  return mask;
}

/// Selects the columns with the highest scores.
template <class Real = double>
class ColumnRanking {
 public:
  explicit ColumnRanking(Index feature_count) : scores_(feature_count) {}

  REGRESS_NOINLINE void add(Index column, Real score) {
    columns_.push_back(column);
    scores_[column] = score;
  }

  /// At most `count` columns, by descending score. It consumes the ranking.
  REGRESS_NOINLINE Indices select_top(Index count) {
    count = std::min(count, std::ssize(columns_));
    sort_by_magnitude(columns_, scores_.data(), count);
    columns_.erase(columns_.begin() + count, columns_.end());
    return std::move(columns_);
  }

 private:
  Indices columns_;
  Vector<Real> scores_;  // Valid for `columns_`.
};

}  // namespace regress::detail::elastic_net
