#pragma once

#include <algorithm>
#include <cmath>

#include "regress/solvers/design/shifted_matrix.hpp"

namespace regress::detail::sparse {

/// The columns with much larger norms than the median, or with an entry in most rows, by descending norm.
/// Their number is limited so that a dense copy takes memory of the order of the entries.
template <class Real = double>
Indices select_dominant_columns(const CompressedMatrix<Real>& A, const Vector<Real>& norms) {
  constexpr double norm_ratio = 30;
  constexpr Index max_column_count = 256;
  constexpr Index min_cell_budget = Index{1} << 24;
  Vector<Real> used_norms(norms.size());
  double* const end = std::copy_if(norms.data(), norms.data() + norms.size(), used_norms.data(),
                                   [](double norm) { return norm > 0; });
  if (end == used_norms.data()) return {};
  double* const median = used_norms.data() + (end - used_norms.data()) / 2;
  std::nth_element(used_norms.data(), median, end);
  const Vector<Real> entry_counts = A.count_column_entries();
  Indices columns;
  for (Index j = 0; j < A.cols; ++j) {
    const bool is_dense = 2 * entry_counts[j] > static_cast<double>(A.rows);
    if (norms[j] > 0 && (is_dense || norms[j] > norm_ratio * *median)) columns.push_back(j);
  }
  std::ranges::stable_sort(columns, [&](Index a, Index b) { return norms[a] > norms[b]; });
  const Index limit = std::min(max_column_count, std::max(min_cell_budget, 2 * A.size()) / A.rows);
  columns.resize(static_cast<std::size_t>(std::min(std::ssize(columns), limit)));
  return columns;
}

/// An orthogonal change of variables that makes some columns of Z nearly orthogonal to each other, by
/// one-sided Jacobi rotations (Hestenes 1958). It preserves the ridge penalty and the minimum-norm solution,
/// and turns each dependence among these columns into a column of zeros.
template <class Real = double>
class ColumnRotation {
 public:
  /// `Z` must be column-major. `tolerances` has the rank tolerance of each of the `columns`.
  ColumnRotation(const ShiftedMatrix<Real>& Z, const Vector<Real>& norms, Indices columns,
                 const Vector<Real>& tolerances, bool centered)
      : columns_(std::move(columns)),
        V_(Matrix<Real>::Identity(std::ssize(columns_), std::ssize(columns_))),
        norms_(norms) {
    Matrix<Real> values = Z.copy_dense_columns(columns_);
    constexpr int max_sweeps = 30;
    for (int sweep = 0; sweep < max_sweeps && run_sweep(values, tolerances); ++sweep) is_identity_ = false;
    if (is_identity_) return;
    // Cancellation magnifies the rounding error of the means, which the products with Z assume to be 0.
    for (Index k = 0; centered && k < values.cols(); ++k)
      values.col(k) -= Z.sqrt_weights.dot(values.col(k)) / Z.weight * Z.sqrt_weights;
    Z_ = {Z.A, Z.sqrt_weights, Z.shift, Z.weight};
    Z_.replace_columns(columns_, values);
  }

  /// Whether the columns were nearly orthogonal already. `matrix()` is then empty.
  bool is_identity() const { return is_identity_; }

  const ShiftedMatrix<Real>& matrix() const { return Z_; }

  /// The norms of the rotated columns; 0 for an unused one.
  const Vector<Real>& norms() const { return norms_; }

  Vector<Real> rotate_coefficients(Vector<Real> coef) const {
    coef(columns_) = Vector<Real>(V_.transpose() * Vector<Real>(coef(columns_)));
    return (norms_.array() > 0).select(coef, 0);
  }

  Vector<Real> restore_coefficients(Vector<Real> coef) const {
    coef(columns_) = Vector<Real>(V_ * Vector<Real>(coef(columns_)));
    return coef;
  }

 private:
  /// Returns whether it rotated any pair.
  bool run_sweep(Matrix<Real>& values, const Vector<Real>& tolerances) {
    // Below this cosine the Gram matrix of the normalized columns is diagonally dominant.
    const double max_cosine = 0.5 / static_cast<double>(values.cols());
    bool has_rotated = false;
    for (Index a = 0; a < values.cols(); ++a) {
      for (Index b = a + 1; b < values.cols(); ++b) {
        const double norm_a = norms_[columns_.data()[a]];
        const double norm_b = norms_[columns_.data()[b]];
        if (norm_a == 0 || norm_b == 0) continue;
        const double cosine = values.col(a).dot(values.col(b)) / norm_a / norm_b;
        if (std::abs(cosine) <= max_cosine) continue;
        const double cotangent = (norm_b / norm_a - norm_a / norm_b) / (2 * cosine);  // Of twice the angle.
        const double tangent =
            std::copysign(1.0, cotangent) / (std::abs(cotangent) + std::hypot(1.0, cotangent));
        rotate_pair(values, tolerances, a, b, tangent);
        has_rotated = true;
      }
    }
    return has_rotated;
  }

  void rotate_pair(Matrix<Real>& values, const Vector<Real>& tolerances, Index a, Index b, double tangent) {
    const double cosine = 1 / std::hypot(1.0, tangent);
    const double sine = tangent * cosine;
    const auto rotate = [=](Matrix<Real>& matrix) {
      double* const first = column(matrix, a);
      double* const second = column(matrix, b);
      for (Index i = 0; i < matrix.rows(); ++i) {
        const double value = first[i];
        first[i] = cosine * value - sine * second[i];
        second[i] = sine * value + cosine * second[i];
      }
    };
    rotate(values);
    rotate(V_);
    for (const Index k : {a, b}) {
      double& norm = norms_[columns_.data()[k]];
      norm = values.col(k).norm();
      if (norm > V_.col(k).cwiseAbs().dot(tolerances)) continue;
      norm = 0;
      values.col(k).setZero();
    }
  }

  Indices columns_;
  Matrix<Real> V_;
  Vector<Real> norms_;
  ShiftedMatrix<Real> Z_;
  bool is_identity_ = true;
};

}  // namespace regress::detail::sparse
