# A user's project. The script `run` builds it outside the checkout.
cmake_minimum_required(VERSION 3.21)
project(consumer CXX)

if(REPOSITORY)
  include(FetchContent)
  FetchContent_Declare(regress GIT_REPOSITORY "${REPOSITORY}" GIT_TAG main)
  FetchContent_MakeAvailable(regress)
else()
  find_package(regress 1.0 REQUIRED COMPONENTS ${COMPONENTS})
endif()

add_executable(consumer main.cpp fit_line.cpp)
target_link_libraries(consumer PRIVATE regress::regress)
foreach(component IN LISTS COMPONENTS)
  string(TOUPPER ${component} name)
  target_link_libraries(consumer PRIVATE regress::${component})
  target_compile_definitions(consumer PRIVATE WITH_${name})
endforeach()
