#pragma once

#include <limits>
#include <utility>

#include "regress/core/allocation.hpp"
#include "regress/numeric/pivoted_qr.hpp"
#include "regress/solvers/least_squares/basis.hpp"
#include "regress/solvers/residuals.hpp"
#include "regress/statistics/centered_columns.hpp"

namespace regress::detail {

/// Minimum-norm least squares, or ridge, for wide data whose rows are nearly dependent or whose columns
/// differ greatly in scale. It solves b = Z'a and Z b + alpha a = y through a column-pivoted QR factorization
/// (Businger and Golub 1965) of a copy of the centered Z, in O(n^2 p), and refines both equations in
/// double-double until the relative step is below 1e-9 or stops decreasing.
template <class Real = double>
class GradedLeastSquares {
 public:
  GradedLeastSquares(const Dataset& data, bool centered, double alpha)
      : X_(data.X, compute_scale_factors(compute_max_magnitudes(data.X, data.weights)), data.weights),
        weights_(data.X.rows()),
        column_scales_(data.X.cols()),
        centered_(centered) {
    double max_weight = 0;
    for (Index i = 0; i < X_.rows(); ++i) max_weight = std::max(max_weight, data.weights[i]);
    sqrt_weight_scale_ = compute_scale_factor(std::sqrt(max_weight));
    sqrt_alpha_ = std::sqrt(alpha) * sqrt_weight_scale_;
    for (Index i = 0; i < X_.rows(); ++i) {
      weights_[i] = data.weights[i] * sqrt_weight_scale_ * sqrt_weight_scale_;
      total_weight_ += weights_[i];
    }
    for (Index j = 0; j < X_.cols(); ++j) column_scales_[j] = 1 / factors()[j];
    factorize();
  }

  Index rank() const { return qr_.rank(); }
  const PreciseVec& mean() const { return mean_; }

  /// The largest ratio of the rank tolerance of a column to its norm.
  double truncation_error() const { return truncation_error_; }

  /// The scale factors of the features, which apply to `mean` and to the result of `solve`.
  const Vec& factors() const { return X_.factors(); }

  /// Orthonormal columns that span those of the centered, weighted X.
  Mat copy_range_basis() const { return make_copy(view_cols(qr_.Q, {0, rank()})); }

  Mat inverse_factor() const {
    Mat factor = make_copy(view(T_));
    for (Index j = 0; j < rank(); ++j) {
      for (Index k = 0; k < rank(); ++k) factor(k, j) *= sqrt_weight_scale_ * row_scales_[k];
    }
    return factor;
  }

  /// The coefficients of the scaled features. The magnitude of `y` must be near 1.
  PreciseVec solve(const double* y) const {
    Iterate iterate{make_zeros<PreciseVec>(X_.cols()), make_zeros<PreciseVec>(X_.rows())};
    double previous_step_norm = std::numeric_limits<double>::max();
    for (int k = 0; k < 8 && rank() > 0; ++k) {
      Vec dual_residual = k == 0 ? make_zeros(X_.cols()) : compute_dual_residual(iterate);
      const auto [coef_step, dual_step] = compute_step(iterate, std::move(dual_residual),
                                                       project_onto_q(compute_residuals(iterate, y), k > 0));
      const double step_norm = compute_max_norm(coef_step);
      if (k > 0 && (!all_finite(coef_step.data(), coef_step.size()) || step_norm > previous_step_norm / 2))
        break;
      add_precisely(iterate.coef, coef_step);
      add_precisely(iterate.dual, dual_step);
      if (step_norm <= 1e-9 * compute_max_norm(iterate.coef)) break;  // Convergence is quadratic.
      previous_step_norm = step_norm;
    }
    return std::move(iterate.coef);
  }

 private:
  struct Iterate {
    PreciseVec coef;
    PreciseVec dual;  ///< a, for the unweighted rows, times `dual_scale_`.
  };

  template <class Values>
  static double compute_max_norm(const Values& values) {
    return find_max_magnitude(values.data(), values.rows());
  }

  void factorize() {
    CenteredMatrix Z = make_centered_matrix(X_, {weights_.data()}, centered_);
    mean_ = std::move(Z.mean);
    Vec norms(X_.cols());
    Vec tolerances(X_.cols());
    for (Index j = 0; j < X_.cols(); ++j) {
      norms[j] = compute_norm(column(Z.values, j), X_.rows());
      const Rounding rounding = sqrt_alpha_ > 0 ? X_.rounding(j).ignore_redundancy() : X_.rounding(j);
      tolerances[j] = compute_rank_tolerance(rounding, norms[j], mean_(j, 0), total_weight_);
    }
    qr_ = PivotedQr<Real>(std::move(Z.values), column_scales_, std::move(tolerances),
                          X_.rows() - (centered_ ? 1 : 0));
    for (Index j = 0; j < X_.cols(); ++j) {
      if (norms[j] > 0) truncation_error_ = std::max(truncation_error_, qr_.get_tolerance(j) / norms[j]);
    }

    // V = diag(row_scales_) R, in the original units, has rows of norm about 1.
    row_scales_.resize(rank());
    for (Index k = 0; k < rank(); ++k) {
      const double diagonal = qr_.R(k, pivot(k)) * column_scales_[pivot(k)];
      row_scales_[k] = 1 / std::hypot(diagonal, sqrt_alpha_);
      if (dominant_pivot_count_ == k && diagonal > sqrt_alpha_) ++dominant_pivot_count_;
    }
    Vt_ = make_uninitialized(X_.cols(), rank());
    for_each_column_group([&](Range cols, Scratch&) {
      for (Index k = 0; k < rank(); ++k) {
        for (Index j = cols.first; j < cols.end(); ++j)
          Vt_(j, k) = qr_.R(k, j) * column_scales_[j] * row_scales_[k];
      }
    });
    Mat gram = compute_row_gram({}, TileSource(view(Vt_)));
    for (Index k = 0; k < rank(); ++k) gram(k, k) += std::pow(sqrt_alpha_ * row_scales_[k], 2);
    T_ = inverse_cholesky(view(gram), 1 / machine_epsilon).T;
    dual_scale_ = rank() > 0 ? compute_scale_factor(compute_max_norm(row_scales_)) : 1;
  }

  /// Calls `visit` on groups that cover the columns, from many threads.
  void for_each_column_group(FunctionRef<void(Range, Scratch&)> visit) const {
    constexpr Index width = 64;
    const Range all{0, X_.cols()};
    const bool threaded = should_parallelize(static_cast<double>(X_.rows() * X_.cols()));
    parallel_for_with<Scratch>(all.chunk_count(width), threaded, [&](Index g, Scratch& scratch) {
      scratch.release();
      visit(all.chunk(g, width), scratch);
    });
  }

  /// alpha, as a factor of `Iterate::dual`.
  double penalty() const { return sqrt_alpha_ / dual_scale_ * sqrt_alpha_; }
  Index pivot(Index k) const { return qr_.pivots.data()[k]; }

  /// Subtracts the weighted mean.
  void center(PreciseVec& values) const {
    for (int pass = 0; centered_ && pass < 2; ++pass) {
      DoubleDouble sum;
      for (Index i = 0; i < values.rows(); ++i) sum = sum + get_entry(values, i) * DoubleDouble{weights_[i]};
      const DoubleDouble mean{sum.high / total_weight_};
      for (Index i = 0; i < values.rows(); ++i) set_entry(values, i, get_entry(values, i) - mean);
    }
  }

  /// y - Z b - alpha a.
  PreciseVec compute_residuals(const Iterate& iterate, const double* y) const {
    PreciseVec r = make_zeros<PreciseVec>(X_.rows());
    add_multiple(r.data(), -1, y, X_.rows());
    Scratch scratch;
    for_each_chunk({0, X_.cols()}, choose_tile_rows(X_.rows()), scratch, [&](Range cols, Scratch&) {
      add_precise_product(writable(r), X_.block({0, X_.rows()}, cols, scratch),
                          view(iterate.coef, cols, {0, 2}));
    });
    for (Index i = 0; i < r.rows(); ++i)
      set_entry(r, i, -(get_entry(r, i) + DoubleDouble{penalty()} * get_entry(iterate.dual, i)));
    center(r);
    return r;
  }

  /// Z' times centered values of the unweighted rows.
  PreciseVec multiply_by_transpose(const PreciseVec& values) const {
    PreciseVec weighted(X_.rows(), 2);
    for (Index i = 0; i < X_.rows(); ++i)
      set_entry(weighted, i, get_entry(values, i) * DoubleDouble{weights_[i]});
    PreciseVec products = make_zeros<PreciseVec>(X_.cols());
    for_each_column_group([&](Range cols, Scratch& scratch) {
      add_precise_product(writable(products, cols, {0, 2}), X_.block({0, X_.rows()}, cols, scratch),
                          view(weighted), Side::transposed);
    });
    for (Index j = 0; j < X_.cols(); ++j) set_entry(products, j, get_entry(products, j));
    return products;
  }

  /// Q'r. With dependent rows, r has a large component outside the range of Q, which the rounding errors of Q
  /// would leak into a refinement step.
  Vec project_onto_q(PreciseVec r, bool is_refining) const {
    if (is_refining && rank() < qr_.Q.cols()) return qr_.coordinates(multiply_by_transpose(r).data(), rank());
    for (Index i = 0; i < r.rows(); ++i) r(i, 0) *= std::sqrt(weights_[i]);
    Vec coordinates(rank());
    for (Index k = 0; k < rank(); ++k) coordinates[k] = dot(column(qr_.Q, k), r.data(), r.rows());
    return coordinates;
  }

  /// b - Z'a, in the units of Z' `iterate.dual`. In the original units it could overflow for a large column.
  Vec compute_dual_residual(Iterate& iterate) const {
    center(iterate.dual);
    const PreciseVec products = multiply_by_transpose(iterate.dual);
    Vec dual_residual(X_.cols());
    for (Index j = 0; j < X_.cols(); ++j) {
      const int exponent = std::ilogb(dual_scale_) + 2 * std::ilogb(factors()[j]);
      const DoubleDouble coef{std::ldexp(iterate.coef(j, 0), exponent),
                              std::ldexp(iterate.coef(j, 1), exponent)};
      dual_residual[j] = (coef - get_entry(products, j)).high;
    }
    return dual_residual;
  }

  /// The corrections of b and a for `dual_residual` and for `residuals`, which are coordinates in Q.
  std::pair<Vec, Vec> compute_step(const Iterate& iterate, Vec dual_residual, const Vec& residuals) const {
    // The residual of a dominant pivot is far larger than its coefficient, so only a is corrected for it.
    const Vec shift = qr_.coordinates(dual_residual.data(), dominant_pivot_count_);
    // The same holds for a column so large that double-double cannot resolve its residual.
    const double rounding_error =
        machine_epsilon * machine_epsilon * compute_max_norm(iterate.dual) / dual_scale_;
    const double tolerance = 1e-13 * compute_max_norm(iterate.coef);
    for (Index j = 0; j < dual_residual.size(); ++j) {
      const double remainder = dot(column(qr_.R, j), shift.data(), dominant_pivot_count_) - dual_residual[j];
      dual_residual[j] = rounding_error * column_scales_[j] * column_scales_[j] >= tolerance
                             ? 0
                             : remainder * (column_scales_[j] / dual_scale_);
    }
    for (Index k = 0; k < dominant_pivot_count_; ++k) dual_residual[pivot(k)] = 0;
    Vec right_side(rank());
    for (Index k = 0; k < rank(); ++k) {
      right_side[k] = row_scales_[k] * (residuals[k] - penalty() * shift[k]) -
                      dot(column(Vt_, k), dual_residual.data(), dual_residual.size());
    }
    const Vec t = apply_gram_inverse(T_, right_side);
    Vec dual = make_zeros(X_.rows());
    for (Index k = 0; k < rank(); ++k) {
      add_multiple(dual.data(), t[k] * (dual_scale_ * row_scales_[k]) + shift[k], column(qr_.Q, k),
                   dual.size());
      add_multiple(dual_residual.data(), t[k], column(Vt_, k), dual_residual.size());
    }
    for (Index i = 0; i < dual.size(); ++i) dual[i] = weights_[i] > 0 ? dual[i] / std::sqrt(weights_[i]) : 0;
    for (Index j = 0; j < dual_residual.size(); ++j) dual_residual[j] *= column_scales_[j];
    return {std::move(dual_residual), std::move(dual)};
  }

  ScaledSource<Real> X_;
  Vec weights_;        // Scaled, with alpha, to be near 1.
  Vec column_scales_;  // The reciprocals of `factors()`.
  bool centered_;
  double total_weight_ = 0;
  double sqrt_alpha_ = 0;
  double sqrt_weight_scale_ = 1;
  PreciseVec mean_;
  PivotedQr<Real> qr_;
  double truncation_error_ = 0;
  Vec row_scales_;
  Index dominant_pivot_count_ = 0;  // The leading pivots that exceed sqrt(alpha).
  double dual_scale_ = 1;
  Mat Vt_;
  Mat T_;
};

}  // namespace regress::detail
