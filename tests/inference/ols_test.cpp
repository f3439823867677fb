#include "regress/inference/ols.hpp"

#include <limits>
#include <sstream>

#include "regress/table/table.hpp"
#include "support/catch.hpp"
#include "support/compare.hpp"
#include "support/random_data.hpp"
#include "support/threads.hpp"

namespace ols_test {

using namespace regress;
using namespace test;
using regress::detail::is_nan;

const std::vector<Cov> covariances{Cov::nonrobust, Cov::hc0, Cov::hc1, Cov::hc2, Cov::hc3, Cov::hac};

Vec statistics(const OlsResult& fit) {
  return make_vector({fit.rsquared(), fit.rsquared_adj(), fit.fvalue(), fit.df_resid()});
}

void check_same(const OlsResult& actual, const OlsResult& expected) {
  CHECK(relative_error(actual.params(), expected.params()) < 1e-11);
  CHECK(relative_error(actual.cov_params(), expected.cov_params()) < 1e-11);
  CHECK(relative_error(actual.pvalues(), expected.pvalues()) < 1e-10);
  CHECK(relative_error(statistics(actual), statistics(expected)) < 1e-11);
  CHECK_THAT(actual.bic(), WithinRel(expected.bic(), 1e-11));
}

TEST_CASE("A row of weight 0 is no observation") {
  const OlsResult fit = ols({0, 1, 2, 3, 4}, {0, 1, 1, 2, 99}, {1, 1, 1, 1, 0});
  CHECK(fit.df_resid() == 2);
  CHECK_THAT(fit.params()[1], WithinRel(0.6, 1e-14));
  CHECK_THAT(fit.bse()[1], WithinRel(std::sqrt(0.02), 1e-14));
  for (const Cov type : covariances) {
    check_same(ols({-1e200, 0, 1, 7, 2, 3}, {1e200, 0, 1, 99, 1, 2}, {0, 1, 1, 0, 1, 1}, {.cov_type = type}),
               ols({0, 1, 2, 3}, {0, 1, 1, 2}, {.cov_type = type}));
  }
}

TEST_CASE("The scale of precision weights does not matter") {
  const auto [X, y] = make_linear_problem(1, 40, 3);
  const Vec w = Vec::LinSpaced(40, 1, 3);
  const double scale = GENERATE(100.0, 1e-200, 1e200);
  for (const Cov type : covariances) {
    check_same(ols(X, y, scale * w, {.cov_type = type}), ols(X, y, w, {.cov_type = type}));
  }
}

TEST_CASE("Frequency weights act as repeated rows") {
  const auto [X, y] = make_linear_problem(2, 30, 2);
  Vec w(30);
  Indices rows;
  for (Index i = 0; i < 30; ++i) {
    w[i] = static_cast<double>(i % 4);
    rows.insert(rows.end(), static_cast<std::size_t>(i % 4), i);
  }
  for (const Cov type : {Cov::nonrobust, Cov::hc0, Cov::hc1, Cov::hc2, Cov::hc3}) {
    check_same(ols(X, y, w, {.cov_type = type, .weights = Weights::frequency}),
               ols(Mat(X(rows, Indices{0, 1})), Vec(y(rows)), {.cov_type = type}));
  }
}

TEST_CASE("The later of dependent columns is aliased") {
  const OlsResult fit = ols(Table{{"a", {1, 1, 0, 0}}, {"b", {0, 0, 1, 1}}}, {9, 11, 9, 11});
  CHECK(fit.names() == Names{"intercept", "a", "b"});
  CHECK(fit.aliased() == std::vector{false, false, true});
  CHECK(fit.params()[1] == 0);
  CHECK(fit.pvalues()[1] == 1);
  CHECK((is_nan(fit.params()[2]) && is_nan(fit.pvalues()[2]) && is_nan(fit.cov_params()(2, 0))));
  CHECK(fit.df_resid() == 2);
  CHECK_THAT(fit.summary(), contains("aliased\n"));
}

TEST_CASE("Aliased columns leave the other figures as they are without them") {
  const auto [X, y] = make_linear_problem(3, 60, 3);
  Mat wider(60, 5);
  wider << X.leftCols(2), 1000 * X.col(0) - X.col(1), Vec::Constant(60, 0.1), X.col(2);
  const Indices kept{0, 1, 2, 5};
  for (const Cov type : covariances) {
    const OlsResult fit = ols(wider, y, {.cov_type = type});
    const OlsResult expected = ols(X, y, {.cov_type = type});
    CHECK(fit.aliased() == std::vector{false, false, false, true, true, false});
    CHECK(relative_error(fit.bse()(kept), expected.bse()) < 1e-11);
    CHECK(relative_error(statistics(fit), statistics(expected)) < 1e-11);
    CHECK(relative_error(fit.predict_interval(wider).upper, expected.predict_interval(X).upper) < 1e-11);
  }
}

TEST_CASE("A constant column stands for the intercept") {
  const auto [X, y] = make_linear_problem(4, 25, 2);
  Mat design(25, 3);
  design << Vec::Ones(25), X;
  check_same(ols(design, y, {.fit_intercept = false, .cov_type = Cov::hc3}),
             ols(X, y, {.cov_type = Cov::hc3}));
  CHECK_THAT(ols({2, 2, 2}, {1, 2, 6}, {.fit_intercept = false}).params()[0], WithinRel(1.5, 1e-15));
}

TEST_CASE("Tests do not depend on units or offsets") {
  auto [X, y] = make_linear_problem(5, 50, 2);
  X = (1024 * X).array().round();  // So that the offset is added exactly.
  const double scale = GENERATE(1e-160, 1e160, 1e200);
  for (const Cov type : covariances) {
    const Vec t = ols(X, y, {.cov_type = type}).tvalues();
    CHECK(relative_error(ols(X * make_vector({scale, 1}).asDiagonal(), y, {.cov_type = type}).tvalues(), t) <
          1e-11);
    CHECK(relative_error(ols(X, y * scale, {.cov_type = type}).tvalues(), t) < 1e-11);
    CHECK(relative_error(ols(X.array() + 1e14, y, {.cov_type = type}).tvalues().tail(2), t.tail(2)) < 1e-11);
  }
}

TEST_CASE("Predictions lose no digits to an offset in X") {
  const double offset = GENERATE(0.0, 1e3, 1e15);
  const Vec x = make_vector({0, 1, 2, 3}).array() + offset;
  const OlsResult fit = ols(x, {0, 1, 1, 2});
  CHECK(relative_error(fit.predict(x), make_vector({0.1, 0.7, 1.3, 1.9})) < 1e-15);
  CHECK(fit.predict_interval(x).prediction == fit.predict(x));
  CHECK_ERROR(fit.predict({offset, detail::undefined}), InvalidArgument, "X(1, 0) is NaN");
}

TEST_CASE("Newey-West equals its definition across tiles") {
  const auto [x, y] = make_linear_problem(6, 2500, 1);
  const Index lags = GENERATE(0, 5, 1500);
  const OlsResult fit = ols(x, y, {.fit_intercept = false, .cov_type = Cov::hac, .maxlags = lags});
  const Vec scores = x.col(0).cwiseProduct(y - fit.params()[0] * x.col(0));
  double sum = scores.squaredNorm();
  for (Index lag = 1; lag <= lags; ++lag) {
    const double weight = 1 - static_cast<double>(lag) / static_cast<double>(lags + 1);
    sum += 2 * weight * scores.head(2500 - lag).dot(scores.tail(2500 - lag));
  }
  CHECK_THAT(fit.bse()[0], WithinRel(std::sqrt(sum) / x.squaredNorm(), 1e-11));
}

TEST_CASE("Without residual degrees of freedom there are no tests") {
  for (const Cov type : covariances) {
    const OlsResult fit = ols(Mat{{1, 2, 3}, {3, 2, 1}}, {0, 4}, {.cov_type = type});
    CHECK(fit.aliased() == std::vector{false, false, true, true});
    CHECK_THAT(fit.params()[1], WithinRel(2, 1e-14));
    CHECK((is_nan(fit.bse()[1]) && is_nan(fit.pvalues()[1]) && is_nan(fit.f_pvalue())));
    CHECK(relative_error(fit.predict(Mat::Constant(1, 3, 2)), make_vector({2})) < 1e-14);
    CHECK_THAT(fit.summary(), contains("no residual degrees of freedom"));
  }
}

TEST_CASE("The summary of a degenerate fit says what it is") {
  CHECK_THAT(ols({1, 2, 3}, {2, 4, 6}).summary(), contains("The fit is exact"));
  CHECK_THAT(ols({1, 2, 3}, {5, 5, 5}).summary(), contains("The fit is exact"));
  CHECK_THAT(ols({1}, {5}).summary(), contains("1 observation\n"));
  CHECK_THAT(ols({0, 0, 0}, {1, 2, 3}, {.fit_intercept = false, .cov_type = Cov::hc3}).summary(),
             contains("aliased"));
}

TEST_CASE("The summary lines up its figures") {
  std::ostringstream text;
  text << ols({1, 2, 3, 4, 5}, {5.5, 7, 9.5, 12.5, 13});
  CHECK(text.str() == R"(Ordinary least squares on 5 observations

           Estimate  Std. error   2.5%  97.5%  t value  p value
intercept      3.35      0.7354  1.01   5.69     4.555  0.0198   *
x0             2.05      0.2217  1.344  2.756    9.245  0.00268  **
p value: *** below 0.001, ** below 0.01, * below 0.05

Residual standard error: 0.7012 on 3 degrees of freedom
R-squared: 0.9661, adjusted: 0.9548
F statistic: 85.47 on 1 and 3 degrees of freedom, p value: 0.00268
Log-likelihood: -4.042743, AIC: 12.08549, BIC: 11.30436
)");
}

TEST_CASE("ols gives the same bits on any number of threads") {
  const Problem problem = make_linear_problem(7, 30'000, 6);
  const auto run = [&] {
    return ols(problem.X, problem.y, {.cov_type = Cov::hc3}).predict_interval(problem.X).upper;
  };
  CHECK(have_same_bits(run_with_threads(1, run), run_with_threads(3, run)));
}

TEST_CASE("ols names what is wrong") {
  const double nan = std::numeric_limits<double>::quiet_NaN();
  const Vec x = make_vector({0, 0, 0, 1});
  CHECK_ERROR(ols({1, nan}, {1, 2}), InvalidArgument, "ols: X(1, 0) is NaN");
  CHECK_ERROR(ols(x, {1, 2}), InvalidArgument, "X is 4 x 1 but y is 2 x 1");
  CHECK_ERROR(ols(x, x, -x), InvalidArgument, "sample_weight(3) is -1");
  CHECK_ERROR(ols(x, x, {.maxlags = 2}), InvalidArgument, "only cov_type hac");
  CHECK_ERROR(ols(x, x, {.cov_type = Cov::hac, .maxlags = 4}), InvalidArgument, "maxlags is 4");
  CHECK_ERROR(ols(x, x, x, {.cov_type = Cov::hac, .weights = Weights::frequency}), InvalidArgument,
              "frequency");
  CHECK_ERROR(ols(x, {1, 2, 3, 4}, {.cov_type = Cov::hc3}), InvalidArgument, "row 3 of X has leverage 1");
  CHECK_ERROR(ols(x, x, {}).conf_int(95), InvalidArgument, "OlsResult::conf_int: level is 95");
  CHECK_ERROR(ols(x, x).predict_interval({nan}), InvalidArgument, "predict_interval: X(0, 0) is NaN");
  CHECK_ERROR(ols(x, x).predict(Mat::Zero(2, 2)), InvalidArgument, "fitted on 1 column");
}

TEST_CASE("A full set of dummies is a constant term") {
  const auto [x, y] = make_linear_problem(8, 30, 1);
  const Vec w = Vec::LinSpaced(30, 0, 2);
  Mat design = Mat::Zero(30, 4);
  design.col(3) = x;
  for (Index i = 0; i < 30; ++i) design(i, i % 3) = 1;
  const Mat to_levels{{1, 0, 0, 0}, {1, 1, 0, 0}, {1, 0, 1, 0}, {0, 0, 0, 1}};
  const Mat new_rows{{0, 0, 0, 1}, {1, 1, 0, 2}};
  for (const Cov type : covariances) {
    const OlsResult fit = ols(design, y, w, {.fit_intercept = false, .cov_type = type});
    const OlsResult expected = ols(design.rightCols(3), y, w, {.cov_type = type});
    const Mat covariance = to_levels * expected.cov_params() * to_levels.transpose();
    CHECK(relative_error(statistics(fit), statistics(expected)) < 1e-11);
    CHECK(relative_error(fit.params(), to_levels * expected.params()) < 1e-13);
    CHECK(relative_error(fit.cov_params(), covariance) < 1e-11);
    const Intervals actual = fit.predict_interval(new_rows);
    const double critical_value = (fit.conf_int()(0, 1) - fit.params()[0]) / fit.bse()[0];
    CHECK(relative_error(actual.prediction, new_rows * fit.params()) < 1e-13);
    CHECK(relative_error(actual.upper - actual.prediction,
                         critical_value *
                             (new_rows * covariance * new_rows.transpose()).diagonal().cwiseSqrt()) < 1e-11);
  }
}

TEST_CASE("A nearly constant column is not a constant term") {
  const Vec x = make_vector({0, 1, 2, 3}).array() + 1.7e9;
  const OlsResult fit = ols(x, {1, 2, 1, 2}, {.fit_intercept = false});
  CHECK(fit.df_model() == 1);
  CHECK_THAT(fit.rsquared(), WithinRel(0.9, 1e-8));
}

TEST_CASE("Predictions use the new value of a column that was constant") {
  CHECK_THAT(ols({2, 2, 2}, {1, 2, 6}, {.fit_intercept = false}).predict({4})[0], WithinRel(6, 1e-15));
}

TEST_CASE("A prediction interval uses the precision weights of the new rows") {
  const Vec x = Vec::LinSpaced(40, 900, 1100);
  Random random(9);
  const Vec y = x + 0.05 * x.cwiseProduct(draw_gaussian(random, 40));
  const OlsResult fit = ols(x, y, x.array().pow(-2));
  const Intervals actual = fit.predict_interval({1000}, Interval::prediction, 0.9, SampleWeight({1e-6}));
  // Dividing each row by x gives an unweighted fit of y / x on 1 / x.
  const Intervals expected =
      ols(x.cwiseInverse(), y.cwiseQuotient(x)).predict_interval({1e-3}, Interval::prediction, 0.9);
  CHECK(relative_error(actual.lower, 1000 * expected.lower) < 1e-12);
  CHECK(relative_error(actual.upper, 1000 * expected.upper) < 1e-12);

  CHECK_ERROR(fit.predict_interval({1000}, Interval::prediction), InvalidArgument, "SampleWeight(w)");
  CHECK_ERROR(fit.predict_interval({1, 2}, Interval::prediction, 0.9, SampleWeight({1, 0})), InvalidArgument,
              "sample_weight(1) is 0");
  CHECK_ERROR(fit.predict_interval({1, 2}, Interval::prediction, 0.9, SampleWeight({1})), InvalidArgument,
              "sample_weight is 1 x 1");
  const OlsResult counted = ols({1, 2, 3}, {1, 3, 2}, {2, 1, 1}, {.weights = Weights::frequency});
  CHECK(relative_error(counted.predict_interval({2}, Interval::prediction).upper,
                       ols({1, 1, 2, 3}, {1, 1, 3, 2}).predict_interval({2}, Interval::prediction).upper) <
        1e-13);
}

TEST_CASE("The estimates in the summary reproduce the predictions when the terms cancel") {
  const Eigen::ArrayXd year = Eigen::ArrayXd::LinSpaced(30, 1995, 2024);
  Mat powers(30, 3);
  powers << year, year.square(), year.cube();
  const OlsResult fit = ols(powers, Vec(100 + 40 * (year / 5).sin()));
  Vec printed(4);
  for (Index j = 0; j < 4; ++j) {
    const std::string label = '\n' + fit.names().data()[j];
    printed[j] = std::stod(fit.summary().substr(fit.summary().find(label) + label.size()));
  }
  CHECK(relative_error((powers * printed.tail(3)).array() + printed[0], fit.predict(powers)) < 1e-3);
}

TEST_CASE("A constant term of tall data must hold in every row that has weight") {
  const Vec y = make_linear_problem(10, 5000, 1).y;
  Mat dummies = Mat::Zero(5000, 2);
  dummies.col(0).head(3000).setOnes();
  dummies.col(1).tail(2000).setOnes();
  const OlsOptions options{.fit_intercept = false};
  CHECK(ols(dummies, y, options).df_model() == 1);
  const Index row = GENERATE(0, 4999);
  dummies.row(row).setZero();
  CHECK(ols(dummies, y, options).df_model() == 2);
  CHECK(ols(dummies, y, Vec(dummies.rowwise().sum()), options).df_model() == 1);
}

}  // namespace ols_test
