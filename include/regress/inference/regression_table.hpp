#pragma once

#include <cstddef>
#include <initializer_list>
#include <span>
#include <string>
#include <utility>
#include <vector>

#include "regress/core/key_index.hpp"
#include "regress/inference/detail/table_markup.hpp"
#include "regress/inference/glm_result.hpp"
#include "regress/inference/ols_result.hpp"

namespace regress {

namespace detail {

/// What a regression table shows of one `OlsResult` or `GlmResult`. No text is escaped yet.
struct ModelColumn {
  struct Statistic {
    std::string label;
    std::string value;
    bool is_number = true;
  };

  std::string response_name;
  Names term_names;
  std::vector<double> params;
  std::vector<double> bse;
  std::vector<double> pvalues;
  Names absorbed_names;
  std::vector<Statistic> statistics;

  template <class Result>
    requires requires(const Result& result) { result.state().sandwich; }
  ModelColumn(const Result& result) : term_names(result.names()) {
    const OlsFit& fit = result.state();
    if (fit.terms) {
      response_name = fit.terms->get_response_name();
      absorbed_names = fit.terms->get_absorbed_names();
    }
    params.assign(fit.params.data(), fit.params.data() + fit.params.size());
    bse.assign(fit.bse.data(), fit.bse.data() + fit.bse.size());
    for (const double pvalue : result.pvalues()) pvalues.push_back(pvalue);

    const std::string clusters = join_cells(fit.cluster_names, ", ");
    statistics = {{"Standard errors",
                   clusters.empty() ? std::string(get_name(fit.options.cov_type)) : "by " + clusters, false},
                  {"Observations", format_significant(result.nobs(), 15)}};
    if constexpr (requires { result.deviance(); }) {
      statistics.push_back(
          {"Family", std::string(irls::get_name(result.state().distribution.family)), false});
      statistics.push_back({"Deviance", format_statistic(result.deviance())});
      statistics.push_back({"AIC", format_statistic(result.aic())});
    } else {
      statistics.push_back({"R-squared", format_statistic(result.rsquared())});
      statistics.push_back({"Adjusted R-squared", format_statistic(result.rsquared_adj())});
      if (fit.has_fixed_effects())
        statistics.push_back({"Within R-squared", format_statistic(result.rsquared_within())});
    }
  }
};

/// Builds one section of a table. A label gets `rows_per_label` rows, in the order of first occurrence.
template <class Key = std::string>
class SectionBuilder {
 public:
  SectionBuilder(std::size_t model_count, TableFormat format, std::size_t rows_per_label = 1,
                 const std::string& default_cell = {})
      : empty_row_(model_count + 1, default_cell), format_(format), rows_per_label_(rows_per_label) {}

  /// The first row of `label`. A label that one model has several times needs a distinct `key` for each.
  Names* get_rows(const std::string& label, const Key& key) {
    const std::size_t index = keys_.add(key) * rows_per_label_;
    if (index == rows_.size()) {
      rows_.insert(rows_.end(), rows_per_label_, empty_row_);
      rows_[index][0] = escape_text(label, format_);
    }
    return &rows_[index];
  }

  std::vector<Names> take_rows() { return std::move(rows_); }

 private:
  Names empty_row_;
  TableFormat format_;
  std::size_t rows_per_label_;
  KeyIndex<Key> keys_;
  std::vector<Names> rows_;
};

template <class Key = std::string>
std::string format_model_columns(std::span<const ModelColumn> models, TableFormat format) {
  if (models.empty()) fail({"format_regression_table"}, "results is empty; it needs at least one fit");
  Names header{""};
  SectionBuilder<Key> terms(models.size(), format, 2);
  SectionBuilder<Key> effects(models.size(), format, 1, "no");
  SectionBuilder<Key> statistics(models.size(), format);
  for (const ModelColumn& model : models) {
    const std::size_t j = header.size();
    header.push_back(
        concat('(', j, model.response_name.empty() ? ")" : ") ", escape_text(model.response_name, format)));
    for (std::size_t k = 0; k < model.term_names.size(); ++k) {
      Key key = model.term_names[k];
      while (!terms.get_rows(model.term_names[k], key)[0][j].empty()) key += '\0';
      Names* const rows = terms.get_rows(model.term_names[k], key);
      const bool is_aliased = is_nan(model.params[k]);
      const std::string stars = format_stars(model.pvalues[k]);
      rows[0][j] = mark_up_number(is_aliased ? "aliased" : format_statistic(model.params[k]), stars, format);
      if (is_aliased) continue;
      rows[1][j] = concat('(', mark_up_number(format_statistic(model.bse[k]), "", format), ')');
    }
    for (const std::string& name : model.absorbed_names)
      effects.get_rows("Fixed effects: " + name, name)[0][j] = "yes";
    for (const auto& [label, value, is_number] : model.statistics)
      statistics.get_rows(label, label)[0][j] =
          is_number ? mark_up_number(value, "", format) : escape_text(value, format);
  }
  const TableSections sections{{header}, terms.take_rows(), effects.take_rows(), statistics.take_rows()};
  if (format == TableFormat::markdown) return render_markdown_table(sections);
  return format == TableFormat::latex ? render_latex_table(sections) : render_text_table(sections);
}

}  // namespace detail

/// Fits side by side: estimates with significance stars, standard errors in parentheses, fixed effects and
/// statistics. The list may mix `OlsResult` and `GlmResult`. Names are escaped for `format`.
template <class Key = std::string>
std::string format_regression_table(std::initializer_list<detail::ModelColumn> results,
                                    TableFormat format = TableFormat::text) {
  return detail::format_model_columns<Key>({results.begin(), results.size()}, format);
}

template <class Result>
std::string format_regression_table(const std::vector<Result>& results,
                                    TableFormat format = TableFormat::text) {
  return detail::format_model_columns(std::vector<detail::ModelColumn>(results.begin(), results.end()),
                                      format);
}

}  // namespace regress
