#include "regress/preprocessing/standard_scaler.hpp"

#include "support/contract.hpp"

namespace standard_scaler_test {

using namespace regress;
using test::make_vector;
using test::relative_error;
using test::WithinRel;

TEST_CASE("StandardScaler satisfies the estimator contract") { test::check_contract(StandardScaler{}); }

TEST_CASE("StandardScaler subtracts the mean and divides by the standard deviation") {
  const Mat X{{1, 10}, {3, 10}, {5, 40}};
  const StandardScaler scaler = StandardScaler{}.fit(X);
  CHECK(scaler.mean() == make_vector({3, 20}));
  CHECK(relative_error(scaler.var(), make_vector({8.0 / 3, 200})) < 1e-15);
  CHECK(scaler.n_samples_seen() == 3);
  CHECK(relative_error(scaler.inverse_transform(scaler.transform(X)), X) < 1e-15);
  CHECK(scaler.get_feature_names_out() == Names{"x0", "x1"});
  CHECK(StandardScaler({.with_std = false}).fit_transform({1, 3}) == make_vector({-1, 1}));
  CHECK(StandardScaler({.with_mean = false}).fit_transform({2, 6}) == make_vector({1, 3}));
  CHECK(StandardScaler<float>{}.fit_transform({2, 6}) == Eigen::Vector2f(-1, 1));
}

TEST_CASE("A constant column becomes zeros") {
  const Vec x = Vec::Constant(GENERATE(3, 50'001), 0.1);
  StandardScaler scaler;
  CHECK(scaler.fit_transform(x).isZero(0));
  CHECK(scaler.scale()[0] == 1);
  CHECK(scaler.fit({-999999999, 0.1, 0.1, 0.1}, SampleWeight({0, 0.3, 0.7, 0.1})).var()[0] == 0);
  CHECK(scaler.fit({0.3, std::nextafter(0.3, 1.0)}).scale()[0] == 1);
}

TEST_CASE("StandardScaler is invariant to the magnitude of the values and of the weights") {
  const double magnitude = GENERATE(1e-300, 1e-160, 1e-20, 1e160, 1e200, 1e300);
  const Vec x = make_vector({1, 2, 3}).replicate(GENERATE(1, 3000), 1);
  const Vec expected = std::sqrt(1.5) * (x.array() - 2);
  CHECK(relative_error(StandardScaler{}.fit_transform(magnitude * x), expected) < 1e-13);
  for (const double weight : {1e-300, 1e300}) {
    CHECK(relative_error(
              StandardScaler{}.fit_transform(magnitude * x, SampleWeight(Vec::Constant(x.size(), weight))),
              expected) < 1e-13);
  }
}

TEST_CASE("A large offset does not reduce the accuracy of mean and var") {
  constexpr Index rows = 100'001;
  const StandardScaler scaler = StandardScaler{}.fit(Vec::LinSpaced(rows, 0, rows - 1).array() + 1e15);
  CHECK(scaler.mean()[0] == 1e15 + 50'000);
  CHECK_THAT(scaler.var()[0], WithinRel((1.0 * rows * rows - 1) / 12, 1e-14));
}

TEST_CASE("Rows of weight 0 do not affect the fit, but must be finite") {
  Vec x = make_vector({1, 3}).replicate(5000, 1);
  Vec weights = Vec::Ones(x.size());
  x.head(6000).setConstant(-1e200);
  weights.head(6000).setZero();
  const StandardScaler scaler = StandardScaler{}.fit(x, SampleWeight(weights));
  CHECK(scaler.mean()[0] == 2);
  CHECK(scaler.scale()[0] == 1);
  x[3] = std::numeric_limits<double>::quiet_NaN();
  CHECK_ERROR(StandardScaler{}.fit(x, SampleWeight(weights)), InvalidArgument, "X(3, 0) is NaN");
}

TEST_CASE("StandardScaler agrees with sums in long double") {
  test::Random random(GENERATE(1U, 2U, 3U));
  const Vec x = test::draw_gaussian(random, 7001).array().cube() + 1000;
  const Vec weights = (4 * test::draw_gaussian(random, 7001)).array().exp();
  const Vector<long double> w = weights.cast<long double>() / weights.cast<long double>().sum();
  const long double mean = w.dot(x.cast<long double>());
  const long double variance = (w.array() * (x.cast<long double>().array() - mean).square()).sum();
  const StandardScaler scaler = StandardScaler{}.fit(x, SampleWeight(weights));
  CHECK_THAT(scaler.mean()[0], WithinRel(static_cast<double>(mean), 1e-14));
  CHECK_THAT(scaler.var()[0], WithinRel(static_cast<double>(variance), 1e-13));
}

TEST_CASE("StandardScaler rejects a negative weight") {
  CHECK_ERROR(StandardScaler{}.fit({1, 2, 3}, SampleWeight({4, -5, 6})), InvalidArgument,
              "sample_weight(1) is -5");
}

}  // namespace standard_scaler_test
