#pragma once

#include <algorithm>
#include <array>
#include <cmath>

#include "regress/core/allocation.hpp"
#include "regress/data/dataset.hpp"
#include "regress/solvers/irls/loss_kernel.hpp"

namespace regress::detail::irls {

/// The origin and the unit of each column, which make a fit independent of the columns' offsets and scales.
struct ColumnFrame {
  Vec shifts = {};  ///< Subtracted from the columns. All are 0 without an intercept.
  /// The largest magnitude of each shifted column, then 1 for the intercept. It may come from a sample of the
  /// rows, but is 0 only for a column of zeros.
  Vec ranges = {};
};

/// The matrix Z = [X - shifts, 1] of the linear predictor. A "point" has one coefficient per column of Z; the
/// last is 0 without an intercept. It must not outlive X.
template <class Real = double>
class Design {
 public:
  /// Receives `rows`, the index of a point, those rows of Z times the point, and `LossTotal` accumulators. It
  /// may overwrite the values, and is called from many threads.
  using RowVisitor = FunctionRef<void(Range, Index, double*, double*)>;

  Design(const Design&) = delete;
  Design& operator=(const Design&) = delete;
  virtual ~Design() = default;

  /// Calls `visit` on all rows for each column of `points`. Each column of the result holds the product of
  /// the shifted X' with the values that `visit` left, if `is_transpose_needed`, and then its accumulators.
  virtual Mat visit_products(const Mat& points, bool is_transpose_needed, RowVisitor visit) const = 0;

  /// Z `points`.
  Mat multiply(const Matrix<Real>& points) const {
    Matrix<Real> products = make_uninitialized(X.rows(), points.cols());
    visit_products(points, false, [&](Range rows, Index k, double* values, double* /*totals*/) {
      std::copy_n(values, rows.size, column(products, k) + rows.first);
    });
    return products;
  }

  Vec multiply_point(const Vector<Real>& point) const {
    return make_copy<Vec>(view(multiply(make_copy(view(point)))));
  }

  /// The intercept of the unshifted X at `point`.
  Real get_intercept(const Vector<Real>& point) const {
    DoubleDouble intercept{point[X.cols()]};
    for (Index j = 0; j < X.cols(); ++j)
      intercept = intercept - DoubleDouble{frame.shifts[j]} * DoubleDouble{point[j]};
    return intercept.high;
  }

  /// The inverse of `get_intercept`.
  Vec make_point(const Real* coef, Real intercept) const {
    Vector<Real> point = make_zeros(X.cols() + 1);
    std::copy_n(coef, X.cols(), point.data());
    if (fit_intercept) point[X.cols()] = intercept - get_intercept(point);
    return point;
  }

  const ErrorContext context;
  const RowSource& X;
  const bool fit_intercept;
  ColumnFrame frame;

 protected:
  Design(ErrorContext error_context, const RowSource& source, bool has_intercept)
      : context(error_context),
        X(source),
        fit_intercept(has_intercept),
        frame{make_zeros(source.cols()), make_zeros(source.cols() + 1)} {
    frame.ranges[X.cols()] = 1;
  }
};

/// The median of each column over a few evenly spaced rows of positive weight. Unlike a mean it ignores
/// outliers, and it makes a constant column exactly 0.
template <class Real = double>
Vec estimate_medians(const RowSource& X, Weights weights) {
  constexpr Index max_count = 15;
  Matrix<Real> values(max_count, X.cols());
  Index count = 0;
  Scratch scratch;
  for (Index k = 0, row = 0; k < max_count; ++k, ++row) {
    row = std::max(row, k * X.rows() / max_count);
    while (row < X.rows() && weights[row] == 0) ++row;
    if (row >= X.rows()) break;
    scratch.release();
    copy_tile(writable(values, {count++, 1}, {0, X.cols()}), X.tile({row, 1}, scratch));
  }
  Vector<Real> medians(X.cols());
  for (Index j = 0; j < X.cols(); ++j) {
    double* const first = column(values, j);
    const bool is_ordered = all_finite(first, count);  // The first pass reports any other value.
    if (is_ordered) std::nth_element(first, first + count / 2, first + count);
    medians[j] = is_ordered ? first[count / 2] : 0;
  }
  return medians;
}

}  // namespace regress::detail::irls
