#pragma once

#include <concepts>
#include <span>
#include <utility>

#include "regress/core/number_list.hpp"
#include "regress/linear/detail/glm_model.hpp"
#include "regress/statistics/tile_weights.hpp"

namespace regress {

struct LogisticRegressionOptions {
  double C = 1;         ///< The reciprocal of the strength of the penalty. Infinity gives no penalty.
  double l1_ratio = 0;  ///< From 0, which is ridge, to 1, which is the lasso.
  double tol = 1e-10;
  bool fit_intercept = true;
  Index max_iter = 200;
  bool warm_start = false;
  bool allow_unconverged = false;
  NumberList penalty_factors = {};  ///< Multiplies the penalty of each coefficient; empty for ones.
};

namespace detail {

/// Throws unless every target is 0 or 1.
template <class Real = double>
void check_binary_targets(const Dataset& data) {
  parallel_tiles(data.Y, 2, [&](Range rows, Scratch& scratch) {
    const ConstTile tile = data.Y.tile(rows, scratch);
    const auto y = map_column<Real>(tile, 0);
    if (magnitude_bits((y * (1 - y)).abs().sum()) == 0) return;
    require_finite(data.context, "y", data.Y, rows.first, tile);
    Index i = 0;
    while (y[i] == 0 || y[i] == 1) ++i;
    fail(data.context, "y(", rows.first + i, ") is ", y[i],
         " but must be 0 or 1; GeneralizedLinearRegressor with Family::binomial fits proportions");
  });
}

}  // namespace detail

/// A classifier for the classes 0 and 1: the binomial family with the logit link. It minimizes
///
///     C (sum of the log loss)  +  l1_ratio |b|_1  +  (1 - l1_ratio) |b|^2 / 2.
///
/// `predict` returns the more probable class, and `score` the accuracy.
template <class Scalar = double>
class LogisticRegression : public detail::GlmModel<"LogisticRegression", Scalar, LogisticRegressionOptions> {
  friend typename LogisticRegression::RegressorBase;

 public:
  using State = detail::GlmState<Scalar>;

  LogisticRegression() = default;
  explicit LogisticRegression(LogisticRegressionOptions options)
      : LogisticRegression::GlmModel(std::move(options)) {}

  /// The log-odds of class 1. An `Offset` may follow X.
  template <class XData = detail::BracedRows>
  Vector<Scalar> decision_function(const XData& X, const std::same_as<Offset> auto&... offset) const {
    return compute_log_odds("decision_function", X, offset...).template cast<Scalar>();
  }

  /// The probabilities of class 0 and of class 1, as two columns. An `Offset` may follow X.
  template <class XData = detail::BracedRows>
  Matrix<Scalar> predict_proba(const XData& X, const std::same_as<Offset> auto&... offset) const {
    const Vec eta = compute_log_odds("predict_proba", X, offset...);
    auto probabilities = detail::make_uninitialized<Matrix<Scalar>>(eta.size(), 2);
    constexpr double cost_per_row = 20;
    detail::parallel_tiles(detail::TileSource(detail::view(eta)), cost_per_row,
                           [&](detail::Range rows, detail::Scratch&) {
                             for (Index i = rows.first; i < rows.end(); ++i) {
                               const detail::irls::Mean mean = detail::irls::LogitLink::invert(eta[i]).mean;
                               probabilities(i, 0) = static_cast<Scalar>(mean.complement);
                               probabilities(i, 1) = static_cast<Scalar>(mean.value);
                             }
                           });
    return probabilities;
  }

  // The remaining public members are internal.

  State train_with_offset(const detail::Dataset& data, std::span<const double> offset) const {
    const LogisticRegressionOptions& options = this->options();
    if (detail::is_nan(options.C) || options.C <= 0)
      detail::fail(data.context, "C is ", options.C, " but must be greater than 0");
    detail::check_binary_targets(data);
    return this->solve({data.context, options, Family::binomial, Link::logit}, data, offset, 1 / options.C,
                       options.l1_ratio);
  }

  static void convert_predictions(const State& /*fitted*/, detail::ErrorContext /*context*/,
                                  const detail::RowSource& X, double* eta) {
    for (Index i = 0; i < X.rows(); ++i) eta[i] = eta[i] > 0 ? 1 : 0;
  }

  static double compute_score(const State& /*fitted*/, const detail::Dataset& data, const double* eta) {
    detail::check_binary_targets(data);
    return detail::irls::average_rows(
        data.Y, data.weights, [&](Index i, double y) { return (eta[i] > 0) == (y == 1) ? 1.0 : 0.0; });
  }

  static void describe_options(auto& archive, auto& options) {
    archive.statistic_field("C", options.C);
    archive.field("l1_ratio", options.l1_ratio);
    LogisticRegression::describe_solver_options(archive, options);
  }

 private:
  /// A log-odds that overflows is returned as it is, for the caller to report.
  static double predict_row(const State& fitted, const auto& row) {
    const double eta = LogisticRegression::LinearPredictor::predict_row(fitted, row);
    if (!detail::is_finite(eta)) return eta;
    return eta > 0 ? 1 : 0;
  }

  Vec compute_log_odds(std::string_view method, const auto& X, const auto&... offset) const {
    const detail::ErrorContext context = this->get_context(method);
    return this->compute_eta(context, *detail::Input(context, X, this->state(method).features), offset...);
  }
};

}  // namespace regress
