#pragma once

#include <concepts>
#include <initializer_list>
#include <string_view>

#include "regress/data/owned_vector.hpp"

namespace regress {

/// Marks a vector as sample weights, where a bare vector could be mistaken for y:
/// `scaler.fit(X, SampleWeight(w))`. Every `sample_weight` parameter accepts it. It owns a copy of the
/// values, which the function that receives them validates.
class SampleWeight : public detail::OwnedVector {
 public:
  /// Accepts every input form of a vector.
  template <class Data>
  explicit SampleWeight(const Data& weights) : OwnedVector({"SampleWeight"}, "sample_weight", weights) {}

  explicit SampleWeight(std::initializer_list<detail::BracedNumber> weights) : OwnedVector(weights) {}
};

namespace detail {

template <class T>
concept WeightData = DenseData<T> || std::same_as<T, SampleWeight>;

template <class Real = double>
Vec read_vector(ErrorContext context, std::string_view name, const SampleWeight& weights) {
  return read_vector(context, name, weights.values());
}

}  // namespace detail
}  // namespace regress
