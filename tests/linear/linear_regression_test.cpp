#include "regress/linear/linear_regression.hpp"

#include "support/contract.hpp"

namespace linear_regression_test {

using namespace test;
using regress::LinearRegression;

TEST_CASE("LinearRegression satisfies the estimator contract") {
  check_contract(LinearRegression{});
  check_contract(LinearRegression({.fit_intercept = false}), {.ignores_shifts = false});
  check_contract(LinearRegression<float>{}, {.tolerance = 1e-5});
}

TEST_CASE("LinearRegression takes braced lists, and returns by value from a temporary") {
  const auto& coef = LinearRegression{}.fit({1, 2, 3}, {2, 3, 5}).coef();
  CHECK_THAT(coef[0], WithinRel(1.5, 1e-15));
  const auto model = LinearRegression{}.fit({1, 2, 3}, {2, 3, 5});
  CHECK_THAT(model.score({1, 2, 3}, {2, 3, 5}), WithinRel(0.9642857142857143, 1e-15));
  CHECK_THAT(model.predict_one({4}), WithinRel(19.0 / 3, 1e-15));
  CHECK_ERROR(model.predict_one({1.7e308}), regress::InvalidArgument,
              "predict_one: the prediction overflows");
  const auto constant_model = LinearRegression{}.fit({1, 2, 3}, {2, 2, 2});
  CHECK_ERROR(constant_model.predict_one({HUGE_VAL}), regress::InvalidArgument, "row(0) is infinite");
}

TEST_CASE("float columns of very different scale are both fitted") {
  Eigen::MatrixXf X(200'000, 2);
  for (Index i = 0; i < X.rows(); ++i)
    X.row(i) << static_cast<float>(100 * (i % 101)), static_cast<float>(i % 7);
  const Eigen::VectorXf y = X.col(0) / 100 + 3 * X.col(1);
  const auto model = LinearRegression<float>{}.fit(X, y);
  CHECK(model.rank() == 2);
  CHECK(model.coef() == Eigen::Vector2f(0.01F, 3));
}

TEST_CASE("two million float rows with large means are fitted to double precision") {
  Eigen::MatrixXf X(2'000'000, 2);
  for (Index i = 0; i < X.rows(); ++i) {
    X.data()[i] = static_cast<float>(5000 + i % 11);
    X.data()[X.rows() + i] = static_cast<float>(7000 + i % 7);
  }
  const Eigen::VectorXf y = (2 * X.col(0) - X.col(1)).array() + 1;
  const auto model = LinearRegression{}.fit(X, y);
  CHECK(relative_error(model.coef(), make_vector({2, -1})) < 1e-15);
  CHECK_THAT(model.intercept(), WithinRel(1, 1e-14));
}

TEST_CASE("a column and its shifted duplicate get equal coefficients") {
  Mat X(5, 2);
  X.col(0) = make_vector({.1, .2, .4, .7, .9});
  X.col(1) = X.col(0).array() + 1000;
  if (GENERATE(false, true)) X.rowwise().reverseInPlace();
  const auto model = LinearRegression{}.fit(X, make_vector({1, 3, 2, 5, 4}));
  CHECK(model.rank() == 1);
  CHECK(relative_error(model.coef(), Vec::Constant(2, 425.0 / 226)) < 1e-12);
}

TEST_CASE("a full set of dummies gives the minimum-norm fit") {
  const Mat X{{1, 0, 0}, {1, 0, 0}, {0, 1, 0}, {0, 1, 0}, {0, 0, 1}, {0, 0, 1}};
  const auto model = LinearRegression{}.fit(X, make_vector({1, 3, 4, 6, 10, 12}));
  CHECK(model.rank() == 2);
  CHECK(relative_error(model.coef(), make_vector({-4, -1, 5})) < 1e-14);
  CHECK_THAT(model.intercept(), WithinRel(6, 1e-14));

  Random random(4);
  for (int draw = 0; draw < 40; ++draw) {
    Mat dummies = Mat::Zero(600, 3);
    for (Index i = 0; i < 600; ++i) dummies(i, random.draw_index(3)) = 1;
    const auto drawn = LinearRegression{}.fit(dummies, dummies * make_vector({2, 5, 11}));
    CHECK(drawn.rank() == 2);
    CHECK(relative_error(drawn.coef(), make_vector({-4, -1, 5})) < 1e-14);
  }
}

TEST_CASE("a binary column is resolved beside a timestamp column") {
  const Vec i = Vec::LinSpaced(6, 0, 5);
  Mat X(6, 2);
  X << (2592000 * i).array() + 1.7e9, make_vector({0, 1, 0, 1, 1, 0});
  const auto model = LinearRegression{}.fit(X, i + 5 * X.col(1));
  CHECK_THAT(model.coef()[0], WithinRel(1.0 / 2592000, 1e-14));
  CHECK_THAT(model.coef()[1], WithinRel(5, 1e-14));
}

TEST_CASE("raw powers of years have full rank and an exact fit") {
  const Eigen::ArrayXd year = Eigen::ArrayXd::LinSpaced(21, 2000, 2020);
  Mat X(21, 3);
  X << year, year.square(), year.cube();
  const auto model = LinearRegression{}.fit(X, (year - 2010).cube());
  CHECK(model.rank() == 3);
  CHECK(relative_error(model.coef().cwiseQuotient(make_vector({3 * 2010 * 2010, -3 * 2010, 1})),
                       Vec::Ones(3)) < 1e-14);
  CHECK_THAT(model.intercept(), WithinRel(-2010.0 * 2010 * 2010, 1e-14));
}

TEST_CASE("wide data gives the minimum-norm fit") {
  const auto model = LinearRegression{}.fit(Mat{{1, 2, 3}, {3, 2, 1}}, make_vector({0, 4}));
  CHECK(relative_error(model.coef(), make_vector({1, 0, -1})) < 1e-14);
  CHECK_THAT(model.intercept(), WithinRel(2, 1e-14));
  CHECK(model.rank() == 1);
  CHECK(relative_error(model.singular(), make_vector({2, 0})) < 1e-14);
}

TEST_CASE("singular() needs compute_singular on tall data with many columns") {
  const auto [X, y] = make_linear_problem(8, 132, 128);
  const auto model = LinearRegression{}.fit(X, y);
  CHECK(model.rank() == 128);
  CHECK_ERROR(model.singular(), regress::NotFitted, "set compute_singular = true");
  CHECK_THAT(LinearRegression({.compute_singular = true}).fit(X, y).singular().norm(),
             WithinRel((X.rowwise() - X.colwise().mean()).norm(), 1e-10));
}

TEST_CASE("weights count as repeated rows, and a row of weight 0 has no effect") {
  CHECK_THAT(LinearRegression{}.fit({0, 1, 2}, {0, 1, 4}, {1, 1, 2}).coef()[0], WithinRel(23.0 / 11, 1e-15));
  const double sentinel = GENERATE(-999999999.0, 1e308);
  const auto model = LinearRegression{}.fit(make_vector({sentinel, 0, 1, 2}),
                                            make_vector({sentinel, 0, 1, 4}), make_vector({0, 1, 1, 2}));
  CHECK_THAT(model.coef()[0], WithinRel(23.0 / 11, 1e-15));
}

TEST_CASE("scaling a column, the target or the weights to the limits of double only rescales the fit") {
  const auto [X, y] = make_linear_problem(5, 300, 3);
  const auto unscaled = LinearRegression{}.fit(X, y);
  const double factor = GENERATE(1e-300, 1e-200, 1e-160, 1e160, 1e200);
  const Vec factors = make_vector({1, factor, 1});
  const auto scaled = LinearRegression{}.fit(Mat(X * factors.asDiagonal()), y);
  CHECK(relative_error(scaled.coef().cwiseProduct(factors), unscaled.coef()) < 1e-14);
  CHECK_THAT(scaled.intercept(), WithinRel(unscaled.intercept(), 1e-14));
  CHECK(relative_error(LinearRegression{}.fit(X, factor * y).coef() / factor, unscaled.coef()) < 1e-14);
  CHECK(relative_error(LinearRegression{}.fit(X, y, Vec::Constant(300, factor)).coef(), unscaled.coef()) <
        1e-14);
  CHECK_ERROR(LinearRegression{}.fit(1e-200 * X, 1e200 * y), regress::InvalidArgument, "overflow");
}

}  // namespace linear_regression_test
