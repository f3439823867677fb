#include "regress/neural/mlp_regressor.hpp"

#include "support/contract.hpp"

namespace mlp_regressor_test {

using namespace regress;
using test::relative_error;

TEST_CASE("MLPRegressor keeps the estimator contract") {
  // The 60 rows of the checks are one batch, so their order and their repetition do not matter.
  test::check_contract(MLPRegressor({.max_iter = 4}), {.threaded_rows = 1000});
  test::check_contract(
      MLPRegressor(
          {.hidden_layer_sizes = {40, 16}, .activation = Activation::tanh, .batch_size = 0, .max_iter = 4}),
      {.threaded_rows = 3000});
}

TEST_CASE("a network learns what no line can") {
  test::Random random(1);
  const Mat X = test::draw_gaussian(random, 400, 2);
  const Vec y = X.col(0).cwiseProduct(X.col(1));
  const auto model = MLPRegressor({.hidden_layer_sizes = {30}, .learning_rate_init = 0.02}).fit(X, y);
  CHECK(model.score(X, y) > 0.98);
  CHECK(model.converged());
  CHECK(model.loss_curve().size() == model.n_iter());
  CHECK(model.loss_curve()[model.n_iter() - 1] < model.loss_curve()[0] / 20);
}

TEST_CASE("coefs and intercepts are the network that predicts") {
  const auto [X, y] = test::make_linear_problem(2, 300, 3);
  const auto model = MLPRegressor({.hidden_layer_sizes = {6}, .max_iter = 3}).fit(X, y);
  REQUIRE(model.n_layers() == 3);
  const Mat hidden = ((X * model.coefs()[0]).rowwise() + model.intercepts()[0].transpose()).cwiseMax(0);
  CHECK(relative_error(model.predict(X), (hidden * model.coefs()[1]).array() + model.intercepts()[1][0]) <
        1e-14);
  CHECK_FALSE(model.converged());
  CHECK(MLPRegressor<float>(model.options()).fit(X, y).coefs()[0] == model.coefs()[0].cast<float>());
}

TEST_CASE("predict_one takes a row longer than any layer") {
  test::Random random(6);
  const Mat X = test::draw_gaussian(random, 6, 4200);
  const auto model =
      MLPRegressor({.hidden_layer_sizes = {3}, .activation = Activation::logistic, .max_iter = 1})
          .fit(X, X.col(0));
  CHECK_THAT(model.predict_one(X.row(2)), test::WithinAbs(model.predict(X)[2], 1e-13));
}

TEST_CASE("the units of X and y do not matter to a network") {
  const auto [X, y] = test::make_linear_problem(3, 100, 2);
  const MLPRegressor blank({.hidden_layer_sizes = {8}, .max_iter = 10});
  const auto plain = MLPRegressor(blank).fit(X, y);
  const double unit = GENERATE(1e-12, 1e5, 1e100);
  const Mat other = (X.array() - 50).matrix() * test::make_vector({1 / unit, 7}).asDiagonal();
  const auto scaled = MLPRegressor(blank).fit(other, unit * (y.array() + 1000));
  CHECK(relative_error(scaled.predict(other).array() / unit - 1000, plain.predict(X)) < 1e-9);
  CHECK(relative_error(scaled.loss_curve() / unit / unit, plain.loss_curve()) < 1e-9);
  CHECK(MLPRegressor(blank).fit(X, Vec::Constant(100, 0.1)).predict(X) == Vec::Constant(100, 0.1));
}

TEST_CASE("early stopping keeps the best epoch") {
  const auto [X, y] = test::make_linear_problem(4, 80, 5, 3);
  MLPRegressorOptions options{
      .learning_rate_init = 0.02, .early_stopping = true, .validation_fraction = 0.25};
  const auto stopped = MLPRegressor(options).fit(X, y);
  Index best = 0;
  stopped.validation_scores().maxCoeff(&best);
  CHECK(stopped.n_iter() == best + 12);
  options.max_iter = best + 1;
  CHECK(test::have_same_bits(MLPRegressor(options).fit(X, y).predict(X), stopped.predict(X)));
}

TEST_CASE("MLPRegressor names what is wrong") {
  const auto fit = [](const MLPRegressorOptions& options) {
    MLPRegressor(options).fit({1, 2, 3}, {1, 3, 2});
  };
  CHECK_ERROR(fit({.hidden_layer_sizes = {5, 0}}), InvalidArgument, "hidden_layer_sizes is 0");
  CHECK_ERROR(fit({.hidden_layer_sizes = {1'000'000'000}}), InvalidArgument, "between 1 and 4096");
  CHECK_ERROR(fit({.hidden_layer_sizes = Indices(100, 4096)}), InvalidArgument, "number of coefficients");
  CHECK_ERROR(fit({.alpha = -1}), InvalidArgument, "MLPRegressor::fit: alpha is -1");
  CHECK_ERROR(fit({.max_iter = 0}), InvalidArgument, "max_iter is 0");
  CHECK_ERROR(fit({.beta_2 = 1}), InvalidArgument, "beta_2 is 1");
  CHECK_ERROR(fit({.early_stopping = true}), InvalidArgument, "holds out 1 of 3 rows");
  CHECK_ERROR(MLPRegressor({.standardize = false}).fit({1e200, 2e200}, {1, 2}), ConvergenceError,
              "StandardScaler");
  CHECK_ERROR(fit({.progress = [](const Progress& now) { return now.done < 2; }}), Cancelled, "2 of 200");
}

}  // namespace mlp_regressor_test
