#pragma once

#include <algorithm>
#include <utility>

#include "regress/core/allocation.hpp"
#include "regress/core/signed_index.hpp"
#include "regress/numeric/inverse_cholesky.hpp"

namespace regress::detail {

/// Z = Q R for a wide Z, by blocked Gram-Schmidt with column pivoting. Each pivot has, within a factor of 10,
/// the largest residual norm in the units of the data. So R is a diagonal matrix times a well-conditioned
/// one, for any column scales (Demmel et al. 1999).
template <class Real = double>
class PivotedQr {
 public:
  Mat Q;  ///< Its columns, and the rows of R, are zero from `rank()` on.
  Mat R;  ///< In the units of Z. Its columns `pivots` are upper triangular.
  Indices pivots;

  PivotedQr() = default;

  /// Column j of Z times `units[j]` is in the units of the data. A residual with a norm below `tolerances[j]`
  /// is treated as zero.
  PivotedQr(Mat Z, const Vec& units, Vec tolerances, Index max_rank)
      : Q(make_zeros<Mat>(Z.rows(), max_rank)),
        R(make_zeros<Mat>(max_rank, Z.cols())),
        residuals_(std::move(Z)),
        units_(make_copy<Vec>(view(units))),
        squared_tolerances_(std::move(tolerances)),
        norms_(residuals_.cols()) {
    for (Index j = 0; j < residuals_.cols(); ++j) {
      squared_tolerances_[j] *= squared_tolerances_[j];
      update_norm(j);
    }
    while (rank() < max_rank && factor_panel()) {
    }
    residuals_ = Mat();
  }

  Index rank() const { return std::ssize(pivots); }

  /// The norm below which the residual of column `j` was treated as zero.
  double get_tolerance(Index j) const { return std::sqrt(squared_tolerances_[j]); }

  /// The first `count` elements of Q'v, padded with zeros, given `products` = Z'v.
  Vec coordinates(const double* products, Index count) const {
    Vec x = make_zeros(rank());
    for (Index k = 0; k < count; ++k) {
      const Index pivot = IndexSpan(pivots)[k];
      x[k] = (products[pivot] - dot(column(R, pivot), x.data(), k)) / R(k, pivot);
    }
    return x;
  }

 private:
  static constexpr Index panel_width = 64;

  void update_norm(Index j) {
    const double squares = dot(column(residuals_, j), column(residuals_, j), residuals_.rows());
    norms_[j] = squares > squared_tolerances_[j] ? std::sqrt(squares) * units_[j] : 0;
    if (norms_[j] == 0) std::fill_n(column(residuals_, j), residuals_.rows(), 0);
  }

  /// Propagates the error of pivot `k` to column `j`, from which a multiple of it was subtracted.
  void propagate_error(Index j, Index k) {
    const Index pivot = IndexSpan(pivots)[k];
    const double multiplier = R(k, j) / R(k, pivot);
    squared_tolerances_[j] += multiplier * multiplier * squared_tolerances_[pivot];
  }

  /// Returns whether any pivot was found.
  bool factor_panel() {
    Indices panel = make_iota(residuals_.cols());
    const Index width = std::min(panel_width, residuals_.cols());
    sort_by_magnitude(panel, norms_.data(), width);
    panel.resize(static_cast<std::size_t>(width));
    const double min_pivot_norm = norms_[panel.back()] / 10;

    const Index first = rank();
    while (rank() < Q.cols()) {
      sort_by_magnitude(panel, norms_.data(), 1);
      const Index pivot = panel.front();
      if (norms_[pivot] == 0 || norms_[pivot] < min_pivot_norm) break;
      eliminate(pivot, panel);
    }
    if (rank() == first) return false;
    update_trailing_columns({first, rank() - first}, panel);
    return true;
  }

  void eliminate(Index pivot, const Indices& panel) {
    const Index k = rank();
    const Index n = Q.rows();
    double* const q = column(Q, k);
    std::swap_ranges(q, q + n, column(residuals_, pivot));
    // Reorthogonalization keeps Q orthogonal.
    for (Index i = 0; i < k; ++i) add_multiple(q, -dot(column(Q, i), q, n), column(Q, i), n);
    R(k, pivot) = compute_norm(q, n);
    for (Index i = 0; i < n; ++i) q[i] /= R(k, pivot);
    pivots.push_back(pivot);
    norms_[pivot] = 0;
    for (const Index j : panel) {
      if (norms_[j] == 0) continue;
      R(k, j) = dot(q, column(residuals_, j), n);
      add_multiple(column(residuals_, j), -R(k, j), q, n);
      propagate_error(j, k);
      update_norm(j);
    }
  }

  void update_trailing_columns(Range new_pivots, const Indices& panel) {
    const Range all{0, residuals_.cols()};
    const ConstTile basis = view_cols(Q, new_pivots);
    const double cost = static_cast<double>(residuals_.size() * new_pivots.size);
    parallel_for(all.chunk_count(panel_width), should_parallelize(cost), [&](Index g) {
      const Range cols = all.chunk(g, panel_width);
      const Tile residuals = writable_cols(residuals_, cols);
      Mat projections = make_zeros<Mat>(new_pivots.size, cols.size);
      add_cross_product(writable(projections), basis, view(residuals));
      multiply(residuals, basis, view(projections), Update::subtract);
      for (Index j = cols.first; j < cols.end(); ++j) {
        if (norms_[j] == 0 || std::ranges::contains(panel, j)) continue;
        std::copy_n(column(projections, j - cols.first), new_pivots.size, &R(new_pivots.first, j));
        for (Index k = new_pivots.first; k < new_pivots.end(); ++k) propagate_error(j, k);
        update_norm(j);
      }
    });
  }

  Mat residuals_;
  Vec units_;
  Vec squared_tolerances_;
  Vec norms_;  // The norm of each column of `residuals_`, in the units of the data.
};

}  // namespace regress::detail
