#include "regress/core/build_settings.hpp"

template <>
void regress::detail::BuildSettings::check() {}
