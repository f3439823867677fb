# Sets the variable named `output` to an error message if the C++ compiler is too old, or else to "".
# include/regress/core/language.hpp has the same limits, for builds without CMake.
function(_regress_check_compiler output)
  set(${output} "" PARENT_SCOPE)
  if((CMAKE_CXX_COMPILER_ID STREQUAL "GNU" AND CMAKE_CXX_COMPILER_VERSION VERSION_LESS 16) OR
     (CMAKE_CXX_COMPILER_ID MATCHES "^(Apple)?Clang$" AND CMAKE_CXX_COMPILER_VERSION VERSION_LESS 22))
    string(CONCAT error "regress needs GCC 16 or Clang 22, or a later version, but ${CMAKE_CXX_COMPILER} is "
      "${CMAKE_CXX_COMPILER_ID} ${CMAKE_CXX_COMPILER_VERSION}. Set CXX, and configure a new build directory.")
    set(${output} "${error}" PARENT_SCOPE)
  endif()
endfunction()
