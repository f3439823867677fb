#pragma once

#include <cstddef>
#include <span>
#include <utility>
#include <vector>

#include "regress/statistics/samples.hpp"
#include "regress/svm/detail/kernel_function.hpp"

namespace regress::detail {

/// A multiple of one column of a kernel matrix.
struct KernelTerm {
  Index column = 0;
  double factor = 0;
  bool keep = false;  ///< Whether the column is likely to be needed again.
};

/// The kernel matrix K of some points. It is never held whole: columns are computed when they are needed,
/// and those worth keeping are cached.
template <class Real = double>
class KernelMatrix {
 public:
  KernelMatrix(const KernelFunction& kernel, KernelPoints points, double cache_bytes)
      : kernel_(kernel),
        points_(std::move(points)),
        cache_(static_cast<std::size_t>(size())),
        spare_bytes_(cache_bytes) {}

  Index size() const { return points_.size(); }

  /// The rows and columns `chosen`. It may use the part of the cache that this matrix leaves idle meanwhile.
  KernelMatrix submatrix(std::span<const Index> chosen) const {
    return {kernel_, take(chosen), spare_bytes_};
  }

  Matrix<Real> dense() const {
    Matrix<Real> K(size(), size());
    const Range all{0, size()};
    const KernelColumns columns = kernel_columns(kernel_, points_);
    parallel_for(all.chunk_count(kernel_block_cols), is_threaded(size()), [&](Index k) {
      const Range cols = all.chunk(k, kernel_block_cols);
      kernel_block(writable(K.middleCols(cols.first, cols.size)), kernel_, points_, all, columns, cols);
    });
    return K;
  }

  /// The square roots of the sizes of the diagonal entries.
  Vector<Real> lengths() const {
    Vector<Real> diagonal = points_.rows.col(points_.feature_count());
    if (kernel_.kind == Kernel::rbf) diagonal.setZero();
    kernel_.apply(diagonal.array());
    return diagonal.cwiseAbs().cwiseSqrt();
  }

  /// Adds the terms to `sums`.
  void add_columns(Vector<Real>& sums, const std::vector<KernelTerm>& terms) {
    std::vector<KernelTerm> fresh;
    std::vector<KernelTerm> cached;
    for (const KernelTerm& term : terms) (slot(term).size() > 0 ? cached : fresh).push_back(term);
    add_fresh(sums, fresh);
    add_cached(sums, cached);
  }

 private:
  void add_fresh(Vector<Real>& sums, std::span<const KernelTerm> terms) {
    Indices chosen;
    Vector<Real> factors(std::ssize(terms));
    for (const KernelTerm& term : terms) {
      factors[std::ssize(chosen)] = term.factor;
      chosen.push_back(term.column);
      if (term.keep) reserve(term);
    }
    const KernelColumns columns = kernel_columns(kernel_, take(chosen));
    if (kernel_.kind == Kernel::linear) {
      sums.noalias() += points_.coordinates() * (columns.factors * factors);
      return;
    }
    const Range all{0, size()};
    const auto add_rows = [&](Index k, Scratch& scratch) {
      const Range rows = all.chunk(k, kernel_block_rows);
      const auto keep = [&](const auto& block, Range cols) {
        for (Index j = 0; j < cols.size; ++j) {
          Vector<Real>& column = slot(terms.data()[cols.first + j]);
          if (column.size() > 0) column.segment(rows.first, rows.size) = block.col(j);
        }
      };
      add_kernel_sums(sums.data() + rows.first, kernel_, points_, rows, columns, factors, scratch, keep);
    };
    parallel_for_with<Scratch>(all.chunk_count(kernel_block_rows), is_threaded(columns.size()), add_rows);
  }

  void add_cached(Vector<Real>& sums, std::span<const KernelTerm> terms) {
    constexpr Index length = 2048;
    const Range all{0, size()};
    parallel_for(all.chunk_count(length), is_threaded(std::ssize(terms)), [&](Index k) {
      const Range rows = all.chunk(k, length);
      for (const KernelTerm& term : terms) {
        sums.segment(rows.first, rows.size) += term.factor * slot(term).segment(rows.first, rows.size);
      }
    });
    for (const KernelTerm& term : terms) {
      if (!term.keep) release(term);
    }
  }

  KernelPoints take(std::span<const Index> chosen) const {
    const Matrix<Real>& rows = points_.rows;
    Matrix<Real> taken(std::ssize(chosen), rows.cols());
    for (Index k = 0; const Index row : chosen) taken.row(k++) = rows.row(row);
    return {std::move(taken)};
  }

  bool is_threaded(Index columns) const { return should_parallelize(static_cast<double>(size() * columns)); }
  double column_bytes() const { return static_cast<double>(size()) * sizeof(double); }
  Vector<Real>& slot(const KernelTerm& term) { return cache_.data()[term.column]; }

  // A full cache admits nothing. The solver visits columns in cycles, where evicting the least recently used
  // would evict the one needed next.
  void reserve(const KernelTerm& term) {
    if (kernel_.kind == Kernel::linear || spare_bytes_ < column_bytes()) return;
    slot(term).resize(size());
    spare_bytes_ -= column_bytes();
  }

  void release(const KernelTerm& term) {
    slot(term).resize(0);
    spare_bytes_ += column_bytes();
  }

  KernelFunction kernel_;
  KernelPoints points_;
  std::vector<Vector<Real>> cache_;  ///< Empty where a column is not cached.
  double spare_bytes_;
};

}  // namespace regress::detail
