#pragma once

#include <type_traits>
#include <utility>

#include "regress/core/concepts.hpp"
#include "regress/data/dataset.hpp"
#include "regress/data/feature_names.hpp"
#include "regress/estimator/estimator.hpp"
#include "regress/estimator/transform_tiles.hpp"
#include "regress/estimator/transformer_weights.hpp"

namespace regress::detail {

/// `fit`, `transform`, `fit_transform` and `get_feature_names_out` for every numeric input form. The derived
/// class is a `RowwiseTransformer`, befriends this one, and has two more members:
///
///     State train(ErrorContext, const RowSource& X, Weights) const;   // validates the options and X
///     Names get_output_names(const Names& names_in) const;
///
/// It may also report the rounding error of an output column, which by default is that of a `double`:
///
///     Rounding get_output_rounding(const RowSource& X, Index col) const;
///
/// A transformer that is not row-wise or not numeric declares its own `fit_input` and `transform`.
template <EstimatorName Name, class ScalarType, class Options, class State>
class TransformerBase : public Estimator<Name, Options, State> {
  static_assert(std::is_floating_point_v<ScalarType>,
                "regress: a transformer's Scalar must be float or double");

 public:
  using Scalar = ScalarType;

  /// Returns a reference to an lvalue, and a temporary by value.
  template <class XData = BracedRows, class Self>
  Self fit(this Self&& self, const XData& X, const TransformerWeights& sample_weight = {}) {
    self.fit_input(TransformerBase::get_context("fit"), X, sample_weight);
    return std::forward<Self>(self);
  }

  template <class XData = BracedRows, class Self>
  Matrix<Scalar> transform(this const Self& self, const XData& X) {
    const ErrorContext context = TransformerBase::get_context("transform");
    const Input input(context, X, self.state("transform").features);
    return transform_tiles<Scalar>(context, *input, self.n_features_out(),
                                   [&self](const ConstTile& in, Tile out) { self.transform_rows(in, out); });
  }

  template <class XData = BracedRows, class Self>
  Matrix<Scalar> fit_transform(this Self&& self, const XData& X,
                               const TransformerWeights& sample_weight = {}) {
    if constexpr (ReadsTables<std::remove_cvref_t<Self>> && NamedColumns<XData>) {
      return fit_then_transform(self, X, sample_weight);
    } else {  // An expression is evaluated once.
      return fit_then_transform(self, *Input(TransformerBase::get_context("fit_transform"), "X", X),
                                sample_weight);
    }
  }

  /// The names of the output columns. The inputs are named as in `fit`, or else "x0", "x1" and so on.
  Names get_feature_names_out(this const auto& self, const Names& input_features = {}) {
    const ErrorContext context = TransformerBase::get_context("get_feature_names_out");
    return self.get_output_names(
        resolve_input_names(context, self.state(context.method).features, input_features));
  }

 protected:
  TransformerBase() = default;
  explicit TransformerBase(Options options) : TransformerBase::Estimator(std::move(options)) {}

  /// Fits a copy, so that `transformer` is unchanged if `transform` throws.
  template <class Self, class XData>
  static auto fit_then_transform(Self& transformer, const XData& X, const TransformerWeights& sample_weight) {
    Self fitted = transformer;
    auto output = fitted.fit(X, sample_weight).transform(X);
    transformer = std::move(fitted);
    return output;
  }

 private:
  template <class XData>
  void fit_input(this auto& self, ErrorContext context, const XData& X,
                 const TransformerWeights& sample_weight) {
    const Input input(context, "X", X);
    State fitted = self.train(context, *input, *sample_weight.validate(context, *input));
    fitted.features = get_features(*input);
    self.set_state(std::move(fitted));
  }
};

}  // namespace regress::detail
