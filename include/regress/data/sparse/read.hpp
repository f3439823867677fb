#pragma once

#include <atomic>
#include <functional>
#include <limits>
#include <string_view>

#include "regress/core/error.hpp"
#include "regress/data/sparse/compressed_matrix.hpp"
#include "regress/data/sparse/evaluate.hpp"

namespace regress::detail::sparse {

/// A copy of the entries of a sparse matrix that is stored in memory.
template <class Real, class Sparse>
CompressedMatrix<Real> copy_entries(const Sparse& X) {
  CompressedMatrix<Real> entries{X.rows(), X.cols(), bool{Sparse::IsRowMajor}};
  const Eigen::internal::evaluator<Sparse> evaluator(X);
  using Iterator = typename Eigen::internal::evaluator<Sparse>::InnerIterator;
  for (Index k = 0, total = 0; k < entries.outer_size(); ++k) {
    for (Iterator entry(evaluator, k); entry; ++entry) ++total;
    entries.starts.push_back(total);
  }
  entries.allocate();
  for (Index k = 0, slot = 0; k < entries.outer_size(); ++k) {
    for (Iterator entry(evaluator, k); entry; ++entry, ++slot) {
      (*entries.owned_indices)[slot] = static_cast<int>(entry.index());
      (*entries.owned_values)[slot] = static_cast<double>(entry.value());
    }
  }
  return entries;
}

/// The entries of any sparse Eigen matrix or expression. Compressed `double` is read in place.
template <class Sparse, class Real = double>
CompressedMatrix<Real> make_compressed_matrix(const Sparse& X) {
  CompressedMatrix<Real> entries{X.rows(), X.cols(), bool{Sparse::IsRowMajor}};
  if constexpr (requires(const int* index, const double* value) {
                  index = X.outerIndexPtr();
                  value = X.valuePtr();
                }) {
    if (X.isCompressed() && X.outerIndexPtr() != nullptr) {
      const int first = X.outerIndexPtr()[0];
      for (Index k = 1; k <= entries.outer_size(); ++k)
        entries.starts.push_back(X.outerIndexPtr()[k] - first);
      entries.indices = X.innerIndexPtr() + first;
      entries.values = X.valuePtr() + first;
      return entries;
    }
  }
  return copy_entries<Real>(evaluate_sparse(X));
}

/// Whether the inner indices ascend. Throws if one is out of range, which a `Map` does not prevent.
template <class Real = double>
bool is_sorted(ErrorContext context, std::string_view name, const CompressedMatrix<Real>& X) {
  std::atomic<bool> is_ascending = true;
  X.for_each_outer_index([&](Index k) {
    const InnerVector vector = X.inner_vector(k);
    if (vector.size == 0) return;
    const int* const end = vector.indices + vector.size;
    if (std::adjacent_find(vector.indices, end, std::greater_equal<>()) == end && vector.indices[0] >= 0 &&
        end[-1] < X.inner_size()) {
      return;
    }
    is_ascending = false;
    for (const int* index = vector.indices; index != end; ++index) {
      if (*index >= 0 && *index < X.inner_size()) continue;
      fail(context, name, " is ", X.rows, " x ", X.cols, " but has an entry at (",
           X.is_row_major ? k : *index, ", ", X.is_row_major ? *index : k, ")");
    }
  });
  return is_ascending;
}

/// The entries of the argument `name`, sorted and with validated indices.
template <class Sparse, class Real = double>
CompressedMatrix<Real> read_matrix(ErrorContext context, std::string_view name, const Sparse& X) {
  if (std::max(X.rows(), X.cols()) > std::numeric_limits<int>::max()) {
    fail(context, name, " is ", X.rows(), " x ", X.cols(), "; the limit for a sparse matrix is ",
         std::numeric_limits<int>::max(), " rows or columns");
  }
  CompressedMatrix<Real> entries = make_compressed_matrix(X);
  if (!std::is_sorted(entries.starts.begin(), entries.starts.end())) {
    fail(context, "the outer indices of ", name, " decrease; they must ascend");
  }
  if (is_sorted(context, name, entries)) return entries;
  entries = entries.switch_storage_order();
  if (!is_sorted(context, name, entries))
    fail(context, name, " has two entries at one position; add them up first");
  return entries;
}

}  // namespace regress::detail::sparse
