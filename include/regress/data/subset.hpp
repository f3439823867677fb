#pragma once

#include <memory>
#include <mutex>
#include <numeric>
#include <optional>
#include <span>
#include <utility>

#include "regress/core/signed_index.hpp"
#include "regress/data/dataset.hpp"
#include "regress/data/row_set.hpp"

namespace regress::detail {

/// A view of selected rows of a source. It must not outlive either argument.
class RowSubset : public RowSource {
 public:
  RowSubset(const RowSource& source, const RowSet& rows)
      : RowSource(rows.size(), source.cols()), source_(source), rows_(rows) {}

  ConstTile block(Range rows, Range cols, Scratch& scratch) const override {
    if (const std::optional<Range> run = rows_.get_contiguous_range(rows))
      return source_.block(*run, cols, scratch);
    if (const SparseSource* const sparse_subset = sparse()) return sparse_subset->block(rows, cols, scratch);
    const Tile out = scratch.take(rows.size, cols.size);
    SignedVector<Index> indices(rows.size);
    rows_.for_each_run(rows, [&](Index position, Range run) {
      std::iota(&indices[position - rows.first], indices.data() + (position - rows.first) + run.size,
                run.first);
    });
    if (!source_.gather(indices, cols, out)) gather_from_blocks(indices, cols, out);
    return view(out);
  }

  std::optional<ConstTile> transposed() const override {
    const std::optional<ConstTile> all_rows = source_.transposed();
    if (!all_rows || !rows_.is_contiguous()) return std::nullopt;
    return ConstTile(
        all_rows->data() + rows_.get_contiguous_range({0, rows()})->first * all_rows->outerStride(), cols(),
        rows(), Eigen::OuterStride<>(all_rows->outerStride()));
  }

  /// The nonzeros of the selected rows are copied on first use.
  const SparseSource* sparse() const override {
    const SparseSource* const all_rows = source_.sparse();
    if (all_rows == nullptr || has_all_rows()) return all_rows;
    const std::scoped_lock lock(mutex_);
    if (!sparse_) sparse_ = all_rows->take_rows(rows_);
    return sparse_.get();
  }

  const ColumnBlocks* blocks() const override {
    return source_.blocks() != nullptr ? sparse()->blocks() : nullptr;
  }

  bool is_in_place() const override { return rows_.is_contiguous() && source_.is_in_place(); }
  bool is_strided_array() const override { return source_.is_strided_array(); }

  PrefetchRegion get_prefetch_region(Range rows) const override {
    const std::optional<Range> run = rows_.get_contiguous_range(rows);
    return run ? source_.get_prefetch_region(*run) : PrefetchRegion{};
  }

  Rounding rounding(Index col) const override { return source_.rounding(col); }
  Names names() const override { return source_.names(); }

 private:
  bool has_all_rows() const { return rows() == source_.rows() && rows_.is_contiguous(); }

  /// Reads one block for each group of nearby ascending rows.
  void gather_from_blocks(IndexSpan row, Range cols, Tile out) const {
    constexpr Index max_gap = 64;
    constexpr Index max_block_rows = 1024;

    Scratch scratch;
    for (Index first = 0, end = 1; first < out.rows(); first = end++) {
      while (end < out.rows() && row[end] >= row[end - 1] && row[end] - row[end - 1] <= max_gap &&
             row[end] - row[first] < max_block_rows) {
        ++end;
      }
      scratch.release();
      const ConstTile values = source_.block({row[first], row[end - 1] - row[first] + 1}, cols, scratch);
      copy_rows(values, {row.begin() + first, row.begin() + end}, out.data() + first, out.outerStride());
    }
  }

  /// Copies `rows` from `values`, whose first row is `rows[0]`. Four columns at a time overlap more cache
  /// misses.
  static void copy_rows(const ConstTile& values, std::span<const Index> rows, double* out, Index out_stride) {
    const Index stride = values.outerStride();
    const Index base = rows.front();
    Index j = 0;
    for (; j + 4 <= values.cols(); j += 4) {
      const double* const source = values.data() + j * stride;
      double* destination = out + j * out_stride;
      for (const Index row : rows) {
        destination[0] = source[row - base];
        destination[out_stride] = source[row - base + stride];
        destination[2 * out_stride] = source[row - base + 2 * stride];
        destination[3 * out_stride] = source[row - base + 3 * stride];
        ++destination;
      }
    }
    for (; j < values.cols(); ++j) {
      double* destination = out + j * out_stride;
      for (const Index row : rows) *destination++ = values.data()[j * stride + row - base];
    }
  }

  const RowSource& source_;
  const RowSet& rows_;
  mutable std::mutex mutex_;
  mutable std::unique_ptr<const SparseSource> sparse_;
};

/// A view of some rows of a data set: `*subset` is their `Dataset`. Only the weights are copied.
class Subset {
 public:
  /// `moments_provider`, if given, must describe these rows.
  Subset(const Dataset& data, RowSet rows, MomentsProvider moments_provider = {})
      : context_(data.context),
        rows_(std::move(rows)),
        X_(data.X, rows_),
        Y_(data.Y, rows_),
        weights_(data.weights ? rows_.size() : 0),
        moments_provider_(std::move(moments_provider)) {
    if (data.weights)
      rows_.for_each([&](Index position, Index row) { weights_[position] = data.weights[row]; });
  }

  Dataset operator*() const {
    return {context_, X_, Y_, weights_.empty() ? nullptr : weights_.data(),
            moments_provider_ ? &moments_provider_ : nullptr};
  }

  const RowSet& rows() const { return rows_; }

 private:
  ErrorContext context_;
  RowSet rows_;
  RowSubset X_;
  RowSubset Y_;
  SignedVector<double> weights_;
  MomentsProvider moments_provider_;
};

}  // namespace regress::detail
