#include "regress/metrics/metrics.hpp"

#include <limits>

#include "support/catch.hpp"
#include "support/compare.hpp"
#include "support/random_data.hpp"
#include "support/threads.hpp"

namespace metrics_test {

using namespace regress;
using test::make_vector;
using test::WithinRel;

template <class Check>
void for_each_metric(const Check& check) {
  const auto run = [&](const auto&... metrics) { (check(metrics), ...); };
  run(mean_squared_error, root_mean_squared_error, mean_absolute_error, mean_absolute_percentage_error,
      median_absolute_error, max_error, r2_score, explained_variance_score);
}

TEST_CASE("Metrics match their definitions") {
  const Vec y = make_vector({3, -0.5, 2, 7});
  const Vec p = make_vector({2.5, 0, 2, 8});
  CHECK(mean_squared_error(y, p) == 0.375);
  CHECK(root_mean_squared_error(y, p) == std::sqrt(0.375));
  CHECK(mean_absolute_error(y, p) == 0.5);
  CHECK(median_absolute_error(y, p) == 0.5);
  CHECK(max_error(y, p) == 1);
  CHECK_THAT(mean_absolute_percentage_error(y, p), WithinRel((1.0 / 6 + 1 + 1.0 / 7) / 4, 1e-15));
  CHECK_THAT(r2_score(y, p), WithinRel(1 - 1.5 / 29.1875, 1e-15));
  CHECK_THAT(explained_variance_score(y, p), WithinRel(1 - 1.25 / 29.1875, 1e-15));
  CHECK_THAT(adjusted_r2_score(y, p, 1), WithinRel(1 - 1.5 / 29.1875 * 3 / 2, 1e-15));
  CHECK(mean_squared_error({200, 250, 300}, {210, 240, 310}) == 100);
  CHECK(mean_absolute_percentage_error({0}, {1}) == 0x1p52);
}

TEST_CASE("A constant y_true scores 1 or 0, and a constant bias lowers R2 but not explained variance") {
  CHECK(r2_score({0.1, 0.1, 0.1}, {0.1, 0.1, 0.2}) == 0);
  CHECK(r2_score({0.1, 0.1, 0.1}, {0.1, 0.1, 0.1}) == 1);
  CHECK(r2_score({5, 0.1, 0.1}, {7, 0.1, 0.1}, {0, 1, 2}) == 1);
  CHECK(explained_variance_score({1, 2, 3}, {2, 3, 4}) == 1);
  CHECK(r2_score({1, 2, 3}, {2, 3, 4}) == -0.5);
}

TEST_CASE("Integer weights equal repeated rows, for any thread count") {
  test::Random random(1);
  const Index rows = GENERATE(2, 5, 8, 40'001);
  const Vec y = test::draw_gaussian(random, rows);
  const Vec p = y + test::draw_gaussian(random, rows);
  Vec weights(rows);
  Indices repeated;
  for (Index i = 0; i < rows; ++i) {
    weights[i] = static_cast<double>((i + 2) % 4);
    repeated.insert(repeated.end(), static_cast<std::size_t>(weights[i]), i);
  }
  const Vec repeated_y = y(repeated);
  const Vec repeated_p = p(repeated);
  for_each_metric([&](const auto& metric) {
    INFO(metric.name);
    const auto weighted = [&] { return metric(y, p, weights); };
    CHECK_THAT(weighted(), WithinRel(metric(repeated_y, repeated_p), 1e-11));
    CHECK_THAT(metric(y, p, Vec(0.1 * weights)), WithinRel(weighted(), 1e-11));
    CHECK(test::run_with_threads(1, weighted) == test::run_with_threads(3, weighted));
  });
  CHECK_THAT(adjusted_r2_score(y, p, 2, weights),
             WithinRel(adjusted_r2_score(repeated_y, repeated_p, 2), 1e-11));
}

TEST_CASE("median_absolute_error is the median of the sorted errors") {
  test::Random random(2);
  for (Index rows = 1; rows < 40; ++rows) {
    const Vec errors = (3 * test::draw_gaussian(random, rows)).array().round().abs();
    Vec sorted = errors;
    std::sort(sorted.begin(), sorted.end());
    CHECK(median_absolute_error(errors, Vec::Zero(rows)) == (sorted[rows / 2] + sorted[(rows - 1) / 2]) / 2);
  }
}

TEST_CASE("Metrics average over the targets, and per_target returns one value each") {
  const Mat Y{{0.5, 1}, {-1, 1}, {7, -6}};
  const Mat P{{0, 2}, {-1, 2}, {8, -5}};
  for_each_metric([&](const auto& metric) {
    const Vec expected =
        make_vector({metric(Vec(Y.col(0)), Vec(P.col(0))), metric(Vec(Y.col(1)), Vec(P.col(1)))});
    CHECK(test::relative_error(metric.per_target(Y, P), expected) < 1e-15);
    CHECK_THAT(metric(Y, P), WithinRel(expected.mean(), 1e-15));
  });
}

TEST_CASE("Metrics are accurate when squares overflow or underflow") {
  const double magnitude = GENERATE(1e-200, 1e-160, 1e160, 1e200);
  const Vec y = magnitude * make_vector({1, 2, 3});
  const Vec p = magnitude * make_vector({2, 3, 4});
  CHECK_THAT(r2_score(y, p), WithinRel(-0.5, 1e-14));
  CHECK_THAT(root_mean_squared_error(y, p), WithinRel(magnitude, 1e-14));
  CHECK_THAT(mean_absolute_percentage_error(y, p), WithinRel(11.0 / 18, 1e-14));
}

TEST_CASE("Metrics reject invalid arguments with a message that names them") {
  const Vec y = make_vector({1, 2, 3});
  const Vec with_nan = make_vector({1, std::numeric_limits<double>::quiet_NaN(), 3});
  for_each_metric([&](const auto& metric) {
    CHECK_ERROR(metric(y, make_vector({1, 2})), InvalidArgument,
                std::string(metric.name) + ": y_true is 3 x 1 but y_pred is 2 x 1");
    CHECK_ERROR(metric(y, Mat(y.replicate(1, 2))), InvalidArgument, "y_pred is 3 x 2");
    CHECK_ERROR(metric(Vec(), Vec()), InvalidArgument, "empty");
    CHECK_ERROR(metric(with_nan, y), InvalidArgument, "y_true(1) is NaN");
    CHECK_ERROR(metric(y, with_nan, make_vector({1, 0, 1})), InvalidArgument, "y_pred(1) is NaN");
    CHECK_ERROR(metric(y, y, make_vector({1, -1, 1})), InvalidArgument, "sample_weight(1) is -1");
  });
  CHECK_ERROR(adjusted_r2_score(y, y, 2), InvalidArgument, "n_features is 2");
}

}  // namespace metrics_test
