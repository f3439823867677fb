# Settings of the project's own programs. None is exported to users of the library.
set(CMAKE_CXX_EXTENSIONS OFF)
set(CMAKE_CXX_SCAN_FOR_MODULES OFF)

add_library(regress_development INTERFACE)
target_link_libraries(regress_development INTERFACE regress::regress)
target_compile_definitions(regress_development INTERFACE
  REGRESS_EXAMPLE_DATA="${PROJECT_SOURCE_DIR}/examples/data/auto_mpg.csv")
if(MSVC)
  target_compile_options(regress_development INTERFACE /W4 /bigobj)
else()
  target_compile_options(regress_development INTERFACE -Wall -Wextra -Wpedantic -Wshadow -Wconversion)
  # The macros of Catch2 2 expand __COUNTER__, which Clang reports under -Wpedantic.
  target_compile_options(regress_development INTERFACE $<$<CXX_COMPILER_ID:Clang>:-Wno-c2y-extensions>)
endif()
target_link_libraries(regress_compiled PRIVATE $<COMPILE_ONLY:regress_development>)
set_target_properties(regress_compiled PROPERTIES CXX_EXTENSIONS OFF)
if(MINGW AND CMAKE_CXX_COMPILER_ID STREQUAL "GNU")
  target_compile_options(regress_development INTERFACE -Wa,-mbig-obj)
endif()

# For code that takes longer to optimize than to run, such as Catch2's main.
set(REGRESS_UNOPTIMIZED $<$<NOT:$<CXX_COMPILER_ID:MSVC>>:-O0>)

# Usage: regress_add_test(name command...). The test runs in a directory of its own, output/<name>.
function(regress_add_test name)
  set(output_directory "${CMAKE_CURRENT_BINARY_DIR}/output/${name}")
  file(MAKE_DIRECTORY "${output_directory}")
  add_test(NAME ${name} COMMAND ${ARGN} WORKING_DIRECTORY "${output_directory}")
  # Tests run in parallel, and spin-waiting threads would starve the other tests.
  set_tests_properties(${name} PROPERTIES ENVIRONMENT OMP_WAIT_POLICY=passive)
endfunction()

# Runs a program on 1, 2 and 5 ranks of this machine. The settings are Open MPI's; others ignore them.
function(regress_add_mpi_tests target)
  set(settings
    OMPI_MCA_pml=ob1 OMPI_MCA_btl=self,vader OMPI_MCA_oob_tcp_if_include=lo # Shared memory and loopback only.
    OMPI_MCA_rmaps_base_oversubscribe=1 PRTE_MCA_rmaps_default_mapping_policy=:oversubscribe
    OMPI_MCA_hwloc_base_binding_policy=none OMPI_MCA_mpi_yield_when_idle=1
    OMPI_ALLOW_RUN_AS_ROOT=1 OMPI_ALLOW_RUN_AS_ROOT_CONFIRM=1) # Containers have no other user.
  foreach(rank_count IN ITEMS 1 2 5)
    regress_add_test(${target}_on_${rank_count}
      "${MPIEXEC_EXECUTABLE}" ${MPIEXEC_NUMPROC_FLAG} ${rank_count} ${MPIEXEC_PREFLAGS} $<TARGET_FILE:${target}>)
    set_property(TEST ${target}_on_${rank_count} APPEND PROPERTY ENVIRONMENT ${settings})
    # Ranks block indefinitely if another rank has failed.
    set_tests_properties(${target}_on_${rank_count} PROPERTIES TIMEOUT 120 RESOURCE_LOCK mpi)
  endforeach()
endfunction()
