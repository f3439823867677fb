#include "regress/compose/transformed_target_regressor.hpp"

#include "regress/compose/multi_output_regressor.hpp"
#include "regress/linear/ridge.hpp"
#include "support/contract.hpp"

namespace transformed_target_regressor_test {

using namespace regress;
using test::make_vector;
using test::relative_error;

auto make_unpenalized_model(TargetTransform transform) {
  return TransformedTargetRegressor(Ridge({.alpha = 0}), transform);
}

TEST_CASE("TransformedTargetRegressor satisfies the estimator contract") {
  test::check_contract(TransformedTargetRegressor(Ridge{}, TargetTransform::standardize));
}

TEST_CASE("TargetTransform::log fits exponential growth exactly") {
  const auto doubling = make_unpenalized_model(TargetTransform::log).fit({0, 1, 2}, {3, 6, 12});
  CHECK(relative_error(doubling.regressor().coef(), make_vector({std::log(2.0)})) < 1e-14);
  CHECK(relative_error(doubling.predict({3, 4}), make_vector({24, 48})) < 1e-14);
  CHECK_THAT(doubling.score({3, 4}, {24, 50}), test::WithinRel(1 - 4.0 / 338, 1e-13));
  CHECK_ERROR(doubling.predict({1e6}), InvalidArgument, "overflows");
  CHECK_THAT(make_unpenalized_model(TargetTransform::log1p).fit({0, 1, 2}, {0, 1, 3}).predict_one({3}),
             test::WithinRel(7.0, 1e-14));
}

TEST_CASE("A target outside the transform's domain is an error with its index, unless its weight is 0") {
  auto model = make_unpenalized_model(TargetTransform::log);
  CHECK_ERROR(model.fit({0, 1, 2}, {3, 0, 12}), InvalidArgument, "y(1) is 0 but must be greater than 0");
  CHECK_ERROR(make_unpenalized_model(TargetTransform::log1p).fit({0, 1}, {0, -1}), InvalidArgument,
              "greater than -1");
  CHECK_THAT(model.fit({0, 1, 2}, {3, 0, 12}, {1, 0, 1}).predict_one({1}), test::WithinRel(6.0, 1e-14));
}

TEST_CASE("Several targets are standardized independently") {
  const Mat Y{{10, 0}, {20, -1}, {30, -2}};
  const auto model =
      TransformedTargetRegressor(MultiOutputRegressor(Ridge({.alpha = 0})), TargetTransform::standardize)
          .fit({1, 2, 3}, Y);
  CHECK(relative_error(model.regressor().predict_one({3}), std::sqrt(1.5) * make_vector({1, -1})) < 1e-14);
  CHECK(relative_error(model.predict({1, 2, 3}), Y) < 1e-14);
  CHECK(relative_error(model.predict_one({4}), make_vector({40, -3})) < 1e-14);
}

}  // namespace transformed_target_regressor_test
