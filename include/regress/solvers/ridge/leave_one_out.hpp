#pragma once

#include <cmath>
#include <optional>
#include <utility>
#include <vector>

#include "regress/core/progress.hpp"
#include "regress/solvers/ridge/tall_leave_one_out.hpp"

namespace regress::detail::ridge {

/// Leave-one-out errors for wide data: (C y)_i / C_ii, for C = inverse(Z Z' + alpha I) (Rifkin and Lippert
/// 2007). This does not form 1 - leverage, which would cancel on such data.
template <class Real = double>
class WideLeaveOneOut {
 public:
  WideLeaveOneOut(const Dataset& data, bool centered)
      : data_(data),
        centered_(centered),
        Z_(data.X, data.weights, centered),
        gram_(compute_row_gram(data.context, Z_)),
        y_(make_centered_matrix(data.Y, data.weights, centered).values),
        intercept_direction_(Vector<Real>::Zero(y_.size())) {
    for (Index i = 0; centered && i < intercept_direction_.size(); ++i)
      intercept_direction_[i] = std::sqrt(data.weights[i] / Z_.total_weight());
  }

  /// Adds the errors for some leading `alphas`, the first of which has the index `first` in `errors`, and
  /// returns their number.
  Index add_errors(Alphas alphas, LeaveOneOutErrors& errors, Index first) const {
    Matrix<Real> projected = Matrix<Real>::Zero(y_.size(), 2);
    std::optional<Matrix<Real>> S =
        compute_dual_factor(gram_, data_.weights, Z_.total_weight(), centered_, alphas[0]);
    if (!S) {
      require_finite(data_.context, "X", data_.X);
      const GradedLeastSquares<> graded(data_, centered_, alphas[0]);
      Matrix<Real> Q = graded.copy_range_basis();
      for (Index k = 0; k < Q.cols(); ++k)
        Q.col(k) -= intercept_direction_.dot(Q.col(k)) * intercept_direction_;
      S = product(Q, graded.inverse_factor());
      projected = project_onto_complement(Q);
    }
    // The scale of C cancels in the ratio, but its entries could overflow or underflow.
    const double magnitude = S->template lpNorm<Eigen::Infinity>();
    const double scale = is_safe_magnitude(magnitude) ? 1 : compute_scale_factor(magnitude);
    const ShiftedInverses<> inverses(*S * scale, scale == 1 ? alphas : alphas.first(1));
    const Matrix<Real> numerators = product(inverses.vectors(), inverses.solve(y_));
    Matrix<Real> denominators(y_.size(), inverses.alpha_count());
    inverses.compute_quadratic_forms(view(inverses.vectors()), writable(denominators));
    const double max_denominator = denominators.col(0).maxCoeff();
    std::vector<HighLeverageRow> high_leverage_rows;
    for (Index i = 0; i < y_.size(); ++i) {
      if (data_.weights[i] == 0) continue;
      // An entry far below those of other rows is dominated by their rounding errors.
      if (projected(i, 1) > 0 ? projected(i, 1) < 1e-6 : denominators(i, 0) < 1e-8 * max_denominator) {
        high_leverage_rows.push_back({i, inverses.alpha_count()});
        continue;
      }
      for (Index a = 0; a < inverses.alpha_count(); ++a) {
        const double multiplier =
            projected(i, 1) > 0 ? std::ldexp(alphas.data()[a], -2 * std::ilogb(scale)) : 1;
        const double error = (multiplier * numerators(i, a) + projected(i, 0)) /
                             (multiplier * denominators(i, a) + projected(i, 1));
        errors.add(i, first + a, error, errors.sums);
      }
    }
    if (!high_leverage_rows.empty()) {
      HighLeverageErrors<Real>({.data = data_, .fit_intercept = centered_})
          .add(high_leverage_rows, alphas, errors, first);
    }
    return inverses.alpha_count();
  }

 private:
  /// P y and the diagonal of P, where P projects onto the orthogonal complement of Q and the intercept. On
  /// that subspace C is P / alpha. Both are exactly 0 for a row that is independent of the others.
  Matrix<Real> project_onto_complement(const Matrix<Real>& Q) const {
    Matrix<Real> P = -product(Q, Q.transpose());
    Matrix<Real> result = Matrix<Real>::Zero(y_.size(), 2);
    for (Index i = 0; i < y_.size(); ++i) {
      P.col(i) -= intercept_direction_[i] * intercept_direction_;
      P(i, i) += 1;
      const double diagonal = P.col(i).squaredNorm();  // As P = P'P, and with far less rounding than P(i, i).
      if (diagonal > 1e-24) result.row(i) << P.col(i).dot(y_), diagonal;
    }
    return result;
  }

  Dataset data_;
  bool centered_;
  CenteredColumns<> Z_;
  Matrix<Real> gram_;
  Vector<Real> y_;
  Vector<Real> intercept_direction_;  // The weighted column of ones, normalized; or zeros.
};

/// Adds the errors for all `alphas` by elimination of a factor, if X allows that for each of them.
template <class Real = double>
bool add_errors_by_elimination(const Problem& problem, Alphas alphas, LeaveOneOutErrors& errors) {
  const Dataset& data = problem.data;
  if (!should_eliminate_factor({data})) return false;
  Vector<Real> sums = make_zeros(std::ssize(alphas));
  Vector<Real> residuals;
  for (Index a = 0; a < sums.size(); ++a) {
    if (!data.X.sparse()->find_leave_one_out_residuals(replace_alpha(problem, alphas.data()[a]), residuals))
      return false;
    for (Index i = 0; i < residuals.size(); ++i) {
      if (data.weights[i] > 0) errors.add(i, a, std::sqrt(data.weights[i]) * residuals[i], sums);
    }
  }
  errors.sums = std::move(sums);
  return true;
}

/// At least two rows must have positive weight, and y must be finite.
template <class Real = double>
LeaveOneOutErrors compute_leave_one_out_errors(const Problem& problem, Alphas alphas, bool store_row_errors,
                                               ProgressReporter& progress) {
  const Dataset& data = problem.data;
  const Index count = std::ssize(alphas);
  if (store_row_errors) check_allocation_size(data.context, "cv_results", data.X.rows(), count);
  LeaveOneOutErrors errors{Vector<Real>::Zero(count),
                           Matrix<Real>::Zero(store_row_errors ? data.X.rows() : 0, count)};
  if (add_errors_by_elimination<Real>(problem, alphas, errors)) {
    progress.advance(count);
    return errors;
  }
  const std::optional<Algorithm> algorithm = select_leave_one_out_algorithm(data);
  if (!algorithm) {
    fail(data.context, "X is sparse and ", format_shape(data.X), ", but leave-one-out needs at most ",
         max_sparse_gram_size, " rows or at most as many columns; use folds, as in {.cv = 5}");
  }
  check_gram_size(data);
  const auto add_segments = [&](const auto& add_segment) {
    for (Index solved_count = 0; solved_count < count;) {
      const Index covered_count =
          add_segment(alphas.subspan(static_cast<std::size_t>(solved_count)), solved_count);
      solved_count += covered_count;
      progress.advance(covered_count);
    }
  };
  if (algorithm == Algorithm::wide) {
    const UniformPenaltyData<Real> uniform(replace_alpha(problem, alphas.back()));
    const WideLeaveOneOut<> wide(*uniform, problem.fit_intercept);
    add_segments([&](Alphas remaining, Index first) {
      if (remaining[0] == 0 && !problem.penalty_factors.empty())
        return WideLeaveOneOut<>(data, problem.fit_intercept).add_errors(remaining.first(1), errors, first);
      return wide.add_errors(remaining, errors, first);
    });
  } else {
    const CrossMoments moments = compute_moments(data, problem.fit_intercept);
    add_segments([&](Alphas remaining, Index first) {
      const TallLeaveOneOut<> tall(replace_alpha(problem, remaining[0]), moments, remaining);
      tall.add_errors(errors, first);
      return tall.alpha_count();
    });
  }
  return errors;
}

}  // namespace regress::detail::ridge
