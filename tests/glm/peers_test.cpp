#include <string>

#include "regress/csv.hpp"
#include "regress/linear/gamma_regressor.hpp"
#include "regress/linear/generalized_linear_regressor.hpp"
#include "regress/linear/logistic_regression.hpp"
#include "regress/linear/poisson_regressor.hpp"
#include "regress/linear/tweedie_regressor.hpp"
#include "support/catch.hpp"
#include "support/data.hpp"

namespace glm_peers_test {

using namespace regress;

TEST_CASE("fits of the wine data match scikit-learn and statsmodels", "[data]") {
  const Table wine = read_csv(test::get_data_path("real/winequality-red.csv"));
  const Table references = read_csv(test::get_fixture_path("glm_wine.csv"));
  const Mat X = wine.matrix(wine.drop({"quality"}).names());
  const Vec quality = wine.vector("quality");
  const Vec is_good = (quality.array() >= 6).cast<double>();
  const Vec excess = quality.array() - 3;
  const auto check_fit = [&](const std::string& name, auto model, const Vec& y) {
    CAPTURE(name);
    model.fit(X, y);
    const Vec& expected = references.vector(name);
    for (Index j = 0; j < X.cols(); ++j) CHECK_THAT(model.coef()[j], test::WithinRel(expected[j], 1e-8));
    CHECK_THAT(model.intercept(), test::WithinRel(expected[X.cols()], 1e-8));
  };
  check_fit("logistic", LogisticRegression(), is_good);
  check_fit("poisson", PoissonRegressor(), quality);
  check_fit("gamma", GammaRegressor({.alpha = 0.01}), quality);
  check_fit("tweedie", TweedieRegressor({.power = 1.5, .alpha = 0.01}), excess);
  check_fit("probit", GeneralizedLinearRegressor({Family::binomial, Link::probit}), is_good);
  check_fit("inverse_gaussian", GeneralizedLinearRegressor({Family::inverse_gaussian}), quality);
  check_fit("negative_binomial",
            GeneralizedLinearRegressor({.family = Family::negative_binomial, .theta = 2}), excess);
}

}  // namespace glm_peers_test
