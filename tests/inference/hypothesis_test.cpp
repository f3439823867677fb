#include "regress/inference/ols.hpp"
#include "regress/table/table.hpp"
#include "support/catch.hpp"
#include "support/compare.hpp"
#include "support/random_data.hpp"

namespace hypothesis_test {

using namespace regress;
using namespace test;
using regress::detail::is_nan;

OlsResult fit_named(const Names& names, Cov type = Cov::nonrobust) {
  const auto [X, y] = make_linear_problem(1, 50, std::ssize(names), 4);
  return ols(Table(names, X), y, {.cov_type = type, .use_t = true});
}

TEST_CASE("Wald tests agree with the t and F tests under every covariance") {
  const OlsResult fit = fit_named({"a", "b", "c"}, GENERATE(Cov::nonrobust, Cov::hc1, Cov::hc3, Cov::hac));
  CHECK_THAT(fit.test_hypothesis("b = 0").pvalue, WithinRel(fit.pvalues()[2], 1e-11));
  const HypothesisTest joint = fit.test_hypothesis("a = b = c = 0");
  CHECK_THAT(joint.statistic, WithinRel(fit.fvalue(), 1e-12));
  CHECK_THAT(joint.pvalue, WithinRel(fit.f_pvalue(), 1e-11));
  CHECK((joint.df_num == 3 && joint.df_denom == 46));

  const Vec row = make_vector({1, 2, 0, -0.25});
  const double expected = std::pow(row.dot(fit.params()) - 3, 2) / row.dot(fit.cov_params() * row);
  CHECK_THAT(fit.test_hypothesis(row, {3}).statistic, WithinRel(expected, 1e-12));
  CHECK_THAT(fit.test_hypothesis({{1, 2, 0, -0.25}}, {3}).statistic, WithinRel(expected, 1e-12));
  for (const char* text :
       {"intercept + 2*a - c/4 = 3", "2a+intercept-1=.25 c+2", "`a` * 2 + -3 - - intercept + c * -0.25"})
    CHECK_THAT(fit.test_hypothesis(text).statistic, WithinRel(expected, 1e-12));
}

TEST_CASE("A hypothesis may name terms that contain operators") {
  const OlsResult fit = fit_named({"x", "x-1", "bs(x, df = 5)1", "bs(x, df = 5)12", "1960", "2nd floor"});
  for (Index j = 1; j < 7; ++j) {
    const std::string name = fit.names().data()[j];
    CHECK_THAT(fit.test_hypothesis(j == 5 ? "`1960`" : name + " = 0").pvalue,
               WithinRel(fit.pvalues()[j], 1e-11));
  }
  CHECK(fit.test_hypothesis("x = 1960").statistic > 1e5);
}

TEST_CASE("Redundant restrictions are counted once") {
  const OlsResult fit = fit_named({"a", "b", "c"});
  const HypothesisTest redundant = fit.test_hypothesis("a = b + 0.1, b = c + 0.2, a = c + 0.3");
  CHECK(redundant.df_num == 2);
  CHECK_THAT(redundant.statistic,
             WithinRel(fit.test_hypothesis("a = b + 0.1, b = c + 0.2").statistic, 1e-12));
}

TEST_CASE("A Wald test does not depend on the units of the terms") {
  const auto [X, y] = make_linear_problem(2, 50, 2);
  const OlsOptions options{.cov_type = Cov::hc1};
  const Mat scaled = X * make_vector({1e150, 1e-150}).asDiagonal();
  CHECK_THAT(ols(scaled, y, options).test_hypothesis("x0 = 1e-150, x1 = 0").statistic,
             WithinRel(ols(X, y, options).test_hypothesis("x0 = 1, x1 = 0").statistic, 1e-11));
}

TEST_CASE("An invalid hypothesis is named") {
  const OlsResult fit = ols(Table{{"a", {1, 2, 3, 5}}, {"b", {2, 4, 6, 10}}}, make_vector({1, 3, 2, 4}));
  CHECK_ERROR(fit.test_hypothesis("ab = 0"), InvalidArgument,
              "no term \"ab\"; the terms are \"intercept\", \"a\"");
  CHECK_ERROR(fit.test_hypothesis("a = b"), InvalidArgument, "the term \"b\" is aliased");
  CHECK_ERROR(fit.test_hypothesis("a * a = 1"), InvalidArgument, "is not linear");
  CHECK_ERROR(fit.test_hypothesis("1 / a = 1"), InvalidArgument, "is not linear");
  CHECK_ERROR(fit.test_hypothesis("a / 0 = 1"), InvalidArgument, "not finite");
  CHECK_ERROR(fit.test_hypothesis("a = "), InvalidArgument, "expected a term or a number at character 5");
  CHECK_ERROR(fit.test_hypothesis(""), InvalidArgument, "expected a term or a number at character 1");
  CHECK_ERROR(fit.test_hypothesis("a 2"), InvalidArgument, "expected an operator or a comma at character 3");
  CHECK_ERROR(fit.test_hypothesis("`a = 2"), InvalidArgument, "closing backtick");
  CHECK_ERROR(fit.test_hypothesis("a = 0, 2 a = 1"), InvalidArgument, "restriction 2 cannot hold");
  CHECK_ERROR(fit.test_hypothesis("a = a"), InvalidArgument, "restricts no term");
  CHECK_ERROR(fit.test_hypothesis({{0, 1}}, {0}), InvalidArgument, "R is 1 x 2 but must be 1 x 3");
  CHECK(is_nan(ols({1, 2, 3}, {2, 4, 6}).test_hypothesis("x0 = 1").pvalue));
}

}  // namespace hypothesis_test
