#include "regress/linear/lasso.hpp"

#include "regress/linear/elastic_net.hpp"
#include "regress/linear/linear_regression.hpp"
#include "regress/linear/ridge.hpp"
#include "support/contract.hpp"
#include "support/optimality.hpp"

namespace lasso_test {

using namespace test;
using regress::ElasticNet;
using regress::InvalidArgument;
using regress::Lasso;
using regress::LinearRegression;
using regress::Ridge;

TEST_CASE("Lasso, ElasticNet and positive fits satisfy the estimator contract") {
  check_contract(Lasso({.alpha = 0.1}));
  check_contract(ElasticNet({.alpha = 0.1}));
  check_contract(LinearRegression({.positive = true}));
  check_contract(Ridge({.positive = true}));
}

TEST_CASE("Lasso shrinks orthogonal columns by alpha") {
  const Mat square{{1, 1}, {1, -1}, {-1, 1}, {-1, -1}};
  CHECK(relative_error(Lasso({.alpha = 0.25}).fit(square, {2, 0, 0, -2}).coef(), make_vector({0.75, 0.75})) <
        1e-15);
  const Mat with_zeros{{-1, 0}, {0, 0}, {1, 0}};
  CHECK(relative_error(Lasso({.alpha = 0.5}).fit(with_zeros, {-2, 0, 2}).coef(), make_vector({1.25, 0})) <
        1e-15);
  CHECK_THAT(Lasso<float>({.alpha = 0.5}).fit({-1, 0, 1}, {-2, 0, 2}).coef()[0], WithinRel(1.25F));
}

TEST_CASE("Lasso fits a constant target by its intercept") {
  const auto model = Lasso({.alpha = 0.1}).fit({0, 1, 2}, {5, 5, 5});
  CHECK(model.coef()[0] == 0);
  CHECK(model.intercept() == 5);
  CHECK(model.converged());
  CHECK(model.dual_gap() == 0);
}

TEST_CASE("Lasso distinguishes nearly equal columns") {
  const Mat X{{1, 1}, {2, 2}, {3, 3}, {4, 4.1}};
  const Vec coef = Lasso({.alpha = 1e-10}).fit(X, X.col(1)).coef();
  CHECK(coef[0] == 0);
  CHECK_THAT(coef[1], WithinAbs(1, 1e-9));
}

TEST_CASE("without an L1 term the elastic net is ridge, and without a penalty least squares") {
  CHECK_THAT(ElasticNet({.alpha = 2, .l1_ratio = 0}).fit({-1, 0, 1}, {8, 10, 12}).coef()[0],
             WithinRel(0.5, 1e-15));
  const auto [X, y] = make_linear_problem(4, 8, 20);
  CHECK(have_same_bits(Lasso({.alpha = 0}).fit(X, y).coef(), LinearRegression{}.fit(X, y).coef()));
}

TEST_CASE("Lasso finds the optimum on the powers of five points") {
  Mat X = Mat::Ones(5, 6);
  for (Index j = 1; j < 6; ++j) X.col(j) = X.col(j - 1).cwiseProduct(make_vector({1, 2, 3, 4, 5}));
  const Vec y = make_vector({5.5, 7, 9.5, 12.5, 13});
  const auto weak_penalty = Lasso({.alpha = 0.1}).fit(X, y);
  CHECK((weak_penalty.coef() - make_vector({0, 0, 0, 0.2000003, 0, -0.0055826})).cwiseAbs().maxCoeff() <
        5e-8);
  CHECK_THAT(weak_penalty.intercept(), WithinAbs(5.4406266, 5e-8));
  const auto strong_penalty = Lasso({.alpha = 0.5}).fit(X, y);
  CHECK((strong_penalty.coef() - make_vector({0, 0, 0, 0, 0.0876505, -0.0152440})).cwiseAbs().maxCoeff() <
        5e-8);
  CHECK_THAT(strong_penalty.intercept(), WithinAbs(5.8289565, 5e-8));
}

TEST_CASE("duplicated columns do not change the lasso fit") {
  const Index cols = GENERATE(5, 100);
  const double alpha = GENERATE(0.1, 1e-9);
  const auto [X, y] = make_linear_problem(5, 20, cols);
  Mat duplicated(20, 2 * cols);
  duplicated << X, X;
  const Vec duplicated_coef = Lasso({.alpha = alpha}).fit(duplicated, y).coef();
  const Vec expected = Lasso({.alpha = alpha}).fit(X, y).coef();
  CHECK(relative_error(duplicated_coef.head(cols) + duplicated_coef.tail(cols), expected) < 1e-10);
  CHECK(compute_optimality_error(X, y, expected, {.alpha = alpha}) < 1e-14);
}

TEST_CASE("the lasso is equivariant under extreme scaling of X and y") {
  const Index cols = GENERATE(5, 80);
  const double scale = GENERATE(1e-160, 1e160, 1e200);
  const auto [X, y] = make_linear_problem(6, 30, cols);
  const auto unscaled = Lasso({.alpha = 0.05}).fit(X, y);
  const auto scaled_X = Lasso({.alpha = 0.05 * scale}).fit(Mat(X * scale), y);
  CHECK(relative_error(scaled_X.coef() * scale, unscaled.coef()) < 1e-11);
  CHECK_THAT(scaled_X.intercept(), WithinRel(unscaled.intercept(), 1e-11));
  CHECK(relative_error(Lasso({.alpha = 0.05 * scale}).fit(X, Vec(y * scale)).coef() / scale,
                       unscaled.coef()) < 1e-11);
  Mat one_scaled = X;
  one_scaled.col(1) *= scale;
  CHECK(compute_optimality_error(one_scaled, y, ElasticNet({.alpha = 0.05}).fit(one_scaled, y).coef(),
                                 {0.05, 0.5}) < 1e-14);
}

TEST_CASE("a row of weight 0 does not affect the lasso") {
  const Index cols = GENERATE(5, 80);
  auto [X, y] = make_linear_problem(7, 30, cols);
  X.row(0).setConstant(-999999999);
  y[0] = -999999999;
  Vec weights = Vec::Ones(30);
  weights[0] = 0;
  const Lasso prototype({.alpha = 0.05});
  CHECK(relative_error(fit_copy(prototype, X, y, weights).coef(),
                       fit_copy(prototype, X.bottomRows(29), y.tail(29)).coef()) < 1e-11);
}

TEST_CASE("a wide lasso is the same for every storage format and thread count, and rejects NaN") {
  Problem problem = make_linear_problem(8, 150, 3000);
  Mat& X = problem.X;
  const Vec& y = problem.y;
  const auto coef = [&](const auto& data) { return Lasso({.alpha = 2}).fit(data, y).coef(); };
  const Vec serial = run_with_threads(1, [&] { return coef(X); });
  CHECK(compute_optimality_error(X, y, serial, {.alpha = 2}) < 1e-14);
  CHECK(have_same_bits(run_with_threads(5, [&] { return coef(X); }), serial));
  CHECK(relative_error(coef(RowMajorMat(X)), serial) < 1e-11);
  CHECK(relative_error(coef(Eigen::MatrixXf(X.cast<float>())), serial) < 1e-4);
  X(17, 2900) = std::numeric_limits<double>::quiet_NaN();
  CHECK_ERROR(coef(X), InvalidArgument, "Lasso::fit: X(17, 2900) is NaN");
}

TEST_CASE("a tiny alpha on wide data takes few iterations, from any initial point") {
  const auto [X, y] = make_linear_problem(13, 80, 800);
  auto model = Lasso({.alpha = GENERATE(1e3, 1.0)}).fit(X, y);
  model.set_options({.alpha = 1e-10, .warm_start = true});
  CHECK(compute_optimality_error(X, y, model.fit(X, y).coef(), {.alpha = 1e-10}) < 1e-15);
  CHECK(model.n_iter() < 100);
}

TEST_CASE("an elastic net may use far more columns than there are rows") {
  auto [X, y] = make_linear_problem(12, 20, 700);
  const bool positive = GENERATE(false, true);
  X.col(3) *= GENERATE(1.0, 1e12);
  X.col(4).setConstant(7);
  const Vec weights = Vec::LinSpaced(20, 0, 2);
  const Vec coef = ElasticNet({.alpha = 1, .l1_ratio = 1e-3, .positive = positive}).fit(X, y, weights).coef();
  CHECK((coef.array() != 0).count() > 250);
  CHECK(compute_optimality_error(X, y, coef, {1, 1e-3, true, positive, weights}) < 1e-14);
}

TEST_CASE("reaching max_iter throws unless allow_unconverged is set") {
  const Problem problem = make_linear_problem(9, 40, 30);
  const Mat& X = problem.X;
  const Vec& y = problem.y;
  CHECK_ERROR(Lasso({.alpha = 0.01, .max_iter = 2}).fit(X, y), regress::ConvergenceError, "max_iter = 2");
  const auto unconverged = Lasso({.alpha = 0.01, .max_iter = 2, .allow_unconverged = true}).fit(X, y);
  const auto exact = Lasso({.alpha = 0.01}).fit(X, y);
  const auto objective = [&](const Lasso<>& model) {
    return (y - model.predict(X)).squaredNorm() / 80 + 0.01 * model.coef().lpNorm<1>();
  };
  CHECK_FALSE(unconverged.converged());
  CHECK(unconverged.n_iter() == 2);
  CHECK(unconverged.dual_gap() >= objective(unconverged) - objective(exact));
  CHECK(exact.dual_gap() < 1e-20);
  CHECK(have_same_bits(Lasso({.alpha = 0.01, .tol = 0.1}).fit(X, y).coef(), exact.coef()));
}

TEST_CASE("a warm start saves iterations and does not change the solution") {
  const Index cols = GENERATE(30, 90);
  const auto [X, y] = make_linear_problem(10, 40, cols);
  auto model = Lasso({.alpha = 0.11, .warm_start = true}).fit(X, y);
  CHECK(model.fit(X, y).n_iter() == 0);
  model.set_options({.alpha = 0.1, .warm_start = true});
  const auto cold = Lasso({.alpha = 0.1}).fit(X, y);
  CHECK(model.fit(X, y).n_iter() < cold.n_iter());
  CHECK(relative_error(model.coef(), cold.coef()) < 1e-11);

  model.set_options({.alpha = 0.1, .warm_start = true, .positive = true});
  const Problem other = make_linear_problem(11, 10, cols);
  CHECK(compute_optimality_error(other.X, other.y, model.fit(other.X, other.y).coef(),
                                 {.alpha = 0.1, .positive = true}) < 1e-14);
  CHECK(model.fit(X.leftCols(3), y).n_features_in() == 3);
}

TEST_CASE("non-negative least squares sets negative coefficients to 0") {
  const Mat X{{1, 1}, {1, -1}, {-1, 1}, {-1, -1}};
  const Vec y = X * make_vector({2, -3});
  CHECK(relative_error(LinearRegression({.positive = true}).fit(X, y).coef(), make_vector({2, 0})) < 1e-15);
  CHECK(relative_error(Ridge({.alpha = 4, .positive = true}).fit(X, y).coef(), make_vector({1, 0})) < 1e-15);
}

TEST_CASE("Lasso and ElasticNet errors name the invalid option") {
  CHECK_ERROR(Lasso({.alpha = -1}).fit({1, 2}, {1, 2}), InvalidArgument, "Lasso::fit: alpha is -1");
  CHECK_ERROR(Lasso({.max_iter = 0}).fit({1, 2}, {1, 2}), InvalidArgument, "max_iter is 0");
  CHECK_ERROR(Lasso({.tol = -1}).fit({1, 2}, {1, 2}), InvalidArgument, "tol is -1");
  CHECK_ERROR(ElasticNet({.l1_ratio = 1.5}).fit({1, 2}, {1, 2}), InvalidArgument, "l1_ratio is 1.5");
}

}  // namespace lasso_test
