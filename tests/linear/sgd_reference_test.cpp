#include "regress/linear/linear_regression.hpp"
#include "regress/linear/sgd_regressor.hpp"
#include "support/catch.hpp"
#include "support/compare.hpp"
#include "support/held_out.hpp"

// The reference values are those of scikit-learn 1.9: fixtures/learners.py writes the predictions, and
// fixtures/held_out_scores.py prints the scores.
namespace sgd_reference_test {

using namespace regress;

TEST_CASE("an unshuffled epoch matches scikit-learn") {
  const Table table = read_csv(test::get_fixture_path("learners.csv"));
  const Mat X = table.matrix({"a", "b", "c"});
  const auto compute_error = [&](const char* column, SGDRegressorOptions options) {
    options.alpha = options.eta0 = 0.05;
    options.fit_intercept = options.shuffle = false;
    options.max_iter = 1;
    return test::relative_error(SGDRegressor(options).fit(X, table.vector("y")).predict(X),
                                table.vector(column));
  };
  CHECK(compute_error("sgd_squared", {}) < 1e-9);
  CHECK(compute_error("sgd_huber", {.loss = Loss::huber, .epsilon = 0.5, .power_t = 0.5}) < 1e-9);
  CHECK(compute_error("sgd_insensitive", {.loss = Loss::epsilon_insensitive,
                                          .penalty = Penalty::none,
                                          .learning_rate = LearningRate::constant}) < 1e-9);
}

TEST_CASE("stochastic descent scores as scikit-learn's does on held-out rows", "[data]") {
  const auto score = [](const test::HeldOut& data) {
    return test::compute_mean_score(test::standardize(data),
                                    [](unsigned seed) { return SGDRegressor({.random_state = seed}); });
  };
  CHECK(score(test::load_california()) > 0.6412 - 0.02);
  CHECK(score(test::load_wine("red")) > 0.3261 - 0.02);
  CHECK(score(test::load_wine("white")) > 0.2550 - 0.02);
}

TEST_CASE("gradient descent and least squares agree on a z-scored table", "[data]") {
  const test::HeldOut data = test::standardize(test::load_wine("red"));
  const auto descent = SGDRegressor({.penalty = Penalty::none,
                                     .max_iter = 5000,
                                     .tol = 1e-15,
                                     .learning_rate = LearningRate::constant,
                                     .eta0 = 0.3,
                                     .batch_size = 0})
                           .fit(data.X_train, data.y_train);
  CHECK(descent.converged());
  CHECK(test::relative_error(descent.coef(), LinearRegression{}.fit(data.X_train, data.y_train).coef()) <
        1e-5);
}

}  // namespace sgd_reference_test
