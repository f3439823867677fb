#pragma once

#include <concepts>
#include <initializer_list>
#include <type_traits>
#include <utility>
#include <vector>

#include "regress/core/allocation.hpp"
#include "regress/data/dataset.hpp"
#include "regress/data/single_row.hpp"
#include "regress/estimator/estimator.hpp"
#include "regress/statistics/r2.hpp"

namespace regress::detail {

/// A model that predicts X coef + intercept, because it inherits `predict_rows` from `LinearPredictor`. A
/// model with a link function declares its own `predict_rows`, and so does not satisfy this.
template <class Model>
concept PredictsLinearly = std::same_as<decltype(&Model::predict_rows), typename Model::LinearPredictRows>;

/// `fit`, `predict`, `score` and `predict_one` for every input form. The derived class befriends this one,
/// and has these members, which may be static:
///
///     State train(const Dataset&) const;   // validates the options, and that the data is finite
///     void predict_rows(const State&, ErrorContext, const RowSource& X, double* out) const;   // validates X
///     double predict_row(const State&, const auto& row) const;   // `row` is a `RowView`; must not allocate
///
/// A class with a member `validates_rows` checks the values of `row` itself.
template <EstimatorName Name, class ScalarType, class Options, class State>
class RegressorBase : public Estimator<Name, Options, State> {
  static_assert(std::is_floating_point_v<ScalarType>,
                "regress: an estimator's Scalar must be float or double");

 public:
  using Scalar = ScalarType;

  /// Returns a reference to an lvalue, and a temporary by value.
  template <class XData = BracedRows, class YData = std::vector<double>, class WData = Weights, class Self>
  Self fit(this Self&& self, const XData& X, const YData& y, const WData& sample_weight = {}) {
    self.fit_dataset(*DatasetInput(RegressorBase::get_context("fit"), X, y, sample_weight));
    return std::forward<Self>(self);
  }

  /// `fit` for validated data with one target. Cross-validation passes a fold's moments this way.
  void fit_dataset(this auto& self, Dataset data) {
    data.context = RegressorBase::get_context("fit");
    State fitted = self.train(data);
    fitted.features = get_features(data.X);
    self.set_state(std::move(fitted));
  }

  template <class XData = BracedRows, class Self>
  Vector<Scalar> predict(this const Self& self, const XData& X) {
    if constexpr (std::is_same_v<Scalar, double>) {
      return predict_as_double(self, "predict", X);
    } else {
      return predict_as_double(self, "predict", X).template cast<Scalar>();
    }
  }

  /// The coefficient of determination, R2, of the predictions for `X`.
  template <class XData = BracedRows, class YData = std::vector<double>, class WData = Weights, class Self>
  Scalar score(this const Self& self, const XData& X, const YData& y, const WData& sample_weight = {}) {
    const ErrorContext context = RegressorBase::get_context("score");
    const Input features(context, X, self.state("score").features);
    const DatasetInput input(context, *features, y, sample_weight);
    const Vec prediction = predict_as_double(self, "score", *features);
    return static_cast<Scalar>(
        compute_r2(context, (*input).Y, TileSource(view(prediction)), (*input).weights));
  }

  /// The prediction for one sample. It allocates nothing and takes no lock.
  template <NumericRow Row, class Self>
  Scalar predict_one(this const Self& self, const Row& row) {
    const State& fitted = self.state("predict_one");
    const ErrorContext context = RegressorBase::get_context("predict_one");
    const RowView values(context, row, fitted.features.count);
    // A linear prediction propagates NaN and infinity, so checking the result is enough.
    if constexpr (!PredictsLinearly<Self> && !requires { Self::validates_rows; })
      values.require_finite(context);
    const double prediction = self.predict_row(fitted, values);
    if (!is_finite(prediction)) {
      values.require_finite(context);
      fail(context, "the prediction overflows; scale the data down");
    }
    return static_cast<Scalar>(prediction);
  }

  Scalar predict_one(this const auto& self, std::initializer_list<double> row) {
    return self.template predict_one<std::initializer_list<double>>(row);
  }

 protected:
  RegressorBase() = default;
  explicit RegressorBase(Options options) : RegressorBase::Estimator(std::move(options)) {}

 private:
  template <class Self, class XData>
  static Vec predict_as_double(const Self& self, std::string_view method, const XData& X) {
    const ErrorContext context = RegressorBase::get_context(method);
    const State& fitted = self.state(method);
    const Input input(context, X, fitted.features);
    Vec prediction = make_uninitialized<Vec>(input->rows(), 1);
    self.predict_rows(fitted, context, *input, prediction.data());
    return prediction;
  }
};

#ifdef REGRESS_COMPILED
extern template double compute_r2(ErrorContext, const RowSource&, const RowSource&, Weights);
#endif

}  // namespace regress::detail
