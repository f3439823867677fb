#pragma once

#include "regress/numeric/simd/dispatch.hpp"

namespace regress::detail::boosting {

/// Calls `Kernel::run`, compiled for the widest instruction set of the CPU. The kernels of this directory are
/// plain loops that the compiler vectorizes, so they also run on targets without `simd::dispatch`.
template <class Kernel, class... Args>
void run_kernel(Args... args) {
#ifdef REGRESS_SIMD
  simd::dispatch<Kernel>(args...);
#else
  Kernel::template run<double>(args...);
#endif
}

}  // namespace regress::detail::boosting
