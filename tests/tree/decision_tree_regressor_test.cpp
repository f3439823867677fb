#include "regress/tree/decision_tree_regressor.hpp"

#include <cmath>

#include "support/contract.hpp"

namespace decision_tree_regressor_test {

using namespace regress;
using test::make_vector;

bool fits_exactly(const Mat& X, const Vec& y, const DecisionTreeRegressorOptions& options = {}) {
  return test::have_same_bits(DecisionTreeRegressor(options).fit(X, y).predict(X), y);
}

TEST_CASE("DecisionTreeRegressor keeps the estimator contract") {
  test::check_contract(DecisionTreeRegressor{}, {.threaded_rows = 6000});
  test::check_contract(DecisionTreeRegressor({.max_features = 2, .max_leaf_nodes = 9}),
                       {.threaded_rows = 100});
}

TEST_CASE("a tree describes its splits") {
  const std::vector<std::vector<double>> X{{1, 7}, {2, 7}, {3, 7}, {4, 7}};
  const auto model = DecisionTreeRegressor<float>{}.fit(X, {0, 0, 10, 12});
  const TreeNodes& nodes = model.tree();
  REQUIRE(nodes.size() == 5);
  CHECK((nodes[0].feature == 0 && nodes[0].value == 2.5 && nodes[0].left == 1));
  CHECK((nodes[1].is_leaf() && nodes[1].value == 0));
  CHECK(model.get_depth() == 2);
  CHECK(model.get_n_leaves() == 3);
  CHECK(model.apply(X) == Indices{1, 1, 3, 4});
  CHECK(model.feature_importances() == Eigen::Vector2f(1, 0));
  CHECK(model.predict_one({2.5, 0}) == 0);
}

TEST_CASE("a tree tells apart values of any size and offset") {
  const Vec x = make_vector({0, 1, 2, 3});
  const Vec y = make_vector({0, 0, 1, 1});
  CHECK(fits_exactly(x.array() + 1.7e9, y));
  CHECK(fits_exactly((x.array() + 1) * 1e-9, y));
  CHECK(fits_exactly(x, y.array() + 1e9, {.max_depth = 1}));
  for (const double scale : {1e-9, 1e-160, 1e-300, 1e160, 1e307}) {
    CAPTURE(scale);
    CHECK(fits_exactly(x * scale, y, {.max_depth = 1}));
    CHECK(fits_exactly(x, y * scale, {.max_depth = 1}));
    CHECK(DecisionTreeRegressor{}.fit(x, y * scale).feature_importances()[0] == 1);
  }
  const double next = std::nextafter(1.0, 2.0);
  CHECK(fits_exactly(make_vector({1, next, std::nextafter(next, 2.0)}), make_vector({1, next, 1})));
  CHECK(fits_exactly(make_vector({-1.7e308, 1.6e308, 1.7e308}), make_vector({1.7e308, -1.7e308, 0})));
  CHECK(fits_exactly(make_vector({0, 1, 2, 3, 4}), make_vector({1e200, 1e-200, 1e-200, 2e-200, 2e-200}),
                     {.max_depth = 2}));
}

TEST_CASE("a tree takes weights of any size") {
  const auto [X, y] = test::make_linear_problem(1, 50, 3);
  DecisionTreeRegressor model({.max_depth = 3});
  const Vec expected = model.fit(X, y).predict(X);
  for (const double weight : {1e-300, 1e300}) {
    CHECK(test::relative_error(model.fit(X, y, Vec::Constant(50, weight)).predict(X), expected) < 1e-14);
  }
  const Vec decaying = Vec::LinSpaced(50, 0, -600).array().exp();
  CHECK(test::have_same_bits(DecisionTreeRegressor{}.fit(X, y, decaying).predict(X), y));
}

TEST_CASE("a tree makes a split that only pays further down") {
  Mat X(4, 2);
  X << 0, 0, 0, 1, 1, 0, 1, 1;
  CHECK(fits_exactly(X, make_vector({0, 1, 1, 0})));
}

TEST_CASE("a tree is one leaf where nothing can be split") {
  const auto same_rows = DecisionTreeRegressor{}.fit({5, 5, 5}, {1, 2, 7}, make_vector({1, 2, 1}));
  CHECK(same_rows.get_depth() == 0);
  CHECK(same_rows.predict({0, 9}) == make_vector({3, 3}));
  CHECK(same_rows.feature_importances()[0] == 0);
  CHECK(DecisionTreeRegressor{}.fit({1, 2, 3}, {0.1, 0.1, 0.1}).get_n_leaves() == 1);
}

TEST_CASE("a tree can be as deep as it has rows") {
  constexpr Index rows = 3000;
  Vec y(rows);
  for (Index i = 0; i < rows; ++i) y[i] = static_cast<double>(i % 2);
  const Vec x = Vec::LinSpaced(rows, 1, rows);
  const auto model = DecisionTreeRegressor{}.fit(x, y);
  CHECK(model.get_depth() == rows - 1);
  CHECK(model.predict(x) == y);
}

TEST_CASE("a node looks past max_features while columns are constant") {
  const auto [x, y] = test::make_linear_problem(2, 40, 1);
  for (const Index columns : {5, 80}) {
    Mat X = Mat::Ones(40, columns);
    X.col(3) = x;
    const auto model = DecisionTreeRegressor({.max_depth = 3, .max_features = 1}).fit(X, y);
    CHECK(test::relative_error(model.predict(X),
                               DecisionTreeRegressor({.max_depth = 3}).fit(x, y).predict(x)) < 1e-14);
  }
}

TEST_CASE("max_features is a count, a fraction or a rule") {
  const auto [X, y] = test::make_linear_problem(3, 60, 30);
  const auto importances = [&](Amount amount) {
    return DecisionTreeRegressor({.max_features = amount}).fit(X, y).feature_importances();
  };
  CHECK(importances(MaxFeatures::sqrt) == importances(5));
  CHECK(importances(MaxFeatures::log2) == importances(4));
  CHECK(importances(0.25) == importances(7));
  CHECK(importances(0.001) == importances(1));
  CHECK(importances(1.0) == importances(99));
  CHECK(importances(1.0) != importances(1));
}

TEST_CASE("a tree refuses options that break a rule") {
  const auto fit = [](const DecisionTreeRegressorOptions& options) {
    return DecisionTreeRegressor(options).fit({1, 2}, {1, 2});
  };
  CHECK_ERROR(fit({.max_depth = -1}), InvalidArgument, "DecisionTreeRegressor::fit: max_depth is -1");
  CHECK_ERROR(fit({.min_samples_split = 1}), InvalidArgument,
              "min_samples_split is 1 but must be at least 2");
  CHECK_ERROR(fit({.min_samples_leaf = 0}), InvalidArgument, "min_samples_leaf is 0");
  CHECK_ERROR(fit({.min_weight_fraction_leaf = 0.6}), InvalidArgument, "min_weight_fraction_leaf is 0.6");
  CHECK_ERROR(fit({.max_features = 2.5}), InvalidArgument, "max_features is 2.5");
  CHECK_ERROR(fit({.max_leaf_nodes = 1}), InvalidArgument, "max_leaf_nodes is 1");
  CHECK_ERROR(fit({.min_impurity_decrease = -1}), InvalidArgument, "min_impurity_decrease is -1");
  CHECK_ERROR(fit({.ccp_alpha = -1}), InvalidArgument, "ccp_alpha is -1");
}

TEST_CASE("nodes from outside are checked") {
  const auto check = [](const TreeNodes& nodes) { detail::require_tree({"load"}, nodes, 2); };
  const auto [X, y] = test::make_linear_problem(4, 50, 2);
  CHECK_NOTHROW(check(DecisionTreeRegressor({.ccp_alpha = 0.01}).fit(X, y).tree()));
  CHECK_ERROR(check({}), InvalidArgument, "no nodes");
  CHECK_ERROR(check({{0, 2, 1}, {}, {}}), InvalidArgument, "column 2");
  for (const int left : {-1, 0, 2}) CHECK_ERROR(check({{0, 0, left}, {}, {}}), InvalidArgument, "left child");
  CHECK_ERROR(check({{}, {}}), InvalidArgument, "node 1 has 0 parents");
  CHECK_ERROR(check({{0, -1, 5}}), InvalidArgument, "is a leaf but");
  CHECK_ERROR(check({{0, 0, 1}, {0, 0, 2}, {}, {}}), InvalidArgument, "node 2 has 2 parents");
  CHECK_ERROR(check({{std::numeric_limits<double>::infinity()}}), InvalidArgument, "infinite");
}

}  // namespace decision_tree_regressor_test
