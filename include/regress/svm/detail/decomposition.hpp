#pragma once

#include <algorithm>
#include <utility>
#include <vector>

#include "regress/core/progress.hpp"
#include "regress/svm/detail/kernel_matrix.hpp"
#include "regress/svm/detail/smo.hpp"
#include "regress/svm/detail/working_set.hpp"

namespace regress::detail {

/// Solves a dual of any size by decomposition (Joachims, 1999): choose some variables, improve them with the
/// others held still, and bring all residuals up to date with one batch of kernel columns.
///
/// The choice is a working set small enough for `solve_in_memory`; or, once most variables have settled, all
/// of the others, which are then decomposed in the same way. That is shrinking.
template <class Problem>
class Decomposition {
 public:
  Decomposition(Index max_steps, bool shrinking, ProgressReporter& progress)
      : max_steps_(max_steps), shrinking_(shrinking), progress_(progress) {}

  Index steps() const { return steps_; }

  /// Improves `dual` until its violation is at most `target`. It stops short when the steps run out, or when
  /// rounding leaves no variable able to move.
  void solve(Problem& dual, auto& K, double target) {
    // How far a part is solved before the other variables are looked at again.
    constexpr double working_set_gain = 0.1;
    constexpr double shrunk_gain = 1e-3;
    Indices chosen;
    for (bool moved = true; moved && steps_ < max_steps_;) {
      const double violation = dual.violation();
      if (!(violation > target)) return;
      const Indices unsettled = unsettled_variables(dual);
      if (shrinking_ && std::ssize(unsettled) <= dual.size() / 4) {
        moved = improve(dual, K, unsettled, std::max(target, violation * shrunk_gain));
      } else {
        chosen = working_set(dual, chosen);
        moved = improve(dual, K, chosen, std::max(target, violation * working_set_gain));
      }
    }
  }

 private:
  /// Solves for the `chosen` variables, and tells whether any of them moved.
  bool improve(Problem& dual, auto& K, const Indices& chosen, double target) {
    Problem part = dual.part(chosen);
    if (auto submatrix = K.submatrix(chosen); part.size() > most_in_memory) {
      solve(part, submatrix, target);
    } else {
      const Index limit = std::min(max_steps_ - steps_, 256 * part.size());
      const Index taken = solve_in_memory(part, submatrix.dense(), target, limit);
      steps_ += taken;
      progress_.advance(taken);
    }
    std::vector<KernelTerm> terms;
    for (Index k = 0; k < part.size(); ++k) {
      const Index i = chosen.data()[k];
      const double change = part.coef()[k] - dual.coef()[i];
      if (change != 0) terms.push_back({.column = i, .factor = -change, .keep = part.is_free(k)});
      dual.set(i, part.coef()[k]);
    }
    K.add_columns(dual.residual, terms);
    return !terms.empty();
  }

  Index steps_ = 0;
  Index max_steps_;
  bool shrinking_;
  ProgressReporter& progress_;
};

/// Takes a small dual that is solved to `tolerance` a million times closer to its optimum, as far as a few
/// cheap steps do. Returns their number, which is at most `max_steps`.
template <class Problem>
Index polish(Problem& dual, auto& K, double tolerance, Index max_steps, ProgressReporter& progress) {
  constexpr Index small = 500;
  if (dual.size() > small || dual.violation() > tolerance) return 0;
  Problem polished = dual;
  Decomposition<Problem> solver(std::min(max_steps, 20 * small), true, progress);
  solver.solve(polished, K, 1e-6 * tolerance);
  if (polished.violation() < dual.violation()) dual = std::move(polished);
  return solver.steps();
}

}  // namespace regress::detail
