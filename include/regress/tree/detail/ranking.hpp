#pragma once

#include <algorithm>
#include <array>
#include <bit>
#include <cstddef>
#include <cstdint>
#include <span>
#include <utility>

#include "regress/core/finite.hpp"

// Sorts rows by one column. A comparison sort would spend most of its time on mispredicted
// branches.
namespace regress::detail {

/// A row, and the rank of its value in one column. Equal values have equal ranks.
struct RankedRow {
  std::uint32_t rank;
  std::uint32_t row;
};

/// Writes a short `list` to `out`, by rank and then by row: its position is the number of smaller keys.
template <class RankedRow>
void sort_by_counting(std::span<RankedRow> list, RankedRow* out) {
  const auto key = [](RankedRow entry) { return std::uint64_t{entry.rank} << 32 | entry.row; };
  for (const RankedRow entry : list) {
    Index position = 0;
    for (const RankedRow other : list) position += key(other) < key(entry);
    out[position] = entry;
  }
}

/// Writes `list` to `out` in order of `width` bits of the rank, from `shift` on. The sort is stable.
template <class RankedRow>
void sort_by_digit(std::span<RankedRow> list, RankedRow* out, int shift, int width) {
  const std::uint32_t mask = (1U << width) - 1;
  std::array<std::uint32_t, 2048> offsets;
  std::fill_n(offsets.begin(), mask + 1, 0U);
  for (const RankedRow entry : list) ++offsets[entry.rank >> shift & mask];
  for (std::uint32_t digit = 0, total = 0; digit <= mask; ++digit)
    total += std::exchange(offsets[digit], total);
  for (const RankedRow entry : list) out[offsets[entry.rank >> shift & mask]++] = entry;
}

/// Sorts `list` by its ranks, which have at most `bits` bits. `buffer` has the same size.
template <class RankedRow>
void sort_by_rank(std::span<RankedRow> list, int bits, RankedRow* buffer) {
  std::span<RankedRow> sorted = list;
  const auto swap_buffers = [&] { buffer = std::exchange(sorted, std::span(buffer, list.size())).data(); };
  if (list.size() <= 16) {
    sort_by_counting(sorted, buffer);
    swap_buffers();
  } else {
    const int max_digit_bits = std::min(static_cast<int>(std::bit_width(list.size())) + 1, 11);
    const int passes = (bits + max_digit_bits - 1) / max_digit_bits;
    for (int pass = 0; pass < passes; ++pass, swap_buffers()) {
      const int width = (bits + passes - 1) / passes;
      sort_by_digit(sorted, buffer, pass * width, width);
    }
  }
  if (sorted.data() != list.data()) std::copy(sorted.begin(), sorted.end(), list.begin());
}

/// Sorts the ascending rows of `list` by their values in `column`, and fills in their ranks.
template <class RankedRow>
void rank_rows(std::span<RankedRow> list, const double* column, RankedRow* buffer) {
  const auto key = [&](RankedRow entry) { return make_sort_key(column[entry.row]); };
  std::uint64_t low = UINT64_MAX;
  std::uint64_t high = 0;
  for (const RankedRow entry : list) {
    low = std::min(low, key(entry));
    high = std::max(high, key(entry));
  }

  // The leading 32 bits of the keys leave only short runs of close values to compare.
  const auto bits = static_cast<int>(std::bit_width(high - low));
  const int dropped_bits = std::max(bits - 32, 0);
  for (RankedRow& entry : list) entry.rank = static_cast<std::uint32_t>((key(entry) - low) >> dropped_bits);
  sort_by_rank(list, bits - dropped_bits, buffer);
  const auto is_less = [&](RankedRow a, RankedRow b) {
    return key(a) != key(b) ? key(a) < key(b) : a.row < b.row;
  };
  std::uint32_t rank = 0;
  for (auto run = list.begin(); run != list.end(); ++rank) {
    auto end = run + 1;
    while (end != list.end() && end->rank == run->rank) ++end;
    if (!std::is_sorted(run, end, is_less)) std::sort(run, end, is_less);
    for (run->rank = rank; ++run != end; run->rank = rank) rank += key(run[0]) != key(run[-1]);
  }
}

}  // namespace regress::detail
