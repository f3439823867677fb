#pragma once

#include "regress/numeric/simd/dispatch.hpp"
#include "support/catch.hpp"

namespace test {

/// Runs `check` on each vector width that this processor has.
template <class Check>
void for_each_width(const Check& check) {
#ifdef REGRESS_SIMD
  namespace simd = regress::detail::simd;
  struct Restore {
    ~Restore() { simd::active_width() = simd::native_width(); }
  } const restore;
  for (int width = 2; width <= simd::native_width(); width *= 2) {
    CAPTURE(width);
    simd::active_width() = width;
    check();
  }
#else
  check();
#endif
}

}  // namespace test
