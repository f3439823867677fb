#include "regress/inference/compare_nested_models.hpp"
#include "regress/inference/formula.hpp"
#include "regress/inference/regression_table.hpp"
#include "support/catch.hpp"
#include "support/random_data.hpp"

namespace model_comparison_test {

using namespace regress;
using namespace test;

constexpr double missing = detail::undefined;

Table make_table() {
  return {{"a", {1, 2, 3, 4, 5, 6, 7, 8}},       {"b", {3, 1, 4, 1, 5, 9, 2, 6}},
          {"c", {missing, 7, 1, 8, 2, 8, 1, 8}}, {"d", {1, missing, 1, 4, 2, 1, 3, 5}},
          {"f", {1, 1, 1, 2, 2, 2, 3, 3}},       {"y", {2, 2, 9, 1, 14, 30, 5, 21}}};
}

TEST_CASE("The F test of nested models equals the Wald test") {
  const Table table = make_table();
  const OlsResult full = ols("y ~ a + b + C(f)", table);
  const HypothesisTest expected = full.test_hypothesis(full.names()[3] + ", " + full.names()[4]);
  const OlsResult restricted = ols(table.matrix({"a", "b"}), table.vector("y"));
  for (const OlsResult& larger : {full, ols("y ~ a + b | f", table)}) {
    const HypothesisTest actual = compare_nested_models(restricted, larger);
    CHECK_THAT(actual.statistic, WithinRel(expected.statistic, 1e-11));
    CHECK_THAT(actual.pvalue, WithinRel(expected.pvalue, 1e-11));
    CHECK((actual.df_num == 2 && actual.df_denom == 3));
  }
  CHECK_THAT(compare_nested_models(ols("y ~ 1", table), full).statistic, WithinRel(full.fvalue(), 1e-12));
}

TEST_CASE("The likelihood ratio test uses the dispersion of the full model") {
  const Table table = make_table();
  const GlmOptions options{.family = GENERATE(Family::poisson, Family::gamma, Family::negative_binomial)};
  const GlmResult restricted = fit_glm("y ~ 1", table, options);
  const GlmResult full = fit_glm("y ~ a + b", table, options);
  const HypothesisTest actual = compare_nested_models(restricted, full);
  const double expected = options.family == Family::gamma
                              ? (full.null_deviance() - full.deviance()) / full.dispersion()
                              : restricted.aic() - full.aic() + 4;
  CHECK_THAT(actual.statistic, WithinRel(expected, 1e-10));
  CHECK_THAT(actual.pvalue, WithinRel(std::exp(-expected / 2), 1e-9));
  CHECK_FALSE(detail::is_finite(actual.df_denom));
}

TEST_CASE("Fits that cannot be compared are refused") {
  const Table table = make_table();
  const auto compare = [&](const char* restricted, const char* full) {
    return compare_nested_models(ols(restricted, table), ols(full, table));
  };
  CHECK_ERROR(compare("y ~ a", "y ~ a + c"), InvalidArgument, "different rows (8 and 7 observations)");
  CHECK_ERROR(compare("y ~ d", "y ~ a + c"), InvalidArgument, "different rows (7 and 7 observations)");
  CHECK_ERROR(compare("log(y) ~ a", "y ~ a + b"), InvalidArgument, "differ in y or sample_weight");
  CHECK_ERROR(compare("y ~ a + b", "y ~ a"), InvalidArgument, "restricted must have fewer");
  CHECK_ERROR(compare("y ~ b", "y ~ a + f"), InvalidArgument, "not nested");
  CHECK_ERROR(compare_nested_models(ols("y ~ a", table, table.vector("f")), ols("y ~ a + b", table)),
              InvalidArgument, "sample_weight");
  CHECK_ERROR(compare_nested_models(fit_glm("y ~ a", table),
                                    fit_glm("y ~ a + b", table, {.family = Family::poisson})),
              InvalidArgument, "full has the poisson family");
  CHECK(compare_nested_models(ols("y ~ a", table.dropna({"c"})), ols("y ~ a + c", table)).df_num == 1);
}

TEST_CASE("A regression table aligns the terms of several fits") {
  const Table table = make_table();
  const OlsResult first = ols("y ~ b", table);
  const OlsResult second =
      ols("y ~ a + b | f", table, {.cov_type = Cov::cluster, .clusters = Clusters(table, "f")});
  const GlmResult third = fit_glm("y ~ a + I(2 * a)", table, {.family = Family::poisson});
  CHECK(format_regression_table({first, second, third}) ==
        R"(                        (1) y        (2) y         (3) y

intercept              -3.827                     0.9289**
                       (1.793)                   (0.3299)
b                       3.697***       2.8**
                      (0.3855)     (0.2594)
a                                    2.933***      0.274***
                                  (0.02471)     (0.05338)
I(2 * a)                                         aliased


Fixed effects: f           no          yes            no

Standard errors     classical         by f     classical
Observations                8            8             8
R-squared              0.9388        0.983
Adjusted R-squared     0.9285       0.9604
Within R-squared                    0.9776
Family                                           poisson
Deviance                                           42.47
AIC                                                75.86

p value: *** below 0.001, ** below 0.01, * below 0.05
)");
  CHECK(format_regression_table(std::vector{first}, TableFormat::markdown) == R"(|  | (1) y |
|:--|--:|
| intercept | -3.827 |
|  | (1.793) |
| b | 3.697\*\*\* |
|  | (0.3855) |
| Standard errors | classical |
| Observations | 8 |
| R-squared | 0.9388 |
| Adjusted R-squared | 0.9285 |

p value: \*\*\* below 0.001, \*\* below 0.01, \* below 0.05
)");
  CHECK(format_regression_table({first}, TableFormat::latex) == R"(\begin{tabular}{lc}
\hline
 & (1) y \\
\hline
intercept & $-3.827$ \\
 & ($1.793$) \\
b & $3.697{}^{***}$ \\
 & ($0.3855$) \\
\hline
Standard errors & classical \\
Observations & $8$ \\
R-squared & $0.9388$ \\
Adjusted R-squared & $0.9285$ \\
\hline
\multicolumn{2}{l}{p value: *** below 0.001, ** below 0.01, * below 0.05} \\
\end{tabular}
)");
  CHECK_ERROR(format_regression_table({}), InvalidArgument, "results is empty");
}

TEST_CASE("A regression table escapes names") {
  const Table table = make_table();
  const OlsResult fit = ols(Table{{"[a|b]\n<i>_*`\\input{x}$%&#^~", Vec(1e9 * table.vector("a"))},
                                  {"intercept", table.vector("b")}},
                            table.vector("y"));
  CHECK_THAT(format_regression_table({fit}, TableFormat::markdown),
             contains(R"(| \[a\|b\] \<i\>\_\*\`\\input{x}\$%\&#\^\~ |)"));
  const std::string latex = format_regression_table({fit}, TableFormat::latex);
  CHECK_THAT(
      latex,
      contains(R"({[}a\textbar{}b{]} \textless{}i\textgreater{}\_{*}{`}\textbackslash{}input\{x\}\$\%\&\#)"
               R"(\textasciicircum{}\textasciitilde{} & )"));
  CHECK_THAT(latex, contains(R"(\times 10^{-10})"));
  CHECK(latex.find("\nintercept") != latex.rfind("\nintercept"));
}

}  // namespace model_comparison_test
