#include <string>
#include <vector>

#include "regress/inference/ols.hpp"
#include "regress/table/table.hpp"
#include "support/catch.hpp"
#include "support/compare.hpp"
#include "support/random_data.hpp"
#include "support/threads.hpp"

namespace cluster_test {

using namespace regress;
using namespace test;
using regress::detail::is_nan;

Vec draw_labels(Random& random, Index row_count, Index level_count) {
  Vec labels(row_count);
  for (double& label : labels) label = std::floor(random.uniform() * static_cast<double>(level_count));
  return labels;
}

/// The sum over all pairs of rows that share a label in `first` or in `second`, without any correction.
Mat compute_pairwise_covariance(const Mat& X, const Vec& y, const Vec& w, const Vec& first,
                                const Vec& second) {
  const OlsResult fit = ols(X, y, w);
  Mat scores(X.rows(), X.cols() + 1);
  scores << Vec::Ones(X.rows()), X;
  scores = w.cwiseProduct(y - fit.predict(X)).asDiagonal() * scores;
  Mat is_paired(X.rows(), X.rows());
  for (Index i = 0; i < X.rows(); ++i) {
    for (Index j = 0; j < X.rows(); ++j)
      is_paired(i, j) = first[i] == first[j] || second[i] == second[j] ? 1 : 0;
  }
  const Mat influence = detail::product(scores, Mat(fit.cov_params() / (fit.sigma() * fit.sigma())));
  return detail::product(influence.transpose(), detail::product(is_paired, influence));
}

TEST_CASE("Clustered covariances equal the sum over pairs of rows") {
  const std::uint32_t seed = GENERATE(1U, 2U, 3U);
  Random random(seed);
  const auto [X, y] = make_linear_problem(seed, 400, 2);
  const Vec w = Vec::LinSpaced(400, 0, 2);
  const Vec first = draw_labels(random, 400, 30);
  const Vec second = draw_labels(random, 400, 25) * -0.5;
  const double row_correction = 398.0 / 396;

  const OlsResult one_way = ols(X, y, w, {.cov_type = Cov::cluster, .clusters = Clusters(first)});
  CHECK(relative_error(one_way.cov_params(), 30.0 / 29 * row_correction *
                                                 compute_pairwise_covariance(X, y, w, first, first)) < 1e-12);
  const OlsResult two_way = ols(X, y, w, {.cov_type = Cov::cluster, .clusters = Clusters(first, second)});
  CHECK(relative_error(two_way.cov_params(),
                       25.0 / 24 * row_correction * compute_pairwise_covariance(X, y, w, first, second)) <
        1e-12);
  CHECK(two_way.test_hypothesis("x0").df_denom == 24);
  CHECK_THAT(two_way.summary(), contains("with clustered standard errors\nClusters: 30, 25\n"));
}

TEST_CASE("Clusters of one row give hc1") {
  const auto [X, y] = make_linear_problem(4, 40'000, 3);
  const Clusters clusters(Vec(Vec::LinSpaced(40'000, 1, 40'000)));
  const auto compute_errors = [&] {
    return ols(X, y, {.cov_type = Cov::cluster, .clusters = clusters}).bse();
  };
  CHECK(relative_error(compute_errors(), ols(X, y, {.cov_type = Cov::hc1}).bse()) < 1e-12);
  CHECK(have_same_bits(run_with_threads(1, compute_errors), run_with_threads(3, compute_errors)));
}

TEST_CASE("Every form of cluster labels gives the same fit") {
  const Table table{
      {"x", {1, 4, 2, 8, 5, 7}}, {"town", {"b", "a", "b", "c", "a", "c"}}, {"id", {7, 3, 7, 0, 3, 0}}};
  const auto compute_errors = [&](const Clusters& clusters) {
    return ols(table.vector("x"), make_vector({2, 1, 5, 9, 3, 4}),
               {.cov_type = Cov::cluster, .clusters = clusters})
        .bse();
  };
  const Vec expected = compute_errors(Clusters({1, 2, 1, 3, 2, 3}));
  constexpr std::int64_t id = 1541815603606036480;
  for (const Clusters& clusters :
       {Clusters(table, {"town"}), Clusters(table, "id"), Clusters(table, {"town", "id"}),
        Clusters(table.text("town")), Clusters({"b", "a", "b", "c", "a", "c"}),
        Clusters({0.0, 0.5, -0.0, 1e300, 0.5, 1e300}),
        Clusters(std::vector{id, id + 1, id, -id, id + 1, -id})}) {
    CHECK(relative_error(compute_errors(clusters), expected) < 1e-13);
  }
}

TEST_CASE("Frequency weights repeat a row within its cluster") {
  const OlsResult weighted =
      ols({1, 2, 4, 7}, {1, 3, 2, 9}, {2, 1, 1, 2},
          {.cov_type = Cov::cluster, .weights = Weights::frequency, .clusters = Clusters({1, 2, 3, 3})});
  const OlsResult repeated = ols({1, 1, 2, 4, 7, 7}, {1, 1, 3, 2, 9, 9},
                                 {.cov_type = Cov::cluster, .clusters = Clusters({1, 1, 2, 3, 3, 3})});
  CHECK(relative_error(weighted.cov_params(), repeated.cov_params()) < 1e-13);
}

TEST_CASE("Too few clusters leave no joint test") {
  const auto [X, y] = make_linear_problem(5, 60, 4);
  Random random(5);
  const OlsResult fit =
      ols(X, y, {.cov_type = Cov::cluster, .clusters = Clusters(draw_labels(random, 60, 3))});
  CHECK(is_nan(fit.fvalue()));
  CHECK(is_nan(fit.test_hypothesis("x0 = x1 = x2 = 0").pvalue));
  CHECK(fit.test_hypothesis("x0 = x1 = 0").pvalue > 0);
}

TEST_CASE("Invalid clusters are named") {
  const Vec x = make_vector({1, 2, 4});
  const auto fit = [&](const Clusters& clusters) {
    return ols(x, x, {.cov_type = Cov::cluster, .clusters = clusters});
  };
  CHECK_ERROR(fit({}), InvalidArgument, "clusters is not set");
  CHECK_ERROR(ols(x, x, {.clusters = Clusters(x)}), InvalidArgument, "cov_type is not cluster");
  CHECK_ERROR(fit(Clusters({1, 2})), InvalidArgument, "clusters has 2 labels but there are 3 rows");
  CHECK_ERROR(fit(Clusters({5, 5, 5})), InvalidArgument, "all rows are in one cluster");
  CHECK_ERROR(fit(Clusters({1, detail::undefined, 2})), InvalidArgument, "cluster label of row 1 is missing");
  CHECK_ERROR(fit(Clusters(Table{{"f", {"a", "b", ""}}}, "f")), InvalidArgument,
              "row 2 is missing in column \"f\"");
  CHECK_ERROR(Clusters({1, 1e18}), InvalidArgument, "more than one integer");
  CHECK_ERROR(Clusters(Table{{"f", {1, 2}}}, {"f", "f", "f"}), InvalidArgument, "must have 1 or 2");
  CHECK_ERROR(Clusters(Mat(Mat::Zero(2, 2))), InvalidArgument, "must be a vector");
}

}  // namespace cluster_test
