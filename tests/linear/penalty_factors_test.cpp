#include "regress/linear/elastic_net.hpp"
#include "regress/linear/elastic_net_cv.hpp"
#include "regress/linear/lasso.hpp"
#include "regress/linear/lasso_cv.hpp"
#include "regress/linear/lasso_path.hpp"
#include "regress/linear/ridge.hpp"
#include "regress/linear/ridge_cv.hpp"
#include "regress/linear/ridge_path.hpp"
#include "regress/model_selection/cross_val.hpp"
#include "support/contract.hpp"
#include "support/hard_problems.hpp"

namespace penalty_factors_test {

using namespace regress;
using test::make_vector;
using test::relative_error;

TEST_CASE("a penalty factor multiplies the penalty of its coefficient") {
  // The columns are orthogonal with a sum of squares of 4, and their least-squares coefficients are 2 and 3.
  const Mat X{{1, 1}, {1, -1}, {-1, 1}, {-1, -1}};
  const Vec y = X * make_vector({2, 3});
  CHECK(relative_error(Ridge({.alpha = 2, .penalty_factors = {0, 4}}).fit(X, y).coef(), make_vector({2, 1})) <
        1e-15);
  CHECK(relative_error(Lasso({.alpha = 0.5, .penalty_factors = {0, 4}}).fit(X, y).coef(),
                       make_vector({2, 1})) < 1e-15);
  CHECK(relative_error(ElasticNet({.penalty_factors = {0, 2}}).fit(X, y).coef(), make_vector({2, 1})) <
        1e-15);
  CHECK_THAT(lasso_path(X, y, {.penalty_factors = {0, 2}}).alphas[0], test::WithinRel(1.5, 1e-15));
  CHECK_THAT(ridge_path(X, y, {.penalty_factors = {0, 2}}).alphas[0], test::WithinRel(2, 1e-15));
}

TEST_CASE("enet_path with penalty factors satisfies the KKT conditions at every alpha") {
  for (std::uint32_t seed = 0; seed < 60; ++seed) {
    auto [X, y, net, tolerance] = test::draw_hard_problem(seed);
    test::Random random(seed + 1);
    net.penalty_factors = test::draw_gaussian(random, X.cols()).cwiseAbs2();
    net.penalty_factors[random.draw_index(X.cols())] = 0;
    CAPTURE(seed);
    const Path path = enet_path(X, y, net.weights,
                                {.l1_ratio = net.l1_ratio,
                                 .n_alphas = 5,
                                 .eps = 1e-8,
                                 .fit_intercept = net.fit_intercept,
                                 .positive = net.positive,
                                 .penalty_factors = net.penalty_factors});
    for (Index k = 0; k < 5; ++k) {
      net.alpha = path.alphas[k];
      CHECK(compute_optimality_error(X, y, path.coefs.row(k), net) / tolerance < 1);
    }
  }
}

TEST_CASE("LassoCV with penalty factors has the errors of explicit refits") {
  const auto [X, y] = test::make_linear_problem(1, 40, GENERATE(6, 80));
  const Vec factors = Vec::LinSpaced(X.cols(), 0, 3);
  const auto model = LassoCV({.eps = 0.05, .n_alphas = 4, .cv = 4, .penalty_factors = factors}).fit(X, y);
  for (Index k = 0; k < 4; ++k) {
    const Lasso lasso({.alpha = model.alphas()[k], .penalty_factors = factors});
    const Vec expected = -cross_val_score(lasso, X, y, Cv(4), mean_squared_error);
    CHECK(relative_error(model.mse_path().row(k).transpose(), expected) < 1e-9);
  }
  CHECK(relative_error(model.coef(),
                       Lasso({.alpha = model.alpha(), .penalty_factors = factors}).fit(X, y).coef()) < 1e-10);
}

TEST_CASE("invalid penalty factors are rejected") {
  const auto [X, y] = test::make_linear_problem(2, 10, 2);
  const NumberList factors{1, -1};
  const std::string message = "penalty_factors(1) is -1 but must be at least 0";
  CHECK_ERROR(Ridge({.alpha = 0, .penalty_factors = factors}).fit(X, y), InvalidArgument, message);
  CHECK_ERROR(RidgeCV({.penalty_factors = factors}).fit(X, y), InvalidArgument, message);
  CHECK_ERROR(ridge_path(X, y, {.penalty_factors = factors}), InvalidArgument, message);
  CHECK_ERROR(Lasso({.penalty_factors = factors}).fit(X, y), InvalidArgument, message);
  CHECK_ERROR(ElasticNetCV({.penalty_factors = factors}).fit(X, y), InvalidArgument, message);
  CHECK_ERROR(lasso_path(X, y, {.penalty_factors = {1}}), InvalidArgument, "has 1 entries but must have 2");
}

}  // namespace penalty_factors_test
