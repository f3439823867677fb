#pragma once

#include <algorithm>
#include <span>
#include <utility>

#include "regress/data/categorical.hpp"
#include "regress/data/tile_loops.hpp"
#include "regress/numeric/products.hpp"
#include "regress/solvers/irls/design.hpp"
#include "regress/statistics/moments.hpp"
#include "regress/statistics/tile_weights.hpp"

namespace regress::detail::irls {

/// A design of dense columns and categorical blocks. Both products with a tile are computed while it is in
/// the cache, so `visit_products` reads X once.
template <class Real = double>
class DenseDesign final : public Design<Real> {
  using Base = Design<Real>;
  using Base::frame;
  using Base::X;

 public:
  DenseDesign(ErrorContext error_context, const RowSource& source, Weights weights, bool has_intercept)
      : Base(error_context, source, has_intercept) {
    select_blocks();
    for (const Factor& factor : factors_)
      std::fill_n(&frame.ranges[factor.first_column], factor.level_count, 1.0);
    if (columns_.empty()) return;
    if (has_intercept) std::copy_n(estimate_medians(*dense_, weights).data(), mean_.rows(), mean_.data());
    constexpr Index sample_size = 8192;
    Matrix<Real> ranges = compute_ranges(weights, std::max<Index>(X.rows() / sample_size, 1));
    if (X.rows() >= 2 * sample_size && std::count(ranges.data(), ranges.data() + ranges.size(), 0.0) > 0)
      ranges = compute_ranges(weights, 1);
    for (Index k = 0; k < columns_.size(); ++k) {
      frame.shifts[columns_[k]] = mean_(k, 0);
      frame.ranges[columns_[k]] = ranges(k, 0);
    }
  }

  /// For some rows or columns of another design, whose points then keep their meaning.
  DenseDesign(ErrorContext error_context, const RowSource& source, ColumnFrame columns, bool has_intercept)
      : Base(error_context, source, has_intercept) {
    frame = std::move(columns);
    select_blocks();
    for (Index k = 0; k < columns_.size(); ++k) mean_(k, 0) = frame.shifts[columns_[k]];
  }

  Mat visit_products(const Mat& points, bool is_transpose_needed,
                     typename Base::RowVisitor visit) const override {
    const Index p = X.cols();
    const Range all_points{0, points.cols()};
    Matrix<Real> dense_points(columns_.size(), points.cols());
    for (Index k = 0; k < points.cols(); ++k) {
      for (Index j = 0; j < columns_.size(); ++j) dense_points(j, k) = points(columns_[j], k);
    }
    // Dense columns that are interleaved with factors accumulate in extra rows.
    const Range dense_sums{factors_.empty() ? 0 : p + loss_total_count, columns_.size()};
    const auto add_tile = [&](Mat& sums, Range rows, Scratch& scratch) {
      Tile values = scratch.take(rows.size, points.cols());
      for (Index k = 0; k < points.cols(); ++k) {
        std::fill_n(column(values, k), rows.size, points(p, k));
        for (const Factor& factor : factors_)
          factor.add_coefficients(rows, column(points, k), column(values, k));
      }
      const ShiftedTile tile = read_tile(rows, points.cols() == 1, scratch);
      add_product<false>(values, tile, view(dense_points));
      for (Index k = 0; k < points.cols(); ++k) visit(rows, k, column(values, k), column(sums, k) + p);
      if (!is_transpose_needed) return;
      add_product<true>(writable(sums, dense_sums, all_points), tile, view(values),
                        dense_ != nullptr ? get_next_tile_region(*dense_, rows) : PrefetchRegion{});
      for (Index k = 0; k < points.cols(); ++k) {
        for (const Factor& factor : factors_) factor.add_level_sums(rows, column(values, k), column(sums, k));
      }
    };
    Matrix<Real> sums = reduce_tiles(
        X, static_cast<double>((columns_.size() + 16) * points.cols()),
        make_zeros<Mat>(std::max(p + loss_total_count, dense_sums.end()), points.cols()), add_tile,
        [](Mat& total, const Mat& part) { add_multiple(total.data(), 1, part.data(), part.size()); },
        choose_tile_size(points.cols()));
    for (Index k = 0; !factors_.empty() && k < points.cols(); ++k) {
      for (Index j = 0; j < columns_.size(); ++j) sums(columns_[j], k) = sums(dense_sums.first + j, k);
    }
    return sums;
  }

 private:
  struct ShiftedTile {
    StoredTile stored;
    bool is_shifted;  // Otherwise the kernels subtract the shifts.
  };

  void select_blocks() {
    const ColumnBlocks* const blocks = X.blocks();
    dense_ = blocks != nullptr ? blocks->dense.get() : &X;
    if (blocks != nullptr) factors_ = blocks->factors;
    static_cast<Indices&>(columns_) = blocks != nullptr ? blocks->dense_columns : make_iota(X.cols());
    mean_ = make_zeros<Mat>(columns_.size(), 2);
  }

  Index choose_tile_size(Index point_count) const {
    // The hardware prefetcher needs long columns, even if a tile then exceeds the L2 cache.
    const bool is_streaming = point_count == 1 && dense_ != nullptr && dense_->is_in_place();
    return is_streaming ? std::clamp<Index>(X.rows() / 128 * 8, 64, 2048)
                        : std::max<Index>(choose_tile_rows(columns_.size()), 128);
  }

  ShiftedTile read_tile(Range rows, bool allows_in_place, Scratch& scratch) const {
    if (columns_.empty()) return {view(scratch.take(rows.size, 0)), true};
    const StoredTile stored = read_stored_tile(*dense_, rows, scratch);
    if (allows_in_place) return {stored, false};
    const Tile shifted = scratch.take(rows.size, columns_.size());
    Centering<Real>({}, rows.size, scratch).subtract_mean(view(mean_), shifted, stored);
    return {view(shifted), true};
  }

  /// out += tile operand, or out += tile' operand.
  template <bool is_transposed>
  void add_product(Tile out, const ShiftedTile& tile, const ConstTile& operand,
                   [[maybe_unused]] PrefetchRegion next = {}) const {
    const ConstTile& A = tile.stored.values;
    if (!tile.is_shifted)
      return add_centered_product(out.data(), tile.stored, mean_.data(), operand.data(), is_transposed);
    if constexpr (is_transposed) {
      add_cross_product(out, A, operand, Part::all, next);
    } else {
      detail::multiply(out, A, operand, Update::add);
    }
  }

  /// Reads one tile out of every `tile_stride`.
  Mat compute_ranges(Weights weights, Index tile_stride) const {
    const Index tile_size = std::min<Index>(choose_tile_rows(columns_.size()), 256);
    const auto add_tile = [&](Mat& ranges, Range rows, Scratch& scratch) {
      if (rows.first / tile_size % tile_stride != 0) return;
      const ConstTile values = read_tile(rows, false, scratch).stored.values;
      const TileWeights<Real> tile_weights(weights, rows);
      for (Index j = 0; j < values.cols(); ++j)
        ranges(j, 0) = std::max(ranges(j, 0), tile_weights.find_max(map_column<Real>(values, j).abs()));
    };
    const auto merge = [](Mat& total, const Mat& part) {
      for (Index j = 0; j < total.rows(); ++j) total(j, 0) = std::max(total(j, 0), part(j, 0));
    };
    return reduce_tiles(X, static_cast<double>(columns_.size()) / static_cast<double>(tile_stride),
                        make_zeros<Mat>(columns_.size(), 1), add_tile, merge, tile_size);
  }

  const RowSource* dense_ = nullptr;  // Null if all columns are one-hot.
  std::span<const Factor> factors_;
  SignedVector<Index> columns_;  // The index in X of each column of `dense_`.
  Matrix<Real> mean_;            // Their shifts, as `Centering` takes them.
};

}  // namespace regress::detail::irls
