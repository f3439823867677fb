#pragma once

#include <algorithm>
#include <cstddef>
#include <cstdint>
#include <memory>
#include <utility>
#include <vector>

#include "regress/core/signed_index.hpp"
#include "regress/data/row_source.hpp"

namespace regress::detail {

/// Consecutive one-hot columns, stored as the index of the 1 in each row. Copies share the codes.
struct Factor {
  static constexpr std::int32_t no_level = -1;  ///< The code of a row of zeros.

  std::shared_ptr<std::int32_t[]> codes = {};
  Index level_count = 0;
  Index first_column = 0;

  /// A factor whose codes are uninitialized.
  static Factor allocate(Index row_count, Index level_count, Index first_column = 0) {
    return {std::make_shared_for_overwrite<std::int32_t[]>(static_cast<std::size_t>(row_count)), level_count,
            first_column};
  }

  /// out[i] += the coefficient of the level of row `rows.first + i`. `coef` has an entry per column of X.
  void add_coefficients(Range rows, const double* coef, double* out) const {
    const std::int32_t* const code = codes.get() + rows.first;
    for (Index i = 0; i < rows.size; ++i) out[i] += code[i] == no_level ? 0 : coef[first_column + code[i]];
  }

  /// The transposed operation: adds `values[i]` to the entry of `sums` for the level of that row.
  void add_level_sums(Range rows, const double* values, double* sums) const {
    const std::int32_t* const code = codes.get() + rows.first;
    for (Index i = 0; i < rows.size; ++i) {
      if (code[i] != no_level) sums[first_column + code[i]] += values[i];
    }
  }
};

/// A matrix of one-hot and dense columns. Each column belongs to one factor or to `dense`.
struct ColumnBlocks {
  Index row_count = 0;
  std::vector<Factor> factors = {};             ///< In ascending order of their columns.
  std::shared_ptr<const RowSource> dense = {};  ///< Null if there is no dense column.
  Indices dense_columns = {};                   ///< The index in X of each column of `dense`, ascending.

  Index count_dense_columns() const { return std::ssize(dense_columns); }

  /// The dense values of `rows`; a tile without columns if there are none.
  ConstTile read_dense_tile(Range rows, Scratch& scratch) const {
    return dense ? dense->tile(rows, scratch)
                 : ConstTile(nullptr, rows.size, 0, Eigen::OuterStride<>(rows.size));
  }

  /// Calls `visit(col, value)` on each 1 and each dense value of `row`, in column order. The dense values are
  /// row `i` of `tile`.
  template <class Visit>
  void for_each_entry(Index row, const ConstTile& tile, Index i, const Visit& visit) const {
    const IndexSpan columns(dense_columns);
    Index j = 0;
    for (const Factor& factor : factors) {
      for (; j < columns.size() && columns[j] < factor.first_column; ++j) visit(columns[j], tile(i, j));
      if (factor.codes[row] != Factor::no_level) visit(factor.first_column + factor.codes[row], 1.0);
    }
    for (; j < columns.size(); ++j) visit(columns[j], tile(i, j));
  }

  Index count_columns() const {
    Index count = count_dense_columns();
    for (const Factor& factor : factors) count += factor.level_count;
    return count;
  }

  /// The columns of `dense` that lie within the columns `cols` of X.
  Range find_dense_range(Range cols) const {
    const auto find = [&](Index j) {
      return std::lower_bound(dense_columns.begin(), dense_columns.end(), j) - dense_columns.begin();
    };
    return {find(cols.first), find(cols.end()) - find(cols.first)};
  }

  /// The factor with the most levels. There must be one.
  const Factor& get_largest_factor() const {
    const Factor* largest = &factors.front();
    for (const Factor& factor : factors) {
      if (factor.level_count > largest->level_count) largest = &factor;
    }
    return *largest;
  }

  /// Whether the Gram matrix of the columns outside the largest factor is small enough to factor.
  bool allows_elimination() const { return count_columns() - get_largest_factor().level_count <= 4096; }
};

}  // namespace regress::detail
