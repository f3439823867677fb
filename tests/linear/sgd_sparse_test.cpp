#include <Eigen/SparseCore>

#include "regress/linear/sgd_regressor.hpp"
#include "support/catch.hpp"
#include "support/compare.hpp"
#include "support/random_data.hpp"

namespace sgd_sparse_test {

using namespace regress;

TEST_CASE("SGDRegressor takes the same steps on sparse rows as on dense ones") {
  test::Random random(4);
  Mat X = test::draw_gaussian(random, 300, 80);
  X = (X.array().abs() > 2.1).select(X, 0);
  const Vec y = X * test::draw_gaussian(random, 80) + test::draw_gaussian(random, 300);
  const Vec weights = test::draw_gaussian(random, 300).cwiseMax(0);
  const Eigen::SparseMatrix<double> sparse = X.sparseView();

  SGDRegressorOptions options{.penalty = GENERATE(Penalty::l2, Penalty::l1), .alpha = 0.01, .max_iter = 5};
  options.batch_size = GENERATE(1, 7, 0);
  const auto expected = SGDRegressor(options).fit(X, y, weights);
  const auto actual = SGDRegressor(options).fit(sparse, y, weights);
  CHECK(test::relative_error(actual.coef(), expected.coef()) < 1e-12);
  CHECK_THAT(actual.intercept(), test::WithinAbs(expected.intercept(), 1e-12));
}

}  // namespace sgd_sparse_test
