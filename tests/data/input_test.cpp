#include "regress/data/dataset.hpp"

#include <array>
#include <span>
#include <vector>

#include "support/catch.hpp"
#include "support/random_data.hpp"

using namespace regress;

namespace {

template <class Data>
Mat read_input(const Data& data) {
  return detail::materialize({"read"}, "X", *detail::Input({"read"}, "X", data));
}

}  // namespace

TEST_CASE("every matrix form is read with the same values") {
  test::Random random(1);
  const Mat X = (100 * test::draw_gaussian(random, 2100, 5)).array().round();
  const test::RowMajorMat by_rows = X;
  std::vector<std::vector<float>> rows;
  for (const auto& row : X.rowwise()) {
    const Eigen::RowVectorXf values = row.cast<float>();
    rows.emplace_back(values.begin(), values.end());
  }
  CHECK(read_input(X) == X);
  CHECK(read_input(by_rows) == X);
  CHECK(read_input(rows) == X);
  CHECK(read_input(Eigen::MatrixXi(X.cast<int>())) == X);
  CHECK(read_input(X.block(3, 1, 50, 3)) == X.block(3, 1, 50, 3));
  CHECK(read_input(by_rows.block(3, 1, 50, 3)) == X.block(3, 1, 50, 3));
  CHECK(read_input(by_rows.col(2)) == X.col(2));
  CHECK(read_input(2 * X.array() + 1) == (2 * X.array() + 1).matrix());
  CHECK(read_input(X * Mat::Identity(5, 5)) == X);
}

TEST_CASE("a vector is one feature") {
  const Vec expected = test::make_vector({1, 2, 3});
  const std::array<int, 3> values{1, 2, 3};
  CHECK(read_input(values) == expected);
  CHECK(read_input(std::span(values)) == expected);
  CHECK(read_input(std::vector<double>{1, 2, 3}) == expected);
  CHECK(read_input(Eigen::RowVector3d(1, 2, 3)) == expected);
}

TEST_CASE("a row of a matrix is one sample to a fitted estimator") {
  const Mat X = Mat::Ones(4, 3);
  CHECK(detail::Input({"read"}, X.row(1), {.count = 3})->rows() == 1);
}

TEST_CASE("a random expression is evaluated once") {
  const auto expression = 2 * Mat::Random(20, 2);
  const detail::Input input({"read"}, "X", expression);
  CHECK(detail::materialize({"read"}, "X", *input) == detail::materialize({"read"}, "X", *input));
}

TEST_CASE("ragged rows are rejected") {
  const std::vector<std::vector<double>> rows{{1, 2}, {3, 4}, {5}};
  CHECK_ERROR(read_input(rows), InvalidArgument, "read: row 2 of X has 1 values but row 0 has 2");
}

TEST_CASE("sample_weight is validated at every index") {
  const Index at = GENERATE(0, 5, 15, 18);
  const auto check_with = [&](double usual, double odd) {
    Vec weights = Vec::Constant(19, usual);
    weights[at] = odd;
    const detail::Input X({"read"}, "X", weights);
    const detail::WeightsInput input({"read"}, weights, *X, "X", detail::AllZero::allowed);
    return input.is_all_zero();
  };
  CHECK(check_with(0, -0.0));
  CHECK(!check_with(0, 1e-300));
  CHECK(!check_with(1, 1e308));
  CHECK_ERROR(check_with(1, -1e-300), InvalidArgument, "must not be negative");
  CHECK_ERROR(check_with(1e307, 1e308), InvalidArgument, "the sum of sample_weight overflows");
}
