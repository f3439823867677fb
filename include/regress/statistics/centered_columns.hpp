#pragma once

#include "regress/data/tile_loops.hpp"
#include "regress/statistics/moments.hpp"

namespace regress::detail {

/// The centered, weighted columns of a wide source. As a `RowSource` it is their transpose, with one row per
/// feature.
template <class Real = double>
class CenteredColumns : public RowSource {
 public:
  CenteredColumns(const RowSource& source, Weights weights, bool centered)
      : RowSource(source.cols(), source.rows()),
        source_(source),
        centering_(weights, source.rows(), scratch_),
        centered_(centered) {}

  double total_weight() const { return centering_.total_weight(); }

  /// Writes `columns` to `out`, and their means to `mean`.
  void read(Range columns, Tile out, Tile mean, Scratch& scratch) const {
    centering_.center_if(centered_, out, source_.block({0, source_.rows()}, columns, scratch), mean);
  }

  /// Calls `visit(columns, values, scratch)` in parallel on groups that cover all columns, and returns the
  /// means.
  PreciseVec for_each_group(FunctionRef<void(Range, const ConstTile&, Scratch&)> visit) const {
    PreciseVec mean(rows(), 2);
    parallel_tiles(*this, static_cast<double>(cols()), [&](Range columns, Scratch& scratch) {
      const Tile values = scratch.take(cols(), columns.size);
      read(columns, values, writable(mean, columns, {0, 2}), scratch);
      visit(columns, view(values), scratch);
    });
    return mean;
  }

  ConstTile block(Range columns, Range samples, Scratch& scratch) const override {
    constexpr Index width = 8;  // One cache line of each output column.
    Tile out = scratch.take(columns.size, samples.size);
    Tile values = scratch.take(cols(), width);
    const Tile mean = scratch.take(width, 2);
    const ConstTile uncentered = source_.block({0, cols()}, columns, scratch);
    for (Index first = 0; first < columns.size; first += width) {
      const Index count = std::min(width, columns.size - first);
      centering_.center_if(centered_, writable_cols(values, {0, count}),
                           view_cols(uncentered, {first, count}), mean);
      for (Index i = 0; i < samples.size; ++i) {
        for (Index j = 0; j < count; ++j) out(first + j, i) = values(samples.first + i, j);
      }
    }
    return view(out);
  }

 private:
  const RowSource& source_;
  Scratch scratch_;
  Centering<Real> centering_;
  bool centered_;
};

/// A dense copy of a source, centered and weighted.
struct CenteredMatrix {
  Mat values = {};
  PreciseVec mean = {};
};

template <class Real = double>
CenteredMatrix make_centered_matrix(const RowSource& source, Weights weights, bool centered) {
  CenteredMatrix matrix{make_uninitialized(source.rows(), source.cols())};
  matrix.mean = CenteredColumns<Real>(source, weights, centered)
                    .for_each_group([&](Range columns, const ConstTile& values, Scratch&) {
                      copy_tile(writable_cols(matrix.values, columns), values);
                    });
  return matrix;
}

/// Z Z', in its lower triangle, for a source of the columns of Z such as `CenteredColumns`.
template <class Real = double>
Mat compute_row_gram(ErrorContext context, const RowSource& Z, Weights column_weights = {}) {
  const TileSource no_targets(ConstTile(nullptr, Z.rows(), 0, Eigen::OuterStride<>(0)));
  return compute_moments({context, Z, no_targets, column_weights}, false).products;
}

}  // namespace regress::detail
