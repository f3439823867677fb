#pragma once

// The fields that all models have: a type, a scalar, options and a fitted state. An estimator lists its own
// in two public members. `describe_state` runs after the options and `state.features` have been read.
//
//     static void describe_options(auto& archive, auto& options);
//     static void describe_state(auto& archive, auto& state);

#include <limits>
#include <type_traits>
#include <utility>
#include <variant>

#include "regress/compose/detail/estimator_registry.hpp"
#include "regress/core/concepts.hpp"
#include "regress/data/input.hpp"
#include "regress/serialize/detail/values.hpp"

namespace regress::detail::files {

inline void describe_type(Archive& archive, std::string_view name) {
  std::string found(name);
  archive.field("type", found);
  archive.require(found == name, "type", " is ", format_quoted(found), " but the type that was asked for is ",
                  name);
}

/// Returns whether the model's results are `float`.
inline bool describe_scalar(Archive& archive, bool is_float) {
  bool found = is_float;
  archive.custom_field("scalar", [&] { archive.enumeration(found, {{false, "double"}, {true, "float"}}); });
  archive.require(found == is_float || archive.rules().any_scalar, "scalar", " is ",
                  found ? "float" : "double", " but the type that was asked for has ",
                  is_float ? "float" : "double");
  return found;
}

template <class Model>
void describe_type_and_scalar(Archive& archive) {
  describe_type(archive, Model::name);
  describe_scalar(archive, std::is_same_v<typename Model::Scalar, float>);
}

inline void describe_features(Archive& archive, Features& features, Index min_count = 1) {
  archive.integer_field("n_features_in", features.count, min_count, std::numeric_limits<std::int32_t>::max());
  archive.reserve_values("n_features_in", static_cast<double>(features.count));
  archive.field("feature_names_in", features.names);
  if (!features.names.empty())
    archive.require_size("feature_names_in", std::ssize(features.names), features.count);
}

/// As always, the values of options are checked by the next `fit`.
inline void describe_options_object(Archive& archive, Action fields) {
  archive.custom_field("options", [&] {
    archive.run_with_rule(&Archive::Rules::options, true,
                          [&] { archive.allow_non_finite([&] { archive.object(fields); }); });
  });
}

template <class Model>
void describe_model_options(Archive& archive, Model& model) {
  auto options = model.options();
  describe_options_object(archive, [&] { Model::describe_options(archive, options); });
  model.set_options(std::move(options));
}

inline void describe_fitted_object(Archive& archive, Action fields) {
  archive.custom_field("fitted", [&] { archive.object(fields); });
}

/// `fields(state)` describes the state. A model that is an option of another has none.
template <class Model, class Fields>
void describe_model_state(Archive& archive, Model& model, const Fields& fields) {
  if (archive.rules().options) return;
  using State = std::remove_cvref_t<decltype(model.state())>;
  State state = archive.is_loading() ? State{} : model.state("save");
  describe_fitted_object(archive, [&] { fields(state); });
  if (archive.is_loading()) model.set_state(std::move(state));
}

/// All fields except the type and the scalar.
template <class Model>
void describe_estimator(Archive& archive, Model& model) {
  describe_model_options(archive, model);
  describe_model_state(archive, model, [&](auto& state) {
    describe_features(archive, state.features);
    model.describe_state(archive, state);
  });
}

template <template <class> class... Estimators>
std::variant<Estimators<double>*...> make_estimator_pointer(EstimatorList<Estimators...>);

/// A pointer to any registered estimator of `double`.
using EstimatorPointer = decltype(make_estimator_pointer(RegisteredEstimators{}));

/// `describe_estimator` for all of them, as one function that regress::compiled can instantiate.
template <class Pointer>
void describe_registered_estimator(Archive& archive, Pointer pointer) {
  std::visit([&](auto* model) { describe_estimator(archive, *model); }, pointer);
}

#ifdef REGRESS_COMPILED
extern template void describe_registered_estimator(Archive&, EstimatorPointer);

template <class Model>
  requires std::is_constructible_v<EstimatorPointer, std::in_place_type_t<Model*>, Model*>
void describe_fields(Archive& archive, Model& model) {
  describe_type_and_scalar<Model>(archive);
  describe_registered_estimator(archive, EstimatorPointer(std::in_place_type<Model*>, &model));
}
#endif

template <class Model>
void describe_fields(Archive& archive, Model& model) {
  static_assert(ReadsRowSources<Model>, "regress: only the library's own estimators can be saved and loaded");
  describe_type_and_scalar<Model>(archive);
  describe_estimator(archive, model);
}

}  // namespace regress::detail::files
