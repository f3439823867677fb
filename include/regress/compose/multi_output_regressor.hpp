#pragma once

#include <utility>
#include <vector>

#include "regress/compose/detail/composite_regressor.hpp"
#include "regress/estimator/linear_predictor.hpp"

namespace regress {

template <class Model>
struct MultiOutputRegressorOptions {
  Model estimator;  ///< The prototype of each target's regressor.
};

namespace detail {

template <class Model>
struct MultiOutputState {
  Features features;
  std::vector<Model> estimators;
};

}  // namespace detail

/// Fits a copy of a regressor to each column of Y. Linear models share one pass over X and one factorization
/// among all targets, and one pass in `predict`.
template <class Model>
class MultiOutputRegressor
    : public detail::CompositeRegressor<"MultiOutputRegressor", Model,
                                        Matrix<typename detail::ScalarOf<Model>::type>,
                                        MultiOutputRegressorOptions<Model>, detail::MultiOutputState<Model>> {
  static_assert(detail::check_regressor<Model>());

  using Base = typename MultiOutputRegressor::CompositeRegressor;
  friend Base;

 public:
  using typename Base::Scalar;

  MultiOutputRegressor() = default;
  explicit MultiOutputRegressor(Model estimator) : Base({std::move(estimator)}) {}

  /// The fitted regressor of each target.
  template <class Self>
  detail::MemberResult<Self, std::vector<Model>> estimators(this Self&& self) {
    return self.state("estimators").estimators;
  }

  // The remaining public members are internal.

  /// As `RegressorBase::fit_dataset`.
  void fit_dataset(detail::Dataset data)
    requires detail::FitsEachTarget<Model>
  {
    data.context = this->get_context("fit");
    std::vector<Model> models = this->options().estimator.fit_each(data);
    this->set_state({detail::get_features(data.X), std::move(models)});
  }

  template <class Row>
  TargetValues<Scalar> predict_row(detail::ErrorContext context, const Row& row, Workspace& workspace) const {
    TargetValues<Scalar> prediction(target_count(), workspace);
    for (Index k = 0; k < target_count(); ++k) {
      prediction[k] = static_cast<Scalar>(detail::call_predict_one(context, estimator(k), row, workspace));
    }
    return prediction;
  }

  Index workspace_size() const {
    Index size = 0;
    for (const Model& model : estimators())
      size += detail::get_prediction_workspace_size(model, this->n_features_in());
    return size;
  }

  static void describe_options(auto& archive, auto& options) {
    archive.field("estimator", options.estimator);
  }

 private:
  Index target_count() const { return std::ssize(estimators()); }
  const Model& estimator(Index k) const { return estimators().data()[k]; }

  template <class Data>
  void train(detail::ErrorContext context, const Data& X, const detail::RowSource& schema,
             const detail::RowSource& Y, detail::Weights weights) {
    std::vector<Model> models = fit_targets(context, X, Y, weights);
    detail::Features features = detail::get_used_features(models.front(), schema);
    this->set_state({std::move(features), std::move(models)});
  }

  template <class Data>
  std::vector<Model> fit_targets(detail::ErrorContext context, const Data& X, const detail::RowSource& Y,
                                 detail::Weights weights) const {
    const Model& prototype = this->options().estimator;
    if constexpr (detail::FitsEachTarget<Model>) {
      return prototype.fit_each({context, X, Y, weights});
    } else {
      const Mat columns = detail::materialize(context, "Y", Y);
      std::vector<Model> models(static_cast<std::size_t>(Y.cols()), prototype);
      for (Index k = 0; k < Y.cols(); ++k) {
        detail::fit_regressor(context, models.data()[k], X, detail::TileSource(detail::view(columns.col(k))),
                              weights);
      }
      return models;
    }
  }

  template <class Data>
  Matrix<Scalar> predict_rows(detail::ErrorContext context, const Data& X) const {
    detail::check_allocation_size(context, "the prediction", X.rows(), target_count());
    Mat prediction = detail::make_uninitialized(X.rows(), target_count());
    if constexpr (detail::PredictsLinearly<Model>) {
      const auto get_state = [&](Index k) -> const auto& { return estimator(k).state(); };
      detail::predict_linear_targets(context, X, get_state, detail::writable(prediction));
    } else {
      for (Index k = 0; k < target_count(); ++k) {
        prediction.col(k) = detail::call_predict(context, estimator(k), X).template cast<double>();
      }
    }
    if constexpr (std::is_same_v<Scalar, double>) {
      return prediction;
    } else {
      return prediction.template cast<Scalar>();
    }
  }
};

}  // namespace regress
