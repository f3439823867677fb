#pragma once

#include <initializer_list>
#include <string_view>
#include <type_traits>
#include <utility>
#include <vector>

#include "regress/estimator/regressor_base.hpp"
#include "regress/tree/boosting_options.hpp"
#include "regress/tree/detail/boosting/predict.hpp"
#include "regress/tree/detail/boosting/trainer.hpp"

namespace regress {

/// A sum of regression trees, each fitted to the gradient and hessian of the loss of those before it.
///
/// It minimizes the weighted loss, plus `l2_regularization` / 2 times the squared leaf values of each tree.
/// It stops after `max_iter` trees, or when the loss of the validation rows has not decreased for
/// `n_iter_no_change` trees. Columns are reduced to at most 255 bins, so a tree costs O(columns x (rows x
/// depth + leaves x bins)). X may contain NaN, and a `Table` may contain text. Friedman, "Greedy Function
/// Approximation: A Gradient Boosting Machine" (2001); Ke et al., "LightGBM" (2017).
template <class ScalarType = double>
class HistGradientBoostingRegressor
    : public detail::Estimator<"HistGradientBoostingRegressor", HistGradientBoostingRegressorOptions,
                               detail::boosting::Ensemble<>> {
  static_assert(std::is_floating_point_v<ScalarType>,
                "regress: an estimator's Scalar must be float or double");
  using Base = Estimator;

 public:
  using Scalar = ScalarType;
  static constexpr bool reads_tables = true;

  HistGradientBoostingRegressor() = default;
  explicit HistGradientBoostingRegressor(HistGradientBoostingRegressorOptions options)
      : Base(std::move(options)) {}

  /// Returns a reference to an lvalue, and a temporary by value.
  template <class XData = detail::BracedRows, class YData = std::vector<double>,
            class WData = detail::Weights, class Self>
  Self fit(this Self&& self, const XData& X, const YData& y, const WData& sample_weight = {}) {
    const detail::ErrorContext context = Base::get_context("fit");
    if constexpr (std::is_same_v<XData, Table>) {
      const detail::ZeroSource schema(X.rows(), X.cols(), X.names());
      self.train(*detail::DatasetInput(context, schema, y, sample_weight), &X);
    } else {
      self.train(*detail::DatasetInput(context, X, y, sample_weight), nullptr);
    }
    return std::forward<Self>(self);
  }

  template <class XData = detail::BracedRows>
  Vector<Scalar> predict(const XData& X) const {
    if constexpr (std::is_same_v<Scalar, double>) {
      return predict_as_double("predict", X);
    } else {
      return predict_as_double("predict", X).template cast<Scalar>();
    }
  }

  /// The coefficient of determination, R2, of the predictions for `X`.
  template <class XData = detail::BracedRows, class YData = std::vector<double>,
            class WData = detail::Weights>
  Scalar score(const XData& X, const YData& y, const WData& sample_weight = {}) const {
    const detail::ErrorContext context = Base::get_context("score");
    const Vec prediction = predict_as_double("score", X);
    const detail::ZeroSource schema(prediction.size(), this->n_features_in());
    const detail::DatasetInput input(context, schema, y, sample_weight);
    return static_cast<Scalar>(detail::compute_r2(
        context, (*input).Y, detail::TileSource(detail::view(prediction)), (*input).weights));
  }

  /// The prediction for one sample of numbers or `Cell`s. It allocates nothing and takes no lock.
  template <detail::AnyRow Row>
  Scalar predict_one(const Row& row) const {
    const detail::ErrorContext context = Base::get_context("predict_one");
    const auto& model = this->state("predict_one");
    detail::require_row_length(context, std::ssize(row), model.features.count);
    const auto& values = detail::evaluate_row(row);
    return static_cast<Scalar>(detail::boosting::predict_row(
        context, model, [&](Index j) { return detail::get_row_cell(values, j); }));
  }

  Scalar predict_one(std::initializer_list<double> row) const { return predict_one<decltype(row)>(row); }
  Scalar predict_one(std::initializer_list<detail::BracedCell> row) const {
    return predict_one<decltype(row)>(row);
  }

  /// The number of trees.
  Index n_iter() const { return std::ssize(this->state("n_iter").trees); }

  /// Each column's fraction of the decrease in training loss.
  Vector<Scalar> feature_importances() const {
    return this->state("feature_importances").importances.template cast<Scalar>();
  }

  /// The negated mean loss of the training rows, before the first tree and after each.
  Vector<Scalar> train_score() const {
    return this->state("train_score").train_score.template cast<Scalar>();
  }

  /// The same for the validation rows, or empty if there were none.
  Vector<Scalar> validation_score() const {
    return this->state("validation_score").validation_score.template cast<Scalar>();
  }

  /// For each column, whether it is categorical.
  std::vector<bool> is_categorical() const {
    const auto& model = this->state("is_categorical");
    std::vector<bool> flags;
    for (Index j = 0; j < model.features.count; ++j)
      flags.push_back(detail::boosting::count_feature_categories(model.encodings, j) > 0);
    return flags;
  }

  // The fields of its model file.

  static void describe_options(auto& archive, auto& options) {
    detail::boosting::describe_options(archive, options);
  }

  static void describe_state(auto& archive, auto& state) {
    detail::boosting::describe_ensemble(archive, state);
  }

 private:
  void train(const detail::Dataset& data, const Table* table) {
    this->set_state(detail::boosting::fit_ensemble(this->options(), data, table));
  }

  template <class XData>
  Vec predict_as_double(std::string_view method, const XData& X) const {
    const detail::ErrorContext context = Base::get_context(method);
    const auto& model = this->state(method);
    const detail::boosting::EncodedInput<> input(context, X, model.features, model.encodings);
    return detail::boosting::predict_rows(context, model, *input);
  }
};

}  // namespace regress
