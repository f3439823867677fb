#pragma once

#include <algorithm>
#include <array>
#include <bit>
#include <optional>
#include <span>

#include "regress/solvers/design/sparse_coefficients.hpp"
#include "regress/statistics/centered_columns.hpp"

namespace regress::detail {

/// Products with the centered, weighted columns Z of dense data. A subset of the columns is cached; the
/// others are read from the source on each use.
template <class Real = double>
class ColumnCache {
 public:
  ColumnCache(const RowSource& X, Weights weights, bool centered)
      : row_count_(X.rows()), source_(X, weights, centered), slots_(static_cast<std::size_t>(X.cols()), -1) {}

  /// Replaces the cached columns.
  void load(std::span<const Index> columns) {
    Scratch& buffer = buffers_[buffer_index_ ^= 1];
    buffer.release();
    // Spare capacity avoids an allocation, and its page faults, on each call for a slowly growing set.
    const auto capacity = static_cast<Index>(std::bit_ceil(columns.size()));
    Tile values = writable_cols(buffer.take(row_count_, capacity), {0, std::ssize(columns)});
    for_each_column(columns,
                    [&](Index k, const double* z) { std::copy_n(z, row_count_, column(values, k)); });
    for (const Index j : columns_) slots_.data()[j] = -1;
    columns_.assign(columns.begin(), columns.end());
    for (Index k = 0; k < values.cols(); ++k) slots_.data()[columns.data()[k]] = k;
    values_.emplace(view(values));
  }

  const Indices& cached_columns() const { return columns_; }
  const ConstTile& cached_values() const { return *values_; }

  /// Column `j`, which must be cached.
  const double* operator[](Index j) const { return column(*values_, slots_.data()[j]); }

  /// Z_columns' v.
  Vector<Real> multiply_transposed(std::span<const Index> columns, const Vector<Real>& v) const {
    Vector<Real> products(std::ssize(columns));
    for_each_column(columns, [&](Index k, const double* z) { products[k] = dot(z, v.data(), row_count_); });
    return products;
  }

  /// y - Z coef.
  Vector<Real> compute_residual(const Vector<Real>& y, const SparseCoefficients& coef) const {
    constexpr Index chunk_size = 256;
    const Range all{0, coef.size()};
    const auto subtract_chunk = [&](Index chunk_index, Scratch& scratch) {
      Vector<Real> sum = chunk_index > 0 ? make_zeros(row_count_) : make_copy<Vector<Real>>(view(y));
      const Range chunk = all.chunk(chunk_index, chunk_size);
      for (Index k = chunk.first; k < chunk.end(); ++k)
        add_multiple(sum.data(), -coef.value(k), read_column(coef.column(k), scratch), row_count_);
      return sum;
    };
    return parallel_reduce(std::max<Index>(all.chunk_count(chunk_size), 1), is_large(all.size),
                           subtract_chunk, [](Vector<Real>& total, const Vector<Real>& part) {
                             add_multiple(total.data(), 1, part.data(), part.size());
                           });
  }

 private:
  bool is_large(Index column_count) const {
    return should_parallelize(static_cast<double>(row_count_ * column_count) / 4);
  }

  REGRESS_NOINLINE const double* read_column(Index j, Scratch& scratch) const {
    if (slots_.data()[j] >= 0) return (*this)[j];
    scratch.release();
    const Tile z = scratch.take(row_count_, 1);
    source_.read({j, 1}, z, scratch.take(1, 2), scratch);
    return z.data();
  }

  /// Calls `visit(k, values)` for the `k`th of `columns`, in parallel.
  void for_each_column(std::span<const Index> columns, FunctionRef<void(Index, const double*)> visit) const {
    constexpr Index chunk_size = 32;
    const Range all{0, std::ssize(columns)};
    parallel_for_with<Scratch>(all.chunk_count(chunk_size), is_large(all.size),
                               [&](Index chunk_index, Scratch& scratch) {
                                 const Range chunk = all.chunk(chunk_index, chunk_size);
                                 for (Index k = chunk.first; k < chunk.end(); ++k)
                                   visit(k, read_column(columns.data()[k], scratch));
                               });
  }

  Index row_count_;
  CenteredColumns<> source_;
  Indices columns_;
  Indices slots_;  // The index of each feature in `columns_`, or -1.
  std::optional<ConstTile> values_;
  std::array<Scratch, 2> buffers_;  // `load` copies from one to the other.
  std::size_t buffer_index_ = 0;
};

}  // namespace regress::detail
