#pragma once

#include <algorithm>
#include <array>
#include <cstddef>
#include <sstream>
#include <string>
#include <utility>
#include <vector>

#include "regress/inference/detail/number_text.hpp"
#include "regress/inference/detail/ols_fit.hpp"

// The parts of a summary that `OlsResult` and `GlmResult` share.
namespace regress::detail {

/// A column of numbers under its heading, aligned on their decimal points.
template <class Real = double>
GridColumn make_number_column(std::string heading, Names cells) {
  const auto count_decimals = [](const std::string& cell) {
    return cell.size() - std::min(cell.find_first_of(".e"), cell.size());
  };
  std::size_t max_decimals = 0;
  for (const std::string& cell : cells) max_decimals = std::max(max_decimals, count_decimals(cell));
  for (std::string& cell : cells)
    cell.append(cell == "aliased" ? 0 : max_decimals - count_decimals(cell), ' ');
  cells.insert(cells.begin(), std::move(heading));
  return {std::move(cells), true};
}

inline std::string_view get_name(Cov type) {
  constexpr std::array names{"classical", "HC0", "HC1", "HC2", "HC3", "Newey-West", "clustered"};
  return names[static_cast<std::size_t>(type)];
}

/// "1 row" or "2 rows".
inline std::string format_count(double count, std::string_view noun) {
  return concat(format_significant(count, 15), ' ', noun, count == 1 ? "" : "s");
}

/// The lines that describe the sample, after the name of the `model`.
template <class Real = double>
std::string format_heading(const OlsFit& fit, std::string_view model) {
  std::string text = concat(model, " on ", format_count(fit.nobs, "observation"));
  if (fit.is_robust()) text += concat(", with ", get_name(fit.options.cov_type), " standard errors");
  if (fit.options.cov_type == Cov::hac) text += concat(" (maxlags ", fit.options.maxlags.value_or(0), ')');
  if (fit.terms) text += concat("\nResponse: ", format_for_display(fit.terms->get_response_name()));
  const Names absorbed_names = fit.terms ? fit.terms->get_absorbed_names() : Names{};
  for (std::size_t k = 0; k < absorbed_names.size(); ++k) {
    text += concat(k == 0 ? "\nFixed effects: " : ", ", format_for_display(absorbed_names[k]), " (",
                   format_count(static_cast<double>(fit.absorbed.factors[k].used_level_count), "level"), ')');
  }
  for (std::size_t k = 0; k < fit.cluster_counts.size(); ++k) {
    text += k == 0 ? "\nClusters: " : ", ";
    text += fit.cluster_names.empty()
                ? concat(fit.cluster_counts[k])
                : concat(format_for_display(fit.cluster_names[k]), " (", fit.cluster_counts[k], ')');
  }
  if (const auto count = static_cast<double>(fit.sample.missing_count); count > 0)
    text += concat("\nDropped: ", format_count(count, "row"), " with missing values");
  if (const auto count = static_cast<double>(fit.sample.singleton_count); count > 0) {
    text += concat("\nDropped: ", format_count(count, "singleton"),
                   fit.has_unit_dispersion ? ", including the rows of levels whose y is all 0" : "");
  }
  return text + '\n';
}

/// The significant digits of the estimates: 6, or as many more as the printed model needs to predict within
/// about a thousandth of the standard deviation of y, where its terms cancel.
template <class Real = double>
int count_estimate_digits(const OlsFit& fit) {
  const double y_norm = std::hypot(fit.explained_norm, fit.residual_norm);
  if (y_norm <= fit.residual_noise) return 6;
  double magnitude = 0;
  for (Index j = 0; j < fit.coef.size(); ++j) {
    magnitude += std::abs(fit.coef[j]) *
                 (fit.column_norms[j] + std::abs(fit.center(j, 0)) * std::sqrt(fit.total_weight));
  }
  return 4 + static_cast<int>(std::ceil(std::log10(std::clamp(magnitude / y_norm, 99.0, 9e12))));
}

template <class Result, class Real = double>
std::string format_coefficient_table(const Result& result) {
  const OlsFit& fit = result.state();
  if (fit.params.size() == 0) return "There are no coefficients.\n";
  const auto format_cells = [&](const double* values, const auto& format, const char* aliased_text = "") {
    Names texts;
    for (const bool is_aliased : fit.aliased)
      texts.emplace_back(is_aliased ? aliased_text : format(values[texts.size()]));
    return texts;
  };
  const auto format_estimate = [digits = count_estimate_digits(fit)](double value) {
    return digits == 6 ? format_for_display(value) : format_significant(value, digits);
  };
  std::vector<GridColumn> grid{
      {{""}}, make_number_column("Estimate", format_cells(fit.params.data(), format_estimate, "aliased"))};
  for (const std::string& name : result.names()) grid[0].cells.push_back(format_for_display(name, 60));
  const bool has_tests = !is_nan(fit.get_error_scale());
  if (has_tests) {
    const auto add_column = [&](const char* heading, const double* values) {
      grid.push_back(make_number_column(heading, format_cells(values, format_statistic)));
    };
    const Matrix<Real> limits = result.conf_int();
    const Vector<Real> pvalues = result.pvalues();
    add_column("Std. error", fit.bse.data());
    add_column("2.5%", column(limits, 0));
    add_column("97.5%", column(limits, 1));
    add_column(fit.uses_t() ? "t value" : "z value", result.tvalues().data());
    grid.push_back(make_number_column("p value", format_cells(pvalues.data(), format_p_value)));
    Names& stars = grid.emplace_back(GridColumn{format_cells(pvalues.data(), format_stars)}).cells;
    stars.insert(stars.begin(), "");
  }
  std::ostringstream text;
  print_grid(text, grid);
  if (has_tests) text << stars_legend << '\n';
  return text.str();
}

/// The lines that explain the NaNs of a summary.
template <class Real = double>
std::string format_notes(const OlsFit& fit) {
  std::string text;
  if (is_nan(fit.get_error_scale())) {
    text = "There are no residual degrees of freedom, so there are no standard errors or tests.\n";
  } else if (fit.get_error_scale() == 0) {
    text = "The fit is exact up to rounding, so there are no tests or intervals.\n";
  } else if (std::ranges::count(fit.bse, 0.0) > 0 || (fit.count_slopes() > 0 && is_nan(fit.fvalue))) {
    text = "The robust covariance is singular. Tests and intervals whose variance is 0 are NaN.\n";
  }
  if (std::ranges::count(fit.aliased, true) > 0) {
    text +=
        concat("An aliased term is a linear combination of earlier ones",
               fit.has_fixed_effects() ? " and the fixed effects" : "", ", and is left out of the fit.\n");
  }
  return text;
}

template <class Result>
std::string format_likelihood(const Result& result) {
  return concat("Log-likelihood: ", format_significant(result.llf(), 7),
                ", AIC: ", format_significant(result.aic(), 7),
                ", BIC: ", format_significant(result.bic(), 7), '\n');
}

}  // namespace regress::detail
