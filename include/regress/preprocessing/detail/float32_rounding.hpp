#pragma once

#include <algorithm>

#include "regress/core/types.hpp"

namespace regress::detail {

inline double round_to_float(double value) { return static_cast<float>(value); }

/// Where a step that was imported from scikit-learn rounds to `float`, so that a tree or an encoder after it
/// receives the same bits as in Python. A fit in C++ leaves it empty.
struct Float32Rounding {
  Indices inputs = {};      ///< The input columns that are rounded first, in ascending order.
  bool arithmetic = false;  ///< Constants and results are rounded too. `inputs` then lists every column.

  bool is_enabled() const { return !inputs.empty(); }

  double round_input(Index col, double value) const {
    return std::binary_search(inputs.begin(), inputs.end(), col) ? round_to_float(value) : value;
  }

  /// A `double` operation on two `float` values, rounded like this, equals the `float` operation.
  double round_result(double value) const { return arithmetic ? round_to_float(value) : value; }

  void describe_inputs(auto& archive, Index feature_count) {
    if (archive.version() < 2) return;
    archive.indices_field("float32_inputs", inputs, feature_count);
    archive.require_ascending("float32_inputs", inputs);
  }

  void describe_fields(auto& archive, Index feature_count) {
    if (archive.version() < 2) return;
    describe_inputs(archive, feature_count);
    archive.field("float32", arithmetic);
    if (arithmetic) archive.require_size("float32_inputs", std::ssize(inputs), feature_count);
  }
};

}  // namespace regress::detail
