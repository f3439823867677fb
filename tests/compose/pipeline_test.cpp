#include "regress/compose/pipeline.hpp"

#include "compose/user_steps.hpp"
#include "regress/linear/linear_regression.hpp"
#include "regress/linear/ridge.hpp"
#include "regress/preprocessing/polynomial_features.hpp"
#include "regress/preprocessing/standard_scaler.hpp"
#include "regress/table/table.hpp"
#include "support/contract.hpp"

namespace pipeline_test {

using namespace regress;
using test::make_vector;
using test::relative_error;

static_assert(Regressor<user::Mean> && Regressor<Ridge<>> && !Regressor<user::Lag>);
static_assert(Transformer<user::Lag> && !RowwiseTransformer<user::Lag> && !Transformer<Ridge<>>);
static_assert(RowwiseTransformer<user::AppendMagnitudes> && RowwiseTransformer<StandardScaler<>>);
static_assert(Regressor<Pipeline<StandardScaler<>, Ridge<>>> && Transformer<Pipeline<StandardScaler<>>>);

auto make_polynomial_ridge(int degree) {
  return make_pipeline(StandardScaler{}, PolynomialFeatures({.degree = degree}), Ridge({.alpha = 0.1}));
}

TEST_CASE("Pipeline satisfies the estimator contract") {
  test::check_contract(make_polynomial_ridge(2));
  test::check_contract(make_pipeline(StandardScaler{}, PolynomialFeatures{}));
}

TEST_CASE("Pipeline equals its steps applied separately, on tall and on wide data") {
  const auto [X, y] = test::make_linear_problem(1, GENERATE(20, 3000), 5);
  const Vec weights = X.col(0).cwiseAbs();
  const Mat Z = PolynomialFeatures({.degree = 3})
                    .fit_transform(StandardScaler{}.fit_transform(X, SampleWeight(weights)));
  const Ridge reference = Ridge({.alpha = 0.1}).fit(Z, y, weights);

  const auto model = make_polynomial_ridge(3).fit(X, y, weights);
  CHECK(relative_error(model.final_step().coef(), reference.coef()) < 1e-12);
  CHECK(relative_error(model.predict(X), reference.predict(Z)) < 1e-12);
  CHECK_THAT(model.score(X, y, weights), test::WithinRel(reference.score(Z, y, weights), 1e-12));
  CHECK(&model.step<2>() == &model.step<Ridge<>>());
  CHECK(model.n_features_out() == 56);
}

TEST_CASE("Pipelines nest") {
  const auto [X, y] = test::make_linear_problem(2, 200, 3);
  const auto flat = make_polynomial_ridge(2).fit(X, y);
  const auto head =
      make_pipeline(make_pipeline(StandardScaler{}, PolynomialFeatures{}), Ridge({.alpha = 0.1})).fit(X, y);
  const auto tail =
      make_pipeline(StandardScaler{}, make_pipeline(PolynomialFeatures{}, Ridge({.alpha = 0.1}))).fit(X, y);
  CHECK(test::have_same_bits(head.predict(X), flat.predict(X)));
  CHECK(test::have_same_bits(tail.predict(X), flat.predict(X)));
  CHECK(head.get_feature_names_out() == flat.get_feature_names_out());
  test::check_predict_one(head, X, {});
  test::check_predict_one(tail, X, {});
}

TEST_CASE("A pipeline of transformers has transform and inverse_transform") {
  const Mat X = test::make_linear_problem(3, 50, 2).X.array() + 5;
  Pipeline steps(StandardScaler({.with_std = false}), StandardScaler{});
  const Mat Z = steps.fit_transform(X);
  CHECK(relative_error(Z, StandardScaler{}.fit_transform(X)) < 1e-14);
  CHECK(relative_error(steps.inverse_transform(Z), X) < 1e-14);
}

TEST_CASE("A user's step that is not row-wise receives all rows") {
  const auto [X, y] = test::make_linear_problem(4, 100'000, 2);
  const Mat Z = user::Lag{}.transform(StandardScaler{}.fit_transform(X));
  const auto model = make_pipeline(StandardScaler{}, user::Lag{}, Ridge{}).fit(X, y);
  CHECK(test::have_same_bits(model.predict(X), Ridge{}.fit(Z, y).predict(Z)));
  CHECK(model.predict_one({1, 2}) == model.final_step().intercept());
}

TEST_CASE("A user's row-wise step runs on tiles, and predict_one does not allocate") {
  const auto [X, y] = test::make_linear_problem(5, 10'000, 2);
  const auto model = make_pipeline(user::AppendMagnitudes{}, Ridge{}).fit(X, y);
  const Mat Z = model.step<0>().transform(X);
  CHECK(relative_error(model.predict(X), Ridge{}.fit(Z, y).predict(Z)) < 1e-13);
  CHECK_FALSE(*model.step<0>().received_large_tile);
  CHECK(model.get_feature_names_out() == Names{"x0", "x1", "x2", "x3"});
  test::check_predict_one(model, X, {});
}

TEST_CASE("A user's regressor ends a pipeline") {
  auto mean = make_pipeline(StandardScaler{}, user::Mean{.offset = 1});
  CHECK(mean.fit({1, 2}, {0, 8}, {3, 1}).predict({5, 6}) == make_vector({3, 3}));
  CHECK(mean.predict_one({7}) == 3);
  auto first = make_pipeline(StandardScaler{}, user::FirstFeature{});
  CHECK(first.fit({1, 3}, {0, 0}).predict({4}) == make_vector({2}));
  CHECK_ERROR(first.fit({1, 3}, {0, 0}, {1, 2}), InvalidArgument, "no fit(X, y, sample_weight)");
}

TEST_CASE("A step that changes the row count is rejected") {
  struct DropFirst {
    void fit(const Mat& /*X*/) {}
    Mat transform(const Mat& X) const { return X.bottomRows(X.rows() - 1); }
  };
  CHECK_ERROR(make_pipeline(DropFirst{}).fit({1, 2, 3}), InvalidArgument, "turned 3 rows into 2");
}

TEST_CASE("When the last step fails, no step has changed") {
  auto model = make_polynomial_ridge(2).fit({1, 2, 3}, {1, 4, 9});
  model.final_step().set_options({.alpha = -1});
  CHECK_ERROR(model.fit({10, 20, 30}, {1, 4, 9}), InvalidArgument, "alpha is -1");
  CHECK(model.step<0>().mean() == make_vector({2}));
}

TEST_CASE("A step that was refitted with another column count is rejected") {
  auto model = make_polynomial_ridge(2).fit({1, 2, 3}, {1, 4, 9});
  model.step<1>().fit(Mat::Ones(3, 4));
  CHECK_ERROR(model.predict({1, 2}), InvalidArgument, "fitted on 4 columns");
  CHECK_ERROR(model.predict_one({1}), InvalidArgument, "fitted on 4 columns");
}

TEST_CASE("Overflow inside a pipeline is reported with the input row") {
  auto model = make_pipeline(PolynomialFeatures{}, LinearRegression{});
  CHECK_ERROR(model.fit({1, 2, 1e200, 4}, {1, 2, 3, 4}), InvalidArgument,
              "row 2 of X makes output column 2 infinite");
  model.fit({1, 2, 3, 4}, {1, 2, 3, 4});
  CHECK_ERROR(model.predict({1, 1e200}), InvalidArgument, "row 1 of X");
  CHECK_ERROR(model.predict_one({1e200}), InvalidArgument, "overflows");
}

TEST_CASE("Columns that differ only by rounding stay linearly dependent after a scaler") {
  Mat X(5, 2);
  X.col(0) << 0.1, 0.2, 0.4, 0.7, 0.9;
  X.col(1) = X.col(0).array() + 1000;
  if (GENERATE(false, true)) X.rowwise().reverseInPlace();
  const Vec y = make_vector({1, 3, 2, 5, 4});
  const auto linear_model = make_pipeline(StandardScaler{}, LinearRegression{}).fit(X, y);
  CHECK(linear_model.final_step().rank() == 1);
  const Vec slopes = linear_model.final_step().coef().cwiseQuotient(linear_model.step<0>().scale());
  CHECK(relative_error(slopes, Vec::Constant(2, 425.0 / 226)) < 1e-11);

  const auto parabola = make_pipeline(StandardScaler{}, PolynomialFeatures{}, LinearRegression{}).fit(X, y);
  CHECK(parabola.final_step().rank() == 2);
}

TEST_CASE("Powers of float input are as accurate as those of double") {
  const Vector<float> x = Vector<float>::LinSpaced(200, 30000, 32000);
  const Vec y = ((x.cast<double>().array() - 31000) / 1000).pow(4);
  const auto model = make_pipeline(PolynomialFeatures({.degree = 4}), LinearRegression{}).fit(x, y);
  CHECK(model.final_step().rank() == 4);
  CHECK(model.score(x, y) > 1 - 1e-12);
}

TEST_CASE("A table's column names propagate through a pipeline, and later tables are matched by them") {
  const Table table{{"a", {1, 2, 3, 5}}, {"b", {2, 1, 7, 3}}};
  const auto model = make_polynomial_ridge(2).fit(table, {1, 2, 3, 4});
  CHECK(model.feature_names_in() == Names{"a", "b"});
  CHECK(model.final_step().feature_names_in() == Names{"1", "a", "b", "a^2", "a b", "b^2"});
  CHECK(test::have_same_bits(model.predict(table.select({"b", "a"})), model.predict(table.matrix())));
  const Table with_missing{{"b", {1.0, std::numeric_limits<double>::quiet_NaN()}}, {"a", {1, 2}}};
  CHECK_ERROR(model.predict(with_missing), InvalidArgument, "X(1, 1) is NaN in column \"b\"");
}

TEST_CASE("predict_one accepts every form of row") {
  const auto [X, y] = test::make_linear_problem(6, 30, 2);
  const auto model = make_polynomial_ridge(2).fit(X, y);
  const double expected = model.predict_one(make_vector({1, 2}));
  Workspace workspace = model.make_workspace();
  const std::vector<Cell> cells{1.0, 2.0};
  const std::vector<float> floats{1, 2};
  std::array<double, 3> results{};
  CHECK(test::count_allocations([&] {
          results = {model.predict_one({1, 2}, workspace), model.predict_one(cells, workspace),
                     model.predict_one(floats, workspace)};
        }) == 0);
  CHECK(results == std::array{expected, expected, expected});
  CHECK_ERROR(model.predict_one({1, "two"}, workspace), InvalidArgument, "row(1) is the text \"two\"");
  CHECK_ERROR(model.predict_one({1}, workspace), InvalidArgument, "the row has 1 values");
  CHECK_ERROR(model.predict_one({1, std::numeric_limits<double>::quiet_NaN()}), InvalidArgument,
              "row(1) is NaN");
}

TEST_CASE("A transformed source can be read by columns") {
  const Mat X = test::make_linear_problem(7, 3000, 3).X;
  const auto powers = PolynomialFeatures{}.fit(X);
  const detail::TileSource input(detail::view(X));
  detail::Scratch scratch;
  CHECK(test::have_same_bits(detail::TransformedSource(powers, input).block({5, 2990}, {4, 3}, scratch),
                             powers.transform(X).block(5, 4, 2990, 3)));
}

TEST_CASE("Float columns that differ only by rounding stay linearly dependent in PolynomialFeatures") {
  Matrix<float> X(5, 2);
  X.col(0) << 0.1F, 0.2F, 0.4F, 0.7F, 0.9F;
  X.col(1) = X.col(0).array() + 1000;
  if (GENERATE(false, true)) X.rowwise().reverseInPlace();
  const Vec y = make_vector({1, 3, 2, 5, 4});
  CHECK(make_pipeline(PolynomialFeatures{}, LinearRegression{}).fit(X, y).final_step().rank() == 2);
  CHECK(make_pipeline(StandardScaler{}, PolynomialFeatures{}, LinearRegression{})
            .fit(X, y)
            .final_step()
            .rank() == 2);
}

TEST_CASE("A float column that is a multiple or a sum of others does not raise the rank of a polynomial") {
  const auto [values, y] = test::make_linear_problem(GENERATE(1U, 2U, 3U), 400, 2);
  const Matrix<float> independent = (5 * values.array() + 15).cast<float>();
  Matrix<float> X(400, 4);
  X << independent.col(0).array() * 1.8F + 32, independent, independent.rowwise().sum();
  auto model =
      make_pipeline(StandardScaler{}, PolynomialFeatures({.degree = GENERATE(2, 3, 4)}), LinearRegression{});
  const Vec expected = model.fit(independent, y).predict(independent);
  const Index rank = model.final_step().rank();
  CHECK(relative_error(model.fit(X, y).predict(X), expected) < 1e-5);
  CHECK(model.final_step().rank() == rank);
}

TEST_CASE("A dependent float column does not lower the rank of the powers of a column with a large offset") {
  const Vector<float> x = Vector<float>::LinSpaced(200, 299, 301);
  Matrix<float> X(200, 2);
  X << x, GENERATE(2.0F, 1.1F) * x;
  const Vec y = (x.cast<double>().array() - 300).cube();
  auto model = make_pipeline(PolynomialFeatures({.degree = 3}), LinearRegression{});
  CHECK(model.fit(X, y).final_step().rank() == 3);
  CHECK(model.score(X, y) > 0.999);
}

}  // namespace pipeline_test
