#pragma once

#include <algorithm>
#include <cmath>
#include <utility>

#include "regress/numeric/inverse_cholesky.hpp"
#include "regress/solvers/design/design_matrix.hpp"

namespace regress::detail::elastic_net {

/// An upper triangular T, with T T' the inverse of the Gram matrix of some columns. Adding or removing a
/// column costs O(size^2).
template <class Real = double>
class InverseFactor {
 public:
  InverseFactor() = default;
  explicit InverseFactor(Matrix<Real> T) : T_(std::move(T)), size_(T_.cols()) {}

  /// T T' b.
  Vector<Real> solve(const Vector<Real>& b) const {
    Vector<Real> x = Vector<Real>::Zero(size_);
    for (Index j = 0; j < size_; ++j)
      add_multiple(x.data(), dot(column(T_, j), b.data(), j + 1), column(T_, j), j + 1);
    return x;
  }

  /// Block elimination of the factored columns from some others. `gram` holds the products of both sets, the
  /// factored ones first, with the others. Its top is overwritten by the negated projection coefficients, and
  /// its bottom by the Schur complement.
  void eliminate(Matrix<Real>& gram) const {
    constexpr Index block_size = 64;
    const Range all{0, size_};
    const Range others{0, gram.cols()};
    Matrix<Real> projection = Matrix<Real>::Zero(size_, others.size);
    for (Index k = 0; k < all.chunk_count(block_size); ++k) {
      const Range cols = all.chunk(k, block_size);
      add_cross_product(writable(projection, cols, others), view(T_, {0, cols.end()}, cols),
                        view(gram, {0, cols.end()}, others));
    }
    for (Index j = 0; j < others.size; ++j) std::fill_n(column(gram, j), size_, 0.0);
    for (Index k = 0; k < all.chunk_count(block_size); ++k) {
      const Range rows = all.chunk(k, block_size);
      const Range trailing{rows.first, size_ - rows.first};
      multiply(writable(gram, rows, others), view(T_, rows, trailing), view(projection, trailing, others),
               Update::subtract);
    }
    multiply(writable(gram, {size_, others.size}, others), projection.transpose(), projection,
             Update::subtract);
  }

  /// Adds a column. With the `combination` of the others added to it, its squared norm is `pivot`.
  void append(const double* combination, double pivot) {
    if (size_ == T_.cols()) {
      Matrix<Real> grown = Matrix<Real>::Zero(size_ + size_ / 2 + 8, size_ + size_ / 2 + 8);
      for (Index j = 0; j < size_; ++j) std::copy_n(&T_(0, j), j + 1, &grown(0, j));
      T_ = std::move(grown);
    }
    const double factor = 1 / std::sqrt(pivot);
    for (Index i = 0; i < size_; ++i) T_(i, size_) = combination[i] * factor;
    T_(size_, size_) = factor;
    ++size_;
  }

  /// A diagonal entry of the inverse.
  double compute_inverse_diagonal(Index q) const {
    double sum = 0;
    for (Index j = q; j < size_; ++j) sum += T_(q, j) * T_(q, j);
    return sum;
  }

  /// Removes column q, and makes `x`, which solved a system in all columns, solve it in those that remain.
  void remove(Index q, Vector<Real>& x) {
    // Givens rotations move row q into `accumulator`, which is then the only part of T that involves column
    // q.
    Vector<Real> accumulator = Vector<Real>::Zero(size_ - 1);
    std::copy_n(&T_(0, q), q, accumulator.data());
    double pivot = T_(q, q);
    for (Index j = q + 1; j < size_; ++j) {
      const double radius = std::hypot(pivot, T_(q, j));
      const double cosine = pivot / radius;
      const double sine = T_(q, j) / radius;
      rotate(&T_(0, j - 1), accumulator.data(), &T_(0, j), q, cosine, sine);
      rotate(&T_(q, j - 1), &accumulator[q], &T_(q + 1, j), j - q, cosine, sine);
      pivot = radius;
    }
    --size_;
    const double multiplier = x[q] / pivot;
    for (Index i = 0; i < size_; ++i) accumulator[i] = x[i < q ? i : i + 1] - multiplier * accumulator[i];
    x = std::move(accumulator);
  }

  /// About the norm of the inverse, for columns of these `norms` scaled to norm 1.
  double estimate_condition(const Vector<Real>& norms) const {
    double largest = 1;
    for (Index j = 0; j < size_; ++j)
      largest = std::max(largest, sum_squared_terms(column(T_, j), norms.data(), j + 1));
    return largest;
  }

 private:
  static void rotate(double* out, double* accumulator, const double* input, Index size, double cosine,
                     double sine) {
    using Column = Eigen::Map<Vector<Real>>;
    const Eigen::Map<const Vector<Real>> input_column(input, size);
    Column(out, size) = cosine * input_column - sine * Column(accumulator, size);
    Column(accumulator, size) = cosine * Column(accumulator, size) + sine * input_column;
  }

  Matrix<Real> T_;  // Zero below the diagonal, with spare capacity.
  Index size_ = 0;
};

}  // namespace regress::detail::elastic_net
