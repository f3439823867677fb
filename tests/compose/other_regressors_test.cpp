#include "regress/compose/multi_output_regressor.hpp"
#include "regress/compose/pipeline.hpp"
#include "regress/linear/sgd_regressor.hpp"
#include "regress/model_selection/cross_val.hpp"
#include "regress/neural/mlp_regressor.hpp"
#include "regress/preprocessing/standard_scaler.hpp"
#include "regress/svm/svr.hpp"
#include "support/catch.hpp"
#include "support/compare.hpp"
#include "support/random_data.hpp"

namespace other_regressors_test {

using namespace regress;

TEMPLATE_TEST_CASE("an iterative regressor gives the same predictions inside a composite as alone", "", SVR<>,
                   MLPRegressor<>, SGDRegressor<>) {
  const auto [X, y] = test::make_linear_problem(1, 60, 3);
  const Mat raw = 100 * X.array() + 50;
  const Mat scaled = StandardScaler{}.fit_transform(raw);
  const Vec expected = TestType{}.fit(scaled, y).predict(scaled);
  CHECK(test::relative_error(make_pipeline(StandardScaler{}, TestType{}).fit(raw, y).predict(raw), expected) <
        1e-7);

  Mat Y(60, 2);
  Y << -y, y;
  CHECK(test::relative_error(MultiOutputRegressor(TestType{}).fit(scaled, Y).predict(scaled).col(1),
                             expected) < 1e-7);

  const double first_fold = TestType{}.fit(X.bottomRows(48), y.tail(48)).score(X.topRows(12), y.head(12));
  CHECK_THAT(cross_val_score(TestType{}, X, y)[0], test::WithinAbs(first_fold, 1e-7));
}

}  // namespace other_regressors_test
