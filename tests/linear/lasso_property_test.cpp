#include <cmath>
#include <numeric>
#include <vector>

#include "regress/linear/elastic_net.hpp"
#include "regress/linear/lasso_path.hpp"
#include "support/catch.hpp"
#include "support/compare.hpp"
#include "support/hard_problems.hpp"

namespace lasso_property_test {

using namespace test;

TEST_CASE(
    "the elastic net satisfies the KKT conditions for random conditioning, scales, offsets, dependence and "
    "weights") {
  std::vector<std::uint32_t> seeds(600);
  std::iota(seeds.begin(), seeds.end(), 0U);
  seeds.push_back(13'024);  // An entering column makes an earlier one dependent.
  seeds.push_back(13'268);  // A long step along nearly dependent columns ends at a breakpoint.
  for (const std::uint32_t seed : seeds) {
    const auto [X, y, net, tolerance] = draw_hard_problem(seed);
    regress::ElasticNet model({.alpha = net.alpha,
                               .l1_ratio = net.l1_ratio,
                               .fit_intercept = net.fit_intercept,
                               .positive = net.positive});
    CAPTURE(seed, X.rows(), X.cols(), net.alpha, net.l1_ratio, net.fit_intercept, net.positive);
    CHECK_NOTHROW(model.fit(X, y, net.weights));
    if (model.is_fitted()) CHECK(compute_optimality_error(X, y, model.coef(), net) / tolerance < 1);
  }
}

TEST_CASE("enet_path satisfies the KKT conditions at every alpha") {
  for (std::uint32_t seed = 100'000; seed < 100'000 + 80; ++seed) {
    auto [X, y, net, tolerance] = draw_hard_problem(seed);
    CAPTURE(seed);
    const regress::Path path = regress::enet_path(X, y, net.weights,
                                                  {.l1_ratio = net.l1_ratio,
                                                   .n_alphas = 10,
                                                   .eps = 1e-12,
                                                   .fit_intercept = net.fit_intercept,
                                                   .positive = net.positive});
    for (Index k = 0; k < 10; ++k) {
      net.alpha = path.alphas[k];
      CHECK(compute_optimality_error(X, y, path.coefs.row(k), net) / tolerance < 1);
    }
  }
}

TEST_CASE("enet_path satisfies the KKT conditions with more active columns than rows") {
  const bool positive = GENERATE(false, true);
  const Problem data = make_linear_problem(5, 30, 1500);
  const Mat X = data.X.array() + 100;
  NetObjective net{.l1_ratio = 0.01, .positive = positive, .weights = Vec::LinSpaced(30, 0, 2)};
  const regress::Path path = regress::enet_path(
      X, data.y, net.weights, {.l1_ratio = net.l1_ratio, .n_alphas = 8, .positive = positive});
  CHECK((path.coefs.row(5).array() != 0).count() > 200);
  for (Index k = 0; k < 8; ++k) {
    net.alpha = path.alphas[k];
    CHECK(compute_optimality_error(X, data.y, path.coefs.row(k), net) < 1e-13);
  }
}

TEST_CASE("a wide elastic net on columns with large means and no intercept takes few iterations") {
  auto [X, y] = make_linear_problem(6, 30, 700);
  Random random(7);
  X.rowwise() += GENERATE(1e6, 1e9) * draw_gaussian(random, 1, 700).row(0);
  const auto model = regress::ElasticNet({.alpha = 0.01, .l1_ratio = 0.01, .fit_intercept = false}).fit(X, y);
  CHECK((model.coef().array() != 0).count() > 200);
  CHECK(model.n_iter() < 100);
  CHECK(compute_optimality_error(X, y, model.coef(), {0.01, 0.01, false}) < 1e-13);
}

}  // namespace lasso_property_test
