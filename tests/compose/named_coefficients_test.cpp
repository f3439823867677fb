#include "regress/compose/named_coefficients.hpp"

#include <sstream>

#include "compose/user_steps.hpp"
#include "regress/linear/linear_regression.hpp"
#include "regress/preprocessing/polynomial_features.hpp"
#include "regress/preprocessing/standard_scaler.hpp"
#include "regress/table/table.hpp"
#include "support/catch.hpp"

namespace named_coefficients_test {

using namespace regress;
using test::WithinAbs;

Table make_rooms() { return {{"area", {10, 20, 40, 30, 15, 22, 8}}, {"age", {5, 1, 7, 2, 9, 4, 3}}}; }
Vec make_price() {
  return 100 + 3 * make_rooms().vector("area").array() - 2 * make_rooms().vector("age").array();
}

void check_price_formula(const NamedCoefficients& coefficients) {
  CHECK_THAT(coefficients["area"], WithinAbs(3, 1e-11));
  CHECK_THAT(coefficients["age"], WithinAbs(-2, 1e-11));
  CHECK_THAT(coefficients.intercept, WithinAbs(100, 1e-11));
}

TEST_CASE("Coefficients have the names of the columns") {
  const NamedCoefficients coefficients =
      named_coefficients(LinearRegression{}.fit(make_rooms(), make_price()));
  check_price_formula(coefficients);
  CHECK(coefficients[0].first == "area");
  CHECK_ERROR(coefficients["height"], InvalidArgument, "no feature \"height\"");
  std::ostringstream text;
  text << coefficients;
  CHECK(text.str() == "(intercept)   100\narea          3\nage          -2\n");

  const auto unnamed = LinearRegression{}.fit(make_rooms().matrix(), make_price());
  CHECK(named_coefficients(unnamed)[1].first == "x1");
  check_price_formula(named_coefficients(unnamed, Units::original, {"area", "age"}));
  CHECK_ERROR(named_coefficients(LinearRegression{}), NotFitted, "not fitted");
}

TEST_CASE("Original units invert the scaling of features and of the target") {
  const auto scaled = make_pipeline(StandardScaler{}, LinearRegression{}).fit(make_rooms(), make_price());
  CHECK(named_coefficients(scaled)["age"] == scaled.final_step().coef()[1]);
  check_price_formula(named_coefficients(scaled, Units::original));
  check_price_formula(named_coefficients(
      TransformedTargetRegressor(scaled, TargetTransform::standardize).fit(make_rooms(), make_price()),
      Units::original));

  const auto powers = make_pipeline(PolynomialFeatures{}, scaled).fit(make_rooms(), make_price());
  check_price_formula(named_coefficients(powers, Units::original));
  CHECK_THAT(named_coefficients(powers, Units::original)["area age"], WithinAbs(0, 1e-11));
}

TEST_CASE("Original units are rejected after a step that is not affine") {
  const auto powers = make_pipeline(StandardScaler{}, PolynomialFeatures{}, LinearRegression{})
                          .fit(make_rooms(), make_price());
  CHECK(named_coefficients(powers).size() == 6);
  CHECK_ERROR(named_coefficients(powers, Units::original), InvalidArgument, "PolynomialFeatures follows");
  const auto lagged = make_pipeline(user::Lag{}, LinearRegression{}).fit(make_rooms(), make_price());
  CHECK_ERROR(named_coefficients(lagged, Units::original), InvalidArgument, "affine");
}

TEST_CASE("the printed coefficients of powers of years reproduce the model") {
  const Vec years = Vec::LinSpaced(30, 1995, 2024);
  const Vec y = 140 + (years.array() - 2010).cube() / 70;
  const auto model =
      make_pipeline(PolynomialFeatures({.degree = 3, .include_bias = false}), LinearRegression{})
          .fit(years, y);
  std::stringstream text;
  text << named_coefficients(model);
  std::string name;
  double value = 0;
  for (double coefficient = 0, power = 1; text >> name >> coefficient; power *= 2010)
    value += coefficient * power;
  CHECK_THAT(value, test::WithinRel(140, 1e-6));
}

}  // namespace named_coefficients_test
