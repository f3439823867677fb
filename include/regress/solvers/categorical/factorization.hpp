#pragma once

#include <algorithm>
#include <cmath>
#include <utility>

#include "regress/numeric/inverse_cholesky.hpp"
#include "regress/solvers/categorical/cross_tables.hpp"
#include "regress/solvers/sparse/source.hpp"
#include "regress/statistics/rank_tolerance.hpp"

namespace regress::detail::categorical {

/// A factorization of H = Z'WZ + diag(penalties), where Z = [X - mean, 1]. The block of the largest factor is
/// diagonal, so it is eliminated, and only the Schur complement of the q other columns is factored. That
/// costs O(rows + q^3), whatever the number of eliminated levels.
///
/// Vectors have one entry per column of X, and a last one for the intercept of the centered columns.
template <class Real = double>
class Factorization {
 public:
  /// `penalties` has one entry per column of X.
  Factorization(ErrorContext context, const ColumnBlocks& X, Weights weights, bool fit_intercept,
                const Vector<Real>& penalties)
      : levels_{X.get_largest_factor().first_column, X.get_largest_factor().level_count},
        mean_(make_zeros(penalties.size())),
        norms_(make_zeros(penalties.size() + 1)),
        tolerances_(norms_),
        inverse_diagonal_(levels_.size),
        reduced_indices_(norms_.size()) {
    CrossTables<Real> tables(context, X, weights, fit_intercept);
    columns_ = std::move(tables.columns);
    products_ = std::move(tables.level_products);
    set_column_statistics(X, tables, penalties);
    if (!is_valid()) return;
    subtract_eliminated_levels(context, tables.gram);
    factor_reduced_columns(tables.gram, tables.level_count, penalties);
  }

  static bool is_affordable(const ColumnBlocks& X) { return X.allows_elimination(); }

  /// False if a value is not finite, or a sum of squares is near the limits of `double`. Nothing else may be
  /// called then.
  bool is_valid() const { return is_valid_; }

  /// The weighted mean of each dense column; 0 for one-hot columns, and without an intercept.
  const Vector<Real>& mean() const { return mean_; }

  /// The square roots of the diagonal of H.
  const Vector<Real>& norms() const { return norms_; }

  /// See `compute_rank_tolerance`.
  const Vector<Real>& rank_tolerances() const { return tolerances_; }

  /// See `InverseCholesky`.
  double condition_estimate() const { return condition_estimate_; }

  /// The number of independent columns of Z, with the intercept.
  Index rank() const { return rank_; }

  /// The columns that are nearly combinations of others, apart from those that are zero.
  const Indices& dependent_columns() const { return dependent_columns_; }

  /// The vector v with Z v near 0 that has a 1 at the `k`th dependent column, and 0 at the others.
  Vector<Real> get_null_vector(Index k) const {
    return back_substitute(column(null_vectors_, k), make_zeros(norms_.size()));
  }

  /// inverse(H) `gradient`, with 0 for dependent columns and for columns of zeros.
  Vector<Real> solve(const Vector<Real>& gradient) const {
    Vector<Real> eliminated(levels_.size);
    for (Index k = 0; k < levels_.size; ++k)
      eliminated[k] = gradient[levels_.first + k] * inverse_diagonal_[k];
    Vector<Real> reduced = products_.multiply_transposed(eliminated.data());
    for (Index j = 0; j < reduced.size(); ++j) reduced[j] = gradient[columns_.data()[j]] - reduced[j];
    Vector<Real> coordinates(T_.rows());
    multiply(writable(coordinates), view(T_), view(reduced));
    set_zero(writable(reduced));
    add_cross_product(writable(reduced), view(T_), view(coordinates));
    return back_substitute(reduced.data(), gradient);
  }

  // For a row z of Z, z' inverse(H) z is the result of `add_level_coordinates` plus the squared norm of the
  // coordinates that the next two functions accumulate for its entries.

  Index count_reduced_rank() const { return T_.rows(); }

  /// For the intercept and the level of the largest factor, which may be `no_level`.
  double add_level_coordinates(Index level, double* coordinates) const {
    if (norms_[mean_.size()] > 0) add_coordinates(mean_.size(), 1, coordinates);
    if (level == Factor::no_level) return 0;
    const sparse::InnerVector products = products_.inner_vector(level);
    for (Index e = 0; e < products.size; ++e) {
      add_coordinates(columns_.data()[products.indices[e]], -products.values[e] * inverse_diagonal_[level],
                      coordinates);
    }
    return inverse_diagonal_[level];
  }

  /// For any other column.
  void add_coordinates(Index col, double value, double* coordinates) const {
    add_multiple(coordinates, value, column(T_, reduced_indices_[col]), T_.rows());
  }

 private:
  void set_column_statistics(const ColumnBlocks& X, const CrossTables<Real>& tables,
                             const Vector<Real>& penalties) {
    const auto set = [&](Index j, double squares, Rounding rounding) {
      const bool is_intercept = j == penalties.size();
      const double penalty = is_intercept ? 0 : penalties[j];
      norms_[j] = std::sqrt(squares + penalty);
      tolerances_[j] = compute_rank_tolerance(penalty > 0 ? rounding.ignore_redundancy() : rounding,
                                              norms_[j], is_intercept ? 0 : mean_[j], tables.total_weight);
      is_valid_ = is_valid_ && (norms_[j] == 0 || is_safe_magnitude(norms_[j]));
    };
    for (Index k = 0; k < levels_.size; ++k) {
      const double diagonal = tables.level_weights[k] + penalties[levels_.first + k];
      set(levels_.first + k, tables.level_weights[k], {});
      inverse_diagonal_[k] = diagonal > 0 ? 1 / diagonal : 0;
      rank_ += diagonal > 0 ? 1 : 0;
    }
    const Index first_dense = tables.gram.rows() - X.count_dense_columns();
    for (Index j = 0; j < tables.gram.rows(); ++j) {
      const Index col = columns_.data()[j];
      reduced_indices_[col] = j;
      if (j >= first_dense) mean_[col] = tables.mean(j - first_dense, 0);
      set(col, tables.gram(j, j), j >= first_dense ? X.dense->rounding(j - first_dense) : Rounding{});
    }
    // A column whose squares underflow looks like a column of zeros.
    for (Index j = 0; j < X.count_dense_columns() && is_valid_; ++j)
      is_valid_ = tables.gram(first_dense + j, first_dense + j) > 0 || !has_tiny_value(*X.dense, j);
  }

  static bool has_tiny_value(const RowSource& X, Index col) {
    Scratch scratch;
    const double magnitude = find_max_magnitude(X.block({0, X.rows()}, {col, 1}, scratch).data(), X.rows());
    return magnitude > 0 && !is_safe_magnitude(magnitude);
  }

  void subtract_eliminated_levels(ErrorContext context, Matrix<Real>& gram) const {
    if (gram.size() == 0) return;
    const sparse::CompressedSource<Real> products(products_, {});
    const Vector<Real> zeros = make_zeros(levels_.size);
    const CrossMoments moments =
        compute_moments({context, products, TileSource(view(zeros)), inverse_diagonal_.data()}, false);
    for (Index j = 0; j < gram.cols(); ++j)
      add_multiple(column(gram, j) + j, -1, column(moments.products, j) + j, gram.rows() - j);
  }

  void factor_reduced_columns(const Matrix<Real>& schur, Index level_count, const Vector<Real>& penalties) {
    // The last of several dependent levels is dropped, and dropping the heaviest conditions the others best.
    const Index q = schur.rows();
    Indices order = make_iota(q);
    Vector<Real> negated_norms(level_count);
    for (Index j = 0; j < level_count; ++j) negated_norms[j] = -norms_[columns_.data()[j]];
    Indices level_order = make_iota(level_count);
    sort_by_magnitude(level_order, negated_norms.data(), level_count);
    std::ranges::copy(level_order, order.begin());

    // Long sums have errors of up to 1e-11, which must not pass for the pivot of a dependent column.
    const bool is_definite = *std::min_element(penalties.begin(), penalties.end()) > 0;
    PivotRule rule{make_uninitialized(q, 3), is_definite ? 1e11 : 1e9};
    for (Index j = 0; j < q; ++j) {
      const Index col = columns_.data()[order.data()[j]];
      rule.columns(j, PivotRule::norm) = norms_[col];
      rule.columns(j, PivotRule::tolerance) = tolerances_[col];
      rule.columns(j, PivotRule::shift) = col < penalties.size() ? penalties[col] : 0;
    }
    const InverseCholesky factor = inverse_cholesky(view(copy_principal_submatrix(schur, order)), rule);
    Matrix<Real> T(q, q);
    for (Index k = 0; k < q; ++k) {
      for (Index j = 0; j < q; ++j) T(order.data()[j], k) = factor.T(j, k);
    }
    Indices dependent;
    for (const Index k : factor.deferred) {
      const Index col = columns_.data()[order.data()[k]];
      if (norms_[col] <= tolerances_[col]) continue;
      dependent.push_back(k);
      dependent_columns_.push_back(col);
    }
    null_vectors_ = copy_columns(T, dependent);
    T_ = copy_columns(T, make_complement(factor.deferred, q)).transpose();
    rank_ += T_.rows();
    condition_estimate_ = factor.condition_estimate;
  }

  /// The solution for `gradient` whose entries for the reduced columns are `reduced`.
  Vector<Real> back_substitute(const double* reduced, const Vector<Real>& gradient) const {
    Vector<Real> solution = make_zeros(norms_.size());
    for (Index j = 0; j < products_.cols; ++j) solution[columns_.data()[j]] = reduced[j];
    const Vector<Real> coupling = products_.multiply(reduced);
    for (Index k = 0; k < levels_.size; ++k)
      solution[levels_.first + k] = (gradient[levels_.first + k] - coupling[k]) * inverse_diagonal_[k];
    return solution;
  }

  Range levels_;  // The eliminated columns.
  Vector<Real> mean_;
  Vector<Real> norms_;
  Vector<Real> tolerances_;
  Vector<Real> inverse_diagonal_;        // 0 for an unpenalized level without rows.
  SignedVector<Index> reduced_indices_;  // The inverse of `columns_`.
  Indices columns_;                      // As in `CrossTables`, like `products_`.
  sparse::CompressedMatrix<Real> products_;
  Matrix<Real> T_;  // T'T inverts the Schur complement of the independent reduced columns.
  Matrix<Real> null_vectors_;
  Indices dependent_columns_;
  double condition_estimate_ = 1;
  Index rank_ = 0;
  bool is_valid_ = true;
};

}  // namespace regress::detail::categorical
