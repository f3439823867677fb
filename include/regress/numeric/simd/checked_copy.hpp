#pragma once

#include "regress/core/finite.hpp"
#include "regress/numeric/simd/dispatch.hpp"

namespace regress::detail {
namespace simd {

/// Copies `size` values, and writes their sum. Without SIMD this kernel runs on scalars.
struct CopyAndSum {
  template <class V>
  REGRESS_KERNEL static void run(const double* source, Size size, double* destination, double* total) {
    constexpr Size width = width_of<V>;
    V sums[2] = {};
    Size i = 0;
    for (; i + 2 * width <= size; i += 2 * width) {
      V first, second;
      load(first, source + i);
      load(second, source + i + width);
      store(destination + i, first);
      store(destination + i + width, second);
      sums[0] += first;
      sums[1] += second;
    }
    double lanes[width];
    sums[0] += sums[1];
    store(lanes, sums[0]);
    double sum = 0;
    for (const double lane : lanes) sum += lane;
    for (; i < size; ++i) sum += destination[i] = source[i];
    *total = sum;
  }
};

}  // namespace simd

/// Copies `size` values. Returns true only if all are finite, and false also if their sum overflows.
template <class Real = double>
bool copy_and_check(const Real* source, Index size, Real* destination) {
  Real sum = 0;
#ifdef REGRESS_SIMD
  simd::dispatch<simd::CopyAndSum>(source, size, destination, &sum);
#else
  simd::CopyAndSum::run<Real>(source, size, destination, &sum);
#endif
  return is_finite(sum);
}

}  // namespace regress::detail
