#pragma once

#include <algorithm>
#include <array>
#include <bit>
#include <cstddef>
#include <cstdint>
#include <limits>
#include <span>
#include <vector>

#include "regress/core/finite.hpp"

namespace regress::detail::boosting {

/// The maximum number of thresholds whose bins, and one more for missing values, have one-byte codes.
inline constexpr Index max_threshold_count = 254;

/// Maps a value to its bin: the number of thresholds below it. The thresholds are stored as a complete binary
/// search tree in breadth-first order, so that a search has no branch.
template <class Real = double>
class ThresholdIndex {
 public:
  ThresholdIndex() = default;

  /// `thresholds` are ascending, and at most `max_threshold_count`.
  explicit ThresholdIndex(std::span<const Real> thresholds)
      : depth_(static_cast<int>(std::bit_width(thresholds.size()))),
        keys_(std::size_t{1} << depth_, std::numeric_limits<Real>::max()) {
    for (std::size_t rank = 1; rank <= thresholds.size(); ++rank)
      keys_[(keys_.size() + rank) >> (std::countr_zero(rank) + 1)] = thresholds[rank - 1];
  }

  /// Writes the bin of each of `count` values to `codes`, or `missing_code` for NaN. No value is infinite.
  REGRESS_NOINLINE void find_bins(const Real* values, Index count, bool has_missing_values,
                                  std::uint8_t missing_code, std::uint8_t* codes) const {
    Index i = 0;
    for (; i + 8 <= count; i += 8) search<8>(values + i, codes + i);
    for (; i < count; ++i) search<1>(values + i, codes + i);
    for (i = 0; has_missing_values && i < count; ++i) {
      const auto mask = static_cast<std::uint8_t>(-int{is_nan(values[i])});
      codes[i] = static_cast<std::uint8_t>((codes[i] & ~mask) | (missing_code & mask));
    }
  }

 private:
  /// Interleaves `lane_count` searches, because each is a chain of dependent loads.
  template <std::size_t lane_count>
  void search(const Real* values, std::uint8_t* codes) const {
    const Real* const keys = keys_.data();
    const std::size_t leaf_offset = keys_.size();
    std::array<std::size_t, lane_count> nodes;
    nodes.fill(1);
    for (int level = 0; level < depth_; ++level) {
#pragma GCC unroll 8
      for (std::size_t k = 0; k < lane_count; ++k) nodes[k] += nodes[k] + (values[k] > keys[nodes[k]]);
    }
#pragma GCC unroll 8
    for (std::size_t k = 0; k < lane_count; ++k) codes[k] = static_cast<std::uint8_t>(nodes[k] - leaf_offset);
  }

  int depth_ = 0;
  std::vector<Real> keys_;  ///< The children of key k are 2k and 2k + 1. Key 0 is unused.
};

}  // namespace regress::detail::boosting
