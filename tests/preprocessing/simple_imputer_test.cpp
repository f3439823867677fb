#include "regress/preprocessing/simple_imputer.hpp"

#include "support/contract.hpp"

namespace simple_imputer_test {

using namespace regress;
using test::make_vector;

constexpr double missing = std::numeric_limits<double>::quiet_NaN();

TEST_CASE("SimpleImputer replaces missing values by a statistic with frequency weights") {
  const auto [strategy, plain, weighted] = GENERATE(table<ImputeStrategy, double, double>({
      {ImputeStrategy::mean, 4, 5},
      {ImputeStrategy::median, 3, 4},
      {ImputeStrategy::most_frequent, 1, 4},
      {ImputeStrategy::constant, -7, -7},
  }));
  const Vec x = make_vector({9, missing, 1, 4, 2});
  SimpleImputer imputer({.strategy = strategy, .fill_value = -7});
  CHECK(imputer.fit_transform(x) == make_vector({9, plain, 1, 4, 2}));
  CHECK(imputer.fit(x, SampleWeight({2, 5, 0, 5, 1})).statistics()[0] == weighted);
}

TEST_CASE("SimpleImputer drops or keeps an empty column, and adds indicator columns") {
  const Mat X{{missing, 1, 5}, {missing, missing, 6}, {missing, 3, 7}};
  auto imputer = SimpleImputer({.add_indicator = true}).fit(X);
  CHECK(imputer.transform(X) == Mat{{1, 5, 1, 0}, {2, 6, 1, 1}, {3, 7, 1, 0}});
  CHECK(imputer.get_feature_names_out() == Names{"x1", "x2", "missingindicator_x0", "missingindicator_x1"});
  CHECK(detail::is_nan(imputer.statistics()[0]));
  CHECK(SimpleImputer({.keep_empty_features = true}).fit_transform(X).row(1) == Mat{{0, 2, 6}});
}

TEST_CASE("the mean of SimpleImputer is exact on a constant column and does not overflow") {
  CHECK(SimpleImputer{}.fit(Vec::Constant(100'001, 0.1)).statistics()[0] == 0.1);
  CHECK_THAT(SimpleImputer{}.fit(make_vector({1.5e308, 1.5e308, -1.5e308})).statistics()[0],
             test::WithinRel(5e307, 1e-15));
}

TEST_CASE("SimpleImputer satisfies the estimator contract") {
  // With another marker, NaN is invalid input, as the contract expects.
  test::check_contract(SimpleImputer({.missing_values = -999}), {.ignores_shifts = false});
  CHECK(SimpleImputer<float>({.missing_values = -1}).fit_transform(make_vector({-1, 2, 4})) ==
        Eigen::Vector3f(3, 2, 4));
  CHECK_ERROR(SimpleImputer({.fill_value = missing}).fit(make_vector({1})), InvalidArgument,
              "fill_value is NaN");
  CHECK_ERROR(SimpleImputer{}.fit(make_vector({missing, std::numeric_limits<double>::infinity()})),
              InvalidArgument, "X(1, 0) is infinite");
}

}  // namespace simple_imputer_test
