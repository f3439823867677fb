#pragma once

#include <algorithm>
#include <limits>

#include "regress/svm/detail/dual.hpp"

// Solvers for a dual whose whole kernel matrix K is in memory.
namespace regress::detail {

/// Sequential minimal optimisation: each step moves the variable with the largest rise up, and the partner
/// that gains most by the second-order rule down (Fan, Chen and Lin, 2005). Stops at a violation of `target`
/// or after `limit` steps, and returns the number of steps.
template <class Problem, class Mat, class Real = double>
Index take_pair_steps(Problem& dual, const Mat& K, double target, Index limit) {
  const Index size = dual.size();
  const Eigen::ArrayX<Real> diagonal = K.diagonal();
  const double flat = std::max(1e-14 * diagonal.abs().maxCoeff(), 1e-150);

  // Eigen vectorises the search for a largest value, but not for its position.
  Eigen::ArrayX<Real> scores(size);
  const auto best = [&] {
    const double* const found = std::find(scores.data(), scores.data() + size - 1, scores.maxCoeff());
    return static_cast<Index>(found - scores.data());
  };
  for (Index steps = 0; steps < limit; ++steps) {
    scores = dual.rises();
    const Index i = best();
    const double rise = scores[i];
    const double violation = rise - dual.falls().minCoeff();
    if (!(violation > target)) return steps;

    const auto curvatures = (diagonal + diagonal[i] - 2 * K.col(i).array()).max(flat);
    scores = ((rise - dual.falls()).max(0) * (1 / violation)).square() / curvatures;
    const Index j = best();
    const double step =
        std::min({(rise - dual.falls()[j]) / curvatures[j], dual.room(i, 1), dual.room(j, -1)});
    if (!(step > 0)) return steps;
    dual.move(i, step);
    dual.move(j, -step);
    dual.residual -= step * (K.col(i) - K.col(j));
  }
  return limit;
}

/// Conjugate gradients on the free variables, restarted without each one that meets zero or a bound. They
/// follow the long, flat valleys of an ill-conditioned K, across which pairs only zigzag. Returns
/// their cost, counted in pair steps, which is at most `limit`.
template <class Problem, class Mat, class Real = double>
Index take_conjugate_steps(Problem& dual, const Mat& K, double target, Index limit) {
  constexpr Index most_steps = 1000;
  constexpr Index most_free = 512;  // With more, pairs do as well in the time.
  Indices free;
  for (Index i = 0; i < dual.size(); ++i) {
    if (dual.is_free(i)) free.push_back(i);
  }
  if (std::ssize(free) > most_free) return 0;
  const Index price = 1 + std::ssize(free) / 8;
  Index steps = 0;
  Vector<Real> direction;
  Vector<Real> slope;
  Vector<Real> change(dual.size());
  double last_norm = 0;  // Zero at a restart.
  for (; steps < std::min(most_steps, limit / price) && free.size() > 1; ++steps) {
    const Index* const rows = free.data();
    slope.resize(std::ssize(free));
    for (Index k = 0; k < slope.size(); ++k) slope[k] = dual.rises()[rows[k]];
    if (!(slope.maxCoeff() - slope.minCoeff() > target)) break;
    slope.array() -= slope.mean();
    const double norm = slope.squaredNorm();
    direction = last_norm > 0 ? Vector<Real>(slope + norm / last_norm * direction) : slope;
    direction.array() -= direction.mean();  // Keeps sum(b) at zero.
    last_norm = norm;

    change.setZero();
    for (Index k = 0; k < slope.size(); ++k) change += direction[k] * K.col(rows[k]);
    const double gain = slope.dot(direction);
    const double curvature = take_rows(change, free).dot(direction);
    if (!(gain > 0)) break;
    double length = curvature > 0 ? gain / curvature : std::numeric_limits<double>::max();
    for (Index k = 0; k < slope.size(); ++k) {
      if (direction[k] != 0)
        length = std::min(length, dual.room(rows[k], direction[k]) / std::abs(direction[k]));
    }
    for (Index k = 0; k < slope.size(); ++k) dual.move(rows[k], length * direction[k]);
    dual.residual -= length * change;
    if (std::erase_if(free, [&](Index i) { return !dual.is_free(i); }) > 0) last_norm = 0;
  }
  return steps * price;
}

/// Alternates the two kinds of step until the violation is `target`, or for `limit` pair steps, whose number
/// it returns.
template <class Problem>
Index solve_in_memory(Problem& dual, const Mat& K, double target, Index limit) {
  const Index batch = 2 * dual.size();
  Index steps = 0;
  while (true) {
    const Index taken = take_pair_steps(dual, K, target, std::min(batch, limit - steps));
    steps += taken;
    if (taken < batch) return steps;
    steps += take_conjugate_steps(dual, K, target / 2, limit - steps);
  }
}

}  // namespace regress::detail
