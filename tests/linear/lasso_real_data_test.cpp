#include <string>

#include "regress/csv.hpp"
#include "regress/linear/elastic_net_cv.hpp"
#include "regress/linear/lasso.hpp"
#include "regress/linear/lasso_cv.hpp"
#include "support/catch.hpp"
#include "support/compare.hpp"
#include "support/data.hpp"
#include "support/optimality.hpp"

namespace lasso_real_data_test {

using namespace test;
using regress::read_csv;
using regress::Table;

template <class Model>
void check_search(Model model, const std::string& prefix, const Table& table, const std::string& target) {
  CAPTURE(prefix);
  const Table reference = read_csv(get_fixture_path("lasso_cv.csv"));
  model.fit(table.select(table.numeric_names()).drop({target}), table.vector(target));
  const Vec& alphas = reference.vector(prefix + "alpha");
  CHECK(relative_error(model.alphas(), alphas) < 1e-12);
  CHECK_THAT(model.alpha(), WithinRel(alphas.dot(reference.vector(prefix + "chosen")), 1e-12));
  CHECK(relative_error(model.mse_path(), reference.matrix({prefix + "0", prefix + "1", prefix + "2"})) <
        1e-9);
}

void check_searches(const std::string& name, const Table& table, const std::string& target) {
  check_search(regress::LassoCV({.n_alphas = 20, .cv = 3}), name + "_lasso_", table, target);
  check_search(regress::ElasticNetCV({.n_alphas = 20, .cv = 3}), name + "_net_", table, target);
}

TEST_CASE("LassoCV and ElasticNetCV select the same alpha as scikit-learn", "[data]") {
  check_searches("wine", read_csv(get_data_path("real/winequality-red.csv"), {.delimiter = ';'}), "quality");
  const Table eye = read_csv(get_data_path("real/eyedata.csv"));
  check_searches("eye", eye.drop({eye.names().front()}), "y");
  check_searches("california", read_csv(get_data_path("real/california_housing.csv")).dropna(),
                 "median_house_value");
}

TEST_CASE("Lasso finds the optimum on raw powers of a car's weight", "[data]") {
  const Table cars = read_csv(get_data_path("tutorials/automobile.csv"));
  const Vec& y = cars.vector("price");
  const Index degree = GENERATE(4, 10);
  Mat X(y.size(), degree);
  X.col(0) = cars.vector("curb-weight");
  for (Index j = 1; j < degree; ++j) X.col(j) = X.col(j - 1).cwiseProduct(X.col(0));
  const auto model = regress::Lasso{}.fit(X, y);
  CHECK(compute_optimality_error(X, y, model.coef(), {.alpha = 1}) < 1e-15);
  // The minima, from a solution in 100-digit arithmetic.
  double objective = model.coef().lpNorm<1>();
  for (Index i = 0; i < y.size(); ++i) {
    using regress::detail::DoubleDouble;  // In double, the terms' cancellation would exceed the tolerance.
    DoubleDouble residual = DoubleDouble{y[i]} - DoubleDouble{model.intercept()};
    for (Index j = 0; j < degree; ++j)
      residual = residual - DoubleDouble{X(i, j)} * DoubleDouble{model.coef()[j]};
    objective += residual.high * residual.high / 402;
  }
  CHECK_THAT(objective, WithinRel(degree == 4 ? 8787588.209087985 : 7656536.469372388, 1e-10));
}

}  // namespace lasso_real_data_test
