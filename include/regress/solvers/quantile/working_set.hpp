#pragma once

#include <algorithm>
#include <cmath>
#include <utility>
#include <vector>

#include "regress/solvers/quantile/column_selection.hpp"
#include "regress/solvers/quantile/interior_point.hpp"
#include "regress/solvers/quantile/restricted_program.hpp"
#include "regress/solvers/quantile/row_selection.hpp"

namespace regress::detail::quantile_regression {

/// Runs the simplex method on a working set of rows and columns, and extends the set until every other row
/// keeps the sign of its residual and every other column satisfies the optimality condition. The
/// working rows come from the candidates: a sample, a band around its solution, or all rows. If those are
/// many, `InteriorPoint` selects a few per column.
template <class Real = double>
class WorkingSetSolver {
 public:
  WorkingSetSolver(const QuantileProblem<Real>& problem, Vertex<Real>& vertex)
      : problem_(problem), vertex_(vertex), selection_(problem) {}

  /// Moves the vertex to the optimum of a sample of the rows, if there are enough of them.
  void solve_sample() {
    if (!selection_.uses_sample()) return;
    band_size_ = 0;
    const Vec weights = selection_.draw_sample_weights();
    is_candidate_ = SignedVector<char>(weights.size());
    for (Index i = 0; i < weights.size(); ++i) is_candidate_[i] = static_cast<char>(weights[i] > 0);
    if (std::ranges::contains(is_candidate_, 1)) optimize(weights);
  }

  /// Moves the vertex to the optimum for its residuals.
  void solve() {
    is_candidate_ = SignedVector<char>(problem_.row_count());
    band_size_ = selection_.band_size();
    selection_.mark_band(vertex_.residuals, band_size_, is_candidate_);
    optimize(problem_.data.weights);
  }

  Index pivot_count() const { return pivot_count_; }

 private:
  /// `optimal` refers to all rows, but only to the columns of the vertex.
  enum class Outcome { optimal, rows_added, too_few_rows };

  ErrorContext get_context() const { return problem_.data.data.context; }

  void optimize(const Vec& weights) {
    narrowing_count_ = 0;
    narrowing_factor_ = 1;
    activate_candidates();
    Vec gradient = compute_gradient(weights);
    update_columns(problem_, gradient, vertex_);
    narrow_rows(weights, gradient);
    for (bool had_optimal_rows = false;;) {
      const Index earlier_pivot_count = pivot_count_;
      const Outcome outcome = solve_restricted(weights, gradient);
      const bool has_optimal_rows = outcome == Outcome::optimal;
      // Without a pivot, the columns that were added last violated the condition only by rounding errors.
      const bool is_unchanged =
          std::exchange(had_optimal_rows, has_optimal_rows) && pivot_count_ == earlier_pivot_count;
      if (has_optimal_rows && (is_unchanged || vertex_.size() == problem_.column_count())) return;
      if (outcome == Outcome::too_few_rows) widen_rows();
      gradient = compute_gradient(weights);
      const Index added_count = has_optimal_rows ? update_columns(problem_, gradient, vertex_) : 0;
      if (has_optimal_rows && added_count == 0) return;
      if (is_narrowed_ && 8 * added_count > vertex_.size()) {
        activate_candidates();
        gradient = compute_gradient(weights);
      }
      if (!is_narrowed_ && (outcome == Outcome::too_few_rows || added_count > 0))
        narrow_rows(weights, gradient);
    }
  }

  /// Makes the candidates and the basic rows the working rows, and gives each row the sign of its residual.
  void activate_candidates() {
    const Index n = problem_.row_count();
    for (Index i = 0; i < n; ++i) vertex_.signs[i] = std::copysign(1.0, vertex_.residuals[i]);
    for (const Index row : vertex_.basis) {
      if (row >= n) continue;
      is_candidate_[row] = 1;
      vertex_.signs[row] = 0;
    }
    is_working_ = is_candidate_;
    is_narrowed_ = false;
  }

  /// Keeps the working rows that have small residuals at the estimated optimum. The others get the signs that
  /// they have there, and `gradient` follows.
  void narrow_rows(const Vec& weights, Vec& gradient) {
    constexpr Index max_narrowing_count = 16;
    const Index k = vertex_.size();
    const Indices rows = find_working_rows();
    const Index count = k + narrowing_factor_ * std::max(k / 2, std::ssize(rows) / 20);
    if (problem_.data.Z.entries() || k < 16 || 3 * count > 2 * std::ssize(rows) ||
        ++narrowing_count_ > max_narrowing_count)
      return;
    const Submatrix<Real> A(get_context(), problem_.data.Z, rows, vertex_.columns, problem_.factors);
    const LinearProgram<Real> program =
        make_restricted_program(problem_, vertex_, A, rows, weights, gradient);
    InteriorPoint<Real> estimate(A, program);
    if (!estimate.solve((count + k) / 2)) return;
    std::vector<double> magnitudes;
    for (Index i = 0; i < A.row_count(); ++i) magnitudes.push_back(std::abs(estimate.get_residual(i)));
    const double threshold =
        quantile(magnitudes, static_cast<double>(count) / static_cast<double>(rows.size()));
    for (Index i = 0; i < A.row_count(); ++i) {
      if (program.signs[i] == 0 || std::abs(estimate.get_residual(i)) <= threshold) continue;
      is_working_[IndexSpan(rows)[i]] = 0;
      vertex_.signs[IndexSpan(rows)[i]] = std::copysign(1.0, estimate.get_residual(i));
    }
    is_narrowed_ = true;
    gradient = compute_gradient(weights);
  }

  void widen_rows() {
    const bool has_all_rows = band_size_ == 0 || !std::ranges::contains(is_candidate_, 0);
    if (has_all_rows && !is_narrowed_)
      fail<ConvergenceError>(get_context(),
                             "the basis became singular; remove nearly dependent columns of X");
    if (is_narrowed_) narrowing_factor_ *= 3;
    if (!has_all_rows) selection_.mark_band(vertex_.residuals, band_size_ *= 2, is_candidate_);
    activate_candidates();
  }

  Indices find_working_rows() const {
    Indices rows;
    for (Index i = 0; i < is_working_.size(); ++i) {
      if (is_working_[i] != 0) rows.push_back(i);
    }
    return rows;
  }

  Vec compute_gradient(const Vec& weights) const {
    Vec duals = make_uninitialized<Vec>(weights.size());
    const double bias = problem_.quantile - 0.5;
    for (Index i = 0; i < duals.size(); ++i) duals[i] = weights[i] * (bias + vertex_.signs[i] / 2);
    return problem_.apply_factors(problem_.data.Z.multiply_transposed(duals.data()));
  }

  Outcome solve_restricted(const Vec& weights, const Vec& gradient) {
    if (vertex_.size() == 0) return Outcome::optimal;
    const Indices rows = find_working_rows();
    const Submatrix<Real> A(get_context(), problem_.data.Z, rows, vertex_.columns, problem_.factors);
    LinearProgram<Real> program = make_restricted_program(problem_, vertex_, A, rows, weights, gradient);
    Simplex<Real> simplex(get_context(), A, program);
    const bool is_bounded = simplex.solve();
    pivot_count_ += simplex.pivot_count();
    if (!is_bounded) return Outcome::too_few_rows;

    Vertex<Real> next = vertex_;
    apply_solution(problem_, std::move(program), rows, next);
    Indices crossed;
    for (Index i = 0; i < weights.size(); ++i) {
      if (next.signs[i] * next.residuals[i] < 0 && is_working_[i] == 0 && weights[i] > 0)
        crossed.push_back(i);
    }
    // So many wrong signs mean that the new vertex is further from the optimum than the old one.
    if (2 * crossed.size() > rows.size()) return Outcome::too_few_rows;
    vertex_ = std::move(next);
    for (const Index i : crossed) {
      is_working_[i] = is_candidate_[i] = 1;
      vertex_.signs[i] = -vertex_.signs[i];
    }
    return crossed.empty() ? Outcome::optimal : Outcome::rows_added;
  }

  const QuantileProblem<Real>& problem_;
  Vertex<Real>& vertex_;
  RowSelection<Real> selection_;
  SignedVector<char> is_candidate_;
  SignedVector<char> is_working_;
  bool is_narrowed_ = false;
  Index narrowing_count_ = 0;
  Index narrowing_factor_ = 1;
  double band_size_ = 0;  // 0 for the sample.
  Index pivot_count_ = 0;
};

}  // namespace regress::detail::quantile_regression
