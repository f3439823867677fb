#include <limits>
#include <vector>

#include "regress/linear/linear_regression.hpp"
#include "regress/linear/ridge.hpp"
#include "regress/solvers/sparse/source.hpp"
#include "support/contract.hpp"
#include "support/hard_problems.hpp"
#include "support/sparse_data.hpp"

namespace bounds_test {

using namespace test;
using regress::LinearRegression;
using regress::Ridge;

constexpr double infinity = std::numeric_limits<double>::infinity();

/// Sets bounds of every kind, of about the magnitude `units[j]`: absent, one-sided, equal, and excluding 0.
void draw_bounds(Random& random, const Vec& units, NetObjective& objective) {
  objective.lower_bounds = objective.upper_bounds = units;
  for (Index j = 0; j < units.size(); ++j) {
    const double first = random.draw_index(3) == 0 ? 0 : units[j] * random.normal();
    const double second = random.draw_index(12) == 0 ? first : units[j] * random.normal();
    objective.lower_bounds[j] = random.draw_index(4) == 0 ? -infinity : std::min(first, second);
    objective.upper_bounds[j] = random.draw_index(4) == 0 ? infinity : std::max(first, second);
  }
}

/// The Ridge whose objective is that of `objective` times the total weight.
Ridge<> make_ridge(const NetObjective& objective) {
  return Ridge({.alpha = objective.alpha * objective.weights.sum(),
                .fit_intercept = objective.fit_intercept,
                .lower_bounds = objective.lower_bounds,
                .upper_bounds = objective.upper_bounds,
                .penalty_factors = objective.penalty_factors});
}

TEST_CASE("bounds are solved exactly, at any scale of X and y") {
  const double scale = GENERATE(1.0, 1e-12, 1e12, 1e-200, 1e200);
  const Mat X = scale * Mat{{1, 1}, {1, 2}, {1, 3}};
  const Vec y = scale * make_vector({4, 3, 2});
  const auto model =
      LinearRegression({.fit_intercept = false, .lower_bounds = {0, 0}, .upper_bounds = {2, 1}}).fit(X, y);
  CHECK(model.coef()[0] == 2);
  CHECK_THAT(model.coef()[1], WithinRel(2.0 / 7, 1e-14));
  CHECK_ERROR(model.rank(), regress::NotFitted, "unconstrained");
}

TEST_CASE("bounded fits satisfy the KKT conditions for random conditioning, scales, dependence and weights") {
  std::vector<std::uint32_t> seeds{1723, 2080, 2610};  // Entering columns displace free ones.
  for (std::uint32_t seed = 0; seed < 400; ++seed) seeds.push_back(seed);
  for (const std::uint32_t seed : seeds) {
    auto [X, y, objective, tolerance] = draw_hard_problem(seed);
    Random random(seed + 1);
    objective.l1_ratio = 0;
    objective.positive = false;
    if (seed % 2 == 0) objective.alpha = 0;
    Vec units(X.cols());
    for (Index j = 0; j < X.cols(); ++j) units[j] = 1 / (X.col(j).array() - X(0, j) / 2).abs().maxCoeff();
    draw_bounds(random, units * std::pow(10, 6 * random.uniform() - 2), objective);
    if (seed % 3 == 0) {
      objective.penalty_factors = draw_gaussian(random, X.cols()).cwiseAbs2();
      objective.penalty_factors[0] = 0;
    }
    if (seed % 5 == 0) {
      objective.lower_bounds.setZero();
      objective.upper_bounds.setConstant(infinity);
    }
    CAPTURE(seed, X.rows(), X.cols(), objective.alpha, objective.fit_intercept);
    Ridge model = make_ridge(objective);
    CHECK_NOTHROW(model.fit(X, y, objective.weights));
    if (model.is_fitted()) CHECK(compute_optimality_error(X, y, model.coef(), objective) / tolerance < 1);
  }
}

TEST_CASE("bounded fits satisfy the KKT conditions with large free sets") {
  Random random(1);
  const double alpha = GENERATE(0.0, 1e-3, 1.0);
  NetObjective objective{.alpha = alpha, .l1_ratio = 0};
  CAPTURE(alpha);
  SECTION("wide") {
    const auto [X, y] = make_linear_problem(2, 30, 1500);
    objective.weights = Vec::LinSpaced(30, 0, 2);
    draw_bounds(random, Vec::Constant(1500, 0.1), objective);
    CHECK(compute_optimality_error(X, y, make_ridge(objective).fit(X, y, objective.weights).coef(),
                                   objective) < 1e-13);
  }
  SECTION("sparse") {
    const auto [X, y, weights] = make_sparse_problem(3, 4000, 2100, 12);
    objective.weights = weights;
    draw_bounds(random, Vec::Ones(2100), objective);
    const auto model = make_ridge(objective).fit(X, y, weights);
    const Vec residuals = weights.cwiseProduct(y - model.predict(X));
    const Vec gradient = X.transpose() * residuals - alpha * weights.sum() * model.coef();
    const Vec step =
        (model.coef() + gradient).cwiseMax(objective.lower_bounds).cwiseMin(objective.upper_bounds);
    CHECK((step - model.coef()).norm() < 1e-9 * y.norm());
    CHECK(std::abs(residuals.sum()) < 1e-11 * y.norm());
  }
}

TEST_CASE("an ill-conditioned bounded fit has coefficients to working precision") {
  const Eigen::ArrayXd year = Eigen::ArrayXd::LinSpaced(21, 2000, 2020);
  Mat X(21, 4);
  X << year, year.square(), year.cube(), year.square().square();
  const Vec y = (year - 2010).cube() - (year - 2010).square().square();
  const auto model = LinearRegression({.lower_bounds = {-infinity, -infinity, 0, -infinity},
                                       .upper_bounds = {infinity, 0, infinity, -2}})
                         .fit(X, y);
  const auto expected = LinearRegression{}.fit(Mat(X.leftCols(3)), Vec(y + 2 * X.col(3)));
  CHECK(model.coef()[3] == -2);
  CHECK(relative_error(model.coef().head(3).cwiseQuotient(expected.coef()), Vec::Ones(3)) < 1e-14);
}

TEST_CASE("bounds that the unconstrained fit satisfies keep its minimum norm") {
  const Index cols = GENERATE(6, 40, 90);
  auto [X, y] = make_linear_problem(4, 20, cols);
  X.col(1) = X.col(0);
  const Vec expected = LinearRegression{}.fit(X, y).coef();
  const Vec lower = expected.cwiseMin(0) * 2;
  const Vec upper = expected.cwiseMax(0) * 2;
  CHECK(relative_error(LinearRegression({.lower_bounds = lower, .upper_bounds = upper}).fit(X, y).coef(),
                       expected) < 1e-12);
  CHECK(LinearRegression({.upper_bounds = Vec::Constant(cols, infinity)}).fit(X, y).rank() > 0);
}

TEST_CASE("positive is a lower bound of 0, and a constant column takes its feasible value nearest 0") {
  auto [X, y] = make_linear_problem(5, 30, 4);
  CHECK(Ridge({.positive = true}).fit(X, y).coef() == Ridge({.lower_bounds = {0, 0, 0, 0}}).fit(X, y).coef());
  X.col(3).setConstant(5);
  const auto model = Ridge({.positive = true, .lower_bounds = {-1, -1, -1, 2}}).fit(X, y);
  CHECK(model.coef().minCoeff() >= 0);
  CHECK(model.coef()[3] == 2);
  CHECK_THAT(model.predict(X).mean(), WithinRel(y.mean(), 1e-13));
}

TEST_CASE("invalid bounds are rejected") {
  const auto [X, y] = make_linear_problem(6, 10, 2);
  const auto fit = [&](const regress::RidgeOptions& options) { Ridge(options).fit(X, y); };
  using regress::InvalidArgument;
  CHECK_ERROR(fit({.lower_bounds = {0}}), InvalidArgument, "lower_bounds has 1 entries but must have 2");
  CHECK_ERROR(fit({.upper_bounds = {0, std::nan("")}}), InvalidArgument, "upper_bounds(1) is NaN");
  CHECK_ERROR(fit({.lower_bounds = {infinity, 0}}), InvalidArgument, "lower_bounds(0) is infinite");
  CHECK_ERROR(fit({.lower_bounds = {0, 2}, .upper_bounds = {0, 1}}), InvalidArgument,
              "upper_bounds(1) is 1 but must be at least lower_bounds(1), which is 2");
  CHECK_ERROR(fit({.positive = true, .upper_bounds = {-1, 1}}), InvalidArgument, "because positive is true");
  CHECK_ERROR(fit({.lower_bounds = {1e200, 0}}), InvalidArgument, "the bounds make the residuals overflow");
}

}  // namespace bounds_test
