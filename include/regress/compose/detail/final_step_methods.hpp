#pragma once

#include <string_view>
#include <utility>

#include "regress/compose/detail/composite_regressor.hpp"
#include "regress/data/offset.hpp"

namespace regress::detail {

/// A regressor whose `score` is not R2.
template <class Model>
concept HasOwnScore = Model::has_own_score;

template <class Model>
concept TakesOffset =
    requires(const Model& model, const Mat& X, const Offset& offset) { model.predict(X, offset); };

/// The methods of a `Pipeline` that ends in the regressor `Last`: those of any regressor, and those that only
/// some have, such as `predict_proba`.
template <class First, class Last, class State>
class FinalStepMethods
    : public CompositeRegressor<"Pipeline", First, typename PredictionOf<Last>::type, NoOptions, State> {
  using Base = typename FinalStepMethods::CompositeRegressor;

 public:
  static constexpr bool has_own_score = HasOwnScore<Last>;

  using Base::predict;

  template <class XData = BracedRows, class YData = BracedRows, class WData = Weights, class Self>
  Self fit(this Self&& self, const XData& X, const YData& y, const WData& sample_weight,
           const Offset& offset) {
    static_assert(TakesOffset<Last>, "regress: only a generalized linear model takes an Offset");
    const ErrorContext context = Base::get_context("fit");
    const StepInput<First, XData> features(context, "X", X);
    const DatasetInput input(context, features.schema(), y, sample_weight);
    const Dataset data = *input;
    self.fit_all_steps({context, true, data.weights}, *features, data.X, [&](Last& last, const auto& output) {
      last.fit(output, data.Y, data.weights, offset);
    });
    return std::forward<Self>(self);
  }

  /// The last argument is the sample weights or an `Offset`.
  template <class XData = BracedRows, class YData = BracedRows, class WData = Weights, class Self>
  Self fit(this Self&& self, const XData& X, const YData& y, const WData& sample_weight = {}) {
    if constexpr (std::same_as<WData, Offset>) {
      self.fit(X, y, Weights{}, sample_weight);
    } else {
      self.Base::fit(X, y, sample_weight);
    }
    return std::forward<Self>(self);
  }

  template <class XData = BracedRows>
    requires TakesOffset<Last>
  auto predict(this const auto& self, const XData& X, const Offset& offset) {
    return call_final_step(self, "predict", X, [&](const auto& last, const auto& output) {
      return last.predict(output, offset);
    });
  }

  template <class XData = BracedRows, std::same_as<Offset>... OptionalOffset>
    requires requires(const Last& last, const XData& X) { last.predict_proba(X); }
  auto predict_proba(this const auto& self, const XData& X, const OptionalOffset&... offset) {
    return call_final_step(self, "predict_proba", X, [&](const auto& last, const auto& output) {
      return last.predict_proba(output, offset...);
    });
  }

  template <class XData = BracedRows, std::same_as<Offset>... OptionalOffset>
    requires requires(const Last& last, const XData& X) { last.decision_function(X); }
  auto decision_function(this const auto& self, const XData& X, const OptionalOffset&... offset) {
    return call_final_step(self, "decision_function", X, [&](const auto& last, const auto& output) {
      return last.decision_function(output, offset...);
    });
  }

  /// The score of the last step: R2, unless that defines another.
  template <class XData = BracedRows, class YData = BracedRows, class WData = Weights,
            std::same_as<Offset>... OptionalOffset>
  typename Base::Scalar score(this const auto& self, const XData& X, const YData& y,
                              const WData& sample_weight = {}, const OptionalOffset&... offset) {
    if constexpr (has_own_score) {
      return call_final_step(self, "score", X, [&](const auto& last, const auto& output) {
        return last.score(output, y, sample_weight, offset...);
      });
    } else {
      return self.Base::score(X, y, sample_weight, offset...);
    }
  }

 private:
  template <class XData, class Call>
  static auto call_final_step(const auto& pipeline, std::string_view method, const XData& X,
                              const Call& call) {
    const ErrorContext context = Base::get_context(method);
    return pipeline.visit_output(
        {context}, *StepInput<First, XData>(context, X, pipeline.state(method).features),
        [&](const auto& output) { return call(pipeline.final_step(), adapt_input<Last>(context, output)); });
  }
};

}  // namespace regress::detail
