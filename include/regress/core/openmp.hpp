#pragma once

#include <exception>

#ifdef _OPENMP
#include <omp.h>
#endif

#if defined(_OPENMP) && !defined(_WIN32)
#include <pthread.h>
#endif

#if __has_include(<sys/single_threaded.h>)
#include <sys/single_threaded.h>
#endif

#include "regress/core/error.hpp"
#include "regress/core/types.hpp"

// Queries and scoped overrides of the OpenMP runtime's state.
namespace regress::detail {

/// Whether this thread called `fork` in a multithreaded parent. libgomp's thread pool for it then refers to
/// threads that do not exist, and a parallel region would deadlock. New threads get their own pools.
inline thread_local bool has_stale_thread_pool = false;

#if defined(_OPENMP) && !defined(_WIN32)
inline bool register_fork_handlers() noexcept {
  static thread_local bool was_single_threaded = false;
  const auto prepare = [] {
#if __has_include(<sys/single_threaded.h>)
    was_single_threaded = __libc_single_threaded != 0;
#endif
  };
  const auto child = [] { has_stale_thread_pool = has_stale_thread_pool || !was_single_threaded; };
  return pthread_atfork(prepare, nullptr, child) == 0;
}

/// Registered at startup, because the parallel region that creates the pool may be the user's.
inline const bool are_fork_handlers_registered = register_fork_handlers();
#endif

#ifdef _OPENMP
/// Calls `task`, which must not throw, on one thread of a team of two.
template <class Task>
void run_in_team(Task task) {
  const auto start_team = [](void* argument) -> void* {
#pragma omp parallel num_threads(2)
    if (omp_get_thread_num() == 0) (*static_cast<Task*>(argument))();
    return nullptr;
  };
#ifndef _WIN32
  if (has_stale_thread_pool) {
    pthread_t thread{};
    const int status = pthread_create(&thread, nullptr, start_team, &task);
    if (status != 0) fail<Error>({"regress"}, "pthread_create failed with error ", status);
    pthread_join(thread, nullptr);
    return;
  }
#endif
  start_team(&task);
}
#endif

/// Calls `evaluate` with Eigen's products restricted to one thread, because the rounding of its parallel
/// products depends on the thread count. `Eigen::setNbThreads` is process-wide, so it is not modified.
template <class Function>
void run_with_serial_eigen(const Function& evaluate) {
#ifdef _OPENMP
  std::exception_ptr error;
  const auto try_evaluate = [&] {
    try {
      evaluate();
    } catch (...) {
      error = std::current_exception();
    }
  };
  const int thread_count = omp_get_max_threads();
  omp_set_num_threads(1);
  const bool is_serial = Eigen::nbThreads() == 1 || omp_get_num_threads() > 1;
  if (is_serial) try_evaluate();
  omp_set_num_threads(thread_count);
  // An explicit `setNbThreads` overrides OpenMP's count, but Eigen is serial inside a team.
  if (!is_serial) run_in_team(try_evaluate);
  if (error) std::rethrow_exception(error);
#else
  evaluate();
#endif
}

}  // namespace regress::detail
