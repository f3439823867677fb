#pragma once

#include <algorithm>
#include <cmath>
#include <optional>
#include <span>
#include <utility>

#include "regress/core/progress.hpp"
#include "regress/solvers/least_squares/least_squares.hpp"
#include "regress/solvers/ridge/shifted_inverses.hpp"
#include "regress/solvers/ridge/uniform_penalty.hpp"

// In this directory, lists of alphas are in ascending order, and datasets have one target. A `Problem` gives
// only the data, `fit_intercept` and valid penalty factors.
namespace regress::detail::ridge {

using Alphas = std::span<const double>;

/// The largest condition number of the Gram matrix for which unrefined coefficients are accepted.
struct MaxCondition {
  static constexpr double for_coefficients = 1e4;
  static constexpr double for_scores = 1e8;  ///< The error of predictions grows only with its square root.
};

template <class Real = double>
Solution attach_intercepts(const CrossMoments& moments, Matrix<Real> coefs) {
  Vector<Real> intercepts(coefs.cols());
  PreciseFit fit{PreciseVec::Zero(coefs.rows(), 2)};
  for (Index a = 0; a < coefs.cols(); ++a) {
    std::copy_n(column(coefs, a), coefs.rows(), fit.coef.data());
    intercepts[a] = compute_intercept(moments, fit).high;
  }
  return {std::move(coefs), std::move(intercepts)};
}

/// `solve_gram_segment` for ill-conditioned data. Only the first fit is refined against the rows. The others
/// are the updates b_0 - (alpha - alpha_0) inverse(G + alpha F) F b_0, while those are accurate.
template <class Real = double>
Solution solve_refined_segment(const ScaledData<>& scaled, Alphas alphas) {
  const CrossMoments& moments = scaled.moments();
  // Only a penalty too small to condition the columns needs the further passes of `find_ridge_basis`.
  Basis basis = find_basis(scaled, alphas[0], PivotOrder::by_norm, MaxCondition::for_coefficients);
  if (basis.condition_estimate > 1e9)
    basis = find_ridge_basis(scaled, alphas[0], MaxCondition::for_coefficients);
  const ShiftedInverses<Real> inverses(basis.T, alphas, scaled.penalty_factors());
  if (inverses.alpha_count() == 1 || !basis.dropped.empty()) return solve_gram(scaled, alphas[0]);
  const PreciseFit first = NormalEquations<>{scaled, basis, nullptr, alphas[0]}.solve(true).front();
  const Vector<Real> first_coef = Eigen::Map<const Vector<Real>>(first.coef.data(), moments.feature_count());
  const Matrix<Real> shrinkage = inverses.compute_shrinkage(first_coef);
  Matrix<Real> coefs = product(inverses.vectors(), shrinkage);
  Index count = 0;
  for (; count < inverses.alpha_count(); ++count) {
    double scaled_norm = 0;
    for (Index j = 0; j < first_coef.size(); ++j) {
      coefs(j, count) = first_coef[j] - coefs(j, count);
      scaled_norm +=
          std::abs(coefs(j, count)) * std::sqrt(moments.squares(j) + scaled.penalty(alphas.data()[count], j));
    }
    const double error = (basis.orthogonality_error + machine_epsilon * inverses.condition_estimate(count)) *
                         std::sqrt(basis.condition_estimate) * shrinkage.col(count).norm();
    if (count > 0 && error > 1e-10 * scaled_norm) break;
  }
  Solution fits = attach_intercepts(moments, Matrix<Real>(coefs.leftCols(count)));
  fits.intercepts[0] = first.intercept.high;
  return fits;
}

/// The fits for the first of `alphas` and for those that can share its factorization, one column each.
template <class Real = double>
Solution solve_gram_segment(const ScaledData<>& scaled, Alphas alphas, double max_condition) {
  if (alphas.size() == 1 || alphas[0] == 0 || scaled.is_rescaled()) return solve_gram(scaled, alphas[0]);
  InverseCholesky factor =
      inverse_cholesky(scaled.moments().gram(), make_pivot_rule(scaled, alphas[0], max_condition));
  if (!factor.deferred.empty()) return solve_refined_segment<Real>(scaled, alphas);
  const ShiftedInverses<Real> inverses(std::move(factor.T), alphas, scaled.penalty_factors());
  return attach_intercepts(scaled.moments(),
                           product(inverses.vectors(), inverses.solve(scaled.moments().correlations())));
}

/// The same for wide data. `gram` is that of the rows of `Z`.
template <class Real = double>
Solution solve_wide_segment(const Dataset& data, const CenteredColumns<>& Z, const Matrix<Real>& gram,
                            bool centered, Alphas alphas) {
  const CenteredMatrix y = make_centered_matrix(data.Y, data.weights, centered);
  std::optional<Matrix<Real>> S =
      compute_dual_factor(gram, data.weights, Z.total_weight(), centered, alphas[0]);
  if (!S || !is_safe_magnitude(std::sqrt(dot(y.values.data(), y.values.data(), y.values.size()))))
    return solve_wide(data, centered, alphas[0]);
  const ShiftedInverses<Real> inverses(std::move(*S), alphas);
  return make_primal_solution(Z, product(inverses.vectors(), inverses.solve(y.values)),
                              Matrix<Real>(y.mean).replicate(inverses.alpha_count(), 1));
}

/// The ridge fit for each of `alphas`, one column each. `progress` advances by one per alpha.
template <class Real = double>
Solution solve_path(const Problem& problem, Alphas alphas, ProgressReporter* progress = nullptr,
                    double max_condition = MaxCondition::for_coefficients) {
  const Dataset& data = problem.data;
  const bool centered = problem.fit_intercept;
  const Index count = std::ssize(alphas);
  check_allocation_size(data.context, "the path's coefficients", count, data.X.cols());
  Solution path{Matrix<Real>(data.X.cols(), count), Vector<Real>(count)};
  const auto solve_segments = [&](const auto& solve_segment) {
    for (Index solved_count = 0; solved_count < count;) {
      const Solution fits = solve_segment(alphas.subspan(static_cast<std::size_t>(solved_count)));
      std::copy_n(fits.coefs.data(), fits.coefs.size(), column(path.coefs, solved_count));
      std::copy_n(fits.intercepts.data(), fits.coefs.cols(), path.intercepts.data() + solved_count);
      solved_count += fits.coefs.cols();
      if (progress != nullptr) progress->advance(fits.coefs.cols());
    }
  };
  const Algorithm algorithm = select_algorithm({data});
  if (algorithm == Algorithm::sparse) {
    SparseLeastSquares<Real> solver(replace_alpha(problem, alphas.back()));
    solve_segments([&](Alphas remaining) { return solver.solve(remaining[0]); });
    return path;
  }
  check_gram_size(data);
  if (algorithm == Algorithm::wide) {
    require_finite(data.context, "y", data.Y);
    const UniformPenaltyData<Real> uniform(replace_alpha(problem, alphas.back()));
    const CenteredColumns<> Z((*uniform).X, data.weights, centered);
    const Matrix<Real> gram = compute_row_gram(data.context, Z);
    solve_segments([&](Alphas remaining) {
      if (remaining[0] == 0 && !problem.penalty_factors.empty()) return solve_wide(data, centered, 0);
      return uniform.unscale(solve_wide_segment(*uniform, Z, gram, centered, remaining));
    });
  } else {
    const CrossMoments moments = compute_moments(data, centered);
    solve_segments([&](Alphas remaining) {
      return solve_gram_segment(make_scaled_data(replace_alpha(problem, remaining[0]), moments), remaining,
                                max_condition);
    });
  }
  return path;
}

#ifdef REGRESS_COMPILED
extern template Solution solve_path(const Problem&, Alphas, ProgressReporter*, double);
#endif

}  // namespace regress::detail::ridge
