file(GLOB sources CONFIGURE_DEPENDS *.cpp)

foreach(source IN LISTS sources)
  cmake_path(GET source STEM name)
  file(STRINGS "${source}" uses_json REGEX "regress/json.hpp")
  if((uses_json AND NOT TARGET regress::json) OR (name MATCHES "_mpi$" AND NOT TARGET regress::mpi))
    continue()
  endif()

  add_executable(example_${name} "${source}")
  set_target_properties(example_${name} PROPERTIES OUTPUT_NAME ${name})
  target_link_libraries(example_${name} PRIVATE regress_development $<TARGET_NAME_IF_EXISTS:regress::json>)

  target_compile_options(example_${name} PRIVATE $<$<CONFIG:Debug>:${REGRESS_UNOPTIMIZED}>)

  if(name MATCHES "_mpi$")
    target_link_libraries(example_${name} PRIVATE regress::mpi)
    regress_add_mpi_tests(example_${name})
  else()
    regress_add_test(example_${name} example_${name})
  endif()
endforeach()
