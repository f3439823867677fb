// A panel study: pooled least squares against fixed effects, with clustered errors and a report table.

#include <iostream>
#include <random>
#include <regress/regress.hpp>

namespace {

/// 60 firms over 12 years. Well-run firms both invest more and have a higher value, which biases a pooled
/// fit.
regress::Table simulate_panel() {
  constexpr int firm_count = 60;
  constexpr int year_count = 12;
  std::mt19937 generator(1);
  std::normal_distribution<double> normal;
  regress::Mat rows(firm_count * year_count, 5);
  for (int firm = 0; firm < firm_count; ++firm) {
    const double quality = normal(generator);
    for (int year = 0; year < year_count; ++year) {
      const double value = 5 + quality + normal(generator);
      const double capital = 3 + 0.1 * year + normal(generator);
      const double invest = 0.3 * value + 0.3 * capital + quality + 0.05 * year + 0.5 * normal(generator);
      rows.row(firm * year_count + year) << firm, 2010 + year, value, capital, invest;
    }
  }
  return {{"firm", "year", "value", "capital", "invest"}, rows};
}

}  // namespace

int main() try {
  const regress::Table panel = simulate_panel();
  const regress::OlsOptions by_firm{.cov_type = regress::Cov::cluster,
                                    .clusters = regress::Clusters(panel, {"firm"})};

  const auto pooled = regress::ols("invest ~ value + capital", panel, by_firm);
  const auto within = regress::ols("invest ~ value + capital | firm + year", panel, by_firm);
  const auto extended =
      regress::ols("invest ~ value * I(year >= 2016) + capital + I(capital^2) | firm", panel, by_firm);
  std::cout << regress::format_regression_table({pooled, within, extended}) << '\n';

  std::cout << "Both true slopes are 0.3. The p-value of their equality is\n  "
            << pooled.test_hypothesis("value = capital").pvalue << " in the pooled fit, and\n  "
            << within.test_hypothesis("value = capital").pvalue << " with fixed effects.\n";
} catch (const regress::Error& error) {
  std::cerr << error.what() << '\n';
  return 1;
}
