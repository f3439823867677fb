#pragma once

#include <type_traits>
#include <utility>

#include "regress/core/concepts.hpp"
#include "regress/data/dataset.hpp"
#include "regress/estimator/transform_tiles.hpp"

// Calls on any estimator. The library's classes read the data in place; a user's class receives Eigen types.
// `X` is a `RowSource` or a `Table`.
namespace regress::detail {

/// The type of an estimator's results.
template <class Model>
struct ScalarOf {
  using type = double;
};

template <ReadsRowSources Model>
struct ScalarOf<Model> {
  using type = typename Model::Scalar;
};

/// The return type of `call_predict`.
template <class Model>
struct PredictionOf {
  using type = Vec;
};

template <ReadsRowSources Model>
struct PredictionOf<Model> {
  using type = decltype(std::declval<const Model&>().predict(std::declval<const RowSource&>()));
};

/// Whether `Model` takes a vector y or a matrix Y.
template <class Model>
inline constexpr Targets target_kind =
    PredictionOf<Model>::type::ColsAtCompileTime == 1 ? Targets::one : Targets::many;

/// `X` in a form that `Model` accepts.
template <class Model, class Data>
decltype(auto) adapt_input(ErrorContext context, const Data& X) {
  if constexpr (ReadsRowSources<Model> || (ReadsTables<Model> && NamedColumns<Data>)) {
    return (X);
  } else {
    return copy_tiles(context, *Input(context, "X", X));
  }
}

template <class Real = double>
Vector<Real> copy_weights(Weights weights, Index rows) {
  return Eigen::Map<const Vector<Real>>(weights.data, rows);
}

template <class Step, class Data>
void fit_transformer(ErrorContext context, Step& step, const Data& X, [[maybe_unused]] Weights weights) {
  const auto& argument = adapt_input<Step>(context, X);
  if constexpr (ReadsRowSources<Step>) {
    step.fit(argument, weights);
  } else {
    if constexpr (requires(const Vec& sample_weight) { step.fit(argument, sample_weight); }) {
      if (weights) return static_cast<void>(step.fit(argument, copy_weights(weights, X.rows())));
    }
    step.fit(argument);
  }
}

template <class Model, class Data>
void fit_regressor(ErrorContext context, Model& model, const Data& X, const RowSource& y, Weights weights) {
  const auto& argument = adapt_input<Model>(context, X);
  if constexpr (ReadsRowSources<Model>) {
    model.fit(argument, y, weights);
  } else {
    const Vec target = read_vector(context, "y", y);
    if (!weights) {
      model.fit(argument, target);
    } else if constexpr (requires { model.fit(argument, target, target); }) {
      model.fit(argument, target, copy_weights(weights, X.rows()));
    } else {
      fail(context, "sample_weight is given, but the regressor has no fit(X, y, sample_weight)");
    }
  }
}

/// The prediction of a library model unchanged, or that of a user's model as a validated `Vec`.
template <class Model, class Data>
auto call_predict(ErrorContext context, const Model& model, const Data& X) {
  if constexpr (ReadsRowSources<Model>) {
    return model.predict(X);
  } else {
    const auto& argument = adapt_input<Model>(context, X);
    Vec prediction = read_vector(context, "prediction", model.predict(argument));
    if (prediction.size() != X.rows()) {
      fail(context, "the regressor predicted ", prediction.size(), " values for ", X.rows(), " rows");
    }
    return prediction;
  }
}

}  // namespace regress::detail
