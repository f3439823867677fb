#include "regress/tree/random_forest_regressor.hpp"
#include "support/catch.hpp"
#include "support/compare.hpp"
#include "support/held_out.hpp"

// The reference values are those of scikit-learn 1.9: fixtures/trees.py writes the predictions, and
// fixtures/held_out_scores.py prints the scores.
namespace tree_reference_test {

using namespace regress;

TEST_CASE("a tree on data without ties predicts what scikit-learn's does") {
  const Table table = read_csv(test::get_fixture_path("trees.csv"));
  const Mat X = table.matrix({"a", "b", "c"});
  const auto error = [&](const char* column, const DecisionTreeRegressorOptions& options) {
    DecisionTreeRegressor model(options);
    model.fit(X.topRows(100), table.vector("y").head(100), table.vector("weight").head(100));
    return test::relative_error(model.predict(X), table.vector(column));
  };
  CHECK(error("depth", {.max_depth = 3, .min_samples_split = 0.15}) < 1e-12);
  CHECK(error("leaves", {.min_samples_leaf = 0.045, .max_leaf_nodes = 9}) < 1e-12);
  CHECK(error("decrease", {.min_weight_fraction_leaf = 0.04, .min_impurity_decrease = 0.005}) < 1e-12);
  CHECK(error("pruned", {.ccp_alpha = 0.01}) < 1e-12);
}

TEST_CASE("a forest explains car crashes by alcohol", "[data]") {
  const Table crashes = read_csv(test::get_data_path("tutorials/car_crashes.csv"));
  const Vec& x = crashes.vector("alcohol");
  const Vec& y = crashes.vector("total");
  CHECK_THAT(RandomForestRegressor{}.fit(x, y).score(x, y), test::WithinAbs(0.9533, 0.005));
}

template <class Model>
double score(Model model, const test::HeldOut& data) {
  return model.fit(data.X_train, data.y_train).score(data.X_test, data.y_test);
}

TEST_CASE("trees and forests predict held-out rows as well as scikit-learn's", "[data]") {
  const auto check = [](const test::HeldOut& data, std::uint32_t seeds, double tree, double forest) {
    CHECK(score(DecisionTreeRegressor({.min_samples_leaf = 20}), data) > tree - 0.005);
    double total = 0;
    for (std::uint32_t seed = 0; seed < seeds; ++seed)
      total += score(RandomForestRegressor({.random_state = seed}), data);
    CHECK(total / seeds > forest - 0.005);
  };
  check(test::load_california(), 1, 0.7321, 0.8128);
  check(test::load_wine("red"), 5, 0.2602, 0.4327);
  check(test::load_wine("white"), 5, 0.2663, 0.4585);
}

}  // namespace tree_reference_test
