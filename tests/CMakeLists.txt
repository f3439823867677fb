set(REGRESS_TEST_DATA_DIR "" CACHE PATH "The public data sets; without them the [data] tests are skipped")
set(REGRESS_TEST_DIRECTORIES "*" CACHE STRING "The directories of tests/ to build, as a list")

# What every test executable needs, apart from a main function.
add_library(regress_test_support INTERFACE)
target_include_directories(regress_test_support INTERFACE .)
target_link_libraries(regress_test_support INTERFACE regress_development Catch2::Catch2)
target_compile_definitions(regress_test_support INTERFACE
  REGRESS_TEST_DATA_DIR="${REGRESS_TEST_DATA_DIR}"
  REGRESS_TEST_FIXTURE_DIR="${CMAKE_CURRENT_SOURCE_DIR}/fixtures")

list(TRANSFORM REGRESS_TEST_DIRECTORIES APPEND "/*_test.cpp" OUTPUT_VARIABLE patterns)
file(GLOB sources CONFIGURE_DEPENDS RELATIVE "${CMAKE_CURRENT_SOURCE_DIR}" ${patterns})
list(FILTER sources EXCLUDE REGEX "^mpi/")

# A unit per directory instantiates each solver a few times, not once per file.
add_executable(regress_tests ${sources} support/allocations.cpp)
set_target_properties(regress_tests PROPERTIES UNITY_BUILD ON UNITY_BUILD_MODE GROUP)
target_link_libraries(regress_tests PRIVATE regress_test_support regress::compiled)
target_precompile_headers(regress_tests PRIVATE <Eigen/Core> <filesystem> <random> support/catch.hpp)
set_source_files_properties(support/allocations.cpp PROPERTIES SKIP_PRECOMPILE_HEADERS ON)

if(TARGET Catch2::Catch2WithMain)
  target_link_libraries(regress_tests PRIVATE Catch2::Catch2WithMain)
else()
  file(CONFIGURE OUTPUT main.cpp CONTENT "#define CATCH_CONFIG_MAIN\n#include <catch2/catch.hpp>\n")
  add_library(regress_test_main OBJECT "${CMAKE_CURRENT_BINARY_DIR}/main.cpp")
  target_link_libraries(regress_test_main PRIVATE Catch2::Catch2)
  target_compile_features(regress_test_main PRIVATE cxx_std_23)
  target_compile_options(regress_test_main PRIVATE ${REGRESS_UNOPTIMIZED})
  target_link_libraries(regress_tests PRIVATE regress_test_main)
endif()

set(test_command regress_tests --filenames-as-tags)
if(Catch2_VERSION VERSION_GREATER_EQUAL 3)
  list(APPEND test_command --allow-running-no-tests) # A file may hold nothing but [data] tests.
endif()

# CTest gets an entry per file name. One per test case would depend on which characters its title holds.
foreach(source IN LISTS sources)
  cmake_path(GET source PARENT_PATH directory)
  cmake_path(GET source STEM name)
  set_source_files_properties(${source} PROPERTIES UNITY_GROUP ${directory})
  if(NOT TEST ${name})
    regress_add_test(${name} ${test_command} "[#${name}]~[data]~[.]")
  endif()
endforeach()

if(REGRESS_TEST_DATA_DIR)
  regress_add_test(public_data ${test_command} "[data]~[.]")
else()
  add_test(NAME public_data COMMAND "${CMAKE_COMMAND}" -E echo "REGRESS_TEST_DATA_DIR is not set")
  set_tests_properties(public_data PROPERTIES SKIP_REGULAR_EXPRESSION "is not set")
endif()

if(REGRESS_TEST_DIRECTORIES STREQUAL "*" OR "serialize" IN_LIST REGRESS_TEST_DIRECTORIES)
  add_subdirectory(sklearn)
endif()

foreach(directory IN ITEMS docs mpi)
  if(REGRESS_TEST_DIRECTORIES STREQUAL "*" OR directory IN_LIST REGRESS_TEST_DIRECTORIES)
    add_subdirectory(${directory})
  endif()
endforeach()
