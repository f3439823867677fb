#pragma once

#include <algorithm>
#include <utility>

#include "regress/data/row_source.hpp"

namespace regress::detail {

/// A matrix of zeros that takes no memory, for code that needs only a shape and names.
class ZeroSource : public RowSource {
 public:
  ZeroSource(Index rows, Index cols, Names names = {}) : RowSource(rows, cols), names_(std::move(names)) {}

  ConstTile block(Range rows, Range cols, Scratch& scratch) const override {
    Tile zeros = scratch.take(rows.size, cols.size);
    std::fill_n(zeros.data(), zeros.outerStride() * cols.size, 0.0);
    return view(zeros);
  }

  Names names() const override { return names_; }

 private:
  Names names_;
};

}  // namespace regress::detail
