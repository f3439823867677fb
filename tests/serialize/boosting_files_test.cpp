#include <limits>
#include <nlohmann/json.hpp>
#include <sstream>

#include "regress/json.hpp"
#include "support/catch.hpp"
#include "support/compare.hpp"
#include "support/random_data.hpp"

namespace boosting_files_test {

using namespace regress;
using Json = nlohmann::json;

/// Feature 0 is numeric with zero as missing, feature 1 has truncated numeric categories, and feature 2 has
/// text.
constexpr const char* model_text = R"({
  "format": "regress", "format_version": 2, "type": "HistGradientBoostingRegressor", "scalar": "double",
  "options": {},
  "fitted": {
    "n_features_in": 3, "feature_names_in": ["size", "code", "town"], "link": "identity", "baseline": 1000,
    "encodings": [
      {"feature": 0, "missing_range": [0, 0]},
      {"feature": 1, "rounding": "trunc", "categories": {"kind": "number", "categories": [0, 2], "float32": false}},
      {"feature": 2, "categories": {"kind": "cell", "categories": ["Ely", "Wells"], "values": []}}],
    "trees": [
      {"feature": [0, -1, -1], "children_left": [1, 0, 0], "value": [5, 100, 200], "missing_go_to_left": [0, 0, 0]},
      {"feature": [1, -1, -1], "children_left": [1, 0, 0], "value": [0, 10, 20], "missing_go_to_left": [1, 0, 0],
       "left_categories": [[1], [], []]},
      {"feature": [2, -1, -1], "children_left": [1, 0, 0], "value": [0, 1, 2], "missing_go_to_left": [1, 0, 0],
       "left_categories": [[0], [], []]}]}})";

AnyModel load_edited(const char* pointer, const char* value) {
  Json document = Json::parse(model_text);
  document[Json::json_pointer(pointer)] = Json::parse(value);
  return load<AnyModel>(std::istringstream(document.dump()));
}

TEST_CASE("a boosted model file applies its encodings and link, also after saving it again") {
  constexpr double missing = std::numeric_limits<double>::quiet_NaN();
  const Table X{{"size", {5.0, 0.0, 6.0}}, {"code", {2.7, 7.0, missing}}, {"town", {"Ely", "York", ""}}};
  const Vec expected = test::make_vector({1111, 1222, 1211});
  const auto model = load<HistGradientBoostingRegressor<>>(std::istringstream(model_text));
  CHECK(model.predict(X) == expected);

  std::stringstream file;
  save(model, file);
  const auto any_model = load<AnyModel>(file);
  CHECK(any_model.predict(X) == expected);
  CHECK(any_model.predict_one({0, 7, "York"}) == 1222);
  CHECK(load_edited("/fitted/link", R"("logit")").predict(X) == Vec::Ones(3));
  CHECK(load_edited("/fitted/trees", "[]").predict(X) == Vec::Constant(3, 1000));
  CHECK_ERROR(load_edited("/fitted/link", R"("log")").predict(X), InvalidArgument, "overflows");
}

TEST_CASE("an invalid boosted model file is reported with its field") {
  struct Edit {
    const char* pointer;
    const char* value;
    const char* message;
  };
  for (const Edit& edit : std::initializer_list<Edit>{
           {"/fitted/link", R"("probit")", "fitted.link is"},
           {"/fitted/baseline", R"("NaN")", "fitted.baseline is NaN"},
           {"/fitted/feature_importances", "[1]", "has 1 entries but must have 3"},
           {"/fitted/encodings/1/feature", "0", "encodings[1].feature is 0 but must be from 1 to 2"},
           {"/fitted/encodings/0/missing_range", "[1, 0]", "missing_range must be"},
           {"/fitted/encodings/1/categories/categories", "[]", "is empty"},
           {"/fitted/trees/0/children_left/0", "0", "fitted.trees[0] is not valid"},
           {"/fitted/trees/0/feature/0", "3", "splits on column 3"},
           {"/fitted/trees/0/feature/1", "-2", "a leaf must have -1"},
           {"/fitted/trees/0/value/0", R"("Infinity")", "must be finite"},
           {"/fitted/trees/0/missing_go_to_left", "[]", "missing_go_to_left is missing or empty"},
           {"/fitted/trees/0/missing_go_to_left", "[0]", "has 1 entries but must have 3"},
           {"/fitted/trees/0/missing_go_to_left/0", "2", "must be 0 or 1"},
           {"/fitted/trees/0/left_categories", "[[0], [], []]", "not a split on a categorical feature"},
           {"/fitted/trees/1/left_categories", "[[0]]", "has 1 entries but must have 3"},
           {"/fitted/trees/1/left_categories/1", "[0]", "not a split on a categorical feature"},
           {"/fitted/trees/1/left_categories/0", "[1, 0]", "must be sorted"},
           {"/fitted/trees/1/left_categories/0", "[2]", "must be from 0 to 1"},
           {"/fitted/trees/1/left_categories/0", "[-1]", "must be from 0 to 1"}}) {
    CAPTURE(edit.pointer, edit.value);
    CHECK_ERROR(load_edited(edit.pointer, edit.value), IoError, edit.message);
  }
}

}  // namespace boosting_files_test
