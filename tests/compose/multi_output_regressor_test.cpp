#include "regress/compose/multi_output_regressor.hpp"

#include <optional>

#include "compose/user_steps.hpp"
#include "regress/compose/pipeline.hpp"
#include "regress/compose/transformed_target_regressor.hpp"
#include "regress/linear/ridge.hpp"
#include "regress/preprocessing/standard_scaler.hpp"
#include "support/contract.hpp"

namespace multi_output_regressor_test {

using namespace regress;
using test::relative_error;

test::Problem make_problem() { return test::make_linear_problem(1, 500, 4); }

Mat make_three_targets(const test::Problem& data) {
  Mat Y(data.y.size(), 3);
  Y << data.y, data.y.cwiseAbs2(), data.X.col(1).array().sin();
  return Y;
}

TEST_CASE("MultiOutputRegressor satisfies the estimator contract") {
  test::check_contract(MultiOutputRegressor(Ridge{}));
}

TEST_CASE("MultiOutputRegressor equals a fit per target") {
  const auto [X, y] = make_problem();
  const Mat Y = make_three_targets(make_problem());
  const Vec weights = X.col(0).cwiseAbs();
  const auto model = MultiOutputRegressor(Ridge{}).fit(X, Y, weights);
  const Mat prediction = model.predict(X);
  double score = 0;
  for (Index k = 0; k < Y.cols(); ++k) {
    const Ridge single_target = Ridge{}.fit(X, Y.col(k), weights);
    CHECK(relative_error(model.estimators().data()[k].coef(), single_target.coef()) < 1e-13);
    CHECK(relative_error(prediction.col(k), single_target.predict(X)) < 1e-13);
    score += single_target.score(X, Y.col(k)) / 3;
  }
  CHECK_THAT(model.score(X, Y), test::WithinRel(score, 1e-13));
  CHECK(relative_error(model.predict_one(X.row(9)), prediction.row(9).transpose()) < 1e-13);
  CHECK_ERROR(model.score(X, y), InvalidArgument, "Y is 500 x 1 but the predictions are 500 x 3");
}

TEST_CASE("MultiOutputRegressor works inside a pipeline and around one") {
  const Mat X = make_problem().X;
  Mat Y = make_three_targets(make_problem());
  auto inside = make_pipeline(StandardScaler{}, MultiOutputRegressor(Ridge{})).fit(X, Y);
  auto around = MultiOutputRegressor(make_pipeline(StandardScaler{}, Ridge{})).fit(X, Y);
  CHECK(relative_error(inside.predict(X), around.predict(X)) < 1e-13);
  CHECK(relative_error(inside.predict_one(X.row(2)), around.predict_one(X.row(2))) < 1e-13);
  Y(7, 2) = std::numeric_limits<double>::quiet_NaN();
  CHECK_ERROR(inside.fit(X, Y), InvalidArgument, "Y(7, 2) is NaN");
  CHECK_ERROR(around.fit(X, Y), InvalidArgument, "Y(7, 2) is NaN");
}

TEST_CASE("MultiOutputRegressor takes a user's regressor") {
  const std::vector<std::vector<double>> Y{{0, 4}, {8, 8}};
  const auto model = MultiOutputRegressor(user::Mean{}).fit({1, 2}, Y, {3, 1});
  CHECK(model.predict({5}) == test::make_vector({2, 5}).transpose());
}

TEST_CASE("MultiOutputRegressor predicts one row without allocating, and the result owns its values") {
  const auto [X, y] = make_problem();
  const auto model = make_pipeline(StandardScaler{}, MultiOutputRegressor(Ridge{}))
                         .fit(X, make_three_targets(make_problem()));
  Workspace workspace = model.make_workspace();
  TargetValues first;
  TargetValues second;
  CHECK(test::count_allocations([&] {
          first = model.predict_one(X.row(0), workspace);
          second = model.predict_one(X.row(1), workspace);
        }) == 0);
  CHECK(relative_error(Vec(first), model.predict(X).row(0).transpose()) < 1e-13);
  CHECK(relative_error(Vec(second), model.predict(X).row(1).transpose()) < 1e-13);

  const auto many = MultiOutputRegressor(Ridge{}).fit(X, y * Eigen::RowVectorXd::LinSpaced(100, 1, 2));
  first = many.predict_one(X.row(0));
  const TargetValues copy = first;
  first = second;
  CHECK(relative_error(Vec(copy), many.predict(X).row(0).transpose()) < 1e-13);
}

TEST_CASE("predict_one with a workspace does not allocate for more targets than the inline capacity") {
  const auto [X, y] = make_problem();
  const Mat Y = y * Eigen::RowVectorXd::LinSpaced(100, 1, 2);
  const auto model =
      TransformedTargetRegressor(make_pipeline(StandardScaler{}, MultiOutputRegressor(Ridge{})),
                                 TargetTransform::standardize)
          .fit(X, Y);
  const Mat expected = model.predict(X.topRows(3));
  const Workspace original = model.make_workspace();
  std::optional<Workspace> workspace = original;
  Mat predictions(3, 100);
  CHECK(test::count_allocations([&] {
          for (Index i = 0; i < 3; ++i)
            predictions.row(i) = model.predict_one(X.row(i), *workspace).transpose();
        }) == 0);
  CHECK(relative_error(predictions, expected) < 1e-13);

  // A result keeps its values after the next call, a move, and the destruction of the workspace.
  TargetValues first = model.predict_one(X.row(0), *workspace);
  const TargetValues second = model.predict_one(X.row(1), *workspace);
  const TargetValues moved = std::move(first);
  workspace.reset();
  CHECK(Vec(moved) == predictions.row(0).transpose());
  CHECK(Vec(second) == predictions.row(1).transpose());
}

}  // namespace multi_output_regressor_test
