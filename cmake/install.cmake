include(CMakePackageConfigHelpers)

set(package_directory "${CMAKE_INSTALL_DATADIR}/cmake/regress")
set(pkgconfig_directory "${CMAKE_INSTALL_DATADIR}/pkgconfig")

install(DIRECTORY include/regress TYPE INCLUDE)
install(FILES LICENSE TYPE DOC)
if(EXISTS "${PROJECT_SOURCE_DIR}/tools/export_sklearn.py")
  install(PROGRAMS tools/export_sklearn.py DESTINATION "${CMAKE_INSTALL_DATADIR}/regress")
  install(DIRECTORY tools/export_sklearn_lib DESTINATION "${CMAKE_INSTALL_DATADIR}/regress"
    PATTERN __pycache__ EXCLUDE)
endif()
install(DIRECTORY src DESTINATION "${package_directory}")
install(TARGETS regress EXPORT regress-targets)
install(EXPORT regress-targets NAMESPACE regress:: DESTINATION "${package_directory}")

write_basic_package_version_file("${PROJECT_BINARY_DIR}/regress-config-version.cmake"
  COMPATIBILITY SameMajorVersion ARCH_INDEPENDENT)
install(FILES cmake/regress-config.cmake cmake/check_compiler.cmake cmake/compiled.cmake
  "${PROJECT_BINARY_DIR}/regress-config-version.cmake"
  DESTINATION "${package_directory}")

# The path is relative to the .pc file, so that `cmake --install --prefix` and moving the tree both work.
cmake_path(ABSOLUTE_PATH pkgconfig_directory BASE_DIRECTORY "${CMAKE_INSTALL_PREFIX}" OUTPUT_VARIABLE pc_directory)
file(RELATIVE_PATH pc_include_directory "${pc_directory}" "${CMAKE_INSTALL_FULL_INCLUDEDIR}")
if(REGRESS_WITH_OPENMP AND OpenMP_CXX_FLAGS MATCHES "^-fopenmp")
  set(pc_openmp -fopenmp)
  set(cps_openmp_flag [["-fopenmp"]])
endif()
configure_file(cmake/regress.pc.in regress.pc @ONLY)
install(FILES "${PROJECT_BINARY_DIR}/regress.pc" DESTINATION "${pkgconfig_directory}")

# CPS cannot express an optional dependency, so these files record the OpenMP flag, as the .pc file does.
# In <datadir>/cps they would shadow the config file, and find_package, which ignores their flags, would
# silently lose OpenMP.
# They are templates because install(PACKAGE_INFO) would pin the version and path of this machine's Eigen.
set(cps_directory "${package_directory}/cps")
set(cps_prefix [[@prefix@]])
cmake_path(APPEND cps_prefix "${CMAKE_INSTALL_INCLUDEDIR}" OUTPUT_VARIABLE cps_include_directory)
file(RELATIVE_PATH cps_path "${CMAKE_INSTALL_PREFIX}" "${CMAKE_INSTALL_FULL_DATADIR}/cmake/regress/cps")
string(PREPEND cps_path "${cps_prefix}/")
foreach(name IN ITEMS regress.cps regress-json.cps)
  configure_file(cmake/${name}.in cps/${name} @ONLY)
  install(FILES "${PROJECT_BINARY_DIR}/cps/${name}" DESTINATION "${cps_directory}")
endforeach()

if(PROJECT_IS_TOP_LEVEL)
  set(CPACK_GENERATOR TGZ)
  set(CPACK_PACKAGE_FILE_NAME regress-${PROJECT_VERSION})
  set(CPACK_RESOURCE_FILE_LICENSE "${PROJECT_SOURCE_DIR}/LICENSE")
  include(CPack)
endif()
