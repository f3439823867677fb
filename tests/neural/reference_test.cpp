#include "regress/neural/mlp_regressor.hpp"
#include "support/catch.hpp"
#include "support/compare.hpp"
#include "support/held_out.hpp"

// The reference values are those of scikit-learn 1.9: fixtures/learners.py writes the predictions, and
// fixtures/held_out_scores.py prints the scores.
namespace mlp_reference_test {

using namespace regress;

TEST_CASE("without standardising, a seed gives scikit-learn's network") {
  const Table table = read_csv(test::get_fixture_path("learners.csv"));
  const Mat X = table.matrix({"a", "b", "c"});
  const auto error = [&](const char* column, MLPRegressorOptions options) {
    options.hidden_layer_sizes = {7, 5};
    options.alpha = 0.1;
    options.batch_size = 16;
    options.learning_rate_init = 0.02;
    options.random_state = 3;
    options.standardize = false;
    return test::relative_error(MLPRegressor(options).fit(X, table.vector("y")).predict(X),
                                table.vector(column));
  };
  CHECK(error("mlp_relu", {.max_iter = 30}) < 1e-9);
  CHECK(error("mlp_tanh", {.activation = Activation::tanh, .tol = 0.01}) < 1e-9);
  CHECK(error("mlp_logistic",
              {.activation = Activation::logistic, .early_stopping = true, .validation_fraction = 0.2}) <
        1e-9);
}

TEST_CASE("networks score no worse than scikit-learn's on held-out rows", "[data]") {
  const auto score = [](const test::HeldOut& data, Index epochs) {
    return test::compute_mean_score(
        data, [&](unsigned seed) { return MLPRegressor({.max_iter = epochs, .random_state = seed}); });
  };
  // scikit-learn is given standardised columns, and prices in units of 100,000.
  CHECK(score(test::load_california(), 20) > 0.7343);
  CHECK(score(test::load_wine("red"), 200) > 0.2094);
  CHECK(score(test::load_wine("white"), 200) > 0.3760);
}

}  // namespace mlp_reference_test
