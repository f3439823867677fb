#include "regress/solvers/least_squares/mixed_precision.hpp"

#include <bit>

#include "regress/linear/ridge.hpp"
#include "support/catch.hpp"
#include "support/compare.hpp"
#include "support/random_data.hpp"
#include "support/threads.hpp"

namespace mixed_precision_test {

using namespace test;
using regress::Ridge;
namespace detail = regress::detail;

constexpr Index rows = 800;
constexpr Index cols = 387;

struct PlantedProblem : Problem {
  Vec coef;
  Vec weights;
};

/// Integers whose ridge solution is known exactly. The last rows are pairs d e_j and -d e_j, whose residuals
/// balance the penalty on coefficient j; all other residuals are 0.
PlantedProblem make_planted_problem(std::uint32_t seed, Index row_count, double alpha, double intercept) {
  Random random(seed);
  PlantedProblem data{{(16 * draw_gaussian(random, row_count + 2 * cols, cols)).array().round(), {}},
                      (8 * draw_gaussian(random, cols)).array().round(),
                      Vec::Ones(row_count + 2 * cols)};
  data.X.bottomRows(2 * cols) << Mat::Identity(cols, cols), -Mat::Identity(cols, cols);
  data.y = (data.X * data.coef).array() + intercept;
  data.y.tail(cols) -= alpha / 2 * data.coef;
  data.y.segment(row_count, cols) += alpha / 2 * data.coef;
  data.weights.head(row_count).setLinSpaced(0, 3);
  return data;
}

bool is_solved_quantized(const Mat& X, const Vec& y, double alpha) {
  const detail::DatasetInput input({"test"}, X, y, detail::Weights{});
  const detail::Problem problem{.data = *input, .l2 = alpha};
  return detail::select_algorithm(problem) == detail::Algorithm::mixed_precision &&
         detail::solve_with_quantized_gram(problem).has_value();
}

Vec fit_in_double(const Mat& X, const Vec& y, double alpha) {
  const detail::DatasetInput input({"test"}, X, y, detail::Weights{});
  return detail::solve_gram(detail::Problem{.data = *input, .l2 = alpha}).coefs;
}

TEST_CASE("Ridge on hundreds of columns is exact through a quantized Gram matrix") {
  const auto data = make_planted_problem(1, 500, 4, 7);
  REQUIRE(is_solved_quantized(data.X, data.y, 4));
  const auto check = [&](const Ridge<>& model) {
    CHECK(relative_error(model.coef(), data.coef) < 1e-15);
    CHECK_THAT(model.intercept(), WithinRel(7, 1e-14));
  };
  check(Ridge({.alpha = 4}).fit(data.X, data.y));
  check(Ridge({.alpha = 4}).fit(RowMajorMat(data.X), data.y, data.weights));
  check(Ridge({.alpha = 4}).fit(Eigen::MatrixXf(data.X.cast<float>()), data.y));
}

TEST_CASE("a quantized Gram matrix handles large means, small singular values and no intercept") {
  const Index row_count = GENERATE(100, 500);
  const double alpha = GENERATE(0.5, 32.0);
  const auto data = make_planted_problem(2, row_count, alpha, 0);
  const Mat shifted = data.X.array() + 0x1p30;
  // Small singular values slow the refinement so much that some kernels fall back to double.
  if (row_count > cols || alpha > 1) REQUIRE(is_solved_quantized(shifted, data.y, alpha));
  const auto model = Ridge({.alpha = alpha}).fit(shifted, data.y);
  CHECK(relative_error(model.coef(), data.coef) < 1e-14);
  CHECK_THAT(model.intercept(), WithinRel(-0x1p30 * data.coef.sum(), 1e-13));
  const auto without_intercept = Ridge({.alpha = alpha, .fit_intercept = false}).fit(data.X, data.y);
  CHECK(relative_error(without_intercept.coef(), data.coef) < 1e-14);
}

TEST_CASE("a constant column gets exactly 0, and a tiny one keeps its coefficient") {
  auto [X, y] = make_linear_problem(3, rows, cols);
  X.col(0).setConstant(3e9 + 0.1);
  X.col(1) *= 1e-30;
  REQUIRE(is_solved_quantized(X, y, 1));
  const Vec coef = Ridge{}.fit(X, y).coef();
  CHECK(coef[0] == 0);
  CHECK_THAT(coef[1], WithinRel(fit_in_double(X, y, 1)[1], 1e-9));
}

TEST_CASE("data whose squares are out of range, or that is dependent, is solved in double") {
  auto [X, y] = make_linear_problem(4, rows, cols);
  double alpha = 1;
  SECTION("a huge column") { X.col(5) *= 1e200; }
  SECTION("a tiny target") { y *= 1e-200; }
  SECTION("dependent columns") {
    X.col(7) = X.col(8) - X.col(9);
    alpha = 1e-9;
  }
  CHECK(relative_error(Vec(Ridge({.alpha = alpha}).fit(X, y).coef() / y[0]),
                       Vec(fit_in_double(X, y, alpha) / y[0])) < 1e-13);
}

TEST_CASE("the quantized path reports a NaN, and is bitwise reproducible for any thread count") {
  auto problem = make_linear_problem(5, 1300, 610);
  const auto run = [&] { return Ridge{}.fit(problem.X, problem.y).coef(); };
  CHECK(have_same_bits(run_with_threads(1, run), run_with_threads(3, run)));
  problem.X(900, 3) = std::bit_cast<double>(~std::uint64_t{0});
  CHECK_ERROR(run(), regress::InvalidArgument, "NaN");
}

}  // namespace mixed_precision_test
