#include <cmath>
#include <cstdint>

#include "regress/compose/pipeline.hpp"
#include "regress/linear/lasso.hpp"
#include "regress/linear/linear_regression.hpp"
#include "regress/preprocessing/polynomial_features.hpp"
#include "regress/preprocessing/standard_scaler.hpp"
#include "support/catch.hpp"
#include "support/compare.hpp"
#include "support/random_data.hpp"

namespace redundant_columns_test {

using namespace regress;

TEST_CASE("a float column in a second unit does not raise the rank of a polynomial") {
  const Index degree = GENERATE(2, 3, 4);
  const Vector<float> celsius = Vector<float>::LinSpaced(200, 1000, 1010);
  Matrix<float> X(200, 2);
  X << celsius, 1.8F * celsius.array() + 32;
  const Vec y = (celsius.cast<double>().array() - 1005).pow(static_cast<double>(degree));
  const auto model = make_pipeline(PolynomialFeatures({.degree = degree}), LinearRegression{}).fit(X, y);
  CHECK(model.final_step().rank() == degree);
  CHECK(model.score(X, y) > 1 - 2e-4);

  auto lasso = make_pipeline(PolynomialFeatures({.degree = degree}), Lasso({.alpha = 1e-3}));
  const Vec expected = lasso.fit(Mat(X.cast<double>()), y).predict(X);
  CHECK(test::have_same_bits(lasso.fit(X, y).predict(X), expected));
}

TEST_CASE("redundant float columns change neither the rank nor the fit of a polynomial") {
  const auto seed = GENERATE(Catch::Generators::range<std::uint32_t>(0, 60));
  CAPTURE(seed);
  test::Random random(seed);
  const Index row_count = seed % 3 == 0 ? 24 : 120;
  const Index column_count = 1 + random.draw_index(3);
  const Index degree = 2 + random.draw_index(3);
  const Mat values = test::draw_gaussian(random, row_count, column_count);
  Matrix<float> independent(row_count, column_count);
  for (Index j = 0; j < column_count; ++j) {
    const double scale = std::pow(10, 4 * random.uniform() - 2);
    const double offset = std::pow(10, 2.5 * random.uniform());
    independent.col(j) = (scale * (values.col(j).array() + offset)).cast<float>();
  }
  Matrix<float> X(row_count, column_count + 2);
  X << independent.rowwise().sum(), independent, 2.54F * independent.col(0);
  const Vec y = values.col(0).array().pow(static_cast<double>(degree)).matrix() +
                test::draw_gaussian(random, row_count);
  const auto check = [&](auto model) {
    const double expected_score = model.fit(independent, y).score(independent, y);
    const Index expected_rank = model.final_step().rank();
    CHECK(model.fit(X, y).score(X, y) > expected_score - 2e-4);
    CHECK(model.final_step().rank() == expected_rank);
    CHECK(model.final_step().singular().allFinite());
  };
  check(make_pipeline(PolynomialFeatures({.degree = degree}), LinearRegression{}));
  check(make_pipeline(StandardScaler{}, PolynomialFeatures({.degree = degree}), LinearRegression{}));
}

}  // namespace redundant_columns_test
