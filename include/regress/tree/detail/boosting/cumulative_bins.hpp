#pragma once

#include <array>
#include <bit>
#include <cstddef>
#include <cstdint>

#include "regress/core/types.hpp"
#include "regress/tree/detail/boosting/run_kernel.hpp"

// A complete histogram stores cumulative sums over the bins of each feature. They are subtracted like the
// bins, so a split computes them for one child only, and the search over them has no loop-carried dependency.
namespace regress::detail::boosting {

/// Sums over a set of rows.
struct RowSums {
  double gradient = 0;
  double count = 0;
  double hessian = 0;

  friend RowSums operator+(const RowSums& a, const RowSums& b) {
    return {a.gradient + b.gradient, a.count + b.count, a.hessian + b.hessian};
  }
  friend RowSums operator-(const RowSums& a, const RowSums& b) {
    return {a.gradient - b.gradient, a.count - b.count, a.hessian - b.hessian};
  }
};

/// The cumulative sums of one feature, in the layout of `HistogramKernel`.
struct CumulativeBins {
  const double* values;
  Index bin_width;

  /// The sums of the bins up to and including `bin`.
  RowSums get_prefix(Index bin) const {
    const double* const entry = values + bin * bin_width;
    return {entry[0], entry[1], entry[bin_width / 2]};  // With unit hessians, the count is their sum.
  }

  RowSums get_bin(Index bin) const {
    return bin == 0 ? get_prefix(0) : get_prefix(bin) - get_prefix(bin - 1);
  }

  /// The number of bins in [0, `end`) whose prefix has fewer than `count` rows.
  Index count_prefixes_below(Index end, double count) const {
    Index first = 0;
    for (Index size = end; size > 0; size /= 2)
      first += (size - size / 2) * Index{get_prefix(first + size / 2).count < count};
    return first;
  }
};

/// Replaces `bin_count` bins with their cumulative sums, and subtracts those from `sibling` unless it is
/// null.
template <std::size_t bin_width>
struct CumulativeSumKernel {
  template <class V>
  REGRESS_KERNEL static void run(double* __restrict bins, double* __restrict sibling, Index bin_count) {
    const std::size_t size = static_cast<std::size_t>(bin_count) * bin_width;
    std::array<double, bin_width> sums{};
    const auto store = [&](std::size_t i, const std::array<double, bin_width>& prefix) {
#pragma GCC unroll 4
      for (std::size_t k = 0; k < bin_width; ++k) bins[i + k] = prefix[k];
      if (sibling == nullptr) return;
#pragma GCC unroll 4
      for (std::size_t k = 0; k < bin_width; ++k) sibling[i + k] -= prefix[k];
    };
    // Adding two bins at a time halves the chain of dependent additions.
    std::size_t i = 0;
    for (; i + 2 * bin_width <= size; i += 2 * bin_width) {
      std::array<double, bin_width> first_prefix;
#pragma GCC unroll 4
      for (std::size_t k = 0; k < bin_width; ++k) {
        first_prefix[k] = sums[k] + bins[i + k];
        sums[k] += bins[i + k] + bins[i + bin_width + k];
      }
      store(i, first_prefix);
      store(i + bin_width, sums);
    }
    if (i == size) return;
    for (std::size_t k = 0; k < bin_width; ++k) sums[k] += bins[i + k];
    store(i, sums);
  }
};

/// A necessary condition for a split to exceed a score, without a division. With the children's curvatures
/// a + b = c and the slope m = total gradient / c, the score is at most m^2 c + (left gradient - m a)^2 c /
/// (a b).
struct ScoreBound {
  double gradient_offset;   ///< Added to the gradient of a prefix.
  double curvature_offset;  ///< Added to its hessian.
  double curvature;
  double slope;
  double cutoff = 0;

  void set_score(double score) { cutoff = score / curvature - slope * slope; }

  /// Negative if the split after a prefix may exceed the score.
  double compute_slack(double prefix_gradient, double prefix_hessian) const {
    const double left_curvature = prefix_hessian + curvature_offset;
    const double deviation = prefix_gradient + gradient_offset - slope * left_curvature;
    return cutoff * left_curvature * (curvature - left_curvature) - deviation * deviation;
  }
};

/// Advances `*first` over blocks of prefixes that do not exceed `bound`, but not beyond `end`.
template <Index bin_width>
struct ScreenKernel {
  static constexpr Index block_size = 16;

  template <class V>
  REGRESS_KERNEL static void run(const double* prefixes, ScoreBound bound, Index* first, Index end) {
    Index bin = *first;
    for (; bin + block_size <= end; bin += block_size) {
      const double* const block = prefixes + bin * bin_width;
      std::int64_t sign_bits = 0;
      for (Index k = 0; k < block_size; ++k)
        sign_bits |= std::bit_cast<std::int64_t>(
            bound.compute_slack(block[k * bin_width], block[k * bin_width + bin_width / 2]));
      if (sign_bits < 0) break;
    }
    *first = bin;
  }
};

}  // namespace regress::detail::boosting
