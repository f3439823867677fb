file(GLOB pages CONFIGURE_DEPENDS "${PROJECT_SOURCE_DIR}/README.md" "${PROJECT_SOURCE_DIR}/docs/*.md")

add_custom_command(OUTPUT snippets.cpp
  COMMAND "${CMAKE_COMMAND}" "-DPAGES=${pages}" -DOUTPUT=snippets.cpp "-DWITH_MPI=$<TARGET_EXISTS:regress::mpi>"
    -P "${CMAKE_CURRENT_SOURCE_DIR}/extract.cmake"
  DEPENDS ${pages} extract.cmake
  VERBATIM)

add_library(regress_doc_snippets OBJECT EXCLUDE_FROM_ALL snippets.cpp)
target_link_libraries(regress_doc_snippets PRIVATE regress::json $<TARGET_NAME_IF_EXISTS:regress::mpi>)
target_compile_options(regress_doc_snippets PRIVATE $<IF:$<CXX_COMPILER_ID:MSVC>,/Zs,-fsyntax-only>)
set_target_properties(regress_doc_snippets PROPERTIES COMPILE_WARNING_AS_ERROR OFF)

add_test(NAME doc_snippets
  COMMAND "${CMAKE_COMMAND}" --build "${CMAKE_BINARY_DIR}" --config "$<CONFIG>" --target regress_doc_snippets)
