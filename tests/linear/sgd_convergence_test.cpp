#include <cmath>

#include "regress/linear/linear_regression.hpp"
#include "regress/linear/sgd_regressor.hpp"
#include "support/catch.hpp"
#include "support/random_data.hpp"

namespace sgd_convergence_test {

using namespace regress;

double compute_cost(const SGDRegressorOptions& options, const Vec& x, const Vec& y, double slope,
                    double intercept) {
  const Eigen::ArrayXd errors = ((slope * x - y).array() + intercept).abs();
  const Eigen::ArrayXd excess = (errors - options.epsilon).max(0);
  double loss = (errors.square() - excess.square()).mean() / 2;
  if (options.loss == Loss::epsilon_insensitive) loss = excess.mean();
  if (options.loss == Loss::squared_epsilon_insensitive) loss = excess.square().mean();
  return loss + options.alpha * (options.penalty == Penalty::l1 ? std::abs(slope) : slope * slope / 2);
}

/// The minimum of a convex function on [-bound, bound], by ternary search.
template <class Function>
double find_minimum(double bound, const Function& function) {
  double lower = -bound;
  double upper = bound;
  for (int iteration = 0; iteration < 50; ++iteration) {
    const double left = std::lerp(lower, upper, 1.0 / 3);
    const double right = std::lerp(lower, upper, 2.0 / 3);
    if (function(left) < function(right)) {
      upper = right;
    } else {
      lower = left;
    }
  }
  return function(lower);
}

TEST_CASE("SGDRegressor reaches the minimum of a robust loss in any units of y") {
  const SGDRegressorOptions options{
      .loss = GENERATE(Loss::huber, Loss::epsilon_insensitive, Loss::squared_epsilon_insensitive),
      .penalty = GENERATE(Penalty::l2, Penalty::l1)};
  const double slope = GENERATE(3.0, 300.0, 3e5);
  const double noise = GENERATE(0.0, 0.2);
  CAPTURE(options.loss, options.penalty, slope, noise);
  test::Random random(1);
  const Vec x = test::draw_gaussian(random, 40);
  const Vec y = 5000 + slope * (x + noise * test::draw_gaussian(random, 40)).array();
  const auto model = SGDRegressor(options).fit(x, y);
  const double minimum = find_minimum(2 * slope, [&](double coef) {
    return find_minimum(2 * slope,
                        [&](double shift) { return compute_cost(options, x, y, coef, 5000 + shift); });
  });
  const double cost = compute_cost(options, x, y, model.coef()[0], model.intercept());
  CHECK(model.converged());
  CHECK(cost <= 1.011 * minimum);
  CHECK_THAT(model.loss_curve().minCoeff(), test::WithinRel(cost, 1e-6));
}

TEST_CASE("outliers that dominate the cost do not hide a wrong slope") {
  test::Random random(2);
  const Vec x = test::draw_gaussian(random, 200);
  Vec y = 5000 + 300 * x.array();
  y.head(10).array() += 1e8;
  const auto model = SGDRegressor({.loss = GENERATE(Loss::huber, Loss::epsilon_insensitive)}).fit(x, y);
  CHECK_THAT(model.coef()[0], test::WithinAbs(300, 1));
  CHECK_THAT(model.intercept(), test::WithinAbs(5000, 1));
}

TEST_CASE("a plateau caused by small columns is not convergence") {
  const auto [X, y] = test::make_linear_problem(3, 200, 4);
  const auto model = SGDRegressor({.penalty = Penalty::none}).fit(1e-3 * X, y);
  CHECK(model.converged());
  CHECK_THAT(model.score(1e-3 * X, y), test::WithinAbs(LinearRegression{}.fit(X, y).score(X, y), 1e-6));
  CHECK_FALSE(SGDRegressor({.max_iter = 2}).fit(1e-3 * X, y).converged());
}

}  // namespace sgd_convergence_test
