#include "regress/model_selection/cross_val.hpp"

#include <atomic>

#include "regress/compose/multi_output_regressor.hpp"
#include "regress/compose/pipeline.hpp"
#include "regress/compose/transformed_target_regressor.hpp"
#include "regress/csv.hpp"
#include "regress/linear/ridge.hpp"
#include "regress/preprocessing/one_hot_encoder.hpp"
#include "regress/preprocessing/standard_scaler.hpp"
#include "regress/table/table.hpp"
#include "support/catch.hpp"
#include "support/compare.hpp"
#include "support/data.hpp"
#include "support/random_data.hpp"
#include "support/threads.hpp"

namespace cross_val_test {

using namespace regress;
using test::make_vector;
using test::relative_error;

struct PredictsZero {
  static void fit(const Mat& X, const Vec& y, const Vec& /*sample_weight*/ = {}) {
    if (y.maxCoeff() < 0) throw std::domain_error(detail::concat("all ", X.rows(), " are negative"));
  }
  static Vec predict(const Mat& X) { return Vec::Zero(X.rows()); }
};

/// Trains on the even rows in descending order, with row 0 repeated.
struct CustomSplitter {
  static std::vector<Split> split(Index n) {
    Split result{.train = {0}};
    for (Index i = n - 1; i >= 0; --i) (i % 2 == 0 ? result.train : result.test).push_back(i);
    return {result};
  }
};

template <class Model>
Vec score_explicit_refits(const Model& prototype, const Mat& X, const Vec& y, const Vec& w, const Cv& cv) {
  const std::vector<Split> splits = cv.split(X.rows());
  Vec scores(std::ssize(splits));
  Index k = 0;
  for (const auto& [train, test_rows] : splits) {
    const auto take = [](const Mat& values, const Indices& row_indices) {
      return Mat(values(row_indices, Eigen::seqN(0, values.cols())));
    };
    Model model = prototype;
    model.fit(take(X, train), take(y, train), take(w, train));
    scores[k++] =
        -mean_squared_error(take(y, test_rows), model.predict(take(X, test_rows)), take(w, test_rows));
  }
  return scores;
}

TEST_CASE("cross_val_score gives the scores of explicit refits") {
  const auto [X, y] = test::make_linear_problem(3, 90, 4);
  const Vec w = Vec::LinSpaced(90, 0.25, 4);
  const Cv cv =
      GENERATE(Cv(5), Cv(40), Cv(KFold({.shuffle = true})), Cv(TimeSeriesSplit(3)), Cv(CustomSplitter{}));
  const auto check = [&, &features = X, &target = y](const auto& model) {
    const Vec expected = score_explicit_refits(model, features, target, w, cv);
    CHECK(relative_error(cross_val_score(model, features, target, cv, mean_squared_error, w), expected) <
          1e-12);
    CHECK(
        relative_error(cross_val_score(model, test::RowMajorMat(features), target, cv, mean_squared_error, w),
                       expected) < 1e-12);
  };
  check(Ridge({.alpha = 3}));
  check(Ridge({.fit_intercept = false}));
  check(make_pipeline(StandardScaler{}, Ridge({.alpha = 30})));
  check(TransformedTargetRegressor(Ridge{}, TargetTransform::standardize));
}

TEST_CASE("Merged moments are accurate on a near-perfect fit, with an outlier, and on tiny values") {
  const Vec years = Vec::LinSpaced(30, 1990, 2019);
  Mat X(30, 3);
  X << years, years.array().square(), years.array().cube();
  Vec y = (years.array() - 2010).cube() + 1e-3 * years.array().sin();
  SECTION("an outlier") { y[7] = 1e15; }
  SECTION("tiny values") { X *= 0x1p-600; }
  SECTION("unmodified data") {}
  const Ridge model({.alpha = 0});
  const Cv cv = KFold({.shuffle = true});
  const Vec scores = cross_val_score(model, X, y, cv, mean_squared_error);
  CHECK(relative_error(scores.cwiseQuotient(score_explicit_refits(model, X, y, Vec::Ones(30), cv)),
                       Vec::Ones(5)) < 1e-6);
}

/// Counts the rows that are read.
struct CountingSource : detail::TileSource {
  using TileSource::TileSource;
  mutable std::atomic<Index> count = 0;

  ConstTile block(detail::Range rows, detail::Range cols, detail::Scratch& scratch) const override {
    count += rows.size;
    return TileSource::block(rows, cols, scratch);
  }
};

TEST_CASE("A linear model reads each row once to fit and once to score, for any fold count") {
  const auto [X, y] = test::make_linear_problem(4, 2000, 5);
  const CountingSource source(detail::view(X));
  CHECK(cross_val_score(Ridge{}, source, y, 20).minCoeff() > 0.5);
  CHECK(source.count == 2 * 2000);
}

TEST_CASE("MultiOutputRegressor of a linear model also shares one pass among the folds") {
  const auto [X, y] = test::make_linear_problem(4, 2000, 5);
  const CountingSource source(detail::view(X));
  CHECK(cross_val_score(MultiOutputRegressor(Ridge{}), source, y.replicate(1, 2), 20).minCoeff() > 0.5);
  CHECK(source.count == 2 * 2000);
}

TEST_CASE("sample_weight applies to the scores") {
  const Vec y = make_vector({0, 10, 0, 10});
  const Vec w = make_vector({9, 1, 9, 1});
  CHECK(cross_val_score(PredictsZero{}, y, y, 2, Scoring::neg_mean_squared_error, {9, 1, 9, 1}) ==
        make_vector({-10, -10}));
  const auto weighted_sum = [](const Vec& truth, const Vec&, const Vec& weights) {
    return truth.dot(weights);
  };
  CHECK(cross_val_score(PredictsZero{}, y, y, {.cv = 2, .scoring = weighted_sum, .sample_weight = w}) ==
        make_vector({10, 10}));
  CHECK(cross_val_score(PredictsZero{}, y, y, 2, weighted_sum) == make_vector({10, 10}));
  const auto unweighted = [](const auto& truth, const auto& prediction) {
    return (truth - prediction).sum();
  };
  CHECK(cross_val_score(PredictsZero{}, y, y, 2, unweighted) == make_vector({10, 10}));
  CHECK_ERROR(cross_val_score(PredictsZero{}, y, y, 2, unweighted, w), InvalidArgument,
              "sample_weight is given");
}

TEST_CASE("Each Scoring equals its metric, with errors negated") {
  const Vec y = make_vector({1, 2, 9, 1, 2, 9});
  const auto score = [&](Scoring scoring) { return cross_val_score(PredictsZero{}, y, y, 2, scoring)[0]; };
  const Vec actual = make_vector(
      {score(Scoring::r2), score(Scoring::explained_variance), score(Scoring::neg_mean_squared_error),
       score(Scoring::neg_root_mean_squared_error), score(Scoring::neg_mean_absolute_error),
       score(Scoring::neg_mean_absolute_percentage_error), score(Scoring::neg_median_absolute_error),
       score(Scoring::neg_max_error)});
  CHECK(relative_error(actual, make_vector({1 - 86.0 / 38, 0, -86.0 / 3, -std::sqrt(86.0 / 3), -4, -1, -2,
                                            -9})) < 1e-15);
  CHECK(cross_val_score(PredictsZero{}, y, y, 2)[0] == actual[0]);
}

TEST_CASE("cross_val_predict returns the predictions in row order") {
  const Vec predictions = cross_val_predict(Ridge({.alpha = 0}), {0, 1, 2, 3}, {0, 1, 1, 2}, LeaveOneOut{});
  CHECK(relative_error(predictions, make_vector({1.0 / 3, 4.0 / 7, 10.0 / 7, 5.0 / 3})) < 1e-14);
  const Vec x = Vec::LinSpaced(12, 0, 11);
  CHECK(relative_error(cross_val_predict(Ridge({.alpha = 0}), x, 2 * x, KFold({.shuffle = true})), 2 * x) <
        1e-14);
  const std::vector<Split> overlapping{{{0, 1}, {2, 3}}, {{0, 1}, {3, 4}}};
  CHECK_ERROR(cross_val_predict(Ridge{}, x, x, overlapping), InvalidArgument, "cv tests row 3 in 2 folds");
}

// fixtures/missing_values.py writes the expected values, with scikit-learn.
TEST_CASE("cross_val_predict gives NaN for rows that TimeSeriesSplit never tests") {
  const Table table = read_csv(test::get_fixture_path("missing_values.csv"));
  const TimeSeriesSplit cv({.n_splits = 4, .test_size = 9, .gap = 2});
  const Vec actual = cross_val_predict(Ridge{}, table.vector("c"), table.vector("d"), cv);
  CHECK(test::relative_error_with_nan(actual, table.vector("time_series_prediction")) < 1e-10);
}

TEST_CASE("Cross-validation accepts a Table, and is bitwise reproducible for any thread count") {
  const auto problem = test::make_linear_problem(5, 6000, 3);
  const auto run = [&] { return cross_val_score(Ridge{}, problem.X, problem.y, KFold({.shuffle = true})); };
  CHECK(test::have_same_bits(test::run_with_threads(1, run), test::run_with_threads(3, run)));
  CHECK(test::have_same_bits(
      cross_val_score(Ridge{}, Table({"a", "b", "c"}, problem.X), problem.y, KFold({.shuffle = true})),
      run()));
}

TEST_CASE("A pipeline that reads text receives the rows of each fold as a Table") {
  const Table table{{"size", {"s", "l", "s", "l", "l", "s"}}};
  const auto model = make_pipeline(OneHotEncoder{}, Ridge<float>({.alpha = 0}));
  const Vec predictions = cross_val_predict(model, table, {1, 10, 3, 20, 30, 5}, 2);
  CHECK(relative_error(predictions, make_vector({5, 25, 5, 10, 10, 2})) < 1e-6);
}

TEST_CASE("An error in a fold names the fold") {
  const Vec y = make_vector({-1, -2, 3, 4});
  CHECK_ERROR(cross_val_score(PredictsZero{}, y, y, 2), Error,
              "cross_val_score: fold 1 failed: all 2 are negative");
  CHECK_ERROR(cross_val_score(Ridge({.alpha = -1}), y, y, 2), InvalidArgument,
              "fold 0 failed: Ridge::fit: alpha is -1");
  CHECK_ERROR(cross_val_score(Ridge{}, y, y, 2, r2_score, {1, 1, 0, 0}), InvalidArgument,
              "training rows of fold 0");
  CHECK_ERROR(cross_val_score(Ridge{}, y, y, 4, max_error, {1, 1, 0, 1}), InvalidArgument,
              "test rows of fold 2");
  CHECK_ERROR(cross_val_score(Ridge{}, y, y), InvalidArgument, "n_splits is 5 but the number of rows is 4");
  CHECK_ERROR(cross_val_score(Ridge{}, y, y, LeaveOneOut{}), InvalidArgument, "at least 2 test rows");
  CHECK_ERROR(cross_val_score(Ridge{}, y, y.head(3), 2), InvalidArgument, "X is 4 x 1 but y is 3 x 1");
  const Vec missing = make_vector({1, 2, 3, std::numeric_limits<double>::quiet_NaN()});
  CHECK_ERROR(cross_val_score(Ridge{}, missing, y, 2), InvalidArgument, "X(3, 0) is NaN");
  CHECK_ERROR(cross_val_score(Ridge{}, y, missing, 2), InvalidArgument, "y(3) is NaN");
}

TEST_CASE("With several targets, each is predicted and the scores are averaged") {
  const auto [X, y] = test::make_linear_problem(3, 40, 3);
  Mat Y(40, 2);
  Y << y, X.col(0).cwiseAbs();
  const Vec other = Y.col(1);
  const MultiOutputRegressor multi_output(Ridge{});
  const Vec average = (cross_val_score(Ridge{}, X, y) + cross_val_score(Ridge{}, X, other)) / 2;
  CHECK(relative_error(cross_val_score(multi_output, X, Y), average) < 1e-12);
  CHECK(relative_error(cross_val_predict(multi_output, X, Y).col(1), cross_val_predict(Ridge{}, X, other)) <
        1e-12);
}

}  // namespace cross_val_test
