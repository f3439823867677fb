#pragma once

#include <atomic>
#include <cstddef>
#include <exception>
#include <mutex>
#include <optional>
#include <type_traits>
#include <utility>
#include <vector>

#include "regress/core/function_ref.hpp"
#include "regress/core/openmp.hpp"
#include "regress/core/scratch.hpp"
#include "regress/core/signed_index.hpp"
#include "regress/core/tiles.hpp"

// Callers partition work by the shape of the data, never by the thread count, so results are bitwise
// reproducible.
namespace regress::detail {

/// Whether about `operation_count` arithmetic operations outweigh the overhead of a parallel region.
inline bool should_parallelize(double operation_count) { return operation_count > 1e5; }

/// The number of threads available to `parallel_for` on this thread. Only scheduling may depend on it.
inline int get_available_thread_count() {
#ifdef _OPENMP
  return omp_in_parallel() != 0 || has_stale_thread_pool ? 1 : omp_get_max_threads();
#else
  return 1;
#endif
}

/// Distributes the indices in [0, count) dynamically among threads.
class WorkQueue {
 public:
  explicit WorkQueue(Index count) : count_(count) {}

  /// Calls `body` on each index that this thread dequeues, until the queue is empty or any call has thrown.
  REGRESS_NOINLINE void process(FunctionRef<void(Index)> body) {
    Index i = 0;
    try {
      while ((i = next_.fetch_add(1, std::memory_order_relaxed)) < count_) body(i);
    } catch (...) {
      next_ = count_;
      const std::scoped_lock lock(mutex_);
      if (!error_ || i < error_index_) {
        error_index_ = i;
        error_ = std::current_exception();
      }
    }
  }

  /// Runs `worker` on each thread, then rethrows the exception of the lowest index, if any.
  REGRESS_NOINLINE static void run(Index count, bool is_parallel, FunctionRef<void(WorkQueue&)> worker) {
    WorkQueue queue(count);
    if (is_parallel && count > 1 && get_available_thread_count() > 1) {
#ifdef _OPENMP
#pragma omp parallel
#endif
      worker(queue);
    } else {
      worker(queue);
    }
    if (queue.error_) std::rethrow_exception(queue.error_);
  }

 private:
  Index count_;
  std::atomic<Index> next_ = 0;
  std::mutex mutex_;
  std::exception_ptr error_;
  Index error_index_ = 0;
};

/// Calls `body(i, local)` for each i in [0, count), with one default-constructed `Local` per thread. If calls
/// throw, the exception of the lowest i is rethrown. Nested loops run on the calling thread.
template <class Local>
REGRESS_NOINLINE void parallel_for_with(Index count, bool is_parallel,
                                        std::type_identity_t<FunctionRef<void(Index, Local&)>> body) {
  WorkQueue::run(count, is_parallel, [&](WorkQueue& queue) {
    std::optional<Local> local;  // Constructed inside `process`, which catches exceptions.
    queue.process([&](Index i) { body(i, local ? *local : local.emplace()); });
  });
}

/// Calls `body(i)` for each i in [0, count).
REGRESS_NOINLINE inline void parallel_for(Index count, bool is_parallel, FunctionRef<void(Index)> body) {
  WorkQueue::run(count, is_parallel, [&](WorkQueue& queue) { queue.process(body); });
}

/// Calls `compute(i, scratch)` for each i in [0, count), and `fold(i)` for i = 1, 2, ... in order, as soon as
/// `compute` has finished for all indices up to i.
REGRESS_NOINLINE inline void parallel_fold(Index count, bool is_parallel,
                                           FunctionRef<void(Index, Scratch&)> compute,
                                           FunctionRef<void(Index)> fold) {
  SignedVector<Index> is_done(count);
  Index folded_count = 0;
  std::mutex mutex;
  parallel_for_with<Scratch>(count, is_parallel, [&](Index i, Scratch& scratch) {
    scratch.release();
    compute(i, scratch);
    const std::scoped_lock lock(mutex);
    is_done[i] = 1;
    for (; folded_count < count && is_done[folded_count] != 0; ++folded_count) {
      if (folded_count > 0) fold(folded_count);
    }
  });
}

/// Reduces `compute(i, scratch)` for i in [0, count) with `merge(total, partial)`, in order of i. `count` is
/// at least 1. A partial result is freed as soon as it is merged.
template <class Compute, class Merge>
auto parallel_reduce(Index count, bool is_parallel, const Compute& compute, const Merge& merge) {
  using Result = std::invoke_result_t<Compute, Index, Scratch&>;
  if (count == 1) {
    Scratch scratch;
    return compute(0, scratch);
  }
  SignedVector<Result> results(count);
  parallel_fold(
      count, is_parallel, [&](Index i, Scratch& scratch) { results[i] = compute(i, scratch); },
      [&](Index i) {
        Result partial = std::move(results[i]);
        merge(results[0], partial);
      });
  return Result(std::move(results[0]));
}

/// The number of rows per parallel task: a multiple of `tile_size`, and at least `min_tile_count` tiles.
inline Index choose_chunk_size(Index rows, Index tile_size, Index min_tile_count = 4) {
  constexpr Index max_chunk_count = 64;
  return tile_size * std::max(min_tile_count, Range{0, rows}.chunk_count(tile_size * max_chunk_count));
}

/// The size of equal chunks of at least `min_size` rows. The chunk count is a power of two, so that common
/// thread counts divide it.
inline Index choose_even_chunk_size(Index rows, Index min_size) {
  Index count = 1;
  while (count < 64 && rows / (2 * count) >= min_size) count *= 2;
  return Range{0, rows}.chunk_count(count);
}

/// Calls `visit(chunk, scratch)` on consecutive chunks of `range`, and releases `scratch` before each.
template <class Visit>
void for_each_chunk(Range range, Index chunk_size, Scratch& scratch, const Visit& visit) {
  for (Index k = 0; k < range.chunk_count(chunk_size); ++k) {
    scratch.release();
    visit(range.chunk(k, chunk_size), scratch);
  }
}

}  // namespace regress::detail
