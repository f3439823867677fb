#pragma once

#include <algorithm>
#include <memory>
#include <vector>

#include "regress/core/parallel.hpp"
#include "regress/core/signed_index.hpp"
#include "regress/data/subset.hpp"
#include "regress/model_selection/detail/folds.hpp"

namespace regress::detail {

/// Whether one tile of every fold fits in the cache. With more columns, arithmetic dominates the memory
/// traffic.
inline bool can_interleave(const RowSource& X, const Folds& folds) {
  return folds.is_partition() && folds.size() <= 32 && X.cols() <= 400 && X.sparse() == nullptr;
}

/// One pass over the test rows of a partition. Shuffled folds share cache lines, so the data is divided into
/// segments, and each fold reads its tile of a segment in turn.
template <class Real = double>
class InterleavedFolds {
 public:
  InterleavedFolds(const Dataset& data, const Folds& folds) {
    constexpr Index tile_size = 256 - 1;  // `add_tile` appends a row.
    for (const RowSet& rows : folds.tests) {
      tests_.push_back(std::make_shared<const Subset>(data, rows));
      segments_.size = std::max(segments_.size, Range{0, rows.size()}.chunk_count(tile_size));
    }
    chunk_size_ = std::max<Index>(4, segments_.chunk_count(32));
  }

  const Subset& test(Index fold) const { return *tests_[fold]; }

  /// The number of parallel tasks.
  Index chunk_count() const { return segments_.chunk_count(chunk_size_); }

  /// Calls `visit(fold, rows)` on each tile of a chunk, and releases `scratch` before each. `rows` index into
  /// `test(fold)`.
  void for_each_tile(Index chunk, Scratch& scratch, FunctionRef<void(Index, Range)> visit) const {
    const Range segments = segments_.chunk(chunk, chunk_size_);
    for (Index segment = segments.first; segment < segments.end(); ++segment) {
      for (Index fold = 0; fold < tests_.size(); ++fold) {
        const Range rows = get_balanced_chunk(test(fold).rows().size(), segments_.size, segment);
        scratch.release();
        if (rows.size > 0) visit(fold, rows);
      }
    }
  }

 private:
  SignedVector<std::shared_ptr<const Subset>> tests_;  // A `Subset` cannot be moved.
  Range segments_;
  Index chunk_size_;
};

}  // namespace regress::detail
