#pragma once

#include <algorithm>
#include <cmath>
#include <utility>

#include "regress/core/allocation.hpp"
#include "regress/numeric/columns.hpp"
#include "regress/numeric/products.hpp"

namespace regress::detail {

/// The Gram-Schmidt orthogonalization of the columns of Z, computed from Z'Z alone.
struct InverseCholesky {
  /// Upper triangular. The vectors Z T_j are orthonormal for the accepted columns j; if all are accepted,
  /// inverse(Z'Z) = T T'. For a deferred column, T_jj = 1 and Z T_j is its residual after projection onto the
  /// earlier accepted columns.
  Mat T = {};
  Indices deferred = {};
  /// An estimate of the norm of inverse(Z'Z), on the accepted columns scaled to norm 1.
  double condition_estimate = 1;
  double trace = 0;  ///< The trace of that inverse.
};

/// The thresholds for accepting a pivot.
struct PivotRule {
  enum Column { norm, tolerance, shift };

  /// One row per column of Z. `norm`: the scale of the Gram matrix's rounding errors. `tolerance`: the norm
  /// below which the column is numerically zero. `shift`: added to the diagonal.
  Mat columns;

  /// A column is deferred if accepting it would raise `condition_estimate` above this.
  double limit;
};

/// Projects the columns `block` of T against the earlier columns, and updates the Schur complement `schur`.
template <class Real = double>
void project_block(InverseCholesky& result, const ConstTile& gram, Range block, Tile schur,
                   Scratch& scratch) {
  constexpr Index chunk_size = 48;
  const Range earlier{0, block.first};
  const bool is_parallel = should_parallelize(static_cast<double>(earlier.size * earlier.size));
  Mat& T = result.T;
  Tile projections = scratch.take(block.size, earlier.size);
  Tile transposed = scratch.take(earlier.size, block.size);
  for (Index j = 0; j < earlier.size; ++j) {
    for (Index i = 0; i < block.size; ++i) transposed(j, i) = gram(block.first + i, j);
  }
  parallel_for(earlier.chunk_count(chunk_size), is_parallel, [&](Index k) {
    constexpr Index max_depth = 512;
    const Range cols = earlier.chunk(earlier.chunk_count(chunk_size) - 1 - k, chunk_size);
    set_zero(writable_cols(projections, cols));
    const Range all{0, cols.end()};
    const Index depth = all.chunk_count(8 * all.chunk_count(max_depth)) * 8;
    for (Index part = 0; part < all.chunk_count(depth); ++part) {
      const Range rows = all.chunk(part, depth);
      add_cross_product(writable_cols(projections, cols), view(transposed, rows, {0, block.size}),
                        view(T, rows, cols));
    }
  });
  for (const Index j : result.deferred) std::fill_n(column(projections, j), block.size, 0.0);
  parallel_for(earlier.chunk_count(chunk_size) + 1, is_parallel, [&](Index k) {
    if (k == 0) return multiply(schur, view(projections), view(projections).transpose(), Update::subtract);
    const Range rows = earlier.chunk(k - 1, chunk_size);
    const Range depth{rows.first, earlier.size - rows.first};
    multiply(writable(T, rows, block), view(T, rows, depth), view_cols(projections, depth).transpose(),
             Update::subtract);
  });
}

/// A blocked factorization of the lower triangle of `gram`, in column order. It defers each column that is
/// numerically dependent on earlier ones, so it never fails. It costs 2 p^3 / 3 operations.
template <class Real = double>
InverseCholesky inverse_cholesky(const ConstTile& gram, const PivotRule& rule) {
  constexpr Index panel_size = 12;  // Within a block, so that most of its work is in matrix products.
  const Index block_size = gram.cols() < 600 ? 48 : 96;
  const Range all{0, gram.cols()};
  InverseCholesky result{make_zeros<Mat>(all.size, all.size)};
  for (Index j = 0; j < all.size; ++j) result.T(j, j) = 1;
  Mat storage(std::min(block_size, all.size), std::min(block_size, all.size));
  Tile schur = writable(storage);
  Scratch scratch;
  const double* const norms = column(rule.columns, PivotRule::norm);
  const double* const tolerances = column(rule.columns, PivotRule::tolerance);
  for_each_chunk(all, block_size, scratch, [&](Range block, Scratch&) {
    for (Index j = 0; j < block.size; ++j) {
      for (Index i = 0; i < block.size; ++i) schur(i, j) = i < j ? 0 : gram(block.first + i, block.first + j);
      schur(j, j) += rule.columns(block.first + j, PivotRule::shift);
    }
    if (block.first > 0)
      project_block(result, gram, block, writable(schur, {0, block.size}, {0, block.size}), scratch);
    for (Index j = 0; j < block.size; ++j) {
      const Index size = block.first + j + 1;
      double* const t = column(result.T, size - 1);
      if (j > 0) {
        const bool starts_panel = j % panel_size == 0;
        const Range earlier = starts_panel ? Range{0, j} : Range{j - j % panel_size, j % panel_size};
        const Range cols{j, starts_panel ? std::min(panel_size, block.size - j) : 1};
        const Range above{0, size - 1};
        multiply(writable(result.T, above, {size - 1, cols.size}),
                 view(result.T, above, {block.first + earlier.first, earlier.size}),
                 view(schur, cols, earlier).transpose(), Update::subtract);
      }
      double scaled_norm_squared = 0;
      double tolerance = 0;
      for (Index i = 0; i < size; ++i) {
        scaled_norm_squared += (t[i] * norms[i]) * (t[i] * norms[i]);
        tolerance += std::abs(t[i]) * tolerances[i];
      }
      const double pivot = schur(j, j);
      if (pivot * rule.limit <= scaled_norm_squared || pivot <= tolerance * tolerance) {
        result.deferred.push_back(size - 1);
        std::fill_n(column(schur, j), block.size, 0.0);
        continue;
      }
      result.condition_estimate = std::max(result.condition_estimate, scaled_norm_squared / pivot);
      result.trace += scaled_norm_squared / pivot;
      const double reciprocal = 1 / std::sqrt(pivot);
      for (Index k = j + 1; k < block.size; ++k) {
        add_multiple(&schur(k, k), -schur(k, j) / pivot, &schur(k, j), block.size - k);
        schur(k, j) *= reciprocal;
      }
      for (Index i = 0; i < size; ++i) t[i] *= reciprocal;
    }
  });
  return result;
}

/// The same with zero tolerances and shifts.
template <class Real = double>
InverseCholesky inverse_cholesky(const ConstTile& gram, double limit) {
  PivotRule rule{make_zeros<Mat>(gram.cols(), 3), limit};
  for (Index j = 0; j < gram.cols(); ++j) rule.columns(j, PivotRule::norm) = std::sqrt(gram(j, j));
  return inverse_cholesky(gram, rule);
}

struct GramSolution {
  Vec coefs = {};          ///< T T' b.
  double fitted_norm = 0;  ///< The norm of T' b, which equals that of Z `coefs`.
};

/// Solves the normal equations with the right side `b`, given an inverse factor `T` of their matrix.
template <class Real = double>
REGRESS_NOINLINE GramSolution solve_factored_gram(const Mat& T, const Vec& b) {
  constexpr Index chunk_size = 256;
  const Index p = T.rows();
  const Range all{0, T.cols()};
  const auto add_columns = [&](Range cols, double* coefs) {
    double squares = 0;
    for (Index j = cols.first; j < cols.end(); ++j) {
      const double coordinate = dot(column(T, j), b.data(), p);
      add_multiple(coefs, coordinate, column(T, j), p);
      squares += coordinate * coordinate;
    }
    return squares;
  };
  Vec coefs = make_zeros(p);
  double squares = 0;
  if (all.size <= 2 * chunk_size) {
    squares = add_columns(all, coefs.data());
  } else {
    Mat parts = make_zeros<Mat>(p + 1, all.chunk_count(chunk_size));
    parallel_for(parts.cols(), true,
                 [&](Index k) { parts(p, k) = add_columns(all.chunk(k, chunk_size), column(parts, k)); });
    for (Index k = 0; k < parts.cols(); ++k) {
      add_multiple(coefs.data(), 1, column(parts, k), p);
      squares += parts(p, k);
    }
  }
  return {std::move(coefs), std::sqrt(squares)};
}

/// T T' b.
template <class Real = double>
Vec apply_gram_inverse(const Mat& T, const Vec& b) {
  return solve_factored_gram<Real>(T, b).coefs;
}

}  // namespace regress::detail
