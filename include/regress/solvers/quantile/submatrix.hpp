#pragma once

#include <algorithm>
#include <optional>
#include <vector>

#include "regress/core/option_checks.hpp"
#include "regress/data/subset.hpp"
#include "regress/solvers/robust/shifted_features.hpp"

namespace regress::detail::quantile_regression {

/// A copy of some rows and columns of `ShiftedFeatures`, with each column multiplied by a factor. It is
/// sparse if they are.
template <class Real = double>
class Submatrix {
 public:
  /// `rows` is ascending. `factors` has an entry per column of Z.
  Submatrix(ErrorContext context, const robust::ShiftedFeatures<Real>& Z, const Indices& rows,
            const Indices& columns, const Vec& factors)
      : row_count_(std::ssize(rows)), column_count_(std::ssize(columns)) {
    if (Z.entries()) {
      copy_sparse(*Z.entries(), rows, columns, factors);
    } else {
      check_allocation_size(context, "the copy of X", row_count_, column_count_);
      copy_dense(Z, rows, columns, factors);
    }
  }

  Index row_count() const { return row_count_; }
  Index column_count() const { return column_count_; }

  /// out = the product of `rows` with v.
  void multiply(Range rows, const double* v, double* out) const {
    if (entries_) {
      for (Index i = 0; i < rows.size; ++i) out[i] = entries_->inner_vector(rows.first + i).dot(v);
    } else {
      detail::multiply(Tile(out, rows.size, 1, Eigen::OuterStride<>(rows.size)),
                       view(dense_, rows, {0, column_count_}), view_vector(v, column_count_));
    }
  }

  /// out = A v. Returns A' out if `needs_gram_product`, and otherwise zeros.
  Vec multiply(const double* v, double* out, bool needs_gram_product = false) const {
    const bool is_computed = multiply_by_columns(v, out);
    return sum_chunks([&](Range rows, double* sum) {
      if (!is_computed) multiply(rows, v, out + rows.first);
      if (needs_gram_product) add_transposed_product(rows, out + rows.first, sum);
    });
  }

  /// out += the product of the transpose of `rows` with u, which has an entry for each of them.
  void add_transposed_product(Range rows, const double* u, double* out) const {
    if (entries_) {
      for (Index i = 0; i < rows.size; ++i) {
        if (u[i] != 0) entries_->inner_vector(rows.first + i).add_to(out, u[i]);
      }
    } else {
      add_cross_product(Tile(out, column_count_, 1, Eigen::OuterStride<>(column_count_)),
                        view(dense_, rows, {0, column_count_}), view_vector(u, rows.size));
    }
  }

  /// out += factor * row.
  void add_row(Index row, double factor, double* out) const {
    if (entries_) return entries_->inner_vector(row).add_to(out, factor);
    for (Index j = 0; j < column_count_; ++j) out[j] += factor * dense_(row, j);
  }

  /// Calls `add(rows, sum)` on chunks of the rows, and returns the total of the sums, which have an entry per
  /// column. It runs thousands of times, so it starts threads only for much work.
  Vec sum_chunks(FunctionRef<void(Range, double*)> add) const {
    const Index entry_count = entries_ ? entries_->size() + row_count_ : dense_.size();
    const Index chunk_size = std::max<Index>(32'768 * row_count_ / entry_count, 64);
    return make_copy<Vec>(view(sum_chunks(chunk_size, column_count_, 1, static_cast<double>(entry_count) / 8,
                                          [&](Range rows, Mat& sum, Scratch&) { add(rows, sum.data()); })));
  }

  /// The lower triangle of A' diag(weights) A, for a dense matrix.
  Mat compute_gram(const double* weights) const {
    const Index k = column_count_;
    const auto add = [&](Range rows, Mat& sum, Scratch& scratch) {
      const ConstTile values = view(dense_, rows, {0, k});
      Tile weighted = scratch.take(rows.size, k);
      for (Index j = 0; j < k; ++j) {
        Vector<Real>::Map(column(weighted, j), rows.size) =
            Vector<Real>::Map(column(values, j), rows.size)
                .cwiseProduct(Vector<Real>::Map(weights + rows.first, rows.size));
      }
      add_cross_product(writable(sum), values, view(weighted), Part::lower);
    };
    return sum_chunks(384, k, k, static_cast<double>(dense_.size() * k) / 32, add);
  }

 private:
  /// out = A v, if the nonzeros of v select few entries of a sparse A, as for most edges with one-hot
  /// columns.
  bool multiply_by_columns(const double* v, double* out) const {
    if (!entries_) return false;
    Index entry_count = 0;
    for (Index j = 0; j < column_count_; ++j) entry_count += v[j] != 0 ? columns_.inner_vector(j).size : 0;
    if (2 * entry_count > columns_.size()) return false;
    std::fill_n(out, row_count_, 0.0);
    for (Index j = 0; j < column_count_; ++j) {
      if (v[j] != 0) columns_.inner_vector(j).add_to(out, v[j]);
    }
    return true;
  }

  /// Reduces chunks of at most `chunk_size` rows to a `height` x `width` matrix.
  Mat sum_chunks(Index chunk_size, Index height, Index width, double cost,
                 FunctionRef<void(Range, Mat&, Scratch&)> add) const {
    const Range all{0, row_count_};
    const Index task_size = choose_even_chunk_size(all.size, std::max(chunk_size, 4 * width));
    const auto sum_task = [&](Index task, Scratch& scratch) {
      Mat sum = make_zeros<Mat>(height, width);
      for_each_chunk(all.chunk(task, task_size), chunk_size, scratch,
                     [&](Range rows, Scratch&) { add(rows, sum, scratch); });
      return sum;
    };
    return parallel_reduce(
        all.chunk_count(task_size), should_parallelize(cost), sum_task,
        [](Mat& total, const Mat& part) { add_multiple(total.data(), 1, part.data(), part.size()); });
  }

  static ConstTile view_vector(const double* values, Index size) {
    return {values, size, 1, Eigen::OuterStride<>(size)};
  }

  void copy_dense(const robust::ShiftedFeatures<Real>& Z, const Indices& rows, IndexSpan columns,
                  const Vec& factors) {
    dense_ = make_uninitialized(row_count_, column_count_);
    const RowSet row_set(rows);
    const RowSubset subset(Z.source(), row_set);
    parallel_tiles(subset, static_cast<double>(Z.feature_count()), [&](Range range, Scratch& scratch) {
      const Tile tile = Z.read_tile(subset, range, scratch);
      for (Index k = 0; k < column_count_; ++k) {
        const Index j = columns[k];
        const bool is_intercept = j == Z.feature_count();
        std::fill_n(&dense_(range.first, k), range.size, is_intercept ? factors[j] : 0);
        if (!is_intercept) add_multiple(&dense_(range.first, k), factors[j], column(tile, j), range.size);
      }
    });
  }

  /// The entries of a row need not be in ascending order for the products.
  void copy_sparse(const sparse::CompressedMatrix<Real>& Z, const Indices& rows, IndexSpan columns,
                   const Vec& factors) {
    SignedVector<int> positions(Z.cols + 1, -1);
    for (Index k = 0; k < column_count_; ++k) positions[columns[k]] = static_cast<int>(k);
    entries_ = {row_count_, column_count_, true};
    const auto append = [&](Index j, double value) {
      if (positions[j] < 0 || value == 0) return;
      indices_.push_back(positions[j]);
      values_.push_back(value * factors[j]);
    };
    for (const Index i : rows) {
      const sparse::InnerVector row = Z.inner_vector(i);
      for (Index e = 0; e < row.size; ++e) append(row.indices[e], row.values[e]);
      append(Z.cols, 1);
      entries_->starts.push_back(std::ssize(values_));
    }
    entries_->indices = indices_.data();
    entries_->values = values_.data();
    columns_ = entries_->switch_storage_order();
  }

  Index row_count_;
  Index column_count_;
  Mat dense_;
  std::optional<sparse::CompressedMatrix<Real>> entries_;  // A view of the next two members.
  std::vector<int> indices_;
  std::vector<double> values_;
  sparse::CompressedMatrix<Real> columns_;  // The same entries in CSC format.
};

}  // namespace regress::detail::quantile_regression
