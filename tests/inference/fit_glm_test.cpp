#include "regress/inference/glm.hpp"

#include <limits>
#include <numbers>

#include "regress/inference/ols.hpp"
#include "support/catch.hpp"
#include "support/compare.hpp"
#include "support/random_data.hpp"
#include "support/threads.hpp"

namespace fit_glm_test {

using namespace regress;
using namespace test;
using regress::detail::is_nan;
using std::numbers::ln2;

const GlmOptions poisson{.family = Family::poisson};

void check_params(const GlmResult& fit, double intercept, double slope) {
  CHECK_THAT(fit.params()[0], WithinAbs(intercept, 1e-11));
  CHECK_THAT(fit.params()[1], WithinAbs(slope, 1e-11));
}

TEST_CASE("fit_glm names separation and its terms") {
  CHECK_ERROR(fit_glm({1, 2, 3, 3, 4, 5}, {0, 0, 0, 1, 1, 1}, {.family = Family::binomial}), ConvergenceError,
              "separat");
  CHECK_ERROR(fit_glm(Mat{{0, 0}, {1, 1}, {2, 2}, {1, 0}, {2, 1}}, {1, 2, 4, 0, 0}, poisson),
              ConvergenceError, "x1");
}

TEST_CASE("A saturated Poisson fit has standard errors") {
  const GlmResult fit = fit_glm({0, 1}, {3, 12}, poisson);
  check_params(fit, std::log(3), 2 * ln2);
  CHECK(relative_error(fit.bse(), make_vector({std::sqrt(1.0 / 3), std::sqrt(5.0 / 12)})) < 1e-11);
  CHECK_THAT(fit.deviance(), WithinAbs(0, 1e-15));
  CHECK_THAT(fit.test_hypothesis("x0").statistic, WithinRel(12 * 4 * ln2 * ln2 / 5, 1e-10));
  CHECK_THAT(fit.predict_interval({0}).upper[0],
             WithinRel(3 * std::exp(1.959963984540054 / std::sqrt(3)), 1e-10));
  CHECK(is_nan(fit_glm({0, 1}, {3, 12}, {.family = Family::gamma}).bse()[1]));
}

TEST_CASE("fit_glm is accurate for targets of very different magnitudes") {
  const GlmResult counts = fit_glm({0, 0, 1, 1}, {1, 3, 2e9, 6e9}, poisson);
  check_params(counts, ln2, std::log(2e9));
  CHECK(relative_error(counts.bse(), make_vector({0.5, std::sqrt(0.25 + 1 / 8e9)})) < 1e-10);
  check_params(fit_glm({0, 0, 0, 1, 1, 1}, {1e-6, 1e-6, 2.999998, 1, 2, 3}, {.family = Family::gamma}), 0,
               ln2);
}

TEST_CASE("The null model of a GLM keeps the offset") {
  const Offset offset(Vec(make_vector({1, 3, 2, 6}).array().log()));
  const GlmResult fit = fit_glm({0, 0, 1, 1}, {1, 3, 4, 12}, offset, poisson);
  check_params(fit, 0, ln2);
  CHECK_THAT(fit.null_deviance(), WithinRel(1.7476848273, 1e-10));
  CHECK(relative_error(fit.predict({0, 0, 1, 1}, offset), make_vector({1, 3, 4, 12})) < 1e-11);
  CHECK_THAT(fit.predict_interval({1}, Interval::confidence, 0.9, Offset({ln2})).lower[0],
             WithinRel(2 * fit.predict_interval({1}, Interval::confidence, 0.9).lower[0], 1e-13));
  CHECK_ERROR(fit.predict({0}, offset), InvalidArgument, "offset has 4 values but X has 1 rows");
}

TEST_CASE("A row of weight 0 is no observation of a GLM") {
  const GlmResult fit =
      fit_glm({0, 0, 1, 1, 1}, {1, 3, 4, 12, 1000}, {1, 1, 1, 1, 0}, {.family = Family::gamma});
  check_params(fit, ln2, 2 * ln2);
  CHECK(fit.df_resid() == 2);
  CHECK_THAT(fit.dispersion(), WithinRel(0.5, 1e-10));
  CHECK_THAT(fit.aic(),
             WithinRel(fit_glm({0, 0, 1, 1}, {1, 3, 4, 12}, {.family = Family::gamma}).aic(), 1e-12));
}

TEST_CASE("fit_glm accepts mostly zeros, but not only zeros") {
  const GlmOptions options{.family = GENERATE(Family::poisson, Family::tweedie)};
  check_params(fit_glm({0, 0, 0, 0, 1, 1}, {0, 0, 0, 1, 0, 3}, options), -2 * ln2, std::log(6));
  CHECK_THROWS_AS(fit_glm({0, 1, 2}, {0, 0, 0}, options), Error);
}

TEST_CASE("theta is infinite for underdispersed counts") {
  const GlmResult fit = fit_glm({1, 1, 1, 1, 1, 1}, {3, 4, 4, 4, 4, 5},
                                {.family = Family::negative_binomial, .fit_intercept = false});
  CHECK(fit.theta() > std::numeric_limits<double>::max());
  CHECK_THAT(fit.params()[0], WithinRel(2 * ln2, 1e-11));
  CHECK_THAT(fit.llf(), WithinRel(-10.02040187, 1e-9));
  CHECK(fit_glm({0, 1, 2}, {1, 5, 2}, {.family = Family::negative_binomial, .theta = 2}).theta() == 2);
}

TEST_CASE("A Gaussian GLM equals ols") {
  const auto [X, y] = make_linear_problem(1, 60, 3);
  const Vec w = Vec::LinSpaced(60, 0, 2);
  const Cov type = GENERATE(Cov::nonrobust, Cov::hc1, Cov::hc3, Cov::hac);
  const GlmResult fit = fit_glm(X, y, w, {.cov_type = type});
  const OlsResult expected = ols(X, y, w, {.cov_type = type});
  CHECK(relative_error(fit.conf_int(), expected.conf_int()) < 1e-12);
  CHECK(relative_error(fit.predict_interval(X).upper, expected.predict_interval(X).upper) < 1e-12);
  CHECK_THAT(fit.deviance(), WithinRel(expected.ssr(), 1e-12));
  CHECK_THAT(fit.llf(), WithinRel(expected.llf(), 1e-12));
}

TEST_CASE("The tests of a GLM do not depend on units, offsets or aliased columns") {
  auto [X, y] = make_linear_problem(2, 200, 2, 2);
  X = (1024 * X).array().round();
  y = (y.array() > 3).cast<double>();
  const GlmOptions options{.family = Family::binomial,
                           .link = GENERATE(Link::logit, Link::probit),
                           .cov_type = GENERATE(Cov::nonrobust, Cov::hc3)};
  const Vec expected = fit_glm(X, y, options).tvalues().tail(2);
  Mat design(200, 3);
  design << X.col(0).array() + 1e12, X.col(0) * 3, X.col(1) * 1e-100;
  const GlmResult fit = fit_glm(design, y, options);
  CHECK(fit.aliased() == std::vector{false, false, true, false});
  CHECK(relative_error(make_vector({fit.tvalues()[1], fit.tvalues()[3]}), expected) < 1e-9);
}

TEST_CASE("An extreme outlier leaves the robust errors of a GLM defined") {
  Random random(3);
  Vec x = draw_gaussian(random, 4000);
  Vec y = (3 * x + draw_gaussian(random, 4000)).unaryExpr([](double value) { return value > 0 ? 1.0 : 0.0; });
  x[0] = 30;
  y[0] = 0;
  const GlmResult fit = fit_glm(x, y, {.family = Family::binomial, .cov_type = Cov::hc0});
  const Mat bread = fit_glm(x, y, {.family = Family::binomial}).cov_params();
  const Vec errors = y - fit.predict(x);
  const Vec influence = errors.array() * (bread(1, 0) + bread(1, 1) * x.array());
  CHECK(fit.params()[1] * x[0] > 100);
  CHECK_THAT(fit.bse()[1], WithinRel(influence.norm(), 1e-9));
}

TEST_CASE("An exact GLM fit with an estimated dispersion has no tests") {
  for (const Vec& y : {make_vector({1, 1, 1, 1}), make_vector({1, 2, 4, 8})})
    CHECK(is_nan(fit_glm(make_vector({0, 1, 2, 3}), y, {.family = Family::gamma}).pvalues()[1]));
}

TEST_CASE("An interval under the inverse link stops at the pole") {
  const GlmResult fit = fit_glm({0, 1, 2, 3}, {1, 3, 2, 4}, {.family = Family::gamma, .link = Link::inverse});
  const auto [prediction, lower, upper] = fit.predict_interval({4});
  CHECK((0 < lower[0] && lower[0] < prediction[0] && upper[0] > std::numeric_limits<double>::max()));
}

TEST_CASE("The summary of a GLM has its deviances") {
  CHECK(fit_glm({0, 0, 1, 1}, {1, 3, 4, 12}, poisson).summary() ==
        R"(Generalized linear model (poisson family, log link) on 4 observations

           Estimate  Std. error     2.5%  97.5%  z value  p value
intercept  0.693147       0.5    -0.2868  1.673    1.386   0.166
x0         1.38629        0.559   0.2906  2.482    2.48    0.0131  *
p value: *** below 0.001, ** below 0.01, * below 0.05

Null deviance: 12.94227 on 3 degrees of freedom
Residual deviance: 5.232481 on 2 degrees of freedom
Dispersion: 1 (fixed)
Log-likelihood: -8.913374, AIC: 21.82675, BIC: 20.59934
)");
}

TEST_CASE("fit_glm gives the same bits on any number of threads") {
  const Problem problem = make_linear_problem(4, 20'000, 3);
  const Vec counts = problem.y.cwiseAbs().array().round();
  const auto run = [&] {
    const GlmResult fit = fit_glm(problem.X, counts, {.family = Family::poisson, .cov_type = Cov::hc1});
    return make_vector({fit.params()[1], fit.bse()[1], fit.deviance(), fit.null_deviance(), fit.llf()});
  };
  CHECK(have_same_bits(run_with_threads(1, run), run_with_threads(3, run)));
}

TEST_CASE("fit_glm names invalid input") {
  CHECK_ERROR(fit_glm({0, 1, 2}, {1, -1, 2}, poisson), InvalidArgument, "y(1) is -1");
  CHECK_ERROR(fit_glm({0, 1, 2}, {1, 1, 2}, {.theta = 2}), InvalidArgument,
              "only the negative_binomial family");
  CHECK_ERROR(fit_glm({0, 1, 2}, {1, 1, 2}, Offset({1, 2})), InvalidArgument, "offset is 2 x 1");
  CHECK_ERROR(fit_glm({0, 1, 2}, {1, 1, 2}, {}).predict_interval({1}, Interval::prediction), InvalidArgument,
              "only confidence intervals");
  CHECK_ERROR(GlmResult().predict({1}), NotFitted, "the result is empty");
}

}  // namespace fit_glm_test
