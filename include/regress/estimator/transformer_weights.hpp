#pragma once

#include <initializer_list>

#include "regress/data/dataset.hpp"

namespace regress::detail {

/// The second parameter of a transformer's `fit`. scikit-learn's users pass y there, so a bare vector does
/// not compile. It must not outlive the argument.
class TransformerWeights {
 public:
  TransformerWeights() = default;
  TransformerWeights(const SampleWeight& sample_weight) : unvalidated_(&sample_weight) {}
  TransformerWeights(Weights validated) : validated_(validated) {}

  template <class Data>
  TransformerWeights(const Data& /*bare_vector*/) {
    static_assert(false,
                  "regress: a transformer takes no y; call fit(X), or fit(X, SampleWeight(w)) for weights");
  }

  template <class Element = double>
  TransformerWeights(std::initializer_list<double> bare_list)
      : TransformerWeights(static_cast<const Element*>(bare_list.begin())) {}

  /// The validated weights for the rows of `X`.
  template <class Real = double>
  WeightsInput validate(ErrorContext context, const RowSource& X) const {
    if (unvalidated_ != nullptr) return WeightsInput(context, *unvalidated_, X);
    return WeightsInput(context, validated_, X);
  }

 private:
  const SampleWeight* unvalidated_ = nullptr;
  Weights validated_;
};

}  // namespace regress::detail
