// Reads what tests/sklearn/export_cases.py wrote to the directory REGRESS_SKLEARN_CASES. CTest runs both.

#include <cstdlib>

#include "serialize/model_fixtures.hpp"
#include "support/catch.hpp"
#include "support/compare.hpp"

namespace sklearn_import_test {

using namespace regress;
namespace fs = std::filesystem;

fs::path get_cases_directory() {
  const char* const directory = std::getenv("REGRESS_SKLEARN_CASES");
  REQUIRE(directory != nullptr);
  return directory;
}

Mat read_expected_results(const fs::path& directory, const char* file_name = "expected.csv") {
  const Table expected = read_csv(directory / file_name);
  return expected.matrix(expected.names());
}

TEST_CASE("exported models give scikit-learn's results", "[.][sklearn]") {
  int count = 0;
  for (const auto& entry : fs::directory_iterator(get_cases_directory())) {
    const fs::path& directory = entry.path();
    INFO(directory.filename());
    // A sum that Python evaluates in float32 has the rounding errors of that type.
    const double tolerance = exists(directory / "float32") ? 1e-5 : 1e-12;
    const AnyModel model = load(directory / "model.json");
    const Table X = read_csv(directory / "X.csv");
    const Mat results = model.is_regressor() ? model.predict_targets(X) : model.transform(X);
    CHECK(test::relative_error(results, read_expected_results(directory)) < tolerance);
    ++count;
  }
  CHECK(count >= 200);
}

template <class Model>
void check_typed(const std::string& name) {
  INFO(name);
  const auto model = load<Model>(get_cases_directory() / name / "model.json");
  CHECK(test::relative_error(model.predict(read_csv(get_cases_directory() / name / "X.csv")),
                             read_expected_results(get_cases_directory() / name)) < 1e-12);
}

TEST_CASE("exported models load as their own types", "[.][sklearn]") {
  check_typed<RandomForestRegressor<>>("forest");
  check_typed<MultiOutputRegressor<Ridge<>>>("ridge_targets");
  check_typed<Pipeline<ColumnTransformer<StandardScaler<>>, Ridge<>>>("by_position");
  check_typed<Pipeline<StandardScaler<>, DecisionTreeRegressor<>>>(
      "float32_integers_standardscaler_decisiontreeregressor");
  check_typed<DecisionTreeRegressor<>>("tree_with_nan");
  check_typed<HistGradientBoostingRegressor<>>("histogram_frame");
  CHECK(load<Ridge<>>(get_cases_directory() / "ridge/model.json").options().alpha == 2);
  CHECK(load<LinearRegression<>>(get_cases_directory() / "linear/model.json").singular().size() == 4);
  CHECK(load<ElasticNetCV<>>(get_cases_directory() / "elastic_net_cv/model.json").mse_path(1).cols() == 2);
}

TEST_CASE("an exported LogisticRegression gives scikit-learn's probabilities", "[.][sklearn]") {
  for (const char* name : {"logistic", "logistic_lasso"}) {
    const fs::path directory = get_cases_directory() / name;
    const auto model = load<LogisticRegression<>>(directory / "model.json");
    CHECK(test::relative_error(model.predict_proba(read_csv(directory / "X.csv")),
                               read_expected_results(directory, "probabilities.csv")) < 1e-12);
  }
}

}  // namespace sklearn_import_test
