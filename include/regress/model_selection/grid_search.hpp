#pragma once

#include <algorithm>
#include <initializer_list>
#include <iterator>
#include <type_traits>
#include <utility>
#include <vector>

#include "regress/core/signed_index.hpp"
#include "regress/model_selection/detail/cross_validation.hpp"

namespace regress {

template <class Params, class Model>
struct GridSearchResult {
  Params best_params;    ///< The first candidate with the highest mean score.
  double best_score;     ///< That mean.
  Model best_estimator;  ///< Refitted on all rows.
  Mat scores;            ///< One row per candidate and one column per fold.
  Index best_index;
};

/// Cross-validates `make_model(candidate)` for each element of the range `candidates`, on the same folds.
/// Folds and candidates run in parallel, and linear models on tall data share one computation of the moments.
template <class MakeModel, class Candidates = std::vector<double>, class XData = detail::BracedRows,
          class YData = std::vector<double>>
auto grid_search(MakeModel&& make_model, const Candidates& candidates, const XData& X, const YData& y,
                 const CvOptions& options = {}) {
  using Params = std::remove_cvref_t<decltype(*std::begin(candidates))>;
  using Model = std::remove_cvref_t<std::invoke_result_t<MakeModel&, const Params&>>;
  const detail::ErrorContext context{"grid_search"};
  detail::SignedVector<Model> models;
  for (const auto& candidate : candidates) models.push_back(make_model(candidate));
  if (models.empty()) detail::fail(context, "candidates is empty; it needs at least one");
  const detail::CrossValidation<Model, XData> validation(context, X, y, options, detail::Scored::yes);
  Mat scores = validation.compute_scores(models);
  std::vector<double> means;
  for (Index k = 0; k < scores.rows(); ++k) means.push_back(scores.row(k).mean());
  const auto best = std::ranges::max_element(means);
  const Index index = best - means.begin();
  return GridSearchResult<Params, Model>{*std::next(std::begin(candidates), index), *best,
                                         validation.refit(models[index]), std::move(scores), index};
}

template <class MakeModel, class Candidates = std::vector<double>, class XData = detail::BracedRows,
          class YData = std::vector<double>, class WData = detail::Weights>
auto grid_search(MakeModel&& make_model, const Candidates& candidates, const XData& X, const YData& y, Cv cv,
                 std::optional<Scorer> scorer = {}, const WData& sample_weight = {}) {
  return grid_search(
      make_model, candidates, X, y,
      detail::add_sample_weight({"grid_search"}, {std::move(cv), std::move(scorer)}, sample_weight));
}

/// The same for a braced list of one type. A mixed list, such as `{0.1, 1, 10}`, is one of `double`s.
template <class MakeModel, class Params, class XData = detail::BracedRows, class YData = std::vector<double>>
auto grid_search(MakeModel&& make_model, std::initializer_list<Params> candidates, const XData& X,
                 const YData& y, const CvOptions& options = {}) {
  return grid_search(make_model, std::vector<Params>(candidates), X, y, options);
}

template <class MakeModel, class Params, class XData = detail::BracedRows, class YData = std::vector<double>,
          class WData = detail::Weights>
auto grid_search(MakeModel&& make_model, std::initializer_list<Params> candidates, const XData& X,
                 const YData& y, Cv cv, std::optional<Scorer> scorer = {}, const WData& sample_weight = {}) {
  return grid_search(make_model, std::vector<Params>(candidates), X, y, std::move(cv), std::move(scorer),
                     sample_weight);
}

}  // namespace regress
