#pragma once

#include <algorithm>
#include <cmath>
#include <utility>

#include "regress/solvers/elastic_net/duality_gap.hpp"
#include "regress/solvers/elastic_net/inverse_factor.hpp"

namespace regress::detail::elastic_net {

/// Minimizes the objective over a working set of columns, from their Gram matrix (Osborne, Presnell and
/// Turlach 2000).
///
/// Each iteration selects the entering columns by a greedy coordinate sweep over the zero coefficients, with
/// the active ones eliminated. It then minimizes the quadratic of the new signs exactly, and drops each
/// coefficient that reaches 0. It stops when no column violates the KKT conditions beyond rounding. Adding or
/// dropping one of k active columns costs O(k^2).
template <class Real = double>
class ActiveSet {
 public:
  explicit ActiveSet(const DesignMatrix& design) : design_(design), gradient_(design.feature_count()) {}

  /// Must be called after the working set of the design matrix changes.
  void update_gradient() { design_.update_gradient(support_.coef, gradient_); }

  /// Refactors at `initial`. Returns false if it had to drop linearly dependent columns.
  bool restart(const SparseCoefficients& initial, const Penalty& penalty) {
    support_ = SignedSupport(initial);
    penalty_ = penalty;
    for (bool has_all_columns = true;; has_all_columns = false) {
      const Matrix<Real> gram = compute_penalized_gram(support_.coef.columns, support_.size());
      InverseCholesky cholesky = inverse_cholesky(view(gram), max_condition_estimate);
      if (cholesky.deferred.empty()) {
        factor_ = InverseFactor<Real>(std::move(cholesky.T));
        update_gradient();
        return has_all_columns;
      }
      for (; !cholesky.deferred.empty(); cholesky.deferred.pop_back())
        support_.remove(cholesky.deferred.back());
    }
  }

  /// Whether `solve` accepts `penalty` without a `restart`.
  bool can_reuse_factor(const Penalty& penalty) const { return penalty.l2 == penalty_.l2; }

  /// Sets only `coef` and `iterations` of the result. Stops early if the support exceeds `max_active_count`.
  Iterate solve(const Penalty& penalty, const Indices& working_set, Index max_iterations,
                Index max_active_count) {
    penalty_ = penalty;
    Index iterations = 0;
    minimize_on_support();
    while (iterations < max_iterations && support_.size() <= max_active_count) {
      const Indices candidates = find_violators(working_set);
      if (candidates.empty() || !(add_to_active_set(candidates) || exchange_columns(candidates))) break;
      ++iterations;
      minimize_on_support();
    }
    return {.coef = support_.coef, .iterations = iterations};
  }

  SupportAccuracy estimate_accuracy() const {
    const Vector<Real> residuals = compute_kkt_residuals();
    const double squared_error = dot(residuals.data(), factor_.solve(residuals).data(), residuals.size());
    return {std::sqrt(std::max(squared_error, 0.0)), factor_.estimate_condition(get_active_norms(0))};
  }

 private:
  /// Above this, the Gram matrix cannot distinguish a column from a combination of others.
  static constexpr double max_condition_estimate = 1e11;

  double get_penalized_norm(Index j) const {
    return std::sqrt(design_.norm(j) * design_.norm(j) + penalty_.get_l2(j));
  }

  /// The result has `extra_count` further, uninitialized entries.
  Vector<Real> get_active_norms(Index extra_count) const {
    Vector<Real> norms(support_.size() + extra_count);
    for (Index k = 0; k < support_.size(); ++k) norms[k] = get_penalized_norm(support_.column(k));
    return norms;
  }

  /// The negative derivative of the objective by coefficient `j`, within the orthant.
  double compute_kkt_residual(Index j, double value, double sign) const {
    return gradient_[j] - penalty_.get_l2(j) * value - penalty_.get_l1(j) * sign;
  }

  Vector<Real> compute_kkt_residuals() const {
    Vector<Real> residuals(support_.size());
    for (Index k = 0; k < support_.size(); ++k)
      residuals[k] = compute_kkt_residual(support_.column(k), support_.value(k), support_.sign(k));
    return residuals;
  }

  double get_entering_sign(Index j) const { return get_sign(gradient_[j]); }

  /// The products of all `columns` with the last `count` of them.
  Matrix<Real> compute_penalized_gram(const Indices& columns, Index count) const {
    const Indices last(columns.end() - count, columns.end());
    Matrix<Real> gram = design_.compute_gram(columns, last);
    for (Index k = 0; k < count; ++k) gram(gram.rows() - count + k, k) += penalty_.get_l2(last.data()[k]);
    return gram;
  }

  /// Newton steps to the minimum on the support or on a subset of it. Later steps are iterative refinement.
  void minimize_on_support() {
    for (double last_decrement = std::numeric_limits<double>::max();;) {
      const Vector<Real> residuals = compute_kkt_residuals();
      const double tolerance = design_.estimate_gradient_error(support_.coef) / 8;
      Index k = 0;
      while (k < support_.size() && std::abs(residuals[k]) <= tolerance * design_.norm(support_.column(k)))
        ++k;
      if (k == support_.size()) return;
      Vector<Real> step = factor_.solve(residuals);
      const double decrement = dot(step.data(), residuals.data(), step.size());
      if (!is_finite(decrement) || decrement >= last_decrement / 4) return;
      last_decrement = decrement;
      while (const auto breakpoint = support_.find_first_breakpoint(step, 1)) {
        support_.step_to_breakpoint(step, *breakpoint);
        scale_vector(step, 1 - breakpoint->step);
        factor_.remove(breakpoint->index, step);
        last_decrement = std::numeric_limits<double>::max();  // The decrement falls only on a fixed support.
      }
      support_.take_step(step, 1);
      update_gradient();
    }
  }

  /// The zero coefficients with the largest KKT violations: at most as many as are active.
  Indices find_violators(const Indices& working_set) const {
    const std::vector<char> is_active = make_column_mask(support_.coef.columns, design_.feature_count());
    const double tolerance = design_.estimate_gradient_error(support_.coef);
    ColumnRanking<Real> ranking(design_.feature_count());
    for (const Index j : working_set) {
      const double violation = penalty_.compute_violation(j, gradient_[j]);
      if (violation > tolerance * design_.norm(j) && is_active.data()[j] == 0)
        ranking.add(j, violation / get_penalized_norm(j));
    }
    return ranking.select_top(
        std::clamp<Index>(support_.size(), 1, std::max<Index>(32, support_.size() / 8)));
  }

  /// The system of some candidate columns after elimination of the active ones.
  struct SchurComplement {
    Matrix<Real>
        combinations;  // Of the active columns, one per candidate, with extra rows for the candidates.
    Matrix<Real> gram;
    Vector<Real> residuals;
  };

  SchurComplement compute_schur_complement(const Indices& candidates) const {
    const Index count = std::ssize(candidates);
    Indices columns = support_.coef.columns;
    columns.insert(columns.end(), candidates.begin(), candidates.end());
    SchurComplement schur{compute_penalized_gram(columns, count), Matrix<Real>(count, count),
                          Vector<Real>(count)};
    factor_.eliminate(schur.combinations);
    const Vector<Real> residuals = compute_kkt_residuals();
    for (Index c = 0; c < count; ++c) {
      const Index j = candidates.data()[c];
      const double* const combination = column(schur.combinations, c);
      std::copy_n(combination + support_.size(), count, column(schur.gram, c));
      schur.residuals[c] = compute_kkt_residual(j, 0, get_entering_sign(j)) +
                           dot(combination, residuals.data(), support_.size());
    }
    return schur;
  }

  /// `sum_squared_terms` of column `j` plus a combination of the active columns.
  double sum_candidate_terms(Index j, const double* combination, const Vector<Real>& active_norms) const {
    return sum_squared_terms(combination, active_norms.data(), support_.size()) +
           get_penalized_norm(j) * get_penalized_norm(j);
  }

  /// Adds, with value 0, each candidate that is linearly independent and still violates the KKT conditions
  /// after the earlier ones are eliminated. Returns whether it added any.
  bool add_to_active_set(const Indices& candidates) {
    auto [combinations, gram, residuals] = compute_schur_complement(candidates);
    Vector<Real> active_norms = get_active_norms(residuals.size());
    const double gradient_error = design_.estimate_gradient_error(support_.coef);
    const Index initial_size = support_.size();
    for (Index c = 0; c < residuals.size(); ++c) {
      const Index j = candidates.data()[c];
      const Index size = support_.size();
      const double terms = sum_candidate_terms(j, column(combinations, c), active_norms);
      const double tolerance = gradient_error * std::sqrt(terms) * design_.norm(j) / get_penalized_norm(j);
      if (gram(c, c) * max_condition_estimate <= terms || get_entering_sign(j) * residuals[c] <= tolerance)
        continue;
      factor_.append(column(combinations, c), gram(c, c));
      support_.add(j, 0, get_entering_sign(j));
      active_norms[size] = get_penalized_norm(j);
      for (Index later = c + 1; later < residuals.size(); ++later) {
        const double multiplier = gram(later, c) / gram(c, c);
        add_multiple(column(combinations, later), -multiplier, column(combinations, c), size);
        combinations(size, later) = -multiplier;
        residuals[later] -= multiplier * residuals[c];
        for (Index i = later; i < residuals.size(); ++i) gram(i, later) -= multiplier * gram(i, c);
      }
    }
    return support_.size() > initial_size;
  }

  bool exchange_columns(const Indices& candidates) {
    bool has_exchanged = false;
    for (const Index j : candidates) has_exchanged = exchange_column(j) || has_exchanged;
    return has_exchanged;
  }

  /// Column `j` is a combination of the active ones, so a step along that null vector keeps the fitted
  /// values. If it lowers the penalty, `j` replaces the first active column whose coefficient reaches 0.
  bool exchange_column(Index j) {
    const SchurComplement schur = compute_schur_complement({j});
    const double sign = get_entering_sign(j);
    const double terms = sum_candidate_terms(j, schur.combinations.data(), get_active_norms(0));
    const double pivot = std::max(schur.gram(0, 0), 0.0);
    const double slope =
        sign * schur.residuals[0] - design_.estimate_gradient_error(support_.coef) * std::sqrt(terms);
    Vector<Real> direction(support_.size());
    for (Index k = 0; k < support_.size(); ++k) direction[k] = sign * schur.combinations(k, 0);
    const auto breakpoint = support_.find_first_breakpoint(direction);
    if (!breakpoint || pivot * max_condition_estimate > terms ||
        slope <= breakpoint->step * (pivot + 8 * machine_epsilon * terms))
      return false;
    const double component = direction[breakpoint->index];
    const double new_pivot =
        pivot + component * component / factor_.compute_inverse_diagonal(breakpoint->index);
    if (new_pivot * max_condition_estimate <= terms) return false;

    support_.step_to_breakpoint(direction, *breakpoint);
    factor_.remove(breakpoint->index, direction);
    scale_vector(direction, sign);
    factor_.append(direction.data(), new_pivot);
    support_.add(j, sign * breakpoint->step, sign);
    return true;
  }

  const DesignMatrix& design_;
  Penalty penalty_;
  SignedSupport support_;
  InverseFactor<Real> factor_;  // Of the columns of `support_`, in their order.
  Vector<Real> gradient_;       // Valid on the working set.
};

}  // namespace regress::detail::elastic_net
