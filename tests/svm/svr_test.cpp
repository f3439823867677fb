#include "regress/svm/svr.hpp"

#include "support/contract.hpp"

namespace svr_test {

using namespace regress;
using test::make_vector;
using test::relative_error;

TEST_CASE("SVR keeps the estimator contract") {
  test::check_contract(SVR({.tol = 1e-11}), {.threaded_rows = 1200});
  test::check_contract(SVR({.kernel = Kernel::linear, .tol = 1e-10}),
                       {.tolerance = 1e-8, .threaded_rows = 600});
  test::check_contract(SVR({.kernel = Kernel::poly, .degree = 2, .coef0 = 1, .tol = 1e-10}),
                       {.tolerance = 1e-8, .ignores_shifts = false, .threaded_rows = 600});
}

TEST_CASE("support rows are numbered among all rows, also those of weight 0") {
  const auto model = SVR({.kernel = Kernel::linear, .C = 10}).fit({0, 1, 2, 3}, {9, 1, 2, 3}, {0, 1, 1, 1});
  CHECK(model.support() == Indices{1, 3});
  CHECK(model.n_support() == 2);
  CHECK(model.support_vectors() == make_vector({1, 3}));
  CHECK(relative_error(model.dual_coef(), make_vector({-0.45, 0.45})) < 1e-12);
  CHECK_THAT(model.coef()[0], test::WithinAbs(0.9, 1e-12));
  CHECK_THAT(model.intercept(), test::WithinAbs(0.2, 1e-12));
}

TEST_CASE("a linear SVR solves unscaled columns, or else advises scaling") {
  const Vec x = make_vector({1, 2, 3, 4, 5});
  const Vec y = make_vector({1, 3, 2, 5, 4});
  const auto model = SVR({.kernel = Kernel::linear}).fit(1e5 * x, y);
  CHECK(model.n_iter() < 10'000);
  // The flattest of the lines of least loss touches the first and the last row with its tube.
  CHECK(relative_error(model.predict(1e5 * x), make_vector({1.1, 1.85, 2.6, 3.35, 4.1})) < 1e-3);
  CHECK_ERROR(SVR({.kernel = Kernel::linear}).fit(1e12 * x, y), ConvergenceError, "scaling");
}

TEST_CASE("SVR stops at max_iter") {
  const test::Problem problem = test::make_linear_problem(1, 100, 3);
  const Mat& X = problem.X;
  const Vec& y = problem.y;
  CHECK_ERROR(SVR({.max_iter = 5}).fit(X, y), ConvergenceError, "after 5 steps");
  const auto model = SVR({.max_iter = 5, .allow_unconverged = true}).fit(X, y);
  CHECK_FALSE(model.converged());
  CHECK(model.n_iter() == 5);
}

TEST_CASE("targets within the tube need no support vectors") {
  const auto kernel = GENERATE(Kernel::rbf, Kernel::linear, Kernel::poly);
  const auto model = SVR({.kernel = kernel, .epsilon = 1}).fit({0, 1, 2}, {5, 6, 5});
  CHECK(model.n_support() == 0);
  CHECK(model.predict({7, 8}) == make_vector({5.5, 5.5}));
  CHECK(model.predict_one({7}) == 5.5);
}

TEST_CASE("SVR does not depend on units or offsets") {
  const auto [X, y] = test::make_linear_problem(2, 80, 2);
  const Vec expected = SVR({.tol = 1e-9}).fit(X, y).predict(X);
  const double unit = GENERATE(1e-100, 1e-9, 1e15, 1e100);
  const auto scaled = SVR({.C = unit, .epsilon = 0.1 * unit}).fit(unit * X, unit * y);
  CHECK(relative_error(scaled.predict(unit * X) / unit, expected) < 1e-3);
  const Mat shifted = X.array() + 1.7e9;
  const Vec prediction = SVR{}.fit(shifted, y.array() + 1e9).predict(shifted);
  CHECK(relative_error(prediction.array() - 1e9, expected) < 1e-3);
}

TEST_CASE("the RBF kernel resolves clusters that are far apart") {
  const Vec near = Vec::LinSpaced(20, 0, 4.75);
  const Vec y = near.array().sin().replicate(2, 1);
  const auto predictions = [&](double distance) {
    Vec x(40);
    x << near, near.array() + distance;
    return SVR({.gamma = 1, .tol = 1e-10}).fit(x, y).predict(x);
  };
  CHECK(relative_error(predictions(1e9), predictions(30)) < 1e-8);
}

TEST_CASE("one wild target does not loosen the tolerance") {
  auto [X, y] = test::make_linear_problem(3, 80, 2);
  y[0] = 1e3;
  const Vec expected = SVR({.tol = 1e-9}).fit(X, y).predict(X);
  y[0] = 1e15;
  CHECK(relative_error(SVR{}.fit(X, y).predict(X), expected) < 1e-3);
}

TEST_CASE("gamma is a rule or a number") {
  const Mat X{{0, 2}, {4, 6}};
  CHECK_THAT(SVR{}.fit(X, {0, 1}).gamma(), test::WithinRel(0.1, 1e-15));
  CHECK(SVR({.gamma = Gamma::automatic}).fit(X, {0, 1}).gamma() == 0.5);
  CHECK(SVR<float>({.gamma = 2}).fit(X, {0, 1}).gamma() == 2.0F);
  CHECK(SVR{}.fit({0.1, 0.1, 0.1}, {0, 1, 2}).gamma() == 1);
}

TEST_CASE("SVR names what is wrong") {
  const auto fit = [](const SVROptions& options) { return SVR(options).fit({1, 2, 3}, {1, 3, 2}); };
  CHECK_ERROR(fit({.C = 0}), InvalidArgument, "SVR::fit: C is 0 but must be greater than 0");
  CHECK_ERROR(fit({.epsilon = -1}), InvalidArgument, "epsilon is -1");
  CHECK_ERROR(fit({.gamma = -1}), InvalidArgument, "gamma is -1");
  CHECK_ERROR(fit({.degree = -1}), InvalidArgument, "degree is -1");
  CHECK_ERROR(fit({.tol = 0}), InvalidArgument, "tol is 0");
  CHECK_ERROR(fit({.max_iter = 0}), InvalidArgument, "max_iter is 0");
  CHECK_ERROR(fit({.kernel = Kernel::poly, .degree = 5000}), InvalidArgument, "overflow");
  CHECK_ERROR(SVR{}.fit({1e200, 2e200}, {1, 2}), InvalidArgument, "StandardScaler");
  CHECK_ERROR(fit({}).coef(), InvalidArgument, "Kernel::linear");
  CHECK_ERROR(fit({.progress = [](const Progress&) { return false; }}), Cancelled, "cancelled");
}

}  // namespace svr_test
