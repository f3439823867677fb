#pragma once

#include <string_view>
#include <utility>

#include "regress/compose/detail/composite_regressor.hpp"
#include "regress/compose/detail/target_mapping.hpp"

namespace regress {

template <class Model>
struct TransformedTargetRegressorOptions {
  Model regressor;  ///< The prototype of the fitted regressor.
  TargetTransform transform = TargetTransform::log;
};

namespace detail {

template <class Model>
struct TransformedTargetState {
  Features features;
  Model regressor;
  TargetMapping mapping;
};

}  // namespace detail

/// Fits a regressor to a transformed target, and transforms its predictions back, so that they and `score`
/// are in the units of y. After a logarithm, a prediction estimates the median of y rather than its mean.
template <class Model>
class TransformedTargetRegressor
    : public detail::CompositeRegressor<
          "TransformedTargetRegressor", Model, typename detail::PredictionOf<Model>::type,
          TransformedTargetRegressorOptions<Model>, detail::TransformedTargetState<Model>> {
  static_assert(detail::check_regressor<Model>());

  using Base = typename TransformedTargetRegressor::CompositeRegressor;
  friend Base;

 public:
  TransformedTargetRegressor() = default;
  TransformedTargetRegressor(Model regressor, TargetTransform transform)
      : Base({std::move(regressor), transform}) {}

  /// The fitted regressor, which predicts the transformed target.
  template <class Self>
  detail::MemberResult<Self, Model> regressor(this Self&& self) {
    return self.state("regressor").regressor;
  }

  // The remaining public members are internal.

  template <class Row>
  auto predict_row(detail::ErrorContext context, const Row& row, Workspace& workspace) const {
    auto prediction = detail::call_predict_one(context, regressor(), row, workspace);
    if constexpr (detail::Number<decltype(prediction)>) {
      return mapping().invert_prediction(context, prediction, 0);
    } else {
      for (Index k = 0; k < prediction.size(); ++k)
        prediction[k] = mapping().invert_prediction(context, prediction[k], k);
      return prediction;
    }
  }

  Index workspace_size() const {
    return detail::get_prediction_workspace_size(regressor(), this->n_features_in());
  }

  static void describe_options(auto& archive, auto& options) {
    archive.field("regressor", options.regressor);
    archive.field("transform", options.transform);
  }

 private:
  const detail::TargetMapping& mapping() const { return this->state().mapping; }

  template <class Data>
  void train(detail::ErrorContext context, const Data& X, const detail::RowSource& schema,
             const detail::RowSource& Y, detail::Weights weights) {
    const std::string_view y_name = Y.cols() == 1 ? "y" : "Y";
    detail::TargetMapping fitted =
        detail::fit_target_mapping(context, this->options().transform, y_name, Y, weights);
    const Mat transformed = fitted.apply(context, y_name, Y, weights);
    Model model = this->options().regressor;
    detail::fit_regressor(context, model, X, detail::TileSource(detail::view(transformed)), weights);
    detail::Features features = detail::get_used_features(model, schema);
    this->set_state({std::move(features), std::move(model), std::move(fitted)});
  }

  template <class Data>
  auto predict_rows(detail::ErrorContext context, const Data& X) const {
    auto prediction = detail::call_predict(context, regressor(), X);
    for (Index k = 0; k < prediction.cols(); ++k) {
      for (auto& value : prediction.col(k)) value = mapping().invert_prediction(context, value, k);
    }
    return prediction;
  }
};

}  // namespace regress
