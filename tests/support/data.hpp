#pragma once

#include <filesystem>
#include <string_view>

namespace test {

/// A file of the public data sets. Tests that call this carry the tag [data], and CTest reports them as
/// skipped when REGRESS_TEST_DATA_DIR is not set.
inline std::filesystem::path get_data_path(std::string_view name) {
  return std::filesystem::path(REGRESS_TEST_DATA_DIR) / name;
}

/// A small file that is committed under tests/fixtures.
inline std::filesystem::path get_fixture_path(std::string_view name) {
  return std::filesystem::path(REGRESS_TEST_FIXTURE_DIR) / name;
}

}  // namespace test
