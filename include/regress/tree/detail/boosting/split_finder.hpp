#pragma once

#include <algorithm>
#include <array>
#include <cmath>
#include <cstdint>
#include <limits>
#include <utility>

#include "regress/tree/detail/boosting/histogram_builder.hpp"

namespace regress::detail::boosting {

/// The interval of leaf values that the monotonic constraints allow in a subtree.
struct ValueBounds {
  double lower = std::numeric_limits<double>::lowest();
  double upper = std::numeric_limits<double>::max();

  double clamp(double value) const { return std::clamp(value, lower, upper); }

  /// The bounds of the children of a split with the constraint `sign`, given their values.
  std::pair<ValueBounds, ValueBounds> split(int sign, double left_value, double right_value) const {
    if (sign == 0) return {*this, *this};
    const double midpoint = clamp(left_value) / 2 + clamp(right_value) / 2;
    const ValueBounds below{lower, clamp(midpoint)};
    const ValueBounds above{clamp(midpoint), upper};
    return sign > 0 ? std::pair(below, above) : std::pair(above, below);
  }
};

/// The quadratic approximation of the loss of a leaf with value v: gradient v + (hessian + l2) v^2 / 2.
struct LeafObjective {
  double l2 = 0;
  double min_count = 1;
  double min_hessian = 0;

  double compute_value(const RowSums& sums, ValueBounds bounds) const {
    return sums.hessian + l2 > 0 ? bounds.clamp(-sums.gradient / (sums.hessian + l2)) : bounds.clamp(0);
  }

  /// Twice the decrease of the loss from 0 to `value`.
  double compute_score(const RowSums& sums, double value) const {
    return -value * (2 * sums.gradient + (sums.hessian + l2) * value);
  }
};

struct Split {
  /// The relative difference of scores that is attributed to rounding. The first of such splits is kept.
  static constexpr double tie_tolerance = 1e-13;

  Index feature = -1;  ///< -1 if no split improves on the leaf.
  double score = 0;    ///< The sum of the scores of the children.
  RowSums left = {};
  Index last_left_bin = 0;  ///< Of a numeric feature.
  BinDirections goes_right = {};

  double get_score_to_exceed() const { return score + std::abs(score) * tie_tolerance; }
};

/// The best split of one node among the features that are passed to `search`, in O(bins) per numeric feature.
/// Categories are ordered by their smoothed mean gradient (Fisher, "On Grouping for Maximum Homogeneity",
/// 1958).
template <class Real = double>
class SplitFinder {
 public:
  SplitFinder(const LeafObjective& objective, const RowSums& total, ValueBounds bounds)
      : objective_(objective), total_(total), bounds_(bounds) {
    best_.score = objective.compute_score(total, objective.compute_value(total, bounds));
  }

  const Split& get_best_split() const { return best_; }

  void search(Index feature, const FeatureBins& feature_bins, CumulativeBins bins, int monotonic_sign) {
    const Index missing_bin = feature_bins.get_missing_bin();
    const bool is_improved = feature_bins.is_categorical
                                 ? search_categories(bins, missing_bin)
                                 : search_thresholds(bins, missing_bin, monotonic_sign);
    if (is_improved) best_.feature = feature;
  }

 private:
  /// Evaluates the splits whose left child is `offset` plus a prefix of the bins in [0, `end`). Returns
  /// whether one of them is the best so far.
  bool scan(CumulativeBins bins, Index end, const RowSums& offset, int monotonic_sign) {
    Index bin = bins.count_prefixes_below(end, objective_.min_count - offset.count);
    end = bins.count_prefixes_below(end, total_.count - objective_.min_count - offset.count + 1);
    const double curvature = total_.hessian + 2 * objective_.l2;
    ScoreBound bound{offset.gradient, offset.hessian + objective_.l2, curvature, total_.gradient / curvature};
    bound.set_score(best_.get_score_to_exceed());
    bool is_improved = false;
    while (bin < end) {
      if (bins.bin_width == 2) {
        run_kernel<ScreenKernel<2>>(bins.values, bound, &bin, end);
      } else {
        run_kernel<ScreenKernel<4>>(bins.values, bound, &bin, end);
      }
      for (const Index block_end = std::min(bin + ScreenKernel<2>::block_size, end); bin < block_end; ++bin) {
        const RowSums prefix = bins.get_prefix(bin);
        if (bound.compute_slack(prefix.gradient, prefix.hessian) >= 0 || bins.get_bin(bin).count == 0)
          continue;
        if (!accept_if_better(offset + prefix, monotonic_sign)) continue;
        best_.last_left_bin = bin;
        bound.set_score(best_.get_score_to_exceed());
        is_improved = true;
      }
    }
    return is_improved;
  }

  bool accept_if_better(const RowSums& left, int monotonic_sign) {
    const RowSums right = total_ - left;
    if (std::min(left.hessian, right.hessian) < objective_.min_hessian) return false;
    const double left_value = objective_.compute_value(left, bounds_);
    const double right_value = objective_.compute_value(right, bounds_);
    const double score =
        objective_.compute_score(left, left_value) + objective_.compute_score(right, right_value);
    if (monotonic_sign * (right_value - left_value) < 0 || score <= best_.get_score_to_exceed()) return false;
    best_.score = score;
    best_.left = left;
    return true;
  }

  bool is_left_larger() const { return 2 * best_.left.count > total_.count; }

  /// If the node has no missing values, they go to the larger child.
  bool search_thresholds(CumulativeBins bins, Index missing_bin, int monotonic_sign) {
    const RowSums missing = bins.get_bin(missing_bin);
    const bool is_missing_right_better = scan(bins, missing_bin, {}, monotonic_sign);
    const bool is_missing_left_better = missing.count > 0 && scan(bins, missing_bin, missing, monotonic_sign);
    if (!is_missing_right_better && !is_missing_left_better) return false;
    best_.goes_right.fill(1);
    std::fill_n(best_.goes_right.data(), best_.last_left_bin + 1, 0);
    if (missing.count > 0 ? is_missing_left_better : is_left_larger())
      best_.goes_right.data()[missing_bin] = 0;
    return true;
  }

  /// As in scikit-learn, a subset is taken from either end of the order, and never contains a category whose
  /// hessian is below that of `min_support` average rows.
  bool search_categories(CumulativeBins bins, Index missing_bin) {
    constexpr double min_support = 10;
    const double min_hessian = min_support * (total_.hessian / total_.count);
    std::array<std::pair<double, Index>, 256> order;
    Index count = 0;
    for (Index bin = 0; bin <= missing_bin; ++bin) {
      const RowSums sums = bins.get_bin(bin);
      if (sums.count > 0 && sums.hessian >= min_hessian * (1 - 1e-9))
        order.data()[count++] = {sums.gradient / (sums.hessian + min_hessian), bin};
    }
    std::sort(order.begin(), order.begin() + count);

    bool is_improved = false;
    std::array<double, std::size_t{128} * 4> ordered_bins;
    for (const Index subset_limit : {(count + 1) / 2, (count - 1) / 2}) {
      RowSums prefix;
      for (Index k = 0; k < subset_limit; ++k) {
        prefix = prefix + bins.get_bin(order.data()[k].second);
        std::ranges::copy(std::array{prefix.gradient, prefix.count, prefix.hessian, 0.0},
                          ordered_bins.data() + 4 * k);
      }
      if (scan({ordered_bins.data(), 4}, subset_limit, {}, 0)) {
        is_improved = true;
        best_.goes_right.fill(1);
        for (Index k = 0; k <= best_.last_left_bin; ++k) best_.goes_right.data()[order.data()[k].second] = 0;
      }
      std::reverse(order.begin(), order.begin() + count);
    }
    if (is_improved) route_missing_category_right(bins.get_bin(missing_bin).count > 0, missing_bin);
    return is_improved;
  }

  /// Orders the children so that missing values go right, where prediction also sends unknown categories.
  void route_missing_category_right(bool has_missing_values, Index missing_bin) {
    if (has_missing_values ? best_.goes_right.data()[missing_bin] == 0 : is_left_larger()) {
      for (std::uint8_t& direction : best_.goes_right) direction ^= 1;
      best_.left = total_ - best_.left;
    }
    best_.goes_right.data()[missing_bin] = 1;
  }

  LeafObjective objective_;
  RowSums total_;
  ValueBounds bounds_;
  Split best_;
};

}  // namespace regress::detail::boosting
