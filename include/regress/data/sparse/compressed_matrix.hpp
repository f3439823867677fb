#pragma once

#include <algorithm>
#include <bit>
#include <memory>
#include <utility>

#include "regress/core/allocation.hpp"
#include "regress/core/parallel.hpp"

namespace regress::detail::sparse {

/// The entries of one row or column, at ascending indices.
struct InnerVector {
  const int* indices;
  const double* values;
  Index size;

  /// The sum of `term(index, value)`. Blocked summation bounds the rounding error of a long vector.
  template <class Term>
  double sum(const Term& term) const {
    constexpr Index block_size = 1024;
    double total = 0;
    for (Index k = 0; k < size;) {
      const Index end = std::min(size, k + block_size);
      double even = 0;
      double odd = 0;
      for (; k + 4 <= end; k += 4) {
        even += term(indices[k], values[k]) + term(indices[k + 1], values[k + 1]);
        odd += term(indices[k + 2], values[k + 2]) + term(indices[k + 3], values[k + 3]);
      }
      for (; k < end; ++k) even += term(indices[k], values[k]);
      total += even + odd;
    }
    return total;
  }

  double dot(const double* dense) const {
    return sum([dense](Index index, double value) { return value * dense[index]; });
  }

  void add_to(double* dense, double factor) const {
    for (Index k = 0; k < size; ++k) dense[indices[k]] += factor * values[k];
  }
};

/// A sparse matrix in CSR or CSC format, with Eigen's terms for its inner and outer dimensions. Copies share
/// the entries, which may be in the caller's memory.
template <class Real = double>
struct CompressedMatrix {
  Index rows = 0;
  Index cols = 0;
  bool is_row_major = false;
  Indices starts = {0};  ///< The offset of each inner vector, then the entry count.
  const int* indices = nullptr;
  const double* values = nullptr;
  std::shared_ptr<Vector<int>> owned_indices = {};
  std::shared_ptr<Vector<Real>> owned_values = {};

  Index outer_size() const { return is_row_major ? rows : cols; }
  Index inner_size() const { return is_row_major ? cols : rows; }
  Index start(Index k) const { return starts.data()[k]; }
  Index size() const { return starts.back(); }
  InnerVector inner_vector(Index k) const {
    return {indices + start(k), values + start(k), start(k + 1) - start(k)};
  }
  bool is_large() const { return should_parallelize(static_cast<double>(size())); }

  /// Allocates uninitialized storage for `size()` entries.
  void allocate() {
    owned_indices = std::make_shared<Vector<int>>(make_uninitialized<Vector<int>>(size(), 1));
    indices = owned_indices->data();
    allocate_values();
  }

  void allocate_values() {
    owned_values = std::make_shared<Vector<Real>>(make_uninitialized<Vector<Real>>(size(), 1));
    values = owned_values->data();
  }

  /// The `k`th of `count` ranges of inner vectors with about as many entries each.
  Range get_chunk(Index k, Index count) const {
    const auto find_boundary = [&](Index i) -> Index {
      if (i == count) return outer_size();
      return std::lower_bound(starts.begin(), starts.end() - 1, size() / count * i) - starts.begin();
    };
    return {find_boundary(k), find_boundary(k + 1) - find_boundary(k)};
  }

  /// The number of chunks for parallel work in which each chunk needs its own `result_size` values.
  Index count_chunks(Index result_size) const {
    const Index count = std::clamp<Index>(size() / (8 * result_size + 20'000), 1, 32);
    return static_cast<Index>(std::bit_floor(static_cast<std::size_t>(count)));
  }

  /// Calls `visit(k)` for each inner vector, in parallel.
  template <class Visit>
  void for_each_outer_index(const Visit& visit) const {
    const Index count = count_chunks(0);
    parallel_for(count, is_large(), [&](Index i) {
      const Range chunk = get_chunk(i, count);
      for (Index k = chunk.first; k < chunk.end(); ++k) visit(k);
    });
  }

  /// The sum of `term(row, col, value)` over each row, or each column.
  template <class Term>
  Vector<Real> sum_rows(const Term& term) const {
    return is_row_major
               ? sum_inner_vectors(term)
               : sum_across_inner_vectors([term](Index j, Index i, double x) { return term(i, j, x); });
  }

  template <class Term>
  Vector<Real> sum_columns(const Term& term) const {
    return is_row_major ? sum_across_inner_vectors(term)
                        : sum_inner_vectors([term](Index j, Index i, double x) { return term(i, j, x); });
  }

  Vector<Real> count_column_entries() const {
    if (is_row_major) return sum_columns([](Index, Index, double) { return 1.0; });
    Vector<Real> counts(cols);
    for (Index j = 0; j < cols; ++j) counts[j] = static_cast<double>(inner_vector(j).size);
    return counts;
  }

  Vector<Real> multiply(const double* v) const {
    return sum_rows([v](Index, Index j, double x) { return x * v[j]; });
  }

  Vector<Real> multiply_transposed(const double* v) const {
    return sum_columns([v](Index i, Index, double x) { return x * v[i]; });
  }

  /// The same pattern, with the values `map(row, col, value)`.
  template <class Map>
  CompressedMatrix transform(const Map& map) const {
    CompressedMatrix result = *this;
    result.allocate_values();
    for_each_outer_index([&](Index k) {
      for (Index e = start(k); e < start(k + 1); ++e) {
        (*result.owned_values)[e] =
            is_row_major ? map(k, indices[e], values[e]) : map(indices[e], k, values[e]);
      }
    });
    return result;
  }

  /// A matrix in the same storage order whose `count` inner vectors are copies of `get_vector(k)`.
  template <class GetVector>
  CompressedMatrix gather_inner_vectors(Index count, const GetVector& get_vector) const {
    CompressedMatrix result{is_row_major ? count : rows, is_row_major ? cols : count, is_row_major};
    for (Index k = 0; k < count; ++k) result.starts.push_back(result.size() + get_vector(k).size);
    result.allocate();
    result.for_each_outer_index([&](Index k) {
      const InnerVector source = get_vector(k);
      std::copy_n(source.indices, source.size, result.owned_indices->data() + result.start(k));
      std::copy_n(source.values, source.size, result.owned_values->data() + result.start(k));
    });
    return result;
  }

  /// The same matrix in the other storage order, by a counting sort.
  CompressedMatrix switch_storage_order() const {
    const Index count = std::min<Index>(count_chunks(inner_size()), 8);
    Indices slots(static_cast<std::size_t>(inner_size() * count));
    const auto get_cursors = [first = slots.data(), length = inner_size()](Index i) {
      return first + i * length;
    };
    parallel_for(count, is_large(), [&](Index i) {
      const Range chunk = get_chunk(i, count);
      Index* const counts = get_cursors(i);
      for (Index e = start(chunk.first), end = start(chunk.end()); e < end; ++e) ++counts[indices[e]];
    });
    CompressedMatrix result{rows, cols, !is_row_major};
    for (Index index = 0, total = 0; index < inner_size(); ++index) {
      for (Index i = 0; i < count; ++i) total += std::exchange(get_cursors(i)[index], total);
      result.starts.push_back(total);
    }
    result.allocate();
    parallel_for(count, is_large(), [&](Index i) {
      const Range chunk = get_chunk(i, count);
      for (Index k = chunk.first; k < chunk.end(); ++k) {
        for (Index e = start(k); e < start(k + 1); ++e) {
          const Index slot = get_cursors(i)[indices[e]]++;
          result.owned_indices->coeffRef(slot) = static_cast<int>(k);
          result.owned_values->coeffRef(slot) = values[e];
        }
      }
    });
    return result;
  }

 private:
  template <class Term>
  Vector<Real> sum_inner_vectors(const Term& term) const {
    Vector<Real> sums(outer_size());
    for_each_outer_index([&](Index k) {
      sums[k] = inner_vector(k).sum([term, k](Index index, double x) { return term(k, index, x); });
    });
    return sums;
  }

  template <class Term>
  Vector<Real> sum_across_inner_vectors(const Term& term) const {
    const Index count = count_chunks(inner_size());
    const auto sum_chunk = [&](Index i, Scratch&) {
      Vector<Real> sums = Vector<Real>::Zero(inner_size());
      double* const out = sums.data();
      const Range chunk = get_chunk(i, count);
      for (Index k = chunk.first; k < chunk.end(); ++k) {
        const InnerVector source = inner_vector(k);
        for (Index e = 0; e < source.size; ++e)
          out[source.indices[e]] += term(k, source.indices[e], source.values[e]);
      }
      return sums;
    };
    return parallel_reduce(count, is_large(), sum_chunk,
                           [](Vector<Real>& total, const Vector<Real>& partial) { total += partial; });
  }
};

}  // namespace regress::detail::sparse
