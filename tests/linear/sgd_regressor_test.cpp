#include "regress/linear/sgd_regressor.hpp"

#include "regress/linear/linear_regression.hpp"
#include "support/contract.hpp"

namespace sgd_regressor_test {

using namespace regress;
using test::relative_error;

SGDRegressorOptions make_full_batch_options(Penalty penalty, double alpha = 0,
                                            Loss loss = Loss::squared_error) {
  return {.loss = loss,
          .penalty = penalty,
          .alpha = alpha,
          .max_iter = 300,
          .tol = std::nullopt,
          .epsilon = 0.5,
          .learning_rate = LearningRate::constant,
          .eta0 = 0.4,
          .batch_size = 0};
}

TEST_CASE("SGDRegressor satisfies the estimator contract") {
  const test::Contract stochastic_contract{
      .weights_repeat_rows = false, .ignores_row_order = false, .ignores_shifts = false};
  test::check_contract(SGDRegressor({.max_iter = 3}), stochastic_contract);
  test::check_contract(SGDRegressor({.max_iter = 3, .batch_size = 16}), stochastic_contract);
  test::check_contract(SGDRegressor({.penalty = Penalty::elasticnet, .max_iter = 20, .batch_size = 0}),
                       {.ignores_shifts = false});
}

TEST_CASE("full-batch descent reaches least squares, with a monotonically decreasing cost") {
  const auto [X, y] = test::make_linear_problem(1, 200, 5);
  const auto exact = LinearRegression{}.fit(X, y);
  const auto model = SGDRegressor(make_full_batch_options(Penalty::none)).fit(X, y);
  CHECK(relative_error(model.coef(), exact.coef()) < 1e-12);
  CHECK_THAT(model.intercept(), test::WithinRel(exact.intercept(), 1e-12));
  const Vec costs = model.loss_curve();
  REQUIRE(costs.size() == 300);
  CHECK((costs.tail(299) - costs.head(299)).maxCoeff() < 1e-15);
  CHECK_THAT(costs[299], test::WithinRel((y - exact.predict(X)).squaredNorm() / 400, 1e-12));
}

TEST_CASE("full-batch descent satisfies the optimality conditions of each loss and penalty") {
  const auto loss = GENERATE(Loss::squared_error, Loss::huber, Loss::squared_epsilon_insensitive);
  const auto [penalty, l1] = GENERATE(std::pair{Penalty::l2, 0.0}, std::pair{Penalty::l1, 0.2},
                                      std::pair{Penalty::elasticnet, 0.03});
  const auto [X, y] = test::make_linear_problem(2, 150, 6);
  const auto model = SGDRegressor(make_full_batch_options(penalty, 0.2, loss)).fit(X, y);
  Vec derivatives = model.predict(X) - y;
  const Vec clipped = derivatives.cwiseMax(-0.5).cwiseMin(0.5);
  if (loss != Loss::squared_error)
    derivatives = loss == Loss::huber ? clipped : Vec(2 * (derivatives - clipped));
  const Vec gradient = X.transpose() * derivatives / 150 + (0.2 - l1) * model.coef();
  CHECK(std::abs(derivatives.mean()) < 1e-6);
  for (Index j = 0; j < 6; ++j) {
    const double coef = model.coef()[j];
    CHECK((coef == 0 ? std::abs(gradient[j]) - l1 : std::abs(gradient[j] + std::copysign(l1, coef))) < 1e-6);
  }
}

TEST_CASE("stochastic descent approaches weighted least squares under every schedule") {
  const auto rate = GENERATE(LearningRate::constant, LearningRate::invscaling, LearningRate::adaptive);
  const Index batch_size = GENERATE(1, 7);
  auto [X, y] = test::make_linear_problem(3, 1000, 3);
  Vec weights = Vec::Constant(1000, 900);
  weights.head(500).setConstant(100);
  y.head(500) += 2 * X.col(0).head(500);
  const auto model = SGDRegressor({.learning_rate = rate, .batch_size = batch_size}).fit(X, y, weights);
  CHECK(model.converged());
  const double gap = LinearRegression{}.fit(X, y, weights).score(X, y, weights) - model.score(X, y, weights);
  CHECK(gap < (rate == LearningRate::adaptive ? 1e-5 : 5e-3));
}

TEST_CASE("a stochastic L1 penalty gives exact zeros") {
  const auto [X, noise] = test::make_linear_problem(4, 500, 6);
  const Vec y = 3 * X.col(0) + 0.1 * noise.reverse();
  const Vec coef = SGDRegressor({.penalty = Penalty::l1, .alpha = 0.3}).fit(X, y).coef();
  CHECK_THAT(coef[0], test::WithinAbs(2.7, 0.1));
  CHECK(coef.tail(5).isZero(0));
}

TEST_CASE("descent does not depend on the units or the offset of the target") {
  const auto [X, y] = test::make_linear_problem(5, 100, 3);
  const double unit = GENERATE(1e-9, 1.0, 1e9);
  const Vec target = unit * (y.array() + 1e6);
  CHECK(SGDRegressor{}.fit(X, target).score(X, target) > LinearRegression{}.fit(X, y).score(X, y) - 0.005);
}

TEST_CASE("divergence at any rate throws ConvergenceError") {
  const test::Problem problem = test::make_linear_problem(6, 100, 3);
  const Mat& X = problem.X;
  const Vec& y = problem.y;
  CHECK_ERROR(SGDRegressor{}.fit(1000 * X, y), ConvergenceError, "learning rate (eta0 = 0.01)");
  CHECK_ERROR(SGDRegressor({.loss = Loss::huber}).fit(1e5 * X, y), ConvergenceError, "scaling");
  CHECK_ERROR(SGDRegressor{}.partial_fit(1000 * X, y), ConvergenceError, "SGDRegressor::partial_fit");
  const SGDRegressorOptions marginally_unstable{
      .learning_rate = LearningRate::constant, .eta0 = 2.001, .batch_size = 0};
  CHECK_ERROR(SGDRegressor(marginally_unstable).fit({-1, 1}, {0, 1}), ConvergenceError, "diverged");
}

TEST_CASE("partial_fit on chunks equals one epoch on all rows") {
  const test::Problem problem = test::make_linear_problem(7, 90, 3);
  const Mat& X = problem.X;
  const Vec& y = problem.y;
  const SGDRegressorOptions options{.fit_intercept = false, .max_iter = 1, .shuffle = false};
  const Vec weights = Vec::Constant(90, 3);
  const Index chunk_size = GENERATE(1, 30);
  SGDRegressor model(options);
  for (Index i = 0; i < 90; i += chunk_size) {
    model.partial_fit(X.middleRows(i, chunk_size), y.segment(i, chunk_size), weights.segment(i, chunk_size));
  }
  CHECK(relative_error(model.coef(), SGDRegressor(options).fit(X, y).coef()) < 1e-13);
  CHECK(model.n_iter() == 90 / chunk_size);
  CHECK(model.n_steps() == 90);

  const Vec before = model.coef();
  CHECK_ERROR(model.partial_fit(X.leftCols(2), y), InvalidArgument, "fitted on 3 columns");
  CHECK_ERROR(model.partial_fit(1e4 * X, y), ConvergenceError, "diverged");
  CHECK(model.coef() == before);
  CHECK(model.n_iter() == 90 / chunk_size);
}

TEST_CASE("RowShuffler visits each row once and mixes rows across windows") {
  const Mat X = Vec::LinSpaced(50001, 0, 50000).replicate(1, 2);
  const detail::TileSource source(detail::view(X));
  const detail::sgd::TrainingData<> rows{source, X.col(0), -X.col(0)};
  detail::sgd::RowShuffler<> shuffler(rows, 16000);
  test::Random random(8);
  for (int epoch = 0; epoch < 2; ++epoch) {
    std::vector<double> visited;
    shuffler.for_each_row(&random, [&](const auto& x, double y, double weight) {
      visited.push_back(x[1] == y && weight == -y ? x[0] : -1);
    });
    CHECK_THAT(Vec::Map(visited.data(), 3000).mean(), test::WithinAbs(25000, 4000));
    std::sort(visited.begin(), visited.end());
    CHECK(relative_error(Vec::Map(visited.data(), std::ssize(visited)), X.col(0)) == 0);
  }
}

TEST_CASE("RowShuffler yields the same wide rows in either storage order") {
  test::Random random(9);
  const Mat X = test::draw_gaussian(random, 1100, 261);
  const Mat transposed = X.transpose();
  const auto check = [&](const detail::RowSource& source) {
    Mat visited = Mat::Zero(X.rows(), X.cols());
    const detail::sgd::TrainingData<> rows{source, Vec::LinSpaced(1100, 0, 1099), Vec::Ones(1100)};
    detail::sgd::RowShuffler<>(rows, 1).for_each_row(
        &random, [&](const auto& x, double y, double) { visited.row(std::lround(y)) += x.transpose(); });
    CHECK(visited == X);
  };
  check(detail::TileSource(detail::view(X)));
  check(detail::RowMajorSource(detail::view(transposed)));
}

TEST_CASE("SGDRegressor errors name the invalid option or value") {
  const auto fit = [](const SGDRegressorOptions& options) {
    SGDRegressor<float>(options).fit({1, 2}, {1, 3});
  };
  CHECK_ERROR(fit({.eta0 = 0}), InvalidArgument, "SGDRegressor::fit: eta0 is 0");
  CHECK_ERROR(fit({.l1_ratio = 2}), InvalidArgument, "l1_ratio is 2");
  CHECK_ERROR(fit({.tol = -1}), InvalidArgument, "tol is -1");
  CHECK_ERROR(fit({.batch_size = -1}), InvalidArgument, "batch_size is -1");
  CHECK_ERROR(SGDRegressor{}.fit({1, 2}, {-1e200, 1e200}), InvalidArgument, "scale y down");
  CHECK_ERROR(fit({.progress = [](const Progress&) { return false; }}), Cancelled, "1 of 1000");
}

}  // namespace sgd_regressor_test
