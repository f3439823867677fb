#pragma once

#include <algorithm>
#include <cmath>
#include <limits>
#include <span>
#include <utility>

#include "regress/solvers/bounded/feasible_point.hpp"
#include "regress/solvers/bounded/free_set.hpp"
#include "regress/solvers/elastic_net/column_ranking.hpp"
#include "regress/solvers/elastic_net/iterate.hpp"

namespace regress::detail::bounded {

/// Minimizes |y - Z b|^2 / 2 plus an L2 penalty, with each coefficient between two bounds: bounded-variable
/// least squares (Stark and Parker 1995), with columns that enter in blocks.
///
/// An iteration frees the coefficients that violate the KKT conditions most, up to as many as are free. It
/// then follows the Newton step of the free set, and fixes each coefficient that reaches a bound, so the
/// objective never increases. It costs one gradient, and O(k^2) per change among k free coefficients. The
/// method stops when no violation exceeds the rounding error. If that leaves the result ambiguous or ill
/// conditioned, it continues with gradients in double-double, which makes the steps iterative refinement.
/// Every tolerance is relative to the norm of a column, so the result does not depend on the units.
template <class Real = double>
class ActiveSet {
 public:
  /// `penalty` must have bounds and no L1 term. It starts at the projection of `initial`.
  REGRESS_COLD ActiveSet(DesignMatrix& design, const elastic_net::Penalty& penalty,
                         const SparseCoefficients& initial)
      : design_(design), penalty_(penalty), point_(design, penalty, initial), free_set_(design, penalty) {}

  /// Sets `iterate`, and adds to its iteration count. Returns false if it stopped because more than
  /// `max_free_count` coefficients would be free.
  REGRESS_COLD bool solve(elastic_net::Iterate& iterate, Index max_iterations, Index max_free_count) {
    Indices entering;
    for (Index j = 0; j < design_.feature_count(); ++j) {
      if (design_.norm(j) > 0 && point_.value(j) != 0 && penalty_.is_interior(j, point_.value(j)))
        entering.push_back(j);
    }
    iterate.converged = false;
    for (bool are_violators = false; free_set_.size() + std::ssize(entering) <= max_free_count;) {
      add_to_free_set(entering, are_violators);
      minimize_on_free_set(are_violators);
      entering = select_violators();
      are_violators = !entering.empty();
      if (are_violators) {
        if (iterate.iterations >= max_iterations) break;
        ++iterate.iterations;
      } else if (is_precise_ ? !free_set_.has_downdates() : is_accurate()) {
        iterate.converged = true;
        if (is_finite(error_)) follow_step(free_set_.compute_step(point_.gradient()));
        break;
      } else if (free_set_.has_downdates()) {
        entering = free_set_.get_free_columns();
        free_set_.clear();
      } else {
        is_precise_ = true;
        is_stalled_ = is_evaluated_ = false;
      }
    }
    iterate.coef = point_.get_coefficients();
    iterate.objective = point_.objective();
    iterate.gap = iterate.converged ? error_ * error_ / 2 : iterate.objective;
    return iterate.converged || iterate.iterations >= max_iterations;
  }

  /// After `solve`, the free columns and those of the others whose gradient is zero up to rounding. All
  /// minimizers agree on the remaining coefficients.
  REGRESS_COLD Indices find_unconstrained_columns() const {
    const ColumnStatistics& statistics = design_.statistics();
    const double gradient_error =
        point_.rounding_error() * std::sqrt(free_set_.condition_estimate()) + error_;
    Indices columns;
    for (Index j = 0; j < design_.feature_count(); ++j) {
      const double margin =
          gradient_error * statistics.error_norms[j] + statistics.rank_tolerances[j] * point_.residual_norm();
      if (free_set_.is_free(j) || (design_.norm(j) > 0 && point_.compute_violation(j) + margin > 0))
        columns.push_back(j);
    }
    return columns;
  }

  /// After `solve`, whether there may be other minimizers.
  bool is_degenerate() const { return std::ssize(find_unconstrained_columns()) > free_set_.size(); }

 private:
  using Step = FreeSet<Real>::Step;

  /// Coefficients from the Gram matrix lose this factor in accuracy. Above it, they are refined on the rows.
  static constexpr double max_condition_estimate = 1e4;

  /// The norm of a step that rounding errors explain.
  double get_step_tolerance() const {
    if (!is_precise_) return point_.rounding_error() * std::sqrt(free_set_.condition_estimate());
    return machine_epsilon * (std::sqrt(2 * point_.objective()) + point_.rounding_error());
  }

  bool is_accurate() const {
    return free_set_.condition_estimate() <= max_condition_estimate && error_ <= get_step_tolerance() &&
           !is_degenerate();
  }

  /// Near the rank tolerance, violators can displace free columns, which would stay fixed between their
  /// bounds and make the iterations zigzag. Half as many then enter.
  REGRESS_COLD void add_to_free_set(const Indices& entering, bool are_violators) {
    if (entering.empty()) return;
    const Indices free_columns = free_set_.get_free_columns();
    const auto factor = [&](std::span<const Index> columns) {
      if (!free_set_.extend(columns) && is_precise_) free_set_.factor_from_rows();
    };
    for (std::size_t count = entering.size(); count > 0; count /= 2) {
      factor({entering.data(), count});
      if (!are_violators) return;
      bool has_displaced = false;
      for (const Index j : free_columns) has_displaced = has_displaced || !free_set_.is_free(j);
      if (!has_displaced) {
        max_block_size_ =
            std::max(static_cast<Index>(2 * count), count < entering.size() ? 0 : max_block_size_);
        for (; count < entering.size(); ++count) has_entered_[entering[count]] = 0;
        return;
      }
      free_set_.clear();
      factor(free_columns);
    }
  }

  /// Takes Newton steps until they stop shrinking. Sets `error_` to the norm of the next one.
  REGRESS_COLD void minimize_on_free_set(bool has_new_violators) {
    constexpr double no_error = std::numeric_limits<double>::max();
    bool is_first = has_new_violators;
    for (double last_error = no_error;; is_first = false) {
      if (!std::exchange(is_evaluated_, true)) point_.evaluate(is_precise_);
      Step step = free_set_.compute_step(point_.gradient());
      error_ = step.norm;
      if (!is_finite(error_) || (!is_first && (error_ <= get_step_tolerance() || error_ > last_error / 2)))
        return;
      const Path path = follow_step(std::move(step));
      last_error = path.has_breakpoints ? no_error : error_;
      if (is_first && !is_precise_) is_stalled_ = std::sqrt(2 * path.decrease) <= get_step_tolerance();
    }
  }

  struct Path {
    double decrease = 0;  // Of the objective.
    bool has_breakpoints = false;
  };

  /// Moves to the minimum on the free set or on a subset of it.
  REGRESS_COLD Path follow_step(Step step) {
    Vector<Real>& direction = step.direction;
    is_evaluated_ = false;
    for (Path path;; path.has_breakpoints = true) {
      // Of the coefficients that block at once, the last has the smallest violation and the cheapest removal.
      double length = 1;
      Index blocking = -1;
      double blocking_bound = 0;
      double slope = 0;
      for (Index k = 0; k < direction.size(); ++k) {
        const Index j = free_set_.get_column(k);
        if (!free_set_.is_free(j)) direction[k] = 0;
        slope += direction[k] * point_.gradient()[j];
        const double bound = direction[k] < 0 ? penalty_.lower_bounds[j] : penalty_.upper_bounds[j];
        const double distance = std::abs(bound - point_.value(j));
        if (direction[k] == 0 || !is_finite(distance) || distance > length * std::abs(direction[k])) continue;
        length = std::min(distance / std::abs(direction[k]), length);
        blocking = k;
        blocking_bound = bound;
      }
      // As the remaining direction is orthogonal to the completed path, `slope` needs no new gradient.
      for (Index k = 0; length > 0 && k < direction.size(); ++k) {
        if (direction[k] != 0) point_.add(free_set_.get_column(k), length * direction[k]);
        direction[k] *= 1 - length;
      }
      path.decrease += length * slope / 2;
      if (blocking < 0) return path;
      point_.set(free_set_.get_column(blocking), blocking_bound);
      free_set_.remove(blocking, direction);
    }
  }

  /// The fixed columns with the largest violations. In double-double, a column enters at most once per
  /// decrease of the objective, which prevents cycling among dependent columns.
  REGRESS_COLD Indices select_violators() {
    if (is_stalled_ || (is_precise_ && penalty_.l2 == 0 && design_.is_exact_fit(point_.residual_norm())))
      return {};
    if (!is_precise_ || point_.objective() < (1 - 8 * machine_epsilon) * min_objective_) {
      has_entered_ = SignedVector<char>(design_.feature_count());
      entered_count_ = 0;
      if (is_precise_) min_objective_ = point_.objective();
    }
    elastic_net::ColumnRanking<Real> ranking(design_.feature_count());
    for (Index j = 0; j < design_.feature_count(); ++j) {
      const double norm = design_.norm(j);
      const double margin = is_precise_ ? 4 * machine_epsilon * point_.residual_norm() * norm
                                        : point_.rounding_error() * design_.statistics().error_norms[j];
      const double violation = point_.compute_violation(j);
      if (violation <= margin + 2 * error_ * norm || norm == 0 || free_set_.is_free(j) ||
          has_entered_[j] != 0)
        continue;
      ranking.add(j, violation / std::hypot(norm, std::sqrt(penalty_.get_l2(j))));
    }
    Indices violators = ranking.select_top(get_block_size() + entered_count_);
    for (const Index j : violators) has_entered_[j] = 1;
    entered_count_ += std::ssize(violators);
    return violators;
  }

  /// The free set at most doubles. Without a penalty, at most one column per row is independent.
  Index get_block_size() const {
    constexpr Index min_block_size = 16;
    const Index capacity = penalty_.l2 > 0 ? free_set_.size() : design_.row_count() - free_set_.size();
    return std::min(std::max(min_block_size, std::min(free_set_.size(), capacity)), max_block_size_);
  }

  DesignMatrix& design_;
  const elastic_net::Penalty& penalty_;
  FeasiblePoint<Real> point_;
  FreeSet<Real> free_set_;
  double error_ = 0;  // The norm of the Newton step at `point_`.
  bool is_precise_ = false;
  bool is_evaluated_ = false;  // The gradient of `point_` is current.
  bool is_stalled_ = false;    // In `double`, the last iteration gained no more than rounding errors.
  double min_objective_ = std::numeric_limits<double>::max();
  SignedVector<char> has_entered_;  // Since the objective last fell.
  Index entered_count_ = 0;
  Index max_block_size_ = design_.feature_count();
};

}  // namespace regress::detail::bounded
