#include "regress/linear/lasso_path.hpp"

#include "regress/linear/elastic_net.hpp"
#include "regress/linear/lasso.hpp"
#include "support/catch.hpp"
#include "support/compare.hpp"
#include "support/optimality.hpp"

namespace lasso_path_test {

using namespace test;
using regress::enet_path;
using regress::InvalidArgument;
using regress::lasso_path;
using regress::Path;

TEST_CASE("a lasso path starts at the smallest alpha with zero coefficients, with weights") {
  const Path path = lasso_path({0, 1, 2}, {0, 1, 4}, {1, 1, 2});
  REQUIRE(path.alphas.size() == 100);
  CHECK_THAT(path.alphas[0], WithinRel(23.0 / 16, 1e-15));
  CHECK_THAT(path.alphas[99], WithinRel(23e-3 / 16, 1e-14));
  CHECK(path.coefs(0, 0) == 0);
  CHECK(path.coefs(1, 0) > 0);
  CHECK(lasso_path({0, 1, 2}, {5, 5, 5}, {}).intercepts == Vec::Constant(100, 5));
}

TEST_CASE("every row of a path equals the single fit at its alpha") {
  const Index cols = GENERATE(12, 400);
  const double l1_ratio = GENERATE(1.0, 0.5);
  const bool flag = GENERATE(false, true);
  const auto [X, y] = make_linear_problem(1, 25, cols);
  const Vec weights = Vec::LinSpaced(25, 0, 2);
  const Path path = enet_path(
      X, y, weights, {.l1_ratio = l1_ratio, .n_alphas = 20, .fit_intercept = flag, .positive = flag});
  CHECK(path.coefs.row(0).isZero(0));
  for (Index k = 0; k < 20; ++k) {
    const double alpha = path.alphas[k];
    CHECK(compute_optimality_error(X, y, path.coefs.row(k), {alpha, l1_ratio, flag, flag, weights}) < 1e-14);
    if (k % 6 != 1) continue;
    regress::ElasticNet model(
        {.alpha = alpha, .l1_ratio = l1_ratio, .fit_intercept = flag, .positive = flag});
    CHECK(relative_error(path.coefs.row(k).transpose(), model.fit(X, y, weights).coef()) < 1e-10);
    CHECK_THAT(path.intercepts[k], WithinAbs(model.intercept(), 1e-10));
  }
}

TEST_CASE("listed alphas are sorted, and may repeat or be 0") {
  const auto [X, y] = make_linear_problem(2, 30, 4);
  const regress::PathOptions options{.alphas = {0.1, 0, 1, 0.1}};
  const Path path = lasso_path(X, y, options);
  CHECK(path.alphas == make_vector({1, 0.1, 0.1, 0}));
  CHECK(path.coefs.row(1) == path.coefs.row(2));
  CHECK(compute_optimality_error(X, y, path.coefs.row(3), {}) < 1e-15);
  CHECK(lasso_path(X, y, {.alphas = path.alphas}).coefs == path.coefs);
}

TEST_CASE("a path reports each alpha, and can be cancelled") {
  const Problem problem = make_linear_problem(3, 30, 4);
  Index step_count = 0;
  const auto cancel_at_seven = [&](const regress::Progress& progress) {
    return (step_count = progress.done) < 7;
  };
  lasso_path(problem.X, problem.y, {.n_alphas = 5, .progress = cancel_at_seven});
  CHECK(step_count == 5);
  CHECK_ERROR(lasso_path(problem.X, problem.y, {.progress = cancel_at_seven}), regress::Cancelled,
              "7 of 100");
}

TEST_CASE("path errors name the invalid option") {
  const Vec x = make_vector({1, 2, 4});
  CHECK_ERROR(lasso_path(x, x, {.alphas = {1, -2}}), InvalidArgument, "lasso_path: alphas[1] is -2");
  CHECK_ERROR(lasso_path(x, x, {.n_alphas = 0}), InvalidArgument, "n_alphas is 0");
  CHECK_ERROR(lasso_path(x, x, {.n_alphas = 1'000'000'000}), InvalidArgument, "the limit is");
  CHECK_ERROR(lasso_path(x, x, {.eps = 0}), InvalidArgument, "eps is 0");
  CHECK_ERROR(enet_path(x, x, {.l1_ratio = 0}), InvalidArgument, "enet_path: l1_ratio is 0");
}

}  // namespace lasso_path_test
