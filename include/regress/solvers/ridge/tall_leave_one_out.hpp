#pragma once

#include <algorithm>
#include <cmath>
#include <utility>
#include <vector>

#include "regress/data/tile_loops.hpp"
#include "regress/solvers/ridge/high_leverage.hpp"

namespace regress::detail::ridge {

/// Leave-one-out errors for tall data, from one pass for many alphas: the residual divided by 1 - leverage
/// (Allen 1974). Where that difference cancels, a second pass forms it as a sum of squares, as
/// `HighLeverageErrors` does but for all alphas at once. That class takes the rows that remain inaccurate.
template <class Real = double>
class TallLeaveOneOut {
 public:
  /// `problem.l2` must be `alphas[0]`.
  TallLeaveOneOut(const Problem& problem, const CrossMoments& moments, Alphas alphas)
      : problem_(problem),
        scaled_(make_scaled_data(problem, moments)),
        basis_(find_ridge_basis(scaled_, alphas[0], MaxCondition::for_coefficients)),
        fit_(NormalEquations<>{scaled_, basis_, nullptr, alphas[0]}.solve(true).front()),
        inverses_(basis_.T, alphas[0] == 0 || scaled_.is_rescaled() ? alphas.first(1) : alphas,
                  problem.penalty_factors),
        alphas_(alphas) {
    if (alpha_count() > 1) shrinkage_ = inverses_.compute_shrinkage(fit_.coef.col(0));
  }

  /// The number of leading alphas covered.
  Index alpha_count() const { return inverses_.alpha_count(); }

  /// Adds the errors for the covered alphas, the first of which has the index `first` in `errors`.
  void add_errors(LeaveOneOutErrors& errors, Index first) const {
    const auto add = [&](PartialSums& part, Range rows, Scratch& scratch) {
      add_tile(part, rows, errors, first, scratch);
    };
    const auto merge = [](PartialSums& total, const PartialSums& part) {
      total.sums += part.sums;
      for (const PendingRow& row : part.pending_rows) total.pending_rows.push_back(row);
    };
    const RowSource& X = problem_.data.X;
    const PartialSums total =
        reduce_tiles(X, static_cast<double>(X.cols() * (X.cols() + 8 * alpha_count())) / 8,
                     PartialSums{Vector<Real>::Zero(errors.sums.size())}, add, merge);
    errors.sums += total.sums;
    if (!total.pending_rows.empty()) add_pending_rows(total.pending_rows, errors, first);
  }

 private:
  /// A row for which 1 - leverage cancels.
  struct PendingRow : HighLeverageRow {
    Vector<Real> coordinates;  // The centered, weighted row times S.
    Vector<Real> residuals;    // Weighted, for each of its alphas.
  };

  struct PartialSums {
    Vector<Real> sums;
    std::vector<PendingRow> pending_rows = {};
  };

  /// The relative error of the leverages and of the changes in the residuals.
  double estimate_error(Index a) const {
    return basis_.orthogonality_error + machine_epsilon * inverses_.condition_estimate(a);
  }

  /// The squared residual norm of the fit `V.col(k)` to the indicator of each of `rows`, from one pass.
  Vector<Real> sum_indicator_squares(const std::vector<PendingRow>& rows, const Matrix<Real>& V) const {
    const Dataset data = scaled_.data();
    const auto add = [&](Matrix<Real>& sums, Range tile, Scratch& scratch) {
      Tile negated = scratch.take(tile.size, V.cols());
      multiply(negated, scaled_.read_centered_tile(tile, scratch), V);
      Tile sqrt_weights = scratch.take(tile.size, 1);
      for (Index i = 0; i < tile.size; ++i) sqrt_weights(i, 0) = std::sqrt(data.weights[tile.first + i]);
      for (Index k = 0; k < V.cols(); ++k) {
        const Index row = rows.data()[k].row;
        const double intercept =
            scaled_.centered() ? std::sqrt(data.weights[row]) / scaled_.moments().weight : 0;
        add_multiple(column(negated, k), intercept, sqrt_weights.data(), tile.size);
        if (row >= tile.first && row < tile.end()) negated(row - tile.first, k) -= 1;
        sums(k, 0) += dot(column(negated, k), column(negated, k), tile.size);
      }
    };
    return sum_tiles(data.X, static_cast<double>(V.size()) / 8, make_zeros<Matrix<Real>>(V.cols(), 1), add);
  }

  /// With the coefficients v = S S'z of the fit to a row's indicator, 1 - leverage grows from its value at
  /// alpha_0 by s v'F v - s^2 v'F inverse(G + alpha F) F v, where s is alpha - alpha_0.
  void add_pending_rows(const std::vector<PendingRow>& rows, LeaveOneOutErrors& errors, Index first) const {
    constexpr double max_relative_error = 1e-7;
    const Matrix<Real>& S = inverses_.vectors();
    Matrix<Real> V(S.cols(), std::ssize(rows));
    for (Index k = 0; k < V.cols(); ++k) V.col(k) = rows.data()[k].coordinates;
    V = product(S, V);
    Vector<Real> objectives = sum_indicator_squares(rows, V);
    Vector<Real> penalties = make_zeros(V.cols());
    for (Index k = 0; k < V.cols(); ++k) {
      for (Index j = 0; j < V.rows(); ++j) {
        objectives[k] += scaled_.penalty(alphas_[0], j) * V(j, k) * V(j, k);
        if (alpha_count() > 1) penalties[k] += scaled_.penalty_factor(j) * V(j, k) * V(j, k);
        V(j, k) *= scaled_.penalty_factor(j);
      }
    }
    Matrix<Real> forms = make_zeros<Matrix<Real>>(V.cols(), alpha_count());
    if (alpha_count() > 1)
      inverses_.compute_quadratic_forms(view(multiply_transposed(V, S)), writable(forms));

    const double target_norm = std::sqrt(scaled_.moments().squares(V.rows()));
    const Vector<Real> mean_squares = errors.sums / static_cast<double>(problem_.data.X.rows());
    std::vector<HighLeverageRow> inaccurate_rows;
    for (Index k = 0; const PendingRow& row : rows) {
      Index a = row.alpha_count - 1;
      for (; a >= 0; --a) {
        const double shift = alphas_.data()[a] - alphas_[0];
        const double denominator = objectives[k] + shift * (penalties[k] - shift * forms(k, a));
        const double error = row.residuals[a] / denominator;
        const double unit = estimate_error(a);
        const double residual_error = unit * (unit * target_norm + (a > 0 ? shrinkage_.col(a).norm() : 0));
        const double typical_error =
            std::abs(error) + std::sqrt(mean_squares[first + a]) * scaled_.y_factor(0);
        if (!is_finite(error) ||
            denominator <= std::pow(unit / max_relative_error, 2) * inverses_.condition_estimate(a) ||
            residual_error > max_relative_error * denominator * typical_error)
          break;
        errors.add(row.row, first + a, error / scaled_.y_factor(0), errors.sums);
      }
      if (a >= 0) inaccurate_rows.push_back({row.row, a + 1});
      ++k;
    }
    if (!inaccurate_rows.empty())
      HighLeverageErrors<Real>(problem_).add(inaccurate_rows, alphas_, errors, first);
  }

  void add_tile(PartialSums& part, Range rows, LeaveOneOutErrors& errors, Index first,
                Scratch& scratch) const {
    const Dataset data = scaled_.data();
    const CrossMoments& moments = scaled_.moments();
    const ConstTile X = data.X.tile(rows, scratch);
    Tile ones = scratch.take(rows.size, 1);
    ones.setOnes();
    const Tile first_residuals =
        compute_precise_residuals(fit_, X, std::nullopt, data.Y.tile(rows, scratch), view(ones), scratch);
    const Tile Z = scratch.take(rows.size, X.cols());
    Centering<>(data.weights.slice_from(rows.first), rows.size, scratch)
        .subtract_mean(view(moments.mean), Z, X);
    const Tile U = scratch.take(rows.size, inverses_.vectors().cols());
    multiply(U, Z, inverses_.vectors());
    const Tile leverages = scratch.take(rows.size, alpha_count());
    inverses_.compute_quadratic_forms(view(U), leverages);
    // Updating the first alpha's double-double residuals avoids cancellation in a near-perfect fit.
    Tile changes = scratch.take(rows.size, alpha_count());
    changes.setZero();
    if (alpha_count() > 1) multiply(changes, U, shrinkage_);

    const double min_denominator = std::min(1e-2, 1e7 * estimate_error(alpha_count() - 1));
    for (Index i = 0; i < rows.size; ++i) {
      const double weight = data.weights[rows.first + i];
      if (weight == 0) continue;
      const double residual = std::sqrt(weight) * (first_residuals(i, 0) + first_residuals(i, 1));
      const double max_leverage = scaled_.centered() ? 1 - weight / moments.weight : 1;
      Index a = alpha_count();  // The leverage grows as alpha falls.
      for (; a > 0 && max_leverage - leverages(i, a - 1) > min_denominator; --a) {
        const double error = (residual + changes(i, a - 1)) / (max_leverage - leverages(i, a - 1));
        errors.add(rows.first + i, first + a - 1, error / scaled_.y_factor(0), part.sums);
      }
      if (a == 0) continue;
      PendingRow& pending = part.pending_rows.emplace_back(
          PendingRow{{rows.first + i, a}, Vector<Real>(U.cols()), Vector<Real>(a)});
      for (Index k = 0; k < U.cols(); ++k) pending.coordinates[k] = U(i, k);
      while (a-- > 0) pending.residuals[a] = residual + changes(i, a);
    }
  }

  Problem problem_;
  ScaledData<> scaled_;
  Basis basis_;
  PreciseFit fit_;
  ShiftedInverses<Real> inverses_;
  Alphas alphas_;
  Matrix<Real> shrinkage_;  // S `shrinkage_` is the first alpha's coefficients less those of each alpha.
};

}  // namespace regress::detail::ridge
