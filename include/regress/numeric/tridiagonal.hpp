#pragma once

#include <cmath>

#include "regress/numeric/products.hpp"

namespace regress::detail {

/// A symmetric tridiagonal matrix. `subdiagonal[k]` is element (k, k - 1), and `subdiagonal[0]` is 0.
struct Tridiagonal {
  Vec diagonal = {};
  Vec subdiagonal = {};
};

/// S = S H_0 H_1 ..., for the reflections H_k = I - 2 v v' whose unit vectors v are the columns of V.
template <class Mat>
void reflect_columns(Mat& S, const Mat& V) {
  constexpr Index block_size = 32;
  const Range all{0, V.cols()};
  for (Index g = 0; g < all.chunk_count(block_size); ++g) {
    const Range block = all.chunk(g, block_size);
    const Index size = V.rows() - block.first;
    const Mat panel = V.block(block.first, block.first, size, block.size);
    Mat W = 2 * panel;  // The product of the block's reflections is I - W panel'.
    for (Index j = 0; j < block.size; ++j) {
      for (Index i = 0; i < j; ++i) W.col(j) -= 2 * panel.col(i).dot(panel.col(j)) * W.col(i);
    }
    S.rightCols(size) -= product(product(S.rightCols(size), W), panel.transpose());
  }
}

/// Applies Householder reflections to the columns of S, which preserves S S', until S'S is tridiagonal, and
/// returns S'S (Householder 1958). Its elements are accurate relative to the trace.
template <class Mat, class Real = double>
Tridiagonal rotate_to_tridiagonal(Mat& S) {
  const Index size = S.cols();
  const double trace = S.squaredNorm();
  Tridiagonal result{Vector<Real>::Zero(size), Vector<Real>::Zero(size)};
  if (trace == 0) return result;
  Mat M = Mat::Zero(size, size);
  add_lower_cross_product_in_parallel(writable(M), view(S), view(S));
  M /= trace;
  Vector<Real> w(size);
  for (Index k = 0; k < size; ++k) {
    auto v = M.col(k);
    result.diagonal[k] = trace * v[k];
    v.head(k + 1).setZero();
    const double norm = v.norm();
    if (norm < 1e-40) {  // Negligible, and its square could underflow.
      v.setZero();
      continue;
    }
    const double reflected = v[k + 1] > 0 ? -norm : norm;
    result.subdiagonal[k + 1] = trace * reflected;
    v[k + 1] -= reflected;
    v /= v.norm();
    w.setZero();
    for (Index j = k + 1; j < size; ++j) {
      const Index tail_size = size - j - 1;
      w[j] += 2 * M.col(j).tail(tail_size + 1).dot(v.tail(tail_size + 1));
      w.tail(tail_size) += 2 * v[j] * M.col(j).tail(tail_size);
    }
    w -= w.dot(v) * v;
    for (Index j = k + 1; j < size; ++j) {
      M.col(j).tail(size - j) -= w[j] * v.tail(size - j) + v[j] * w.tail(size - j);
    }
  }
  reflect_columns(S, M);
  return result;
}

}  // namespace regress::detail
