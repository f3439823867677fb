// A libFuzzer target for model files. See README.md in this directory.

#include <cstddef>
#include <cstdint>
#include <cstdlib>
#include <limits>
#include <nlohmann/json.hpp>
#include <optional>
#include <random>
#include <regress/csv.hpp>
#include <regress/json.hpp>
#include <sstream>
#include <string>
#include <string_view>
#include <vector>

namespace {

using namespace regress;
using Json = nlohmann::json;

constexpr Index max_column_count = 1000;
constexpr Index row_count = 20;  // Enough for the batch path of a boosted model.

/// The column "town" is text. The others are numbers, which are also valid category codes in some rows.
Table make_table(const Names& names, bool has_missing) {
  Vec numbers = Vec::LinSpaced(row_count, -1, 8.5);
  if (has_missing) numbers[1] = std::numeric_limits<double>::quiet_NaN();
  Names towns(row_count, "Oslo");
  towns[2] = "Lima";
  towns[3] = has_missing ? "unknown" : "Oslo";
  Table X;
  for (const std::string& name : names) name == "town" ? X.set(name, towns) : X.set(name, numbers);
  return X;
}

/// Calls `action`, which may reject its input but must not fail in any other way.
void ignore_invalid_argument(const auto& action) {
  try {
    action();
  } catch (const InvalidArgument&) {
  }
}

void check_predictions(const AnyModel& model, bool has_missing) {
  if (model.n_features_in() > max_column_count || model.n_outputs() > max_column_count) return;
  Names names = model.feature_names_in();
  if (names.empty()) names = detail::make_default_names(model.n_features_in());
  const Table X = make_table(names, has_missing);
  const Mat results = model.is_regressor() ? model.predict_targets(X) : model.transform(X);
  if (results.cols() != model.n_outputs()) std::abort();

  const bool is_boosted = model.type() == "HistGradientBoostingRegressor";
  for (Index i = 0; i < (is_boosted ? row_count : 1); ++i) {
    std::vector<Cell> row;
    for (const std::string& name : names)
      row.push_back(name == "town" ? Cell(X.text(name).data()[i]) : Cell(X.vector(name)[i]));
    const double prediction = model.predict_one(row);
    if (is_boosted && prediction != results(i, 0)) std::abort();
  }
}

/// Calls the members of an `OlsResult` or a `GlmResult` that compute. X has the columns of the seed files.
void check_result(const auto& result) {
  if (std::ssize(result.names()) > max_column_count) return;
  static const Table X =
      read_csv(std::istringstream("cylinders,displacement,weight,year,origin\n"
                                  "8,307,3504,1970,USA\n"
                                  "4,97,2130,1971,Japan\n"));
  ignore_invalid_argument([&] { (void)result.summary(); });
  ignore_invalid_argument([&] { (void)result.cov_params(); });
  ignore_invalid_argument([&] { (void)result.test_hypothesis("weight = 0"); });
  ignore_invalid_argument([&] { (void)result.predict(X); });
  ignore_invalid_argument([&] { (void)result.predict_interval(X); });
}

/// If `text` mentions `keyword` and loads as a `Model`, that can be saved and loaded again.
template <class Model>
std::optional<Model> check_round_trip(const std::string& text, std::string_view keyword) {
  if (!text.contains(keyword)) return std::nullopt;
  std::optional<Model> model;
  try {
    model = load<Model>(std::istringstream(text));
  } catch (const IoError&) {
    return std::nullopt;
  }
  std::stringstream file;
  save(*model, file);
  return load<Model>(file);
}

void collect_values(Json& value, std::vector<Json*>& values) {
  values.push_back(&value);
  if (!value.is_structured()) return;
  for (Json& content : value) collect_values(content, values);
}

}  // namespace

extern "C" int LLVMFuzzerTestOneInput(const std::uint8_t* data, std::size_t size) {
  using Columns =
      ColumnTransformer<Pipeline<SimpleImputer<>, StandardScaler<>>, OneHotEncoder<>, StandardScaler<>>;
  const std::string text(data, data + size);
  check_round_trip<Moments>(text, "Moments");
  check_round_trip<Pipeline<Columns, PolynomialFeatures<>, Ridge<>>>(text, "ColumnTransformer");
  check_round_trip<HistGradientBoostingRegressor<>>(text, "HistGradientBoostingRegressor");
  check_round_trip<SplineTransformer<>>(text, "SplineTransformer");
  check_round_trip<FormulaTransformer<>>(text, "FormulaTransformer");
  if (const auto result = check_round_trip<OlsResult>(text, "OlsResult")) check_result(*result);
  if (const auto result = check_round_trip<GlmResult>(text, "GlmResult")) check_result(*result);

  AnyModel model;
  try {
    model = load(std::istringstream(text));
  } catch (const IoError&) {
    return 0;
  }
  for (const bool has_missing : {false, true})
    ignore_invalid_argument([&] { check_predictions(model, has_missing); });
  return 0;
}

extern "C" std::size_t LLVMFuzzerMutate(std::uint8_t* data, std::size_t size, std::size_t max_size);

/// Most changes of bytes break the syntax, so two in three are changes of values.
extern "C" std::size_t LLVMFuzzerCustomMutator(std::uint8_t* data, std::size_t size, std::size_t max_size,
                                               unsigned seed) {
  static const Json extremes = Json::parse(
      R"([-1, 0, 1, 2, 3, 1e-320, 1e308, -1e308, 2147483647, 9223372036854775807, "NaN", null, []])");
  std::minstd_rand random(seed);
  Json document = random() % 3 == 0 ? Json() : Json::parse(data, data + size, nullptr, false);
  if (!document.is_object()) return LLVMFuzzerMutate(data, size, max_size);

  std::vector<Json*> values;
  collect_values(document, values);
  Json& target = *values[random() % values.size()];
  if (target.is_array() && !target.empty() && random() % 2 == 0) {
    const std::size_t k = random() % target.size();
    random() % 2 == 0 ? target.erase(k) : target.push_back(Json(target[k]));
  } else {
    target =
        Json(random() % 2 == 0 ? *values[random() % values.size()] : extremes[random() % extremes.size()]);
  }
  const std::string text = document.dump();
  if (text.size() > max_size) return size;
  return static_cast<std::size_t>(std::copy(text.begin(), text.end(), data) - data);
}
