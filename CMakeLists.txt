cmake_minimum_required(VERSION 4.4)

set(version_header "${CMAKE_CURRENT_SOURCE_DIR}/include/regress/core/version.hpp")
set_property(DIRECTORY APPEND PROPERTY CMAKE_CONFIGURE_DEPENDS "${version_header}")
file(STRINGS "${version_header}" version REGEX "^#define REGRESS_VERSION_(MAJOR|MINOR|PATCH) ")
string(REGEX MATCHALL "[0-9]+" version "${version}")
list(JOIN version . version)

project(regress VERSION ${version} DESCRIPTION "Fast, accurate regression for C++23" LANGUAGES CXX)

include(cmake/check_compiler.cmake)
_regress_check_compiler(compiler_error)
if(compiler_error)
  message(FATAL_ERROR "${compiler_error}")
endif()

# FindMPI is slow and adds many cache entries, so it is skipped in a parent project that does not use MPI.
if(PROJECT_IS_TOP_LEVEL OR MPI_CXX_FOUND)
  set(mpi_by_default ON)
else()
  set(mpi_by_default OFF)
endif()

option(REGRESS_WITH_OPENMP "Use threads, if OpenMP is found" ON)
option(REGRESS_WITH_MPI "Define regress::mpi, if MPI is found" ${mpi_by_default})
option(REGRESS_BUILD_TESTS "Build the tests" ${PROJECT_IS_TOP_LEVEL})
option(REGRESS_BUILD_EXAMPLES "Build the examples" ${PROJECT_IS_TOP_LEVEL})
option(REGRESS_BUILD_BENCHMARKS "Build the regress benchmark programs" OFF)
option(REGRESS_INSTALL "Add the install rules" ${PROJECT_IS_TOP_LEVEL})

include(GNUInstallDirs)
include(cmake/dependencies.cmake)

# No -march or EIGEN_* setting is exported: units that are built with different ones corrupt Eigen's heap.
add_library(regress INTERFACE)
add_library(regress::regress ALIAS regress)
target_compile_features(regress INTERFACE cxx_std_23)
target_include_directories(regress INTERFACE
  "$<BUILD_INTERFACE:${PROJECT_SOURCE_DIR}/include>"
  "$<INSTALL_INTERFACE:${CMAKE_INSTALL_INCLUDEDIR}>")
target_link_libraries(regress INTERFACE Eigen3::Eigen)

# An installed package looks for the optional dependencies again, with its user's compiler.
if(REGRESS_WITH_OPENMP AND TARGET OpenMP::OpenMP_CXX)
  target_link_libraries(regress INTERFACE $<BUILD_INTERFACE:OpenMP::OpenMP_CXX>)
endif()

function(regress_add_component name dependency)
  add_library(regress_${name} INTERFACE)
  add_library(regress::${name} ALIAS regress_${name})
  target_link_libraries(regress_${name} INTERFACE regress::regress ${dependency})
endfunction()

if(TARGET nlohmann_json::nlohmann_json)
  regress_add_component(json nlohmann_json::nlohmann_json)
endif()
# FindMPI defines MPI::MPI_CXX even when it finds nothing.
if(REGRESS_WITH_MPI AND MPI_CXX_FOUND)
  regress_add_component(mpi MPI::MPI_CXX)
endif()

include(cmake/compiled.cmake)
_regress_add_compiled_library("${PROJECT_SOURCE_DIR}/src")

if(REGRESS_INSTALL)
  include(cmake/install.cmake)
endif()

if(REGRESS_BUILD_TESTS OR REGRESS_BUILD_EXAMPLES OR REGRESS_BUILD_BENCHMARKS)
  include(cmake/development.cmake)
  enable_testing()
endif()
if(REGRESS_BUILD_TESTS)
  add_subdirectory(tests)
endif()
if(REGRESS_BUILD_EXAMPLES)
  add_subdirectory(examples)
endif()
if(REGRESS_BUILD_BENCHMARKS)
  add_subdirectory(benchmarks)
endif()
