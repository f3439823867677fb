#pragma once

#include <algorithm>
#include <cmath>
#include <optional>
#include <utility>

#include "regress/solvers/elastic_net/active_set.hpp"
#include "regress/solvers/irls/step_solver.hpp"

namespace regress::detail::irls {

/// Presents b'(G + L2) b / 2 - correlations'b to the elastic-net solver, where the diagonal L2 is the
/// quadratic part of a penalty. It must not outlive its arguments.
template <class Real = double>
class QuadraticModel final : public DesignMatrix {
 public:
  /// `gram` is G, with both triangles. `statistics` has the weight, mean, correlations and target norm.
  QuadraticModel(const Design<Real>& design, const Matrix<Real>& gram, const Penalty& penalty,
                 ColumnStatistics statistics)
      : DesignMatrix({design.context, design.X, design.X}, design.fit_intercept),
        gram_(gram),
        penalty_(penalty) {
    statistics.norms.resize(gram.cols());
    for (Index j = 0; j < gram.cols(); ++j) statistics.norms[j] = std::sqrt(gram(j, j) + penalty.get_l2(j));
    statistics.error_norms = statistics.norms;
    set_statistics(0, std::move(statistics), design.X);
  }

  /// The step from `start` to the minimizer with the L1 penalty, with 0 for the intercept. Returns nothing if
  /// the condition estimate of the support exceeds `max_condition`, or if the KKT conditions fail.
  std::optional<Vec> compute_step(const Vector<Real>& start, double max_condition) const {
    SparseCoefficients initial;
    Indices columns;
    for (Index j = 0; j < feature_count(); ++j) {
      if (norm(j) == 0) continue;
      columns.push_back(j);
      if (start[j] != 0) initial.add(j, start[j]);
    }
    const elastic_net::Penalty l1{.l1 = penalty_.l1, .factors = penalty_.factors};
    elastic_net::ActiveSet<Real> active_set(*this);
    active_set.restart(initial, l1);
    const SparseCoefficients coef =
        active_set.solve(l1, columns, 1000 + feature_count(), feature_count()).coef;
    if (!(active_set.estimate_accuracy().condition_estimate <= max_condition)) return std::nullopt;

    Vector<Real> gradient;
    update_gradient(coef, gradient);
    const double tolerance = 1e3 * estimate_gradient_error(coef);
    for (const Index j : columns) {
      if (l1.compute_violation(j, gradient[j]) > tolerance * norm(j)) return std::nullopt;
    }
    Vector<Real> step = make_zeros(start.size());
    coef.scatter(step.data());
    add_multiple(step.data(), -1, start.data(), feature_count());
    return step;
  }

  void select_target(Index /*target*/) override {}
  void set_working_set(const Indices& /*columns*/) override {}

  Mat compute_gram(const Indices& left, const Indices& right) const override {
    Matrix<Real> block(std::ssize(left), std::ssize(right));
    for (Index b = 0; b < block.cols(); ++b) {
      const Index k = right.data()[b];
      for (Index a = 0; a < block.rows(); ++a)
        block(a, b) = gram_(left.data()[a], k) + (left.data()[a] == k ? penalty_.get_l2(k) : 0);
    }
    return block;
  }

  void update_gradient(const SparseCoefficients& coef, Vec& gradient) const override {
    gradient = statistics().correlations;
    for (Index k = 0; k < coef.size(); ++k) {
      const Index j = coef.column(k);
      add_multiple(gradient.data(), -coef.value(k), column(gram_, j), feature_count());
      gradient[j] -= penalty_.get_l2(j) * coef.value(k);
    }
  }

  // `ActiveSet` never reads rows.
  Mat compute_gradients(std::span<const SparseCoefficients> /*coefs*/) const override { std::unreachable(); }
  ResidualSums compute_residual_sums(const PreciseFit& /*fit*/) const override { std::unreachable(); }

 private:
  const Matrix<Real>& gram_;
  const Penalty& penalty_;
};

}  // namespace regress::detail::irls
