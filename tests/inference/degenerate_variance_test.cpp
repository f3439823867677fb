#include "regress/inference/diagnostics.hpp"
#include "support/catch.hpp"
#include "support/compare.hpp"
#include "support/random_data.hpp"

namespace degenerate_variance_test {

using namespace regress;
using namespace test;
using regress::detail::is_nan;

void check_untested(const OlsResult& fit, Index term) {
  CAPTURE(term);
  CHECK(fit.bse()[term] == 0);
  CHECK(fit.cov_params().col(term).isZero(0));
  CHECK((is_nan(fit.tvalues()[term]) && is_nan(fit.pvalues()[term])));
  CHECK((is_nan(fit.conf_int()(term, 0)) && is_nan(fit.conf_int()(term, 1))));
}

TEST_CASE("Terms that only rows of leverage 1 determine have no robust test") {
  const Mat X{{0, 0}, {1, 0}, {1, 0}, {1, 0}, {0, 1}};
  const OlsResult fit = ols(X, {1, 2, 3, 5, 4}, {.cov_type = GENERATE(Cov::hc0, Cov::hc1, Cov::hac)});
  CHECK((is_nan(fit.fvalue()) && is_nan(fit.f_pvalue())));
  check_untested(fit, 0);
  check_untested(fit, 2);
  CHECK(fit.pvalues()[1] < 0.05);
  CHECK(is_nan(fit.predict_interval(X).lower[4]));
  CHECK(fit.predict_interval(X).lower[1] < 3);
  CHECK(fit.predict_interval(X, Interval::prediction).lower[4] < 3);
  CHECK_THAT(fit.summary(), contains("The robust covariance is singular"));
}

TEST_CASE("Groups with a constant target have no robust test, at any scale and offset") {
  const Cov type = GENERATE(Cov::hc0, Cov::hc1, Cov::hc2, Cov::hc3, Cov::hac);
  for (std::uint32_t seed = 0; seed < 12; ++seed) {
    CAPTURE(seed, type);
    Random random(seed);
    const Index row_count = 8 + 40 * seed;
    Mat X = Mat::Zero(row_count, 2);
    X.col(0).tail(row_count - 4).setConstant(std::exp(5 * random.normal()));
    X.col(1).segment(2, 2).setConstant(0.3);
    Vec y = draw_gaussian(random, row_count);
    y.head(2).setConstant(random.normal());
    y.segment(2, 2).setConstant(std::pow(10, seed % 8));
    y = std::pow(1e50, seed % 3) * (y.array() + (seed % 2 == 0 ? 0 : 1e8));
    const OlsResult fit = ols(X, y, Vec::LinSpaced(row_count, 1, 3), {.cov_type = type});
    check_untested(fit, 0);
    check_untested(fit, 2);
    CHECK(fit.bse()[1] > 0);
    CHECK(is_nan(fit.fvalue()));
  }
}

TEST_CASE("A small robust variance is not taken for rounding noise") {
  const double deviation = 1e-5;
  const OlsResult fit = ols({0, 0, 1, 1}, {1 - deviation, 1 + deviation, 3, 5}, {.cov_type = Cov::hc0});
  CHECK_THAT(fit.bse()[0], WithinRel(deviation / std::sqrt(2), 1e-4));
  CHECK_THAT(fit.fvalue(), WithinRel(18, 1e-8));
}

TEST_CASE("An exact fit has no tests or intervals") {
  const OlsOptions options{.cov_type = GENERATE(Cov::nonrobust, Cov::hc1, Cov::hc3, Cov::hac)};
  const auto check_exact = [&](const auto& X, const auto& y) {
    const OlsResult fit = ols(X, y, options);
    for (Index term = 0; term < fit.params().size(); ++term) check_untested(fit, term);
    CHECK(is_nan(fit.fvalue()));
    CHECK(fit.rsquared() == 1);
    CHECK(is_nan(fit.predict_interval(X, Interval::prediction).upper[0]));
    CHECK(is_nan(diagnostics(fit, X, y).jarque_bera.pvalue));
  };
  const auto [X, y] = make_linear_problem(1, 40, 6, 0);
  check_exact(X, y);
  check_exact(Mat(X.array() + 1e6), y);
  check_exact(X, Vec(y.array() + 1e9));
  check_exact(Eigen::MatrixXf(X.cast<float>()), Eigen::VectorXf(y.cast<float>()));
  check_exact(X, Vec(Vec::Constant(40, 0.1)));
  check_exact(make_vector({1, 2, 3}), make_vector({0.3, 0.3, 0.1 + 0.2}));
}

TEST_CASE("A close fit with residuals above rounding keeps its tests") {
  const auto [X, y] = make_linear_problem(2, 40, 3, 1e-12);
  for (const Cov type : {Cov::nonrobust, Cov::hc3}) CHECK(ols(X, y, {.cov_type = type}).f_pvalue() < 1e-100);
  const Vec timestamps = make_vector({0, 1, 2, 3}).array() + 4e15;
  CHECK_THAT(ols(timestamps, {0, 1, 1, 2}).bse()[1], WithinRel(std::sqrt(0.02), 1e-12));
}

TEST_CASE("Diagnostics do not divide by a variance that is rounding noise") {
  const Vec x = make_vector({1, 2, 3, 4, 5, 6});
  Vec y = 0.1 * x;
  y[2] = 7;
  CHECK(is_nan(diagnostics(ols(x, y), x, y).studentized_residuals[2]));

  y = make_vector({1, 3, 1e10, 4, 7, 5});
  const OlsResult others = ols(x, y, {1, 1, 0, 1, 1, 1});
  const Diagnostics actual = diagnostics(ols(x, y), x, y);
  const double expected = actual.residuals[2] / (others.sigma() * std::sqrt(1 - actual.leverage[2]));
  CHECK_THAT(actual.studentized_residuals[2], WithinRel(expected, 1e-10));

  const Vec centered = make_vector({-0.3, 0.1, 0.2});
  const Vec shifted = centered.array() + 5;
  CHECK(is_nan(
      diagnostics(ols(centered, shifted, {.fit_intercept = false}), centered, shifted).jarque_bera.pvalue));
}

}  // namespace degenerate_variance_test
