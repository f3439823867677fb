// The files in tests/fixtures/results_v* must never be rewritten: later releases must load them.

#include <nlohmann/json.hpp>
#include <sstream>
#include <string>

#include "regress/csv.hpp"
#include "regress/inference/compare_nested_models.hpp"
#include "regress/inference/diagnostics.hpp"
#include "regress/inference/formula.hpp"
#include "regress/json.hpp"
#include "support/catch.hpp"
#include "support/compare.hpp"
#include "support/data.hpp"

namespace result_files_test {

using namespace regress;
using namespace test;

const Table& get_cars() {
  static const Table cars = read_csv(REGRESS_EXAMPLE_DATA);
  return cars;
}

/// Calls `visit(name, result)`.
void for_each_result(const auto& visit) {
  const Table& cars = get_cars();
  const Clusters years(cars, "year");
  visit("ols_matrix", ols(cars.select({"weight", "year"}), cars.vector("mpg"), cars.vector("cylinders")));
  visit("ols_formula",
        ols("log(mpg) ~ poly(weight, 2) + origin * year + I(2 * year)", cars, {.cov_type = Cov::hac}));
  visit("ols_intercept", ols("mpg ~ 1", cars));
  visit("ols_fixed_effects",
        ols("mpg ~ weight | cylinders + year", cars, {.cov_type = Cov::cluster, .clusters = years}));
  visit("glm_matrix", fit_glm(cars.select({"weight", "year"}), cars.vector("mpg"),
                              {.family = Family::tweedie, .link = Link::inverse, .power = 1.25}));
  visit("glm_formula",
        fit_glm("horsepower ~ ns(displacement, df = 3) + offset(log(weight))", cars,
                {.family = Family::negative_binomial, .cov_type = Cov::cluster, .clusters = years}));
  visit("glm_fixed_effects",
        fit_glm("horsepower ~ weight | displacement", cars, {.family = Family::poisson}));
}

/// What a program can compute from `result`, as one vector.
template <class Result>
Vec collect_outputs(const Result& result) {
  const Table rows = get_cars().take({0, 20, 110, 391});
  std::vector<double> outputs{result.llf(), result.bic(), result.df_resid(),
                              result.test_hypothesis(result.names().front()).pvalue};
  const auto append = [&](const Mat& values) {
    outputs.insert(outputs.end(), values.data(), values.data() + values.size());
  };
  append(result.conf_int());
  append(result.predict(rows));
  if (!result.state().has_fixed_effects()) append(result.predict_interval(rows).upper);
  return Vec::Map(outputs.data(), std::ssize(outputs));
}

template <class Result>
std::string format_file(const Result& result) {
  std::ostringstream text;
  save(result, text);
  return text.str();
}

std::filesystem::path get_result_path(const std::string& name) {
  return get_fixture_path("results_v2") / name;
}

TEST_CASE("A loaded result has the same bits and the same summary") {
  for_each_result([]<class Result>(const std::string& name, const Result& result) {
    CAPTURE(name);
    const auto loaded = load<Result>(std::istringstream(format_file(result)));
    CHECK(relative_error_with_nan(collect_outputs(loaded), collect_outputs(result)) == 0);
    CHECK(loaded.summary() == result.summary());
    CHECK(format_file(loaded) == format_file(result));
  });
}

TEST_CASE("The result files of format version 2 give their recorded outputs") {
  for_each_result([]<class Result>(const std::string& name, const Result& /*current*/) {
    CAPTURE(name);
    const Vec expected = read_csv(get_result_path(name + ".csv")).vector("output");
    const Vec actual = collect_outputs(load<Result>(get_result_path(name + ".json")));
    REQUIRE(actual.size() == expected.size());
    for (Index i = 0; i < actual.size(); ++i)
      CHECK(relative_error_with_nan(actual.row(i), expected.row(i)) < 1e-11);
  });
}

TEST_CASE("A loaded result remembers its rows and that it had weights") {
  const auto restricted = load<OlsResult>(get_result_path("ols_intercept.json"));
  CHECK(compare_nested_models(restricted, ols("mpg ~ weight", get_cars())).df_denom == 390);
  const auto weighted = load<OlsResult>(get_result_path("ols_matrix.json"));
  CHECK_ERROR(weighted.predict_interval(get_cars(), Interval::prediction), InvalidArgument,
              "SampleWeight(w)");
  CHECK_ERROR(diagnostics(weighted, get_cars(), get_cars().vector("mpg")), InvalidArgument,
              "does not hold the weights");
}

TEST_CASE("An inconsistent result file is refused") {
  const auto edit = [](const std::string& name, const std::string& pointer, const char* value) {
    auto document = nlohmann::json::parse(std::ifstream(get_result_path(name + ".json")));
    document[nlohmann::json::json_pointer(pointer)] = nlohmann::json::parse(value);
    return std::istringstream(document.dump());
  };
  for (const std::string field :
       {"center", "coef", "column_norms", "orthonormalizer", "params", "bse", "loadings", "sandwich",
        "cluster_counts", "fixed_effects/factors/0/components"}) {
    CHECK_ERROR(load<OlsResult>(edit("ols_fixed_effects", "/fitted/" + field, "[]")), IoError,
                field.substr(field.rfind('/') + 1));
  }
  CHECK_ERROR(load<OlsResult>(edit("ols_fixed_effects", "/fitted/terms", "null")), IoError, "terms");
  CHECK_ERROR(load<OlsResult>(edit("ols_fixed_effects", "/fitted/fixed_effects/factors", "[]")), IoError,
              "terms");
  CHECK_ERROR(load<OlsResult>(edit("ols_matrix", "/fitted/is_centered", "false")), IoError, "loadings");
  CHECK_ERROR(load<GlmResult>(edit("glm_matrix", "/fitted/family", "\"cauchy\"")), IoError, "family");
  CHECK_ERROR(load<GlmResult>(edit("glm_matrix", "/fitted/link", "\"logit\"")), IoError,
              "requires the binomial family");
  CHECK_ERROR(load<GlmResult>(get_result_path("ols_matrix.json")), IoError, "asked for is GlmResult");
  CHECK_ERROR(load(get_result_path("ols_matrix.json")), IoError, "call load<OlsResult>");
  CHECK_ERROR(format_file(OlsResult()), NotFitted, "the result is empty");
}

TEST_CASE("add the result fixtures that are missing", "[.][add_fixtures]") {
  for_each_result([](const std::string& name, const auto& result) {
    if (exists(get_result_path(name + ".json"))) return;
    save(result, get_result_path(name + ".json"));
    write_csv(Table{{"output", collect_outputs(result)}}, get_result_path(name + ".csv"));
  });
}

}  // namespace result_files_test
