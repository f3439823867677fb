#pragma once

#include <optional>
#include <utility>

#include "regress/core/signed_index.hpp"
#include "regress/data/row_source.hpp"

namespace regress::detail {

/// A view of selected columns of a source, in any order. It must not outlive the source.
class ColumnSubset : public RowSource {
 public:
  ColumnSubset(const RowSource& source, Indices columns)
      : RowSource(source.rows(), std::ssize(columns)), source_(source), columns_(std::move(columns)) {}

  ConstTile block(Range rows, Range cols, Scratch& scratch) const override {
    Tile out = scratch.take(rows.size, cols.size);
    // A computed source produces whole rows, so all columns are read at once unless there are too many.
    std::optional<ConstTile> all_columns;
    if (source_.cols() <= std::min(source_.rows(), 4096 + cols.size))
      all_columns.emplace(source_.tile(rows, scratch));
    Scratch column_scratch;
    for (Index k = 0; k < cols.size; ++k) {
      const Index j = IndexSpan(columns_)[cols.first + k];
      column_scratch.release();
      const double* const values =
          all_columns ? column(*all_columns, j) : source_.block(rows, {j, 1}, column_scratch).data();
      std::copy_n(values, rows.size, column(out, k));
    }
    return view(out);
  }

  Rounding rounding(Index col) const override { return source_.rounding(IndexSpan(columns_)[col]); }

 private:
  const RowSource& source_;
  Indices columns_;
};

/// A `ColumnSubset` for a fit with an L1 penalty, which does not treat redundant columns as dependent.
class PenalizedColumnSubset : public ColumnSubset {
 public:
  using ColumnSubset::ColumnSubset;

  Rounding rounding(Index col) const override { return ColumnSubset::rounding(col).ignore_redundancy(); }
};

}  // namespace regress::detail
