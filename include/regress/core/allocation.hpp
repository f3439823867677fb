#pragma once

#include <algorithm>
#include <cstddef>
#include <memory>

#if defined(__linux__)
#include <sys/mman.h>
#endif

#include "regress/core/attributes.hpp"
#include "regress/core/parallel.hpp"
#include "regress/core/types.hpp"

namespace regress::detail {

/// Asks for huge pages behind memory that is about to be written whole. The request may be ignored.
inline void request_huge_pages([[maybe_unused]] void* start, [[maybe_unused]] std::size_t bytes) {
#ifdef MADV_HUGEPAGE
  constexpr std::size_t page = std::size_t{2} << 20;
  if (bytes >= 2 * page && std::align(page, page, start, bytes) != nullptr) {
    madvise(start, bytes / page * page, MADV_HUGEPAGE);
    // Threads that fill neighboring rows would meet in the same page, and each clear a copy of it.
    parallel_for(static_cast<Index>(bytes / page), true, [start](Index k) {
      static_cast<volatile char*>(start)[static_cast<std::size_t>(k) * page] = 0;
    });
  }
#endif
}

/// Maps memory that is about to be written in one system call, which costs less than a fault per page.
inline void populate_pages([[maybe_unused]] void* start, [[maybe_unused]] std::size_t byte_count) {
#ifdef MADV_POPULATE_WRITE
  constexpr std::size_t block_size = std::size_t{1} << 16;  // A multiple of every common page size.
  if (std::align(block_size, block_size, start, byte_count) != nullptr)
    madvise(start, byte_count / block_size * block_size, MADV_POPULATE_WRITE);
#endif
}

/// An uninitialised result. Filling a large one would cost more in page faults than in arithmetic.
template <class Dense = Mat>
REGRESS_NOINLINE Dense make_uninitialized(Index rows, Index cols = 1) {
  Dense output;
  output.resize(rows, cols);
  request_huge_pages(output.data(), static_cast<std::size_t>(output.size()) * sizeof(typename Dense::Scalar));
  return output;
}

/// Fills `values` with zeros, in parallel if they exceed the cache.
template <class Scalar>
REGRESS_NOINLINE void fill_zeros(Scalar* values, Index size) {
  constexpr Index chunk_size = Index{1} << 18;
  if (size <= chunk_size) return static_cast<void>(std::fill_n(values, size, Scalar{0}));
  const Range all{0, size};
  parallel_for(all.chunk_count(chunk_size), true, [&](Index k) {
    const Range chunk = all.chunk(k, chunk_size);
    std::fill_n(values + chunk.first, chunk.size, Scalar{0});
  });
}

/// `Dense::Zero(rows, cols)`, without instantiating Eigen's expression.
template <class Dense = Vec>
REGRESS_NOINLINE Dense make_zeros(Index rows, Index cols = Dense::ColsAtCompileTime) {
  Dense zeros = make_uninitialized<Dense>(rows, cols);
  fill_zeros(zeros.data(), zeros.size());
  return zeros;
}

}  // namespace regress::detail
