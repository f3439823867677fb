# For CMAKE_PROJECT_INCLUDE, with another processor, system or standard library than Debian's packages have.
# It offers the headers of Catch2 2 and nlohmann/json without the rest of /usr/include, or their binaries.
set(foreign_headers "${CMAKE_BINARY_DIR}/foreign_headers")
file(MAKE_DIRECTORY "${foreign_headers}")
foreach(directory IN ITEMS catch2 nlohmann)
  file(CREATE_LINK /usr/include/${directory} "${foreign_headers}/${directory}" SYMBOLIC)
endforeach()

foreach(target IN ITEMS Catch2::Catch2 nlohmann_json::nlohmann_json)
  add_library(${target} INTERFACE IMPORTED)
  target_include_directories(${target} INTERFACE "${foreign_headers}")
endforeach()
# Catch2 2 uses std::nothrow without including <new>, which libc++ does not include transitively.
target_compile_options(Catch2::Catch2 INTERFACE "SHELL:-include new")
set(Eigen3_DIR /usr/share/eigen3/cmake)
