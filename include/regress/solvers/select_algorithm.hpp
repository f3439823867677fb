#pragma once

#include <algorithm>
#include <optional>

#include "regress/data/categorical.hpp"
#include "regress/solvers/least_squares/quantized_selection.hpp"
#include "regress/solvers/problem.hpp"

namespace regress::detail {

/// The representation of X on which a solver works.
enum class Algorithm {
  gram,             ///< The Gram matrix of the columns, from one pass over the rows.
  mixed_precision,  ///< The same in 16-bit integers, as a preconditioner for iterative refinement.
  wide,             ///< Dense columns: the Gram matrix of the rows, or a working set for the elastic net.
  sparse,           ///< The stored entries of a sparse X, or the codes of its one-hot columns.
};

/// The largest Gram matrix that is formed from a large sparse X when no iterative method applies.
inline constexpr Index max_sparse_gram_size = 5000;

/// Whether X is sparse, and too large for the solvers that store a Gram matrix or dense columns.
inline bool is_large_sparse(const RowSource& X) {
  constexpr Index max_dense_columns = 2048;
  return X.cols() > max_dense_columns && X.rows() > max_dense_columns * max_dense_columns / X.cols() &&
         X.sparse() != nullptr;
}

/// Whether X is mostly one-hot columns, of which the largest factor is worth eliminating.
inline bool should_eliminate_factor(const Problem& problem) {
  const RowSource& X = problem.data.X;
  if (!problem.is_smooth() || problem.needs_singular_values ||
      X.cols() < (problem.l2 > 0 ? 32 : min_quantized_columns))
    return false;
  const ColumnBlocks* const blocks = X.blocks();
  return blocks != nullptr && 2 * blocks->count_dense_columns() <= X.cols() && blocks->allows_elimination();
}

/// Depends on the shape and storage of X and on the kind of penalty, but reads no value.
inline Algorithm select_algorithm(const Problem& problem) {
  const RowSource& X = problem.data.X;
  const bool needs_dense_factor =
      problem.needs_singular_values && problem.is_smooth() && X.blocks() != nullptr;
  if (should_eliminate_factor(problem) || (is_large_sparse(X) && !needs_dense_factor))
    return Algorithm::sparse;
  // A small Gram matrix costs less than the repeated passes of a working-set method.
  constexpr Index small_gram_size = 64;
  if (X.cols() > std::max(X.rows(), problem.is_smooth() ? 0 : small_gram_size)) return Algorithm::wide;
  return problem.is_smooth() && should_quantize_gram(problem) ? Algorithm::mixed_precision : Algorithm::gram;
}

/// The direct algorithm for a sparse X that the sparse algorithms did not solve, if one is affordable.
inline std::optional<Algorithm> select_dense_fallback(const RowSource& X) {
  constexpr Index max_cell_count = Index{1} << 24;
  if (X.cols() <= std::min(max_sparse_gram_size, X.rows())) return Algorithm::gram;
  if (X.rows() <= max_cell_count / X.cols()) return Algorithm::wide;
  return std::nullopt;
}

/// Leave-one-out errors need a Gram matrix, so a large sparse X may have no algorithm. That of the rows is
/// used whenever the fit can interpolate, where leverages are near 1.
inline std::optional<Algorithm> select_leave_one_out_algorithm(const Dataset& data) {
  const RowSource& X = data.X;
  if (is_large_sparse(X) && X.blocks() == nullptr && std::min(X.rows(), X.cols()) > max_sparse_gram_size)
    return std::nullopt;
  return X.cols() + 1 >= X.rows() ? Algorithm::wide : Algorithm::gram;
}

}  // namespace regress::detail
