#pragma once

#include <algorithm>
#include <cmath>
#include <span>
#include <utility>

#include "regress/core/option_checks.hpp"
#include "regress/solvers/design/column_subproblem.hpp"
#include "regress/solvers/elastic_net/penalty.hpp"
#include "regress/solvers/least_squares/basis_finder.hpp"

namespace regress::detail::bounded {

/// The coefficients that a Newton step may change, and a matrix T such that T T' inverts their penalized Gram
/// matrix. Adding or removing one of k columns costs O(k^2). The row of T for a removed column is zero.
template <class Real = double>
class FreeSet {
 public:
  FreeSet(DesignMatrix& design, const elastic_net::Penalty& penalty)
      : design_(design), penalty_(penalty), is_free_(design.feature_count()) {}

  /// The number of rows of T, and the column of the design matrix for row `k`.
  Index row_count() const { return std::ssize(columns_); }
  Index get_column(Index k) const { return columns_.data()[k]; }

  bool is_free(Index j) const { return is_free_[j] != 0; }
  Index size() const { return size_; }

  /// Whether `remove` followed the last factorization. T then keeps the rounding errors of the larger set.
  bool has_downdates() const { return has_downdates_; }
  double condition_estimate() const { return condition_estimate_; }

  REGRESS_COLD Indices get_free_columns() const {
    Indices columns;
    for (const Index j : columns_) {
      if (is_free(j)) columns.push_back(j);
    }
    return columns;
  }

  REGRESS_COLD void clear() {
    for (const Index j : columns_) is_free_[j] = 0;
    columns_.clear();
    size_ = 0;
    has_downdates_ = false;
  }

  /// Frees each of `entering` that the Gram matrix shows to be independent of the free columns and of the
  /// earlier ones. Returns whether all are.
  REGRESS_COLD bool extend(std::span<const Index> entering) {
    const Range old_rows{0, size_};
    const Range new_rows{size_, std::ssize(entering)};
    const Range all_new{0, new_rows.size};
    check_allocation_size(design_.data().context, "the Gram matrix", new_rows.end(), new_rows.end());
    Matrix<Real> T = make_zeros<Matrix<Real>>(new_rows.end(), new_rows.end());
    for (Index c = 0; c < size_; ++c) {
      for (Index k = 0, row = 0; k < row_count(); ++k) {
        if (is_free(get_column(k))) T(row++, c) = T_(k, c);
      }
    }
    columns_ = get_free_columns();
    Indices added;
    for (const Index j : entering) {
      added.push_back(j);
      columns_.push_back(j);
      is_free_[j] = 1;
    }
    design_.set_working_set(columns_);
    Matrix<Real> gram = design_.compute_gram(columns_, added);

    // Each new column of T starts as an entering column minus its projection onto the free ones.
    Matrix<Real> projections = make_zeros<Matrix<Real>>(size_, new_rows.size);
    add_cross_product(writable(projections), view(T, old_rows, old_rows), view(gram, old_rows, all_new));
    multiply(writable(gram, new_rows, all_new), view(projections).transpose(), view(projections),
             Update::subtract);
    multiply(writable(T, old_rows, new_rows), view(T, old_rows, old_rows), view(projections),
             Update::subtract);
    for (Index k = new_rows.first; k < new_rows.end(); ++k) T(k, k) = 1;
    const InverseCholesky factor =
        inverse_cholesky(view(gram, new_rows, all_new), make_pivot_rule(T, new_rows));
    const Matrix<Real> vectors =
        product(view_cols(T, new_rows),
                view(copy_columns(factor.T, make_complement(factor.deferred, new_rows.size))));
    copy_tile(writable_cols(T, {size_, vectors.cols()}), view(vectors));
    for (const Index k : factor.deferred) is_free_[get_column(size_ + k)] = 0;
    set_factor(std::move(T), size_ + vectors.cols());
    return factor.deferred.empty();
  }

  /// Factors all columns of the last `extend` again, and decides from the rows which are independent.
  REGRESS_COLD void factor_from_rows() {
    const ColumnSubproblem<Real> subproblem(design_, columns_, penalty_.factors);
    const ScaledData<Real> scaled = subproblem.make_scaled_data(penalty_.l2);
    Basis basis = find_basis(scaled, penalty_.l2, PivotOrder::by_index);
    const Index rank = basis.rank();
    for (Index k = 0; k < row_count(); ++k) {
      is_free_[get_column(k)] = rank == row_count() ? 1 : 0;
      const int exponent = scaled.scaling().x_exponent(k) - design_.scaling().x_exponent(get_column(k));
      for (Index c = 0; exponent != 0 && c < rank; ++c) basis.T(k, c) = std::ldexp(basis.T(k, c), exponent);
    }
    for (const Index k : basis.kept) is_free_[get_column(k)] = 1;
    set_factor(std::move(basis.T), rank);
    has_downdates_ = false;
  }

  /// The Newton step for a `gradient` of all features, with one entry per row of T.
  struct Step {
    Vector<Real> direction;
    double norm;  ///< Of the change in the fitted values, augmented with the rows of the penalty.
  };

  REGRESS_COLD Step compute_step(const Vector<Real>& gradient) const {
    Vector<Real> entries(row_count());
    for (Index k = 0; k < row_count(); ++k) entries[k] = gradient[get_column(k)];
    Step step{make_zeros(row_count()), 0};
    for (Index c = 0; c < size_; ++c) {
      const double coordinate = dot(column(T_, c), entries.data(), row_count());
      add_multiple(step.direction.data(), coordinate, column(T_, c), row_count());
      step.norm += coordinate * coordinate;
    }
    step.norm = std::sqrt(step.norm);
    return step;
  }

  /// Fixes the coefficient of row `k`, and makes `direction` the Newton step of the others. A reflection
  /// moves that row into the last column of T, which is dropped. It skips zeros, so recent rows cost the
  /// least.
  REGRESS_COLD void remove(Index k, Vector<Real>& direction) {
    const Index last = --size_;
    // With the largest entry as the pivot, a coefficient far smaller than the others keeps its digits.
    Index pivot = last;
    for (Index c = 0; c < last; ++c) pivot = std::abs(T_(k, c)) > std::abs(T_(k, pivot)) ? c : pivot;
    for (Index i = 0; i < row_count(); ++i) std::swap(T_(i, pivot), T_(i, last));
    Vector<Real> unit(last + 1);
    for (Index c = 0; c <= last; ++c) unit[c] = T_(k, c);
    const double scale = compute_scale_factor(std::abs(unit[last]));  // For the squares.
    for (Index c = 0; c <= last; ++c) unit[c] *= scale;
    const double norm = std::copysign(compute_norm(unit.data(), unit.size()), unit[last]);
    Vector<Real> projection = make_zeros(row_count());
    for (Index c = 0; c <= last; ++c) {
      if (unit[c] != 0) add_multiple(projection.data(), unit[c] /= norm, column(T_, c), row_count());
    }
    if (projection[k] != 0)
      add_multiple(direction.data(), -direction[k] / projection[k], projection.data(), row_count());
    add_multiple(projection.data(), 1, column(T_, last), row_count());
    for (Index c = 0; c < last; ++c) {
      if (unit[c] != 0)
        add_multiple(column(T_, c), -unit[c] / (1 + unit[last]), projection.data(), row_count());
      T_(k, c) = 0;
    }
    direction[k] = 0;
    is_free_[get_column(k)] = 0;
    has_downdates_ = true;
  }

 private:
  /// The penalized norm, and the rank tolerance, for each row of T.
  REGRESS_COLD Matrix<Real> get_norms_and_tolerances() const {
    Matrix<Real> values(row_count(), 2);
    for (Index k = 0; k < row_count(); ++k) {
      values(k, 0) = std::hypot(design_.norm(get_column(k)), std::sqrt(penalty_.get_l2(get_column(k))));
      values(k, 1) = design_.statistics().rank_tolerances[get_column(k)];
    }
    return values;
  }

  /// The thresholds for the combinations in the columns `entering` of T.
  PivotRule make_pivot_rule(const Matrix<Real>& T, Range entering) const {
    // Above this, the Gram matrix cannot distinguish a column from a combination of others.
    constexpr double max_condition_estimate = 1e11;
    const Matrix<Real> norms = get_norms_and_tolerances();
    PivotRule rule{make_zeros<Matrix<Real>>(entering.size, 3), max_condition_estimate};
    for (Index c = 0; c < entering.size; ++c) {
      const double* const combination = column(T, entering.first + c);
      rule.columns(c, PivotRule::norm) = std::sqrt(sum_squared_terms(combination, norms.data(), row_count()));
      for (Index k = 0; k < row_count(); ++k)
        rule.columns(c, PivotRule::tolerance) += std::abs(combination[k]) * norms(k, 1);
      rule.columns(c, PivotRule::shift) = penalty_.get_l2(get_column(entering.first + c));
    }
    return rule;
  }

  /// The first `size` columns of `T` count.
  REGRESS_COLD void set_factor(Matrix<Real> T, Index size) {
    T_ = std::move(T);
    size_ = size;
    const Matrix<Real> norms = get_norms_and_tolerances();
    condition_estimate_ = 1;
    for (Index c = 0; c < size; ++c)
      condition_estimate_ =
          std::max(condition_estimate_, sum_squared_terms(column(T_, c), norms.data(), row_count()));
  }

  DesignMatrix& design_;
  const elastic_net::Penalty& penalty_;
  Indices columns_;
  SignedVector<char> is_free_;  // One flag per feature.
  Matrix<Real> T_;
  Index size_ = 0;  // The number of free columns, which is that of the columns of T in use.
  double condition_estimate_ = 1;
  bool has_downdates_ = false;
};

}  // namespace regress::detail::bounded
