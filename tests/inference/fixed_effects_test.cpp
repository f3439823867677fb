#include <string>

#include "regress/inference/diagnostics.hpp"
#include "regress/inference/formula.hpp"
#include "support/catch.hpp"
#include "support/compare.hpp"
#include "support/random_data.hpp"
#include "support/threads.hpp"

namespace fixed_effects_test {

using namespace regress;
using namespace test;
using regress::detail::is_nan;

const GlmOptions poisson{.family = Family::poisson};

/// Three random factors, two columns that depend on them, a continuous y and counts.
Table draw_panel(std::uint32_t seed, Index row_count, double level_count) {
  Random random(seed);
  Mat values(row_count, 8);
  for (Index i = 0; i < row_count; ++i) {
    const double f = std::floor(random.uniform() * level_count);
    const double g = std::floor(random.uniform() * 6);
    const double h = std::floor(random.uniform() * 3);
    const double a = random.normal() + std::sin(f) + g / 4;
    const double b = random.normal() + h;
    const double y = a - b / 2 + std::cos(f) + g * g / 10 + random.normal();
    const double count = std::floor(std::exp(y / 2) + 2 * random.uniform());
    const std::array row{f, g, h, a, b, y, count, 0.5 + random.uniform()};
    for (Index j = 0; const double value : row) values(i, j++) = value;
  }
  return {{"f", "g", "h", "a", "b", "y", "count", "w"}, values};
}

TEST_CASE("Singletons are dropped in turn, counted and predicted") {
  const Table table{{"f", {1, 1, 2, 2, 1, 3, 3, 1}},
                    {"g", {1, 2, 1, 2, 3, 3, 4, 1}},
                    {"x", {1, 0, 0, 1, 5, 7, 2, 2}},
                    {"y", {4, 1, 2, 5, 9, 0, 6, 6}}};
  const OlsResult fit = ols("y ~ x | f + g", table);
  CHECK((fit.singleton_count() == 3 && fit.nobs() == 5 && fit.df_resid() == 1));
  CHECK(fit.names() == Names{"x"});
  CHECK_THAT(fit.params()[0], WithinRel(21.0 / 8, 1e-13));
  CHECK_THAT(fit.bse()[0], WithinRel(std::sqrt(7) / 8, 1e-12));
  CHECK(relative_error(fit.predict(table), ols("y ~ x + C(f) + C(g)", table).predict(table)) < 1e-12);
  CHECK_THAT(fit.summary(), contains("Fixed effects: f (2 levels), g (2 levels)\nDropped: 3 singletons\n"));
}

TEST_CASE("Effects that are nested in the clusters are not counted") {
  const Table table{{"f", {1, 1, 2, 2, 3, 3, 4, 4, 5, 5, 6, 6}},
                    {"c", {1, 1, 1, 1, 2, 2, 2, 2, 3, 3, 3, 3}},
                    {"x", {0, 1, 0, 1, 0, 1, 0, 1, 0, 1, 0, 1}},
                    {"y", {0, 1, 0, 3, 1, 3, 1, 7, 2, 2, 2, 8}}};
  const OlsResult fit =
      ols("y ~ x | f", table, {.cov_type = Cov::cluster, .clusters = Clusters(table, {"c"})});
  CHECK_THAT(fit.params()[0], WithinRel(3, 1e-14));
  CHECK_THAT(fit.cov_params()(0, 0), WithinRel(11.0 / 30, 1e-13));
  CHECK_THAT(fit.pvalues()[0], WithinAbs(0.03840885, 1e-8));
}

TEST_CASE("Absorbed factors give the fit with one-hot columns") {
  const Table table = draw_panel(GENERATE(1U, 2U), 240, 20);
  const auto [absorbed, expanded] = GENERATE(std::pair{"f", "C(f)"}, std::pair{"g + f", "C(g) + C(f)"},
                                             std::pair{"h + f + g", "C(h) + C(f) + C(g)"});
  const std::string absorbed_terms = detail::concat(" ~ a + b + offset(w) | ", absorbed);
  const std::string expanded_terms = detail::concat(" ~ a + b + offset(w) + ", expanded);
  Vec w = table.vector("w");
  w[7] = 0;
  const auto check_same = [&](const auto& fit, const auto& expected) {
    CHECK(relative_error(fit.params(), expected.params().segment(1, 2)) < 1e-10);
    CHECK(relative_error(fit.bse(), expected.bse().segment(1, 2)) < 1e-10);
    CHECK(relative_error(fit.predict(table), expected.predict(table)) < 1e-10);
    CHECK(fit.df_resid() == expected.df_resid());
    CHECK_THAT(fit.aic(), WithinRel(expected.aic(), 1e-11));
  };
  for (const Cov type : {Cov::nonrobust, Cov::hc1}) {
    const OlsResult fit = ols("y" + absorbed_terms, table, w, {.cov_type = type});
    const OlsResult expected = ols("y" + expanded_terms, table, w, {.cov_type = type});
    check_same(fit, expected);
    CHECK_THAT(fit.rsquared_adj(), WithinRel(expected.rsquared_adj(), 1e-12));
    const GlmOptions options{.family = Family::poisson, .cov_type = type};
    check_same(fit_glm("count" + absorbed_terms, table, w, options),
               fit_glm("count" + expanded_terms, table, w, options));
  }
}

TEST_CASE("A function of the absorbed factors is aliased at any scale") {
  Table table = draw_panel(3, 300, 30);
  const double scale = GENERATE(1e-200, 1.0, 1e6, 1e200);
  const Eigen::ArrayXd z = table.vector("f").array().square() / 7 + table.vector("g").array().cube() / 3;
  table.set("z", Vec(scale * (z + GENERATE(0.0, 1e9))));
  table.set("shifted", Vec(scale * (z + table.vector("a").array())));
  const OlsResult fit = ols("y ~ z + a + shifted | f + g", table);
  CHECK(fit.aliased() == std::vector{true, false, true});
  CHECK_THAT(fit.tvalues()[1], WithinRel(ols("y ~ a | f + g", table).tvalues()[0], 1e-11));
  CHECK(fit_glm("count ~ z + a | f + g", table, poisson).aliased() == std::vector{true, false});
}

TEST_CASE("Small variation within large effects is estimated") {
  Table table = draw_panel(4, 300, 30);
  table.set("a", Vec((1024 * table.vector("a")).array().round()));
  table.set("z", Vec(table.vector("a") + 1e13 * table.vector("f") + 1e8 * table.vector("g")));
  CHECK(relative_error(ols("y ~ z | f + g", table).tvalues(), ols("y ~ a | f + g", table).tvalues()) < 1e-9);
}

TEST_CASE("Levels that form a long chain converge") {
  constexpr Index row_count = 1600;
  Random random(5);
  Vec f(row_count);
  Vec g(row_count);
  for (Index i = 0; i < row_count; ++i) {
    f[i] = std::floor(static_cast<double>(i) / 4);
    g[i] = std::floor(static_cast<double>(i + 2) / 4);
  }
  // Each pair of rows is a cell, and the cells form a tree, so the effects of the cells are the same model.
  const Table table{{"f", f},
                    {"g", g},
                    {"cell", Vec(f + g)},
                    {"z", Vec(f.cwiseSqrt() + g.cwiseAbs2() / 3)},
                    {"x", Vec(draw_gaussian(random, row_count))},
                    {"y", Vec(draw_gaussian(random, row_count))}};
  const OlsResult fit = ols("y ~ x + z | f + g", table);
  const OlsResult expected = ols("y ~ x + z | cell", table);
  CHECK(relative_error_with_nan(fit.conf_int(), expected.conf_int()) < 1e-11);
  CHECK(relative_error(fit.predict(table), expected.predict(table)) < 1e-9);
}

TEST_CASE("Disconnected and nested factors have their exact degrees of freedom") {
  Table table = draw_panel(6, 300, 20);
  table.set("region", Vec((table.vector("f") / 5).array().floor()));
  table.set("local", Vec(10 * table.vector("region") + table.vector("h")));
  CHECK(ols("y ~ a | f + region + g", table).df_resid() == ols("y ~ a | f + g", table).df_resid());
  const OlsResult fit = ols("y ~ a | f + local", table);
  CHECK(fit.df_resid() == ols("y ~ a + C(f) + C(local)", table).df_resid());
  const Vec predictions = fit.predict(Table{{"a", {0, 0}}, {"f", {0, 0}}, {"local", {1, 11}}});
  CHECK((!is_nan(predictions[0]) && is_nan(predictions[1])));
}

TEST_CASE("A repeated row is no singleton") {
  const Table table{{"f", {1, 1, 1, 2, 3}}, {"x", {1, 2, 4, 3, 5}}, {"y", {1, 3, 4, 7, 2}}};
  const OlsResult fit =
      ols("y ~ x | f", table, make_vector({1, 2, 1, 2, 1}), {.weights = Weights::frequency});
  CHECK(fit.singleton_count() == 1);
  CHECK(relative_error(fit.conf_int(), ols("y ~ x | f", table.take({0, 1, 1, 2, 3, 3, 4})).conf_int()) <
        1e-13);
}

TEST_CASE("Poisson fixed effects drop levels of zeros, and name separation") {
  Table table{
      {"f", {1, 1, 1, 2, 2, 3, 3, 4}}, {"x", {0, 1, 1, 0, 1, 0, 1, 1}}, {"y", {2, 3, 5, 0, 0, 1, 2, 7}}};
  const GlmResult fit = fit_glm("y ~ x | f", table, poisson);
  CHECK(fit.singleton_count() == 3);
  CHECK(relative_error(fit.predict(table), make_vector({2, 4, 4, 0, 0, 1, 2, 7})) < 1e-11);
  table.set("y", make_vector({0, 3, 5, 0, 0, 0, 2, 7}));
  CHECK_ERROR(fit_glm("y ~ x | f", table, poisson), ConvergenceError, "separation: a combination of \"x\"");
  const Table linked{{"f", {1, 1, 1, 1, 2, 2}}, {"g", {1, 1, 2, 2, 2, 2}}, {"y", {1, 2, 0, 0, 3, 1}}};
  CHECK_ERROR(fit_glm("y ~ 1 | f + g", linked, poisson), ConvergenceError,
              "a combination of the fixed effects");
}

TEST_CASE("Poisson fixed effects converge for counts of very different magnitudes") {
  const Table table{{"f", {1, 1, 1, 1, 2, 2, 2, 2}},
                    {"x", {0, 0, 1, 1, 0, 0, 1, 1}},
                    {"y", {1, 3, 1e6, 3e6, 1e6, 3e6, 1e12, 3e12}}};
  CHECK_THAT(fit_glm("y ~ x | f", table, poisson).params()[0], WithinRel(std::log(1e6), 1e-11));
}

TEST_CASE("Fixed effects give the same bits on any number of threads") {
  const Table table = draw_panel(7, 20'000, 4000);
  const OlsOptions options{.cov_type = Cov::cluster, .clusters = Clusters(table, {"f", "g"})};
  const auto run = [&] { return ols("y ~ a + b | f + g", table, options).conf_int(); };
  CHECK(have_same_bits(run_with_threads(1, run), run_with_threads(3, run)));
}

TEST_CASE("Missing values drop rows from the clusters, and are predicted as NaN") {
  Table table = draw_panel(8, 100, 10);
  Vec a = table.vector("a");
  Vec h = table.vector("h");
  a[3] = h[3] = a[50] = detail::undefined;
  table.set("a", a).set("h", h);
  const auto fit = [](const Table& rows) {
    return ols("y ~ a | f", rows, {.cov_type = Cov::cluster, .clusters = Clusters(rows, {"h"})});
  };
  CHECK(fit(table).missing_count() == 2);
  CHECK(relative_error(fit(table).conf_int(), fit(table.dropna()).conf_int()) < 1e-13);
  CHECK_THAT(fit(table).summary(), contains("Clusters: h (3)\nDropped: 2 rows with missing values\n"));
  CHECK(is_nan(fit(table).predict(table)[50]));
  CHECK(is_nan(ols("y ~ a", table).predict_interval(table.take({3})).upper[0]));
  CHECK(diagnostics(ols("y ~ a", table), table).leverage.size() == 98);
}

TEST_CASE("What fixed effects do not provide is refused") {
  const Table table = draw_panel(9, 60, 5);
  const OlsResult fit = ols("y ~ a | f", table);
  CHECK_ERROR(fit.predict_interval(table), InvalidArgument, "there are no intervals");
  CHECK_ERROR(fit.predict(table.vector("a")), InvalidArgument, "X must be a Table");
  CHECK_ERROR(diagnostics(fit, table), InvalidArgument, "no leverages");
  CHECK_ERROR(ols("y ~ a | f", table, {.cov_type = Cov::hc3}), InvalidArgument, "use hc1 or cluster");
  CHECK_ERROR(ols("y ~ a | w", table), InvalidArgument, "each is a singleton");
  CHECK_ERROR(fit_glm("y ~ a | f", table), InvalidArgument, "require the poisson family");
  CHECK_THAT(ols("y ~ 1 | f", table).summary(), contains("There are no coefficients"));
}

}  // namespace fixed_effects_test
