#pragma once

#include <algorithm>
#include <bit>
#include <cmath>
#include <cstdint>
#include <numeric>
#include <vector>

#include "regress/statistics/column_sample.hpp"
#include "regress/statistics/order_statistics.hpp"

namespace regress::detail {

/// Finds several order statistics of a sample without sorting or copying it. One parallel pass makes a
/// histogram of the leading bits, and a second collects the bins that contain the requested ranks.
template <class Real = double>
class RankSelector {
 public:
  /// `sample` is not empty.
  explicit RankSelector(const ColumnSample<Real>& sample)
      : sample_(sample), min_key_(make_key(sample.get_range().min)) {
    const std::uint64_t key_range = make_key(sample.get_range().max) - min_key_;
    const auto max_bin_count = static_cast<std::uint64_t>(std::clamp<Index>(sample.size() / 16, 2, 16384));
    while (key_range >> shift_ >= max_bin_count) ++shift_;
    bin_count_ = static_cast<Index>(key_range >> shift_) + 1;
  }

  /// For each of the ascending `ranks`, the smallest value at which the cumulative weight reaches it.
  std::vector<Real> select_values(std::vector<Real> ranks) const {
    const SignedVector<Real> histogram = compute_histogram();
    SignedVector<std::int32_t> bin_indices(bin_count_, unused);
    std::vector<Bin> bins;
    Real* next = ranks.data();
    Real* const end = next + ranks.size();
    Real weight_below = 0;
    for (Index k = 0; k < bin_count_; weight_below += histogram[k++]) {
      Real* const first = next;
      while (next != end && (*next <= weight_below + histogram[k] || k == bin_count_ - 1)) ++next;
      if (next == first) continue;
      bin_indices[k] = static_cast<std::int32_t>(bins.size());
      bins.push_back({weight_below, first, next});
    }
    Entries entries = collect_entries(bin_indices, bins.size());
    parallel_for(std::ssize(bins), is_parallel(), [&](Index k) {
      std::vector<WeightedValue>& values = SignedSpan(entries)[k];
      replace_ranks(values.data(), values.data() + values.size(), SignedSpan(bins)[k]);
    });
    return ranks;
  }

 private:
  static constexpr std::int32_t unused = -1;

  /// Some consecutive values of the sorted sample, and the ranks that lie among them.
  struct Bin {
    Real weight_below;
    Real* first_rank;
    Real* end_rank;
  };

  using Entries = std::vector<std::vector<WeightedValue>>;

  /// An integer with the order of `value`.
  static std::uint64_t make_key(Real value) {
    constexpr std::uint64_t sign_bit = std::uint64_t{1} << 63U;
    const auto bits = std::bit_cast<std::uint64_t>(value);
    const std::uint64_t sign_mask = 0 - (bits >> 63U);
    return sign_bit + (((bits & ~sign_bit) ^ sign_mask) - sign_mask);
  }

  Index find_bin(Real value) const { return static_cast<Index>((make_key(value) - min_key_) >> shift_); }
  bool is_parallel() const { return should_parallelize(static_cast<double>(sample_.size())); }

  template <class Compute, class Merge>
  auto reduce_chunks(const Compute& compute, const Merge& merge) const {
    const Range all{0, sample_.size()};
    const Index chunk_size = choose_even_chunk_size(all.size, 100'000);
    return parallel_reduce(
        all.chunk_count(chunk_size), is_parallel(),
        [&](Index k, Scratch&) { return compute(all.chunk(k, chunk_size)); }, merge);
  }

  SignedVector<Real> compute_histogram() const {
    const auto add_rows = [selector = *this, values = sample_.data(),
                           weights = sample_.get_weights()](Range rows) {
      SignedVector<Real> sums(selector.bin_count_);
      for (Index i = rows.first; i < rows.end(); ++i) sums[selector.find_bin(values[i])] += weights[i];
      return sums;
    };
    return reduce_chunks(add_rows, [](SignedVector<Real>& total, const SignedVector<Real>& sums) {
      for (Index k = 0; k < total.size(); ++k) total[k] += sums[k];
    });
  }

  Entries collect_entries(const SignedVector<std::int32_t>& bin_indices, std::size_t bin_count) const {
    const auto collect_rows = [&, values = sample_.data(), weights = sample_.get_weights()](Range rows) {
      Entries entries(bin_count);
      for (Index i = rows.first; i < rows.end(); ++i) {
        const std::int32_t index = bin_indices[find_bin(values[i])];
        if (index != unused) SignedSpan(entries)[index].push_back({values[i], weights[i]});
      }
      return entries;
    };
    return reduce_chunks(collect_rows, [](Entries& total, const Entries& entries) {
      for (std::size_t k = 0; k < total.size(); ++k)
        total[k].insert(total[k].end(), entries[k].begin(), entries[k].end());
    });
  }

  /// Replaces each rank of `bin` by its value.
  static void replace_ranks(WeightedValue* first, WeightedValue* last, Bin bin) {
    if (bin.first_rank == bin.end_rank) return;
    if (std::all_of(first, last, [&](const WeightedValue& entry) { return entry.value == first->value; }))
      return std::fill(bin.first_rank, bin.end_rank, first->value);
    WeightedValue* const split = partition_balanced(first, last);
    const Real split_weight =
        std::accumulate(first, split, bin.weight_below,
                        [](Real sum, const WeightedValue& entry) { return sum + entry.weight; });
    Real* const split_rank = std::upper_bound(bin.first_rank, bin.end_rank, split_weight);
    replace_ranks(first, split, {bin.weight_below, bin.first_rank, split_rank});
    replace_ranks(split, last, {split_weight, split_rank, bin.end_rank});
  }

  const ColumnSample<Real>& sample_;
  std::uint64_t min_key_;
  unsigned shift_ = 0;
  Index bin_count_ = 0;
};

/// The quantiles 1 / `part_count`, ..., (`part_count` - 1) / `part_count` of a sample that is not empty.
/// Integer weights repeat rows, and quantiles interpolate linearly (type 7 of Hyndman and Fan 1996). Other
/// weights give the inverse of the weighted distribution function (type 1).
template <class Real = double>
std::vector<Real> compute_interior_quantiles(const ColumnSample<Real>& sample, Index part_count) {
  if (part_count < 2) return {};
  const bool interpolates = sample.has_integer_weights();
  std::vector<Real> positions;
  std::vector<Real> ranks;
  for (Index k = 1; k < part_count; ++k) {
    const Real fraction = static_cast<Real>(k) / static_cast<Real>(part_count);
    positions.push_back(fraction * (sample.get_total_weight() - (interpolates ? 1 : 0)));
    if (!interpolates) continue;
    // Neighboring quantiles may share a rank.
    for (const Real rank : {std::floor(positions.back()) + 1, std::floor(positions.back()) + 2}) {
      if (ranks.empty() || rank > ranks.back()) ranks.push_back(rank);
    }
  }
  const RankSelector<Real> selector(sample);
  if (!interpolates) return selector.select_values(positions);

  const std::vector<Real> values = selector.select_values(ranks);
  for (Real& position : positions) {
    const Real lower_rank = std::floor(position) + 1;
    const auto lower =
        values.begin() + (std::lower_bound(ranks.begin(), ranks.end(), lower_rank) - ranks.begin());
    const Real fraction = position - std::floor(position);
    position = fraction == 0 ? *lower : std::lerp(*lower, lower[1], fraction);
  }
  return positions;
}

}  // namespace regress::detail
