#pragma once

#include <algorithm>
#include <bit>
#include <cstdint>
#include <span>
#include <vector>

#include "regress/tree/detail/ranked_data.hpp"

namespace regress::detail {

/// Prepares `data` for sorting on demand, if nodes search so few of its columns that this is faster.
template <class RankedData>
void choose_row_order(RankedData& data, Index columns_per_node) {
  constexpr Index partitions_per_sort = 8;
  if (data.X.cols() <= partitions_per_sort * columns_per_node) return;
  data.ranks.resize(static_cast<std::size_t>(data.X.size()));
  for (Index j = 0; j < data.X.cols(); ++j) {
    std::uint32_t* const ranks = data.ranks.data() + j * data.X.rows();
    for (const auto [rank, row] : data.get_sorted_column(j)) ranks[row] = rank;
  }
  data.sorted.resize(data.rows.size());  // The first column is kept as the only list.
  data.sorted.shrink_to_fit();
}

/// The rows of a growing tree. Each node owns a range of positions, and can read it sorted by any column.
///
/// One sorted list per column is kept, and each is partitioned stably at a split, so nothing is sorted again.
/// Where nodes search few of the columns, that costs more than sorting a single list on demand.
template <class Real = double>
class RowOrder {
 public:
  /// Starts a tree on the rows with positive `weights`, and returns the range of its root.
  Range reset(const RankedData& data, const Vec& weights) {
    data_ = &data;
    sorts_on_demand_ = !data.ranks.empty();
    list_count_ = sorts_on_demand_ ? 1 : data.X.cols();
    entries_.resize(data.rows.size() * static_cast<std::size_t>(list_count_));
    RankedRow* out = entries_.data();
    for (Index j = 0; j < list_count_; ++j) {
      for (const RankedRow entry : data.get_sorted_column(j)) {
        *out = entry;
        out += weights[entry.row] > 0;
      }
    }
    size_ = (out - entries_.data()) / list_count_;
    buffer_.resize(data.rows.size());
    goes_left_.resize(static_cast<std::size_t>(data.X.rows()));
    return {0, size_};
  }

  /// The rows of `node`, in no particular order. After a split on `column` they are valid even without
  /// `partition`.
  std::span<RankedRow> get_rows(Range node, Index column) {
    return {entries_.data() + (sorts_on_demand_ ? 0 : column * size_) + node.first,
            static_cast<std::size_t>(node.size)};
  }

  std::span<const RankedRow> get_sorted_rows(Range node, Index column) {
    const std::span<RankedRow> list = get_rows(node, column);
    if (sorts_on_demand_) {
      const std::uint32_t* const ranks = data_->ranks.data() + column * data_->X.rows();
      for (RankedRow& entry : list) entry.rank = ranks[entry.row];
      sort_by_rank(list, static_cast<int>(std::bit_width(data_->rows.size())), buffer_.data());
    }
    return list;
  }

  /// Gives the first `left_size` positions of `node`, in every list, to the rows that come first by `column`.
  void partition(Range node, Index column, Index left_size) {
    if (sorts_on_demand_) return;
    std::uint8_t* const goes_left = goes_left_.data();
    const RankedRow* const split_order = get_rows(node, column).data();
    for (Index i = 0; i < node.size; ++i)
      goes_left[split_order[i].row] = static_cast<std::uint8_t>(i < left_size);
    for (Index j = 0; j < list_count_; ++j) {
      if (j == column) continue;
      const std::span<RankedRow> list = get_rows(node, j);
      RankedRow* left = list.data();
      RankedRow* right = buffer_.data();
      for (const RankedRow entry : list) {  // Writing to both sides avoids a branch that cannot be predicted.
        const Index step = goes_left[entry.row];
        *left = entry;
        *right = entry;
        left += step;
        right += 1 - step;
      }
      std::copy(buffer_.data(), right, left);
    }
  }

 private:
  const RankedData* data_ = nullptr;
  bool sorts_on_demand_ = false;
  Index list_count_ = 0;
  Index size_ = 0;
  std::vector<RankedRow> entries_;
  std::vector<RankedRow> buffer_;
  std::vector<std::uint8_t> goes_left_;
};

}  // namespace regress::detail
