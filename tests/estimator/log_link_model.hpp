#pragma once

#include <cmath>
#include <vector>

#include "regress/estimator/linear_predictor.hpp"
#include "regress/linear/ridge.hpp"

namespace test_models {

using namespace regress;

/// A linear predictor with a link function: it fits `Ridge` to log y, and predicts exp(X coef + intercept).
class LogLinkModel : public detail::LinearPredictor<"LogLinkModel", double, RidgeOptions> {
  friend RegressorBase;

 public:
  LogLinkModel() = default;
  explicit LogLinkModel(RidgeOptions options) : LinearPredictor(std::move(options)) {}

  std::vector<State> train_each(const detail::Dataset& data) const {
    const Mat log_Y = detail::materialize(data.context, "Y", data.Y).array().log();
    const detail::TileSource targets(detail::view(log_Y));
    return Ridge(options()).train_each({data.context, data.X, targets, data.weights});
  }

  static void describe_options(auto& archive, auto& options) { Ridge<>::describe_options(archive, options); }
  static void describe_state(auto& archive, auto& state) { describe_coefficients(archive, state); }

 private:
  void predict_rows(const State& fitted, detail::ErrorContext context, const detail::RowSource& X,
                    double* out) const {
    LinearPredictor::predict_rows(fitted, context, X, out);
    for (Index i = 0; i < X.rows(); ++i) out[i] = std::exp(out[i]);
  }

  static double predict_row(const State& fitted, const auto& row) {
    return std::exp(LinearPredictor::predict_row(fitted, row));
  }
};

}  // namespace test_models
