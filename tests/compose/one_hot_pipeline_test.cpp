#include <Eigen/SparseCore>

#include "regress/compose/column_transformer.hpp"
#include "regress/compose/pipeline.hpp"
#include "regress/linear/lasso.hpp"
#include "regress/linear/linear_regression.hpp"
#include "regress/linear/ridge.hpp"
#include "regress/linear/ridge_cv.hpp"
#include "regress/preprocessing/one_hot_encoder.hpp"
#include "regress/preprocessing/standard_scaler.hpp"
#include "support/catch.hpp"
#include "support/compare.hpp"
#include "support/random_data.hpp"

namespace one_hot_pipeline_test {

using namespace regress;

/// The columns are a factor of `level_count` levels, a number, and a factor of 5 levels.
test::Problem draw_problem(Index row_count, Index level_count) {
  test::Random random(7);
  test::Problem problem{test::draw_gaussian(random, row_count, 3), test::draw_gaussian(random, row_count)};
  for (Index i = 0; i < row_count; ++i) {
    problem.X(i, 0) = static_cast<double>(i % level_count);
    problem.X(i, 2) = std::floor(5 * random.uniform());
    problem.y[i] += 3 * std::sin(problem.X(i, 0)) + 2 * problem.X(i, 1) + problem.X(i, 2);
  }
  return problem;
}

auto make_columns() {
  return make_column_transformer(on({0}, OneHotEncoder({.handle_unknown = HandleUnknown::ignore})),
                                 on({1}, Passthrough{}), on({2}, OneHotEncoder({.drop = Drop::first})));
}

template <class Model>
void check_same_as_dense(const Model& model, Index level_count) {
  const auto [X, y] = draw_problem(1500, level_count);
  const Vec weights = Vec::LinSpaced(X.rows(), 0.5, 2);
  const auto pipeline = make_pipeline(make_columns(), model).fit(X, y, weights);
  const Mat dense = pipeline.template step<0>().transform(X);
  const Model expected = Model(model).fit(dense, y, weights);
  CHECK(test::relative_error(pipeline.final_step().coef(), expected.coef()) < 1e-9);
  CHECK(test::relative_error(pipeline.predict(X), expected.predict(dense)) < 1e-9);
}

TEST_CASE("linear models fit the same from one-hot codes as from the dense matrix") {
  const Index level_count = GENERATE(4, 60, 300);
  CAPTURE(level_count);
  check_same_as_dense(LinearRegression{}, level_count);
  check_same_as_dense(Ridge{}, level_count);
  check_same_as_dense(Ridge({.positive = true}), level_count);
  check_same_as_dense(RidgeCV{}, level_count);
  check_same_as_dense(RidgeCV({.cv = 3}), level_count);
  check_same_as_dense(Lasso({.alpha = 0.002}), level_count);
}

TEST_CASE("a pipeline with 50,000 levels satisfies the normal equations") {
  const auto [X, y] = draw_problem(150'000, 50'000);
  const auto pipeline = make_pipeline(make_columns(), Ridge({.alpha = 2})).fit(X, y);
  const Vec residuals = y - pipeline.predict(X);
  const Vec gradient = pipeline.step<0>().transform_sparse(X).transpose() * residuals;
  CHECK(test::relative_error(gradient, 2 * pipeline.final_step().coef()) < 1e-9);
  CHECK(make_pipeline(make_columns(), LinearRegression{}).fit(X, y).final_step().rank() == 50'004);
}

TEST_CASE("transform_sparse has the nonzeros of transform") {
  const Mat X = draw_problem(50, 7).X;
  const auto pipeline = make_pipeline(make_columns(), StandardScaler{}).fit(X);
  const auto sparse = pipeline.step<0>().transform_sparse(X);
  CHECK(test::have_same_bits(Mat(sparse), pipeline.step<0>().transform(X)));
  CHECK(sparse.nonZeros() == 100 + (X.col(2).array() > 0).count());
  CHECK(test::have_same_bits(Mat(pipeline.transform_sparse(X)), pipeline.transform(X)));
}

TEST_CASE("a NaN beside one-hot codes is reported with its row and column") {
  auto [X, y] = draw_problem(900, 300);
  X(17, 1) = std::numeric_limits<double>::quiet_NaN();
  CHECK_ERROR(make_pipeline(make_columns(), Ridge{}).fit(X, y), InvalidArgument, "X(17, 300) is NaN");
}

}  // namespace one_hot_pipeline_test
