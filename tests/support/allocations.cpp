#include "support/allocations.hpp"

#include <cstdlib>
#include <new>

#if defined(__SANITIZE_ADDRESS__) || defined(__SANITIZE_THREAD__)
#define REGRESS_TEST_SANITIZED
#endif

namespace {
thread_local std::size_t allocations = 0;
}  // namespace

std::size_t test::allocation_count() { return allocations; }

// NOLINTBEGIN: the names and signatures are the runtime's.
#if defined(REGRESS_TEST_SANITIZED)

extern "C" void __sanitizer_malloc_hook(const volatile void*, std::size_t) { ++allocations; }

#elif defined(__GLIBC__)

extern "C" void* __libc_malloc(std::size_t size);

extern "C" void* malloc(std::size_t size) noexcept {
  ++allocations;
  return __libc_malloc(size);
}

#else

void* operator new(std::size_t size) {
  ++allocations;
  if (void* memory = std::malloc(size)) return memory;
  throw std::bad_alloc();
}

void operator delete(void* memory) noexcept { std::free(memory); }
void operator delete(void* memory, std::size_t) noexcept { std::free(memory); }

#endif
// NOLINTEND
