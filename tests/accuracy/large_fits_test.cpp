#include <cmath>

#include "regress/linear/elastic_net.hpp"
#include "regress/linear/linear_regression.hpp"
#include "regress/solvers/elastic_net/quantized.hpp"
#include "regress/solvers/solve.hpp"
#include "support/catch.hpp"
#include "support/compare.hpp"
#include "support/optimality.hpp"
#include "support/random_data.hpp"
#include "support/threads.hpp"
#include "support/widths.hpp"

// Property tests at the sizes where refinement runs in `double`, and where the Gram matrix is quantized.
namespace large_fits_test {

using namespace test;
using regress::LinearRegression;
namespace detail = regress::detail;

enum class Columns {
  gaussian,
  correlated,
  shifted,
  log_normal,
  cauchy,
  indicators,
  outlier,
  nearly_dependent
};

Mat draw_integer_columns(Random& random, Index rows, Index cols, Columns kind) {
  Mat X = draw_gaussian(random, rows, cols);
  if (kind == Columns::correlated) X.colwise() += 10 * Vec(draw_gaussian(random, rows));
  if (kind == Columns::log_normal) X = (2 * X).array().exp();
  if (kind == Columns::cauchy)
    X = X.cwiseQuotient(draw_gaussian(random, rows, cols)).cwiseMin(1e5).cwiseMax(-1e5);
  if (kind == Columns::indicators) X = (X.array() > 1.3).cast<double>() / 64;
  if (kind == Columns::outlier) X.row(rows / 2 + 100) *= 3e4;
  if (kind == Columns::nearly_dependent) X.col(cols - 1) += 3e4 * X.col(0);
  for (Index j = 1; kind == Columns::shifted && j < cols; ++j) X.col(j) += 0.9 * X.col(j - 1);
  X = (64 * X).array().round();
  for (Index j = 0; kind == Columns::shifted && j < cols; ++j)
    X.col(j) =
        (X.col(j).array() + std::round(1e4 * random.normal())) * std::ldexp(1, static_cast<int>(j % 9));
  return X;
}

/// Integers that `float` holds exactly. Each row occurs twice, with equal weights and opposite residuals, so
/// the least-squares solution is exactly `coef` and `intercept`.
struct MirroredProblem {
  Mat X;
  Vec y, weights, coef;
  double intercept;

  MirroredProblem(Random& random, const Mat& half, double true_intercept)
      : X(2 * half.rows(), half.cols()), y(X.rows()), weights(X.rows()), intercept(true_intercept) {
    X << half, half;
    coef = (8 * draw_gaussian(random, X.cols())).array().round();
    const Vec noise = (1000 * draw_gaussian(random, half.rows())).array().round();
    y << noise, -noise;
    y += X * coef + Vec::Constant(X.rows(), intercept);
    for (Index i = 0; i < half.rows(); ++i)
      weights[i] = weights[half.rows() + i] = i % 7 == 1 ? 0 : 0.1 + 3 * random.uniform();
  }

  /// The error of the coefficients of the standardized columns.
  double compute_error(const Vec& actual) const {
    const Vec norms = (X.rowwise() - X.colwise().mean()).colwise().norm();
    return relative_error(actual.cwiseProduct(norms), coef.cwiseProduct(norms));
  }
};

bool is_solved_quantized(const Mat& X, const Vec& y) {
  const detail::DatasetInput input({"test"}, X, y, detail::Weights{});
  return detail::solve_with_quantized_gram(detail::Problem{*input}).has_value();
}

TEST_CASE("least squares on many rows matches the exact solution for each kind of column") {
  const Index cols = GENERATE(21, 131);
  for (std::uint32_t seed = 0; seed < 8; ++seed) {
    CAPTURE(cols, seed);
    Random random(seed);
    const auto kind = static_cast<Columns>(seed);
    const MirroredProblem problem(random, draw_integer_columns(random, 2350, cols, kind), 300);
    const auto check = [&](const LinearRegression<>& model) {
      CHECK(model.rank() == cols);
      CHECK(problem.compute_error(model.coef()) < (kind == Columns::correlated ? 1e-12 : 1e-13));
      CHECK_THAT(model.intercept(), WithinRel(problem.intercept, 1e-12));
    };
    if (cols > 100 && kind <= Columns::indicators) CHECK(is_solved_quantized(problem.X, problem.y));
    check(LinearRegression{}.fit(problem.X, problem.y));
    check(LinearRegression{}.fit(RowMajorMat(problem.X), problem.y, problem.weights));
    if (kind < Columns::outlier)
      check(LinearRegression{}.fit(Eigen::MatrixXf(problem.X.cast<float>()), problem.y));
  }
}

TEST_CASE("the quantized fit is exact at every SIMD width, without an intercept, and for several targets") {
  Random random(10);
  const MirroredProblem problem(random, draw_integer_columns(random, 2600, 161, Columns::gaussian), 0);
  Mat Y(problem.y.size(), 2);
  Y << problem.y, problem.X.col(3);
  const RowMajorMat X = problem.X;
  const detail::DatasetInput input({"test"}, X, Y, problem.weights, detail::Targets::many);
  for_each_width([&] {
    const auto solution = detail::solve_with_quantized_gram({.data = *input, .fit_intercept = false});
    REQUIRE(solution.has_value());
    CHECK(problem.compute_error(solution->coefs.col(0)) < 1e-13);
    CHECK(relative_error(solution->coefs.col(1), Vec::Unit(161, 3)) < 1e-13);
    CHECK(solution->intercepts.isZero(0));
  });
}

TEST_CASE("quantization hides no dependence, and keeps the minimum-norm solution") {
  using Shape = std::pair<Index, Index>;
  const auto [half_rows, cols] = GENERATE(Shape{2400, 132}, Shape{500, 390});
  for (std::uint32_t seed = 0; seed < 3; ++seed) {
    CAPTURE(cols, seed);
    Random random(seed + 20);
    Mat half = draw_integer_columns(random, half_rows, cols, Columns::gaussian);
    half.col(5).setConstant(7);
    Vec null_vector = Vec::Zero(cols);
    if (seed == 0) null_vector.head(2) << 1, 1;
    if (seed == 1) null_vector = (3 * draw_gaussian(random, cols)).array().round();
    if (seed == 2) null_vector.tail(3) << 1, 4096, 1;
    const Index dependent = seed == 0 ? 0 : cols - 1;
    null_vector[5] = null_vector[dependent] = 0;
    half.col(dependent) = half * null_vector;
    null_vector[dependent] = -1;
    MirroredProblem problem(random, half, 300);
    problem.coef -= null_vector * (null_vector.dot(problem.coef) / null_vector.squaredNorm());
    problem.coef[5] = 0;
    // Nearly square data has no pilot sample, and resolves the dependent column from the rows.
    if (seed == 0) CHECK(is_solved_quantized(problem.X, problem.y) == (cols == 390));
    const auto model = LinearRegression{}.fit(problem.X, problem.y);
    CHECK(model.rank() == cols - 2);
    CHECK(relative_error(model.coef(), problem.coef) < 1e-11);
  }
}

TEST_CASE("a column that differs from another by less than the quantization error is kept") {
  for (const double magnitude : {0x1p12, 0x1p20, 0x1p28}) {
    CAPTURE(magnitude);
    Random random(25);
    Mat half = draw_integer_columns(random, 600, 390, Columns::gaussian);
    half.col(389) += magnitude * half.col(0);
    const MirroredProblem problem(random, half, 300);
    const auto model = LinearRegression{}.fit(problem.X, problem.y, problem.weights);
    CHECK(model.rank() == 390);
    CHECK(problem.compute_error(model.coef()) < 1e-13);
  }
}

TEST_CASE("a tall elastic net through a quantized Gram matrix satisfies the KKT conditions") {
  for (std::uint32_t seed = 0; seed < 6; ++seed) {
    CAPTURE(seed);
    Random random(seed + 30);
    const MirroredProblem problem(random, draw_integer_columns(random, 2100, 129, static_cast<Columns>(seed)),
                                  300);
    const NetObjective objective{.alpha = seed == 5 ? 0.3 : 1e4,
                                 .l1_ratio = seed % 3 == 1 ? 0.9 : 1,
                                 .fit_intercept = seed != 3,
                                 .positive = seed == 4,
                                 .weights = problem.weights};
    const double strength = objective.alpha * problem.weights.sum();
    const detail::DatasetInput input({"test"}, problem.X, problem.y, problem.weights);
    const detail::Problem net{.data = *input,
                              .fit_intercept = objective.fit_intercept,
                              .l1 = strength * objective.l1_ratio,
                              .l2 = strength * (1 - objective.l1_ratio),
                              .non_negative = objective.positive};
    const auto solution =
        detail::elastic_net::solve_with_quantized_gram(net, {}, detail::solve_elastic_net<double>);
    REQUIRE(solution.has_value());
    CHECK((solution->coefs.array() == 0).any());
    CHECK(compute_optimality_error(problem.X, problem.y, solution->coefs, objective) < 1e-14);
    const Vec residuals = (problem.y - problem.X * solution->coefs).array() - solution->intercepts[0];
    if (objective.fit_intercept)
      CHECK(std::abs(residuals.dot(problem.weights)) < 1e-11 * problem.y.lpNorm<1>());
  }
}

TEST_CASE("tall quantized fits have the same bits on any thread count") {
  const Problem problem = make_linear_problem(40, 8200, 132);
  const auto run = [&] {
    Mat coefs(132, 2);
    coefs << LinearRegression{}.fit(problem.X, problem.y).coef(),
        regress::ElasticNet({.alpha = 0.1}).fit(problem.X, problem.y).coef();
    return coefs;
  };
  CHECK(have_same_bits(run_with_threads(1, run), run_with_threads(3, run)));
}

}  // namespace large_fits_test
