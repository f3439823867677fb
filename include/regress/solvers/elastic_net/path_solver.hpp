#pragma once

#include <algorithm>
#include <cmath>
#include <span>
#include <utility>
#include <vector>

#include "regress/solvers/elastic_net/active_set.hpp"
#include "regress/solvers/elastic_net/extended_precision_active_set.hpp"

namespace regress::detail::elastic_net {

/// The smallest `Penalty::l1`, divided by `divisor`, at which no penalized feature with this `gradient`
/// violates the KKT conditions at 0.
inline double compute_max_l1(const DesignMatrix& design, const Penalty& penalty, const Vec& gradient,
                             double divisor = 1) {
  const ColumnScaling& scaling = design.scaling();
  double largest = 0;
  for (Index j = 0; j < design.feature_count(); ++j) {
    if (design.norm(j) == 0 || penalty.get_factor(j) == 0) continue;
    const double l1 = penalty.get_descent_rate(gradient[j]) / (divisor * penalty.get_factor(j));
    const int exponent = scaling.x_exponent(j) + scaling.y_exponent(design.target());
    largest = std::max(largest, exponent != 0 ? std::ldexp(l1, -exponent) : l1);
  }
  return largest;
}

/// Solves a sequence of decreasing penalties with warm starts.
///
/// `ActiveSet` solves a batch of penalties on one working set: the columns closest to entering. One pass over
/// the data then checks the KKT conditions of the whole batch, and the solver resumes at the first failure.
/// Large supports go to a `LargeSupportSolver`, and ill-conditioned ones to `ExtendedPrecisionActiveSet`.
template <class Real = double>
class PathSolver {
 public:
  /// Receives each solution, in order.
  using Callback = FunctionRef<void(const Iterate&)>;

  /// `large_support_solver` may be null.
  PathSolver(DesignMatrix& design, LargeSupportSolver* large_support_solver, const StoppingRule& rule,
             SparseCoefficients initial = {})
      : design_(design),
        large_support_solver_(large_support_solver),
        rule_(rule),
        active_set_(design),
        gradient_(design.statistics().correlations) {
    current_.coef = std::move(initial);
    if (current_.coef.size() == 0) return;
    design_.set_working_set(current_.coef.columns);
    std::copy_n(design_.compute_gradients({&current_.coef, 1}).data(), gradient_.size(), gradient_.data());
  }

  void run(std::span<const Penalty> penalties, Callback callback) {
    if (penalties.empty()) return;
    double last_l1 = compute_max_l1(design_, penalties.front(), gradient_);
    for (std::size_t batch_size = 1; !penalties.empty();) {
      run_continuation(last_l1, penalties.front());
      const std::size_t solved_count =
          is_large_support(current_.coef, penalties.front())
              ? solve_large_support(penalties.front(), callback)
              : solve_batch(penalties.first(std::min(batch_size, penalties.size())), &callback);
      last_l1 = penalties[solved_count > 0 ? solved_count - 1 : 0].l1;
      penalties = penalties.subspan(solved_count);
      batch_size = solved_count == batch_size ? std::min(2 * batch_size, max_batch_size)
                                              : std::max<std::size_t>(solved_count, 1);
    }
  }

 private:
  static constexpr std::size_t max_batch_size = 8;

  /// Solutions on the working set, not yet checked against the other columns.
  struct Candidates {
    std::vector<SparseCoefficients> coefs;
    Indices iterations;
    std::vector<SupportAccuracy> accuracies;
  };

  Index get_max_active_count(const Penalty& penalty) const {
    return large_support_solver_ != nullptr ? large_support_solver_->get_max_active_count(penalty)
                                            : design_.feature_count();
  }

  bool is_large_support(const SparseCoefficients& coef, const Penalty& penalty) const {
    return coef.size() > get_max_active_count(penalty);
  }

  /// On wide data, solves intermediate penalties first. One large decrease would fill the active set with the
  /// wrong columns, and once there is one per row they can only be exchanged one at a time.
  void run_continuation(double initial_l1, const Penalty& penalty) {
    constexpr int max_stages = 30;
    if (design_.feature_count() <= design_.row_count() || penalty.l1 == 0) return;
    double factor = std::min(initial_l1 / penalty.l1, 1e100);
    for (int count = 0; count < max_stages; ++count) {
      const bool is_half_full = 2 * current_.coef.size() > design_.row_count();
      const Index previous_iterations = current_.iterations;
      factor /= is_half_full ? 4 : 32;
      Penalty stage = penalty;
      stage.l1 *= factor;
      stage.l2 *= factor;
      if (factor < 4 || !is_finite(stage.l1 + stage.l2)) break;
      while (!is_large_support(current_.coef, stage) && solve_batch({&stage, 1}, nullptr) == 0) continue;
      is_retry_ = false;
      if (is_half_full && current_.iterations == previous_iterations) break;
    }
  }

  /// Returns the number of solved penalties: 0 if the problem is returned to the active set.
  std::size_t solve_large_support(const Penalty& penalty, Callback callback) {
    current_.converged = false;
    large_support_solver_->solve(penalty, rule_, current_);
    needs_restart_ = may_be_rank_deficient_ = true;
    if (!current_.converged && !is_large_support(current_.coef, penalty)) return 0;
    report_solution(callback);
    return 1;
  }

  /// The active columns, and those closest to entering by the last gradient.
  Indices select_working_set(const Penalty& penalty) const {
    Indices columns = current_.coef.columns;
    const std::vector<char> is_active = make_column_mask(columns, design_.feature_count());
    ColumnRanking<Real> ranking(design_.feature_count());
    for (Index j = 0; j < design_.feature_count(); ++j) {
      if (is_active.data()[j] != 0 || design_.norm(j) == 0) continue;
      ranking.add(j, penalty.compute_violation(j, gradient_[j]) / design_.norm(j));
    }
    for (const Index j : ranking.select_top(256 + std::ssize(columns))) columns.push_back(j);
    return columns;
  }

  /// Stops before a penalty at which the Gram matrix of the previous support is numerically singular.
  Candidates solve_on_working_set(std::span<const Penalty> penalties) {
    const Indices columns = select_working_set(penalties.front());
    design_.set_working_set(columns);
    if (!needs_restart_) active_set_.update_gradient();
    Candidates candidates;
    for (const Penalty& penalty : penalties) {
      const bool is_first = candidates.coefs.empty();
      if (needs_restart_ || !active_set_.can_reuse_factor(penalty)) {
        needs_restart_ = !active_set_.restart(is_first ? current_.coef : candidates.coefs.back(), penalty) &&
                         !may_be_rank_deficient_;
        if (needs_restart_) break;
      }
      may_be_rank_deficient_ = false;
      const Index max_iterations = rule_.max_iterations - (is_first ? current_.iterations : 0);
      const Index max_active_count = get_max_active_count(penalty);
      Iterate candidate = active_set_.solve(penalty, columns, max_iterations, max_active_count);
      candidates.coefs.push_back(std::move(candidate.coef));
      candidates.iterations.push_back(candidate.iterations);
      candidates.accuracies.push_back(active_set_.estimate_accuracy());
      if (candidates.coefs.back().size() > max_active_count) break;
    }
    return candidates;
  }

  /// Returns the number of solved penalties. `callback` is null for a continuation stage.
  std::size_t solve_batch(std::span<const Penalty> penalties, const Callback* callback) {
    auto [coefs, iterations, accuracies] = solve_on_working_set(penalties);
    if (coefs.empty()) {
      if (callback == nullptr) return 1;
      solve_in_extended_precision(penalties.front());
      report_solution(*callback);
      return 1;
    }
    const Matrix<Real> gradients = design_.compute_gradients(coefs);
    const bool has_failed_restart = needs_restart_;
    for (std::size_t k = 0; k < coefs.size(); ++k) {
      const bool is_stalled = is_retry_ && iterations[k] == 0;
      current_.coef = std::move(coefs[k]);
      current_.iterations += iterations[k];
      std::copy_n(column(gradients, static_cast<Index>(k)), gradient_.size(), gradient_.data());
      needs_restart_ = has_failed_restart || k + 1 < coefs.size();
      if (is_large_support(current_.coef, penalties[k])) return k;
      const bool has_violation =
          update_duality_gap(design_, penalties[k], current_, gradient_.data(), accuracies[k]);
      is_retry_ = has_violation && !is_stalled && current_.iterations < rule_.max_iterations;
      if (is_retry_) return k;
      if (callback == nullptr) break;
      finalize_solution(penalties[k], has_violation, accuracies[k]);
      report_solution(*callback);
    }
    return coefs.size();
  }

  /// For an iterate that the Gram matrix cannot improve, or that has reached the iteration limit.
  void finalize_solution(const Penalty& penalty, bool has_violation, const SupportAccuracy& accuracy) {
    if (has_violation && current_.iterations >= rule_.max_iterations) {
      current_.converged = current_.gap <= rule_.tolerance * current_.objective;
      return;
    }
    // A loose tolerance applies only at the iteration limit.
    const double tolerance = std::min(rule_.tolerance, StoppingRule::default_tolerance);
    // An error above the rounding level would widen the KKT margins, and so hide violations.
    const bool is_at_rounding_level =
        accuracy.error <=
        design_.estimate_gradient_error(current_.coef) *
            std::sqrt(accuracy.condition_estimate * static_cast<double>(current_.coef.size()));
    current_.converged = !has_violation && is_at_rounding_level &&
                         current_.gap <= tolerance * current_.objective &&
                         accuracy.condition_estimate <= rule_.max_condition_estimate;
    if (!current_.converged) solve_in_extended_precision(penalty);
  }

  /// That method adds one column per iteration, so if a few do not suffice, the solver for large supports
  /// finds the support first, where it can.
  void solve_in_extended_precision(const Penalty& penalty) {
    constexpr Index max_trial_iterations = 16;
    needs_restart_ = true;
    if (large_support_solver_ != nullptr && large_support_solver_->tolerates_ill_conditioning(penalty)) {
      const Index max_iterations = std::min(current_.iterations + max_trial_iterations, rule_.max_iterations);
      ExtendedPrecisionActiveSet<Real>(design_, penalty).solve(current_, {0, max_iterations});
      if (current_.converged) return;
      large_support_solver_->solve(penalty, rule_, current_);
      may_be_rank_deficient_ = current_.converged && is_large_support(current_.coef, penalty);
      if (may_be_rank_deficient_) return;
    }
    ExtendedPrecisionActiveSet<Real>(design_, penalty).solve(current_, rule_);
  }

  void report_solution(Callback callback) {
    callback(current_);
    current_.iterations = 0;
    is_retry_ = false;
  }

  DesignMatrix& design_;
  LargeSupportSolver* large_support_solver_;
  StoppingRule rule_;
  ActiveSet<Real> active_set_;
  Iterate current_;
  Vector<Real> gradient_;              // At or near `current_`.
  bool needs_restart_ = true;          // `active_set_` is not at `current_`.
  bool may_be_rank_deficient_ = true;  // `current_` does not come from an active-set method.
  bool is_retry_ = false;              // The current penalty has failed a KKT check.
};

}  // namespace regress::detail::elastic_net
