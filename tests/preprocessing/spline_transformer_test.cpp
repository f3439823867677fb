#include "regress/preprocessing/spline_transformer.hpp"

#include <algorithm>
#include <limits>

#include "regress/csv.hpp"
#include "support/contract.hpp"
#include "support/data.hpp"
#include "support/widths.hpp"

namespace spline_transformer_test {

using namespace regress;
using test::make_vector;
using test::relative_error;

constexpr double nan = std::numeric_limits<double>::quiet_NaN();

TEST_CASE("SplineTransformer satisfies the estimator contract") {
  test::check_contract(SplineTransformer({.knots = GENERATE(Knots::uniform, Knots::quantile)}));
}

TEST_CASE("SplineTransformer matches scikit-learn") {
  using enum Extrapolation;
  const Table table = read_csv(test::get_fixture_path("splines.csv"));
  const Mat X = table.matrix({"a", "b"});
  const std::pair<std::string, SplineTransformerOptions> cases[] = {
      {"default", {}},
      {"quantile", {7, 2, Knots::quantile, constant, false}},
      {"weighted", {4, 3, Knots::quantile}},
      {"linear", {3, 4, Knots::uniform, linear}},
      {"continue", {4, 3, Knots::quantile, continue_}},
      {"periodic", {6, 3, Knots::quantile, periodic, false}},
      {"short_period", {4, 3, Knots::uniform, periodic}},
      {"steps", {4, 0, Knots::uniform, continue_}},
      {"given", {.degree = 1, .knots = Mat{{0, -1}, {1, 2}, {5, 3}}}}};
  for (const auto& [name, options] : cases) {
    CAPTURE(name);
    const Vec weights = name == "weighted" ? Vec(table.vector("weight").head(20)) : Vec::Ones(20);
    const Mat Z = SplineTransformer(options).fit(Mat(X.topRows(20)), SampleWeight(weights)).transform(X);
    Vec checksum = Vec::Zero(X.rows());
    for (Index k = 0; k < Z.cols(); ++k) checksum += std::sin(static_cast<double>(k + 1)) * Z.col(k);
    CHECK(relative_error(checksum, table.vector(name)) < 1e-12);
  }
}

TEST_CASE("A cubic spline of x^2 extrapolates as its option specifies") {
  // By Marsden's identity, the coefficient of a B-spline is the mean pairwise product of its inner knots.
  const Vec coef = make_vector({6, -3, 6, 33, 78});
  const auto predict = [&](Extrapolation extrapolation) {
    SplineTransformer splines({.knots = {0, 3, 6}, .extrapolation = extrapolation});
    return Vec(splines.fit(make_vector({0, 1, 2, 3, 4, 5, 6})).transform(make_vector({-2, 6, 8})) * coef);
  };
  CHECK(relative_error(predict(Extrapolation::constant), make_vector({0, 36, 36})) < 1e-14);
  CHECK(relative_error(predict(Extrapolation::linear), make_vector({0, 36, 60})) < 1e-14);
  CHECK(relative_error(predict(Extrapolation::continue_), make_vector({4, 36, 64})) < 1e-14);
  CHECK_ERROR(predict(Extrapolation::error), InvalidArgument, "column 0 of X has the value -2");
}

TEST_CASE("The spline basis sums to 1 on every row, also with repeated knots") {
  using enum Extrapolation;
  const Vec x =
      GENERATE(make_vector({0, 0, 0, 0, 0, 0, 1, 2, 2, 2, 2, 2, 2}), make_vector({0, 1, 1, 1, 1, 1, 1, 2}),
               make_vector({0, 0, 0, 0, 0, 0, 0, 2}), make_vector({1, 1}));
  SplineTransformer splines(
      {5, GENERATE(0, 1, 3, 4), Knots::quantile, GENERATE(constant, linear, continue_, periodic)});
  const Mat Z = splines.fit(x).transform(make_vector({-1, 0, 0.5, 1, 1.5, 2, 3}));
  CHECK(relative_error(Z.rowwise().sum(), Vec::Ones(7)) < 1e-13);
  CHECK(Z.middleRows(1, 5).minCoeff() >= 0);
}

TEST_CASE("Splines reproduce a line at every SIMD width and basis size") {
  // The coefficients of x are the means of each function's inner knots (the Greville abscissae).
  const Vec x = test::make_linear_problem(6, 333, 1).X;
  const Index degree = GENERATE(1, 3, 5);
  SplineTransformer splines({GENERATE(2, 30, 60), degree, Knots::quantile, Extrapolation::linear});
  const Vec knots = splines.fit(Vec(x.head(200))).knots();
  Vec coef(splines.n_features_out());
  for (Index k = 0; k < coef.size(); ++k) coef[k] = knots.segment(k + 1, degree).mean();
  test::for_each_width(
      [&] { CHECK(relative_error(splines.transform(Vec(1.5 * x)) * coef, 1.5 * x) < 1e-12); });
}

TEST_CASE("Quantile knots equal those of the sorted column") {
  const Index row_count = GENERATE(2, 9, 1000, 210'000);
  Mat X = test::make_linear_problem(5, row_count, 3).X;
  X.col(1) = (8 * X.col(1)).array().exp();
  X.col(2) = X.col(2).array().round();
  const Mat knots = SplineTransformer({12, 0, Knots::quantile}).fit(X).knots();
  for (Index j = 0; j < X.cols(); ++j) {
    std::vector<double> values(X.col(j).begin(), X.col(j).end());
    for (Index k = 0; k < 12; k += row_count > 1000 ? 4 : 1)
      CHECK(knots(k, j) == detail::quantile(values, static_cast<double>(k) / 11));
  }
}

TEST_CASE("HandleMissing::zeros ignores NaN in fit and encodes it as zeros") {
  SplineTransformer splines({3, 1, Knots::quantile, Extrapolation::error, true, HandleMissing::zeros});
  CHECK(splines.fit_transform(make_vector({0, nan, 1, 4})) ==
        Mat{{1, 0, 0}, {0, 0, 0}, {0, 1, 0}, {0, 0, 1}});
  CHECK(splines.get_feature_names_out({"a"}) == Names{"a_sp_0", "a_sp_1", "a_sp_2"});
  CHECK(splines.fit_transform(make_vector({nan, nan})).isZero(0));
  CHECK_ERROR(splines.fit(make_vector({nan, std::numeric_limits<double>::infinity()})), InvalidArgument,
              "X(1, 0) is infinite");
}

TEST_CASE("Invalid spline options are errors") {
  const auto fit = [](const SplineTransformerOptions& options) {
    SplineTransformer(options).fit(make_vector({0, 1}));
  };
  CHECK_ERROR(fit({.n_knots = 1}), InvalidArgument, "n_knots is 1 but must be at least 2");
  CHECK_ERROR(fit({.n_knots = 2'000'000'000}), InvalidArgument, "the limit is 10000000");
  CHECK_ERROR(fit({.degree = -1}), InvalidArgument, "degree is -1");
  CHECK_ERROR(fit({.n_knots = 3, .extrapolation = Extrapolation::periodic}), InvalidArgument,
              "greater than the degree 3");
  CHECK_ERROR(fit({.n_knots = 2, .degree = 0, .include_bias = false}), InvalidArgument, "include_bias");
  CHECK_ERROR(fit({.knots = {0, 1, 1}}), InvalidArgument, "knots(2, 0) is 1");
  CHECK_ERROR(fit({.knots = Mat{{0, 0}, {1, 1}}}), InvalidArgument, "knots has 2 columns but X has 1");
  CHECK_ERROR(SplineTransformer{}.fit(make_vector({-1e308, 1e308})), InvalidArgument, "overflow");
}

}  // namespace spline_transformer_test
