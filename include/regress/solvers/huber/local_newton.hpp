#pragma once

#include <algorithm>
#include <cmath>
#include <limits>
#include <utility>

#include "regress/numeric/inverse_cholesky.hpp"
#include "regress/solvers/huber/objective.hpp"

namespace regress::detail::huber {

/// Newton's method for a dense, tall X, from a point near the optimum. An iteration is one pass of O(n p);
/// the Gram matrix of the inliers, O(n p^2), is recomputed only when the steps stop contracting quickly. It
/// has no line search: it fails if that matrix is ill-conditioned or the steps do not contract.
template <class Real = double>
class LocalNewton {
 public:
  explicit LocalNewton(const Objective<Real>& objective)
      : objective_(objective), data_(objective.data), outliers_(data_.row_count()) {}

  /// Returns whether a step changed the predictions and the scale by less than `tolerance` times the scale.
  /// Otherwise `iterate` is the last point whose step contracted.
  bool minimize(Iterate& iterate, double tolerance, Index max_iterations, Index& iteration_count) {
    constexpr double min_scale = 1e-5;  // Below it, the rounding errors of the residuals limit the accuracy.
    double previous_error = std::numeric_limits<double>::max();
    bool needs_gram = true;
    for (Iterate next = iterate; iteration_count < max_iterations && next.scale > min_scale;) {
      ++iteration_count;
      Sums sums = sum_tiles(next, needs_gram);
      if (!sums.is_finite() || (needs_gram && !factor_hessian(sums.gram, next.scale))) return false;
      Iterate start = next;
      const double error = take_step(sums, next);
      if (error <= tolerance) {
        iterate = std::move(next);
        return true;
      }
      if (error > 0.7 * previous_error) return false;
      iterate = std::move(start);
      needs_gram = error > 0.05 * std::exchange(previous_error, error);
    }
    return false;
  }

  bool is_outlier(Index row) const { return outliers_[row] != 0; }

 private:
  struct Sums {
    Mat gradients;  ///< Z' times the weighted residuals of the inliers, and the clipped ones of the outliers.
    Mat gram;       ///< Of the inliers, in the lower triangle. It may be empty.
    double inlier_weight = 0;
    double inlier_squares = 0;

    void merge(const Sums& other) {
      add_multiple(gradients.data(), 1, other.gradients.data(), gradients.size());
      add_multiple(gram.data(), 1, other.gram.data(), gram.size());
      inlier_weight += other.inlier_weight;
      inlier_squares += other.inlier_squares;
    }

    bool is_finite() const {
      return all_finite(gradients.data(), gradients.size()) && all_finite(gram.data(), gram.size());
    }
  };

  /// The number of unknown coefficients. The intercept is the last, if there is one.
  Index count_unknowns() const { return data_.feature_count() + (data_.fit_intercept ? 1 : 0); }

  Sums sum_tiles(const Iterate& iterate, bool needs_gram) {
    const Index p = data_.feature_count();
    const Index gram_size = needs_gram ? count_unknowns() : 0;
    return reduce_tiles(
        data_.Z.source(), static_cast<double>(4 * p),
        Sums{make_zeros<Mat>(p + 1, 2), make_zeros<Mat>(gram_size, gram_size)},
        [&](Sums& sums, Range rows, Scratch& scratch) { add_tile(sums, iterate, rows, scratch); },
        [](Sums& total, const Sums& part) { total.merge(part); },
        std::max<Index>(choose_tile_rows(p), needs_gram ? 256 : 0));
  }

  void add_tile(Sums& sums, const Iterate& iterate, Range rows, Scratch& scratch) {
    const Index p = data_.feature_count();
    Tile Z = scratch.take(rows.size, p + 1);
    data_.Z.copy_tile(writable_cols(Z, {0, p}), data_.Z.source(), rows, scratch);
    std::fill_n(column(Z, p), rows.size, 1.0);
    Tile parts = scratch.take(rows.size, 3);
    multiply(writable_cols(parts, {2, 1}), view(Z), view(iterate.coef));
    double* const inlier_weights = column(parts, 2);  // They replace the predictions.
    const double threshold = objective_.epsilon * iterate.scale;
    double weight_sum = 0;
    double square_sum = 0;
    for (Index i = 0; i < rows.size; ++i) {  // Branch-free, because outliers are unpredictable.
      const double residual = data_.y[rows.first + i] - inlier_weights[i];
      const double clipped = std::copysign(std::min(std::abs(residual), threshold), residual);
      const double weight = data_.weights[rows.first + i];
      const double is_inlier = 0.5 + std::copysign(0.5, threshold - std::abs(residual));
      outliers_[rows.first + i] = static_cast<char>(is_inlier < 0.5);
      weight_sum += inlier_weights[i] = weight * is_inlier;
      parts(i, inlier_part) = weight * is_inlier * clipped;
      parts(i, outlier_part) = weight * (1 - is_inlier) * clipped;
      square_sum += weight * is_inlier * clipped * clipped;
    }
    sums.inlier_weight += weight_sum;
    sums.inlier_squares += square_sum;
    add_cross_product(writable(sums.gradients), view(Z), view_cols(parts, {0, 2}));
    if (sums.gram.size() == 0) return;
    auto factors = Eigen::ArrayX<Real>::Map(inlier_weights, rows.size);
    factors = factors.sqrt();
    for (Index j = 0; j <= p; ++j) Eigen::ArrayX<Real>::Map(column(Z, j), rows.size) *= factors;
    const PrefetchRegion next_tile = rows.end() + rows.size <= data_.row_count()
                                         ? data_.Z.source().get_prefetch_region({rows.end(), rows.size})
                                         : PrefetchRegion{};
    const ConstTile inliers = view_cols(Z, {0, count_unknowns()});
    add_cross_product(writable(sums.gram), inliers, inliers, Part::lower, next_tile);
  }

  bool factor_hessian(Mat& gram, double scale) {
    constexpr double max_condition = 1e11;
    for (Index j = 0; j < data_.feature_count(); ++j) gram(j, j) += objective_.alpha * scale;
    // Without a penalty, the rank of X matters, which only the least-squares solvers determine.
    InverseCholesky factor = inverse_cholesky<Real>(view(gram), objective_.alpha > 0 ? max_condition : 1e6);
    inverse_factor_ = std::move(factor.T);
    return factor.deferred.empty();
  }

  /// Returns the relative size of the step.
  double take_step(const Sums& sums, Iterate& iterate) const {
    const Index size = count_unknowns();
    const Vec inlier_gradient = make_copy<Vec>(view(sums.gradients, {0, size}, {inlier_part, 1}));
    Vec outlier_gradient = make_copy<Vec>(view(sums.gradients, {0, size}, {outlier_part, 1}));
    add_multiple(outlier_gradient.data(), -objective_.alpha * iterate.scale, iterate.coef.data(),
                 data_.feature_count());
    const Vec inlier_step = apply_gram_inverse(inverse_factor_, inlier_gradient);
    const Vec outlier_step = apply_gram_inverse(inverse_factor_, outlier_gradient);
    const double squares = sums.inlier_squares - dot(inlier_gradient.data(), inlier_step.data(), size);
    const double ratio =
        objective_.compute_scale_ratio(iterate.scale, sums.inlier_weight, std::max(squares, 0.0),
                                       dot(outlier_gradient.data(), outlier_step.data(), size));
    // The two parts nearly cancel, so they are added before the solve.
    Vec gradient = inlier_gradient;
    add_multiple(gradient.data(), ratio, outlier_gradient.data(), size);
    const Vec step = apply_gram_inverse(inverse_factor_, gradient);
    const double rms_change =
        std::sqrt(std::abs(dot(gradient.data(), step.data(), size)) / data_.total_weight);
    const double error = std::max(rms_change / iterate.scale, std::abs(ratio - 1));
    add_multiple(iterate.coef.data(), 1, step.data(), size);
    iterate.scale *= ratio;
    return error;
  }

  const Objective<Real>& objective_;
  const robust::ShiftedData<Real>& data_;
  SignedVector<char> outliers_;
  Mat inverse_factor_;
};

}  // namespace regress::detail::huber
