#include "regress/neighbors/k_neighbors_regressor.hpp"

#include <algorithm>

#include "support/contract.hpp"
#include "support/widths.hpp"

namespace k_neighbors_regressor_test {

using namespace regress;
using test::make_vector;
using test::WithinRel;

constexpr auto algorithms = {NeighborAlgorithm::automatic, NeighborAlgorithm::kd_tree,
                             NeighborAlgorithm::brute};

/// The `count` nearest rows of `X` to each query, by sorting all of them.
Matrix<Index> sort_all(const Mat& X, const Mat& queries, Index count, double p = 2) {
  Matrix<Index> nearest(queries.rows(), count);
  for (Index i = 0; i < queries.rows(); ++i) {
    std::vector<std::pair<double, Index>> rows;
    for (Index k = 0; k < X.rows(); ++k) {
      const Vec difference = X.row(k) - queries.row(i);
      rows.emplace_back(p == 1 ? difference.lpNorm<1>() : difference.squaredNorm(), k);
    }
    std::sort(rows.begin(), rows.end());
    for (Index k = 0; k < count; ++k) nearest(i, k) = rows.data()[k].second;
  }
  return nearest;
}

TEST_CASE("KNeighborsRegressor keeps the estimator contract") {
  test::check_contract(KNeighborsRegressor{}, {.fits_one_row = false, .threaded_rows = 1000});
  test::check_contract(KNeighborsRegressor({.weights = NeighborWeights::distance, .leaf_size = 4, .p = 1}),
                       {.fits_one_row = false, .threaded_rows = 400});
}

TEST_CASE("neighbors vote equally, or by inverse distance") {
  const Vec x = make_vector({0, 1, 1, 5});
  const Vec y = make_vector({10, 20, 40, 80});
  CHECK(KNeighborsRegressor({.n_neighbors = 2}).fit(x, y).predict({0, 1, 4}) == make_vector({15, 30, 50}));
  const auto model =
      KNeighborsRegressor<float>({.n_neighbors = 3, .weights = NeighborWeights::distance}).fit(x, y);
  CHECK(model.predict({0, 1, -1, 4}) == Eigen::Vector4f(10, 30, 20, 60));
  const auto [distances, indices] = model.kneighbors({4}, 2);
  CHECK(distances == Eigen::RowVector2f(1, 3));
  CHECK((indices(0, 0) == 3 && indices(0, 1) == 1));
  CHECK(model.n_samples_fit() == 4);
}

TEST_CASE("every search finds the rows that a full sort finds, with ties in row order") {
  test::Random random(1);
  for (int trial = 0; trial < 60; ++trial) {
    const Index rows = 1 + random.draw_index(300);
    const Index cols = 1 + random.draw_index(trial % 2 == 0 ? 4 : 25);
    const Index count = 1 + random.draw_index(std::min<Index>(rows, 20));
    const double p = trial % 5 < 2 ? 1 : 2;
    Mat all = test::draw_gaussian(random, rows + 35, cols);
    if (trial % 3 == 0) all = all.array().round();
    const Mat X = all.topRows(rows);
    const Mat queries = all.bottomRows(36);
    const Matrix<Index> expected = sort_all(X, queries, count, p);
    for (const NeighborAlgorithm algorithm : algorithms) {
      CAPTURE(trial, algorithm);
      KNeighborsRegressor model(
          {.n_neighbors = count, .algorithm = algorithm, .leaf_size = 1 + trial % 7, .p = p});
      CHECK(model.fit(X, Vec::Zero(rows)).kneighbors(queries).indices == expected);
    }
  }
}

TEST_CASE("the search is exact in tight clusters far from each other and from zero") {
  test::Random random(2);
  Mat all = test::draw_gaussian(random, 340, 12).array() + 1.7e9;
  for (Index i = 0; i < all.rows(); ++i) all.row(i).array() += 1e8 * static_cast<double>(i % 3);
  const Mat X = all.topRows(300);
  const Mat queries = all.bottomRows(40);
  const Matrix<Index> expected = sort_all(X, queries, 5);
  test::for_each_width([&] {
    for (const NeighborAlgorithm algorithm : algorithms) {
      CHECK(
          KNeighborsRegressor({.algorithm = algorithm}).fit(X, Vec::Zero(300)).kneighbors(queries).indices ==
          expected);
    }
  });
}

TEST_CASE("the screen loses no neighbor to outliers, near ties or tiny differences") {
  test::Random random(5);
  const double p = GENERATE(1.0, 2.0);
  for (const double outlier : {1.0, 1e6, 1e25, 1e120}) {
    Mat all = test::draw_gaussian(random, 330, 5).array().round() +
              1e-7 * test::draw_gaussian(random, 330, 5).array();
    for (const Index i : {7, 8, 9, 320}) all.row(i) *= outlier;
    const Mat X = all.topRows(300);
    const auto model =
        KNeighborsRegressor({.algorithm = NeighborAlgorithm::brute, .p = p}).fit(X, Vec::Zero(300));
    CHECK(model.kneighbors(all.bottomRows(30)).indices == sort_all(X, all.bottomRows(30), 5, p));
  }
}

TEST_CASE("neighbors do not depend on the unit of X or of y") {
  const auto [X, y] = test::make_linear_problem(3, 140, 3);
  for (const NeighborAlgorithm algorithm : algorithms) {
    KNeighborsRegressor model({.weights = NeighborWeights::distance, .algorithm = algorithm});
    const Vec expected = model.fit(X.topRows(100), y.head(100)).predict(X.bottomRows(40));
    CHECK(model.predict(Mat::Constant(1, 3, 1e308))[0] == model.predict_one({1e308, 1e308, 1e308}));
    for (const double scale : {1e-300, 1e-160, 1e160, 1e307}) {
      const Mat scaled = X * scale;
      const Vec actual =
          model.fit(scaled.topRows(100), Vec(y.head(100) * scale)).predict(scaled.bottomRows(40));
      CHECK(test::relative_error(actual / scale, expected) < 1e-14);
    }
  }
}

TEST_CASE("predict_one takes any number of neighbors without allocating") {
  const auto [X, y] = test::make_linear_problem(4, 1500, 2);
  const auto model = KNeighborsRegressor({.n_neighbors = 1300}).fit(X, y);
  test::check_predict_one(model, Mat(X.topRows(4)), {.tolerance = 1e-15});
}

TEST_CASE("predict_one takes a row of any length") {
  test::Random random(6);
  const Mat X = test::draw_gaussian(random, 12, 2100);
  const Vec row = test::draw_gaussian(random, 2100);
  const auto model = KNeighborsRegressor({.weights = NeighborWeights::distance}).fit(X, X.col(0));
  CHECK_THAT(model.predict_one(row), WithinRel(model.predict(row.transpose())[0], 1e-13));
}

TEST_CASE("light rows are gathered until they weigh n_neighbors") {
  const Vec x = Vec::LinSpaced(100, 0, 99);
  Vec weights = Vec::Ones(100);
  weights.head(40).setConstant(1.0 / 32);
  const auto model = KNeighborsRegressor({.n_neighbors = 2}).fit(x, x, weights);
  const double expected = (780.0 / 32 + 0.75 * 40) / 2;
  CHECK_THAT(model.predict({-1})[0], WithinRel(expected, 1e-15));
  CHECK_THAT(model.predict_one({-1}), WithinRel(expected, 1e-15));
}

TEST_CASE("KNeighborsRegressor refuses options that break a rule") {
  const Vec x = make_vector({1, 2, 3});
  const auto fit = [&](const KNeighborsRegressorOptions& options) {
    return KNeighborsRegressor(options).fit(x, x);
  };
  CHECK_ERROR(fit({.n_neighbors = 0}), InvalidArgument, "KNeighborsRegressor::fit: n_neighbors is 0");
  CHECK_ERROR(fit({}), InvalidArgument, "n_neighbors is 5 but must be at most the number of rows, 3");
  CHECK_ERROR(fit({.leaf_size = 0}), InvalidArgument, "leaf_size is 0");
  CHECK_ERROR(fit({.p = 3}), InvalidArgument, "p is 3 but must be 1 or 2");
  CHECK_ERROR(fit({.n_neighbors = 1}).kneighbors(x, 4), InvalidArgument, "kneighbors: n_neighbors is 4");
  CHECK_ERROR(KNeighborsRegressor({.n_neighbors = 2}).fit(x, x, Vec(x / 8)), InvalidArgument,
              "sample_weight, 0.75");
}

}  // namespace k_neighbors_regressor_test
