#include <cmath>
#include <limits>

#include "regress/compose/multi_output_regressor.hpp"
#include "regress/compose/pipeline.hpp"
#include "regress/linear/gamma_regressor.hpp"
#include "regress/linear/generalized_linear_regressor_cv.hpp"
#include "regress/linear/logistic_regression.hpp"
#include "regress/linear/poisson_regressor.hpp"
#include "regress/linear/tweedie_regressor.hpp"
#include "regress/model_selection/grid_search.hpp"
#include "regress/preprocessing/standard_scaler.hpp"
#include "support/contract.hpp"
#include "support/glm.hpp"

namespace glm_estimators_test {

using namespace regress;
using namespace test;

/// Maps the real targets of the shared checks into the domain of `Model`, and keeps those that are not
/// finite.
template <class Model, bool is_binary>
struct WithValidTargets : Model {
  using Model::Model;

  template <class Data, class... Weights>
  void fit(const Data& X, Vec y, const Weights&... weights) {
    for (double& value : y) {
      if (detail::is_finite(value)) value = is_binary ? static_cast<double>(value > 3) : std::exp(value / 4);
    }
    static_cast<Model&>(*this).fit(X, y, weights...);
  }
};

TEST_CASE("the generalized linear models pass the shared checks") {
  check_contract(GeneralizedLinearRegressor({.alpha = 0.1, .l1_ratio = 0.5}));
  check_contract(WithValidTargets<GeneralizedLinearRegressor<>, false>({.family = Family::gamma}),
                 {.ignores_shifts = false});
  check_contract(WithValidTargets<LogisticRegression<>, true>(),
                 {.ignores_shifts = false, .fits_one_row = false});
  check_contract(GeneralizedLinearRegressorCV({.l1_ratio = 1.0, .n_alphas = 4, .cv = 2}),
                 {.weights_repeat_rows = false, .fits_one_row = false, .threaded_rows = 2000});
}

GlmData make_data(const GlmOptions& options, Index rows = 120) {
  Random random(3);
  return make_glm_data(random, draw_gaussian(random, rows, 3), options);
}

template <class Model>
void check_same_fit(Model model, const GlmOptions& options) {
  const GlmData data = make_data(options);
  model.fit(data.X, data.y, data.weights, Offset(data.offset));
  CHECK(compute_kkt_violation(data, options, model.coef(), model.intercept()) < 1e-10);
}

TEST_CASE("the classes of scikit-learn have its objectives and defaults") {
  check_same_fit(PoissonRegressor(), {Family::poisson, Link::log, 1});
  check_same_fit(GammaRegressor({.alpha = 0.1}), {Family::gamma, Link::log, 0.1});
  check_same_fit(TweedieRegressor(), {Family::gaussian, Link::identity, 1});
  check_same_fit(TweedieRegressor({.power = 1.5}), {Family::tweedie, Link::log, 1});
  const double total_weight = make_data({Family::binomial, Link::logit}).weights.sum();
  check_same_fit(LogisticRegression({.C = 0.5, .l1_ratio = 0.3}),
                 {Family::binomial, Link::logit, 2 / total_weight, 0.3});
  check_same_fit(LogisticRegression({.C = std::numeric_limits<double>::infinity()}),
                 {Family::binomial, Link::logit});
}

TEST_CASE("LogisticRegression predicts classes, probabilities and log-odds") {
  const Vec x = make_vector({0, 0, 0, 0, 1, 1, 1, 1, 1});
  const Vec y = make_vector({0, 0, 0, 1, 0, 1, 1, 1, 1});
  const auto model = LogisticRegression<float>({.C = 1e300}).fit(x, y);
  const Vec rows = make_vector({0, 1});
  CHECK(model.predict(rows) == Eigen::Vector2f(0, 1));
  CHECK(model.predict(rows, Offset({2, -2})) == Eigen::Vector2f(1, 0));
  CHECK(model.predict_one({1}) == 1);
  CHECK(relative_error(model.predict_proba(rows).cast<double>(), Mat{{0.75, 0.25}, {0.2, 0.8}}) < 1e-7);
  CHECK_THAT(model.decision_function(rows)[1], WithinRel(std::log(4.0F)));
  CHECK_THAT(model.score(x, y), WithinRel(7.0F / 9));
  CHECK_ERROR(LogisticRegression().fit(rows, make_vector({1, 0.5})), InvalidArgument,
              "y(1) is 0.5 but must be 0 or 1");
  CHECK_ERROR(LogisticRegression({.C = 0}).fit(x, y), InvalidArgument, "C is 0");
}

TEST_CASE("score is the fraction of the deviance explained") {
  const Vec x = make_vector({0, 0, 1, 1});
  const Vec y = make_vector({0, 2, 4, 6});
  const auto model = PoissonRegressor({.alpha = 0}).fit(x, y);
  const double deviance = 2 * std::log(2.0) + 4 * std::log(0.8) + 6 * std::log(1.2);
  const double null_deviance = 2 * std::log(2.0 / 3) + 4 * std::log(4.0 / 3) + 6 * std::log(2.0);
  CHECK_THAT(model.score(x, y), WithinRel(1 - deviance / null_deviance, 1e-12));
  CHECK_ERROR(model.score(x, Vec(-y)), InvalidArgument, "y(1) is -2");
  CHECK_ERROR(model.predict(make_vector({0, 1e4})), InvalidArgument, "row 1 overflows");
}

TEST_CASE("a warm start at the optimum needs no step") {
  const GlmData data = make_data({Family::poisson, Link::log});
  PoissonRegressor model({.tol = 1e-8, .warm_start = true});
  CHECK(model.fit(data.X, data.y).n_iter() > 0);
  CHECK(model.fit(data.X, data.y).n_iter() == 0);
}

TEST_CASE("composite estimators keep the link, the offset and the score") {
  const GlmData data = make_data({Family::poisson, Link::log});
  const Offset offset(data.offset);
  const PoissonRegressor prototype({.alpha = 0});
  const auto model = PoissonRegressor(prototype).fit(data.X, data.y, offset);
  const auto pipeline = make_pipeline(StandardScaler(), prototype).fit(data.X, data.y, offset);
  CHECK(relative_error(pipeline.predict(data.X, offset), model.predict(data.X, offset)) < 1e-10);
  CHECK_THAT(pipeline.score(data.X, data.y), WithinRel(model.score(data.X, data.y), 1e-9));

  Mat Y(data.y.size(), 2);
  Y << data.y, 3 * data.y;
  const Mat predictions = MultiOutputRegressor(prototype).fit(data.X, Y).predict(data.X);
  CHECK(relative_error(predictions.col(1),
                       3 * PoissonRegressor(prototype).fit(data.X, data.y).predict(data.X)) < 1e-10);
}

TEST_CASE("grid_search scores a generalized linear model by D2") {
  const GlmData data = make_data({Family::poisson, Link::log});
  const auto make_model = [](double alpha) { return PoissonRegressor({.alpha = alpha}); };
  const auto search = grid_search(make_model, {0.01, 100.0}, data.X, data.y, 2);
  const auto model = make_model(0.01).fit(Mat(data.X.bottomRows(60)), Vec(data.y.tail(60)));
  CHECK_THAT(search.scores(0, 0),
             WithinRel(model.score(Mat(data.X.topRows(60)), Vec(data.y.head(60))), 1e-9));
}

TEST_CASE("GeneralizedLinearRegressorCV selects the lowest test deviance of separate fits") {
  const GlmData data = make_data({Family::poisson, Link::log});
  const auto search = GeneralizedLinearRegressorCV(
                          {.family = Family::poisson, .l1_ratio = {0.0, 1.0}, .n_alphas = 7, .cv = 2})
                          .fit(data.X, data.y, data.weights, Offset(data.offset));
  GlmOptions options{.family = Family::poisson, .link = Link::log, .l1_ratio = search.l1_ratio()};
  Vec training_weights = data.weights;
  training_weights.head(60).setZero();
  for (Index k = 0; k < 7; ++k) {
    options.alpha = search.alphas()[k];
    const Vec means = GeneralizedLinearRegressor(options)
                          .fit(data.X, data.y, training_weights, Offset(data.offset))
                          .predict(data.X, Offset(data.offset));
    double deviance = 0;
    for (Index i = 0; i < 60; ++i) {
      const double y = data.y[i];
      deviance += 2 * data.weights[i] * ((y > 0 ? y * std::log(y / means[i]) : 0) - y + means[i]);
    }
    CHECK_THAT(search.deviance_path()(k, 0), WithinRel(deviance / data.weights.head(60).sum(), 1e-9));
  }
  Index best = 0;
  search.deviance_path().rowwise().sum().minCoeff(&best);
  CHECK(search.alpha() == search.alphas()[best]);
  options.alpha = search.alpha();
  CHECK(compute_kkt_violation(data, options, search.coef(), search.intercept()) < 1e-10);
}

}  // namespace glm_estimators_test
