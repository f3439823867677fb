#pragma once

#include <algorithm>
#include <array>
#include <cstdint>
#include <span>
#include <utility>
#include <vector>

#include "regress/core/parallel.hpp"
#include "regress/tree/detail/boosting/histogram_kernel.hpp"

namespace regress::detail::boosting {

/// For each bin of a feature, 1 if its rows go to the right child.
using BinDirections = std::array<std::uint8_t, 256>;

/// The rows of each node of a tree. They are divided into shards that are partitioned independently, each by
/// one task. Within a shard, the rows of a node are contiguous and ascending.
template <class Real = double>
class RowPartition {
 public:
  /// `rows` are ascending.
  explicit RowPartition(std::vector<RowIndex> rows)
      : initial_rows_(std::move(rows)), rows_(initial_rows_), buffer_(rows_.size()) {
    // Each shard adds a histogram per node, so the count grows with the square root of the row count.
    const Index row_count = std::ssize(rows_);
    while (shard_count_ < 64 && 4 * shard_count_ * shard_count_ * 4096 <= row_count) shard_count_ *= 2;
    for (Index shard = 0; shard < shard_count_; ++shard) {
      const Index first = shard * row_count / shard_count_;
      ranges_.push_back({first, (shard + 1) * row_count / shard_count_ - first});
    }
  }

  Index get_shard_count() const { return shard_count_; }
  std::span<const RowIndex> get_initial_rows() const { return initial_rows_; }
  std::span<const RowIndex> get_initial_rows(Index shard) const {
    return slice(initial_rows_, ranges_[shard]);
  }

  std::span<const RowIndex> get_rows(Index node, Index shard) const {
    return slice(node == 0 ? initial_rows_ : rows_, ranges_[node * shard_count_ + shard]);
  }

  /// Allocates the ranges of `node_count` nodes.
  void resize(Index node_count) { ranges_.resize(static_cast<std::size_t>(node_count * shard_count_)); }

  /// Distributes the rows of `node` in `shard` to the nodes `left_child` and `left_child + 1`.
  void split_shard(Index shard, Index node, Index left_child, const std::uint8_t* codes,
                   const BinDirections& goes_right) {
    const Range range = ranges_[node * shard_count_ + shard];
    RowIndex* const left_rows = rows_.data() + range.first;
    RowIndex* const right_rows = buffer_.data() + range.first;
    RowIndex* left = left_rows;
    RowIndex* right = right_rows;
    for (const RowIndex row :
         get_rows(node, shard)) {  // Writing to both sides avoids an unpredictable branch.
      const Index step = goes_right[codes[row]];
      *left = row;
      *right = row;
      left += 1 - step;
      right += step;
    }
    std::copy(right_rows, right, left);
    ranges_[left_child * shard_count_ + shard] = {range.first, left - left_rows};
    ranges_[(left_child + 1) * shard_count_ + shard] = {left - rows_.data(), right - right_rows};
  }

 private:
  static std::span<const RowIndex> slice(const std::vector<RowIndex>& rows, Range range) {
    return {rows.data() + range.first, rows.data() + range.end()};
  }

  std::vector<RowIndex> initial_rows_;  ///< The rows of the root.
  std::vector<RowIndex> rows_;
  std::vector<RowIndex> buffer_;
  Index shard_count_ = 1;
  SignedVector<Range> ranges_;  ///< By node, and then by shard.
};

}  // namespace regress::detail::boosting
