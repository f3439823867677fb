#include <nlohmann/json.hpp>

#include "serialize/model_fixtures.hpp"
#include "support/catch.hpp"

namespace bad_files_test {

using namespace regress;
using Json = nlohmann::json;
using Pointer = Json::json_pointer;
using model_fixtures::loaded;

std::string text_of(const std::string& name) {
  return model_fixtures::contents(model_fixtures::fixture(name + ".json"));
}

/// A fixture with the JSON `value` at `pointer`.
std::string edited(const std::string& name, const std::string& pointer, const std::string& value) {
  Json document = Json::parse(text_of(name));
  document[Pointer(pointer)] = Json::parse(value);
  return document.dump();
}

TEST_CASE("an edit that breaks a rule is reported with its field") {
  struct Edit {
    const char* fixture;
    const char* pointer;
    const char* value;
    const char* message;
  };
  const std::vector<Edit> edits{
      {"ridge", "", "[]", "the file is an array but must be an object"},
      {"ridge", "/format", R"("onnx")", R"(format is "onnx")"},
      {"ridge", "/format_version", "3", "format_version is 3 but this release reads up to 2"},
      {"ridge", "/type", R"("Boosting")", R"(type is "Boosting")"},
      {"ridge", "/options/alhpa", "1", "options.alhpa is not a field"},
      {"ridge", "/fitted/coef", "[1, 2]", "fitted.coef has 2 entries but must have 3"},
      {"ridge", "/fitted/coef/1", R"("1,5")", R"(fitted.coef[1] is "1,5" but must be a number)"},
      {"ridge", "/fitted/intercept", R"("NaN")", "fitted.intercept is NaN"},
      {"ridge", "/fitted/n_features_in", "2.5", "fitted.n_features_in is 2.5"},
      {"ridge", "/fitted/n_features_in", "2000000000", "fitted.n_features_in asks for"},
      {"lasso_cv", "/fitted/best_path", "1", "fitted.best_path is 1"},
      {"tree", "/fitted/tree/children_left/1", "1", "fitted.tree is not valid"},
      {"tree", "/fitted/tree/feature/0", "3", "splits on column 3"},
      {"forest", "/fitted/estimators/1/fitted/tree/children_left/0", "99",
       "fitted.estimators[1].fitted.tree"},
      {"neighbors", "/fitted/n_neighbors", "1000000000000", "n_neighbors is 1000000000000"},
      {"svr", "/fitted/kernel", R"("cosine")", R"(fitted.kernel is "cosine" but must be one of "linear")"},
      {"svr", "/fitted/support_vectors/1", "[1]", "fitted.support_vectors[1] has 1 entries"},
      {"mlp", "/fitted/layers/1/coef", "[[1, 2]]", "fitted.layers[1].coef has 1 entries but must have 3"},
      {"standard_scaler", "/fitted/scale/0", "0", "fitted.scale holds 0"},
      {"polynomial_features", "/fitted/degree", "2000000000", "degree 2000000000 gives"},
      {"one_hot_encoder", "/fitted/columns/0/categories/0", R"("zz")", "categories must be sorted"},
      {"one_hot_encoder", "/fitted/columns/1/outputs/1", "0", "fitted.columns[1].outputs holds 0"},
      {"pipeline", "/steps/0/fitted/transformers/0/columns/0", "5", "transformers[0].columns[0] is 5"},
      {"pipeline", "/steps/1", R"({"type": "Passthrough"})", "steps[1] must be an estimator"},
      {"transformed_target", "/fitted/mean", "[0]", "fitted.mean has 1 entries but must have 2"},
  };
  for (const Edit& edit : edits) {
    CHECK_ERROR(loaded(edited(edit.fixture, edit.pointer, edit.value)), IoError, edit.message);
  }
  CHECK_ERROR(loaded<Moments>(edited("moments", "/fitted/cross_products/1", "[]")), IoError,
              "cross_products[1] has 0");
}

TEST_CASE("a file of another type is refused") {
  CHECK_ERROR(loaded<Lasso<>>(text_of("ridge")), IoError,
              R"(type is "Ridge" but the type that was asked for is Lasso)");
  CHECK_ERROR(loaded<Ridge<float>>(text_of("ridge")), IoError, "scalar is double");
  CHECK_ERROR((loaded<Pipeline<StandardScaler<>, PolynomialFeatures<>, Ridge<>>>(text_of("pipeline"))),
              IoError, "steps[0].type");
}

TEST_CASE("text that is not one whole JSON document is refused") {
  const std::string text = text_of("ridge");
  for (std::size_t size = 0; size < text.rfind('}'); ++size) {
    CHECK_ERROR(loaded(text.substr(0, size)), IoError, "is truncated");
  }
  CHECK_ERROR(loaded(text.substr(0, text.find("\"coef\"") + 14)), IoError, "fitted.coef is truncated");
  CHECK_ERROR(loaded(text + text), IoError, "expected end of input");
  CHECK_ERROR(loaded(R"({"a": {"b": 1, "b": 2}})"), IoError, "a.b appears twice");
  CHECK_ERROR(loaded(R"({"a": 1e999})"), IoError, "overflow");
  CHECK_ERROR(loaded("{\"steps\": " + std::string(1'000'000, '[')), IoError, "nested too deeply");
}

TEST_CASE("a short file cannot ask for much memory or stack") {
  Json document = Json::parse(text_of("polynomial_features"));
  document["fitted"].update({{"degree", 1'000'000}, {"n_output_features", 500'001'500'000}});
  CHECK_ERROR(loaded(document.dump()), IoError, "fitted.n_output_features asks for");

  Json scaler = Json::parse(text_of("standard_scaler"));
  scaler.erase("format");
  scaler.erase("format_version");
  CHECK_ERROR(loaded(edited("pipeline", "/steps", Json(500, scaler).dump())), IoError,
              "steps chains 501 models");
}

TEST_CASE("metadata, another order of the fields and missing options are accepted") {
  CHECK(loaded(edited("ridge", "/metadata", R"({"trained": [2027, 1, 4]})")).type() == "Ridge");
  CHECK(loaded<Ridge<>>(edited("ridge", "/options", "{}")).options().alpha == 1);
  CHECK(loaded(edited("ridge", "/fitted/n_features_in", "3.0")).n_features_in() == 3);
}

/// Every field, and the first and last entries of every array.
void collect_places(const Json& value, const Pointer& place, std::vector<Pointer>& places) {
  if (!place.empty()) places.push_back(place);
  if (value.is_object()) {
    for (const auto& [key, content] : value.items()) collect_places(content, place / key, places);
  } else if (value.is_array() && !value.empty()) {
    collect_places(value.front(), place / 0, places);
    if (value.size() > 1) collect_places(value.back(), place / (value.size() - 1), places);
  }
}

/// Whether the file loads. What loads must give results of its own shape, or refuse the data.
bool survives(const Json& document) {
  AnyModel model;
  try {
    model = loaded(document.dump());
  } catch (const IoError&) {
    return false;
  }
  Mat results;
  try {
    results = model_fixtures::results(model);
  } catch (const InvalidArgument&) {
    return true;
  }
  CHECK(results.cols() == model.n_outputs());
  return true;
}

TEST_CASE("any one edit gives an IoError or a model that works") {
  const Json replacements = Json::parse(R"([null, -1, 0, 7, 1e300, "x", []])");
  for (const auto& file : std::filesystem::directory_iterator(model_fixtures::fixture(""))) {
    if (file.path().extension() != ".json") continue;
    const Json original = Json::parse(model_fixtures::contents(file));
    std::vector<Pointer> places;
    collect_places(original, Pointer(), places);
    for (const Pointer& place : places) {
      INFO(file.path().filename() << place.to_string());
      if (place.to_string().contains("/options/")) continue;
      Json document = original;
      for (const Json& replacement : replacements) {
        document[place] = replacement;
        survives(document);
      }
      Json& parent = document[place.parent_pointer()];
      if (parent.is_array() || place.back() == "options") continue;
      parent.erase(place.back());
      CHECK(!survives(document));
    }
  }
}

}  // namespace bad_files_test
