#include "regress/linear/huber_regressor.hpp"

#include "regress/linear/linear_regression.hpp"
#include "regress/linear/quantile_regressor.hpp"
#include "support/contract.hpp"
#include "support/robust_data.hpp"

namespace huber_regressor_test {

using namespace test;
using regress::HuberRegressor;
using regress::InvalidArgument;

/// For a positive scale: the gradient of the objective is 0, and `outliers` agrees with the residuals.
void check_optimality(const Problem& problem, const Vec& weights, const HuberRegressor<>& model) {
  const double epsilon = model.options().epsilon;
  REQUIRE(model.scale() > 0);
  const Vec scaled = (problem.y - model.predict(problem.X)) / model.scale();
  const Vec duals = scaled.cwiseMin(epsilon).cwiseMax(-epsilon);
  const Vec weighted = weights.cwiseProduct(duals);
  const Mat centered = problem.X.rowwise() - problem.X.row(0) * (model.options().fit_intercept ? 1 : 0);
  const Vec gradient = centered.transpose() * weighted - model.options().alpha * model.coef();
  const double tolerance = 1e-10 * weights.sum();
  CHECK(gradient.lpNorm<Eigen::Infinity>() < tolerance);
  CHECK(std::abs(model.options().fit_intercept ? weighted.sum() : model.intercept()) < tolerance);
  CHECK_THAT(weighted.dot(duals), WithinAbs(weights.sum(), tolerance));
  CHECK((model.outliers().array() == (scaled.array().abs() > epsilon && weights.array() > 0)).all());
}

TEST_CASE("HuberRegressor satisfies the estimator contract") { check_contract(HuberRegressor{}); }

TEST_CASE("HuberRegressor validates its options, and reports the iteration limit") {
  const Problem problem = make_heavy_tailed_problem(1, 50, 2);
  CHECK_ERROR(HuberRegressor({.epsilon = 0.5}).fit(problem.X, problem.y), InvalidArgument, "epsilon is 0.5");
  CHECK_ERROR(HuberRegressor({.alpha = -1}).fit(problem.X, problem.y), InvalidArgument, "alpha is -1");
  CHECK_ERROR(HuberRegressor({.max_iter = 1}).fit(problem.X, problem.y), regress::ConvergenceError,
              "max_iter = 1");
  CHECK_FALSE(
      HuberRegressor({.max_iter = 1, .allow_unconverged = true}).fit(problem.X, problem.y).converged());
}

TEST_CASE("HuberRegressor names a non-finite value of tall data") {
  Problem problem = make_linear_problem(1, 3000, 2);
  problem.X(2990, 1) = std::numeric_limits<double>::infinity();
  CHECK_ERROR(HuberRegressor{}.fit(problem.X, problem.y), InvalidArgument, "X(2990, 1) is infinite");
}

TEST_CASE("HuberRegressor has the scale 0 if all inliers lie on a line") {
  const Vec x = Vec::LinSpaced(9, 1, 9);
  Vec y = 2 * x.array() + 1;
  y[3] = 500;
  for (const double offset : {0.0, 1e6, 1e12}) {
    for (const double unit : {1e-200, 1.0, 1e200}) {
      const auto model = HuberRegressor({.alpha = 0}).fit(Mat(x.array() + offset), Vec(unit * y));
      CHECK_THAT(model.coef()[0], WithinRel(2 * unit, 1e-14));
      CHECK(model.scale() == 0);
      CHECK(model.outliers().count() == 1);
      CHECK(model.outliers()[3]);
    }
  }
  const auto constant = HuberRegressor{}.fit(Mat(x), Vec(Vec::Constant(9, 7)));
  CHECK(relative_error(constant.predict(Mat(x)), Vec::Constant(9, 7)) == 0);
}

TEST_CASE("HuberRegressor satisfies the optimality conditions") {
  for (std::uint32_t seed = 0; seed < 24; ++seed) {
    CAPTURE(seed);
    Problem problem = make_heavy_tailed_problem(seed, seed % 4 == 0 ? 5000 : 80, 5);
    if (seed % 3 == 0) problem.X.col(4) = problem.X.col(0);
    if (seed % 7 == 0) problem.y[5] = 1e200;
    Random random(seed);
    const Vec weights =
        seed % 8 < 4 ? Vec::Ones(problem.y.size()) : Vec(draw_integers(random, 4, problem.y.size()));
    const HuberRegressor prototype(
        {.epsilon = seed % 2 == 0 ? 1.35 : 2, .alpha = seed % 5 * 2.5, .fit_intercept = seed % 6 != 1});
    const auto model = fit_copy(prototype, problem.X, problem.y, weights);
    check_optimality(problem, weights, model);
    if (seed % 3 == 0) CHECK_THAT(model.coef()[4], WithinAbs(model.coef()[0], 1e-9));
  }
}

TEST_CASE("HuberRegressor satisfies the optimality conditions on sparse input with rare levels") {
  const Problem problem = make_one_hot_problem(1, 300, 60);
  const Eigen::SparseMatrix<double> X = problem.X.sparseView();
  for (const double alpha : {0.0, 1e-4})
    check_optimality(problem, Vec::Ones(300), HuberRegressor({.alpha = alpha}).fit(X, problem.y));
}

TEST_CASE("HuberRegressor without a penalty is equivariant under changes of units") {
  for (const Index rows : {100, 3000}) {
    Problem problem = make_heavy_tailed_problem(4, rows, 3);
    problem.X = (1024 * problem.X).array().round();
    problem.y = (1024 * problem.y).array().round();
    const auto expected = HuberRegressor({.alpha = 0}).fit(problem.X, problem.y);
    const Vec units = make_vector({0x1p-300, 1, 0x1p300});
    const Mat X = (problem.X.array() + 1e13).matrix() * units.asDiagonal();
    const auto model = HuberRegressor({.alpha = 0}).fit(X, Vec(0x1p-90 * (problem.y.array() + 1e14)));
    CHECK(relative_error(0x1p90 * model.coef().cwiseProduct(units), expected.coef()) < 1e-10);
    CHECK_THAT(0x1p90 * model.scale(), WithinRel(expected.scale(), 1e-10));
  }
}

TEST_CASE("HuberRegressor has its limiting cases") {
  const Problem tall = make_heavy_tailed_problem(5, 200, 4);
  CHECK(relative_error(HuberRegressor({.epsilon = 1, .alpha = 0}).fit(tall.X, tall.y).coef(),
                       regress::QuantileRegressor({.alpha = 0}).fit(tall.X, tall.y).coef()) < 1e-10);
  CHECK(relative_error(HuberRegressor({.epsilon = 1e6, .alpha = 0}).fit(tall.X, tall.y).coef(),
                       regress::LinearRegression{}.fit(tall.X, tall.y).coef()) < 1e-10);
  // With a weak penalty, wide data is interpolated with the minimum norm.
  const Problem wide = make_linear_problem(6, 20, 70);
  const auto model = HuberRegressor{}.fit(wide.X, wide.y);
  CHECK(relative_error(model.coef(), regress::LinearRegression{}.fit(wide.X, wide.y).coef()) < 1e-10);
  CHECK(model.scale() == 0);
}

TEST_CASE("HuberRegressor with warm_start reaches the same optimum in fewer iterations") {
  const Problem problem = make_heavy_tailed_problem(7, 200, 4);
  HuberRegressor model({.warm_start = true});
  const auto first = model.fit(problem.X, problem.y);
  CHECK(model.fit(problem.X, problem.y).n_iter() < first.n_iter());
  CHECK(relative_error(model.coef(), first.coef()) < 1e-10);
}

TEST_CASE("HuberRegressor agrees with scikit-learn", "[data]") {
  const regress::Table reference = regress::read_csv(get_fixture_path("huber_reference.csv"));
  for (Index i = 0; i < reference.rows(); ++i) {
    CAPTURE(i);
    Problem problem = read_real_problem(reference.text("file").data()[i], reference.text("target").data()[i]);
    const Vec ones = Vec::Ones(problem.y.size());
    for (auto values : problem.X.colwise()) {
      values -= values.mean() * ones;
      values /= values.norm() / ones.norm();
    }
    HuberRegressor model({.epsilon = reference.vector("epsilon")[i], .alpha = reference.vector("alpha")[i]});
    check_optimality(problem, ones, model.fit(problem.X, problem.y));
    // L-BFGS stops at a relative change of 2e-9 in the objective, which leaves about 4 digits.
    CHECK_THAT(model.scale(), WithinRel(reference.vector("scale")[i], 1e-4));
    CHECK_THAT(model.predict(problem.X)[0], WithinRel(reference.vector("first_prediction")[i], 1e-4));
    CHECK(static_cast<double>(model.outliers().count()) == reference.vector("outlier_count")[i]);
  }
}

}  // namespace huber_regressor_test
