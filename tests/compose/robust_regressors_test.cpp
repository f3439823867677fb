#include "regress/compose/multi_output_regressor.hpp"
#include "regress/compose/pipeline.hpp"
#include "regress/linear/huber_regressor.hpp"
#include "regress/linear/quantile_regressor.hpp"
#include "regress/preprocessing/one_hot_encoder.hpp"
#include "support/catch.hpp"
#include "support/compare.hpp"
#include "support/robust_data.hpp"

namespace robust_regressors_test {

using namespace test;
using namespace regress;

TEST_CASE("the robust regressors fit one-hot codes as they fit the dense columns") {
  Random random(1);
  const Table table{{"a", draw_integers(random, 40, 400)}, {"b", draw_integers(random, 3, 400)}};
  const Vec y = table.vector("b") + make_heavy_tailed_problem(1, 400, 1).y;
  const Mat X = OneHotEncoder{}.fit_transform(table);
  CHECK(relative_error(make_pipeline(OneHotEncoder{}, HuberRegressor{}).fit(table, y).predict(table),
                       HuberRegressor{}.fit(X, y).predict(X)) < 1e-8);
  const QuantileRegressor model({.quantile = 0.437, .alpha = 0});
  CHECK(relative_error(make_pipeline(OneHotEncoder{}, model).fit(table, y).predict(table),
                       auto(model).fit(X, y).predict(X)) < 1e-12);
}

TEST_CASE("MultiOutputRegressor fits a robust regressor to each target") {
  const Problem problem = make_heavy_tailed_problem(2, 50, 2);
  const Mat Y = (Mat(50, 2) << -problem.y, problem.y).finished();
  const Mat predicted = MultiOutputRegressor(HuberRegressor{}).fit(problem.X, Y).predict(problem.X);
  CHECK(relative_error(predicted.col(1), HuberRegressor{}.fit(problem.X, problem.y).predict(problem.X)) <
        1e-14);
  CHECK(relative_error(predicted.col(0), -predicted.col(1)) < 1e-9);
}

}  // namespace robust_regressors_test
