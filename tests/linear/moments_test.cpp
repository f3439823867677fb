#include "regress/linear/moments.hpp"

#include "regress/linear/elastic_net.hpp"
#include "regress/linear/lasso.hpp"
#include "regress/linear/linear_regression.hpp"
#include "regress/linear/ridge.hpp"
#include "regress/table/table.hpp"
#include "support/catch.hpp"
#include "support/compare.hpp"
#include "support/nist.hpp"
#include "support/random_data.hpp"

namespace moments_test {

using namespace test;
using regress::InvalidArgument;
using regress::LinearRegression;
using regress::Moments;

/// A `batch_size` of 1 adds single rows.
Moments accumulate_moments(const Mat& X, const Vec& y, const Vec& weights, Index batch_size) {
  Moments moments;
  for (Index first = 0; first < X.rows(); first += batch_size) {
    const Index size = std::min(batch_size, X.rows() - first);
    if (batch_size == 1) {
      moments.add(X.row(first), y[first], weights[first]);
    } else {
      moments.add(X.middleRows(first, size), y.segment(first, size), weights.segment(first, size));
    }
  }
  return moments;
}

template <class Model>
double compute_error_to_batch_fit(Model model, const Moments& moments, const Mat& X, const Vec& y,
                                  const Vec& weights) {
  const Model batch_fit = Model(model).fit(X, y, weights);
  model.fit(moments);
  const Vec magnitudes = X.cwiseAbs().colwise().maxCoeff();
  return std::max(
      relative_error(model.coef().cwiseProduct(magnitudes), batch_fit.coef().cwiseProduct(magnitudes)),
      std::abs(model.intercept() - batch_fit.intercept()) / (1 + std::abs(batch_fit.intercept())));
}

TEST_CASE("every linear model gives the same fit from Moments as from the rows") {
  auto [X, y] = make_linear_problem(1, 1500, 5);
  X.array() += 3;
  X.col(1) *= GENERATE(1.0, 1e-170, 1e190);
  X.col(1).head(400).setZero();
  Vec weights = Vec::LinSpaced(1500, 0.5, 3);
  weights.segment(14, 14).setZero();
  const Moments moments = accumulate_moments(X, y, weights, GENERATE(1, 7, 400, 1500));
  CHECK(moments.rows() == 1500);
  CHECK_THAT(moments.total_weight(), WithinRel(weights.sum(), 1e-14));
  CHECK(compute_error_to_batch_fit(LinearRegression{}, moments, X, y, weights) < 1e-13);
  CHECK(compute_error_to_batch_fit(LinearRegression({.fit_intercept = false, .positive = true}), moments, X,
                                   y, weights) < 1e-12);
  CHECK(compute_error_to_batch_fit(regress::Ridge({.alpha = 50}), moments, X, y, weights) < 1e-13);
  CHECK(compute_error_to_batch_fit(regress::Lasso({.alpha = 0.3}), moments, X, y, weights) < 1e-12);
  CHECK(compute_error_to_batch_fit(regress::ElasticNet({.alpha = 0.3, .fit_intercept = false}), moments, X, y,
                                   weights) < 1e-12);
}

TEST_CASE("a fit from Moments has 13 correct digits on Longley", "[data]") {
  const NistProblem problem = read_nist("Longley");
  const auto model =
      LinearRegression{}.fit(accumulate_moments(problem.X, problem.y, Vec::Ones(16), GENERATE(1, 2, 4, 16)));
  CHECK(count_correct_digits(model.intercept(), problem.estimates[0]) >= 13);
  for (Index j = 0; j < 6; ++j)
    CHECK(count_correct_digits(model.coef()[j], problem.estimates.data()[j + 1]) >= 13);
}

TEST_CASE("a stream fits raw powers of years exactly, and finds dependent columns") {
  Mat X(2100, 5);
  Vec y(2100);
  for (Index i = 0; i < X.rows(); ++i) {
    const double year = 2000 + std::floor(static_cast<double>(i) / 100);
    X.row(i) << year, year * year, year * year * year, static_cast<double>(i % 2),
        static_cast<double>(1 - i % 2);
    y[i] = std::pow(year - 2010, 3) + 4 * X(i, 3);
  }
  const auto model = LinearRegression{}.fit(accumulate_moments(X, y, Vec::Ones(2100), GENERATE(1, 33, 700)));
  CHECK(model.rank() == 4);
  CHECK(relative_error(model.coef().cwiseQuotient(make_vector({3 * 2010 * 2010, -3 * 2010, 1, 2, -2})),
                       Vec::Ones(5)) < 1e-12);
}

TEST_CASE("the rank of a fit from Moments reflects the precision of float input") {
  Moments moments;
  for (const float x : {.1F, .2F, .4F, .7F, .9F}) moments.add(std::vector<float>{x, x + 1000}, 3 * x);
  CHECK(LinearRegression{}.fit(moments).rank() == 1);
}

TEST_CASE("merging equals adding, in any grouping") {
  const auto [X, y] = make_linear_problem(2, 90, 3);
  Moments first;
  Moments second;
  first.add(X.topRows(30), y.head(30)).add(Mat(0, 3), Vec());
  for (Index i = 30; i < 90; ++i) second.add({X(i, 0), X(i, 1), X(i, 2)}, y[i]);
  const Moments all = Moments{}.merge(second).merge(Moments{}).merge(first);
  CHECK(compute_error_to_batch_fit(regress::Ridge{}, all, X, y, Vec::Ones(90)) < 1e-14);
  CHECK(compute_error_to_batch_fit(regress::Ridge{}, Moments(all).merge(all), X, y, Vec::Constant(90, 2)) <
        1e-14);
}

TEST_CASE("tables in a stream are matched by name") {
  regress::Table table;
  table.set("a", make_vector({1, 2, 4}));
  table.set("b", make_vector({0, 5, 1}));
  Moments moments;
  moments.add(table, {1, 12, 6}).add(table.select({"b", "a"}), {1, 12, 6});
  const auto model = LinearRegression{}.fit(moments);
  CHECK(model.feature_names_in() == regress::Names{"a", "b"});
  CHECK(relative_error(model.coef(), make_vector({1, 2})) < 1e-14);
  CHECK_ERROR(moments.merge(Moments{}.add(table.select({"b", "a"}), {1, 2, 3})), InvalidArgument,
              "column 0 is \"a\"");
}

TEST_CASE("invalid rows are rejected, and leave the Moments unchanged") {
  Moments moments;
  CHECK_ERROR(regress::Ridge{}.fit(moments), InvalidArgument, "Ridge::fit: the Moments are empty");
  moments.add({1, 2}, 3);
  CHECK_ERROR(moments.add({1, 2, 3}, 3), InvalidArgument, "3 values");
  CHECK_ERROR(moments.add({1, 2}, std::nan("")), InvalidArgument, "y is NaN");
  CHECK_ERROR(moments.add({1, 2}, 3, -1), InvalidArgument, "weight is -1");
  CHECK_ERROR(moments.add(Mat::Ones(2, 3), {1, 2}), InvalidArgument, "2 x 3");
  CHECK_ERROR(moments.add(Mat::Constant(2, 2, std::nan("")), {1, 2}), InvalidArgument, "X(0, 0) is NaN");
  CHECK_ERROR(moments.merge(Moments{}.add({1}, 1)), InvalidArgument, "2 columns but the others have 1");
  CHECK(moments.rows() == 1);
}

}  // namespace moments_test
