#pragma once

#include <algorithm>
#include <utility>

#include "regress/core/allocation.hpp"
#include "regress/solvers/least_squares/combination_products.hpp"

namespace regress::detail {

/// Which of a set of dependent columns are kept.
enum class PivotOrder {
  by_norm,  ///< Those of larger norm, which keeps a minimum-norm solution accurate.
  by_index,
};

/// Finds a `Basis` by Cholesky QR with reorthogonalization. The Gram matrix decides every clearly independent
/// column. The residual of each other column after projection onto the basis is then formed from the rows, in
/// a further pass, where it does not suffer cancellation. Each pass resolves another factor of
/// sqrt(max_condition) in the condition number, and the passes end when every column is kept or dropped.
template <class Real = double>
class BasisFinder {
 public:
  /// The orthogonality error stays below about epsilon times the sum of `max_condition` and the condition
  /// number of Z.
  BasisFinder(const ScaledData<>& scaled, double alpha, double max_condition = default_max_condition)
      : scaled_(scaled), moments_(scaled.moments()), rule_(make_pivot_rule(scaled, alpha, max_condition)) {}

  Basis find(PivotOrder pivot_order) {
    InverseCholesky first = inverse_cholesky(moments_.gram(), rule_);
    if (first.deferred.empty()) {
      return {.T = std::move(first.T),
              .condition_estimate = first.condition_estimate,
              .trace = first.trace,
              .orthogonality_error = machine_epsilon * first.condition_estimate};
    }
    return find_with_deferred_columns(pivot_order, first.deferred);
  }

  /// As `find`, for approximate moments whose factorization left the columns `deferred`, and whose basis is
  /// orthonormal to within `orthogonality_error`. The rows decide those columns, in a few more passes.
  Basis find_from_approximation(const Indices& deferred, double orthogonality_error) {
    initial_orthogonality_error_ = orthogonality_error;
    return find_with_deferred_columns(PivotOrder::by_norm, deferred);
  }

  /// A basis within the span of `vectors`, whose leading columns are `leading_columns`.
  Basis find_within(Matrix<Real> vectors, Indices leading_columns) {
    reset_basis();
    pending_ = std::move(vectors);
    leading_columns_ = std::move(leading_columns);
    resolve_all_pending();
    return std::move(basis_);
  }

 private:
  static constexpr double max_group_norm_ratio = 16;

  Index feature_count() const { return moments_.feature_count(); }
  double get_norm(Index j) const { return rule_.columns(j, PivotRule::norm); }

  /// The norm in units where the penalty is uniform, so that unpenalized columns precede all others.
  double get_pivot_norm(Index j) const {
    constexpr double min_penalty_factor = 1e-200;
    const double original_norm = get_norm(j) / scaled_.x_factor(j);
    if (scaled_.penalty_factors().empty()) return original_norm;
    return original_norm / std::sqrt(std::max(scaled_.penalty_factor(j), min_penalty_factor));
  }

  bool is_redundant(Index j) const { return scaled_.data().X.rounding(j).is_redundant; }

  /// For data whose Gram matrix did not decide the columns `deferred`.
  REGRESS_COLD Basis find_with_deferred_columns(PivotOrder pivot_order, const Indices& deferred) {
    Indices order;
    Vector<Real> pivot_norms(feature_count());
    for (Index j = 0; j < feature_count(); ++j) {
      pivot_norms[j] = get_pivot_norm(j);
      if (get_norm(j) > rule_.columns(j, PivotRule::tolerance)) order.push_back(j);
    }
    const bool defers_only_constants = std::ssize(order) + std::ssize(deferred) == feature_count();
    if (pivot_order == PivotOrder::by_norm && !defers_only_constants)
      sort_by_magnitude(order, pivot_norms.data(), std::ssize(order));
    // A redundant column in the basis would raise the tolerance of every column after it.
    Indices redundant;
    std::erase_if(order, [&](Index j) {
      if (is_redundant(j)) redundant.push_back(j);
      return is_redundant(j);
    });
    if (order.empty()) order.swap(redundant);
    factor_columns(order);
    resolve_all_pending();
    add_columns(redundant);
    for (const Index j : redundant) order.push_back(j);
    if (pivot_order == PivotOrder::by_norm && has_dependence_on_smaller_columns()) find_by_norm_groups(order);
    return std::move(basis_);
  }

  REGRESS_COLD void reset_basis() {
    basis_ = {.T = make_uninitialized(feature_count(), 0),
              .orthogonality_error = initial_orthogonality_error_};
  }

  /// Factors the Gram matrix of the columns in `order`.
  void factor_columns(const Indices& order) {
    const Index count = std::ssize(order);
    const Index* const indices = order.data();
    const Matrix<Real> gram = copy_principal_submatrix(moments_.products, order);
    PivotRule rule{make_uninitialized(count, 3), rule_.limit};
    for (Index j = 0; j < count; ++j) {
      for (Index k = 0; k < 3; ++k) rule.columns(j, k) = rule_.columns(indices[j], k);
    }
    const InverseCholesky factor = inverse_cholesky(view(gram), rule);
    Matrix<Real> vectors = make_zeros<Matrix<Real>>(feature_count(), count);
    for (Index j = 0; j < count; ++j) {
      for (Index i = 0; i <= j; ++i) vectors(indices[i], j) = factor.T(i, j);
    }
    reset_basis();
    leading_columns_ = Indices(order);
    accept_vectors(vectors, factor, machine_epsilon);
  }

  void resolve_all_pending() {
    constexpr int max_passes = 60;  // Far more than the precision of `double` can require.
    for (int pass = 0; !leading_columns_.empty(); ++pass) resolve_pending(pass == max_passes);
  }

  /// While a column is pending, smaller ones may enter the basis before it. If it is then dropped, their
  /// entries in its null vector, and the errors of those entries, are magnified in the original units.
  bool has_dependence_on_smaller_columns() const {
    for (Index i = 0; i < basis_.null_vectors.cols(); ++i) {
      const double min_norm = get_pivot_norm(basis_.dropped.data()[i]) / max_group_norm_ratio;
      for (const Index j : basis_.kept) {
        if (basis_.null_vectors(j, i) != 0 && get_pivot_norm(j) < min_norm) return true;
      }
    }
    return false;
  }

  /// Restarts, and decides each group of columns of similar norm before any smaller one.
  REGRESS_COLD void find_by_norm_groups(const Indices& descending) {
    reset_basis();
    for (auto first = descending.begin(); first != descending.end();) {
      auto last = first + 1;
      while (last != descending.end() &&
             get_pivot_norm(*last) >= get_pivot_norm(*first) / max_group_norm_ratio &&
             is_redundant(*last) == is_redundant(*first))
        ++last;
      add_columns(Indices(first, last));
      first = last;
    }
  }

  /// Keeps or drops each of `columns`, given the current basis.
  REGRESS_COLD void add_columns(Indices columns) {
    leading_columns_ = std::move(columns);
    pending_ = make_zeros<Matrix<Real>>(feature_count(), std::ssize(leading_columns_));
    for (Index i = 0; i < pending_.cols(); ++i) pending_(leading_columns_.data()[i], i) = 1;
    resolve_all_pending();
  }

  /// Moves the accepted `vectors` into the basis, and leaves the others pending.
  void accept_vectors(const Matrix<Real>& vectors, const InverseCholesky& factor, double gram_error) {
    const Indices accepted = make_complement(factor.deferred, vectors.cols());
    for (const Index j : accepted) {
      basis_.kept.push_back(leading_columns_.data()[j]);
      double squared_norm = 0;
      for (Index i = 0; i < feature_count(); ++i) squared_norm += std::pow(vectors(i, j) * get_norm(i), 2);
      basis_.condition_estimate = std::max(basis_.condition_estimate, squared_norm);
      basis_.trace += squared_norm;
    }
    append_columns(basis_.T, copy_columns(vectors, accepted));
    basis_.orthogonality_error = std::max(
        {basis_.orthogonality_error, gram_error * factor.condition_estimate, estimate_projection_error()});
    pending_ = copy_columns(vectors, factor.deferred);
    select_leading_columns(factor.deferred);
  }

  double estimate_projection_error() const { return machine_epsilon * std::sqrt(basis_.condition_estimate); }

  void select_leading_columns(Indices indices) {
    for (Index& index : indices) index = leading_columns_.data()[index];
    leading_columns_ = std::move(indices);
  }

  /// Drops the pending vectors whose residual is within the rank tolerance, and accepts those whose residual
  /// is clearly above it.
  void resolve_pending(bool is_last_pass) {
    const CombinationProducts sums =
        compute_combination_products(scaled_, rule_, pending_, leading_columns_, basis_.T);
    const Index d = pending_.cols();
    Matrix<Real> projections = multiply_transposed(basis_.T, sums.with_columns);
    Matrix<Real> residual_gram = make_copy(view(sums.gram));
    multiply(writable(residual_gram), std::as_const(projections).transpose(), projections, Update::subtract);
    Indices undecided;
    PivotRule rule{make_zeros<Matrix<Real>>(d, 3), 0};
    double max_projected_fraction = 0;
    for (Index i = 0; i < d; ++i) {
      double tolerance = 0;
      for (Index j = 0; j < feature_count(); ++j)
        tolerance += std::abs(pending_(j, i)) * rule_.columns(j, PivotRule::tolerance);
      const double projected_squares =
          dot(column(projections, i), column(projections, i), projections.rows());
      if (is_last_pass ||
          residual_gram(i, i) + 4 * basis_.orthogonality_error * projected_squares <= tolerance * tolerance) {
        zero_small_projections(column(projections, i), leading_columns_.data()[i], tolerance);
        basis_.truncation_error += tolerance / get_norm(leading_columns_.data()[i]);
        continue;
      }
      // Projection cancels most digits of a vector that lies mostly in the span, so it stays pending.
      const bool is_accurate = 4 * projected_squares <= sums.gram(i, i);
      if (is_accurate)
        max_projected_fraction =
            std::max(max_projected_fraction, std::sqrt(projected_squares / sums.gram(i, i)));
      rule.columns(std::ssize(undecided), PivotRule::norm) = std::sqrt(sums.gram(i, i));
      rule.columns(std::ssize(undecided), PivotRule::tolerance) =
          is_accurate ? tolerance : 2 * std::sqrt(sums.gram(i, i));
      undecided.push_back(i);
    }
    multiply(writable(pending_), basis_.T, projections, Update::subtract);
    const Indices dependent = make_complement(undecided, d);
    for (const Index i : dependent) basis_.dropped.push_back(leading_columns_.data()[i]);
    append_columns(basis_.null_vectors, copy_columns(pending_, dependent));

    const double error = machine_epsilon +
                         (basis_.orthogonality_error * max_projected_fraction + estimate_projection_error()) *
                             max_projected_fraction;
    rule.limit = std::max(4.0, rule_.limit * machine_epsilon / error);
    const Matrix<Real> gram = copy_principal_submatrix(residual_gram, undecided);
    const InverseCholesky factor = inverse_cholesky(view(gram), rule);
    select_leading_columns(undecided);
    accept_vectors(product(copy_columns(pending_, undecided), factor.T), factor, error);
  }

  /// In the original units, a rounding error along a much smaller column would be a large coefficient.
  void zero_small_projections(double* projections, Index leading_column, double tolerance) const {
    for (Index k = 0; k < basis_.rank(); ++k) {
      if (get_pivot_norm(basis_.kept.data()[k]) < get_pivot_norm(leading_column) / 4 &&
          std::abs(projections[k]) <= tolerance)
        projections[k] = 0;
    }
  }

  const ScaledData<>& scaled_;
  const CrossMoments& moments_;
  PivotRule rule_;
  double initial_orthogonality_error_ = 0;
  Basis basis_;
  Matrix<Real> pending_;     // Combinations of columns that are neither kept nor dropped yet.
  Indices leading_columns_;  // The column of Z that each pending combination represents.
};

template <class Real = double>
REGRESS_NOINLINE Basis find_basis(const ScaledData<>& scaled, double alpha, PivotOrder pivot_order,
                                  double max_condition = default_max_condition) {
  return BasisFinder<>(scaled, alpha, max_condition).find(pivot_order);
}

}  // namespace regress::detail
