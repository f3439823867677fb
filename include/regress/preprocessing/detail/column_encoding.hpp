#pragma once

#include <algorithm>
#include <string>

#include "regress/preprocessing/detail/categories.hpp"
#include "regress/table/detail/column_values.hpp"

namespace regress::detail {

/// The output column of each category of one input column.
struct ColumnEncoding {
  static constexpr Index no_output = -1;

  Categories categories = {};
  Indices outputs = {};              ///< Per category; `no_output` if it is dropped.
  Indices infrequent = {};           ///< The categories that share one output, in ascending order.
  Index unknown_output = no_output;  ///< For a cell that matches no category.

  /// The number of output columns, if none is dropped.
  Index count_groups() const { return categories.size() - std::max<Index>(std::ssize(infrequent) - 1, 0); }

  /// The number of output columns, given the index of the first.
  Index count_outputs(Index first) const { return std::max(std::ranges::max(outputs) + 1, first) - first; }

  bool is_infrequent(Index k) const { return std::binary_search(infrequent.begin(), infrequent.end(), k); }
  Index get_infrequent_output() const {
    return infrequent.empty() ? no_output : outputs.data()[infrequent.front()];
  }
  std::string get_label(Index k) const {
    return is_infrequent(k) ? "infrequent_sklearn" : categories.get_name(k);
  }

  /// Assigns the columns from `first` on, the last to the infrequent categories. Returns the next free one.
  Index assign_outputs(Index first, bool drops_first) {
    const Index start = drops_first ? first - 1 : first;
    Index next = start;
    for (Index k = 0; k < categories.size(); ++k) {
      const Index output = is_infrequent(k) ? start + count_groups() - 1 : next++;
      outputs.push_back(output < first ? no_output : output);
    }
    return start + count_groups();
  }

  /// The input column that `encoded` encodes.
  template <class Matrix>
  Column decode(const Matrix& encoded) const {
    const Index count = categories.size();
    Indices rows(static_cast<std::size_t>(encoded.rows()),
                 std::find(outputs.begin(), outputs.end(), no_output) - outputs.begin());
    for (Index k = 0; k < count; ++k) {
      const Index output = outputs.data()[k];
      for (Index i = 0; output != no_output && i < encoded.rows(); ++i) {
        if (encoded(i, output) != 0) rows.data()[i] = k;
      }
    }

    // A row per category, and a last one that is missing.
    Names spellings = categories.spellings;
    for (const Index k : infrequent) spellings.data()[k] = categories.is_numeric() ? "" : get_label(k);
    spellings.emplace_back();
    Column decoded = make_text_column(spellings);
    if (categories.is_numeric()) {
      decoded.type = ColumnType::numeric;
      decoded.allocate_numbers();
      for (Index k = 0; k <= count; ++k)
        decoded.numbers.data()[k] =
            spellings.data()[k].empty() ? missing_number : categories.values.data()[k];
    }
    return decoded.take(rows);
  }
};

}  // namespace regress::detail
