#pragma once

#include <algorithm>
#include <cmath>
#include <memory>
#include <vector>

#include "regress/data/subset.hpp"
#include "regress/numeric/double_double.hpp"
#include "regress/numeric/scale_factor.hpp"
#include "regress/solvers/robust/shifted_features.hpp"
#include "regress/solvers/solution.hpp"
#include "regress/statistics/samples.hpp"

namespace regress::detail::robust {

/// The rows of positive weight, in units that make every tolerance relative: the features and the target are
/// shifted, and powers of two bring the typical target and the mean weight near 1. The shifts and the
/// target's scale are medians, so outliers do not affect them. It must not outlive the data.
template <class Real = double>
class ShiftedData {
  std::unique_ptr<const Subset> subset_;  // Null if all weights are positive.

 public:
  /// Throws if y is not finite. A dense X is validated by the first pass of the solver.
  ShiftedData(const Dataset& all_rows, bool has_intercept)
      : subset_(select_positive_weight_rows(all_rows)),
        data(subset_ ? **subset_ : all_rows),
        fit_intercept(has_intercept),
        Z(data.context, data.X, has_intercept),
        y(materialize<Vector<Real>>(data.context, "y", data.Y)),
        weights(make_uninitialized<Vec>(y.size())) {
    normalize_target();
    normalize_weights();
  }

  Index row_count() const { return y.size(); }
  Index feature_count() const { return Z.feature_count(); }

  /// The index of each row in the original data.
  RowSet get_original_rows() const { return subset_ ? subset_->rows() : RowSet(Range{0, row_count()}); }

  /// Converts `coef`, which has one entry per column of Z, to the units of the data.
  Solution make_solution(const Vec& coef) const {
    Solution solution{Mat(feature_count(), 1), Vec(1)};
    DoubleDouble intercept = DoubleDouble::sum(target_shift, coef[feature_count()] / target_factor);
    for (Index j = 0; j < feature_count(); ++j) {
      solution.coefs(j, 0) = coef[j] / target_factor;
      accumulate_product(intercept.high, intercept.low, -Z.get_shift(j), solution.coefs(j, 0), 0.0);
    }
    solution.intercepts[0] = intercept.high + intercept.low;
    check_finite_coefs(data.context, solution.coefs.data(), feature_count());
    check_finite_coefs(data.context, solution.intercepts.data(), 1);
    return solution;
  }

  const Dataset data;
  const bool fit_intercept;
  const ShiftedFeatures<Real> Z;
  Vec y;  ///< (target - `target_shift`) * `target_factor`.
  Vec weights;
  double target_shift = 0;
  double target_factor = 1;
  double weight_factor = 1;
  double total_weight = 0;  ///< The sum of `weights`.

 private:
  static std::unique_ptr<const Subset> select_positive_weight_rows(const Dataset& all_rows) {
    const double* const first = all_rows.weights.data;
    if (first == nullptr || !std::ranges::contains(first, first + all_rows.X.rows(), 0.0)) return nullptr;
    require_finite(all_rows);
    return std::make_unique<Subset>(all_rows, RowSet(find_positive_weight_rows(all_rows)));
  }

  void normalize_target() {
    const Index count = std::min<Index>(row_count(), 255);
    std::vector<double> sample;
    for (Index k = 0; k < count; ++k) sample.push_back(y[k * row_count() / count]);
    const auto select_median = [&] {
      const auto middle = sample.begin() + (std::ssize(sample) - 1) / 2;
      std::nth_element(sample.begin(), middle, sample.end());
      return *middle;
    };
    if (fit_intercept) target_shift = select_median();
    for (double& value : sample) value = std::abs(value - target_shift);
    std::erase(sample, 0.0);
    for (Index i = 0; i < row_count() && std::ssize(sample) < 3; ++i) {
      if (y[i] != target_shift) sample.push_back(std::abs(y[i] - target_shift));
    }
    if (!sample.empty()) target_factor = compute_scale_factor(select_median());
    y = (y.array() - Real{target_shift}) * Real{target_factor};
    if (!all_finite(y.data(), y.size()))
      fail(data.context, "the ratio of the largest to the median deviation of y overflows; clip y");
  }

  void normalize_weights() {
    total_weight = static_cast<double>(row_count());
    if (!data.weights) return static_cast<void>(std::fill_n(weights.data(), row_count(), 1.0));
    const double sum = Vector<Real>::Map(data.weights.data, row_count()).sum();
    weight_factor = compute_scale_factor(sum, 1 / total_weight);
    total_weight = sum * weight_factor;
    for (Index i = 0; i < row_count(); ++i) weights[i] = data.weights[i] * weight_factor;
  }
};

}  // namespace regress::detail::robust
