#pragma once

#include "regress/core/language.hpp"

// REGRESS_NOINLINE marks a function with many call sites, where inlining would only increase compile time.
// REGRESS_COLD marks one that is rarely executed, so that the compiler optimizes it less.
#if defined(__GNUC__)
#define REGRESS_NOINLINE [[gnu::noinline]]
#define REGRESS_COLD [[gnu::noinline, gnu::cold]]
#else
#define REGRESS_NOINLINE
#define REGRESS_COLD
#endif
