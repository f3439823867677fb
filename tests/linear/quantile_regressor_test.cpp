#include "regress/linear/quantile_regressor.hpp"

#include <algorithm>
#include <bit>
#include <limits>
#include <utility>

#include "support/contract.hpp"
#include "support/robust_data.hpp"

namespace quantile_regressor_test {

using namespace test;
using regress::InvalidArgument;
using regress::QuantileRegressor;
using Options = regress::QuantileRegressorOptions;

/// The objective at `coef`, whose last entry is the intercept.
double compute_objective(const Problem& problem, const Vec& weights, const Options& options,
                         const Vec& coef) {
  const Index p = problem.X.cols();
  const Vec residuals = problem.y - problem.X * coef.head(p) - Vec::Constant(problem.y.size(), coef[p]);
  double loss = 0;
  for (Index i = 0; i < residuals.size(); ++i)
    loss += weights[i] * residuals[i] * (options.quantile - (residuals[i] < 0 ? 1 : 0));
  return loss / weights.sum() + options.alpha * coef.head(p).lpNorm<1>();
}

Vec get_parameters(const QuantileRegressor<>& model) {
  return (Vec(model.n_features_in() + 1) << model.coef(), model.intercept()).finished();
}

double fit_objective(const Problem& problem, const Vec& weights, const Options& options) {
  const auto model = QuantileRegressor(options).fit(problem.X, problem.y, weights);
  return compute_objective(problem, weights, options, get_parameters(model));
}

/// Gauss-Jordan elimination with partial pivoting. It returns no value if `A` is singular.
Vec solve_square(Mat A, Vec b) {
  for (Index j = 0; j < b.size(); ++j) {
    Index pivot = 0;
    if (A.col(j).tail(b.size() - j).cwiseAbs().maxCoeff(&pivot) < 1e-9) return {};
    A.row(j).swap(A.row(j + pivot));
    std::swap(b[j], b[j + pivot]);
    for (Index i = 0; i < b.size(); ++i) {
      const double factor = i == j ? 0 : A(i, j) / A(j, j);
      A.row(i) -= factor * A.row(j);
      b[i] -= factor * b[j];
    }
  }
  return b.cwiseQuotient(A.diagonal());
}

/// The rows of [X 1], then a unit row for each coefficient.
Mat stack_constraints(const Mat& X) {
  Mat rows(X.rows() + X.cols(), X.cols() + 1);
  rows << X, Vec::Ones(X.rows()), Mat::Identity(X.cols(), X.cols() + 1);
  return rows;
}

/// The minimum over all vertices.
double enumerate_vertices(const Problem& problem, const Vec& weights, const Options& options) {
  const Mat rows = stack_constraints(problem.X);
  double minimum = std::numeric_limits<double>::max();
  for (unsigned subset = 0; subset < 1U << rows.rows(); ++subset) {
    if (std::popcount(subset) != rows.cols()) continue;
    Mat A(rows.cols(), rows.cols());
    Vec b(rows.cols());
    for (Index i = 0, k = 0; i < rows.rows(); ++i) {
      if ((subset >> i & 1U) == 0) continue;
      A.row(k) = rows.row(i);
      b[k++] = i < problem.y.size() ? problem.y[i] : 0;
    }
    if (const Vec coef = solve_square(A, b); coef.size() > 0)
      minimum = std::min(minimum, compute_objective(problem, weights, options, coef));
  }
  return minimum;
}

/// For data without ties: the fit is a vertex, and the dual values of its basic rows are within their bounds.
void check_optimality(const Problem& problem, const Vec& weights, const QuantileRegressor<>& model) {
  const double quantile = model.options().quantile;
  const double penalty = model.options().alpha * weights.sum();
  const Index n = problem.y.size();
  const Mat rows = stack_constraints(problem.X);
  Vec residuals = -rows * get_parameters(model);
  residuals.head(n) += problem.y;
  Vec gradient = Vec::Zero(rows.cols());
  Mat basis(rows.cols(), rows.cols());
  Vec bounds(rows.cols());
  Index basic_count = 0;
  for (Index i = 0; i < rows.rows(); ++i) {
    const double bound = i < n ? weights[i] / 2 : penalty;
    const bool is_basic = i < n ? std::abs(residuals[i]) < 1e-10 : residuals[i] == 0;
    const double center = i < n ? weights[i] * (quantile - 0.5) : 0;
    gradient += (center + (is_basic ? 0 : std::copysign(bound, residuals[i]))) * rows.row(i).transpose();
    if (!is_basic) continue;
    REQUIRE(basic_count < rows.cols());
    basis.col(basic_count) = rows.row(i).transpose();
    bounds[basic_count++] = bound;
  }
  REQUIRE(basic_count == rows.cols());
  const Vec duals = solve_square(basis, gradient);
  REQUIRE(duals.size() == bounds.size());
  CHECK((duals.cwiseAbs() - bounds).maxCoeff() < 1e-7);
}

TEST_CASE("QuantileRegressor satisfies the estimator contract") {
  check_contract(QuantileRegressor({.quantile = 0.43, .alpha = 0.01}), {.threaded_rows = 15'000});
}

TEST_CASE("QuantileRegressor validates its options") {
  const Problem problem = make_linear_problem(1, 10, 2);
  CHECK_ERROR(QuantileRegressor({.quantile = 1}).fit(problem.X, problem.y), InvalidArgument, "quantile is 1");
  CHECK_ERROR(QuantileRegressor({.alpha = -1}).fit(problem.X, problem.y), InvalidArgument, "alpha is -1");
}

TEST_CASE("QuantileRegressor returns one of several optima") {
  const Problem problem{make_vector({0, 0, 1, 1}), make_vector({0, 2, 1, 5})};
  CHECK(fit_objective(problem, Vec::Ones(4), {.alpha = 0}) * 8 == 6);
}

TEST_CASE("QuantileRegressor is exact for any units and offsets, and for a repeated column") {
  const Mat x = make_vector({0, 1, 2, 3, 4});
  const Vec y = make_vector({1, 3, 50, 7, 9});
  for (const double unit : {1e-200, 1e-9, 1.0, 1e150}) {
    const auto model = QuantileRegressor({.alpha = 0}).fit(x, Vec(unit * y));
    CHECK_THAT(model.intercept(), WithinRel(unit, 1e-14));
    CHECK_THAT(model.coef()[0], WithinRel(2 * unit, 1e-14));
    const auto repeated = QuantileRegressor({.alpha = 0}).fit(Mat(x.replicate(1, 2)), Vec(unit * y));
    CHECK_THAT(repeated.coef().sum(), WithinRel(2 * unit, 1e-14));
    CHECK_THAT(QuantileRegressor({.alpha = 0}).fit(Mat(unit * x), y).coef()[0], WithinRel(2 / unit, 1e-14));
  }
  CHECK(QuantileRegressor({.alpha = 0}).fit(Mat(x.array() + 1e12), Vec(y.array() + 1e15)).coef()[0] == 2);
}

TEST_CASE("QuantileRegressor finds the best vertex of problems with ties and dependent columns") {
  for (std::uint32_t seed = 0; seed < 60; ++seed) {
    CAPTURE(seed);
    Random random(seed);
    const Index n = 1 + random.draw_index(8);
    Problem problem{draw_integers(random, 3, n, 3), draw_integers(random, 3, n)};
    if (seed % 4 == 0) problem.X.col(2) = problem.X.col(0) + problem.X.col(1);
    const Vec weights = draw_integers(random, 3, n) + Vec::Unit(n, 0);
    const Options options{.quantile = seed % 2 == 0 ? 0.5 : 0.8, .alpha = seed % 3 == 0 ? 0.05 : 0};
    CHECK_THAT(fit_objective(problem, weights, options),
               WithinAbs(enumerate_vertices(problem, weights, options), 1e-13));
  }
}

TEST_CASE("QuantileRegressor satisfies the optimality conditions on tall and wide data") {
  for (std::uint32_t seed = 0; seed < 12; ++seed) {
    CAPTURE(seed);
    const bool is_wide = seed % 4 == 3;
    const Problem problem = make_heavy_tailed_problem(seed, is_wide ? 25 : 400 << seed % 4, is_wide ? 90 : 4);
    Random random(seed);
    const Vec weights = draw_gaussian(random, problem.y.size()).array().exp();
    const Options options{.quantile = seed % 3 == 0 ? 0.98 : 0.4, .alpha = seed % 2 == 0 ? 0 : 0.01};
    check_optimality(problem, weights, QuantileRegressor(options).fit(problem.X, problem.y, weights));
  }
}

TEST_CASE("QuantileRegressor satisfies the optimality conditions with many columns") {
  for (const auto& [rows, cols] : {std::pair(300, 70), std::pair(5000, 17)}) {
    const Problem problem = make_heavy_tailed_problem(5, rows, cols);
    for (const Options& options : {Options{.quantile = 0.95, .alpha = 0}, Options{.alpha = 0.03}})
      check_optimality(problem, Vec::Ones(rows), QuantileRegressor(options).fit(problem.X, problem.y));
  }
}

TEST_CASE("QuantileRegressor satisfies the optimality conditions on sparse input with rare levels") {
  const Problem problem = make_one_hot_problem(1, 9000, 30);
  const Eigen::SparseMatrix<double> X = problem.X.sparseView();
  for (const double alpha : {0.0, 1e-3}) {
    const auto model = QuantileRegressor({.quantile = 0.3, .alpha = alpha}).fit(X, problem.y);
    check_optimality(problem, Vec::Ones(X.rows()), model);
  }
}

TEST_CASE("QuantileRegressor depends only on the signs of the nonzero residuals") {
  Problem problem = make_heavy_tailed_problem(2, 3000, 3);
  QuantileRegressor model({.alpha = 0});
  const Vec expected = get_parameters(model.fit(problem.X, problem.y));
  const Vec fitted = model.predict(problem.X);
  // Residuals below the solver's perturbation, and very large ones.
  const Vec shrunk = fitted + 1e-10 * (problem.y - fitted);
  CHECK(relative_error(get_parameters(model.fit(problem.X, shrunk)), expected) < 1e-13);
  for (Index i = 0; i < fitted.size(); ++i) problem.y[i] += problem.y[i] > fitted[i] + 3 ? 1e200 : 0;
  CHECK(relative_error(get_parameters(model.fit(problem.X, problem.y)), expected) < 1e-13);
}

TEST_CASE("QuantileRegressor handles a vertex at which most residuals are 0") {
  Random random(3);
  const Mat X = draw_integers(random, 5, 2000, 16);
  Vec y = X.col(0) - 2 * X.col(2);
  for (double& value : y) value += random.uniform() < 0.3 ? 1 + random.uniform() : 0;
  const auto model = QuantileRegressor({.alpha = 0}).fit(X, y);
  CHECK(relative_error(get_parameters(model), Vec(Vec::Unit(17, 0) - 2 * Vec::Unit(17, 2))) < 1e-14);
}

TEST_CASE("QuantileRegressor without an intercept gives the weighted median of the ratios") {
  const auto model = QuantileRegressor({.alpha = 0, .fit_intercept = false})
                         .fit(Mat(make_vector({1, 2, 4, 8})), make_vector({1, 4, 12, 32}));
  CHECK(model.coef()[0] == 4);
  CHECK(model.intercept() == 0);
}

TEST_CASE("QuantileRegressor reaches the objective of quantreg", "[data]") {
  const regress::Table reference = regress::read_csv(get_fixture_path("quantile_reference.csv"));
  for (Index i = 0; i < reference.rows(); ++i) {
    CAPTURE(i);
    const Problem problem =
        read_real_problem(reference.text("file").data()[i], reference.text("target").data()[i]);
    const Options options{reference.vector("quantile")[i], reference.vector("alpha")[i]};
    CHECK_THAT(fit_objective(problem, Vec::Ones(problem.y.size()), options),
               WithinRel(reference.vector("objective")[i], 1e-12));
  }
}

}  // namespace quantile_regressor_test
