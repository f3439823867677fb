#include <sstream>
#include <string>

#include "regress/csv.hpp"
#include "regress/inference/diagnostics.hpp"
#include "support/catch.hpp"
#include "support/data.hpp"
#include "support/random_data.hpp"

// Every figure against statsmodels 0.15. fixtures/ols_reference.py writes the expected values.
namespace reference_test {

using namespace regress;
using namespace test;

const Indices sampled_rows{0, 7, 50};

void check_figure(const std::string& fit, const std::string& figure, const Mat& actual) {
  static const Table reference = read_csv(get_fixture_path("ols_reference.csv"));
  std::istringstream values;
  for (Index i = 0; i < reference.rows(); ++i) {
    if (reference.text("case").data()[i] != fit || reference.text("figure").data()[i] != figure) continue;
    values.str(reference.text("values").data()[i]);
  }
  CAPTURE(fit, figure);
  for (const double value : actual.reshaped()) {
    double expected = 0;
    REQUIRE(values >> expected);
    CHECK_THAT(value, WithinRel(expected, 1e-8));
  }
  CHECK(values.eof());
}

void check_fit(const std::string& name, const OlsResult& fit, const Table& X) {
  check_figure(name, "params", fit.params());
  check_figure(name, "bse", fit.bse());
  check_figure(name, "pvalues", fit.pvalues());
  check_figure(name, "conf_int", fit.conf_int(0.9));
  check_figure(name, "covariances", fit.cov_params().col(1));
  check_figure(name, "statistics",
               make_vector({fit.rsquared(), fit.rsquared_adj(), fit.fvalue(), fit.df_resid(), fit.llf(),
                            fit.aic(), fit.bic()}));
  check_figure(name, "f_pvalue", make_vector({fit.f_pvalue()}));
  for (const Interval kind : {Interval::confidence, Interval::prediction}) {
    const auto [prediction, lower, upper] =
        fit.predict_interval(X.take(sampled_rows), kind, 0.9, SampleWeight({1, 1, 1}));
    check_figure(name, kind == Interval::confidence ? "confidence" : "prediction",
                 (Mat(3, 3) << prediction, lower, upper).finished());
  }
}

void check_influence(const std::string& name, const Diagnostics& d) {
  check_figure(name, "standardized", d.standardized_residuals(sampled_rows));
  check_figure(name, "studentized", d.studentized_residuals(sampled_rows));
  check_figure(name, "leverage", d.leverage(sampled_rows));
  check_figure(name, "cooks_distance", d.cooks_distance(sampled_rows));
}

/// The plain fit with its diagnostics, then the fit with weights `w` under every covariance.
void check_table(const std::string& name, const Table& table, const std::string& target, const Vec& w,
                 Index lags) {
  const Table X = table.select(table.numeric_names()).drop({target});
  const Vec& y = table.vector(target);
  const OlsResult fit = ols(X, y);
  check_fit(name, fit, X);
  const Diagnostics d = diagnostics(fit, X, y);
  check_figure(name, "residuals", d.residuals(sampled_rows));
  check_influence(name, d);
  check_figure(name, "vif", d.vif);
  check_figure(name, "tests",
               make_vector({d.durbin_watson, d.breusch_pagan.statistic, d.jarque_bera.statistic}));
  check_figure(name, "test_pvalues", make_vector({d.breusch_pagan.pvalue, d.jarque_bera.pvalue}));

  check_fit(name + " nonrobust", ols(X, y, w), X);
  check_fit(name + " HC0", ols(X, y, w, {.cov_type = Cov::hc0}), X);
  check_fit(name + " HC1", ols(X, y, w, {.cov_type = Cov::hc1}), X);
  check_fit(name + " HC2", ols(X, y, w, {.cov_type = Cov::hc2}), X);
  check_fit(name + " HC3", ols(X, y, w, {.cov_type = Cov::hc3}), X);
  check_fit(name + " HAC", ols(X, y, w, {.cov_type = Cov::hac, .maxlags = lags}), X);
  check_influence(name + " influence", diagnostics(ols(X, y, w), X, y));
}

TEST_CASE("ols matches statsmodels on the cars, under every covariance") {
  const Table cars = read_csv(REGRESS_EXAMPLE_DATA);
  const Table X = cars.drop({"mpg", "origin", "name"});
  const Vec& y = cars.vector("mpg");
  Vec w(y.size());
  for (Index i = 0; i < w.size(); ++i) w[i] = static_cast<double>(1 + i % 4);
  check_table("cars", cars, "mpg", w, 3);
  check_fit("use_t", ols(X, y, {.cov_type = Cov::hc3, .use_t = true}), X);
  check_fit("origin", ols(X, y, {.fit_intercept = false}), X);
}

TEST_CASE("ols matches statsmodels on the wine and tutorial data", "[data]") {
  const Table wine = read_csv(get_data_path("real/winequality-red.csv"), {.delimiter = ';'});
  check_table("wine", wine, "quality", Vec::Ones(wine.rows()), 40);
  const Table crashes = read_csv(get_data_path("tutorials/car_crashes.csv"));
  check_table("crashes", crashes, "total", crashes.vector("total").cwiseInverse(), 1);
  const Table boston = read_csv(get_data_path("tutorials/boston.csv"));
  check_table("boston", boston, "MEDV", boston.vector("MEDV").array().pow(-4), 12);
}

}  // namespace reference_test
