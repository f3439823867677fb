#pragma once

#include <concepts>

#include "regress/core/types.hpp"

// The requirements on a class in pipelines, in `MultiOutputRegressor` and in cross-validation.
// It needs no base class, and the result of `fit` is ignored.
namespace regress {

/// Fits one target. `predict` returns an Eigen vector or a `std::vector`, with a value per row of `X`.
/// To be fitted with weights, it also needs `fit(X, y, sample_weight)`.
template <class T, class Data = Mat>
concept Regressor = std::copy_constructible<T> && requires(T& model, const Data& X, const Vec& y) {
  model.fit(X, y);
  static_cast<const T&>(model).predict(X);
};

/// Maps features to other features. `transform` returns a matrix with a row per row of `X`.
/// If it has `fit(X, sample_weight)`, it receives the weights; if it has `get_feature_names_out(names)`, it
/// names its columns.
template <class T, class Data = Mat>
concept Transformer = std::copy_constructible<T> && requires(T& step, const Data& X) {
  step.fit(X);
  static_cast<const T&>(step).transform(X);
};

/// A transformer whose output rows each depend only on the corresponding input row, so that a pipeline can
/// run it on tiles. `transform_rows` fills `out`, which has the rows of `in` and `n_features_out()` columns.
/// It is called from many threads at once.
template <class T>
concept RowwiseTransformer = requires(const T& step, const ConstTile& in, Tile out) {
  { step.n_features_out() } -> std::convertible_to<Index>;
  step.transform_rows(in, out);
} && Transformer<T>;

namespace detail {

/// The library's own estimators, which read a `RowSource` in place; a user's class receives a matrix.
template <class T>
concept ReadsRowSources = T::reads_row_sources;

/// Steps that receive a `Table` unconverted, with its text columns.
template <class T>
concept ReadsTables = T::reads_tables;

template <class T>
concept Predicts = requires(const T& model, const Mat& X) { model.predict(X); };

template <class T>
concept OnlyPredicts = Predicts<T> && !requires(const T& step, const Mat& X) { step.transform(X); };

// These are not checked against `Regressor` or `Transformer`, which would instantiate unused overloads.
template <class T>
concept LibraryEstimator = ReadsRowSources<T> || ReadsTables<T>;

template <class T>
concept UsableRegressor = (LibraryEstimator<T> && Predicts<T>) || (!LibraryEstimator<T> && Regressor<T>);

/// Reports a type that is not a regressor with one `static_assert`, ahead of nested instantiation errors.
template <class T>
constexpr bool check_regressor() {
  static_assert(UsableRegressor<T>,
                "regress: a regressor must be copyable, with fit(X, y) and predict(X) const");
  return true;
}

/// The same for a transformer.
template <class T>
constexpr bool check_transformer() {
  if constexpr (OnlyPredicts<T>) {
    static_assert(!Predicts<T>, "regress: a regressor can only be the last step of a pipeline");
  } else if constexpr (!LibraryEstimator<T>) {
    static_assert(Transformer<T>,
                  "regress: a step must be copyable, with fit(X) and transform(X) const; the last step of a "
                  "pipeline may instead have fit(X, y) and predict(X) const");
  }
  return true;
}

}  // namespace detail
}  // namespace regress
