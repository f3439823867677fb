#pragma once

#include <optional>
#include <span>

#include "regress/data/row_source.hpp"
#include "regress/numeric/double_double.hpp"

namespace regress::detail {

/// The columns of `Y` minus one `offset` per row. `low_parts` gives the rounding errors of the subtraction,
/// so that iterative refinement fits the exact differences. It must not outlive its arguments.
template <class Real = double>
class OffsetSource : public RowSource {
 public:
  OffsetSource(const RowSource& Y, std::span<const double> offset)
      : RowSource(Y.rows(), Y.cols()), Y_(Y), offset_(offset) {}

  ConstTile block(Range rows, Range cols, Scratch& scratch) const override {
    const ConstTile values = Y_.block(rows, cols, scratch);
    Tile out = scratch.take(rows.size, cols.size);
    for (Index k = 0; k < cols.size; ++k) {
      for (Index i = 0; i < rows.size; ++i) out(i, k) = values(i, k) - offset_.data()[rows.first + i];
    }
    return view(out);
  }

  std::optional<ConstTile> low_parts(Range rows, Scratch& scratch) const override {
    const ConstTile values = Y_.tile(rows, scratch);
    const std::optional<ConstTile> low = Y_.low_parts(rows, scratch);
    Tile out = scratch.take(rows.size, cols());
    for (Index k = 0; k < cols(); ++k) {
      for (Index i = 0; i < rows.size; ++i)
        out(i, k) =
            DoubleDouble::sum(values(i, k), -offset_.data()[rows.first + i]).low + (low ? (*low)(i, k) : 0);
    }
    return view(out);
  }

  Rounding rounding(Index col) const override { return Y_.rounding(col); }

 private:
  const RowSource& Y_;
  std::span<const double> offset_;
};

}  // namespace regress::detail
