#include "regress/neighbors/k_neighbors_regressor.hpp"
#include "support/catch.hpp"
#include "support/compare.hpp"
#include "support/held_out.hpp"

// The reference values are those of scikit-learn 1.9.
namespace neighbors_reference_test {

using namespace regress;

TEST_CASE("neighbors predict what scikit-learn's do") {
  const Table table = read_csv(test::get_fixture_path("trees.csv"));
  const Mat X = table.matrix({"a", "b", "c"});
  const auto error = [&](const char* column, const KNeighborsRegressorOptions& options) {
    const auto model = KNeighborsRegressor(options).fit(X.topRows(100), table.vector("y").head(100));
    return test::relative_error(model.predict(X), table.vector(column));
  };
  CHECK(error("uniform", {}) < 1e-12);
  CHECK(error("distance", {.n_neighbors = 7, .weights = NeighborWeights::distance}) < 1e-12);
  CHECK(error("manhattan", {.weights = NeighborWeights::distance, .p = 1}) < 1e-12);
}

TEST_CASE("neighbors score as scikit-learn's do on held-out rows", "[data]") {
  const auto check = [](const test::HeldOut& data, double uniform, double distance) {
    const Eigen::RowVectorXd mean = data.X_train.colwise().mean();
    const Vec inverse_spread = (data.X_train.rowwise() - mean).colwise().norm().cwiseInverse();
    const Mat train = data.X_train * inverse_spread.asDiagonal();
    const Mat rest = data.X_test * inverse_spread.asDiagonal();
    const auto score = [&](NeighborWeights weights) {
      return KNeighborsRegressor({.weights = weights}).fit(train, data.y_train).score(rest, data.y_test);
    };
    CHECK_THAT(score(NeighborWeights::uniform), test::WithinAbs(uniform, 1e-9));
    CHECK_THAT(score(NeighborWeights::distance), test::WithinAbs(distance, 1e-9));
  };
  check(test::load_california(), 0.7053614803, 0.7086001330);
  check(test::load_wine("red"), 0.1558375981, 0.2768494668);
  check(test::load_wine("white"), 0.3319826339, 0.4354663336);
}

}  // namespace neighbors_reference_test
