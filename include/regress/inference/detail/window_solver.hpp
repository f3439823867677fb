#pragma once

#include <vector>

#include "regress/inference/detail/ols_fit.hpp"
#include "regress/inference/detail/triangle.hpp"
#include "regress/solvers/least_squares/basis.hpp"

namespace regress::detail {

/// Least squares from the triangular factor of a window's rows [1, x - origin, y - origin]. Without an
/// intercept the rows are [x, 1, y], where the 1 only serves to detect a constant combination of the columns,
/// and the origin is zero. It allocates nothing once it is built.
template <class Real = double>
class WindowSolver {
 public:
  Vec params;  ///< NaN where aliased, like `bse`.
  Vec bse;
  double rsquared = 0;

  WindowSolver(const Dataset& data, bool intercept)
      : params(data.X.cols() + (intercept ? 1 : 0)),
        bse(params.size()),
        term_count_(params.size()),
        first_slope_(intercept ? 1 : 0),
        width_(data.X.cols() + 2),
        roundings_(static_cast<std::size_t>(width_)),
        T_(term_count_, term_count_),
        norms_(width_),
        tolerances_(Vec::Zero(width_)),
        buffer_(width_) {
    for (Index j = 0; j < data.X.cols(); ++j) roundings_.data()[first_slope_ + j] = data.X.rounding(j);
    roundings_.back() = data.Y.rounding(0);
  }

  /// Overwrites `R`, the factor of `row_count` rows. Returns false if the window is too ill-conditioned for
  /// the result to have 11 digits.
  bool solve(double* R, const double* origin, Index row_count) {
    const Index target = width_ - 1;
    row_count_ = static_cast<double>(row_count);
    for (Index j = first_slope_; j < width_; ++j) {
      norms_[j] = compute_safe_norm(R + first_slope_ * width_ + j, j + 1 - first_slope_, width_);
      const double mean = first_slope_ == 1 ? origin[j] + R[j] / R[0] : 0;
      tolerances_[j] = compute_rank_tolerance(roundings_.data()[j], norms_[j], mean, row_count_);
    }
    const double centered_norm = first_slope_ == 1 ? norms_[target] : compute_centered_target_norm(R);
    const double condition_estimate = invert_factor(R);
    const bool centered = first_slope_ == 1 || is_in_span(R, term_count_);
    const double residual = compute_residual_norm(R, target);
    const bool exact = is_in_span(R, target);
    const double sigma = row_count_ <= rank_ ? undefined
                         : exact             ? 0
                                             : residual / std::sqrt(row_count_ - rank_);
    rsquared = exact ? 1 : 1 - std::pow(residual / (centered ? centered_norm : norms_[target]), 2);
    for (Index k = 0; first_slope_ == 1 && k < term_count_;
         ++k) {  // Moves the intercept from the origin to zero.
      for (Index j = 1; j <= k; ++j) T_(0, k) -= origin[j] * T_(j, k);
    }
    for (Index j = 0; j < term_count_; ++j) {
      const bool aliased = j >= first_slope_ && T_(j, j) == 0;
      params[j] =
          aliased ? undefined : compute_coefficient(R, j, target) + (j < first_slope_ ? origin[target] : 0);
      bse[j] = aliased ? undefined : sigma * compute_safe_norm(&T_(j, j), term_count_ - j, term_count_);
    }
    return condition_estimate < 1e5;
  }

 private:
  /// The norm of y about its mean, in a model without an intercept.
  double compute_centered_target_norm(const double* R) {
    const auto get_direction = [&](Index i) { return R[i * width_ + term_count_] / norms_[term_count_]; };
    double projection = 0;
    for (Index i = 0; i < width_; ++i) projection += get_direction(i) * R[i * width_ + width_ - 1];
    for (Index i = 0; i < width_; ++i)
      buffer_[i] = R[i * width_ + width_ - 1] - projection * get_direction(i);
    return compute_safe_norm(buffer_.data(), width_, 1);
  }

  /// The coefficient of `term` in the regression of column `target` on the terms.
  double compute_coefficient(const double* R, Index term, Index target) const {
    double sum = 0;
    for (Index k = term; k < term_count_; ++k) sum += T_(term, k) * R[k * width_ + target];
    return sum;
  }

  double compute_residual_norm(const double* R, Index target) const {
    return target == term_count_ ? std::abs(R[target * width_ + target])
                                 : compute_safe_norm(R + term_count_ * width_ + target, 2, width_);
  }

  /// Whether the terms fit column `target` exactly, by the rule of `ols`. The rounding errors of the
  /// factorization are added; they grow with the square root of the row count.
  bool is_in_span(const double* R, Index target) const {
    const double residual = compute_residual_norm(R, target);
    const double slope_count = rank_ - static_cast<double>(first_slope_);
    // An upper bound on the threshold below, which needs no coefficients.
    if (residual > std::sqrt(slope_count + 1) * tolerances_[target] + 2e-6 * norms_[target]) return false;
    double x_noise = 0;
    const double factor_error = machine_epsilon * std::sqrt(row_count_);
    for (Index j = first_slope_; j < term_count_; ++j) {
      x_noise += std::abs(compute_coefficient(R, j, target)) * (tolerances_[j] + factor_error * norms_[j]);
    }
    return residual <= bound_residual_noise(tolerances_[target], x_noise, norms_[target], slope_count);
  }

  /// Sets T to the inverse of R, with zeros for the aliased columns, and returns about the condition number.
  double invert_factor(double* R) {
    double condition_estimate = 1;
    rank_ = 0;
    for (Index j = 0; j < term_count_; ++j) {
      double* const t = column(T_, j);
      double tolerance = 0;
      double magnitude = 0;
      for (Index i = 0; i <= j; ++i) {
        t[i] = i == j ? 1 : 0;
        for (Index k = i; k < j; ++k) t[i] -= T_(i, k) * R[k * width_ + j];
        tolerance += std::abs(t[i]) * tolerances_[i];
        if (i >= first_slope_) magnitude += std::abs(t[i]) * norms_[i];
      }
      const bool aliased = std::abs(R[j * width_ + j]) <= tolerance;
      const double reciprocal = aliased ? 0 : 1 / R[j * width_ + j];
      for (Index i = 0; i <= j; ++i) t[i] *= reciprocal;
      condition_estimate = std::max(condition_estimate, magnitude * std::abs(reciprocal));
      rank_ += aliased ? 0 : 1;
      if (!aliased) continue;
      std::copy_n(R + j * width_, width_, buffer_.data());  // Its row belongs to the columns that follow.
      update_qr(R, width_, buffer_.data(), 1, j + 1);
    }
    return condition_estimate;
  }

  Index term_count_;
  Index first_slope_;  // The position of the first slope.
  Index width_;        // The number of columns of R.
  double row_count_ = 0;
  double rank_ = 0;
  std::vector<Rounding> roundings_;
  Mat T_;
  Vec norms_;
  Vec tolerances_;
  Vec buffer_;
};

}  // namespace regress::detail
