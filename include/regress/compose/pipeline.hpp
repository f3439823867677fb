#pragma once

#include <cstddef>
#include <optional>
#include <string_view>
#include <tuple>
#include <type_traits>
#include <utility>

#include "regress/compose/detail/final_step_methods.hpp"
#include "regress/compose/detail/run_steps.hpp"
#include "regress/data/feature_names.hpp"
#include "regress/data/sparse/to_eigen.hpp"
#include "regress/estimator/affine.hpp"
#include "regress/estimator/transformer_base.hpp"

namespace regress {
namespace detail {

struct PipelineState {
  Features features;
  Indices column_counts;  ///< The number of columns after each transformer.
};

template <class... Steps>
using FirstOf = std::tuple_element_t<0, std::tuple<Steps...>>;

template <class... Steps>
using LastOf = std::tuple_element_t<sizeof...(Steps) - 1, std::tuple<Steps...>>;

template <class Step, class... Later>
constexpr bool check_steps() {
  if constexpr (sizeof...(Later) > 0) {
    return check_transformer<Step>() && check_steps<Later...>();
  } else if constexpr (Predicts<Step>) {
    return check_regressor<Step>();
  } else {
    return check_transformer<Step>();
  }
}

/// A pipeline is a regressor if its last step is one, and otherwise a transformer.
template <class First, class Last>
struct PipelineBase {
  using type = TransformerBase<"Pipeline", typename ScalarOf<Last>::type, NoOptions, PipelineState>;
};

template <class First, Predicts Last>
struct PipelineBase<First, Last> {
  using type = FinalStepMethods<First, Last, PipelineState>;
};

}  // namespace detail

/// Transformers, each fitted on the output of the one before, and then a regressor or one more transformer.
/// The pipeline has the methods of its last step, passes weights to every step, and can itself be a step.
///
/// A `RowwiseTransformer` runs on one tile at a time, as the next step reads it, so its output takes no
/// memory unless it has more columns than rows. Any other step receives and returns a complete matrix.
template <class... Steps>
class Pipeline : public detail::PipelineBase<detail::FirstOf<Steps...>, detail::LastOf<Steps...>>::type {
  static_assert(detail::check_steps<Steps...>());

  using Tuple = std::tuple<Steps...>;
  using First = detail::FirstOf<Steps...>;
  using Last = detail::LastOf<Steps...>;
  using Base = typename detail::PipelineBase<First, Last>::type;
  friend Base;
  template <detail::EstimatorName, class, class, class, class>
  friend class detail::CompositeRegressor;
  static constexpr bool predicts = detail::Predicts<Last>;

 public:
  static constexpr bool reads_tables = detail::ReadsTables<First>;
  static constexpr std::size_t transformer_count = sizeof...(Steps) - (predicts ? 1 : 0);

  Pipeline() : steps_(std::in_place) {}
  explicit Pipeline(Steps... steps) : steps_(std::in_place, std::move(steps)...) {}

  /// All steps, as a `std::tuple`. After changing one, fit again.
  template <class Self>
  detail::MutableMemberResult<Self, Tuple> steps(this Self&& self) {
    return *self.steps_;
  }

  /// A step by its index.
  template <std::size_t index, class Self>
  detail::MutableMemberResult<Self, std::tuple_element_t<index, Tuple>> step(this Self&& self) {
    return std::get<index>(self.steps());
  }

  /// The only step of a type.
  template <class Step, class Self>
  detail::MutableMemberResult<Self, Step> step(this Self&& self) {
    return std::get<Step>(self.steps());
  }

  template <class Self>
  detail::MutableMemberResult<Self, Last> final_step(this Self&& self) {
    return std::get<sizeof...(Steps) - 1>(self.steps());
  }

  /// The number of output columns of the last transformer, which are the inputs of the regressor.
  Index n_features_out() const {
    const detail::PipelineState& fitted = this->state("n_features_out");
    return fitted.column_counts.empty() ? fitted.features.count : fitted.column_counts.back();
  }

  /// Their names. The inputs are named as in `fit`, or else "x0", "x1" and so on.
  Names get_feature_names_out(const Names& input_features = {}) const {
    const detail::ErrorContext context = this->get_context("get_feature_names_out");
    const Names names =
        fold(resolve_input_names(context, this->state(context.method).features, input_features),
             [](const auto& step, const Names& in) { return detail::get_step_names(step, in); });
    return std::ssize(names) == n_features_out() ? names : detail::make_default_names(n_features_out());
  }

  /// A matrix, or a `Table` if the last step returns one.
  template <class XData = detail::BracedRows>
    requires(!predicts)
  auto transform(const XData& X) const {
    const detail::ErrorContext context = this->get_context("transform");
    const detail::StepInput<First, XData> input(context, X, this->state("transform").features);
    return visit_output({context}, *input, [&](const auto& output) { return copy_output(context, output); });
  }

  /// The same as a row-major `Eigen::SparseMatrix`. It needs <Eigen/SparseCore>.
  template <class XData = detail::BracedRows>
    requires(!predicts)
  auto transform_sparse(const XData& X) const {
    const detail::ErrorContext context = this->get_context("transform_sparse");
    const detail::StepInput<First, XData> input(context, X, this->state(context.method).features);
    return visit_output({context}, *input, [&](const auto& output) {
      return detail::sparse::copy_to_eigen<typename Base::Scalar>(context,
                                                                  *detail::Input(context, "X", output));
    });
  }

  template <class XData = detail::BracedRows>
    requires(!predicts)
  auto fit_transform(const XData& X, const detail::TransformerWeights& sample_weight = {}) {
    const detail::ErrorContext context = this->get_context("fit_transform");
    return fit_transformers(context, X, sample_weight,
                            [&](const auto& output) { return copy_output(context, output); });
  }

  /// Inverts the steps, from the last to the first. Each needs an `inverse_transform`.
  template <class XData = detail::BracedRows>
    requires(!predicts)
  auto inverse_transform(const XData& X) const {
    this->state("inverse_transform");
    return apply_inverse_transforms<transformer_count>(X);
  }

  // The remaining public members are internal.

  template <class Data, class Visitor>
  auto visit_output(const detail::PipelinePass& pass, const Data& X, const Visitor& visitor) const {
    return detail::run_steps<0, transformer_count>(pass, steps(), X, visitor);
  }

  template <detail::AnyRow Row>
  auto transform_one(const Row& row, Workspace& workspace) const {
    const detail::ErrorContext context = this->get_context("predict_one");
    detail::require_row_length(context, std::ssize(row), this->n_features_in());
    return fold(row, [&](const auto& step, const auto& in) {
      return detail::transform_one(context, step, in, workspace);
    });
  }

  template <class Row>
  auto predict_row(detail::ErrorContext context, const Row& row, Workspace& workspace) const {
    if constexpr (transformer_count == 0) {
      return detail::call_predict_one(context, final_step(), row, workspace);
    } else {
      return detail::call_predict_one(context, final_step(), transform_one(row, workspace), workspace);
    }
  }

  Index workspace_size() const {
    auto column_count = this->state().column_counts.begin();
    Index feature_count = this->n_features_in();
    const Index size = fold(Index{0}, [&](const auto& step, Index total) {
      return total +
             detail::get_transform_workspace_size(step, std::exchange(feature_count, *column_count++));
    });
    return size + (predicts ? detail::get_prediction_workspace_size(final_step(), feature_count) : 0);
  }

  detail::Affines get_output_affines(detail::ErrorContext context, const detail::Affines& columns) const {
    return fold(columns, [&](const auto& step, const auto& in) {
      return detail::get_step_affines(context, step, in);
    });
  }

 private:
  template <class Value, class Function>
  auto fold(const Value& value, const Function& function) const {
    return detail::fold_steps<0, transformer_count>(steps(), value, function);
  }

  template <std::size_t count, class Data>
  auto apply_inverse_transforms(const Data& X) const {
    if constexpr (count == 1) {
      return step<0>().inverse_transform(X);
    } else {
      return apply_inverse_transforms<count - 1>(step<count - 1>().inverse_transform(X));
    }
  }

  /// Fits copies of the transformers, and keeps them if `finish(copies, output)` succeeds too.
  template <class Data, class Finish>
  auto fit_steps(detail::PipelinePass pass, const Data& X, const detail::RowSource& schema,
                 const Finish& finish) {
    Tuple copies = steps();
    Indices column_counts;
    pass.column_counts = &column_counts;
    auto result = detail::run_steps<0, transformer_count>(
        pass, copies, X, [&](const auto& output) { return finish(copies, output); });
    this->set_state({get_used_features(std::get<0>(copies), schema), std::move(column_counts)});
    steps_.emplace(std::move(copies));
    return result;
  }

  template <class Output>
  static auto copy_output([[maybe_unused]] detail::ErrorContext context, const Output& output) {
    if constexpr (detail::NamedColumns<Output>) {
      return output;
    } else {
      return detail::transform_tiles<typename Base::Scalar>(context, output, output.cols(),
                                                            [](const ConstTile& in, Tile out) { out = in; });
    }
  }

  /// Fits a pipeline that ends in a transformer, and returns `visitor(output)`.
  template <class XData, class Visitor>
  auto fit_transformers(detail::ErrorContext context, const XData& X,
                        const detail::TransformerWeights& sample_weight, const Visitor& visitor) {
    const detail::StepInput<First, XData> input(context, "X", X);
    const detail::WeightsInput weights = sample_weight.validate(context, input.schema());
    return fit_steps({context, true, *weights}, *input, input.schema(),
                     [&](Tuple& /*copies*/, const auto& output) { return visitor(output); });
  }

  template <class XData>
  void fit_input(detail::ErrorContext context, const XData& X,
                 const detail::TransformerWeights& sample_weight) {
    fit_transformers(context, X, sample_weight, [](const auto& /*output*/) { return true; });
  }

  /// Fits the transformers, and then the regressor with `fit_last(regressor, output)`.
  template <class Data, class FitLast>
  void fit_all_steps(const detail::PipelinePass& pass, const Data& X, const detail::RowSource& schema,
                     const FitLast& fit_last) {
    fit_steps(pass, X, schema, [&](Tuple& copies, const auto& output) {
      fit_last(std::get<transformer_count>(copies), output);
      return true;
    });
  }

  template <class Data>
  void train(detail::ErrorContext context, const Data& X, const detail::RowSource& schema,
             const detail::RowSource& Y, detail::Weights weights) {
    fit_all_steps({context, true, weights}, X, schema, [&](Last& last, const auto& output) {
      detail::fit_regressor(context, last, output, Y, weights);
    });
  }

  template <class Data>
  auto predict_rows(detail::ErrorContext context, const Data& X) const {
    return visit_output({context}, X, [&](const auto& output) {
      return detail::call_predict(context, final_step(), output);
    });
  }

  std::optional<Tuple> steps_;  // Never empty: `emplace` replaces even steps that cannot be assigned.
};

/// A pipeline of copies of `steps`.
template <class... Steps>
Pipeline<Steps...> make_pipeline(Steps... steps) {
  static_assert(sizeof...(Steps) > 0, "regress: a pipeline needs at least one step");
  return Pipeline<Steps...>(std::move(steps)...);
}

}  // namespace regress
