#pragma once

#include <algorithm>
#include <bit>
#include <cstddef>
#include <cstdint>
#include <utility>
#include <vector>

#include "regress/core/key_index.hpp"
#include "regress/data/categorical.hpp"
#include "regress/table/detail/column.hpp"

namespace regress::detail::formula {

/// A column as indices into its distinct cells, so that each is compared with the categories only once. Cells
/// with different indices may still have the same category.
struct DistinctCells {
  Column cells = {};        ///< In order of first occurrence.
  Indices first_rows = {};  ///< For each of `cells`.
  Factor indices = {};      ///< For each row.
};

/// The distinct cells of a range of rows.
struct CellIndex {
  KeyIndex<std::uint64_t> keys = {};
  Indices first_rows = {};

  std::int32_t add(std::uint64_t key, Index row) {
    const std::size_t index = keys.add(key);
    if (index == first_rows.size()) first_rows.push_back(row);
    return static_cast<std::int32_t>(index);
  }
};

/// The low bits of the integer nearest to `value`, if that is small; otherwise arbitrary.
inline std::uint64_t get_integer_bits(double value) { return std::bit_cast<std::uint64_t>(value + 0x1.8p52); }

/// Writes the index of each cell in `rows`. `get_cell(row)` returns its key and a hint. Dictionary codes and
/// integer identifiers are nearly consecutive, so as hints they address a cache without collisions.
template <class GetCell>
CellIndex index_cells(Range rows, std::int32_t* output, const GetCell get_cell) {
  CellIndex index;
  if (rows.size == 0) return index;
  index.add(get_cell(rows.first).first, rows.first);
  std::vector<std::int32_t> cache(
      std::bit_ceil(static_cast<std::size_t>(std::min<Index>(rows.size, 1 << 18))));
  const std::size_t mask = cache.size() - 1;
  const std::uint64_t* keys = index.keys.keys().data();
  for (Index i = rows.first; i < rows.end(); ++i) {
    const auto [key, hint] = get_cell(i);
    std::int32_t& cached = cache[hint & mask];
    if (keys[cached] != key) [[unlikely]] {
      cached = index.add(key, i);
      keys = index.keys.keys().data();
    }
    output[i] = cached;
  }
  return index;
}

template <class Real>
CellIndex index_column_rows(const Column& column, Range rows, std::int32_t* output) {
  using KeyAndHint = std::pair<std::uint64_t, std::uint64_t>;
  const Real* const numbers = column.numbers.data();
  if (!column.has_spellings()) {
    return index_cells(rows, output, [=](Index i) {
      return KeyAndHint(std::bit_cast<std::uint64_t>(numbers[i]), get_integer_bits(numbers[i]));
    });
  }
  return index_cells(
      rows, output, [numbers, codes = column.codes.get(), stride = column.code_stride](Index i) {
        const CellCode code = codes[i * stride];
        return code.is_decimal() ? KeyAndHint(code.make_key(numbers[i]), get_integer_bits(numbers[i]))
                                 : KeyAndHint(code.make_key(0), code.get_entry_index());
      });
}

/// Each thread indexes a range of rows, and the ranges are merged in order, so the result is independent of
/// their number.
template <class Real = double>
DistinctCells find_distinct_cells(const Column& column) {
  const Range all{0, column.row_count};
  const bool is_parallel = should_parallelize(2 * static_cast<double>(all.size));
  const Index part_size = all.size / (is_parallel ? get_available_thread_count() : 1) + 1;
  SignedVector<CellIndex> parts(all.size / part_size + 1);
  const Factor indices = Factor::allocate(all.size, 0);
  std::int32_t* const output = indices.codes.get();
  parallel_for(parts.size(), is_parallel,
               [&](Index k) { parts[k] = index_column_rows<Real>(column, all.chunk(k, part_size), output); });

  CellIndex& merged = parts.front();
  for (Index k = 1; k < parts.size(); ++k) {
    std::vector<std::int32_t> merged_indices;
    for (std::size_t j = 0; j < parts[k].first_rows.size(); ++j)
      merged_indices.push_back(merged.add(parts[k].keys.keys()[j], parts[k].first_rows[j]));
    const Range rows = all.chunk(k, part_size);
    constexpr Index chunk_size = 32768;
    parallel_for(rows.chunk_count(chunk_size), true, [&](Index j) {
      const Range chunk = rows.chunk(j, chunk_size);
      std::transform(output + chunk.first, output + chunk.end(), output + chunk.first,
                     [table = merged_indices.data()](std::int32_t index) { return table[index]; });
    });
  }
  return {column.take(merged.first_rows), std::move(merged.first_rows), indices};
}

/// The distinct values of computed numbers.
template <class Real>
DistinctCells find_distinct_numbers(Vector<Real> values) {
  const Index size = values.size();
  return find_distinct_cells<Real>({ColumnType::numeric, size, std::move(values)});
}

}  // namespace regress::detail::formula
