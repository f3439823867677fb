// The files in tests/fixtures/models_v* must never be rewritten. A new kind of model adds a file to the
// directory of the current format version. So does a model whose fields that version changed.

#include <nlohmann/json.hpp>
#include <set>

#include "serialize/model_fixtures.hpp"
#include "support/catch.hpp"
#include "support/compare.hpp"

namespace fixtures_test {

using namespace regress;
namespace fs = std::filesystem;

fs::path get_fixture_directory(Index version) {
  return test::get_fixture_path(detail::concat("models_v", version));
}

/// The results that were recorded with the model file `path`.
Mat read_recorded_results(fs::path path) {
  const Table recorded = read_csv(path.replace_extension(".csv"));
  return recorded.matrix(recorded.names());
}

TEST_CASE("the files of every format version load and give their recorded results") {
  model_fixtures::for_each_model([]<class Model>(const std::string& name, const Model& /*fresh*/) {
    int file_count = 0;
    for (Index version = 1; version <= format_version; ++version) {
      const fs::path path = get_fixture_directory(version) / (name + ".json");
      if (!exists(path)) continue;
      INFO(path);
      ++file_count;
      const Mat expected = read_recorded_results(path);
      CHECK(test::relative_error(model_fixtures::results(load<Model>(path)), expected) < 1e-13);
      CHECK(test::relative_error(model_fixtures::results(load(path)), expected) < 1e-13);
      CHECK(test::relative_error(
                model_fixtures::results(model_fixtures::loaded(model_fixtures::saved(load<Model>(path)))),
                expected) < 1e-13);
    }
    INFO(name);
    CHECK(file_count > 0);
  });
  const auto moments = load<Moments>(model_fixtures::fixture("moments.json"));
  CHECK(test::relative_error(Ridge{}.fit(moments).coef(), Ridge{}.fit(model_fixtures::moments()).coef()) <
        1e-13);
}

// tests/fixtures/models_v2/exported.py wrote these files.
TEST_CASE("an exported float32 transformer gives scikit-learn's bits, also after save and load") {
  using Model = ColumnTransformer<Pipeline<SimpleImputer<>, StandardScaler<>>, OneHotEncoder<>>;
  const fs::path path = get_fixture_directory(2) / "exported.json";
  const Table X = read_csv(get_fixture_directory(2) / "exported_rows.csv");
  const Mat expected = read_recorded_results(path);
  CHECK(test::have_same_bits(load(path).transform(X), expected));
  CHECK(test::have_same_bits(
      model_fixtures::loaded<Model>(model_fixtures::saved(load<Model>(path))).transform(X), expected));
}

TEST_CASE("add the fixtures that are missing", "[.][add_fixtures]") {
  model_fixtures::for_each_model([](const std::string& name, const auto& model) {
    const auto list_fields = [](const std::string& text) {
      std::set<std::string> keys;
      nlohmann::json::parse(text, [&](int, nlohmann::json::parse_event_t event, nlohmann::json& value) {
        if (event == nlohmann::json::parse_event_t::key) keys.insert(value.get<std::string>());
        return true;
      }).clear();
      return keys;
    };
    for (Index version = 1; version <= format_version; ++version) {
      const fs::path path = get_fixture_directory(version) / (name + ".json");
      if (!exists(path)) continue;
      if (version == format_version ||
          list_fields(model_fixtures::contents(path)) == list_fields(model_fixtures::saved(model)))
        return;
    }
    const fs::path directory = get_fixture_directory(format_version);
    save(model, directory / (name + ".json"));
    const Mat results = model_fixtures::results(model);
    write_csv(Table(detail::make_default_names(results.cols()), results), directory / (name + ".csv"));
  });
}

}  // namespace fixtures_test
