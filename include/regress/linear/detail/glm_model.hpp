#pragma once

#include <concepts>
#include <span>
#include <utility>
#include <vector>

#include "regress/data/offset.hpp"
#include "regress/linear/detail/elastic_net_settings.hpp"
#include "regress/linear/detail/glm_predict.hpp"
#include "regress/linear/detail/glm_settings.hpp"
#include "regress/solvers/irls/solve_glm.hpp"

namespace regress::detail {

/// The base class of the generalized linear models: a `LinearPredictor` with a link, an offset and a score of
/// its own. The derived class has this public member:
///
///     State train_with_offset(const Dataset&, std::span<const double> offset) const;
///
/// It may replace `convert_predictions` and `compute_score`.
template <EstimatorName Name, class Scalar, class Options, class State = GlmState<Scalar>>
class GlmModel : public LinearPredictor<Name, Scalar, Options, State> {
  using Base = LinearPredictor<Name, Scalar, Options, State>;
  friend RegressorBase<Name, Scalar, Options, State>;

 public:
  static constexpr bool has_own_score = true;

  using Base::fit;
  using Base::predict;

  /// `offset` is added to the linear predictor of each row.
  template <class XData = BracedRows, class YData = std::vector<double>, class WData = Weights, class Self>
  Self fit(this Self&& self, const XData& X, const YData& y, const WData& sample_weight,
           const Offset& offset) {
    const DatasetInput input(Base::get_context("fit"), X, y, sample_weight);
    const Dataset data = *input;
    State fitted = self.train_with_offset(data, validate_offset(data.context, offset, data.X));
    fitted.features = get_features(data.X);
    self.set_state(std::move(fitted));
    return std::forward<Self>(self);
  }

  template <class XData = BracedRows, class YData = std::vector<double>, std::same_as<Offset> OffsetType,
            class Self>
  Self fit(this Self&& self, const XData& X, const YData& y, const OffsetType& offset) {
    return std::forward<Self>(self).fit(X, y, Weights{}, offset);
  }

  template <class XData = BracedRows>
  Vector<Scalar> predict(this const auto& self, const XData& X, const Offset& offset) {
    const ErrorContext context = Base::get_context("predict");
    const Input input(context, X, self.state("predict").features);
    Vec values = self.compute_eta(context, *input, offset);
    self.convert_predictions(self.state(), context, *input, values.data());
    return values.template cast<Scalar>();
  }

  /// D2, the fraction of the deviance that the predictions explain. For a classifier, the accuracy.
  template <class XData = BracedRows, class YData = std::vector<double>, class WData = Weights,
            std::same_as<Offset>... OptionalOffset>
    requires(!std::same_as<WData, Offset>)
  Scalar score(this const auto& self, const XData& X, const YData& y, const WData& sample_weight = {},
               const OptionalOffset&... offset) {
    const ErrorContext context = Base::get_context("score");
    const Input features(context, X, self.state("score").features);
    const DatasetInput input(context, *features, y, sample_weight);
    const Vec eta = self.compute_eta(context, *features, offset...);
    return static_cast<Scalar>(self.compute_score(self.state(), *input, eta.data()));
  }

  template <class XData = BracedRows, class YData = std::vector<double>>
  Scalar score(this const auto& self, const XData& X, const YData& y, const Offset& offset) {
    return self.score(X, y, Weights{}, offset);
  }

  /// The number of Newton steps on all rows.
  Index n_iter() const { return this->state("n_iter").n_iter; }

  /// False only with `allow_unconverged`.
  bool converged() const { return this->state("converged").converged; }

  // The remaining public members are internal.

  void predict_rows(this const auto& self, const State& fitted, ErrorContext context, const RowSource& X,
                    double* out) {
    predict_eta(context, fitted, X, {}, out);
    self.convert_predictions(fitted, context, X, out);
  }

  static void convert_predictions(const State& fitted, ErrorContext context, const RowSource& X,
                                  double* eta) {
    apply_inverse_link(context, fitted.link, X, eta);
  }

  static double compute_score(const State& fitted, const Dataset& data, const double* eta) {
    return compute_d2(data, fitted.distribution, fitted.link, eta);
  }

  /// The linear predictors of the rows of X.
  Vec compute_eta(ErrorContext context, const RowSource& X,
                  const std::same_as<Offset> auto&... offset) const {
    Vec eta = make_uninitialized<Vec>(X.rows(), 1);
    predict_eta(context, this->state(), X, std::span<const double>(validate_offset(context, offset, X)...),
                eta.data());
    return eta;
  }

  static void describe_state(auto& archive, auto& state) {
    GlmModel::describe_coefficients(archive, state);
    irls::Distribution& distribution = state.distribution;
    archive.field("family", distribution.family);
    archive.field("link", state.link.link);
    archive.field("power", distribution.power);
    archive.field("inverse_theta", distribution.inverse_theta);
    archive.integer_field("n_iter", state.n_iter);
    archive.field("converged", state.converged);
    archive.run_validation([&] {
      const ErrorContext context{Base::name};
      const double theta_inverse = distribution.inverse_theta;
      require_non_negative(context, "inverse_theta", theta_inverse);
      distribution = irls::make_distribution(context, distribution.family, distribution.power);
      if (distribution.family == Family::negative_binomial) distribution.inverse_theta = theta_inverse;
      state.link = irls::make_link_function(context, distribution.family, state.link.link);
    });
  }

 protected:
  using Base::Base;

  static double predict_row(const State& fitted, const auto& row) {
    return fitted.link.compute_mean(Base::predict_row(fitted, row));
  }

  static void describe_solver_options(auto& archive, auto& options) {
    archive.field("fit_intercept", options.fit_intercept);
    archive.field("max_iter", options.max_iter);
    archive.field("tol", options.tol);
    archive.field("allow_unconverged", options.allow_unconverged);
    archive.field("penalty_factors", options.penalty_factors);
    if constexpr (requires { options.warm_start; }) archive.field("warm_start", options.warm_start);
  }

  /// The `strength` of `GlmSettings::make_problem` for an objective that is a weighted mean.
  static double convert_alpha(const Dataset& data, double alpha) {
    require_non_negative(data.context, "alpha", alpha);
    return alpha * sum_weights(data);
  }

  /// The other arguments are those of `GlmSettings::make_problem`.
  GlmState<Scalar> solve(const GlmSettings& settings, const Dataset& data, std::span<const double> offset,
                         double strength, double l1_ratio) const {
    GlmSolverOptions options = settings.solver_options;
    if constexpr (requires { this->options().warm_start; }) {
      if (this->options().warm_start && this->is_fitted() && this->n_features_in() == data.X.cols()) {
        options.initial_coef = {this->state().coef.exact().data(), static_cast<std::size_t>(data.X.cols())};
        options.initial_intercept = this->state().intercept;
      }
    }
    GlmSolution fit = solve_glm(settings.make_problem(data, offset, strength, l1_ratio), options);
    return {{{}, Rounded<Scalar>(std::move(fit.coef)), fit.intercept},
            fit.distribution,
            settings.link,
            fit.iterations,
            fit.converged};
  }

 private:
  State train(this const auto& self, const Dataset& data) { return self.train_with_offset(data, {}); }
};

}  // namespace regress::detail
