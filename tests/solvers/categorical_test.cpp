#include <cstdint>
#include <memory>

#include "regress/solvers/categorical/source.hpp"
#include "regress/solvers/solve.hpp"
#include "support/catch.hpp"
#include "support/compare.hpp"
#include "support/exact_ridge.hpp"
#include "support/random_data.hpp"
#include "support/threads.hpp"

namespace categorical_test {

using namespace regress;
using namespace regress::detail;

struct Sample {
  std::unique_ptr<const SparseSource> X;
  Vec y;
  Vec weights;

  Mat to_dense() const { return materialize_unchecked<Mat>(*X); }
};

/// Factors with skewed, empty, dropped and nested levels, between dense columns with offsets, unequal scales
/// and exact dependencies.
Sample draw_sample(std::uint32_t seed, Index row_count, Index max_level_count) {
  Random random(seed);
  const auto draw_index = [&](Index count) {
    return static_cast<Index>(random.uniform() * static_cast<double>(count));
  };
  ColumnBlocks blocks{row_count};
  Mat dense(row_count, 0);
  for (Index k = 0, factor_count = 1 + draw_index(3); k < factor_count; ++k) {
    const Factor factor =
        Factor::allocate(row_count, 2 + draw_index(max_level_count), blocks.count_columns());
    const bool is_nested = k > 0 && draw_index(4) == 0;
    const Index dropped_count = draw_index(3) == 0 ? 1 : 0;
    for (Index i = 0; i < row_count; ++i) {
      const Index level = is_nested ? (blocks.factors.front().codes[i] + 1) / 2 % factor.level_count
                                    : draw_index(1 + draw_index(factor.level_count));
      factor.codes[i] = static_cast<std::int32_t>(level - dropped_count);
    }
    blocks.factors.push_back(factor);
    const Index kind = draw_index(5);
    if (kind == 0) continue;
    Vec values = test::draw_gaussian(random, row_count);
    for (Index i = 0; i < row_count; ++i) {
      if (kind == 1) values[i] = 1.7e9 + std::round(1e5 * values[i]);
      if (kind == 2) values[i] = 3 * factor.codes[i] + 7;
      if (kind == 3) values[i] *= 1e-7;
    }
    blocks.dense_columns.push_back(blocks.count_columns());
    append_columns(dense, values);
  }
  if (dense.cols() > 0) {
    blocks.dense = std::make_shared<StoredSource>(dense, std::vector<Rounding>(blocks.dense_columns.size()));
  }
  Sample sample{make_categorical_source(blocks), test::draw_gaussian(random, row_count),
                Vec::Ones(row_count)};
  for (Index i = 0; i < row_count; ++i) {
    sample.y[i] += 100 + blocks.factors.front().codes[i];
    if (seed % 2 == 1) sample.weights[i] = draw_index(8) == 0 ? 0 : std::exp(2 * random.normal());
  }
  return sample;
}

TEST_CASE("elimination of a factor gives the exact minimum-norm and ridge solutions") {
  int solved_count = 0;
  constexpr int seed_count = 120;
  for (std::uint32_t seed = 0; seed < seed_count; ++seed) {
    CAPTURE(seed);
    const Sample sample = draw_sample(seed, seed % 7 == 0 ? 9 : 60, 7);
    const TileSource y(view(sample.y));
    const Vec factors = Vec::LinSpaced(sample.X->cols(), seed % 5 == 0 ? 0 : 1, 1);
    const Problem problem{.data = {{"test"}, *sample.X, y, sample.weights.data()},
                          .fit_intercept = seed % 4 != 0,
                          .l2 = std::array{0.0, 1.0, 1e-4}[seed % 3],
                          .penalty_factors = {factors.data(), factors.data() + factors.size()}};
    Solution solution;
    if (!sample.X->solve_by_elimination(problem, solution)) continue;
    ++solved_count;
    const Mat X = sample.to_dense();
    const test::ExactFit expected = test::solve_exact_ridge(
        X, sample.y, sample.weights, problem.fit_intercept, problem.l2 * factors, Vec::Zero(X.rows()));
    const Vec scales = X.colwise().lpNorm<Eigen::Infinity>().transpose().cwiseMin(1);
    CHECK(test::relative_error(solution.coefs.cwiseProduct(scales), expected.coef.cwiseProduct(scales)) <
          1e-12);
    CHECK_THAT(solution.intercepts[0], test::WithinRel(expected.intercept, 1e-11));
    if (problem.l2 == 0) CHECK(solution.rank == solve_gram({problem.data, {}, problem.fit_intercept}).rank);
  }
  CHECK(solved_count > 0.85 * seed_count);
}

TEST_CASE("elimination leaves nearly dependent and extremely scaled columns to the general solvers") {
  Random random(1);
  constexpr Index row_count = 400;
  ColumnBlocks blocks{row_count, {Factor::allocate(row_count, 40)}, {}, {40}};
  const double scale = GENERATE(1.0, 1e-170, 1e170);
  Mat dense(row_count, 1);
  for (Index i = 0; i < row_count; ++i) {
    blocks.factors[0].codes[i] = static_cast<std::int32_t>(i % 40);
    dense(i, 0) = scale * (static_cast<double>(i % 40) + (scale == 1 ? 1e-7 : 1) * random.normal());
  }
  blocks.dense = std::make_shared<StoredSource>(dense, std::vector<Rounding>(1));
  const auto X = make_categorical_source(blocks);
  const Vec values = test::draw_gaussian(random, row_count);
  const TileSource y(view(values));
  Vec factors = Vec::Constant(41, 1e-12);
  factors[40] = 0;
  const Problem problem{.data = {{"test"}, *X, y},
                        .l2 = 1,
                        .penalty_factors = {factors.data(), factors.data() + factors.size()}};
  Solution solution;
  CHECK_FALSE(X->solve_by_elimination(problem, solution));

  Mat unscaled = materialize_unchecked<Mat>(*X);
  unscaled.col(40) /= scale;
  const Vec ones = Vec::Ones(row_count);
  const double expected = test::solve_exact_ridge(unscaled, values, ones, true, factors, 0 * ones).coef[40];
  CHECK_THAT(solve(problem).coefs(40, 0) * scale, test::WithinRel(expected, 1e-9));
}

TEST_CASE("leave-one-out residuals from codes equal those of refits") {
  const std::uint32_t seed = GENERATE(1U, 2U, 3U, 4U, 5U, 6U);
  const Sample sample = draw_sample(seed, 30, 6);
  const TileSource y(view(sample.y));
  Vec residuals;
  REQUIRE(sample.X->find_leave_one_out_residuals(
      {.data = {{"test"}, *sample.X, y, sample.weights.data()}, .l2 = 0.5}, residuals));
  const Mat X = sample.to_dense();
  for (Index i = 0; i < X.rows(); i += 6) {
    Vec weights = sample.weights;
    weights[i] = 0;
    const test::ExactFit fit = test::solve_exact_ridge(X, sample.y, weights, true, 0.5);
    CHECK_THAT(residuals[i], test::WithinAbs(sample.y[i] - X.row(i).dot(fit.coef) - fit.intercept, 1e-9));
  }
}

TEST_CASE("elimination agrees with the dense solver on many rows, with the same bits on any thread count") {
  const std::uint32_t seed = GENERATE(3U, 6U, 11U);
  const Sample sample = draw_sample(seed, 40'000, 90);
  const TileSource y(view(sample.y));
  const Problem problem{.data = {{"test"}, *sample.X, y, sample.weights.data()}, .l2 = 1};
  const auto eliminate = [&] {
    Solution solution;
    REQUIRE(sample.X->solve_by_elimination(problem, solution));
    return solution.coefs;
  };
  const Mat coefs = test::run_with_threads(1, eliminate);
  CHECK(test::have_same_bits(coefs, test::run_with_threads(3, eliminate)));
  const Mat values = sample.to_dense();
  const TileSource dense(view(values));
  CHECK(test::relative_error(
            coefs, solve({.data = {{"test"}, dense, y, sample.weights.data()}, .l2 = 1}).coefs) < 1e-11);
}

}  // namespace categorical_test
