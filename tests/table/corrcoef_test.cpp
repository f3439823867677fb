#include "regress/table/corrcoef.hpp"

#include <limits>

#include "regress/csv.hpp"
#include "support/catch.hpp"
#include "support/compare.hpp"
#include "support/data.hpp"
#include "support/random_data.hpp"

namespace corrcoef_test {

using namespace regress;
using namespace test;

constexpr double missing = std::numeric_limits<double>::quiet_NaN();

// fixtures/missing_values.py writes the expected values.
TEST_CASE("corrcoef uses pairwise-complete rows as pandas does") {
  const Table expected = read_csv(get_fixture_path("missing_values_corr.csv"));
  const Mat X = read_csv(get_fixture_path("missing_values.csv")).matrix(expected.names());
  CHECK(relative_error(corrcoef(X), expected.matrix()) < 1e-11);
  CHECK(relative_error(corrcoef(X * make_vector({1e200, 1e-160, 1e-160, 1, 1}).asDiagonal()),
                       expected.matrix()) < 1e-11);
}

TEST_CASE("corrcoef with missing values equals corrcoef of each pair's complete rows") {
  Random random(1);
  Mat X = (1024 * draw_gaussian(random, 2000, 4)).array().round() + 1e12;
  Vec weights(X.rows());
  for (Index i = 0; i < X.rows(); ++i) {
    weights[i] = static_cast<double>(i % 3);
    if (random.uniform() < 0.3) X(i, i % 2) = missing;
  }
  const Mat actual = corrcoef(X, weights);
  for (const Indices& pair : {Indices{0, 1}, Indices{1, 2}, Indices{2, 3}}) {
    Indices rows;
    for (Index i = 0; i < X.rows(); ++i) {
      if (!detail::is_nan(X(i, pair[0]) + X(i, pair[1]))) rows.push_back(i);
    }
    CHECK(relative_error(actual(pair, pair), corrcoef(Mat(X(rows, pair)), Vec(weights(rows)))) < 1e-13);
  }
}

TEST_CASE("corrcoef is NaN for a pair whose complete rows do not vary") {
  const Mat X{{0.1, 1, missing, missing},
              {0.1, 2, missing, missing},
              {0.1, 4, missing, missing},
              {5, missing, 3, missing}};
  Mat expected = Mat::Constant(4, 4, missing);
  expected(0, 0) = expected(1, 1) = 1;
  CHECK(relative_error_with_nan(corrcoef(X), expected) == 0);
}

TEST_CASE("corrcoef rejects an infinity") {
  CHECK_ERROR(corrcoef(make_vector({missing, 1, std::numeric_limits<double>::infinity()})), InvalidArgument,
              "X(2, 0) is infinite");
}

}  // namespace corrcoef_test
