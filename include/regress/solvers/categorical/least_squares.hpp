#pragma once

#include <algorithm>
#include <cmath>
#include <limits>
#include <optional>
#include <vector>

#include "regress/solvers/categorical/factorization.hpp"
#include "regress/solvers/categorical/residuals.hpp"
#include "regress/solvers/problem.hpp"
#include "regress/solvers/solution.hpp"

namespace regress::detail::categorical {

/// Minimum-norm least squares, or ridge, for one-hot and dense columns: a `Factorization`, then iterative
/// refinement until the estimated error is below epsilon. That usually takes two passes per target and per
/// dependent column.
///
/// It returns nothing for a problem that it cannot solve to that accuracy, such as one with nearly dependent
/// dense columns, and leaves those to the general solvers.
template <class Real = double>
class LeastSquares {
 public:
  LeastSquares(const Problem& problem, const ColumnBlocks& X)
      : problem_(problem),
        X_(X),
        penalties_(make_penalties(problem)),
        factorization_(problem.data.context, X, problem.data.weights, problem.fit_intercept, penalties_),
        is_solvable_(factorization_.is_valid() && find_null_space()) {}

  const Factorization<Real>& factorization() const { return factorization_; }

  std::optional<PreciseFit> fit_target(Index target) const {
    PreciseFit fit{make_zeros<PreciseVec>(feature_count()), {}, target};
    return is_solvable_ && refine(fit, &problem_.data.Y) ? std::optional(std::move(fit)) : std::nullopt;
  }

  std::optional<Solution> solve() const {
    const Index target_count = problem_.data.Y.cols();
    Solution solution{make_uninitialized(feature_count(), target_count), Vec(target_count),
                      factorization_.rank() - (problem_.fit_intercept ? 1 : 0)};
    for (Index k = 0; k < target_count; ++k) {
      const std::optional<PreciseFit> fit = fit_target(k);
      if (!fit) return std::nullopt;
      std::copy_n(fit->coef.data(), feature_count(), column(solution.coefs, k));
      solution.intercepts[k] = fit->intercept.high;
    }
    return solution;
  }

 private:
  static Vector<Real> make_penalties(const Problem& problem) {
    Vector<Real> penalties(problem.data.X.cols());
    for (Index j = 0; j < penalties.size(); ++j) penalties[j] = problem.l2 * problem.penalty_factor(j);
    return penalties;
  }

  Index feature_count() const { return penalties_.size(); }

  /// Sets `null_space_`, or returns false if a dependent column is not exactly dependent.
  bool find_null_space() {
    constexpr Index max_dimension = 64;  // Each costs passes over the rows.
    const Index dimension = std::ssize(factorization_.dependent_columns());
    if (dimension > max_dimension) return false;
    std::vector<Vector<Real>> vectors;
    for (Index k = 0; k < dimension; ++k) {
      std::optional<Vector<Real>> vector = refine_null_vector(factorization_.get_null_vector(k));
      if (!vector) return false;
      const double initial_norm = compute_norm(vector->data(), feature_count());
      for (int repetition = 0; repetition < 2; ++repetition)
        subtract_projection(vectors, vector->data(), *vector);
      const double norm = compute_norm(vector->data(), feature_count());
      if (!is_safe_magnitude(norm) || norm < 1e-3 * initial_norm) return false;
      for (double& value : *vector) value /= norm;
      vectors.push_back(std::move(*vector));
    }
    null_space_ = std::move(vectors);
    return true;
  }

  /// Returns nothing unless the refined vector is a null vector up to the rank tolerance.
  std::optional<Vector<Real>> refine_null_vector(Vector<Real> vector) const {
    PreciseFit fit{make_zeros<PreciseVec>(feature_count())};
    add_step(fit, vector);
    if (!refine(fit, nullptr)) return std::nullopt;
    double squares = Residuals<Real>(X_, nullptr, fit).compute_sums(problem_.data.weights).squares;
    double tolerance = 0;
    vector[feature_count()] = fit.intercept.high;
    for (Index j = 0; j < feature_count(); ++j) {
      vector[j] = fit.coef(j, 0);
      squares += penalties_[j] * vector[j] * vector[j];
      tolerance += std::abs(vector[j]) * factorization_.rank_tolerances()[j];
      vector[feature_count()] += vector[j] * factorization_.mean()[j];
    }
    return std::sqrt(squares) <= tolerance ? std::optional(std::move(vector)) : std::nullopt;
  }

  /// Subtracts from `out` the projection of `coef` onto `vectors`, which are orthonormal without their last
  /// entry.
  void subtract_projection(const std::vector<Vector<Real>>& vectors, const double* coef,
                           Vector<Real>& out) const {
    for (const Vector<Real>& vector : vectors)
      add_multiple(out.data(), -dot(vector.data(), coef, feature_count()), vector.data(), vector.size());
  }

  void add_step(PreciseFit& fit, const Vector<Real>& step) const {
    add_precisely(fit.coef, step);
    fit.intercept = fit.intercept + DoubleDouble{step[feature_count()]};
    for (const Index j : X_.dense_columns)
      fit.intercept = fit.intercept - DoubleDouble{factorization_.mean()[j]} * DoubleDouble{step[j]};
  }

  Vector<Real> compute_gradient(const PreciseFit& fit, const ResidualSums& sums) const {
    Vector<Real> gradient(feature_count() + 1);
    for (Index j = 0; j < feature_count(); ++j) {
      gradient[j] = (get_entry(sums.products, j) - DoubleDouble{factorization_.mean()[j]} * sums.total() -
                     DoubleDouble{penalties_[j]} * get_entry(fit.coef, j))
                        .high;
    }
    gradient[feature_count()] = sums.total().high;
    return gradient;
  }

  /// The largest contribution of one of `count` entries to the fitted values.
  double compute_scaled_magnitude(const double* coef, Index count) const {
    double magnitude = 0;
    for (Index j = 0; j < count; ++j)
      magnitude = std::max(magnitude, std::abs(coef[j]) * factorization_.norms()[j]);
    return magnitude;
  }

  /// Returns whether `fit` converged to the solution for `Y`, or for a zero target if that is null.
  bool refine(PreciseFit& fit, const RowSource* Y) const {
    const Index p = feature_count();
    const double contraction = std::min(1.0, 1e-12 * factorization_.condition_estimate());
    double previous_size = std::numeric_limits<double>::max();
    for (bool is_first = Y != nullptr;; is_first = false) {
      const ResidualSums sums = Residuals<Real>(X_, Y, fit).compute_sums(problem_.data.weights);
      Vector<Real> step = factorization_.solve(compute_gradient(fit, sums));
      subtract_projection(null_space_, step.data(), step);
      subtract_projection(null_space_, fit.coef.data(), step);
      if (!is_finite(sums.squares) || !all_finite(step.data(), step.size())) return false;
      add_step(fit, step);
      const double size = compute_scaled_magnitude(step.data(), p + 1);
      const double scale = compute_scaled_magnitude(fit.coef.data(), p) + std::sqrt(sums.squares) +
                           machine_epsilon * std::abs(fit.intercept.high) * factorization_.norms()[p];
      if (!is_first && size * contraction <= machine_epsilon * scale) return true;
      if (size > std::exchange(previous_size, size) / 4) return false;
    }
  }

  const Problem& problem_;
  const ColumnBlocks& X_;
  Vector<Real> penalties_;
  Factorization<Real> factorization_;
  std::vector<Vector<Real>> null_space_;
  bool is_solvable_;
};

}  // namespace regress::detail::categorical
