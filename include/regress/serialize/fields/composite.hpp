#pragma once

// The fitted fields of models that hold others. `load<Model>` keeps those in tuples of their own types, and
// `AnyModel` in vectors of one type; each function here serves both.

#include <utility>
#include <vector>

#include "regress/compose/detail/column_parts.hpp"
#include "regress/compose/detail/target_mapping.hpp"
#include "regress/compose/pipeline.hpp"
#include "regress/serialize/fields/estimator.hpp"

namespace regress::detail::files {

/// The inputs and outputs of a model, which must be consistent with those of its parent.
struct Schema {
  Features features = {};  ///< None for `Passthrough`.
  Index outputs = 0;       ///< Targets, or transformed columns.
  bool predicts = false;
};

inline Schema get_schema(const Passthrough& /*step*/) { return {}; }

template <class Model>
Schema get_schema(const Model& model) {
  Schema schema{model.state("save").features, 1, Predicts<Model>};
  if constexpr (Predicts<Model>) {
    schema.outputs = count_targets(model);
  } else {
    schema.outputs = model.n_features_out();
  }
  return schema;
}

inline void require_inputs(const Archive& archive, const Schema& part, Index inputs) {
  if (part.features.count != inputs)
    archive.fail(" has n_features_in ", part.features.count, " but gets ", inputs, " columns");
}

/// Describes a regressor inside another model.
template <class Model>
Schema describe_regressor(Archive& archive, Model& model) {
  describe(archive, model);
  Schema schema = get_schema(model);
  if (!schema.predicts) archive.fail(" must be a regressor");
  return schema;
}

/// A pipeline. `column_counts` gets the number of columns after each transformer.
template <class Steps>
Schema describe_steps(Archive& archive, Steps& steps, Indices& column_counts) {
  Schema combined;
  archive.custom_field("steps", [&] {
    archive.for_each_entry(steps, [&](auto& step, Index k) {
      describe(archive, step);
      if (archive.rules().options) return;
      const Schema schema = get_schema(step);
      if (combined.predicts) archive.fail(" follows a regressor, which must be the last step");
      if (schema.features.count == 0) archive.fail(" must be an estimator");
      if (k > 0) require_inputs(archive, schema, combined.outputs);
      combined = {k == 0 ? schema.features : combined.features, schema.outputs, schema.predicts};
      if (!schema.predicts) column_counts.push_back(schema.outputs);
    });
  });
  archive.require(archive.rules().options || combined.features.count > 0, "steps",
                  " is empty; it needs at least one entry");
  return combined;
}

/// A regressor for each target.
template <class Model>
Schema describe_estimators(Archive& archive, std::vector<Model>& estimators) {
  Schema combined{.predicts = true};
  archive.custom_field("estimators", [&] {
    archive.for_each_entry(estimators, [&](Model& model, Index k) {
      const Schema schema = describe_regressor(archive, model);
      if (k == 0) combined.features = schema.features;
      require_inputs(archive, schema, combined.features.count);
      if (schema.outputs != 1) archive.fail(" predicts ", schema.outputs, " targets but must predict one");
      ++combined.outputs;
    });
  });
  archive.require(combined.outputs > 0, "estimators", " is empty; it needs at least one entry");
  return combined;
}

inline void describe(Archive& archive, TargetTransform& transform) {
  archive.enumeration(transform, {{TargetTransform::log, "log"},
                                  {TargetTransform::log1p, "log1p"},
                                  {TargetTransform::standardize, "standardize"}});
}

/// A regressor, and the inverse transform of its predictions.
template <class Model>
Schema describe_transformed_target(Archive& archive, Model& regressor, TargetMapping& mapping) {
  Schema schema;
  archive.custom_field("regressor", [&] { schema = describe_regressor(archive, regressor); });
  archive.field("transform", mapping.transform);
  if (archive.is_loading()) mapping.targets = make_identity_affines(schema.outputs);
  if (mapping.transform != TargetTransform::standardize) return schema;

  for (const auto& [key, member] : {std::pair{"mean", &Affine::shift}, std::pair{"scale", &Affine::scale}}) {
    std::vector<double> values;
    for (const Affine& target : mapping.targets) values.push_back(target.*member);
    archive.field(key, values, schema.outputs);
    if (member == &Affine::scale) archive.require_positive(key, values);
    for (std::size_t k = 0; k < values.size(); ++k) mapping.targets[k].*member = values[k];
  }
  return schema;
}

/// One part of a column transformer. Returns its number of outputs.
template <class Step>
Index describe_part(Archive& archive, Step& step, Indices& inputs, Index features) {
  archive.indices_field("columns", inputs, features);
  if (inputs.empty()) return 0;  // Its transformer was never fitted.
  Index outputs = std::ssize(inputs);
  archive.custom_field("transformer", [&] {
    describe(archive, step);
    const Schema schema = get_schema(step);
    if (schema.predicts) archive.fail(" must be a transformer");
    if (schema.features.count == 0) return;
    require_inputs(archive, schema, std::ssize(inputs));
    outputs = schema.outputs;
  });
  return outputs;
}

/// The parts of a column transformer, of which the last is the remainder.
template <class Steps>
Schema describe_transformers(Archive& archive, Features& features, Steps& steps,
                             std::vector<PartColumns>& columns) {
  describe_features(archive, features);
  Index width = 0;
  archive.custom_field("transformers", [&] {
    archive.for_each_entry(steps, [&](auto& step, Index k) {
      PartColumns& part = archive.is_loading() ? columns.emplace_back() : columns.data()[k];
      archive.object(
          [&] { part.outputs = {width, describe_part(archive, step, part.inputs, features.count)}; });
      width = part.outputs.end();
    });
  });
  return {features, width, false};
}

}  // namespace regress::detail::files
