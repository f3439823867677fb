#pragma once

#include <algorithm>
#include <cmath>
#include <span>
#include <utility>

#include "regress/core/finite.hpp"
#include "regress/numeric/tridiagonal.hpp"

namespace regress::detail::ridge {

/// The inverses of G + alpha F for many alphas and a diagonal F, from one factor S S' of the inverse for the
/// smallest, alpha_0:
///
///     inverse(G + alpha F) = S inverse(B) S',  with B = I + (alpha - alpha_0) S'F S.
///
/// Once S'F S is tridiagonal, each alpha costs O(p) per vector. Unlike an eigendecomposition of G, this is
/// accurate for any column scaling. The condition number of B grows with alpha, so a long list of alphas
/// needs several instances.
template <class Real = double>
class ShiftedInverses {
 public:
  /// `alphas` ascend from alpha_0. It covers the leading ones for which B is well conditioned.
  /// `penalty_factors` is the diagonal of F, or empty for the identity, and must outlive this object.
  ShiftedInverses(Matrix<Real> S, std::span<const double> alphas,
                  std::span<const double> penalty_factors = {})
      : S_(std::move(S)), penalty_factors_(penalty_factors) {
    // The rotation acts on each row separately, so a row of factor 0 can take a negligible one and be
    // restored.
    Vector<Real> row_factors(std::ssize(penalty_factors));
    for (Index j = 0; j < row_factors.size(); ++j)
      row_factors[j] = std::max(std::sqrt(penalty_factors.data()[j]), 0x1p-400);
    Matrix<Real> scaled;
    if (row_factors.size() > 0) scaled = row_factors.asDiagonal() * S_;
    Matrix<Real>& rotated = row_factors.size() > 0 ? scaled : S_;
    trace_ = rotated.squaredNorm();
    const double max_condition = 1e4 * std::sqrt(static_cast<double>(S_.cols()));
    std::size_t count = 1;
    while (count < alphas.size() && is_finite(trace_) &&
           (alphas[count] - alphas[0]) * trace_ <= max_condition)
      ++count;
    shifts_ = Eigen::Map<const Vector<Real>>(alphas.data(), static_cast<Index>(count)).array() - alphas[0];
    multipliers_.setZero(S_.cols(), alpha_count());
    reciprocals_.setOnes(S_.cols(), alpha_count());
    if (count == 1) return;
    const Tridiagonal M = rotate_to_tridiagonal(rotated);
    for (Index k = 0; k < scaled.cols(); ++k) {
      for (Index j = 0; j < scaled.rows(); ++j) S_(j, k) = scaled(j, k) / row_factors[j];
    }
    for (Index a = 0; a < alpha_count(); ++a) {
      for (Index k = 0; k < S_.cols(); ++k) {
        const double subdiagonal = shifts_[a] * M.subdiagonal[k];
        if (k > 0) multipliers_(k, a) = subdiagonal * reciprocals_(k - 1, a);
        reciprocals_(k, a) = 1 / (1 + shifts_[a] * M.diagonal[k] - multipliers_(k, a) * subdiagonal);
      }
    }
  }

  /// The number of leading alphas covered.
  Index alpha_count() const { return shifts_.size(); }
  const Matrix<Real>& vectors() const { return S_; }

  /// A bound on the condition number of B for alpha number `a`.
  double condition_estimate(Index a) const { return a > 0 ? 1 + shifts_[a] * trace_ : 1; }

  /// inverse(B) S'v, a column per alpha.
  Matrix<Real> solve(const Vector<Real>& v) const {
    const Matrix<Real> right_side = product(S_.transpose(), v);
    Matrix<Real> x(S_.cols(), alpha_count());
    for (Index a = 0; a < alpha_count(); ++a) {
      for (Index k = 0; k < x.rows(); ++k)
        x(k, a) = right_side(k, 0) - (k > 0 ? multipliers_(k, a) * x(k - 1, a) : 0);
      for (Index k = x.rows() - 1; k >= 0; --k) {
        x(k, a) =
            x(k, a) * reciprocals_(k, a) - (k + 1 < x.rows() ? multipliers_(k + 1, a) * x(k + 1, a) : 0);
      }
    }
    return x;
  }

  /// Given the ridge coefficients `first` at alpha_0, those at each alpha are `first` minus S times the
  /// result.
  Matrix<Real> compute_shrinkage(Vector<Real> first) const {
    for (Index j = 0; j < std::ssize(penalty_factors_); ++j) first[j] *= penalty_factors_.data()[j];
    return solve(first) * shifts_.asDiagonal();
  }

  /// u inverse(B) u' for each row u of U, a column per alpha.
  void compute_quadratic_forms(const ConstTile& U, Tile out) const {
    Eigen::Array<Real, lanes, Eigen::Dynamic> rows = decltype(rows)::Zero(lanes, U.cols());
    for (Index first = 0; first < U.rows(); first += lanes) {
      const Index count = std::min(lanes, U.rows() - first);
      rows.topRows(count) = U.middleRows(first, count);
      for (Index a = 0; a < alpha_count(); ++a) {
        Lanes step = Lanes::Zero();
        Lanes sum = Lanes::Zero();
        for (Index k = 0; k < U.cols(); ++k) {
          step = rows.col(k) - multipliers_.coeff(k, a) * step;
          sum += reciprocals_.coeff(k, a) * step.square();
        }
        for (Index i = 0; i < count; ++i) out(first + i, a) = sum[i];
      }
    }
  }

 private:
  static constexpr Index lanes = 12;  // The number of rows whose accumulators fit in registers.
  using Lanes = Eigen::Array<Real, lanes, 1>;

  Matrix<Real> S_;
  std::span<const double> penalty_factors_;
  double trace_ = 0;          // Of S'F S.
  Vector<Real> shifts_;       // alpha - alpha_0.
  Matrix<Real> multipliers_;  // B = L D L': the subdiagonal of L,
  Matrix<Real> reciprocals_;  // and 1 / D.
};

}  // namespace regress::detail::ridge
