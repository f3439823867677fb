#pragma once

#include "regress/data/input.hpp"
#include "regress/data/tile_loops.hpp"
#include "regress/numeric/columns.hpp"
#include "regress/svm/detail/kernel_function.hpp"

namespace regress::detail {

/// The function f(x) = intercept + the sum over j of dual_coef[j] k(support_vectors.row(j), x).
struct KernelExpansion {
  KernelFunction kernel = {};
  Mat support_vectors = {};  ///< A row each; there may be none.
  Vec dual_coef = {};
  Vec coef = {};  ///< For the linear kernel only, which predicts intercept + coef'x. Otherwise empty.
  double intercept = 0;
};

/// out[i] = f(row i of X). Values of X are checked.
template <class Real = double>
void evaluate_rows(const KernelExpansion& f, ErrorContext context, const RowSource& X, double* out) {
  const bool linear = f.kernel.kind == Kernel::linear;
  const Matrix<Real>& all_vectors = f.support_vectors;
  const ConstTile vectors = view(all_vectors.topRows(linear ? 0 : all_vectors.rows()));
  const Vector<Real> origin = kernel_origin(f.kernel, vectors);
  const KernelColumns support = kernel_columns(f.kernel, kernel_points(vectors, origin));
  const auto cost = static_cast<double>((support.size() + 1) * X.cols());
  parallel_tiles(X, cost, [&](Range rows, Scratch& scratch) {
    const ConstTile tile = X.tile(rows, scratch);
    require_finite(context, "X", X, rows.first, tile);
    const KernelPoints points = kernel_points(tile, origin);
    Eigen::Map<Vector<Real>> values(out + rows.first, rows.size);
    values.setConstant(f.intercept);
    if (linear) multiply(writable(values), tile, f.coef, Update::add);
    for_each_chunk({0, rows.size}, kernel_block_rows, scratch, [&](Range piece, Scratch&) {
      add_kernel_sums(values.data() + piece.first, f.kernel, points, piece, support, f.dual_coef, scratch,
                      [](const Tile&, Range) {});
    });
  });
}

/// f(row), without allocating.
template <class Row, class Real = double>
double evaluate_row(const KernelExpansion& f, const Row& row) {
  double sum = 0;
  if (f.kernel.kind == Kernel::linear) {
    for (Index k = 0; k < row.size(); ++k) sum += f.coef[k] * row[k];
    return f.intercept + sum;
  }
  const Matrix<Real>& vectors = f.support_vectors;
  Eigen::Array<typename Matrix<Real>::Scalar, Eigen::Dynamic, 1, Eigen::ColMajor, kernel_block_rows, 1>
      values;
  const Range all{0, f.dual_coef.size()};
  for (Index p = 0; p < all.chunk_count(kernel_block_rows); ++p) {
    const Range piece = all.chunk(p, kernel_block_rows);
    values.setZero(piece.size);
    for (Index k = 0; k < row.size(); ++k) {
      const auto feature = vectors.col(k).segment(piece.first, piece.size).array();
      if (f.kernel.kind == Kernel::rbf) {
        values += (feature - row[k]).square();
      } else {
        values += feature * row[k];
      }
    }
    f.kernel.apply(values);
    sum += dot(values.data(), f.dual_coef.data() + piece.first, piece.size);
  }
  return f.intercept + sum;
}

}  // namespace regress::detail
