#pragma once

#include <type_traits>
#include <utility>
#include <vector>

#include "regress/estimator/linear_predict.hpp"
#include "regress/estimator/regressor_base.hpp"
#include "regress/estimator/rounded.hpp"
#include "regress/solvers/solution.hpp"

namespace regress::detail {

/// The fitted state that every linear model has.
template <class Scalar>
struct LinearState {
  Features features = {};
  Rounded<Scalar> coef = {};
  double intercept = 0;
};

/// `Moments`, as a concept, so that only programs that use the class compile it.
template <class T>
concept SufficientStatistics =
    requires(const T& moments) { moments.make_equivalent_rows(ErrorContext{}, true); };

/// A model that fits all columns of Y in one call. This implies nothing about how it predicts: see
/// `PredictsLinearly`.
template <class Model>
concept FitsEachTarget = requires(const Model& model, const Dataset& data) { model.train_each(data); };

/// A regressor with coefficients and an intercept. `State` is, or derives from, `LinearState<Scalar>`.
///
/// The derived class has either `train`, or this public member, which fits every column of Y:
///
///     std::vector<State> train_each(const Dataset&) const;
///
/// A model with a link function also declares `predict_rows` and `predict_row`, and calls those of this
/// class.
template <EstimatorName Name, class Scalar, class Options, class State = LinearState<Scalar>>
class LinearPredictor : public RegressorBase<Name, Scalar, Options, State> {
  using Base = RegressorBase<Name, Scalar, Options, State>;
  friend Base;

 public:
  using Base::fit;

  /// Fits the rows that a `Moments` has accumulated.
  template <SufficientStatistics Summary, class Self>
  Self fit(this Self&& self, const Summary& moments) {
    using Model = std::remove_cvref_t<Self>;
    // Cross-validation and link functions need the individual rows.
    static_assert(
        FitsEachTarget<Model> && PredictsLinearly<Model> && !requires { self.options().cv; },
        "regress: only LinearRegression, Ridge, Lasso and ElasticNet can be fitted from Moments");
    const ErrorContext context = Base::get_context("fit");
    Options without_intercept = self.options();
    const auto rows =
        moments.make_equivalent_rows(context, std::exchange(without_intercept.fit_intercept, false));
    Model solver = self;
    solver.set_options(without_intercept);
    State fitted = std::move(train_targets(solver, rows.data(context)).front());
    fitted.features = rows.feature_count();
    fitted.intercept = rows.recover_intercept(fitted.coef.exact());
    self.set_state(std::move(fitted));
    return std::forward<Self>(self);
  }

  template <class Self>
  MemberResult<Self, Vector<Scalar>> coef(this Self&& self) {
    return self.state("coef").coef.rounded();
  }

  Scalar intercept() const { return static_cast<Scalar>(this->state("intercept").intercept); }

  // The remaining public members are internal.

  /// A fitted copy of this estimator for each column of Y.
  template <FitsEachTarget Self>
  std::vector<Self> fit_each(this const Self& self, const Dataset& data) {
    std::vector<Self> models;
    for (State& fitted : train_targets(self, data)) {
      fitted.features = get_features(data.X);
      models.emplace_back(self.options()).set_state(std::move(fitted));
    }
    return models;
  }

  /// The type of `&Model::predict_rows` if `Model` inherits that function.
  using LinearPredictRows = void (LinearPredictor::*)(const State&, ErrorContext, const RowSource&,
                                                      double*) const;

  void predict_rows(const State& fitted, ErrorContext context, const RowSource& X, double* out) const {
    predict_linear(context, X, view(fitted.coef.exact()), &fitted.intercept,
                   Tile(out, X.rows(), 1, Eigen::OuterStride<>(X.rows())));
  }

 protected:
  LinearPredictor() = default;
  explicit LinearPredictor(Options options) : Base(std::move(options)) {}

  static void describe_coefficients(auto& archive, auto& state) {
    archive.rounded_field("coef", state.coef, state.features.count);
    archive.field("intercept", state.intercept);
  }

  static double predict_row(const State& fitted, const auto& row) {
    const double* const coef = fitted.coef.exact().data();
    double sum = fitted.intercept;
    Index j = 0;
    for (; j + 4 <= row.size(); j += 4) {  // Unrolled to shorten the dependency chain of the additions.
      sum += (coef[j] * row[j] + coef[j + 1] * row[j + 1]) +
             (coef[j + 2] * row[j + 2] + coef[j + 3] * row[j + 3]);
    }
    for (; j < row.size(); ++j) sum += coef[j] * row[j];
    return sum;
  }

 private:
  State train(this const auto& self, const Dataset& data) {
    return std::move(train_targets(self, data).front());
  }

  static std::vector<State> train_targets(const auto& model, const Dataset& data) {
    std::vector<State> states = model.train_each(data);
    for (const State& fitted : states) {
      check_finite_coefs(data.context, fitted.coef.exact().data(), data.X.cols());
      check_finite_coefs(data.context, &fitted.intercept, 1);
    }
    return states;
  }
};

}  // namespace regress::detail
