#include <clocale>
#include <locale>

#include "serialize/model_fixtures.hpp"
#include "support/allocations.hpp"
#include "support/catch.hpp"
#include "support/compare.hpp"
#include "support/random_data.hpp"

namespace round_trip_test {

using namespace regress;
using model_fixtures::loaded;
using model_fixtures::saved;
using test::have_same_bits;

template <class Model>
Model reloaded(const Model& model) {
  return loaded<Model>(saved(model));
}

std::vector<Cell> first_row(const Names& columns) {
  std::vector<Cell> row;
  for (const std::string& name : columns) {
    row.push_back(name == "town" ? Cell(model_fixtures::table().text(name)[0])
                                 : Cell(model_fixtures::table().vector(name)[0]));
  }
  return row;
}

void check_same(const std::string& text, const std::string& again, const Mat& expected, const Mat& typed) {
  CHECK(again == text);
  CHECK(have_same_bits(typed, expected));
  const AnyModel any = loaded(text);
  CHECK(have_same_bits(model_fixtures::results(any), expected));
  if (!any.is_regressor() || any.n_outputs() > 1) return;

  const std::vector<Cell> row = first_row(any.type() == "Polynomial" ? Names{"a"} : any.feature_names_in());
  Workspace workspace = any.make_workspace();
  double prediction = 0;
  CHECK(test::count_allocations([&] { prediction = any.predict_one(row, workspace); }) == 0);
  CHECK_THAT(prediction, test::WithinRel(expected(0, 0), 1e-12));
}

TEST_CASE("every kind of model comes back with the same file and the same bits") {
  model_fixtures::for_each_model([]<class Model>(const char* name, const Model& model) {
    INFO(name);
    const Model copy = reloaded(model);
    check_same(saved(model), saved(copy), model_fixtures::results(model), model_fixtures::results(copy));
  });
}

TEST_CASE("AnyModel gives the bits of the saved model on many rows, in any layout") {
  const auto [X, y] = test::make_linear_problem(1, 3001, 7);
  const test::RowMajorMat by_rows = X;
  const auto model = make_pipeline(StandardScaler{}, PolynomialFeatures{}, Ridge{}).fit(X, y);
  const AnyModel any = loaded(saved(model));
  CHECK(have_same_bits(any.predict(X), model.predict(X)));
  CHECK(have_same_bits(any.predict(by_rows), model.predict(by_rows)));
  CHECK(any.predict_one(X.row(5)) == model.predict_one(X.row(5)));
  CHECK(any.score(X, y) == model.score(X, y));

  const auto several = MultiOutputRegressor(Ridge{}).fit(X, X.array().square().matrix().eval());
  CHECK(have_same_bits(loaded(saved(several)).predict_targets(by_rows), several.predict(by_rows)));

  const auto neighbors =
      KNeighborsRegressor({.weights = NeighborWeights::distance}).fit(X.topRows(500), y.head(500));
  CHECK(have_same_bits(reloaded(neighbors).predict(X), neighbors.predict(X)));
}

TEST_CASE("any finite number keeps its bits") {
  test::Random random(2);
  Polynomial::State state{.scaled_coefficients = Vec(5000)};
  for (double& value : state.scaled_coefficients) {
    value = std::bit_cast<double>((std::uint64_t{random.bits()} << 32 | random.bits()) &
                                  ~(std::uint64_t{1} << 52));
  }
  state.scaled_coefficients.head(6) << -0.0, 5e-324, 1.7976931348623157e308, 0x1p63, -0x1p63,
      123456789012345680000.0;
  state.coefficients = state.scaled_coefficients;
  state.coefficients[0] = -std::numeric_limits<double>::infinity();
  const Polynomial copy = reloaded(Polynomial(state));
  CHECK(have_same_bits(copy.scaled_coefficients(), state.scaled_coefficients));
  CHECK(have_same_bits(copy.coefficients(), state.coefficients));
}

TEST_CASE("names and categories keep their bytes") {
  const Names awkward{"a\"b\\", "line\nbreak", "caf\xE9", std::string("nul\0", 4), "NaN", "\xE2\x82\xAC"};
  Table table;
  for (const std::string& name : awkward) table.set(name, awkward);
  const auto encoder = OneHotEncoder{}.fit(table);
  CHECK(reloaded(encoder).feature_names_in() == awkward);
  CHECK(reloaded(encoder).categories() == encoder.categories());
}

TEST_CASE("a loaded model has its options and attributes, and can learn on") {
  const auto [X, y] = test::make_linear_problem(3, 200, 4);
  const auto line = LinearRegression{}.fit(X, y);
  CHECK(reloaded(line).rank() == 4);
  CHECK(have_same_bits(reloaded(line).singular(), line.singular()));
  CHECK_ERROR(reloaded(LinearRegression({.positive = true}).fit(X, y)).rank(), NotFitted, "unconstrained");

  auto descent = SGDRegressor({.random_state = 4'000'000'000}).partial_fit(X, y);
  auto resumed = reloaded(descent);
  CHECK(have_same_bits(resumed.partial_fit(X, y).coef(), descent.partial_fit(X, y).coef()));

  const auto pipeline = model_fixtures::mixed_pipeline();
  CHECK(reloaded(pipeline).get_feature_names_out() == pipeline.get_feature_names_out());
  CHECK(saved(reloaded(pipeline).fit(model_fixtures::table().drop({"y", "z"}),
                                     model_fixtures::table().vector("y"))) == saved(pipeline));

  const auto listed = LassoCV({.n_alphas = 3, .cv = KFold(3).split(200)}).fit(X, y);
  CHECK(have_same_bits(reloaded(listed).mse_path(), listed.mse_path()));
  CHECK_ERROR(reloaded(listed).fit(X, y), InvalidArgument, "set the option cv");
}

TEST_CASE("options that were set after the fit do not reach the loaded predictions") {
  const Table X = model_fixtures::table().select({"a", "b", "c"});
  auto model = make_pipeline(StandardScaler{}, PolynomialFeatures{}, Ridge{})
                   .fit(X, model_fixtures::table().vector("y"));
  model.step<0>().set_options({.with_mean = false});
  model.step<1>().set_options({.degree = 5, .interaction_only = true});
  CHECK(have_same_bits(reloaded(model).predict(X), model.predict(X)));
  CHECK(reloaded(model).step<1>().options().degree == 5);
}

TEST_CASE("Moments come back, empty or not, and go on adding") {
  CHECK(reloaded(Moments()).rows() == 0);
  Moments moments = model_fixtures::moments();
  moments.add({1.0, 2.0, 3.0}, 4.0);
  Moments copy = reloaded(moments);
  CHECK(copy.feature_names_in() == Names{"a", "b", "c"});
  CHECK(have_same_bits(Ridge{}.fit(copy).coef(), Ridge{}.fit(moments).coef()));
  CHECK(copy.merge(moments).rows() == 34);
  CHECK_ERROR(loaded(saved(moments)), IoError, "load<Moments>");
}

TEST_CASE("a locale with a decimal comma changes neither the file nor the model") {
  struct Comma : std::numpunct<char> {
    char do_decimal_point() const override { return ','; }
    char do_thousands_sep() const override { return '.'; }
    std::string do_grouping() const override { return "\1"; }
  };
  const std::string text = saved(model_fixtures::mixed_pipeline());
  const std::locale before = std::locale::global(std::locale(std::locale::classic(), new Comma));
  // The C locale changes only where one of these is installed.
  for (const char* name : {"de_DE.UTF-8", "fr_FR.UTF-8", "de-DE"})
    static_cast<void>(std::setlocale(LC_ALL, name));
  const std::string again = saved(reloaded(model_fixtures::mixed_pipeline()));
  std::locale::global(before);
  CHECK(again == text);
}

TEST_CASE("AnyModel says what it holds, and refuses the wrong call") {
  const auto pipeline = model_fixtures::mixed_pipeline();
  const AnyModel model = loaded(saved(pipeline));
  CHECK(model.type() == "Pipeline");
  CHECK(model.feature_names_in() == Names{"a", "b", "c", "d", "town"});
  CHECK(model.predict_one({1, 2, 3, 4, "Oslo"}) == pipeline.predict_one({1, 2, 3, 4, "Oslo"}));
  CHECK_ERROR(model.predict_one({1, 2}), InvalidArgument, "the row has 2 values");
  CHECK_ERROR(model.predict_one({"x", 2, 3, 4, "Oslo"}), InvalidArgument, "must be a number");
  CHECK_ERROR(model.predict(model_fixtures::table().drop({"b"})), InvalidArgument, "no column \"b\"");
  CHECK_ERROR(model.transform(model_fixtures::table()), InvalidArgument, "is a regressor");
  CHECK_ERROR(loaded(saved(pipeline.step<0>())).predict(model_fixtures::table()), InvalidArgument,
              "is a transformer");
  CHECK_ERROR(AnyModel().predict_one({1}), NotFitted, "holds no model");

  const Mat X = model_fixtures::table().matrix({"a", "b"});
  CHECK_ERROR(loaded(saved(MultiOutputRegressor(Ridge{}).fit(X, X))).predict(X), InvalidArgument,
              "predict_targets");
  const AnyModel ridge = loaded(saved(Ridge{}.fit(X, X.col(0))));
  const Vec row = test::make_vector({1, 2});
  CHECK(test::count_allocations([&] { ridge.predict_one(row); }) == 0);
}

TEST_CASE("a LinearRegression with many columns keeps its singular values") {
  const auto [X, y] = test::make_linear_problem(1, 140, 130);
  const LinearRegression line = LinearRegression({.compute_singular = true}).fit(X, y);
  CHECK(have_same_bits(reloaded(line).singular(), line.singular()));

  const LinearRegression without_values = reloaded(LinearRegression{}.fit(X, y));
  CHECK(without_values.rank() == 130);
  CHECK_ERROR(without_values.singular(), NotFitted, "compute_singular");
}

}  // namespace round_trip_test
