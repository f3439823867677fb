#pragma once

#include <algorithm>
#include <optional>

#include "regress/data/dataset.hpp"
#include "regress/numeric/precise_vector.hpp"

namespace regress::detail {

/// The powers 1 to `degree` of t = (x - center) / scale, where `scale` is a power of two. `low_parts` gives
/// their rounding errors, so that refinement fits the exact powers.
template <class Real = double>
class PowerSource : public RowSource {
 public:
  PowerSource(const RowSource& x, Weights weights, Index degree, double center, double scale)
      : RowSource(x.rows(), degree), x_(x), weights_(weights), center_(center), reciprocal_(1 / scale) {}

  ConstTile block(Range rows, Range cols, Scratch& scratch) const override {
    TileOf<Real> powers = scratch.take(rows.size, cols.end());
    const ConstTileOf<Real> x = read_x(rows, scratch);
    if (cols.end() > 0) powers.col(0) = (x.col(0).array() - center_) * reciprocal_;
    for (Index k = 1; k < cols.end(); ++k) powers.col(k) = powers.col(k - 1).cwiseProduct(powers.col(0));
    return view_cols(powers, cols);
  }

  std::optional<ConstTile> low_parts(Range rows, Scratch& scratch) const override {
    if (cols() == 0) return std::nullopt;
    TileOf<Real> exact =
        make_precise_zeros(rows.size, scratch, cols());  // Its high parts become those of `block`.
    std::fill_n(exact.data(), rows.size, -center_ * reciprocal_);
    add_precise_multiple(writable_cols(exact, {0, 2}), {reciprocal_}, read_x(rows, scratch));
    for (Index k = 1; k < cols(); ++k) {
      exact.col(2 * k + 1) = exact.col(1).cwiseProduct(exact.col(2 * k - 2));
      add_precise_product(writable_cols(exact, {2 * k, 2}), view_cols(exact, {0, 1}),
                          view_cols(exact, {2 * k - 2, 2}), Side::elementwise);
    }
    return ConstTileOf<Real>(exact.col(1).data(), rows.size, cols(),
                             Eigen::OuterStride<>(2 * exact.outerStride()));
  }

 private:
  /// Replaces x by `center` in the rows of weight 0, whose powers could overflow.
  ConstTile read_x(Range rows, Scratch& scratch) const {
    const ConstTileOf<Real> x = x_.tile(rows, scratch);
    if (!weights_) return x;
    TileOf<Real> masked = scratch.take(rows.size, 1);
    for (Index i = 0; i < rows.size; ++i) masked(i, 0) = weights_[rows.first + i] > 0 ? x(i, 0) : center_;
    return view(masked);
  }

  const RowSource& x_;
  Weights weights_;
  double center_;
  double reciprocal_;
};

}  // namespace regress::detail
