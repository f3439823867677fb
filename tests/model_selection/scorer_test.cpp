#include <optional>
#include <utility>

#include "regress/compose/multi_output_regressor.hpp"
#include "regress/compose/pipeline.hpp"
#include "regress/linear/logistic_regression.hpp"
#include "regress/linear/quantile_regressor.hpp"
#include "regress/model_selection/cross_val.hpp"
#include "regress/model_selection/grid_search.hpp"
#include "regress/preprocessing/standard_scaler.hpp"
#include "support/catch.hpp"
#include "support/random_data.hpp"

namespace scorer_test {

using namespace test;
using namespace regress;

TEST_CASE("a scorer negates a loss, but not a score") {
  const Vec y = make_vector({1, 2, 4});
  const Vec predicted = make_vector({2, 2, 3});
  const auto score = [&](const Scorer& scorer) { return scorer.compute_score({"test"}, y, predicted, {}); };
  CHECK(score(Scoring::neg_mean_poisson_deviance) == -mean_poisson_deviance(y, predicted));
  CHECK(score(Scoring::neg_mean_gamma_deviance) == -mean_gamma_deviance(y, predicted));
  CHECK(score(Scoring::accuracy) == accuracy_score(y, predicted));
  CHECK(score(mean_pinball_loss) == -mean_pinball_loss(y, predicted));
  CHECK(score(mean_tweedie_deviance.bind(1.5)) == -mean_tweedie_deviance(y, predicted, 1.5));
  CHECK(score(d2_tweedie_score.bind(1)) == d2_tweedie_score(y, predicted, 1));
}

TEST_CASE("cross-validation scores the probabilities of a classifier, and by default its accuracy") {
  const Problem problem = make_linear_problem(1, 200, 3, 2);
  const Mat& X = problem.X;
  const Vec y = (problem.y.array() > 3).cast<double>();
  const Vec weights = Vec::LinSpaced(200, 1, 2);
  const auto pipeline = make_pipeline(StandardScaler{}, LogisticRegression{});
  const Mat test_X = X.topRows(100);
  const Vec test_y = y.head(100);
  const Vec test_weights = weights.head(100);
  auto fitted = pipeline;
  const Mat probabilities =
      fitted.fit(Mat(X.bottomRows(100)), Vec(y.tail(100)), Vec(weights.tail(100))).predict_proba(test_X);
  const auto score_first_fold = [&](std::optional<Scorer> scorer) {
    return cross_val_score(pipeline, X, y, 2, std::move(scorer), weights)[0];
  };
  CHECK_THAT(score_first_fold(Scoring::neg_log_loss),
             WithinRel(-log_loss(test_y, probabilities, test_weights), 1e-9));
  CHECK_THAT(score_first_fold(Scoring::roc_auc),
             WithinRel(roc_auc_score(test_y, probabilities, test_weights), 1e-12));
  CHECK_THAT(score_first_fold({}),
             WithinRel(accuracy_score(test_y, fitted.predict(test_X), test_weights), 1e-12));

  const Mat Y = y.replicate(1, 2);
  CHECK_THAT(cross_val_score(MultiOutputRegressor(LogisticRegression{}), X, Y, 2, log_loss)[0],
             WithinRel(cross_val_score(LogisticRegression{}, X, y, 2, log_loss)[0], 1e-9));
}

TEST_CASE("grid_search with the pinball loss selects the model of that quantile") {
  const Problem problem = make_linear_problem(2, 600, 2);
  const auto make_model = [](double quantile) {
    return QuantileRegressor({.quantile = quantile, .alpha = 0});
  };
  CHECK(grid_search(make_model, {0.1, 0.9, 0.5}, problem.X, problem.y, 3, mean_pinball_loss.bind(0.9))
            .best_params == 0.9);
}

}  // namespace scorer_test
