#include <regress/neighbors/k_neighbors_regressor.hpp>
#include <regress/tree/random_forest_regressor.hpp>

#include "harness/case.hpp"

namespace {

using bench::Case;
using bench::Mat;

Mat forest_fit(Case& problem) {
  const auto model = problem.time([&] { return problem.fit(regress::RandomForestRegressor{}); });
  return model.predict(problem.matrix("X_test"));
}

Mat forest_predict(Case& problem) {
  const auto model = problem.fit(regress::RandomForestRegressor{});
  const auto queries = problem.input("X_test");
  return problem.time([&] { return queries.visit([&](const auto& X) { return model.predict(X); }); });
}

Mat neighbors(Case& problem) {
  const auto queries = problem.input("X_test");
  return problem.time([&] {
    const auto model = problem.fit(regress::KNeighborsRegressor{});
    return queries.visit([&](const auto& X) { return model.predict(X); });
  });
}

}  // namespace

int main(int argc, char** argv) {
  return bench::run(
      argc, argv, {{"forest_fit", forest_fit}, {"forest_predict", forest_predict}, {"neighbors", neighbors}});
}
