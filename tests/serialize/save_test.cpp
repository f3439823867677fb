#include <filesystem>

#include "serialize/model_fixtures.hpp"
#include "support/catch.hpp"
#include "support/temporary_directory.hpp"

namespace save_test {

using namespace regress;
namespace fs = std::filesystem;

struct Directory : test::TemporaryDirectory {
  const fs::path file = path / "model.json";
};

Ridge<> ridge(double alpha) { return Ridge({.alpha = alpha}).fit(model_fixtures::moments()); }

TEST_CASE("saving replaces the file, and leaves nothing else") {
  const Directory directory;
  save(ridge(1), directory.file);
  save(ridge(2), directory.file.string());
  CHECK(load<Ridge<>>(directory.file.string().c_str()).options().alpha == 2);
  CHECK(model_fixtures::contents(directory.file) == model_fixtures::saved(ridge(2)));
  CHECK(directory.count_entries() == 1);
}

TEST_CASE("a model that cannot be saved leaves the old file") {
  const Directory directory;
  save(ridge(1), directory.file);
  CHECK_ERROR(save(Ridge{}, directory.file), NotFitted, "Ridge::save");
  CHECK_ERROR(save(make_pipeline(StandardScaler{}, PolynomialFeatures{}, Ridge{}), directory.file), NotFitted,
              "Pipeline::save");
  auto mismatched = model_fixtures::mixed_pipeline();
  mismatched.final_step() = ridge(1);
  CHECK_ERROR(save(mismatched, directory.file), IoError, "steps[2] has n_features_in 3");
  CHECK(model_fixtures::contents(directory.file) == model_fixtures::saved(ridge(1)));
}

TEST_CASE("paths and streams that fail are reported") {
  const Directory directory;
  CHECK_ERROR(save(ridge(1), directory.path / "absent" / "model.json"), IoError, "absent");
  CHECK_ERROR(save(ridge(1), directory.path), IoError, "cannot write");
  CHECK_ERROR(save(ridge(1), std::ofstream()), IoError, "cannot write to the stream");
  CHECK_ERROR(load(directory.file), IoError, "cannot open");
  CHECK_ERROR(load(std::ifstream(directory.file)), IoError, "the stream has failed");
  CHECK_THROWS_AS(load(directory.path), IoError);
  CHECK(directory.count_entries() == 0);

  std::istringstream strict(model_fixtures::saved(ridge(1)));
  strict.exceptions(std::ios::eofbit | std::ios::failbit | std::ios::badbit);
  CHECK(load(strict).type() == "Ridge");
}

TEST_CASE("a read-only model file is not replaced") {
  const Directory directory;
  save(ridge(1), directory.file);
  fs::permissions(directory.file, fs::perms{0444});
  CHECK_ERROR(save(ridge(2), directory.file), IoError, "model.json\": Permission denied");
  CHECK(model_fixtures::contents(directory.file) == model_fixtures::saved(ridge(1)));
}

}  // namespace save_test
