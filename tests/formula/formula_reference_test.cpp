#include <algorithm>
#include <ranges>
#include <string>

#include "regress/csv.hpp"
#include "regress/inference/formula.hpp"
#include "support/catch.hpp"
#include "support/data.hpp"

namespace formula_reference_test {

using namespace regress;
using test::WithinAbs;
using test::WithinRel;

/// The rows of formula_fits.csv from `first` on describe one fit. R omits the aliased terms.
template <class Result>
void check_fit(const Result& result, double deviance, const Table& reference, Index first, double tolerance) {
  const Vec& estimates = reference.vector("estimate");
  const Vec& errors = reference.vector("error");
  const auto get_name = [&](Index row) { return detail::SignedSpan(reference.text("name"))[row]; };
  Index row = first;
  for (Index j = 0; const std::string& name : result.names()) {
    CAPTURE(name);
    if (!detail::is_nan(result.params()[j])) {
      REQUIRE(name == get_name(row));
      CHECK_THAT(result.params()[j],
                 WithinAbs(estimates[row], tolerance * (std::abs(estimates[row]) + errors[row])));
      CHECK_THAT(result.bse()[j], WithinRel(errors[row], tolerance));
      CHECK_THAT(result.pvalues()[j], WithinAbs(reference.vector("pvalue")[row], tolerance));
      ++row;
    }
    ++j;
  }
  REQUIRE(get_name(row) == "(model)");
  CHECK(result.nobs() == estimates[row]);
  CHECK_THAT(deviance, WithinRel(errors[row], tolerance));
  if constexpr (std::is_same_v<Result, OlsResult>) {
    if (const double statistic = reference.vector("pvalue")[row]; !detail::is_nan(statistic))
      CHECK_THAT(result.fvalue(), WithinRel(statistic, tolerance));
  }
}

OlsResult fit_linear(const std::string& method, const std::string& formula, const Table& data,
                     const std::string& column) {
  if (method == "lm") return ols(formula, data);
  if (method == "weighted") return ols(formula, data, data.vector(column));
  if (method == "hc3") return ols(formula, data, {.cov_type = Cov::hc3, .use_t = true});
  Names cluster_names;
  for (const auto name : std::views::split(column, ' ')) cluster_names.emplace_back(name.begin(), name.end());
  return ols(formula, data, {.cov_type = Cov::cluster, .clusters = Clusters(data, cluster_names)});
}

TEST_CASE("Formula fits match lm, glm, sandwich and fixest on the public data", "[data]") {
  const Table reference = read_csv(test::get_fixture_path("formula_fits.csv"));
  Index fit_count = 0;
  for (Index row = 0; row < reference.rows(); ++row) {
    const auto get_text = [&](const char* name) { return detail::SignedSpan(reference.text(name))[row]; };
    const std::string method = get_text("method");
    if (method.empty()) continue;
    const std::string formula = get_text("formula");
    CAPTURE(formula);
    const Table data = read_csv(test::get_data_path("real/" + get_text("file")));
    if (method == "poisson" || method == "binomial" || method == "gamma") {
      const Family family = method == "poisson" ? Family::poisson
                            : method == "gamma" ? Family::gamma
                                                : Family::binomial;
      const GlmResult result = fit_glm(formula, data, {.family = family});
      check_fit(result, result.deviance(), reference, row, 1e-7);
    } else {
      const OlsResult result = fit_linear(method, formula, data, get_text("column"));
      check_fit(result, result.ssr(), reference, row, method == "fixest" ? 1e-7 : 1e-9);
    }
    ++fit_count;
  }
  CHECK(fit_count == 14);
}

}  // namespace formula_reference_test
