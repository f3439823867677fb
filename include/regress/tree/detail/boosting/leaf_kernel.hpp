#pragma once

#include <array>
#include <cstddef>
#include <cstdint>

#include "regress/tree/detail/boosting/run_kernel.hpp"

namespace regress::detail::boosting {

/// A split on one-byte codes. A row goes right if `(code + offset) & mask`, as a signed byte, exceeds
/// `threshold`. The offset wraps the code of missing values around to either end of the order, and the mask
/// selects one bit for a categorical split.
struct CodeSplit {
  std::uint32_t code_column = 0;
  std::uint8_t offset = 0;
  std::uint8_t mask = 0;
  std::int8_t threshold = 0;
  std::uint8_t first_leaf = 0;       ///< Of the node's subtree. Leaves are numbered from left to right.
  std::uint8_t left_leaf_count = 0;  ///< Of the subtree of its left child.
};

/// Adds the leaf values of consecutive trees to the sums of `row_count` rows.
///
/// It evaluates every split on every row, a byte per row, which vectorizes without gathers. The state of a
/// row is the first leaf of its current subtree. With the splits in preorder, a row is at a node exactly if
/// its state equals the node's `first_leaf`.
struct LeafKernel {
  static constexpr simd::Size row_count = 256;
  static constexpr simd::Size max_leaf_count = 256;

  struct Trees {
    const std::uint8_t* split_counts;
    simd::Size count;
    const CodeSplit* splits;
    const double* leaf_values;
  };

  /// The loops have constant trip counts, so the compiler vectorizes them for the target of the caller.
  template <class V>
  REGRESS_KERNEL static void run(Trees trees, const std::uint8_t* codes, simd::Size code_stride,
                                 double* sums) {
    for (simd::Size t = 0; t < trees.count; ++t) {
      alignas(64) std::array<std::uint8_t, row_count> leaves{};
      for (int k = 0; k < trees.split_counts[t]; ++k) {
        const CodeSplit split = *trees.splits++;
        const std::uint8_t* const column = codes + split.code_column * code_stride;
        for (std::size_t i = 0; i < leaves.size(); ++i) {
          const auto code = static_cast<std::int8_t>((column[i] + split.offset) & split.mask);
          const std::uint8_t goes_right = code > split.threshold ? 0xFF : 0;
          const std::uint8_t is_at_node = leaves[i] == split.first_leaf ? 0xFF : 0;
          leaves[i] += static_cast<std::uint8_t>(goes_right & is_at_node & split.left_leaf_count);
        }
      }
      for (std::size_t i = 0; i < leaves.size(); i += 8) {
#pragma GCC unroll 8
        for (std::size_t k = 0; k < 8; ++k) sums[i + k] += trees.leaf_values[leaves[i + k]];
      }
      trees.leaf_values += trees.split_counts[t] + 1;
    }
  }
};

}  // namespace regress::detail::boosting
