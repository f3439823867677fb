#include "regress/compose/multi_output_regressor.hpp"
#include "regress/compose/pipeline.hpp"
#include "regress/csv.hpp"
#include "regress/linear/lasso.hpp"
#include "regress/linear/linear_regression.hpp"
#include "regress/linear/polyfit.hpp"
#include "regress/linear/ridge.hpp"
#include "regress/metrics/metrics.hpp"
#include "regress/model_selection/train_test_split.hpp"
#include "regress/preprocessing/polynomial_features.hpp"
#include "regress/preprocessing/standard_scaler.hpp"
#include "support/catch.hpp"
#include "support/compare.hpp"
#include "support/data.hpp"
#include "support/random_data.hpp"

// Well-known tutorials from end to end. The expected values are scikit-learn's and numpy's, except for the
// lasso's, which are the optimum.
namespace tutorials_test {

using namespace regress;
using test::make_vector;
using test::WithinAbs;
using test::WithinRel;

/// Checks values that were printed with `decimals` digits after the point.
void check_printed(const Vec& actual, const Vec& printed, int decimals) {
  REQUIRE(actual.size() == printed.size());
  for (Index j = 0; j < actual.size(); ++j)
    CHECK_THAT(actual[j], WithinAbs(printed[j], 0.5 * std::pow(10, -decimals)));
}

void check_printed(double actual, double printed, int decimals) {
  check_printed(make_vector({actual}), make_vector({printed}), decimals);
}

Table tutorial_data(const std::string& name) { return read_csv(test::get_data_path("tutorials/" + name)); }

TEST_CASE("A line through three points") {
  CHECK_THAT(LinearRegression{}.fit({1, 2, 3}, {2, 3, 5}).score({1, 2, 3}, {2, 3, 5}),
             WithinRel(0.9642857142857143, 1e-15));
}

TEST_CASE("Polynomials through five points") {
  const Vec x = make_vector({1, 2, 3, 4, 5});
  const Vec y = make_vector({5.5, 7, 9.5, 12.5, 13});
  check_printed(polyfit(x, y, 1).coefficients(), make_vector({2.05, 3.35}), 13);
  CHECK(polyval({1, 2, 3}, 2) == 11);
  CHECK(polyval({1, 2, 3, 4, 5}, 3) == 179);

  SECTION("each degree fits better, until the curve meets every point") {
    // The residual of the cubic lies along the fourth difference, (1, -4, 6, -4, 1), and that of the parabola
    // also along the cubic contrast, (-1, 2, 0, -2, 1).
    const Vec quartic_part = -2.5 / 70 * make_vector({1, -4, 6, -4, 1});
    const Vec cubic_part = -3.5 / 10 * make_vector({-1, 2, 0, -2, 1});
    for (const int degree : {2, 3, 4, 5}) {
      const Vec residuals = (degree < 3 ? 1 : 0) * cubic_part + (degree < 4 ? 1 : 0) * quartic_part;
      const Polynomial curve = polyfit(x, y, degree);
      check_printed(mean_squared_error(y, curve(x)), residuals.squaredNorm() / 5, 13);
      check_printed(root_mean_squared_error(y, curve(x)), residuals.norm() / std::sqrt(5), 13);
      check_printed(mean_absolute_error(y, curve(x)), residuals.lpNorm<1>() / 5, 13);
      check_printed(r2_score(y, curve(x)), 1 - residuals.squaredNorm() / 43.5, 13);
      CHECK(curve.rank() == std::min(degree + 1, 5));
    }
  }

  SECTION("ridge on five powers") {
    const auto model = make_pipeline(PolynomialFeatures({.degree = 5}), Ridge({.alpha = 0.1})).fit(x, y);
    check_printed(model.final_step().coef(),
                  make_vector({0, 0.13032849, 0.19159919, 0.09024603, 0.01764974, -0.00635495}), 8);
    check_printed(model.final_step().intercept(), 5.10866833, 8);
  }

  const auto lasso = [&](double alpha) {
    return make_pipeline(PolynomialFeatures({.degree = 5}), Lasso({.alpha = alpha})).fit(x, y).final_step();
  };

  SECTION("the lasso on five powers") {
    check_printed(lasso(0.1).coef(), make_vector({0, 0, 0, 0.2000003, 0, -0.0055826}), 7);
    check_printed(lasso(0.1).intercept(), 5.4406266, 7);
    check_printed(lasso(0.5).coef(), make_vector({0, 0, 0, 0, 0.0876505, -0.0152440}), 7);
    check_printed(lasso(0.5).intercept(), 5.8289565, 7);
  }

  SECTION("its L1 norm falls as alpha grows") {
    for (int k = 10; k < 100; ++k)
      CHECK(lasso((k + 1) / 100.0).coef().lpNorm<1>() < lasso(k / 100.0).coef().lpNorm<1>());
  }
}

TEST_CASE("Car crashes by alcohol", "[data]") {
  const Table states = tutorial_data("car_crashes.csv");
  const Vec& alcohol = states.vector("alcohol");
  const Vec& total = states.vector("total");
  const LinearRegression model = LinearRegression{}.fit(alcohol, total);
  check_printed(model.coef(), make_vector({2.0325063}), 7);
  check_printed(model.intercept(), 5.857776154826299, 13);
  check_printed(model.score(alcohol, total), 0.7269492966665405, 14);
  check_printed(51 * mean_squared_error(total, model.predict(alcohol)), 231.9688865331006, 11);
  CHECK(model.rank() == 1);
  check_printed(model.singular(), make_vector({12.22681605}), 8);
}

TEST_CASE("Prices of used motorcycles", "[data]") {
  Table bikes = tutorial_data("bikeDetails.csv");
  bikes.set("log_km", bikes.vector("km_driven").array().log());
  const Vec y = bikes.vector("selling_price").array().log();
  const auto check = [&](const Names& features, double intercept, const Vec& slopes, double rmse,
                         double test_rmse) {
    const Table X = bikes.select(features);
    LinearRegression model = LinearRegression{}.fit(X, y);
    check_printed(model.intercept(), intercept, 8);
    check_printed(model.coef(), slopes, 8);
    check_printed(root_mean_squared_error(y, model.predict(X)), rmse, 3);
    const auto [X_train, X_test, y_train, y_test] =
        train_test_split(X, y, {.test_size = 0.2, .random_state = 422});
    check_printed(root_mean_squared_error(y_test, model.fit(X_train, y_train).predict(X_test)), test_rmse,
                  10);
  };
  check({"year"}, -201.06317651, make_vector({0.10516552}), 0.548, 0.5132076660);
  check({"log_km"}, 14.63556828, make_vector({-0.39108654}), 0.595, 0.6031686560);
  check({"year", "log_km"}, -148.79329108, make_vector({0.0803366, -0.22686129}), 0.511, 0.4907881508);
}

TEST_CASE("Prices of automobiles", "[data]") {
  const Table cars = tutorial_data("automobile.csv");
  const Vec& price = cars.vector("price");
  const LinearRegression line = LinearRegression{}.fit(cars.vector("highway-mpg"), price);
  check_printed(line.coef(), make_vector({-821.733378}), 6);
  check_printed(line.predict_one({30}), 13771.30, 2);

  const Vec cubic = polyfit(cars.vector("highway-mpg"), price, 3).coefficients();
  check_printed(cubic.cwiseQuotient(make_vector({1, 1e2, 1e3, 1e5})),
                make_vector({-1.55663829, 2.04754306, -8.96543312, 1.37923594}), 8);

  const Table X = cars.select({"horsepower", "curb-weight", "engine-size", "highway-mpg"});
  auto model =
      make_pipeline(StandardScaler{}, PolynomialFeatures({.include_bias = false}), LinearRegression{});
  check_printed(model.fit(X, price).score(X, price), 0.8463341970, 10);
}

TEST_CASE("Two targets of the Boston housing data", "[data]") {
  const Table towns = tutorial_data("boston.csv");
  const Mat X = StandardScaler{}.fit_transform(towns.drop({"MEDV", "CRIM"}));
  const auto check = [&](const auto& regressor, double mse, double r2) {
    const auto [X_train, X_test, Y_train, Y_test] =
        train_test_split(X, towns.matrix({"MEDV", "CRIM"}), {.test_size = 0.15, .random_state = 7});
    const Mat predicted = MultiOutputRegressor(regressor).fit(X_train, Y_train).predict(X_test);
    check_printed(mean_squared_error(Y_test, predicted), mse, 10);
    check_printed(r2_score(Y_test, predicted), r2, 10);
  };
  check(LinearRegression{}, 51.1398358866, 0.4976859409);
  check(Ridge({.alpha = 0.5}), 51.1296340648, 0.4977944612);
  check(Lasso({.alpha = 0.5}), 53.1819415304, 0.4711544824);
}

}  // namespace tutorials_test
