#pragma once

#ifdef _OPENMP
#include <omp.h>
#endif

namespace test {

/// The result of `action` when it runs with `thread_count` threads.
template <class Action>
auto run_with_threads([[maybe_unused]] int thread_count, const Action& action) {
#ifdef _OPENMP
  struct Restore {
    int count = omp_get_max_threads();
    ~Restore() { omp_set_num_threads(count); }
  } const restore;
  omp_set_num_threads(thread_count);
#endif
  return action();
}

}  // namespace test
