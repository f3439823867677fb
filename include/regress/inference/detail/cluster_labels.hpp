#pragma once

#include <algorithm>
#include <bit>
#include <cstdint>
#include <initializer_list>
#include <span>
#include <string>
#include <string_view>
#include <type_traits>

#include "regress/core/key_index.hpp"
#include "regress/data/input_forms.hpp"
#include "regress/inference/detail/factors.hpp"
#include "regress/preprocessing/detail/category_counts.hpp"

namespace regress::detail {

/// One vector of cluster labels, as codes. A missing label (NaN, or empty text) has `Factor::no_level`. Some
/// levels may have no rows.
class ClusterLabels {
 public:
  Factor factor;
  Index row_count = 0;
  std::string name;  ///< Empty unless the labels are a column of a table.

  template <class Label = double>
  ClusterLabels(std::initializer_list<double> labels) {
    encode_numbers<Label>(labels.begin(), std::ssize(labels));
  }

  template <class Key = std::string>
  ClusterLabels(std::initializer_list<std::string_view> labels) {
    encode_text<Key>(labels);
  }

  template <class Key = std::string>
  ClusterLabels(const Names& labels) {
    encode_text<Key>(labels);
  }

  template <NumberRange Labels>
  ClusterLabels(const Labels& labels) {
    encode_numbers(std::data(labels), std::ssize(labels));
  }

  template <EigenDense Labels>
  ClusterLabels(const Labels& labels) {
    if (labels.rows() != 1 && labels.cols() != 1)
      fail(context, "labels is ", labels.rows(), " x ", labels.cols(), " but must be a vector");
    const auto& evaluated = labels.eval();
    encode_numbers(evaluated.data(), evaluated.size());
  }

  /// The cells of a file are compared by their spelling, like all categories.
  template <class Key = std::string>
  ClusterLabels(const Column& column, std::string column_name) : name(std::move(column_name)) {
    if (!column.has_spellings()) {
      encode_numbers(column.numbers.data(), column.row_count);
      return;
    }
    allocate_codes(column.row_count);
    KeyIndex<Key> spellings;
    map_cells(
        column,
        [&](const CellValue& cell, Index row) {
          return column.is_missing(row) ? Factor::no_level : static_cast<Index>(spellings.add(cell.spelling));
        },
        [&](Index row, Index code) { factor.codes[row] = static_cast<std::int32_t>(code); });
    factor.level_count = std::ssize(spellings.keys());
  }

  static constexpr ErrorContext context{"Clusters"};

 private:
  void allocate_codes(Index count) {
    check_factor_row_count(context, count);
    row_count = count;
    factor = Factor::allocate(count, 0);
  }

  template <class Key, class Labels>
  void encode_text(const Labels& labels) {
    allocate_codes(std::ssize(labels));
    KeyIndex<Key> keys;
    for (Index i = 0; const std::string_view label : labels)
      factor.codes[i++] = label.empty() ? Factor::no_level : static_cast<std::int32_t>(keys.add(label));
    factor.level_count = std::ssize(keys.keys());
  }

  /// Uses the labels as the codes, if all are integers from 0 to about `row_count`.
  template <class Label>
  bool encode_small_integers(const Label* labels) {
    const auto limit = static_cast<double>(std::min<Index>(row_count + 4096, INT32_MAX - 2));
    std::int32_t max_code = 0;
    for (Index i = 0; i < row_count; ++i) {
      const auto label = static_cast<double>(labels[i]);
      if (is_nan(label) || label < 0 || label > limit) return false;
      const auto code = static_cast<std::int32_t>(label);
      if (code != label) return false;
      factor.codes[i] = code;
      max_code = std::max(max_code, code);
    }
    factor.level_count = max_code + 1;
    return true;
  }

  template <class Label>
  void encode_numbers(const Label* labels, Index count) {
    allocate_codes(count);
    if (encode_small_integers(labels)) return;
    KeyIndex<std::uint64_t> keys;
    for (Index i = 0; i < count; ++i) {
      const auto value = static_cast<double>(labels[i]);
      if (std::is_floating_point_v<Label> && is_ambiguous_integer(value)) {
        fail(context, "the label of row ", i, " is the double ", value,
             ", which stands for more than one integer; pass integers or text");
      }
      const std::uint64_t key = std::is_integral_v<Label>    ? static_cast<std::uint64_t>(labels[i])
                                : magnitude_bits(value) == 0 ? 0
                                                             : std::bit_cast<std::uint64_t>(value);
      factor.codes[i] = is_nan(value) ? Factor::no_level : static_cast<std::int32_t>(keys.add(key));
    }
    factor.level_count = std::ssize(keys.keys());
  }
};

}  // namespace regress::detail
