#include "regress/linear/ridge.hpp"

#include "support/contract.hpp"

namespace ridge_test {

using namespace test;
using regress::Ridge;

TEST_CASE("Ridge satisfies the estimator contract") { check_contract(Ridge({.alpha = 0.5})); }

TEST_CASE("Ridge penalizes the weighted sum of squares, and never the intercept") {
  const auto model = Ridge{}.fit({0, 1, 2}, {0, 1, 4}, {1, 1, 2});
  CHECK_THAT(model.coef()[0], WithinRel(23.0 / 15, 1e-15));
  CHECK_THAT(model.intercept(), WithinRel(1.0 / 3, 1e-14));
  CHECK_THAT(Ridge({.alpha = 2}).fit({-1, 0, 1}, {8, 10, 12}).coef()[0], WithinRel(1, 1e-15));
}

TEST_CASE("Ridge rejects a negative alpha") {
  CHECK_ERROR(Ridge({.alpha = -1}).fit({1, 2}, {1, 2}), regress::InvalidArgument, "Ridge::fit: alpha is -1");
}

TEST_CASE("a tiny alpha on dependent columns gives the minimum-norm fit") {
  const double alpha = GENERATE(0.0, 1e-300, 1e-30, 1e-20, 1e-15, 1e-12);
  Mat X(5, 2);
  X.col(0) = make_vector({.1, .2, .4, .7, .9});
  X.col(1) = X.col(0).array() + 1000;
  const auto model = Ridge({.alpha = alpha}).fit(X, make_vector({1, 3, 2, 5, 4}));
  CHECK(relative_error(model.coef(), Vec::Constant(2, 425.0 / 226)) < 1e-11);
}

TEST_CASE("a large constant column gets exactly 0, even under a tiny alpha") {
  auto [X, y] = make_linear_problem(7, 30, 3);
  X.col(1) = X.col(0) + 1e-4 * X.col(1);
  X.col(2).setConstant(3e9 + 0.1);
  CHECK(Ridge({.alpha = 1e-10}).fit(X, y, Vec::LinSpaced(30, 0.1, 2)).coef()[2] == 0);
}

TEST_CASE("the coefficient of a column far smaller than sqrt(alpha) is x'r / alpha") {
  const auto [X, y] = make_linear_problem(6, 50, 2);
  const auto model = Ridge({.alpha = 2}).fit(Mat(X * make_vector({1, 1e-200}).asDiagonal()), y);
  const auto single_column_fit = Ridge({.alpha = 2}).fit(X.col(0), y);
  CHECK_THAT(model.coef()[0], WithinRel(single_column_fit.coef()[0], 1e-14));
  CHECK_THAT(model.coef()[1],
             WithinRel(1e-200 * X.col(1).dot(y - single_column_fit.predict(X.col(0))) / 2, 1e-13));
}

}  // namespace ridge_test
