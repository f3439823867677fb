#include "regress/data/eigen_expression.hpp"

#include <Eigen/LU>
#include <vector>

#include "regress/compose/pipeline.hpp"
#include "regress/linear/ridge.hpp"
#include "regress/model_selection/train_test_split.hpp"
#include "regress/preprocessing/standard_scaler.hpp"
#include "support/catch.hpp"
#include "support/compare.hpp"
#include "support/sparse_data.hpp"

namespace eigen_expression_test {

using namespace regress;
using Eigen::seq;
using test::relative_error;
using test::Sparse;
using test::SparseByRows;
using Permutation = Eigen::PermutationMatrix<Eigen::Dynamic>;

Permutation make_rotation(int size) {
  Permutation permutation(size);
  for (int i = 0; i < size; ++i) permutation.indices()[i] = (i + 1) % size;
  return permutation;
}

Mat make_matrix(Index row_count, Index column_count) {
  test::Random random(1);
  return test::draw_gaussian(random, row_count, column_count);
}

template <class Data>
Mat read_input(const Data& data) {
  return detail::materialize({"test"}, "X", *detail::Input({"test"}, "X", data));
}

template <class... Expressions>
void check_values(const Expressions&... expressions) {
  int index = 0;
  const auto check = [&](const Mat& actual, const Mat& expected) {
    CAPTURE(index++);
    CHECK(relative_error(actual, expected.rows() == 1 ? Mat(expected.transpose()) : expected) < 1e-14);
  };
  (check(read_input(expressions), Mat(expressions)), ...);
}

TEST_CASE("dense Eigen expressions are read with their values") {
  const Mat X = make_matrix(40, 6);
  const test::RowMajorMat R = X;
  const Mat square = X.topRows(6);
  const Vec y = X.col(0);
  const std::vector<int> indices{4, 1, 1, 3};
  check_values(X(seq(0, 39), seq(0, 5, 2)), X(seq(39, 0, -3), seq(5, 0, -1)), R(seq(0, 39, 2), seq(1, 4)),
               X(indices, indices), y(indices), y(seq(1, 30, 3)), X(3, seq(0, 5, 2)),
               X(seq(0, 39), seq(0, 5, 2)).array());
  CHECK(read_input(X(seq(0, 39), seq(5, 0, -2)).transpose()) ==
        Mat(X(seq(0, 39), seq(5, 0, -2))).transpose());
  check_values(X.reshaped(60, 4), R.reshaped(60, 4), X.reshaped<Eigen::RowMajor>(60, 4),
               R.reshaped<Eigen::RowMajor>(60, 4), X.topRows(10).reshaped(20, 3), X.row(2).reshaped(3, 2),
               R.col(1).reshaped(10, 4), y.reshaped<Eigen::RowMajor>(10, 4), y.transpose().reshaped(10, 4),
               R.reshaped<Eigen::AutoOrder>(60, 4), X.reshaped(), X.transpose().reshaped(60, 4));
  CHECK(read_input(X.row(2).reshaped<Eigen::RowMajor>(3, 2)) ==
        Vec(X.row(2)).reshaped<Eigen::RowMajor>(3, 2));
  CHECK(read_input(2 * R.col(1).reshaped(10, 4)) == 2 * X.col(1).reshaped(10, 4));
  check_values(X.reverse(), R.colwise().reverse(), X.replicate(2, 2), y.rowwise().replicate(3), X.diagonal(),
               X.rowwise().sum(), X.rowwise() - X.colwise().mean(), (X.array() > 0).select(X, 0.0));
  check_values(make_rotation(40) * X, R * make_rotation(6), make_rotation(40) * y, X * square,
               (X * square).leftCols(2), X.lazyProduct(square), y.asDiagonal() * X, square.inverse(),
               y.transpose() * X, X.triangularView<Eigen::Lower>(), y.asDiagonal());
}

TEST_CASE("sparse Eigen expressions are read with their values") {
  const Sparse S = test::make_sparse_problem(1, 40, 6, 3).X;
  const SparseByRows R = S;
  const Mat X = S;
  const Vec y = make_matrix(40, 1);
  const Permutation P = make_rotation(40);
  const Permutation Q = make_rotation(6);
  check_values(P * S, P * R, S * Q, R * Q, P.inverse() * S, P * S * Q, S * S.transpose(), y.asDiagonal() * R);
  check_values(S.middleRows(3, 9), S.middleCols(1, 3), R.middleRows(3, 9), R.col(2), S.col(2), S.row(2),
               R.row(2), S.transpose(), 2 * S + S, S.pruned(1, 1), X.sparseView(), S.cwiseProduct(X));
  CHECK(read_input(2 * (P * S)) == 2 * Mat(P * X));
  CHECK(read_input((P * S).transpose()) == (P * X).transpose());
  CHECK(read_input((P * S).topRows(30)) == (P * X).topRows(30));
  CHECK(read_input((P * S).cast<float>()) == (P * X).cast<float>().cast<double>());
  CHECK(read_input((P * S + P * S).middleCols(1, 2)) == 2 * (P * X).middleCols(1, 2));
  CHECK(read_input((R * Q).transpose().pruned()) == (X * Q).transpose());
}

TEST_CASE("an expression with state is evaluated once") {
  const Mat X = make_matrix(40, 3);
  const auto check_repeatable = [](const auto& expression) {
    const detail::Input input({"test"}, "X", expression);
    CHECK(read_input(*input) == read_input(*input));
  };
  test::Random random(2);
  check_repeatable(2 * X.unaryExpr([&](double value) { return value + random.normal(); }));
  check_repeatable((Mat::Random(40, 3).array() > 0).select(X, 0.0));
  check_repeatable(Mat::Random(40, 3).sparseView(1, 0.5));
  static_assert(detail::can_read_lazily<decltype((2 * X.array().log() + 1).cast<float>().reverse())>());
}

TEST_CASE("estimators accept expressions as X, y, weights and rows") {
  const Sparse S = test::make_sparse_problem(1, 40, 3, 2).X;
  const Mat X = S;
  const Vec coef{{1, 2, 3}};
  const Vec y = X * coef;
  const Permutation P = make_rotation(40);
  const Vec weights = Vec::LinSpaced(80, 1, 2);
  const auto model = Ridge({.alpha = 0}).fit(P * S, P * y, weights(seq(0, 79, 2)));
  CHECK(relative_error(model.coef(), coef) < 1e-13);

  const auto pipeline = make_pipeline(StandardScaler{}, Ridge({.alpha = 0})).fit(X, y);
  const auto check_row = [&](const auto& row) {
    CHECK_THAT(model.predict_one(row), test::WithinAbs(y[5], 1e-12));
    CHECK_THAT(pipeline.predict_one(row), test::WithinAbs(y[5], 1e-12));
    CHECK_THAT(model.predict(row.transpose().transpose())[0], test::WithinAbs(y[5], 1e-12));
  };
  check_row(X(5, std::vector{0, 1, 2}));
  check_row(X.row(5) * Mat::Identity(3, 3));
  check_row((P * X).row(6));
  check_row(S.row(5));
  check_row(SparseByRows(S).row(5));
  check_row(Eigen::SparseVector<double, Eigen::RowMajor>(S.row(5)));

  StandardScaler scaler({.with_mean = false});
  const Mat scaled = P * scaler.fit_transform(X);
  CHECK(relative_error(Mat(scaler.transform(P * Eigen::SparseMatrix<float>(S.cast<float>()))), scaled) <
        1e-6);
  const Mat expected = std::get<0>(train_test_split(Mat(P * X)));
  CHECK(Mat(std::get<0>(train_test_split(P * S))) == expected);
  CHECK(std::get<0>(train_test_split(test::RowMajorMat(P * X)(seq(0, 39), seq(0, 2, 1)))) == expected);
}

}  // namespace eigen_expression_test
