#include <cmath>

#include "regress/linear/linear_regression.hpp"
#include "regress/linear/ridge.hpp"
#include "support/catch.hpp"
#include "support/compare.hpp"
#include "support/exact_ridge.hpp"
#include "support/random_data.hpp"

namespace least_squares_test {

using namespace test;

Mat draw_orthonormal(Random& random, Index rows, Index cols) {
  Mat Q = draw_gaussian(random, rows, cols);
  for (Index j = 0; j < cols; ++j) {
    for (Index k = 0; k < 2 * j; ++k) Q.col(j) -= Q.col(k % j).dot(Q.col(j)) * Q.col(k % j);
    Q.col(j).normalize();
  }
  return Q;
}

/// The singular values are log-spaced from 1 to 1 / condition.
Mat draw_with_condition(Random& random, Index rows, Index cols, double condition) {
  const Index rank = std::min(rows, cols);
  const Vec values = (Vec::LinSpaced(rank, 0, -1) * std::log(condition)).array().exp();
  const Mat left = draw_orthonormal(random, rows, rank);
  return left * values.asDiagonal() * draw_orthonormal(random, cols, rank).transpose();
}

/// A problem whose weights, intercept, scales and offsets follow from the bits of its seed.
struct TestProblem {
  Mat X;
  Vec y;
  Vec weights;
  Vec scales;
  bool intercept;

  TestProblem(std::uint32_t seed, Random& random, const Mat& columns, double offset, int decades)
      : X(columns), weights(Vec::Ones(X.rows())), scales(Vec::Ones(X.cols())), intercept(seed % 2 == 0) {
    const Vec coef = draw_gaussian(random, X.cols());
    y = X * coef + (seed % 3 == 0 ? 1e-9 : 0.1) * draw_gaussian(random, X.rows());
    for (Index i = 0; seed / 2 % 2 == 1 && i < X.rows(); ++i)
      weights[i] = i == 1 ? 0 : 0.1 + 3 * random.uniform();
    for (Index j = 0; j < X.cols(); ++j) {
      if (intercept) X.col(j).array() += offset * static_cast<double>(random.draw_index(3));
      if (seed / 4 % 2 == 1) scales[j] = std::exp2(std::round(3.32 * decades * (2 * random.uniform() - 1)));
      X.col(j) *= scales[j];
    }
  }

  template <class Model>
  double compute_error(Model& model, double alpha) const {
    model.fit(X, y, weights);
    const ExactFit exact = solve_exact_ridge(X, y, weights, intercept, alpha);
    const double term_sum = X.row(0).cwiseAbs().dot(exact.coef.cwiseAbs()) + std::abs(y[0]);
    return std::max(relative_error(model.coef().cwiseProduct(scales), exact.coef.cwiseProduct(scales)),
                    std::abs(model.intercept() - exact.intercept) / term_sum);
  }
};

struct Shape {
  Index rows, cols;
};

TEST_CASE("full-rank least squares matches the exact solution at any condition and scale") {
  const Shape shape = GENERATE(Shape{45, 7}, Shape{7, 15});
  const double condition = GENERATE(1.0, 1e2, 1e4, 1e6, 1e8, 1e10, 1e12);
  for (std::uint32_t seed = 0; seed < 8; ++seed) {
    CAPTURE(shape.rows, condition, seed);
    Random random(seed + 100);
    // After scaling, only the largest columns of wide data matter, and at 1e12 they may be numerically
    // dependent.
    const int decades = shape.cols > shape.rows && condition > 1e10 ? 0 : 150;
    const TestProblem problem(seed, random, draw_with_condition(random, shape.rows, shape.cols, condition),
                              1e7 / condition, decades);
    regress::LinearRegression model({.fit_intercept = problem.intercept});
    CHECK(problem.compute_error(model, 0) < (condition <= 1e10 ? 1e-10 : 1e-7));
  }
}

TEST_CASE("ridge matches the exact solution at any condition and scale") {
  const Shape shape = GENERATE(Shape{45, 7}, Shape{7, 15});
  const double condition = GENERATE(1.0, 1e5, 1e10);
  const double alpha = GENERATE(1e-18, 1e-6, 10.0);
  for (std::uint32_t seed = 0; seed < 8; ++seed) {
    CAPTURE(shape.rows, condition, alpha, seed);
    Random random(seed + 200);
    const TestProblem problem(seed, random, draw_with_condition(random, shape.rows, shape.cols, condition),
                              1e7 / condition, seed < 6 ? 9 : 150);
    regress::Ridge model({.alpha = alpha, .fit_intercept = problem.intercept});
    CHECK(problem.compute_error(model, alpha) < 1e-10);
  }
}

TEST_CASE("dependent columns get the exact minimum-norm solution") {
  const Shape shape = GENERATE(Shape{45, 9}, Shape{8, 14});
  const double alpha = GENERATE(0.0, 1e-14, 1e-3);
  for (std::uint32_t seed = 0; seed < 16; ++seed) {
    CAPTURE(shape.rows, alpha, seed);
    Random random(seed + 300);
    // Small integers keep the dependence exact.
    Mat columns = (8 * draw_gaussian(random, shape.rows, shape.cols)).array().round();
    for (Index j = 5; j < shape.cols; ++j) {
      const Vec first = columns.col(random.draw_index(5));
      columns.col(j) = first + static_cast<double>(random.draw_index(3)) * columns.col(random.draw_index(5));
    }
    const TestProblem problem(seed, random, columns, 1024, seed < 8 ? 6 : 100);
    regress::Ridge model({.alpha = alpha, .fit_intercept = problem.intercept});
    CHECK(problem.compute_error(model, alpha) < 1e-9);
    CHECK(regress::LinearRegression({.fit_intercept = problem.intercept}).fit(problem.X, problem.y).rank() ==
          5);
  }
}

TEST_CASE("columns that are both dependent and ill conditioned get the exact minimum-norm solution") {
  const Shape shape = GENERATE(Shape{20, 9}, Shape{9, 9}, Shape{8, 10});
  const double condition = GENERATE(1e6, 1e8, 1e10);
  for (std::uint32_t seed = 0; seed < 16; ++seed) {
    CAPTURE(shape.rows, condition, seed);
    Random random(seed + 400);
    Mat columns = draw_with_condition(random, shape.rows, shape.cols, condition);
    if (shape.rows <= shape.cols) {
      columns.row(7) = columns.row(0);
    } else {
      columns.col(8) = columns.col(0);
    }
    const TestProblem problem(seed, random, columns, 0, seed < 8 ? 9 : 150);
    regress::LinearRegression model({.fit_intercept = problem.intercept});
    CHECK(problem.compute_error(model, 0) < 1e-10);
  }
}

TEST_CASE("repeated rows of wide data reduce the rank, unless they differ in a small column") {
  const double alpha = GENERATE(0.0, 1e-6);
  const bool rows_differ = GENERATE(false, true);
  for (std::uint32_t seed = 0; seed < 4; ++seed) {
    CAPTURE(alpha, rows_differ, seed);
    Random random(seed + 600);
    Mat columns = draw_gaussian(random, 9, 20);
    columns.row(8) = columns.row(5) = columns.row(0);
    columns.row(7) = columns.row(2);
    if (rows_differ) columns.col(3) = 1e-20 * draw_gaussian(random, 9);
    const TestProblem problem(seed, random, columns, 0, 0);
    regress::Ridge model({.alpha = alpha, .fit_intercept = problem.intercept});
    CHECK(problem.compute_error(model, alpha) < 1e-10);
    const Index expected_rank =
        (rows_differ ? 7 : 6) - (problem.weights[1] == 0 ? 1 : 0) - (problem.intercept ? 1 : 0);
    regress::LinearRegression unpenalized({.fit_intercept = problem.intercept});
    CHECK(unpenalized.fit(problem.X, problem.y, problem.weights).rank() == expected_rank);
  }
}

TEST_CASE("wide data with a dominant factor, or a few large columns, matches the exact solution") {
  const double strength = GENERATE(1e2, 1e3, 1e4);
  const bool in_few_columns = GENERATE(false, true);
  const double alpha = GENERATE(0.0, 1.0);
  for (std::uint32_t seed = 0; seed < 4; ++seed) {
    CAPTURE(strength, in_few_columns, alpha, seed);
    Random random(seed + 700);
    Mat columns = draw_gaussian(random, 8, 20);
    if (!in_few_columns) columns += strength * draw_gaussian(random, 8) * draw_gaussian(random, 1, 20);
    TestProblem problem(seed, random, columns, 0, 0);
    if (in_few_columns) {
      problem.scales.head(2).setConstant(strength);
      problem.X.leftCols(2) *= strength;
    }
    regress::Ridge model({.alpha = alpha, .fit_intercept = problem.intercept});
    CHECK(problem.compute_error(model, alpha) < 1e-11);
  }
}

TEST_CASE("the blocked factorization recovers the generating coefficients") {
  const Shape shape = GENERATE(Shape{300, 130}, Shape{100, 230});
  const double condition = GENERATE(2.0, 1e3, 1e7);
  CAPTURE(shape.rows, condition);
  Random random(7);
  const Mat X = draw_with_condition(random, shape.rows, shape.cols, condition);
  const Vec coef = X.transpose() * draw_gaussian(random, shape.rows);
  const auto model = regress::LinearRegression({.fit_intercept = false}).fit(X, X * coef);
  CHECK(model.rank() == std::min(shape.rows, shape.cols));
  CHECK(relative_error(model.coef(), coef) < 1e-14 * condition);  // Rounding y moves the solution this far.
}

TEST_CASE("singular() returns the generating singular values") {
  const Shape shape = GENERATE(Shape{40, 6}, Shape{6, 40}, Shape{60, 37}, Shape{37, 60});
  const double condition = GENERATE(1.0, 3.0, 200.0, 1e7);
  const Index count = std::min(shape.rows, shape.cols);
  Random random(8);
  const Mat X = draw_with_condition(random, shape.rows, shape.cols, condition);
  const Vec values = regress::LinearRegression({.fit_intercept = false})
                         .fit(X, draw_gaussian(random, shape.rows))
                         .singular();
  for (Index k = 0; k < count; ++k) {
    const double expected = std::pow(condition, static_cast<double>(-k) / static_cast<double>(count - 1));
    CHECK_THAT(values[k], WithinRel(expected, condition < 1e3 ? 1e-10 : 1e-7));
  }
}

TEST_CASE("singular() is accurate for column scales of any magnitude") {
  Random random(9);
  Vec scales(40);
  for (Index j = 0; j < 40; ++j) scales[j] = std::pow(10.0, static_cast<double>(100 - 5 * (j * 7 % 40)));
  const Mat X = draw_orthonormal(random, 60, 40) * scales.asDiagonal();
  const Vec values =
      regress::LinearRegression({.fit_intercept = false}).fit(X, draw_gaussian(random, 60)).singular();
  for (Index k = 0; k < 40; ++k)
    CHECK_THAT(values[k], WithinRel(std::pow(10.0, static_cast<double>(100 - 5 * k)), 1e-13));
}

/// All products of powers of three columns, up to a total degree.
Mat make_monomials(const Vec& a, const Vec& b, const Vec& c, int degree) {
  Mat X(a.size(), (degree + 1) * (degree + 2) * (degree + 3) / 6);
  Index col = 0;
  for (int total = 0; total <= degree; ++total) {
    for (int i = total; i >= 0; --i) {
      for (int j = total - i; j >= 0; --j)
        X.col(col++) = a.array().pow(i) * b.array().pow(j) * c.array().pow(total - i - j);
    }
  }
  return X;
}

/// The R2 of the exact least-squares fit on `X`.
double compute_exact_r2(const Mat& X, const Vec& y) {
  const ExactFit fit = solve_exact_ridge(X, y, Vec::Ones(y.size()), true, 0);
  return 1 -
         ((y - X * fit.coef).array() - fit.intercept).square().sum() / (y.array() - y.mean()).square().sum();
}

TEST_CASE("the minimum norm costs at most 1e-4 in R2 when the spectrum has no gap") {
  const Index rows = GENERATE(19, 80);
  const double center = GENERATE(3.0, 30.0, 300.0);
  const double alpha = GENERATE(0.0, 1e-12);
  for (std::uint32_t seed = 0; seed < 12; ++seed) {
    CAPTURE(rows, center, alpha, seed);
    Random random(seed + 500);
    const Vec t = draw_gaussian(random, rows);
    const Vec other = draw_gaussian(random, rows);
    // One quantity in two units, each rounded to float.
    const Vec celsius = (t.array() + center).cast<float>().cast<double>();
    const Vec fahrenheit = (1.8 * celsius.array() + 32).cast<float>().cast<double>();
    const Mat X = make_monomials(celsius, fahrenheit, other, 3 + static_cast<int>(seed % 3));
    const Vec y = t.array().square() + t.array() * other.array() + 0.01 * draw_gaussian(random, rows).array();
    // X spans these columns, which include the terms that generate y, so its optimum is at least as good.
    const double reference_r2 = compute_exact_r2(make_monomials(celsius, Vec::Zero(rows), other, 2), y);
    CHECK(regress::Ridge({.alpha = alpha}).fit(X, y).score(X, y) > reference_r2 - 1e-4);
  }
}

}  // namespace least_squares_test
