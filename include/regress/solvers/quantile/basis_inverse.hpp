#pragma once

#include <algorithm>
#include <cmath>

#include "regress/numeric/columns.hpp"
#include "regress/numeric/products.hpp"

namespace regress::detail::quantile_regression {

/// The inverse D of the square matrix B of the basic rows, with the data for steepest-edge pricing (Goldfarb
/// and Reid 1977). Column j of D is the edge that changes the residual of basic row j and of no other.
template <class Real = double>
struct BasisInverse {
  Mat edges = {};          ///< D.
  Vec squared_norms = {};  ///< For each edge, the squared norm of its change of all residuals.
  Vec slopes = {};         ///< D'g, for the negative gradient g of the loss of the nonbasic rows.

  /// The columns of the argument of `replace_row`.
  enum Operand { new_row, gram_product, gradient, operand_count };

  Index size() const { return edges.cols(); }

  /// One Newton-Schulz step, D += D (I - B D), which squares the error of the inverse. `rows` is B'.
  void refine(const Mat& rows) {
    Mat residual = product(view(rows).transpose(), view(edges));
    for (Index j = 0; j < size(); ++j) residual(j, j) -= 1;
    const Mat correction = product(view(edges), view(residual));
    add_multiple(edges.data(), -1, correction.data(), edges.size());
  }

  void compute_slopes(const Vec& negative_gradient) {
    slopes = make_zeros(size());
    add_cross_product(writable(slopes), view(edges), view(negative_gradient));
  }

  /// Replaces basic row `position` in O(size^2). `operands` holds the new row; A'A times the edge at
  /// `position`, where A has all rows; and the new g.
  void replace_row(Index position, const Mat& operands) {
    const Index k = size();
    const Vec pivot_edge = make_copy<Vec>(view_cols(edges, {position, 1}));
    const double pivot = dot(pivot_edge.data(), column(operands, new_row), k);
    const double pivot_slope = dot(pivot_edge.data(), column(operands, gradient), k);
    const double pivot_squared_norm = squared_norms[position];
    Mat products = make_zeros<Mat>(k, operand_count);

    constexpr Index block_size = 24;  // A block stays in the cache between its products and its update.
    const Range all{0, k};
    parallel_for(
        all.chunk_count(block_size), should_parallelize(static_cast<double>(k * k) / 4), [&](Index b) {
          const Range block = all.chunk(b, block_size);
          add_cross_product(writable(products, block, {0, operand_count}), view_cols(edges, block),
                            view(operands));
          for (Index j = block.first; j < block.end(); ++j) {
            const double ratio = products(j, new_row) / pivot;
            slopes[j] = products(j, gradient) - ratio * pivot_slope;
            if (ratio == 0) continue;
            const double change = ratio * (ratio * pivot_squared_norm - 2 * products(j, gram_product));
            squared_norms[j] = std::max(squared_norms[j] + change, 1 + ratio * ratio);
            add_multiple(column(edges, j), -ratio, pivot_edge.data(), k);
          }
        });
    for (Index i = 0; i < k; ++i) edges(i, position) = pivot_edge[i] / pivot;
    slopes[position] = pivot_slope / pivot;
    squared_norms[position] = pivot_squared_norm / (pivot * pivot);
  }
};

}  // namespace regress::detail::quantile_regression
