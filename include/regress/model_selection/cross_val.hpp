#pragma once

#include <limits>
#include <span>
#include <utility>
#include <vector>

#include "regress/model_selection/detail/cross_validation.hpp"

namespace regress {

/// The score of each fold: a copy of `model`, including every step of a pipeline, is fitted on the training
/// rows and scored on the test rows. The weights apply to both. Folds run in parallel, and those of a linear
/// model on tall data share one pass over the rows.
template <class Model, class XData = detail::BracedRows, class YData = std::vector<double>>
Vec cross_val_score(const Model& model, const XData& X, const YData& y, const CvOptions& options = {}) {
  const detail::CrossValidation<Model, XData> validation({"cross_val_score"}, X, y, options,
                                                         detail::Scored::yes);
  return validation.compute_scores(std::span(&model, 1)).transpose();
}

template <class Model, class XData = detail::BracedRows, class YData = std::vector<double>,
          class WData = detail::Weights>
Vec cross_val_score(const Model& model, const XData& X, const YData& y, Cv cv,
                    std::optional<Scorer> scorer = {}, const WData& sample_weight = {}) {
  return cross_val_score(
      model, X, y,
      detail::add_sample_weight({"cross_val_score"}, {std::move(cv), std::move(scorer)}, sample_weight));
}

/// For each row, the prediction of the copy of `model` that was fitted without it. A row must be tested in
/// at most one fold; one that is never tested, as under `TimeSeriesSplit`, gets NaN. The result is a `Vec`,
/// or a `Mat` for several targets.
template <class Model, class XData = detail::BracedRows, class YData = std::vector<double>>
auto cross_val_predict(const Model& model, const XData& X, const YData& y, const CvOptions& options = {}) {
  const detail::ErrorContext context{"cross_val_predict"};
  const detail::CrossValidation<Model, XData> validation(context, X, y, options, detail::Scored::no);
  detail::require_disjoint_tests(context, validation.folds());
  using Prediction = typename decltype(validation)::Prediction;
  Prediction result(validation.folds().rows, validation.target_count());
  if (!validation.folds().is_partition()) result.setConstant(std::numeric_limits<double>::quiet_NaN());
  validation.predict(
      std::span(&model, 1), [&](Index, Index, const detail::Subset& test, const Prediction& prediction) {
        test.rows().for_each([&](Index position, Index row) { result.row(row) = prediction.row(position); });
      });
  return result;
}

template <class Model, class XData = detail::BracedRows, class YData = std::vector<double>,
          class WData = detail::Weights>
auto cross_val_predict(const Model& model, const XData& X, const YData& y, Cv cv,
                       const WData& sample_weight = {}) {
  return cross_val_predict(model, X, y,
                           detail::add_sample_weight({"cross_val_predict"}, {std::move(cv)}, sample_weight));
}

}  // namespace regress
