# Python fits and exports models; the tests tagged [sklearn] then compare the predictions.
set(REGRESS_SKLEARN_PYTHON "" CACHE FILEPATH
  "A Python with scikit-learn and pandas; without it the exporter's tests are skipped")

if(NOT REGRESS_SKLEARN_PYTHON)
  add_test(NAME sklearn_import COMMAND "${CMAKE_COMMAND}" -E echo "REGRESS_SKLEARN_PYTHON is not set")
  set_tests_properties(sklearn_import PROPERTIES SKIP_REGULAR_EXPRESSION "is not set")
  return()
endif()

set(cases "${CMAKE_CURRENT_BINARY_DIR}/cases")
set(python "${REGRESS_SKLEARN_PYTHON}" -B)
regress_add_test(sklearn_exporter ${python} "${CMAKE_CURRENT_SOURCE_DIR}/test_export.py")
regress_add_test(sklearn_cases ${python} "${CMAKE_CURRENT_SOURCE_DIR}/export_cases.py" "${cases}" ${REGRESS_TEST_DATA_DIR})
regress_add_test(sklearn_import regress_tests "[sklearn]")
set_property(TEST sklearn_exporter sklearn_cases sklearn_import APPEND PROPERTY ENVIRONMENT
  "PYTHONPATH=${PROJECT_SOURCE_DIR}/tools" "REGRESS_SKLEARN_CASES=${cases}")
set_tests_properties(sklearn_cases PROPERTIES FIXTURES_SETUP exported_models)
set_tests_properties(sklearn_import PROPERTIES FIXTURES_REQUIRED exported_models)
