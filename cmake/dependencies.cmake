# Each dependency comes from the parent project, or else the system, or else a pinned release.
include(FetchContent)

# Downloads a header-only library and defines its usual target, without running its own build.
function(regress_fetch_headers name target repository tag include_directory)
  message(STATUS "regress: ${name} is not installed; fetching ${tag}")
  FetchContent_Declare(${name} GIT_REPOSITORY ${repository} GIT_TAG ${tag} GIT_SHALLOW ON SOURCE_SUBDIR none)
  FetchContent_MakeAvailable(${name})
  FetchContent_GetProperties(${name} SOURCE_DIR source)
  if(NOT TARGET ${target})
    add_library(${target} INTERFACE IMPORTED)
    target_include_directories(${target} INTERFACE "${source}/${include_directory}")
  endif()
endfunction()

if(NOT TARGET Eigen3::Eigen)
  # The version is checked afterwards: asking for 3.4 rejects Eigen 5, and 3.4.0 rejects a range.
  find_package(Eigen3 QUIET NO_MODULE)
  if(NOT Eigen3_FOUND)
    regress_fetch_headers(Eigen3 Eigen3::Eigen https://gitlab.com/libeigen/eigen.git 5.0.1 .)
  elseif(Eigen3_VERSION VERSION_LESS 3.4)
    message(FATAL_ERROR "regress needs Eigen 3.4 or later, but ${Eigen3_DIR} has ${Eigen3_VERSION}. "
      "Set Eigen3_DIR to a newer one, or CMAKE_DISABLE_FIND_PACKAGE_Eigen3=ON to fetch one.")
  endif()
endif()

if(REGRESS_WITH_OPENMP)
  find_package(OpenMP QUIET COMPONENTS CXX)
  if(NOT TARGET OpenMP::OpenMP_CXX)
    message(STATUS "regress: OpenMP was not found; fits will use one thread")
  endif()
endif()

if(NOT TARGET nlohmann_json::nlohmann_json)
  find_package(nlohmann_json 3.10 QUIET)
  if(NOT nlohmann_json_FOUND AND REGRESS_BUILD_TESTS)
    regress_fetch_headers(nlohmann_json nlohmann_json::nlohmann_json
      https://github.com/nlohmann/json.git v3.12.0 single_include)
  endif()
endif()

if(REGRESS_WITH_MPI AND NOT MPI_CXX_FOUND)
  set(MPI_CXX_SKIP_MPICXX ON) # MPI 3 removed the C++ bindings, and their headers cause warnings.
  find_package(MPI QUIET COMPONENTS CXX)
endif()

if(REGRESS_BUILD_TESTS AND NOT TARGET Catch2::Catch2)
  find_package(Catch2 QUIET)
  if(NOT Catch2_FOUND)
    message(STATUS "regress: Catch2 is not installed; fetching it")
    set(Catch2_VERSION 3.16.1)
    FetchContent_Declare(Catch2
      GIT_REPOSITORY https://github.com/catchorg/Catch2.git GIT_TAG v${Catch2_VERSION} GIT_SHALLOW ON)
    FetchContent_MakeAvailable(Catch2)
  endif()
endif()
