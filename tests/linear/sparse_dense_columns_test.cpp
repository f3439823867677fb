#include <string_view>
#include <vector>

#include "regress/linear/linear_regression.hpp"
#include "regress/linear/ridge.hpp"
#include "regress/linear/ridge_path.hpp"
#include "support/catch.hpp"
#include "support/compare.hpp"
#include "support/exact_ridge.hpp"
#include "support/sparse_ridge.hpp"

namespace sparse_dense_columns_test {

using namespace regress;

/// Integers, so that each dependence is exact. `u` and `v` are uniform in [0, 1).
std::vector<double> make_dense_values(std::string_view kind, double u, double v, Index level) {
  const double start = std::floor(1.7e9 + 3e7 * u);
  const double duration = std::floor(3600 * v);
  const double price = std::floor(1e7 * u);
  const double list_price = 1e5 * static_cast<double>(1 + level * level % 97);
  const double year = std::floor(1990 + 30 * u);
  if (kind == "start, end") return {start, start + duration};
  if (kind == "start, end, duration") return {start, start + duration, duration};
  if (kind == "price, tax, total") return {5 * price, price, 6 * price};
  if (kind == "price per level, fee, total") return {list_price, duration, list_price + duration};
  if (kind == "small columns") return {0x1p-23 * price, 0x1p-23 * price + 0x1p-32 * duration};
  return {year, year * year, year * year * year};
}

auto generate_kinds() {
  return Catch::Generators::values<std::string_view>({"start, end", "start, end, duration",
                                                      "price, tax, total", "price per level, fee, total",
                                                      "small columns", "powers"});
}

/// One-hot columns for `level_count` levels, followed by dense columns.
test::SparseProblem make_problem(std::string_view kind, Index row_count, Index level_count) {
  test::Random random(1);
  const Vec effects = test::draw_gaussian(random, level_count);
  test::SparseProblem problem{{}, 0.3 * test::draw_gaussian(random, row_count), Vec(row_count)};
  std::vector<Eigen::Triplet<double, Index>> entries;
  for (Index i = 0; i < row_count; ++i) {
    const Index level = i % level_count;
    const double u = random.uniform();
    const double v = random.uniform();
    entries.emplace_back(i, level, 1);
    Index j = level_count;
    for (const double value : make_dense_values(kind, u, v, level)) entries.emplace_back(i, j++, value);
    problem.y[i] += effects[level] + 2 * u + v;
    problem.w[i] = 0.5 + random.uniform();
  }
  problem.X.resize(row_count, entries.back().col() + 1);
  problem.X.setFromTriplets(entries.begin(), entries.end());
  return problem;
}

TEST_CASE("conjugate gradients match exact arithmetic on dependent dense columns") {
  const std::string_view kind = GENERATE(generate_kinds());
  const double alpha = GENERATE(0.0, 1.0);
  const bool fit_intercept = GENERATE(true, false);
  CAPTURE(kind, alpha, fit_intercept);
  const test::SparseProblem data = make_problem(kind, 48, 12);
  const auto& [X, y, weights] = data;
  const auto solution = test::solve_sparse_ridge(data, fit_intercept, alpha);
  REQUIRE(solution);
  const Vec expected = test::solve_exact_ridge(Mat(X), y, weights, fit_intercept, alpha).coef;
  const Vec norms = Mat(X).colwise().norm();
  CHECK(test::relative_error(solution->coefs.cwiseProduct(norms), expected.cwiseProduct(norms)) < 1e-6);
}

TEST_CASE("large sparse fits with dependent dense columns satisfy the normal equations") {
  const std::string_view kind = GENERATE(generate_kinds());
  CAPTURE(kind);
  const test::SparseProblem problem = make_problem(kind, 20'000, 6000);
  const test::Sparse& X = problem.X;
  const Vec norms = (X.cwiseAbs2().transpose() * Vec::Ones(X.rows())).cwiseSqrt();
  const auto check_gradient = [&](const Vec& coef, double intercept, double alpha) {
    const Vec residuals = (problem.y - X * coef).array() - intercept;
    const Vec gradient = X.transpose() * residuals - alpha * coef;
    CHECK(gradient.cwiseQuotient(norms).lpNorm<Eigen::Infinity>() < 1e-8 * problem.y.norm());
  };
  const auto unpenalized = LinearRegression{}.fit(X, problem.y);
  check_gradient(unpenalized.coef(), unpenalized.intercept(), 0);
  // The minimum-norm solution is orthogonal to the null vector of the one-hot columns.
  CHECK(std::abs(unpenalized.coef().head(6000).sum()) < 1e-6);
  const auto ridge = Ridge{}.fit(test::SparseByRows(X), problem.y);
  check_gradient(ridge.coef(), ridge.intercept(), 1);
  const Path path = ridge_path(X, problem.y, {.alphas = {10, 0.1}});
  check_gradient(path.coefs.row(1).transpose(), path.intercepts[1], 0.1);
}

}  // namespace sparse_dense_columns_test
