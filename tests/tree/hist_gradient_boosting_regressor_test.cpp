#include "regress/tree/hist_gradient_boosting_regressor.hpp"

#include <algorithm>
#include <array>
#include <cmath>
#include <limits>

#include "support/contract.hpp"
#include "support/widths.hpp"

namespace hist_gradient_boosting_regressor_test {

using namespace regress;
using test::have_same_bits;
using test::make_vector;
using test::relative_error;
using Model = HistGradientBoostingRegressor<>;
using Options = HistGradientBoostingRegressorOptions;

constexpr double missing = std::numeric_limits<double>::quiet_NaN();
constexpr std::array all_losses{Loss::squared_error, Loss::absolute_error, Loss::poisson, Loss::gamma,
                                Loss::quantile};

/// One tree with a learning rate of 1 and no minimum leaf size.
Model make_single_tree(Index leaf_count = 2, Loss loss = Loss::squared_error) {
  return Model({.loss = loss,
                .quantile = 0.75,
                .learning_rate = 1,
                .max_iter = 1,
                .max_leaf_nodes = leaf_count,
                .min_samples_leaf = 1});
}

/// Gaussian columns and a positive target.
test::Problem make_positive_problem(std::uint32_t seed, Index rows, Index cols) {
  test::Problem problem = test::make_linear_problem(seed, rows, cols);
  problem.y = (problem.y / 4).array().exp();
  return problem;
}

TEST_CASE("HistGradientBoostingRegressor satisfies the estimator contract") {
  test::check_contract(Model({.max_iter = 3, .max_leaf_nodes = 5, .min_samples_leaf = 1}),
                       {.accepts_missing_values = true});
}

TEST_CASE("boosting gives the same bits on any thread count and SIMD width") {
  const auto [X, y] = make_positive_problem(1, 19'000, 35);  // Two shards and two panels.
  for (const Loss loss : {Loss::absolute_error, Loss::poisson}) {
    const auto predict = [&] {
      return Model({.loss = loss, .max_iter = 2, .max_leaf_nodes = 6, .max_features = 0.8})
          .fit(X, y)
          .predict(X);
    };
    const Vec serial = test::run_with_threads(1, predict);
    CHECK(have_same_bits(test::run_with_threads(3, predict), serial));
    if (loss == Loss::poisson) test::for_each_width([&] { CHECK(have_same_bits(predict(), serial)); });
  }
}

TEST_CASE("a boosted stump separates values of any magnitude and offset") {
  const Vec x = make_vector({0, 1, 2, 3});
  const Vec y = make_vector({0, 0, 1, 1});
  const auto fits_exactly = [](const Vec& feature, const Vec& target) {
    return have_same_bits(make_single_tree().fit(feature, target).predict(feature), target);
  };
  CHECK(fits_exactly(x.array() + 1.7e9, y));
  CHECK(fits_exactly(x.array() + 1.7e15, y));
  CHECK(fits_exactly(1 + x.array() * 0x1p-52, y));
  CHECK(fits_exactly(x, y.array() + 1e15));
  for (const double scale : {0x1p-1000, 0x1p-200, 0x1p200, 0x1p1021}) {
    CAPTURE(scale);
    CHECK(fits_exactly(x * scale, y));
    CHECK(fits_exactly(x, y * scale));
  }
}

TEST_CASE("boosting does not depend on the units of y or of the weights") {
  const auto [X, y] = make_positive_problem(2, 200, 3);
  for (const Loss loss : all_losses) {
    CAPTURE(detail::get_name(loss));
    Model model({.loss = loss, .quantile = 0.8, .max_iter = 15, .max_leaf_nodes = 4, .early_stopping = true});
    const Vec expected = model.fit(X, y).predict(X);
    for (const double scale : {0x1p-600, 0x1p-30, 0x1p600}) {
      CHECK(relative_error(model.fit(X, Vec(y * scale)).predict(X) / scale, expected) < 1e-12);
      CHECK(relative_error(model.fit(X, y, Vec(Vec::Constant(200, scale))).predict(X), expected) < 1e-12);
    }
  }
}

TEST_CASE("each boosting split is the best one of an exhaustive search") {
  const auto [X, y] = test::make_linear_problem(3, 90, 230);
  for (const Index column_count : {1, 2, 3, 19, 34, 39, 230}) {  // Partial words, and several panels.
    const Mat columns = X.rightCols(column_count);
    double min_error = std::numeric_limits<double>::max();
    for (Index k = 0; k < columns.size(); ++k) {
      std::array<std::array<double, 2>, 2> sides{};  // The sum and count of each.
      for (Index i = 0; i < y.size(); ++i) {
        auto& side = sides[columns(i, k / y.size()) > columns(k) ? 1 : 0];
        side = {side[0] + y[i], side[1] + 1};
      }
      double error = y.squaredNorm();
      for (const auto& [sum, count] : sides) error -= count > 0 ? sum * sum / count : 0;
      min_error = std::min(min_error, error);
    }
    const Vec residuals = make_single_tree().fit(columns, y).predict(columns) - y;
    CHECK_THAT(residuals.squaredNorm(), test::WithinRel(min_error, 1e-11));
  }
}

TEST_CASE("updated root histograms give the same trees as recomputed ones") {
  const auto [X, y] = test::make_linear_problem(7, 400, 3);
  const Vec weights = Vec::LinSpaced(400, 0, 3);
  // Depth limits both fits to 8 leaves, but only the first has few enough leaves per row for the update.
  Model updated({.max_iter = 30, .max_leaf_nodes = 8, .max_depth = 3, .max_bins = 16});
  Model recomputed({.max_iter = 30, .max_leaf_nodes = std::nullopt, .max_depth = 3, .max_bins = 16});
  CHECK(relative_error(updated.fit(X, y).predict(X), recomputed.fit(X, y).predict(X)) < 1e-13);
  CHECK(relative_error(updated.fit(X, y, weights).predict(X), recomputed.fit(X, y, weights).predict(X)) <
        1e-13);
}

TEST_CASE("the leaves of the absolute and quantile losses are quantiles of the residuals") {
  const Vec x = make_vector({0, 0, 0, 0, 0, 1, 1, 1, 1, 1});
  const Vec y = make_vector({1, 2, 3, 4, 5, 11, 12, 13, 14, 1000});
  const Vec queries = make_vector({0, 1});
  CHECK(make_single_tree(2, Loss::absolute_error).fit(x, y).predict(queries) == make_vector({3, 13}));
  CHECK(make_single_tree(2, Loss::quantile).fit(x, y).predict(queries) == make_vector({4, 14}));
  const Vec weights = make_vector({9, 1, 1, 1, 1, 1, 1, 1, 1, 9});
  CHECK(make_single_tree(2, Loss::absolute_error).fit(x, y, weights).predict(queries) ==
        make_vector({1, 1000}));

  const Vec mostly_zero = make_vector({0, 0, 0, 0, 0, 0, 0, 7, 7, 7});
  CHECK(make_single_tree(2, Loss::absolute_error).fit(x, mostly_zero).predict(queries) ==
        make_vector({0, 7}));
}

TEST_CASE("boosting with a log link converges where a Newton step overshoots") {
  Vec x = Vec::Zero(2000);
  x.tail(2).setOnes();
  for (const auto& [loss, rare_target] : {std::pair(Loss::poisson, 1e6), std::pair(Loss::gamma, 1e-3)}) {
    const Vec y = (x.array() == 0).select(Vec::Ones(2000), rare_target);
    Model model({.loss = loss, .max_iter = 250, .min_samples_leaf = 2});
    CHECK_THAT(model.fit(x, y).predict_one({1}), test::WithinRel(rare_target, 1e-4));
    CHECK_THAT(model.predict_one({0}), test::WithinRel(1.0, 1e-4));
  }
}

TEST_CASE("the bins of a mostly constant feature resolve its other values") {
  Vec x = Vec::Zero(3000);
  x.head(30) = Vec::LinSpaced(30, 1, 30);
  const Vec y = (x.array() > 15).cast<double>();
  Model model({.learning_rate = 1, .max_iter = 1, .min_samples_leaf = 1, .max_bins = 11});
  CHECK(relative_error(model.fit(x, y).predict(x), y) < 1e-14);
}

TEST_CASE("boosting learns the direction of missing values") {
  const Vec x = make_vector({1, 2, 3, 4, missing, missing});
  for (const Vec& y :
       {make_vector({0, 0, 6, 6, 0, 0}), make_vector({0, 0, 6, 6, 6, 6}), make_vector({0, 0, 0, 0, 6, 6})})
    CHECK(make_single_tree().fit(x, y).predict(x) == y);
  const Vec complete = make_vector({1, 2, 3, 4});
  CHECK(make_single_tree().fit(complete, make_vector({0, 0, 0, 4})).predict_one({missing}) == 0);
  CHECK(make_single_tree().fit(complete, make_vector({0, 4, 4, 4})).predict_one({missing}) == 4);
  CHECK(make_single_tree().fit(Vec(Vec::Constant(4, missing)), complete).predict_one({1}) == 2.5);
}

TEST_CASE("boosting splits text and listed columns by category") {
  Table X;
  Vec y(80);
  Vec codes(80);
  Names towns;
  for (Index i = 0; i < y.size(); ++i) {
    towns.emplace_back(std::array{"Bath", "Ely", "Ripon", "Wells", ""}[static_cast<std::size_t>(i % 5)]);
    codes[i] = i % 5 == 4 ? missing : static_cast<double>(i % 5) - 1.5;
    y[i] = i % 5 % 2 == 0 ? 5 : 0;
  }
  X.set("constant", Vec(Vec::Ones(80))).set("town", towns);
  const Model model = make_single_tree().fit(X, y);
  CHECK(model.predict(X.select({"town", "constant"})) == y);
  CHECK(model.score(X, y) == 1);
  CHECK(model.is_categorical() == std::vector{false, true});
  CHECK(model.feature_importances() == make_vector({0, 1}));
  double prediction = -1;
  CHECK(test::count_allocations([&] { prediction = model.predict_one({1, "Wells"}); }) == 0);
  CHECK(prediction == 0);
  CHECK(model.predict_one({1, "York"}) == 5);  // An unknown category is treated as missing.
  CHECK_ERROR(model.predict_one({1, 2}), InvalidArgument, "its categories are text");
  CHECK_ERROR(model.predict_one({"Ely", "Ely"}), InvalidArgument, "row(0) is the text");
  CHECK_ERROR(model.predict(X.drop("town")), InvalidArgument, "town");

  Options options = model.options();
  options.categorical_features = {0};
  CHECK(Model(options).fit(codes, y).predict(codes) == y);
  options.categorical_features = {"town"};
  CHECK(Model(options).fit(Table(X).set("town", codes), y).predict_one({1, -0.5}) == 0);
  options.max_bins = 3;
  CHECK_ERROR(Model(options).fit(X, y), InvalidArgument, "\"town\" has 4 categories but max_bins is 3");
}

TEST_CASE("monotonic constraints hold for every loss") {
  auto [X, y] = make_positive_problem(4, 300, 3);
  y.array() *= 2 + (4 * X.col(0)).array().sin() * (3 * X.col(1)).array().cos();
  const Table table({"a", "b", "c"}, X);
  for (const Loss loss : all_losses) {
    CAPTURE(detail::get_name(loss));
    Model model({.loss = loss,
                 .quantile = 0.3,
                 .learning_rate = 0.5,
                 .max_iter = 6,
                 .min_samples_leaf = 3,
                 .monotonic_cst = {{"b", -1}, {"a", 1}}});
    const Vec predictions = model.fit(table, y).predict(X);
    CHECK(model.train_score()[6] > 0.9 * model.train_score()[0]);
    for (const auto& [feature, step] : {std::pair(0, 0.1), {0, 1}, {1, -0.1}, {1, -1}}) {
      Mat shifted = X;
      shifted.col(feature).array() += step;
      CHECK((model.predict(shifted) - predictions).minCoeff() >= 0);
    }
  }
}

TEST_CASE("the scores of boosting are the negated mean loss") {
  const auto [X, y] = make_positive_problem(5, 100, 2);
  Model model({.loss = Loss::poisson, .max_iter = 4});
  const Eigen::ArrayXd mean = model.fit(X, y).predict(X);
  const double half_deviance = (y.array() * (y.array() / mean).log() - y.array() + mean).mean();
  REQUIRE(model.train_score().size() == 5);
  CHECK_THAT(model.train_score()[4], test::WithinRel(-half_deviance, 1e-11));
  CHECK(model.validation_score().size() == 0);
}

TEST_CASE("boosting stops early, reports each tree, and can be cancelled") {
  test::Random random(6);
  const Mat X = test::draw_gaussian(random, 10'001, 1);
  const Vec noise = test::draw_gaussian(random, 10'001);
  Indices reported;
  Model model({.max_iter = 30, .n_iter_no_change = 2, .progress = [&](const Progress& progress) {
                 reported.push_back(progress.done);
                 return true;
               }});
  model.fit(X, noise);
  CHECK(model.n_iter() < 10);
  CHECK(model.validation_score().size() == model.n_iter() + 1);
  CHECK(std::ssize(reported) == model.n_iter() + 1);
  CHECK(reported.back() == 30);
  CHECK(model.fit(Mat(X.topRows(10'000)), Vec(noise.head(10'000))).n_iter() == 30);

  const Vec constant = Vec::Constant(X.rows(), 0.1);
  CHECK(Model({.validation_fraction = std::nullopt}).fit(X, constant).n_iter() == 10);
  CHECK_ERROR(Model({.progress = [](const Progress& progress) { return progress.done < 2; }}).fit(X, noise),
              Cancelled, "after 2 of 100");
}

TEST_CASE("boosting rejects invalid options and targets") {
  const auto fit = [](const Options& options, const Vec& y = make_vector({1, 2})) {
    return Model(options).fit(make_vector({1, 2}), y);
  };
  CHECK_ERROR(fit({.loss = Loss::huber}), InvalidArgument,
              "HistGradientBoostingRegressor::fit: loss is huber");
  CHECK_ERROR(fit({.loss = Loss::quantile}), InvalidArgument, "quantile must be set");
  CHECK_ERROR(fit({.loss = Loss::quantile, .quantile = 1}), InvalidArgument, "quantile is 1");
  CHECK_ERROR(fit({.learning_rate = 0}), InvalidArgument, "learning_rate is 0");
  CHECK_ERROR(fit({.max_iter = 0}), InvalidArgument, "max_iter is 0");
  CHECK_ERROR(fit({.max_leaf_nodes = 1}), InvalidArgument, "max_leaf_nodes is 1");
  CHECK_ERROR(fit({.max_depth = 0}), InvalidArgument, "max_depth is 0");
  CHECK_ERROR(fit({.min_samples_leaf = 0}), InvalidArgument, "min_samples_leaf is 0");
  CHECK_ERROR(fit({.l2_regularization = -1}), InvalidArgument, "l2_regularization is -1");
  CHECK_ERROR(fit({.max_features = 2}), InvalidArgument, "max_features is 2");
  CHECK_ERROR(fit({.max_bins = 256}), InvalidArgument, "max_bins is 256");
  CHECK_ERROR(fit({.categorical_features = {1}}), InvalidArgument, "contains the index 1");
  CHECK_ERROR(fit({.categorical_features = {"town", "zip"}}), InvalidArgument, "columns of X have none");
  CHECK_ERROR(fit({.categorical_features = {0}, .monotonic_cst = {1}}), InvalidArgument, "is categorical");
  CHECK_ERROR(fit({.monotonic_cst = {1, 0}}), InvalidArgument, "2 values for 1 columns");
  CHECK_ERROR(fit({.monotonic_cst = {2}}), InvalidArgument, "monotonic_cst contains 2");
  CHECK_ERROR(fit({.interaction_cst = {{0, -1}}}), InvalidArgument, "contains the index -1");
  CHECK_ERROR(fit({.early_stopping = true, .validation_fraction = 2}), InvalidArgument, "none for training");
  CHECK_ERROR(fit({.n_iter_no_change = 0}), InvalidArgument, "n_iter_no_change is 0");
  CHECK_ERROR(fit({.tol = -1}), InvalidArgument, "tol is -1");
  CHECK_ERROR(fit({.loss = Loss::poisson}, make_vector({1, -1})), InvalidArgument, "y(1) is -1");
  CHECK_ERROR(fit({.loss = Loss::poisson}, make_vector({0, 0})), InvalidArgument, "positive mean");
  CHECK_ERROR(fit({.loss = Loss::gamma}, make_vector({0, 1})), InvalidArgument, "y(0) is 0");
  CHECK_ERROR(fit({.learning_rate = 1e10, .min_samples_leaf = 1}), ConvergenceError, "reduce learning_rate");
}

}  // namespace hist_gradient_boosting_regressor_test
