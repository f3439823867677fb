#pragma once

#include <algorithm>
#include <array>
#include <cstdint>
#include <span>
#include <vector>

#include "regress/tree/detail/boosting/feature_encoding.hpp"
#include "regress/tree/detail/boosting/leaf_kernel.hpp"
#include "regress/tree/detail/boosting/threshold_index.hpp"
#include "regress/tree/detail/traversal.hpp"

namespace regress::detail::boosting {

/// Trees in the form that `LeafKernel` evaluates. A feature is converted to one-byte codes, its ranks among
/// the thresholds that the trees use, so every row reaches the same leaves as by traversal.
template <class Real = double>
class QuantizedTrees {
 public:
  QuantizedTrees() = default;

  /// The result is empty if a tree has too many leaves or a feature too many categories.
  QuantizedTrees(std::span<const TreeStructure> trees, Index feature_count,
                 const FeatureEncodings& encodings) {
    const auto has_too_many_leaves = [](const TreeStructure& tree) {
      return std::ssize(tree.nodes) >= 2 * LeafKernel::max_leaf_count;
    };
    const auto has_too_many_categories = [](const FeatureEncoding& encoding) {
      return encoding.get_category_count() > max_category_count;
    };
    if (std::ranges::any_of(trees, has_too_many_leaves) ||
        std::ranges::any_of(encodings, has_too_many_categories))
      return;
    SignedVector<FeatureColumns> features(feature_count);
    for (const FeatureEncoding& encoding : encodings)
      features[encoding.feature].category_count = encoding.get_category_count();
    add_threshold_columns(trees, features);
    for (const TreeStructure& tree : trees) {
      split_counts_.push_back(static_cast<std::uint8_t>(tree.nodes.size() / 2));
      add_subtree(tree, 0, 0, features);
    }
  }

  bool empty() const { return split_counts_.empty(); }

  /// Adds the leaf values of each row of `block`, which has at most `LeafKernel::row_count` rows, to `sums`.
  void add_leaf_values(const RowBlock& block, Scratch& scratch, double* sums) const {
    const Index row_count = block.values.rows();
    TileOf<std::uint8_t> codes = scratch.take<std::uint8_t>(LeafKernel::row_count, columns_.size());
    if (row_count < LeafKernel::row_count) set_zero(codes);
    for (Index k = 0; k < columns_.size(); ++k) columns_[k].write_codes(block, column(codes, k));

    std::array<double, LeafKernel::row_count> padded_sums{};
    std::copy_n(sums, row_count, padded_sums.data());
    const LeafKernel::Trees trees{split_counts_.data(), std::ssize(split_counts_), splits_.data(),
                                  leaf_values_.data()};
    run_kernel<LeafKernel>(trees, codes.data(), codes.outerStride(), padded_sums.data());
    std::copy_n(padded_sums.data(), row_count, sums);
  }

 private:
  static constexpr Index max_category_count = 1024;
  static constexpr std::uint8_t missing_code = 255;
  static constexpr int category_bit_count = 7;  // The sign bit cannot be compared with a threshold of 0.

  /// The codes of up to `max_threshold_count` thresholds, or the results of `category_bit_count` categorical
  /// splits, on one feature.
  struct CodeColumn {
    Index feature = 0;
    ThresholdIndex<Real> thresholds = {};
    SignedVector<std::uint8_t> category_codes = {};  ///< The last two are for unknown and missing values.

    void write_codes(const RowBlock& block, std::uint8_t* codes) const {
      const double* const values = column(block.values, feature);
      const Index count = block.values.rows();
      if (category_codes.empty())
        return thresholds.find_bins(values, count, block.has_missing_values, missing_code, codes);
      const std::uint8_t* const table = category_codes.data();
      const Index missing_index = category_codes.size() - 1;
      for (Index i = 0; i < count; ++i)
        codes[i] = table[is_nan(values[i]) ? missing_index : static_cast<Index>(values[i])];
    }
  };

  struct FeatureColumns {
    std::vector<Real> thresholds;
    Index first_threshold_column = 0;
    Index category_count = 0;
    Index category_column = 0;
    int used_bit_count = category_bit_count;  ///< Of `category_column`.
  };

  void add_threshold_columns(std::span<const TreeStructure> trees, SignedVector<FeatureColumns>& features) {
    for (const TreeStructure& tree : trees) {
      for (Index i = 0; i < std::ssize(tree.nodes); ++i) {
        const TreeNode& node = SignedSpan(tree.nodes)[i];
        if (!node.is_leaf() && !tree.is_categorical_split(i))
          features[node.feature].thresholds.push_back(node.value);
      }
    }
    for (Index j = 0; j < features.size(); ++j) {
      std::vector<Real>& thresholds = features[j].thresholds;
      std::sort(thresholds.begin(), thresholds.end());
      thresholds.erase(std::unique(thresholds.begin(), thresholds.end()), thresholds.end());
      features[j].first_threshold_column = columns_.size();
      const Range all{0, std::ssize(thresholds)};
      for (Index k = 0; k < all.chunk_count(max_threshold_count); ++k) {
        const Range chunk = all.chunk(k, max_threshold_count);
        columns_.push_back(
            {j, ThresholdIndex<Real>({thresholds.data() + chunk.first, thresholds.data() + chunk.end()})});
      }
    }
  }

  /// Appends the subtree of node `index` in preorder, and returns its leaf count.
  int add_subtree(const TreeStructure& tree, Index index, int first_leaf,
                  SignedVector<FeatureColumns>& features) {
    const TreeNode& node = SignedSpan(tree.nodes)[index];
    if (node.is_leaf()) {
      leaf_values_.push_back(node.value);
      return 1;
    }
    const std::size_t split = splits_.size();
    splits_.push_back(tree.is_categorical_split(index)
                          ? make_category_split(tree, index, features[node.feature])
                          : make_threshold_split(node.value, !tree.goes_right(index, missing_number),
                                                 features[node.feature]));
    const int left_leaf_count = add_subtree(tree, node.left, first_leaf, features);
    splits_[split].first_leaf = static_cast<std::uint8_t>(first_leaf);
    splits_[split].left_leaf_count = static_cast<std::uint8_t>(left_leaf_count);
    return left_leaf_count + add_subtree(tree, node.left + 1, first_leaf + left_leaf_count, features);
  }

  static CodeSplit make_threshold_split(double threshold, bool missing_go_to_left,
                                        const FeatureColumns& feature) {
    const Index rank = std::ranges::lower_bound(feature.thresholds, threshold) - feature.thresholds.begin();
    // 128 converts the unsigned order to the signed one, and a further 1 wraps `missing_code` to the minimum.
    const Index offset = missing_go_to_left ? 129 : 128;
    return {.code_column =
                static_cast<std::uint32_t>(feature.first_threshold_column + rank / max_threshold_count),
            .offset = static_cast<std::uint8_t>(offset),
            .mask = 0xFF,
            .threshold = static_cast<std::int8_t>(rank % max_threshold_count + offset)};
  }

  CodeSplit make_category_split(const TreeStructure& tree, Index index, FeatureColumns& feature) {
    if (feature.used_bit_count == category_bit_count) {
      feature.category_column = columns_.size();
      feature.used_bit_count = 0;
      columns_.push_back({.feature = SignedSpan(tree.nodes)[index].feature,
                          .category_codes = SignedVector<std::uint8_t>(feature.category_count + 2)});
    }
    const auto mask = static_cast<std::uint8_t>(1 << feature.used_bit_count++);
    SignedVector<std::uint8_t>& codes = columns_[feature.category_column].category_codes;
    for (Index k = 0; k < codes.size(); ++k) {
      const double value = k + 1 < codes.size() ? static_cast<double>(k) : missing_number;
      if (tree.goes_right(index, value)) codes[k] |= mask;
    }
    return {.code_column = static_cast<std::uint32_t>(feature.category_column), .mask = mask};
  }

  SignedVector<CodeColumn> columns_;
  std::vector<std::uint8_t> split_counts_;
  std::vector<CodeSplit> splits_;
  std::vector<Real> leaf_values_;
};

}  // namespace regress::detail::boosting
