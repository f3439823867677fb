#pragma once

// Checks the compiler, the language standard and the standard library. Each #error is followed by a missing
// file, which ends the compilation; otherwise thousands of secondary errors would follow.

#if defined(__clang__) ? __clang_major__ < 22 : defined(__GNUC__) && __GNUC__ < 16
#error "regress needs GCC 16 or Clang 22, or a later version"
#include <regress_needs_a_newer_compiler>
#endif

#if __cplusplus < 202302L && !(defined(_MSVC_LANG) && _MSVC_LANG > 202002L)
#error "regress needs C++23: compile with -std=c++23, or link the CMake target regress::regress"
#include <regress_needs_cpp23>
#endif

#include <version>

// Clang uses the system's standard library, which can be much older than the compiler.
#if (defined(_GLIBCXX_RELEASE) && _GLIBCXX_RELEASE < 15) || \
    (defined(_LIBCPP_VERSION) && _LIBCPP_VERSION < 220000)
#error "regress needs libstdc++ 15 or libc++ 22, or later: use --gcc-install-dir or -stdlib=libc++"
#include <regress_needs_a_newer_standard_library>
#endif
