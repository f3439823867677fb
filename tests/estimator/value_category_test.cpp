#include <concepts>
#include <utility>

#include "regress/compose/pipeline.hpp"
#include "regress/linear/ridge.hpp"
#include "regress/preprocessing/standard_scaler.hpp"
#include "support/catch.hpp"
#include "support/compare.hpp"
#include "support/random_data.hpp"

namespace value_category_test {

using namespace regress;

TEST_CASE("fit and the accessors return references for lvalues, and values for temporaries") {
  const Vec x = test::make_vector({0, 1, 2});
  Ridge model({.alpha = 0});
  CHECK(&model.fit(x, x) == &model);
  static_assert(std::same_as<decltype(Ridge{}.fit(x, x)), Ridge<>>);
  static_assert(std::same_as<decltype(model.coef()), const Vec&>);
  static_assert(std::same_as<decltype(Ridge{}.coef()), Vec>);
  static_assert(std::same_as<decltype(Ridge{}.options()), RidgeOptions>);
  static_assert(std::same_as<decltype(StandardScaler{}.fit(x).mean()), Vec>);

  auto pipeline = make_pipeline(StandardScaler{}, model);
  static_assert(std::same_as<decltype(pipeline.step<1>()), Ridge<>&>);
  static_assert(std::same_as<decltype(std::as_const(pipeline).step<Ridge<>>()), const Ridge<>&>);
  static_assert(std::same_as<decltype(std::move(pipeline).final_step()), Ridge<>>);

  const auto& coef = Ridge({.alpha = 0}).fit(x, 2 * x).coef();
  CHECK(test::relative_error(coef, test::make_vector({2})) < 1e-15);
}

struct DerivedRidge : Ridge<> {};
struct DerivedScaler : StandardScaler<> {};

TEST_CASE("a class that derives from an estimator inherits its methods") {
  const Vec x = test::make_vector({0, 2});
  CHECK(DerivedRidge{}.fit(x, x).predict(x) == Ridge{}.fit(x, x).predict(x));
  CHECK(DerivedRidge{}.fit(x, x).predict_one({1}) == 1);
  CHECK(DerivedScaler{}.fit_transform(x) == test::make_vector({-1, 1}));
}

}  // namespace value_category_test
