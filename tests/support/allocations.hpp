#pragma once

#include <cstddef>

// Counts through the hook that the sanitizers call, or else through glibc's malloc, which both operator new
// and Eigen use. See allocations.cpp.
namespace test {

/// The number of allocations that this thread has made.
std::size_t allocation_count();

template <class Action>
std::size_t count_allocations(const Action& action) {
  const std::size_t before = allocation_count();
  action();
  return allocation_count() - before;
}

}  // namespace test
