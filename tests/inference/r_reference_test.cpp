#include <sstream>
#include <string>
#include <vector>

#include "regress/csv.hpp"
#include "regress/inference/formula.hpp"
#include "support/catch.hpp"
#include "support/data.hpp"
#include "support/random_data.hpp"

// Fits against R's glm, MASS, sandwich and fixest. fixtures/inference_reference.R writes the expected values.
namespace r_reference_test {

using namespace regress;
using namespace test;

/// One row of the fixture.
struct Reference {
  const Table& table;
  Index row;

  std::string get_text(const std::string& name) const { return table.text(name).data()[row]; }

  Names split_text(const std::string& name) const {
    std::istringstream words(get_text(name));
    return {std::istream_iterator<std::string>(words), {}};
  }

  /// The enumerator whose name is in `column`, or the first one.
  template <class Enumeration>
  Enumeration get_choice(const std::string& column, const auto& names) const {
    const auto found = std::ranges::find(names, get_text(column));
    return static_cast<Enumeration>(found == names.end() ? 0 : found - names.begin());
  }

  /// Compares the leading values, as many as the fixture has.
  void check_values(const std::string& name, const Vec& actual, double tolerance = 1e-8) const {
    const Names expected = split_text(name);
    CAPTURE(name);
    REQUIRE(std::ssize(expected) <= actual.size());
    for (Index i = 0; const std::string& text : expected) {
      CAPTURE(i);
      if (text != "NA")
        CHECK_THAT(actual[i],
                   WithinRel(std::strtod(text.c_str(), nullptr), tolerance) || WithinAbs(0, 1e-300));
      ++i;
    }
  }
};

template <class Result>
void check_shared_values(const Reference& reference, const Result& fit, const Table& data) {
  reference.check_values("params", fit.params());
  reference.check_values("bse", fit.bse());
  reference.check_values("pvalues", fit.pvalues(), 1e-6);
  reference.check_values("counts", make_vector({fit.nobs(), fit.df_resid()}));
  reference.check_values("predictions", fit.predict(data.head(3)));
  const Names names = fit.names();
  reference.check_values("wald",
                         make_vector({fit.test_hypothesis(names.end()[-2] + ", " + names.back()).statistic}));
}

void check_fit(const Reference& reference, const Table& data) {
  constexpr std::array<std::string_view, 7> cov_names{"nonrobust", "hc0", "hc1",    "hc2",
                                                      "hc3",       "hac", "cluster"};
  const std::string formula = reference.get_text("formula");
  const auto type = reference.get_choice<Cov>("cov", cov_names);
  const Clusters clusters =
      type == Cov::cluster ? Clusters(data, reference.split_text("clusters")) : Clusters();
  const std::string weights_name = reference.get_text("weights");
  const Vec weights = weights_name.empty() ? Vec(Vec::Ones(data.rows())) : data.vector(weights_name);
  CAPTURE(reference.row, formula);

  if (reference.get_text("family").empty()) {
    const OlsResult fit = ols(formula, data, weights, {.cov_type = type, .clusters = clusters});
    check_shared_values(reference, fit, data);
    reference.check_values("statistics",
                           make_vector({fit.rsquared(), fit.rsquared_adj(), fit.llf(), fit.aic()}));
    return;
  }
  const GlmResult fit = fit_glm(formula, data, weights,
                                {.family = reference.get_choice<Family>("family", detail::irls::family_names),
                                 .link = reference.get_choice<Link>("link", detail::irls::link_names),
                                 .cov_type = type,
                                 .clusters = clusters,
                                 .maxlags = type == Cov::hac ? 5 : 0});
  check_shared_values(reference, fit, data);
  reference.check_values("statistics", make_vector({fit.deviance(), fit.llf(), fit.aic(), fit.null_deviance(),
                                                    fit.dispersion(), fit.bic()}));
  if (!reference.get_text("lower").empty())
    reference.check_values("lower", fit.predict_interval(data.head(3)).lower);
}

/// Returns the number of fits.
int check_fits(const std::string& data_name, const Table& data) {
  const Table references = read_csv(get_fixture_path("inference_reference.csv"));
  int count = 0;
  for (Index row = 0; row < references.rows(); ++row) {
    const Reference reference{references, row};
    if (reference.get_text("data") != data_name) continue;
    check_fit(reference, data);
    ++count;
  }
  return count;
}

Vec make_indicator(const Vec& values, double threshold) {
  return (values.array() > threshold).cast<double>();
}

TEST_CASE("GLMs, clustered errors and fixed effects match R on Auto MPG") {
  Table cars = read_csv(REGRESS_EXAMPLE_DATA);
  cars.set("efficient", make_indicator(cars.vector("mpg"), 25));
  CHECK(check_fits("auto", cars) == 8);
}

TEST_CASE("GLMs, clustered errors and fixed effects match R on Ames", "[data]") {
  Table houses = read_csv(get_data_path("real/ames_train.csv"));
  houses.set("HasFireplace", make_indicator(houses.vector("Fireplaces"), 0));
  CHECK(check_fits("ames", houses) == 21);
}

}  // namespace r_reference_test
