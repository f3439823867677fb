#pragma once

#include <cstddef>
#include <initializer_list>
#include <string_view>
#include <type_traits>
#include <utility>
#include <vector>

#include "regress/compose/detail/step_input.hpp"
#include "regress/compose/target_values.hpp"
#include "regress/estimator/estimator.hpp"
#include "regress/estimator/estimator_calls.hpp"
#include "regress/estimator/transform_one.hpp"
#include "regress/statistics/r2.hpp"

namespace regress::detail {

struct NoOptions {};

/// The prediction of any model for one row. It allocates only for a user's class without `predict_one`.
template <class Model, AnyRow Row>
auto call_predict_one(ErrorContext context, const Model& model, const Row& row, Workspace& workspace) {
  if constexpr (requires { model.make_workspace(); } && ReadsRowSources<Model>) {
    return model.predict_row(context, row, workspace);
  } else if constexpr (ReadsRowSources<Model> && (NumericRow<Row> || ReadsTables<Model>)) {
    return model.predict_one(row);
  } else if constexpr (requires(std::span<const double> numbers) { model.predict_one(numbers); }) {
    return model.predict_one(as_numbers(context, row, workspace));
  } else {
    return call_predict(context, model, TileSource(view_as_row(as_numbers(context, row, workspace))))[0];
  }
}

/// The maximum number of values that `call_predict_one` takes from the workspace, on a row of `feature_count`
/// values.
template <class Model>
Index get_prediction_workspace_size([[maybe_unused]] const Model& model, Index feature_count) {
  if constexpr (requires { model.workspace_size(); }) return feature_count + model.workspace_size();
  return feature_count;
}

/// The number of targets of a fitted regressor.
template <class Model>
Index count_targets([[maybe_unused]] const Model& model) {
  if constexpr (PredictionOf<Model>::type::ColsAtCompileTime == 1) {
    return 1;
  } else if constexpr (requires { model.final_step(); }) {
    return count_targets(model.final_step());
  } else if constexpr (requires { model.regressor(); }) {
    return count_targets(model.regressor());
  } else {
    return std::ssize(model.estimators());
  }
}

/// The interface of a regressor that contains other estimators, of which `First` receives X. `Prediction`
/// is a vector, or a matrix with a column per target. The derived class befriends this one, and has:
///
///     void train(ErrorContext, const Data& X, const RowSource& schema, const RowSource& Y, Weights);  //
///     atomic Prediction predict_rows(ErrorContext, const Data& X) const;      // `Data` is what `StepInput`
///     holds auto predict_row(ErrorContext, const Row&, Workspace&) const;    // public, for composites that
///     contain it Index workspace_size() const;                             // likewise
template <EstimatorName Name, class First, class Prediction, class Options, class State>
class CompositeRegressor : public Estimator<Name, Options, State> {
  static constexpr bool has_one_target = Prediction::ColsAtCompileTime == 1;

 public:
  using Scalar = typename Prediction::Scalar;
  using RowPrediction = std::conditional_t<has_one_target, Scalar, TargetValues<Scalar>>;
  static constexpr bool reads_tables = ReadsTables<First>;

  template <class XData = BracedRows, class YData = BracedRows, class WData = Weights, class Self>
  Self fit(this Self&& self, const XData& X, const YData& y, const WData& sample_weight = {}) {
    const ErrorContext context = CompositeRegressor::get_context("fit");
    const StepInput<First, XData> features(context, "X", X);
    const DatasetInput input(context, features.schema(), y, sample_weight, targets);
    const Dataset data = *input;
    self.train(context, *features, data.X, data.Y, data.weights);
    return std::forward<Self>(self);
  }

  template <class XData = BracedRows>
  Prediction predict(this const auto& self, const XData& X) {
    const ErrorContext context = CompositeRegressor::get_context("predict");
    return self.predict_rows(context, *StepInput<First, XData>(context, X, self.state("predict").features));
  }

  /// The coefficient of determination, R2, of the predictions for `X`, averaged over the targets.
  template <class XData = BracedRows, class YData = BracedRows, class WData = Weights>
  Scalar score(this const auto& self, const XData& X, const YData& y, const WData& sample_weight = {}) {
    const ErrorContext context = CompositeRegressor::get_context("score");
    const StepInput<First, XData> features(context, X, self.state("score").features);
    const DatasetInput input(context, features.schema(), y, sample_weight, targets);
    const Dataset data = *input;
    const Prediction values = self.predict_rows(context, *features);
    const Input prediction(context, "y_pred", values);
    if (data.Y.cols() != prediction->cols()) {
      fail(context, "Y is ", format_shape(data.Y), " but the predictions are ", format_shape(*prediction));
    }
    return static_cast<Scalar>(compute_r2(context, data.Y, *prediction, data.weights));
  }

  /// The memory that one thread needs for `predict_one`.
  Workspace make_workspace(this const auto& self) {
    const Index feature_count = self.state("make_workspace").features.count;
    Workspace workspace(get_prediction_workspace_size(self, feature_count));
    if constexpr (!has_one_target)
      workspace.result_buffer().acquire(static_cast<std::size_t>(count_targets(self)) * sizeof(Scalar));
    return workspace;
  }

  /// The prediction for one sample of numbers or `Cell`s. It allocates nothing; for several targets, see
  /// `TargetValues`.
  template <AnyRow Row>
  RowPrediction predict_one(this const auto& self, const Row& row, Workspace& workspace) {
    const ErrorContext context = CompositeRegressor::get_context("predict_one");
    require_row_length(context, std::ssize(row), self.state("predict_one").features.count);
    workspace.release();
    return self.predict_row(context, row, workspace);
  }

  RowPrediction predict_one(this const auto& self, std::initializer_list<double> row, Workspace& workspace) {
    return self.template predict_one<decltype(row)>(row, workspace);
  }

  RowPrediction predict_one(this const auto& self, std::initializer_list<BracedCell> row,
                            Workspace& workspace) {
    return self.template predict_one<decltype(row)>(row, workspace);
  }

  /// The same without a workspace: it allocates if there are steps that transform the row.
  template <AnyRow Row>
  RowPrediction predict_one(this const auto& self, const Row& row) {
    Workspace workspace;
    return self.predict_one(row, workspace);
  }

  RowPrediction predict_one(this const auto& self, std::initializer_list<double> row) {
    return self.template predict_one<decltype(row)>(row);
  }
  RowPrediction predict_one(this const auto& self, std::initializer_list<BracedCell> row) {
    return self.template predict_one<decltype(row)>(row);
  }

 protected:
  CompositeRegressor() = default;
  explicit CompositeRegressor(Options options) : CompositeRegressor::Estimator(std::move(options)) {}

 private:
  static constexpr Targets targets = has_one_target ? Targets::one : Targets::many;
};

}  // namespace regress::detail
