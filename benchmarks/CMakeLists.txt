# A program per family of rows, so that running one row builds little.
file(GLOB sources CONFIGURE_DEPENDS rows/*.cpp)

foreach(source IN LISTS sources)
  cmake_path(GET source STEM family)
  add_executable(bench_${family} "${source}")
  target_include_directories(bench_${family} PRIVATE .)
  target_link_libraries(bench_${family} PRIVATE regress_development $<TARGET_NAME_IF_EXISTS:regress::json>)
endforeach()
