#pragma once

#include <algorithm>
#include <cmath>
#include <optional>

#include "regress/data/sparse/compressed_matrix.hpp"
#include "regress/data/sparse_source.hpp"
#include "regress/data/tile_loops.hpp"
#include "regress/numeric/products.hpp"
#include "regress/statistics/centering.hpp"

namespace regress::detail::robust {

/// The matrix Z = [X - shift, 1], whose last column is that of the intercept. Each shift is a typical value
/// of its column, so products with Z lose no digits to an offset. There is no shift without an intercept, or
/// in a sparse column with implicit zeros. A dense X is read in place, and must outlive this object.
template <class Real = double>
class ShiftedFeatures {
 public:
  using Entries = sparse::CompressedMatrix<Real>;

  ShiftedFeatures(ErrorContext context, const RowSource& X, bool fit_intercept)
      : X_(X), shifts_(make_zeros<Mat>(X.cols(), 2)) {
    if (fit_intercept) select_shifts(context);
    const SparseSource* const stored = X.sparse();
    if (stored == nullptr) return;
    require_finite(context, "X", X);
    const Entries& entries = stored->get_entries();
    const Vec counts = entries.count_column_entries();
    for (Index j = 0; j < X.cols(); ++j) {
      if (counts[j] < static_cast<double>(X.rows())) shifts_(j, 0) = 0;
    }
    entries_ = entries.transform([&](Index, Index j, double x) { return x - get_shift(j); });
    if (!entries_->is_row_major) entries_ = entries_->switch_storage_order();
  }

  const RowSource& source() const { return X_; }
  Index row_count() const { return X_.rows(); }
  Index feature_count() const { return X_.cols(); }
  double get_shift(Index feature) const { return shifts_(feature, 0); }

  /// X - shift in CSR format, if X is sparse.
  const std::optional<Entries>& entries() const { return entries_; }

  /// out = `rows` of `source` - shift, where `source` is X or a subset of its rows.
  void copy_tile(Tile out, const RowSource& source, Range rows, Scratch& scratch) const {
    Centering<Real>({}, rows.size, scratch)
        .subtract_mean(view(shifts_), out, read_stored_tile(source, rows, scratch));
  }

  /// The same, in `scratch`.
  Tile read_tile(const RowSource& source, Range rows, Scratch& scratch) const {
    const Tile tile = scratch.take(rows.size, feature_count());
    copy_tile(tile, source, rows, scratch);
    return tile;
  }

  /// out = Z coefs.
  void multiply(const ConstTile& coefs, Tile out) const {
    const Index p = feature_count();
    const auto multiply_rows = [&](Range rows, Scratch& scratch) {
      Tile part = writable(out, rows, {0, out.cols()});
      const ConstTile tile = view(entries_ ? part : read_tile(X_, rows, scratch));
      for (Index k = 0; k < out.cols(); ++k) {
        std::fill_n(column(part, k), rows.size, coefs(p, k));
        if (!entries_) {
          detail::multiply(writable_cols(part, {k, 1}), tile, view(coefs, {0, p}, {k, 1}), Update::add);
          continue;
        }
        for (Index i = 0; i < rows.size; ++i)
          part(i, k) += entries_->inner_vector(rows.first + i).dot(column(coefs, k));
      }
    };
    parallel_tiles(X_, get_row_cost(), multiply_rows);
  }

  /// Z'u.
  Vec multiply_transposed(const double* u) const {
    Vec sums = entries_ ? entries_->multiply_transposed(u) : sum_tiles([&](Vec& sum, Range rows, Tile tile) {
      add_cross_product(writable(sum), view(tile), view_rows(u, rows));
    });
    sums.conservativeResize(feature_count() + 1);
    sums[feature_count()] = Vector<Real>::Map(u, row_count()).sum();
    return sums;
  }

  /// sum_i w_i |z_ij| for each feature j. It is not finite if a value is not.
  Vec compute_column_norms(const double* weights) const {
    if (entries_)
      return entries_->sum_columns([weights](Index i, Index, double x) { return weights[i] * std::abs(x); });
    return sum_tiles([&](Vec& sum, Range rows, Tile tile) {
      add_cross_product(writable(sum), replace_by_magnitudes(tile), view_rows(weights, rows));
    });
  }

  /// 1 + sum_j |z_ij| factors_j over the features, for each row i.
  Vec compute_row_norms(const Vec& factors) const {
    Vec norms = make_uninitialized<Vec>(row_count());
    parallel_tiles(X_, get_row_cost(), [&](Range rows, Scratch& scratch) {
      std::fill_n(&norms[rows.first], rows.size, 1.0);
      if (!entries_) {
        return detail::multiply(writable(norms, rows, {0, 1}),
                                replace_by_magnitudes(read_tile(X_, rows, scratch)),
                                view(factors, {0, feature_count()}, {0, 1}), Update::add);
      }
      for (Index i = rows.first; i < rows.end(); ++i)
        norms[i] +=
            entries_->inner_vector(i).sum([&](Index j, double x) { return std::abs(x) * factors[j]; });
    });
    return norms;
  }

 private:
  /// The medians of a few evenly spaced rows.
  void select_shifts(ErrorContext context) {
    const Index count = std::min<Index>(row_count(), 9);
    Mat sample(count, feature_count());
    Scratch scratch;
    for (Index k = 0; k < count; ++k) {
      scratch.release();
      const ConstTile row = X_.tile({k * row_count() / count, 1}, scratch);
      for (Index j = 0; j < feature_count(); ++j) sample(k, j) = row(0, j);
    }
    if (!all_finite(sample.data(), sample.size())) require_finite(context, "X", X_);
    for (Index j = 0; j < feature_count(); ++j) {
      double* const values = column(sample, j);
      std::nth_element(values, values + count / 2, values + count);
      shifts_(j, 0) = values[count / 2];
    }
  }

  double get_row_cost() const {
    return static_cast<double>(entries_ ? entries_->size() / row_count() + 1 : feature_count());
  }

  /// Reduces the tiles of a dense X to one sum per feature.
  Vec sum_tiles(FunctionRef<void(Vec&, Range, Tile)> add) const {
    return reduce_tiles(
        X_, get_row_cost(), make_zeros(feature_count()),
        [&](Vec& sum, Range rows, Scratch& scratch) { add(sum, rows, read_tile(X_, rows, scratch)); },
        [](Vec& total, const Vec& part) { add_multiple(total.data(), 1, part.data(), part.size()); });
  }

  static ConstTile view_rows(const double* values, Range rows) {
    return {values + rows.first, rows.size, 1, Eigen::OuterStride<>(rows.size)};
  }

  static ConstTile replace_by_magnitudes(Tile tile) {
    for (Index j = 0; j < tile.cols(); ++j) {
      auto values = Vector<Real>::Map(column(tile, j), tile.rows());
      values = values.cwiseAbs();
    }
    return view(tile);
  }

  const RowSource& X_;
  Mat shifts_;  // In double-double, with low parts of 0.
  std::optional<Entries> entries_;
};

}  // namespace regress::detail::robust
