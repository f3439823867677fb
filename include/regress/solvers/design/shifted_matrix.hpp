#pragma once

#include <numeric>
#include <optional>
#include <vector>

#include "regress/data/sparse/row_panels.hpp"
#include "regress/numeric/columns.hpp"

namespace regress::detail::sparse {

/// The centered, weighted features Z = A - sqrt_weights shift', where A is as sparse as X.
template <class Real = double>
struct ShiftedMatrix {
  CompressedMatrix<Real> A = {};
  Vector<Real> sqrt_weights = {};
  Vector<Real> shift = {};
  double weight = 0;
  mutable std::optional<RowPanels<Real>> panels = {};  ///< Built on first use.

  Vector<Real> multiply(const Vector<Real>& coef) const {
    return A.multiply(coef.data()) - shift.dot(coef) * sqrt_weights;
  }

  Vector<Real> multiply_transposed(const Vector<Real>& r) const {
    return A.multiply_transposed(r.data()) - sqrt_weights.dot(r) * shift;
  }

  /// Z'Z coef. Requires `RowPanels::is_suitable(A)`.
  Vector<Real> multiply_gram(const Vector<Real>& coef) const {
    if (!panels) panels.emplace(A);
    return panels->multiply_gram(coef, shift.dot(coef), sqrt_weights);
  }

  /// y - A coef, which is the residual up to a multiple of `sqrt_weights`. A must be column-major.
  Vector<Real> compute_uncentered_residual(Vector<Real> y, const Vector<Real>& coef) const {
    for (Index j = 0; j < coef.size(); ++j) {
      if (coef[j] != 0) A.inner_vector(j).add_to(y.data(), -coef[j]);
    }
    return y;
  }

  /// The lower triangle of Z'Z, from the products of the entries within each row.
  Matrix<Real> compute_gram() const {
    const CompressedMatrix<Real> rows = A.is_row_major ? A : A.switch_storage_order();
    const Index chunk_count = rows.count_chunks(A.cols * A.cols / (8 + 4 * A.size() / A.rows));
    const auto sum_chunk = [&](Index k, Scratch&) {
      Matrix<Real> sums = Matrix<Real>::Zero(A.cols, A.cols);
      const Range chunk = rows.get_chunk(k, chunk_count);
      for (Index i = chunk.first; i < chunk.end(); ++i) {
        for (InnerVector tail = rows.inner_vector(i); tail.size > 0;
             tail = {tail.indices + 1, tail.values + 1, tail.size - 1}) {
          tail.add_to(&sums.coeffRef(0, tail.indices[0]), tail.values[0]);
        }
      }
      return sums;
    };
    Matrix<Real> gram = parallel_reduce(chunk_count, A.is_large(), sum_chunk,
                                        [](Matrix<Real>& total, const Matrix<Real>& part) { total += part; });
    for (Index j = 0; j < A.cols; ++j) gram.col(j) -= weight * shift[j] * shift;
    return gram;
  }

  /// A must be column-major.
  ShiftedMatrix select_columns(const Indices& indices) const {
    const auto get_column = [&](Index k) { return A.inner_vector(indices.data()[k]); };
    return {A.gather_inner_vectors(std::ssize(indices), get_column), sqrt_weights, shift(indices), weight};
  }

  /// A must be column-major.
  Matrix<Real> copy_dense_columns(const Indices& indices) const {
    Matrix<Real> values(A.rows, std::ssize(indices));
    for (Index k = 0; k < values.cols(); ++k) {
      values.col(k) = -shift[indices.data()[k]] * sqrt_weights;
      A.inner_vector(indices.data()[k]).add_to(column(values, k), 1);
    }
    return values;
  }

  /// Replaces some columns by dense `values`, which need no shift. A must be column-major.
  void replace_columns(const Indices& indices, const Matrix<Real>& values) {
    std::vector<int> row_indices(static_cast<std::size_t>(A.rows));
    std::iota(row_indices.begin(), row_indices.end(), 0);
    std::vector<InnerVector> columns;
    for (Index j = 0; j < A.cols; ++j) columns.push_back(A.inner_vector(j));
    for (Index k = 0; k < values.cols(); ++k) {
      columns.data()[indices.data()[k]] = {row_indices.data(), column(values, k), A.rows};
      shift[indices.data()[k]] = 0;
    }
    A = A.gather_inner_vectors(A.cols, [&](Index j) { return columns.data()[j]; });
  }
};

}  // namespace regress::detail::sparse
