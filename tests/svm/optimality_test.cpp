#include <cmath>

#include "regress/svm/svr.hpp"
#include "support/catch.hpp"
#include "support/compare.hpp"
#include "support/random_data.hpp"

namespace svr_optimality_test {

using namespace regress;

test::Problem curved_problem(std::uint32_t seed, Index rows, Index cols) {
  test::Problem problem = test::make_linear_problem(seed, rows, cols);
  problem.y.array() += (2 * problem.X.col(0).array()).sin();
  return problem;
}

/// A model's predictions, straight from the definition of its kernel.
Vec by_definition(const SVR<>& model, const Mat& X) {
  const SVROptions& options = model.options();
  const Mat support = model.support_vectors();
  const Vec coef = model.dual_coef();
  Vec sums = Vec::Constant(X.rows(), model.intercept());
  for (Index j = 0; j < support.rows(); ++j) {
    Eigen::ArrayXd values = X * support.row(j).transpose();
    if (options.kernel == Kernel::poly) values = (model.gamma() * values + options.coef0).cube();
    if (options.kernel == Kernel::rbf) {
      values = (-model.gamma() * (X.rowwise() - support.row(j)).rowwise().squaredNorm().array()).exp();
    }
    sums += coef[j] * values.matrix();
  }
  return sums;
}

/// Checks that the dual is feasible, and that each row's error is one that its coefficient allows.
void check_optimal(const SVROptions& options, const test::Problem& problem, const Vec& weights) {
  const auto model = SVR(options).fit(problem.X, problem.y, weights);
  const Vec prediction = by_definition(model, problem.X);
  CHECK(test::relative_error(model.predict(problem.X), prediction) < 1e-9);
  Vec coef = Vec::Zero(weights.size());
  coef(model.support()) = model.dual_coef();
  CHECK(std::abs(coef.sum()) <= 1e-10 * coef.lpNorm<1>());
  CHECK((coef.cwiseAbs() - options.C * weights).maxCoeff() <= 0);
  double worst = 0;
  for (Index i = 0; i < coef.size(); ++i) {
    const double error = problem.y[i] - prediction[i];
    if (std::abs(coef[i]) < options.C * weights[i])
      worst = std::max(worst, std::abs(error) - options.epsilon);
    if (coef[i] != 0) worst = std::max(worst, options.epsilon - (coef[i] > 0 ? error : -error));
  }
  CHECK(worst <= options.tol);
}

TEST_CASE("SVR meets the optimality conditions on random problems") {
  const auto seed = GENERATE(range(0U, 30U));
  test::Random random(seed);
  test::Problem problem = curved_problem(seed, 2 + random.draw_index(300), 1 + random.draw_index(6));
  if (seed % 4 == 0) problem.X = problem.X.array().round();  // Many rows then coincide.
  const Vec weights = Vec::NullaryExpr(problem.y.size(), [&] { return 0.1 + 2 * random.uniform(); });
  CAPTURE(seed);
  check_optimal({.kernel = static_cast<Kernel>(seed % 3),
                 .coef0 = 1,
                 .tol = 1e-6,
                 .C = std::pow(10, 4 * random.uniform() - 2),
                 .epsilon = 0.2 * static_cast<double>(random.draw_index(3))},
                problem, weights);
}

TEST_CASE("the optimum does not need shrinking or a cache") {
  const test::Problem problem = curved_problem(1, 1500, 3);
  const Vec weights = Vec::Ones(1500);
  check_optimal({.C = 10}, problem, weights);
  check_optimal({.C = 10, .shrinking = false}, problem, weights);
  check_optimal({.C = 10, .shrinking = false, .cache_size = 0.1}, problem, weights);
  check_optimal({.C = 10, .cache_size = 0}, problem, weights);
}

TEST_CASE("a linear SVR is optimal on columns of very different scales") {
  test::Problem problem = curved_problem(2, 400, 4);
  problem.X *= test::make_vector({1, 10, 100, 1000}).asDiagonal();
  const double C = GENERATE(1.0, 100.0);
  const auto model = SVR({.kernel = Kernel::linear, .C = C}).fit(problem.X, problem.y);
  const Vec errors = problem.y - model.predict(problem.X);
  const double half_norm = model.coef().squaredNorm() / 2;
  const double primal = half_norm + C * (errors.array().abs() - 0.1).max(0).sum();
  const double dual =
      model.dual_coef().dot(problem.y(model.support())) - 0.1 * model.dual_coef().lpNorm<1>() - half_norm;
  CHECK_THAT(dual, test::WithinRel(primal, 1e-4));
}

}  // namespace svr_optimality_test
