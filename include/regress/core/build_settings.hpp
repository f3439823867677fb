#pragma once

#include <Eigen/Core>

// Eigen's alignment depends on -march, and units that disagree about it corrupt the heap. So each user of
// regress::compiled refers to a symbol that is named after its settings, and a mismatch is a link error.
#ifdef REGRESS_COMPILED
namespace regress::detail {

template <int alignment, bool is_eigen_only>
struct MustMatchFlagsOfRegressCompiled {
  static void check();
};

#ifdef REGRESS_EIGEN_ONLY
using BuildSettings = MustMatchFlagsOfRegressCompiled<EIGEN_DEFAULT_ALIGN_BYTES, true>;
#else
using BuildSettings = MustMatchFlagsOfRegressCompiled<EIGEN_DEFAULT_ALIGN_BYTES, false>;
#endif

template <>
void BuildSettings::check();

static const bool has_checked_build_settings = (BuildSettings::check(), true);

}  // namespace regress::detail
#endif
