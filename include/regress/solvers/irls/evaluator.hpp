#pragma once

#include <algorithm>
#include <utility>
#include <vector>

#include "regress/solvers/irls/loss.hpp"
#include "regress/solvers/irls/step_solver.hpp"

namespace regress::detail::irls {

inline bool are_equal(const Vec& a, const Vec& b) {
  return std::equal(a.data(), a.data() + a.size(), b.data(), b.data() + b.size());
}

/// Evaluates the loss at several points in one pass, and keeps the `WorkingRows` of one of them.
template <class Real = double>
class Evaluator {
 public:
  /// Far from the minimizer a curvature can be much smaller than its residual. A lower bound on their ratio
  /// limits the step of a group of such rows to about 1 / damping.
  static constexpr double far_damping = 0.1;
  static constexpr double near_damping = 1e-6;

  Evaluator(const Design<Real>& design, const Loss<Real>& loss) : design_(design), loss_(loss) {}

  /// Keeps the rows of column `kept_index` of `points`, unless that is negative.
  std::vector<Evaluation> evaluate(const Matrix<Real>& points, Index kept_index, double damping) {
    const Index p = design_.X.cols();
    if (kept_index >= 0) {
      if (rows_.weights.size() == 0) rows_.weights = make_uninitialized<Vec>(design_.X.rows());
      rows_point_ = make_copy<Vec>(view_cols(points, {kept_index, 1}));
    }
    const Matrix<Real> sums =
        design_.visit_products(points, true, [&](Range rows, Index k, double* values, double* totals) {
          if (k != kept_index) return loss_.evaluate(rows, 0, values, nullptr, totals);
          double* const weights = &rows_.weights[rows.first];
          if (rows_.response.size() == 0) return loss_.evaluate(rows, damping, values, weights, totals);
          double* const response = &rows_.response[rows.first];
          std::copy_n(values, rows.size, response);
          loss_.evaluate(rows, damping, values, weights, totals);
          for (Index i = 0; i < rows.size; ++i)
            response[i] = weights[i] > 0 ? response[i] + values[i] / weights[i] : 0;
        });
    std::vector<Evaluation> evaluations;
    for (Index k = 0; k < points.cols(); ++k) {
      evaluations.push_back({make_copy<Vec>(view_cols(points, {k, 1})),
                             make_copy<Vec>(view(sums, {0, p + 1}, {k, 1})), sums(p + loss_total, k),
                             sums(p + magnitude_total, k)});
      if (!design_.fit_intercept) evaluations.back().gradient[p] = 0;
    }
    return evaluations;
  }

  /// Throws if X is not finite.
  Evaluation evaluate_point(const Vector<Real>& point, double damping = near_damping) {
    Evaluation evaluation = std::move(evaluate(make_copy(view(point)), 0, damping).front());
    if (!all_finite(evaluation.gradient.data(), point.size()))
      require_finite(design_.context, "X", design_.X);
    return evaluation;
  }

  /// Makes later evaluations keep `WorkingRows::response` too.
  void enable_response() {
    if (rows_.response.size() > 0) return;
    rows_.response = make_uninitialized<Vec>(design_.X.rows());
    rows_point_.resize(0);
  }

  bool has_rows_at(const Vector<Real>& point) const { return are_equal(point, rows_point_); }

  const WorkingRows& get_rows_at(const Vector<Real>& point, double damping) {
    if (!has_rows_at(point)) evaluate_point(point, damping);
    return rows_;
  }

 private:
  const Design<Real>& design_;
  const Loss<Real>& loss_;
  WorkingRows rows_;
  Vector<Real> rows_point_;
};

}  // namespace regress::detail::irls
