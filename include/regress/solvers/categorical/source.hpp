#pragma once

#include <memory>
#include <mutex>
#include <optional>
#include <utility>
#include <vector>

#include "regress/data/categorical.hpp"
#include "regress/data/stored_source.hpp"
#include "regress/data/subset.hpp"
#include "regress/solvers/categorical/compress.hpp"
#include "regress/solvers/categorical/leave_one_out.hpp"
#include "regress/solvers/sparse/source.hpp"

namespace regress::detail {
namespace categorical {

/// The row source of one-hot and dense columns. An operation that has no use for the codes runs on a sparse
/// copy, which is made on first use.
template <class Real = double>
class Source final : public SparseSource {
 public:
  Source(ColumnBlocks blocks, NamesProvider get_names)
      : SparseSource(blocks.row_count, blocks.count_columns()),
        X_(std::move(blocks)),
        get_names_(std::move(get_names)) {}

  const ColumnBlocks* blocks() const override { return &X_; }
  const sparse::CompressedMatrix<Real>& get_entries() const override {
    return get_compressed().get_entries();
  }
  Names names() const override { return get_names_ ? get_names_() : Names{}; }

  Rounding rounding(Index col) const override {
    const Range dense = X_.find_dense_range({col, 1});
    return dense.size > 0 ? X_.dense->rounding(dense.first) : Rounding{};
  }

  ConstTile block(Range rows, Range cols, Scratch& scratch) const override {
    Tile out = scratch.take(rows.size, cols.size);
    set_zero(out);
    if (const Range dense = X_.find_dense_range(cols); dense.size > 0) {
      const ConstTile values = X_.dense->block(rows, dense, scratch);
      for (Index j = 0; j < dense.size; ++j)
        std::copy_n(column(values, j), rows.size,
                    column(out, get_dense_column(dense.first + j) - cols.first));
    }
    for (const Factor& factor : X_.factors) {
      const Index shift = factor.first_column - cols.first;
      if (shift >= cols.size || shift + factor.level_count <= 0) continue;
      for (Index i = 0; i < rows.size; ++i) {
        const Index code = factor.codes[rows.first + i];
        if (code != Factor::no_level && shift + code >= 0 && shift + code < cols.size)
          out.coeffRef(i, shift + code) = 1;
      }
    }
    return view(out);
  }

  Index find_first_non_finite_row() const override {
    Index first = rows();
    if (!X_.dense) return first;
    for_each_tile(*X_.dense, [&](Range tile_rows, const ConstTile& tile) {
      const Index i = first == rows() ? find_first_non_finite(tile).first : tile_rows.size;
      if (i < tile_rows.size) first = tile_rows.first + i;
    });
    return first;
  }

  bool find_moments(const Dataset& data, bool centered, CrossMoments& out) const override {
    const auto entries_per_row = static_cast<double>(X_.count_dense_columns() + std::ssize(X_.factors));
    return entries_per_row <= sparse::max_moments_density * static_cast<double>(cols()) &&
           get_compressed().find_moments(data, centered, out);
  }

  void add_product(const ConstTile& coefs, Tile out) const override {
    Matrix<Real> dense_coefs(X_.count_dense_columns(), coefs.cols());
    for (Index k = 0; k < coefs.cols(); ++k) {
      for (Index j = 0; j < dense_coefs.rows(); ++j) dense_coefs(j, k) = coefs(get_dense_column(j), k);
    }
    const auto add_rows = [&](Range rows, Scratch& scratch) {
      Tile part = writable(out, rows, {0, out.cols()});
      if (X_.dense) multiply(part, X_.dense->tile(rows, scratch), view(dense_coefs), Update::add);
      for (const Factor& factor : X_.factors) {
        for (Index k = 0; k < part.cols(); ++k)
          factor.add_coefficients(rows, column(coefs, k), column(part, k));
      }
    };
    const Index cost = (dense_coefs.rows() + std::ssize(X_.factors)) * coefs.cols();
    parallel_tiles(*this, static_cast<double>(cost), add_rows, choose_tile_rows(dense_coefs.rows()));
  }

  std::vector<MeanVariance> compute_mean_variances(ErrorContext context, Weights weights) const override {
    require_finite(context, "X", *this);
    return get_compressed().compute_mean_variances(context, weights);
  }

  std::unique_ptr<const SparseSource> take_rows(const RowSet& subset) const override {
    ColumnBlocks taken{.row_count = subset.size(), .dense_columns = X_.dense_columns};
    for (const Factor& factor : X_.factors) {
      const Factor& copy = taken.factors.emplace_back(
          Factor::allocate(subset.size(), factor.level_count, factor.first_column));
      subset.for_each([&](Index position, Index row) { copy.codes[position] = factor.codes[row]; });
    }
    if (X_.dense) {
      taken.dense = std::make_shared<StoredSource>(
          materialize_unchecked<Matrix<Real>>(RowSubset(*X_.dense, subset)), get_roundings(*X_.dense));
    }
    return std::make_unique<Source>(std::move(taken), get_names_);
  }

  std::unique_ptr<const SparseSource> divide_columns(const Vector<Real>& divisors) const override {
    return get_compressed().divide_columns(divisors);
  }

  std::unique_ptr<SparseBackend> make_backend(const Dataset& data, bool centered,
                                              double min_norm) const override {
    return get_compressed().make_backend(data, centered, min_norm);
  }

  bool solve_by_elimination(const Problem& problem, Solution& out) const override {
    std::optional<Solution> solution = LeastSquares<Real>(problem, X_).solve();
    if (solution) out = std::move(*solution);
    return solution.has_value();
  }

  bool find_leave_one_out_residuals(const Problem& problem, Vector<Real>& out) const override {
    std::optional<Vector<Real>> residuals = compute_leave_one_out_residuals<Real>(problem, X_);
    if (residuals) out = std::move(*residuals);
    return residuals.has_value();
  }

 private:
  Index get_dense_column(Index j) const { return IndexSpan(X_.dense_columns)[j]; }

  const SparseSource& get_compressed() const {
    const std::scoped_lock lock(mutex_);
    if (!compressed_) compressed_.emplace(compress<Real>(X_), Rounding{});
    return *compressed_;
  }

  ColumnBlocks X_;
  NamesProvider get_names_;
  mutable std::mutex mutex_;
  mutable std::optional<sparse::CompressedSource<Real>> compressed_;
};

}  // namespace categorical

/// The row source of `blocks`, which must have a factor.
template <class Real = double>
std::unique_ptr<const SparseSource> make_categorical_source(ColumnBlocks blocks,
                                                            NamesProvider get_names = {}) {
  return std::make_unique<categorical::Source<Real>>(std::move(blocks), std::move(get_names));
}

#ifdef REGRESS_COMPILED
extern template std::unique_ptr<const SparseSource> make_categorical_source(ColumnBlocks, NamesProvider);
#endif

}  // namespace regress::detail
