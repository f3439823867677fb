#pragma once

// The features of a pipeline or a wrapper are those of the model inside that receives X, and are not
// repeated.

#include "regress/compose/column_transformer.hpp"
#include "regress/compose/multi_output_regressor.hpp"
#include "regress/compose/transformed_target_regressor.hpp"
#include "regress/serialize/fields/composite.hpp"

namespace regress::detail::files {

template <class... Steps>
void describe_fields(Archive& archive, Pipeline<Steps...>& pipeline) {
  describe_type_and_scalar<Pipeline<Steps...>>(archive);
  if (!archive.is_loading() && !archive.rules().options) pipeline.state("save");
  Indices column_counts;
  Schema schema = describe_steps(archive, pipeline.steps(), column_counts);
  if (!archive.rules().options) pipeline.set_state({std::move(schema.features), std::move(column_counts)});
}

template <class Model>
void describe_fields(Archive& archive, MultiOutputRegressor<Model>& model) {
  describe_type_and_scalar<MultiOutputRegressor<Model>>(archive);
  describe_model_options(archive, model);
  describe_model_state(archive, model, [&](auto& state) {
    state.features = describe_estimators(archive, state.estimators).features;
  });
}

template <class Model>
void describe_fields(Archive& archive, TransformedTargetRegressor<Model>& model) {
  describe_type_and_scalar<TransformedTargetRegressor<Model>>(archive);
  describe_model_options(archive, model);
  describe_model_state(archive, model, [&](auto& state) {
    state.features = describe_transformed_target(archive, state.regressor, state.mapping).features;
  });
}

inline constexpr std::string_view passthrough_type = "Passthrough";

inline void describe_fields(Archive& archive, Passthrough& /*step*/) {
  describe_type(archive, passthrough_type);
}

template <class Step>
void describe_fields(Archive& archive, ColumnPart<Step>& part) {
  archive.field("names", part.names);
  archive.field("positions", part.positions);
  archive.field("transformer", part.transformer);
}

inline void describe(Archive& archive, Remainder& remainder) {
  archive.enumeration(remainder, {{Remainder::drop, "drop"}, {Remainder::passthrough, "passthrough"}});
}

template <class... Steps>
void describe_fields(Archive& archive, ColumnTransformer<Steps...>& model) {
  describe_type_and_scalar<ColumnTransformer<Steps...>>(archive);
  ColumnTransformerOptions options = model.options();
  describe_options_object(archive, [&] {
    archive.custom_field("transformers", [&] {
      archive.for_each_entry(model.parts(), [&](auto& part, Index) { describe(archive, part); });
    });
    archive.field("remainder", options.remainder);
  });
  model.set_options(options);
  describe_model_state(archive, model, [&](auto& state) {
    describe_transformers(archive, state.features, state.transformers, state.columns);
  });
}

}  // namespace regress::detail::files
