#include <cmath>
#include <limits>
#include <numbers>

#include "support/catch.hpp"
#include "support/compare.hpp"
#include "support/glm.hpp"

namespace glm_edge_cases_test {

using namespace regress;
using namespace test;

GeneralizedLinearRegressor<> fit_model(const GlmOptions& options, const Mat& X, const Vec& y) {
  return GeneralizedLinearRegressor(options).fit(X, y);
}

/// The largest absolute error of the intercept and the coefficients.
double compute_error(const GeneralizedLinearRegressor<>& model, double intercept, const Vec& coef) {
  return std::max(std::abs(model.intercept() - intercept), (model.coef() - coef).lpNorm<Eigen::Infinity>());
}

/// Checks the fit of one indicator column against the means of its two groups.
void check_group_means(const GeneralizedLinearRegressor<>& model, double first, double second) {
  CHECK(compute_error(model, std::log(first), make_vector({std::log(second / first)})) < 1e-10);
}

TEST_CASE("separation is an error that names its terms") {
  const Mat x = make_vector({1, 2, 3, 3, 4, 5});
  const Vec y = make_vector({0, 0, 0, 1, 1, 1});
  for (const Link link : {Link::logit, Link::probit, Link::cloglog}) {
    CAPTURE(link);
    const GlmOptions options{Family::binomial, link};
    CHECK_ERROR(fit_model(options, x, y), ConvergenceError, "separation");
    CHECK_ERROR(fit_model(options, 1e-9 * (x.array() + 1e9), make_vector({1, 1, 1, 1, 0, 0})),
                ConvergenceError, "x0 (to -infinity)");
  }
  const Mat X{{0, 0, 1}, {1, 1, 0}, {2, 2, 3}, {1, 0, 1}, {2, 1, 2}, {1, 1, 2}};
  const Vec counts = make_vector({1, 2, 4, 0, 0, 3});
  for (const Family family : {Family::poisson, Family::tweedie, Family::negative_binomial}) {
    const std::string message = get_error_message<ConvergenceError>([&] { fit_model({family}, X, counts); });
    CHECK_THAT(message, contains("x0 (to -infinity)") && contains("x1 (to +infinity)") && !contains("x2"));
  }
  CHECK_ERROR(fit_model({Family::poisson}, Mat(X.topLeftCorner(5, 2)), counts.head(5)), ConvergenceError,
              "separation");
  GlmOptions options{.family = Family::poisson, .alpha = 1, .penalty_factors = {0, 0, 1}};
  CHECK_ERROR(fit_model(options, X, counts), ConvergenceError, "separation");
  options.allow_unconverged = true;
  CHECK_FALSE(fit_model(options, X, counts).converged());
  options.penalty_factors = {0, 1e-9, 1};
  CHECK(fit_model(options, X, counts).converged());
}

TEST_CASE("separation is found among many rows and dependent columns") {
  for (std::uint32_t seed = 0; seed < 12; ++seed) {
    CAPTURE(seed);
    Random random(seed);
    const GlmOptions options =
        seed % 2 == 0 ? GlmOptions{Family::binomial, Link::logit} : GlmOptions{Family::poisson, Link::log};
    GlmData data = make_glm_data(random, draw_gaussian(random, seed < 2 ? 17'000 : 200, 8), options);
    data.X.col(5) = data.X.col(4) = (4 * data.X.col(4)).array().round();
    if (seed % 3 == 0) data.X.col(7) = data.X.col(6);
    for (const Index i : {70, 71, 150}) {
      data.y[i] = 0;
      data.X(i, 5) += 1 + random.uniform();
    }
    CHECK_ERROR(fit_model(options, data.X, data.y), ConvergenceError, "x5 (to -infinity)");
  }
  Random random(1);
  const Mat X = draw_gaussian(random, 500, 3);
  CHECK_ERROR(fit_model({Family::binomial}, X, (X.rowwise().sum().array() > 0).cast<double>()),
              ConvergenceError, "separation");
  CHECK_ERROR(fit_model({Family::binomial}, X.transpose(), make_vector({0, 1, 1})), ConvergenceError,
              "separation");
}

TEST_CASE("a distant row on the right side is not separation") {
  for (const Link link : {Link::logit, Link::probit, Link::cloglog}) {
    CAPTURE(link);
    const Vec x = make_vector({1, 2, 3, 4, 5, 6, 1e12});
    const Vec y = make_vector({0, 1, 0, 0, 1, 1, 1});
    const auto expected = fit_model({Family::binomial, link}, x.head(6), y.head(6));
    CHECK(compute_error(fit_model({Family::binomial, link}, x, y), expected.intercept(), expected.coef()) <
          1e-10);
  }
}

TEST_CASE("an indicator column reproduces the means of its groups") {
  check_group_means(fit_model({Family::poisson}, make_vector({0, 1}), make_vector({3, 12})), 3, 12);
  const Vec x = make_vector({0, 0, 1, 1});
  for (const double scale : {2e9, 2e15, 2e-12}) {
    CAPTURE(scale);
    const Vec y = make_vector({1, 3, scale, 3 * scale});
    check_group_means(fit_model({Family::poisson}, x, y), 2, 2 * scale);
    check_group_means(fit_model({Family::poisson}, x, y.reverse()), 2 * scale, 2);
    check_group_means(fit_model({Family::gamma}, x, y), 2, 2 * scale);
  }
  check_group_means(fit_model({Family::gamma}, make_vector({0, 0, 0, 1, 1, 1}),
                              make_vector({1e-6, 1e-6, 2.999998, 1, 2, 3})),
                    1, 2);
  const Offset exposure(make_vector({1, 3, 2, 6}).array().log().eval());
  check_group_means(
      GeneralizedLinearRegressor({Family::poisson}).fit(x, make_vector({1, 3, 4, 12}), exposure), 1, 2);
  check_group_means(GeneralizedLinearRegressor({Family::gamma})
                        .fit(make_vector({0, 0, 1, 1, 1}), make_vector({1, 3, 4, 12, 1000}), {1, 1, 1, 1, 0}),
                    2, 8);
  for (const Family family : {Family::poisson, Family::tweedie}) {
    const Vec groups = make_vector({0, 0, 0, 0, 1, 1});
    check_group_means(fit_model({family}, groups, make_vector({0, 0, 0, 1, 0, 3})), 0.25, 1.5);
    CHECK_ERROR(fit_model({family}, groups, Vec::Zero(6)), InvalidArgument, "y is 0 in every row");
  }
}

TEST_CASE("a baseline of small counts keeps its digits beside groups of large counts") {
  const Mat X{{0, 0}, {0, 0}, {1, 0}, {1, 0}, {0, 1}, {0, 1}};
  for (const double scale : {1.1e5, 1.1e7, 1.1e9, 1.1e12}) {
    CAPTURE(scale);
    const auto model =
        fit_model({Family::poisson}, X, make_vector({1, 2, scale, 2 * scale, 3 * scale, 6 * scale}));
    CHECK(compute_error(model, std::log(1.5), make_vector({std::log(scale), std::log(3 * scale)})) < 1e-10);
  }
}

TEST_CASE("theta maximizes the negative binomial likelihood") {
  const GlmOptions options{Family::negative_binomial, Link::log};
  const auto underdispersed = fit_model(options, Vec::Zero(6), make_vector({3, 4, 4, 4, 4, 5}));
  CHECK(underdispersed.theta() > std::numeric_limits<double>::max());
  CHECK_THAT(underdispersed.intercept(), WithinRel(std::log(4.0), 1e-12));

  Random random(7);
  GlmData data = make_glm_data(random, draw_gaussian(random, 400, 3), options);
  const auto model =
      GeneralizedLinearRegressor(options).fit(data.X, data.y, data.weights, Offset(data.offset));
  const double theta = model.theta();
  CHECK(compute_kkt_violation(data, {.family = options.family, .link = Link::log, .theta = theta},
                              model.coef(), model.intercept()) < 1e-10);
  const Vec means = model.predict(data.X, Offset(data.offset));
  double score = 0;
  for (Index i = 0; i < means.size(); ++i) {
    score += data.weights[i] * ((means[i] - data.y[i]) / (theta + means[i]) - std::log1p(means[i] / theta));
    for (int k = 0; k < data.y[i]; ++k) score += data.weights[i] / (theta + k);
  }
  CHECK_THAT(score * theta, WithinAbs(0, 1e-8));
}

TEST_CASE("a target outside the domain is an error that names its row") {
  const Vec x = make_vector({1, 2, 3});
  CHECK_ERROR(fit_model({Family::poisson}, x, make_vector({1, -2, 3})), InvalidArgument,
              "y(1) is -2 but must be at least 0");
  CHECK_ERROR(fit_model({Family::gamma}, x, make_vector({1, 2, 0})), InvalidArgument,
              "y(2) is 0 but must be greater than 0");
  CHECK_ERROR(fit_model({Family::binomial}, x, make_vector({1.5, 0, 1})), InvalidArgument,
              "y(0) is 1.5 but must be between");
  CHECK_ERROR(fit_model({Family::binomial}, x, Vec::Ones(3)), InvalidArgument, "y is 1 in every row");
  CHECK_ERROR(fit_model({.family = Family::tweedie, .power = 0.5}, x, x), InvalidArgument, "power is 0.5");
  CHECK_ERROR(fit_model({Family::poisson, Link::logit}, x, x), InvalidArgument,
              "requires the binomial family");
  CHECK_ERROR(fit_model({.family = Family::poisson, .max_iter = 1}, x, x), ConvergenceError, "max_iter = 1");
  CHECK_ERROR(GeneralizedLinearRegressor({Family::poisson}).fit(x, x, Offset({1, 2})), InvalidArgument,
              "offset is 2 x 1");
}

TEST_CASE("a mean that the log link cannot reach is an error") {
  CHECK_THROWS_AS(
      fit_model({Family::gaussian, Link::log}, make_vector({0, 0, 1, 1}), make_vector({2, 4, 1, -2})),
      ConvergenceError);
}

}  // namespace glm_edge_cases_test
