#include "regress/tree/random_forest_regressor.hpp"

#include "support/contract.hpp"

namespace random_forest_regressor_test {

using namespace regress;
using test::make_vector;
using test::WithinAbs;
using test::WithinRel;

TEST_CASE("RandomForestRegressor keeps the estimator contract") {
  test::check_contract(RandomForestRegressor({.n_estimators = 7, .max_features = 0.5}),
                       {.weights_repeat_rows = false, .ignores_row_order = false, .threaded_rows = 1000});
  test::check_contract(RandomForestRegressor({.n_estimators = 3, .bootstrap = false}),
                       {.threaded_rows = 300});
}

TEST_CASE("a forest has the same bits on 1 thread and on 4, and other bits for another seed") {
  const test::Problem problem = test::make_linear_problem(1, 500, 5);
  const auto results = [&](int threads, std::uint32_t seed) {
    return test::run_with_threads(threads, [&] {
      const auto forest = RandomForestRegressor({.n_estimators = 30, .oob_score = true, .random_state = seed})
                              .fit(problem.X, problem.y);
      Vec all(1006);
      all << forest.predict(problem.X), forest.oob_prediction(), forest.feature_importances(),
          forest.oob_score();
      return all;
    });
  };
  CHECK(test::have_same_bits(results(1, 7), results(4, 7)));
  CHECK_FALSE(test::have_same_bits(results(1, 7), results(1, 8)));
}

TEST_CASE("a forest predicts the mean of its trees, which take its limits") {
  const auto [X, y] = test::make_linear_problem(2, 300, 3);
  const auto forest = RandomForestRegressor({.n_estimators = 9, .max_depth = 4}).fit(X, y);
  REQUIRE(forest.estimators().size() == 9);
  Vec sum = Vec::Zero(300);
  for (const auto& tree : forest.estimators()) {
    sum += tree.predict(X);
    CHECK(tree.get_depth() == 4);
    CHECK(tree.options().max_depth == 4);
  }
  CHECK(test::relative_error(forest.predict(X), sum / 9) < 1e-15);
  CHECK(forest.predict_one(X.row(5)) == forest.predict(X)[5]);
}

TEST_CASE("out-of-bag predictions come from the trees that did not draw the row") {
  // Targets are distinct and trees are fully grown, so a tree returns a row's target only if it drew the row.
  const auto [X, y] = test::make_linear_problem(3, 200, 3);
  const auto forest = RandomForestRegressor({.n_estimators = 4, .oob_score = true}).fit(X, y);
  const Vec actual = forest.oob_prediction();
  Indices scored;
  for (Index i = 0; i < 200; ++i) {
    double sum = 0;
    double count = 0;
    for (const auto& tree : forest.estimators()) {
      if (const double value = tree.predict_one(X.row(i)); value != y[i]) {
        sum += value;
        ++count;
      }
    }
    REQUIRE(detail::is_nan(actual[i]) == (count == 0));
    if (count == 0) continue;
    CHECK_THAT(actual[i], WithinRel(sum / count, 1e-14));
    scored.push_back(i);
  }
  REQUIRE(scored.size() < 200);
  const Vec truth = y(scored);
  const double unexplained =
      (truth - actual(scored)).squaredNorm() / (truth.array() - truth.mean()).square().sum();
  CHECK_THAT(forest.oob_score(), WithinRel(1 - unexplained, 1e-12));
}

TEST_CASE("a forest ignores rows of weight 0") {
  auto [X, y] = test::make_linear_problem(4, 100, 3);
  const Vec expected =
      RandomForestRegressor({.n_estimators = 5}).fit(X.bottomRows(99), y.tail(99)).predict(X);
  Vec weights = Vec::Ones(100);
  weights[0] = 0;
  y[0] = -999999999;
  CHECK(test::have_same_bits(RandomForestRegressor({.n_estimators = 5}).fit(X, y, weights).predict(X),
                             expected));
}

TEST_CASE("max_samples sets the draws of each tree") {
  const auto [X, y] = test::make_linear_problem(5, 1000, 2);
  const auto mean_leaves = [&](std::optional<Amount> draws) {
    double leaves = 0;
    for (const auto& tree :
         RandomForestRegressor({.n_estimators = 10, .max_samples = draws}).fit(X, y).estimators()) {
      leaves += static_cast<double>(tree.get_n_leaves());
    }
    return leaves / 10;
  };
  // m draws from n rows hit n (1 - exp(-m / n)) of them on average.
  CHECK_THAT(mean_leaves({}), WithinAbs(632, 10));
  CHECK_THAT(mean_leaves(0.5), WithinAbs(393, 10));
  CHECK(mean_leaves(1) == 1);
}

TEST_CASE("a forest shares importance evenly between copies of a column") {
  auto [X, y] = test::make_linear_problem(6, 100, 5);
  y = X.col(1) = X.col(0);
  const Vec importances = RandomForestRegressor({.n_estimators = 200}).fit(X, y).feature_importances();
  CHECK_THAT(importances.sum(), WithinRel(1.0, 1e-14));
  CHECK_THAT(importances[0], WithinAbs(0.5, 0.07));
  CHECK_THAT(importances[1], WithinAbs(0.5, 0.07));
}

TEST_CASE("a forest averages targets near the largest double") {
  const Vec y = Vec::Constant(3, 1.5e308);
  CHECK_THAT(RandomForestRegressor<>{}.fit({1, 2, 3}, y).predict_one({2}), WithinRel(1.5e308, 1e-14));
}

TEST_CASE("a forest reports each tree, and can be cancelled") {
  const auto [X, y] = test::make_linear_problem(7, 100, 3);
  Indices steps;
  RandomForestRegressor<float> forest({.n_estimators = 4, .progress = [&](const Progress& progress) {
                                         steps.push_back(progress.done);
                                         return steps.size() < 6;
                                       }});
  const Eigen::VectorXf before = forest.fit(X, y).predict(X);
  CHECK(steps == Indices{1, 2, 3, 4});
  CHECK_ERROR(forest.fit(X, -y), Cancelled, "after 2 of 4");
  CHECK(forest.predict(X) == before);
}

TEST_CASE("a forest refuses options that break a rule") {
  const auto fit = [](const RandomForestRegressorOptions& options) {
    return RandomForestRegressor(options).fit({1, 2, 3}, {1, 2, 3});
  };
  CHECK_ERROR(fit({.n_estimators = 0}), InvalidArgument, "RandomForestRegressor::fit: n_estimators is 0");
  CHECK_ERROR(fit({.n_estimators = 2'000'000'000}), InvalidArgument, "between 1 and 1048576");
  CHECK_ERROR(fit({.max_depth = 0}), InvalidArgument, "RandomForestRegressor::fit: max_depth is 0");
  CHECK_ERROR(fit({.bootstrap = false, .oob_score = true}), InvalidArgument, "oob_score is set but needs");
  CHECK_ERROR(fit({.bootstrap = false, .max_samples = 2}), InvalidArgument, "max_samples is set but needs");
  CHECK_ERROR(fit({.max_samples = 1.5}), InvalidArgument, "max_samples is 1.5");
  CHECK_ERROR(fit({.max_samples = 2'000'000'000}), InvalidArgument, "at most 1073741824");
  CHECK_ERROR(fit({}).oob_score(), NotFitted, "set oob_score");
  CHECK_ERROR(RandomForestRegressor({.oob_score = true}).fit(make_vector({1}), make_vector({1})),
              InvalidArgument, "did not draw");
}

}  // namespace random_forest_regressor_test
