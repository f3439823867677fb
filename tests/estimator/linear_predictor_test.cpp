#include "regress/estimator/linear_predictor.hpp"

#include <limits>

#include "estimator/log_link_model.hpp"
#include "regress/compose/multi_output_regressor.hpp"
#include "regress/linear/sgd_regressor.hpp"
#include "support/catch.hpp"
#include "support/compare.hpp"
#include "support/random_data.hpp"

namespace linear_predictor_test {

using namespace regress;
using test::relative_error;
using test_models::LogLinkModel;

static_assert(detail::FitsEachTarget<Ridge<>> && detail::PredictsLinearly<Ridge<>>);
static_assert(detail::FitsEachTarget<LogLinkModel> && !detail::PredictsLinearly<LogLinkModel>);
static_assert(!detail::FitsEachTarget<SGDRegressor<>> && detail::PredictsLinearly<SGDRegressor<>>);

TEST_CASE("MultiOutputRegressor applies the link function of its estimator") {
  const Mat Y{{3, 1}, {6, 10}, {12, 100}};
  const auto model = MultiOutputRegressor(LogLinkModel({.alpha = 0})).fit({0, 1, 2}, Y);
  CHECK(relative_error(model.predict({3, 4}), Mat{{24, 1e3}, {48, 1e4}}) < 1e-13);
  CHECK(relative_error(model.predict_one({3}), test::make_vector({24, 1e3})) < 1e-13);
}

TEST_CASE("predict_one rejects an infinite value that the link function maps to a finite prediction") {
  const auto model = LogLinkModel({.alpha = 0}).fit({0, 1, 2}, {3, 6, 12});
  CHECK_ERROR(model.predict_one({-std::numeric_limits<double>::infinity()}), InvalidArgument, "row(0) is");
}

}  // namespace linear_predictor_test
