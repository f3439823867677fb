#pragma once

#include <algorithm>
#include <cstddef>
#include <numeric>
#include <optional>

#include "regress/core/random.hpp"
#include "regress/linear/detail/sgd/objective.hpp"
#include "regress/statistics/samples.hpp"

namespace regress::detail::sgd {

/// Prefetches `count` values.
inline void prefetch([[maybe_unused]] const double* first, [[maybe_unused]] Index count) {
#if defined(__GNUC__)
  for (Index i = 0; i < count + 7; i += 8) __builtin_prefetch(first + std::min(i, count - 1));
  asm volatile("");  // Otherwise GCC finds that the function has no effect, and drops its calls.
#endif
}

/// Visits rows in random order, and buffers at most one window of them. Blocks of rows are assigned to
/// windows at random, and the rows of each window are shuffled (Xu and others, 2022). Data that fits one
/// window is read once, and shuffled uniformly.
template <class Real = double>
class RowShuffler {
 public:
  explicit RowShuffler(const TrainingData<Real>& data, Index window_size = Index{1} << 19)
      : data_(data),
        feature_count_(data.X.cols()),
        blocks_per_window_(std::max<Index>(window_size / feature_count_ / rows_per_block, 16)),
        blocks_(static_cast<std::size_t>(Range{0, data.X.rows()}.chunk_count(rows_per_block))) {
    std::iota(blocks_.begin(), blocks_.end(), Index{0});
  }

  /// Calls `visit(x, y, weight)` on every row: in the source's order if `random` is null.
  template <class Visit>
  void for_each_row(Random* random, const Visit& visit) {
    constexpr std::size_t prefetch_distance = 8;
    const Range blocks{0, std::ssize(blocks_)};
    const Index window_count = blocks.chunk_count(blocks_per_window_);
    if (random != nullptr && window_count > 1) random->shuffle(blocks_);
    for (Index k = 0; k < window_count; ++k) {
      if (window_count > 1 || order_.empty()) load_window(blocks.chunk(k, blocks_per_window_));
      if (random != nullptr) random->shuffle(order_);
      for (std::size_t i = 0; i < order_.size(); ++i) {
        if (i + prefetch_distance < order_.size())
          prefetch(column(window_, order_[i + prefetch_distance]), std::min<Index>(window_.rows(), 64));
        const auto row = window_.col(order_[i]);
        visit(row.tail(feature_count_), row[0], row[1]);
      }
    }
  }

 private:
  static constexpr Index rows_per_block = 32;  ///< With fewer, memory latency dominates.

  /// Fills the window with a range of `blocks_`.
  void load_window(Range block_range) {
    // Sorted blocks are read faster, and only the last can be short.
    Index* const blocks = blocks_.data() + block_range.first;
    std::sort(blocks, blocks + block_range.size);
    const Range all{0, data_.X.rows()};
    window_.resize(2 + feature_count_, std::min(all.size, blocks_per_window_ * rows_per_block));
    // Short rows take longer to fetch from another core's cache than to copy.
    const bool is_parallel = feature_count_ >= 256;
    parallel_for_with<Scratch>(block_range.size, is_parallel, [&](Index k, Scratch& scratch) {
      scratch.release();
      if (!is_parallel && data_.X.is_in_place() && k + 1 < block_range.size) {
        const ConstTileOf<Real> next = data_.X.tile(all.chunk(blocks[k + 1], rows_per_block), scratch);
        for (Index j = 0; j < feature_count_; ++j) prefetch(column(next, j), next.rows());
      }
      copy_rows(all.chunk(blocks[k], rows_per_block), k * rows_per_block, scratch);
    });
    const Index last = block_range.size - 1;
    order_.resize(
        static_cast<std::size_t>(last * rows_per_block + all.chunk(blocks[last], rows_per_block).size));
    std::iota(order_.begin(), order_.end(), Index{0});
  }

  void copy_rows(Range rows, Index slot, Scratch& scratch) {
    auto values = window_.block(2, slot, feature_count_, rows.size);
    if (const std::optional<ConstTileOf<Real>> transposed = data_.X.transposed()) {
      values = transposed->middleCols(rows.first, rows.size);
    } else {
      transpose_into(writable(values), data_.X.tile(rows, scratch));
    }
    for (Index i = 0; i < rows.size; ++i) {
      window_(0, slot + i) = data_.y[rows.first + i];
      window_(1, slot + i) = data_.weights[rows.first + i];
    }
  }

  const TrainingData<Real>& data_;
  Index feature_count_;
  Index blocks_per_window_;
  Indices blocks_;
  Matrix<Real> window_;  ///< A column (y, weight, x) per row, so that a step reads contiguous memory.
  Indices order_;
};

}  // namespace regress::detail::sgd
