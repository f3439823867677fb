#include "regress/model_selection/train_test_split.hpp"

#include <array>
#include <span>

#include "regress/table/table.hpp"
#include "support/catch.hpp"
#include "support/random_data.hpp"

namespace train_test_split_test {

using namespace regress;
using Rows = std::vector<int>;
using Parts = std::tuple<Rows, Rows>;

Parts split_ten_rows(const TrainTestSplitOptions& options) {
  return train_test_split(Rows{0, 1, 2, 3, 4, 5, 6, 7, 8, 9}, options);
}

TEST_CASE("train_test_split matches scikit-learn") {
  CHECK(split_ten_rows({}) == Parts{{9, 1, 6, 7, 3, 0, 5}, {2, 8, 4}});
  CHECK(split_ten_rows({.test_size = 0.2, .random_state = 7}) == Parts{{0, 2, 1, 9, 7, 3, 6, 4}, {8, 5}});
  CHECK(split_ten_rows({.train_size = 7, .random_state = 42}) == Parts{{0, 7, 2, 9, 4, 3, 6}, {8, 1, 5}});
  CHECK(split_ten_rows({.test_size = 2, .train_size = 0.55, .shuffle = false}) ==
        Parts{{0, 1, 2, 3, 4}, {5, 6}});
}

TEST_CASE("train_test_split selects the same rows for every input form") {
  const Vec y = Vec::LinSpaced(30'000, 1, 30'000);
  const Mat X = y * Eigen::RowVectorXd::LinSpaced(6, 1, 6);
  const auto [X_train, X_test, y_train, y_test, w_train, w_test] = train_test_split(X, y, 2 * y.array());
  CHECK(X_train.col(5) == 6 * y_train);
  CHECK(X_test.col(2) == 3 * y_test);
  CHECK(w_test == 2 * y_test);

  CHECK(std::get<0>(train_test_split(test::RowMajorMat(X))) == X_train);
  CHECK(std::get<1>(train_test_split(X.rightCols(2).cast<float>())) == X_test.rightCols(2).cast<float>());
  CHECK(std::get<1>(train_test_split(y.transpose())) == y_test);
  CHECK(std::get<1>(train_test_split(Table{{"y", y}})).vector("y") == y_test);
  CHECK(std::get<1>(train_test_split(std::span(y.data(), 30'000))).back() == y_test[y_test.size() - 1]);

  const std::vector<std::array<int, 2>> rows{{1, 2}, {3, 4}};
  const auto [first, second, first_names, second_names] =
      train_test_split(rows, Names{"a", "b"}, {.shuffle = false});
  CHECK(second == std::vector<std::array<int, 2>>{{3, 4}});
  CHECK(first_names == Names{"a"});
}

TEST_CASE("train_test_split rejects invalid sizes") {
  CHECK_ERROR(split_ten_rows({.test_size = 1.5}), InvalidArgument, "test_size is 1.5");
  CHECK_ERROR(split_ten_rows({.test_size = 0}), InvalidArgument, "test_size is 0");
  CHECK_ERROR(split_ten_rows({.train_size = 10}), InvalidArgument, "train_size is 10");
  CHECK_ERROR(split_ten_rows({.test_size = 0.99}), InvalidArgument, "0 training and 10 test rows");
  CHECK_ERROR(split_ten_rows({.test_size = 0.6, .train_size = 0.6}), InvalidArgument, "overlap");
  CHECK_ERROR(split_ten_rows({.random_state = -1}), InvalidArgument, "random_state is -1");
  CHECK_ERROR(train_test_split(Rows{}), InvalidArgument, "out of 0");
  CHECK_ERROR(train_test_split(Mat(5, 2), Rows(4)), InvalidArgument, "5 x 2 and 4 x 1");
}

}  // namespace train_test_split_test
