#include "regress/inference/diagnostics.hpp"

#include "support/catch.hpp"
#include "support/compare.hpp"
#include "support/random_data.hpp"

namespace diagnostics_test {

using namespace regress;
using namespace test;
using regress::detail::is_nan;

TEST_CASE("Influence is what leaving the row out changes") {
  const auto [X, y] = make_linear_problem(1, 20, 3);
  const OlsOptions options{.fit_intercept = GENERATE(true, false)};
  const Vec w = Vec::LinSpaced(20, 0.5, 4);
  const OlsResult fit = ols(X, y, w, options);
  const Diagnostics d = diagnostics(fit, X, y);
  const auto terms = static_cast<double>(fit.params().size());
  CHECK_THAT(d.leverage.sum(), WithinRel(terms, 1e-13));
  for (Index i = 0; i < 20; ++i) {
    Vec others = w;
    others[i] = 0;
    const OlsResult without = ols(X, y, others, options);
    const Vec moved = fit.predict(X) - without.predict(X);
    const double spread = without.sigma() * std::sqrt((1 - d.leverage[i]) / w[i]);
    CHECK_THAT(d.cooks_distance[i],
               WithinRel(w.dot(moved.cwiseAbs2()) / terms / std::pow(fit.sigma(), 2), 1e-9));
    CHECK_THAT(d.studentized_residuals[i], WithinRel(d.residuals[i] / spread, 1e-11));
    CHECK_THAT(d.leverage[i], WithinRel(moved[i] / (d.residuals[i] + moved[i]), 1e-9));
  }
}

TEST_CASE("Diagnostics take frequency weights as repeated rows") {
  const Vec x = make_vector({1, 2, 1e200, 3, 5, 8});
  const Vec y = make_vector({2, 1, 7, 5, 4, 12});
  const Diagnostics d = diagnostics(ols(x, y, {2, 1, 0, 3, 1, 1}, {.weights = Weights::frequency}), x, y);
  const Vec long_x = make_vector({1, 1, 2, 3, 3, 3, 5, 8});
  const Vec long_y = make_vector({2, 2, 1, 5, 5, 5, 4, 12});
  const Diagnostics expected = diagnostics(ols(long_x, long_y), long_x, long_y);
  CHECK_THAT(d.durbin_watson, WithinRel(expected.durbin_watson, 1e-12));
  CHECK_THAT(d.breusch_pagan.pvalue, WithinRel(expected.breusch_pagan.pvalue, 1e-12));
  CHECK_THAT(d.jarque_bera.pvalue, WithinRel(expected.jarque_bera.pvalue, 1e-12));
  CHECK_THAT(d.cooks_distance[3], WithinRel(expected.cooks_distance[4], 1e-12));
  CHECK((d.leverage[2] == 0 && is_nan(d.studentized_residuals[2])));
}

TEST_CASE("Figures that the data does not determine are marked") {
  const std::vector<std::vector<double>> X{{1, 0}, {1, 0}, {1, 0}, {0, 1}};
  const Diagnostics d = diagnostics(ols(X, {1, 2, 4, 9}), X, {1, 2, 4, 9});
  CHECK((is_nan(d.studentized_residuals[3]) && is_nan(d.cooks_distance[3])));
  CHECK_THAT(d.vif[0], WithinRel(1, 1e-14));
  CHECK_FALSE(detail::is_finite(d.vif[1]));
  CHECK(is_nan(diagnostics(ols({1, 2}, {1, 5}), {1, 2}, {1, 5}).durbin_watson));
  CHECK(is_nan(diagnostics(ols({1, 2, 3}, {.1, .2, .3}), {1, 2, 3}, {.1, .2, .3}).jarque_bera.pvalue));
}

TEST_CASE("Residuals of one size show no change of variance") {
  const Vec x = make_vector({0.1, 0.1, 0.7, 0.7, 1.3, 1.3});
  const Vec y = x + make_vector({0.3, -0.3, 0.3, -0.3, 0.3, -0.3});
  CHECK(diagnostics(ols(x, y), x, y).breusch_pagan.pvalue == 1);
}

TEST_CASE("diagnostics refuses other data than that of the fit") {
  const OlsResult fit = ols({1, 2, 3}, {1, 3, 2});
  CHECK_ERROR(diagnostics(fit, {1, 2}, {1, 3}), InvalidArgument, "X is 2 x 1 but the fit had 3 rows");
  CHECK_ERROR(diagnostics(fit, {1, 2, 3}, {9, 3, 2}), InvalidArgument, "pass the data given to ols");
}

}  // namespace diagnostics_test
