# One program, in which every rank runs every test.
file(GLOB sources CONFIGURE_DEPENDS *_test.cpp)
if(NOT sources OR NOT TARGET regress::mpi)
  return()
endif()

add_executable(regress_mpi_tests ${sources} main.cpp ../support/allocations.cpp)
set_source_files_properties(main.cpp PROPERTIES COMPILE_OPTIONS "${REGRESS_UNOPTIMIZED}")
target_link_libraries(regress_mpi_tests PRIVATE regress_test_support regress::mpi regress::json)
regress_add_mpi_tests(regress_mpi_tests)
