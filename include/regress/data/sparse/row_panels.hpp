#pragma once

#include <algorithm>
#include <cstdint>
#include <numeric>

#include "regress/data/sparse/compressed_matrix.hpp"

namespace regress::detail::sparse {

/// A cache-blocked copy of a sparse matrix A for products with A'A. CSR and CSC access a long vector at
/// random. Here a panel of rows keeps its fitted values in the L1 cache, reads the coefficients in order, and
/// is read twice while it is cached. Construction costs two products, and halves the time of each.
template <class Real = double>
class RowPanels {
 public:
  /// Whether `A` is large and sparse enough to benefit, and its column indices fit in a `PackedIndex`.
  static bool is_suitable(const CompressedMatrix<Real>& A) {
    return A.rows > 4 * panel_height && A.cols <= Index{1} << (32 - row_bits) &&
           A.size() < 4 * A.cols * (A.rows / panel_height);
  }

  explicit RowPanels(const CompressedMatrix<Real>& A)
      : rows_{0, A.rows},
        sum_chunk_count_(A.count_chunks(A.cols)),
        is_row_major_(A.is_row_major),
        sort_chunk_count_(is_row_major_ ? rows_.chunk_count(panel_height)
                                        : std::min<Index>(A.count_chunks(A.rows / 8), 8)),
        bucket_count_(is_row_major_ ? 64 : rows_.chunk_count(panel_height)),
        starts_(static_cast<std::size_t>(sort_chunk_count_ * (bucket_count_ + 1))),
        packed_indices_(make_uninitialized<decltype(packed_indices_)>(A.size())),
        values_(make_uninitialized<Vector<Real>>(A.size())) {
    parallel_for(sort_chunk_count_, A.is_large(), [&](Index chunk_index) { sort_chunk(A, chunk_index); });
  }

  /// A'(A v - `factor` `sqrt_weights`).
  Vector<Real> multiply_gram(const Vector<Real>& v, double factor, const Vector<Real>& sqrt_weights) const {
    const Range panels{0, rows_.chunk_count(panel_height)};
    const Index chunk_size = panels.chunk_count(sum_chunk_count_);
    const auto sum_chunk = [&](Index k, Scratch&) {
      Vector<Real> sums = Vector<Real>::Zero(v.size());
      Vector<Real> fitted(panel_height);
      const Range chunk = panels.chunk(k, chunk_size);
      for (Index panel = chunk.first; panel < chunk.end(); ++panel) {
        const Range rows = rows_.chunk(panel, panel_height);
        fitted.head(rows.size) = -factor * sqrt_weights.segment(rows.first, rows.size);
        for_each_entry(
            panel, [out = fitted.data(), in = v.data()](Index i, Index j, double x) { out[i] += x * in[j]; });
        for_each_entry(panel, [out = sums.data(), in = fitted.data()](Index i, Index j, double x) {
          out[j] += x * in[i];
        });
      }
      return sums;
    };
    return parallel_reduce(panels.chunk_count(chunk_size), true, sum_chunk,
                           [](Vector<Real>& total, const Vector<Real>& partial) { total += partial; });
  }

 private:
  using PackedIndex = std::uint32_t;

  static constexpr int row_bits = 11;
  static constexpr Index panel_height = Index{1} << row_bits;

  /// Sorts some columns by panel, or the rows of one panel by column range.
  void sort_chunk(const CompressedMatrix<Real>& A, Index chunk_index) {
    const Range chunk =
        is_row_major_ ? rows_.chunk(chunk_index, panel_height) : A.get_chunk(chunk_index, sort_chunk_count_);
    int shift = is_row_major_ ? 0 : row_bits;
    while ((A.inner_size() - 1) >> shift >= bucket_count_) ++shift;
    Index* const starts = starts_.data() + chunk_index * (bucket_count_ + 1);
    starts[0] = A.start(chunk.first);
    for (Index e = starts[0], end = A.start(chunk.end()); e < end; ++e) ++starts[1 + (A.indices[e] >> shift)];
    std::partial_sum(starts, starts + bucket_count_ + 1, starts);
    Indices cursors(starts, starts + bucket_count_);
    for (Index k = chunk.first; k < chunk.end(); ++k) {
      const InnerVector vector = A.inner_vector(k);
      for (Index e = 0; e < vector.size; ++e) {
        const Index index = vector.indices[e];
        const Index slot = cursors.data()[index >> shift]++;
        packed_indices_.data()[slot] =
            static_cast<PackedIndex>(is_row_major_ ? index << row_bits | (k & (panel_height - 1))
                                                   : k << row_bits | (index & (panel_height - 1)));
        values_.data()[slot] = vector.values[e];
      }
    }
  }

  /// Calls `visit(row within the panel, col, value)`.
  template <class Visit>
  void for_each_entry(Index panel, const Visit visit) const {
    const PackedIndex* const packed_indices = packed_indices_.data();
    const double* const values = values_.data();
    for (Index k = 0; k < (is_row_major_ ? 1 : sort_chunk_count_); ++k) {
      const Index* const start =
          starts_.data() + (is_row_major_ ? panel * (bucket_count_ + 1) : k * (bucket_count_ + 1) + panel);
      for (Index e = start[0], end = start[is_row_major_ ? bucket_count_ : 1]; e < end; ++e) {
        visit(packed_indices[e] & (panel_height - 1), packed_indices[e] >> row_bits, values[e]);
      }
    }
  }

  Range rows_;
  Index sum_chunk_count_;  // Each chunk of panels has its own sums.
  bool is_row_major_;
  Index sort_chunk_count_;  // Each chunk of inner vectors is sorted separately.
  Index bucket_count_;      // Per sort chunk.
  Indices starts_;          // Per sort chunk: the offset of each bucket, then the end.
  Vector<PackedIndex>
      packed_indices_;  // The column in the high bits, and the row within the panel in the low.
  Vector<Real> values_;
};

}  // namespace regress::detail::sparse
