#include "regress/solvers/solve.hpp"

#include <span>

#include "support/catch.hpp"
#include "support/compare.hpp"
#include "support/exact_ridge.hpp"
#include "support/sparse_data.hpp"

namespace solve_test {

using namespace test;
namespace detail = regress::detail;
using detail::Algorithm;

std::span<const double> to_span(const Vec& values) { return {values.data(), values.data() + values.size()}; }

/// The parts of a `detail::Problem` apart from X and y.
struct Terms {
  Vec weights;
  Vec offset = {};
  Vec penalty_factors = {};
  bool fit_intercept = true;
  double l1 = 0;
  double l2 = 0;

  /// Also checks that the problem is solved by `algorithm`.
  template <class Data>
  detail::Solution solve(const Data& X, const Mat& Y, Algorithm algorithm,
                         const detail::SolverOptions& options = {}) const {
    const detail::DatasetInput input({"solve"}, X, Y, weights, detail::Targets::many);
    const detail::Problem problem{*input, to_span(offset), fit_intercept, l1, l2, to_span(penalty_factors)};
    CHECK(detail::select_algorithm(problem) == algorithm);
    return detail::solve(problem, options);
  }

  /// The largest violation of the KKT conditions, relative to the norms of the column and of the target.
  template <class Data>
  double compute_kkt_error(const Data& X, const Vec& y, const detail::Solution& solution) const {
    const Vec coef = solution.coefs.col(0);
    const Vec residuals = weights.cwiseProduct(Vec((y - offset - X * coef).array() - solution.intercepts[0]));
    const Vec gradient = X.transpose() * residuals - l2 * penalty_factors.cwiseProduct(coef);
    const Vec squared_norms = X.cwiseAbs2().transpose() * weights;
    double error = fit_intercept ? std::abs(residuals.sum()) / std::sqrt(weights.sum()) : 0;
    for (Index j = 0; j < coef.size(); ++j) {
      const double threshold = l1 * penalty_factors[j];
      const double violation = coef[j] == 0 ? std::abs(gradient[j]) - threshold
                                            : std::abs(gradient[j] - std::copysign(threshold, coef[j]));
      if (violation > 0) error = std::max(error, violation / std::sqrt(squared_norms[j]));
    }
    return error / std::sqrt(weights.dot((y - offset).cwiseAbs2()));
  }
};

/// Row 1 has weight 0. Every `stride`th column is unpenalized, and the other factors span 6 decades.
Terms draw_terms(Random& random, Index rows, Index cols, Index stride) {
  Terms terms{Vec(rows), 3 * draw_gaussian(random, rows), Vec(cols)};
  for (Index i = 0; i < rows; ++i) terms.weights[i] = i == 1 ? 0 : 0.1 + 3 * random.uniform();
  for (Index j = 0; j < cols; ++j)
    terms.penalty_factors[j] = j % stride == stride - 1 ? 0 : std::pow(10.0, 6 * random.uniform() - 3);
  return terms;
}

/// The error against exact arithmetic, in coefficients multiplied by `scales`, and in the intercept.
double compute_exact_error(const Mat& X, const Vec& y, const Terms& terms, const Vec& scales) {
  const detail::Solution solution =
      terms.solve(X, y, X.cols() > X.rows() ? Algorithm::wide : Algorithm::gram);
  const ExactFit exact = solve_exact_ridge(X, y, terms.weights, terms.fit_intercept,
                                           Vec(terms.l2 * terms.penalty_factors), terms.offset);
  const double term_sum = X.row(0).cwiseAbs().dot(exact.coef.cwiseAbs()) + std::abs(y[0]);
  return std::max(relative_error(solution.coefs.cwiseProduct(scales), exact.coef.cwiseProduct(scales)),
                  std::abs(solution.intercepts[0] - exact.intercept) / term_sum);
}

TEST_CASE("solve with an offset and penalty factors matches the exact solution") {
  const auto [rows, cols] = GENERATE(std::pair{30, 7}, std::pair{8, 14});
  const double l2 = GENERATE(0.0, 1e-9, 2.0, 1e8);
  for (std::uint32_t seed = 0; seed < 12; ++seed) {
    CAPTURE(rows, l2, seed);
    Random random(seed);
    Terms terms = draw_terms(random, rows, cols, seed % 4 == 3 ? cols + 1 : 3);
    terms.l2 = l2;
    terms.fit_intercept = seed % 2 == 0;
    // With a wider range, the minimum penalty of the reference would no longer be negligible.
    const double decades = seed % 3 == 0 ? 0 : seed % 3 == 1 ? 6 : 60;
    Vec scales(cols);
    for (double& scale : scales) scale = std::pow(10.0, decades * (2 * random.uniform() - 1));
    const Mat X = (draw_gaussian(random, rows, cols).array() + 5).matrix() * scales.asDiagonal();
    CHECK(compute_exact_error(X, draw_gaussian(random, rows), terms, scales) < 1e-10);
  }
}

TEST_CASE("solve with penalty factors matches the exact solution on dependent columns") {
  const auto [rows, cols] = GENERATE(std::pair{30, 9}, std::pair{8, 14});
  const double l2 = GENERATE(1e-18, 1e-9, 2.0);
  for (std::uint32_t seed = 0; seed < 12; ++seed) {
    CAPTURE(rows, l2, seed);
    Random random(seed + 100);
    Terms terms = draw_terms(random, rows, cols, 2 + seed % 3);
    terms.l2 = l2;
    terms.fit_intercept = seed % 2 == 0;
    Mat X = (8 * draw_gaussian(random, rows, cols)).array().round();  // Integers keep the dependence exact.
    for (Index j = 5; j < cols; ++j) {
      const Vec first = X.col(random.draw_index(5));
      X.col(j) = first + static_cast<double>(random.draw_index(3)) * X.col(random.draw_index(5));
    }
    CHECK(compute_exact_error(X, draw_gaussian(random, rows), terms, Vec::Ones(cols)) < 1e-9);
  }
}

TEST_CASE("penalty factors of 0 for all columns give minimum-norm least squares") {
  const auto [rows, cols] = GENERATE(std::pair{20, 5}, std::pair{6, 11});
  auto [X, y] = make_linear_problem(1, rows, cols);
  X.col(4) = 2 * X.col(0);
  const Terms terms{Vec::Ones(rows), Vec::Zero(rows), Vec::Zero(cols), true, 0, 5};
  CHECK(compute_exact_error(X, y, terms, Vec::Ones(cols)) < 1e-12);
}

TEST_CASE("refinement fits the exact difference of the target and the offset") {
  auto [X, y] = make_linear_problem(2, 30, 4);
  X.col(3) = X.col(0) + 1e-9 * X.col(3);
  const Terms terms{Vec::Ones(30), -X.rowwise().sum(), Vec::Ones(4)};
  CHECK(compute_exact_error(X, 1e-12 * y, terms, Vec::Ones(4)) < 1e-12);
}

TEST_CASE("all targets share the offset and the penalty factors") {
  const auto [rows, cols] = GENERATE(std::pair{20, 5}, std::pair{6, 11});
  Random random(3);
  Terms terms = draw_terms(random, rows, cols, 4);
  terms.l2 = 0.5;
  const Mat X = draw_gaussian(random, rows, cols);
  const Mat Y = draw_gaussian(random, rows, 3);
  const detail::Solution solution = terms.solve(X, Y, cols > rows ? Algorithm::wide : Algorithm::gram);
  for (Index k = 0; k < Y.cols(); ++k) {
    const ExactFit exact = solve_exact_ridge(X, Y.col(k), terms.weights, true,
                                             Vec(terms.l2 * terms.penalty_factors), terms.offset);
    CHECK(relative_error(solution.coefs.col(k), exact.coef) < 1e-11);
    CHECK_THAT(solution.intercepts[k], WithinRel(exact.intercept, 1e-11));
  }
}

TEST_CASE("the mixed-precision solution with an offset and penalty factors satisfies the KKT conditions") {
  const auto [X, y] = make_linear_problem(4, 800, 384);
  Random random(5);
  Terms terms = draw_terms(random, 800, 384, 5);
  terms.l2 = 3;
  CHECK(terms.compute_kkt_error(X, y, terms.solve(X, y, Algorithm::mixed_precision)) < 1e-14);
}

TEST_CASE("the sparse solution with an offset and penalty factors satisfies the KKT conditions") {
  // Both shapes are too large for the dense fallback.
  const auto [rows, cols] = GENERATE(std::pair{12000, 5100}, std::pair{2500, 7000});
  const auto [l2, stride] = GENERATE(std::pair{0.0, 7}, std::pair{2.0, 7}, std::pair{2.0, 10000});
  CAPTURE(rows, l2, stride);
  auto [X, y, weights] = make_sparse_problem(6, rows, cols, 12);
  set_column(X, 13, Vec(X.col(6)));  // With a stride of 7, both are unpenalized.
  Random random(7);
  Terms terms = draw_terms(random, rows, cols, stride);
  terms.l2 = l2;
  const detail::Solution solution = terms.solve(X, y, Algorithm::sparse);
  CHECK(terms.compute_kkt_error(X, y, solution) < 1e-11);
}

TEST_CASE("the sparse solution does not depend on the initial point") {
  const auto [rows, cols] = GENERATE(std::pair{4000, 2100}, std::pair{2000, 4000});
  const double l2 = GENERATE(0.0, 2.0);
  const double initial_scale = GENERATE(1.0, 1e200);
  CAPTURE(rows, l2, initial_scale);
  auto [X, y, weights] = make_sparse_problem(12, rows, cols, 12);
  set_column(X, 1, Vec(2 * X.col(0)));
  set_column(X, 2, Vec::Zero(rows));
  Random random(13);
  Terms terms = draw_terms(random, rows, cols, 50);
  terms.l2 = l2;
  if (l2 == 0 || GENERATE(false, true)) terms.penalty_factors = Vec();
  const Vec initial_point = initial_scale * draw_gaussian(random, cols);
  CHECK(relative_error(terms.solve(X, y, Algorithm::sparse, {.initial_point = to_span(initial_point)}).coefs,
                       terms.solve(X, y, Algorithm::sparse).coefs) < 1e-8);
}

TEST_CASE("the elastic net with an offset and penalty factors satisfies the KKT conditions") {
  const auto [rows, cols] = GENERATE(std::pair{60, 12}, std::pair{30, 70});
  const auto [X, y] = make_linear_problem(8, rows, cols);
  Random random(9);
  Terms terms = draw_terms(random, rows, cols, 10);
  terms.l1 = 20;
  terms.l2 = GENERATE(0.0, 1.0);
  const detail::Solution solution = terms.solve(X, y, cols > rows ? Algorithm::wide : Algorithm::gram);
  CHECK(solution.get_convergence(0).converged);
  CHECK((solution.coefs.array() == 0).any());
  CHECK(terms.compute_kkt_error(X, y, solution) < 1e-11);
}

TEST_CASE("iteratively reweighted calls of solve fit a penalized Poisson regression with exposures") {
  Random random(10);
  const Mat X = 0.3 * draw_gaussian(random, 200, 4);
  const Vec log_exposure = 0.5 * draw_gaussian(random, 200);
  const Vec counts =
      (3 * (X.rowwise().sum() + log_exposure + 0.3 * draw_gaussian(random, 200)).array().exp()).floor();
  Terms terms{Vec(), log_exposure, make_vector({0, 1, 1, 5}), true, 0, 10};
  Vec coef = Vec::Zero(4);
  Vec predictor = (counts.array() + 1).log();
  for (int iteration = 0; iteration < 10; ++iteration) {
    terms.weights = predictor.array().exp();
    const Vec response = predictor + (counts - terms.weights).cwiseQuotient(terms.weights);
    const detail::Solution step = terms.solve(X, response, Algorithm::gram, {.initial_point = to_span(coef)});
    coef = step.coefs.col(0);
    predictor = (X * coef + log_exposure).array() + step.intercepts[0];
  }
  const Vec residuals = counts.array() - predictor.array().exp();
  CHECK(std::abs(residuals.sum()) < 1e-10);
  CHECK(relative_error(X.transpose() * residuals, terms.l2 * terms.penalty_factors.cwiseProduct(coef)) <
        1e-11);
}

TEST_CASE("solve rejects an invalid offset, penalty or initial point") {
  using regress::InvalidArgument;
  const auto [X, y] = make_linear_problem(11, 3, 2);
  const Vec ones = Vec::Ones(3);
  const auto solve = [&](const Terms& terms) { return terms.solve(X, y, Algorithm::gram); };
  CHECK_ERROR(solve({ones, Vec::Zero(2)}), InvalidArgument, "offset has 2 entries but must have 3");
  CHECK_ERROR(solve({ones, make_vector({0, std::nan(""), 0})}), InvalidArgument, "offset(1) is NaN");
  CHECK_ERROR(solve({ones, {}, make_vector({1, -2})}), InvalidArgument, "penalty_factors(1) is -2");
  CHECK_ERROR(solve({ones, {}, make_vector({1, 1e300}), true, 0, 1e300}), InvalidArgument, "overflows");
  CHECK_ERROR(solve({.weights = ones, .l2 = -1}), InvalidArgument, "l2 is -1");
  CHECK_ERROR(Terms{ones}.solve(X, y, Algorithm::gram, {.initial_point = to_span(ones)}), InvalidArgument,
              "initial_point has 3 entries but must have 2");
}

}  // namespace solve_test
