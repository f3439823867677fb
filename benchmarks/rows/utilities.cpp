#include <algorithm>
#include <regress/metrics/metrics.hpp>
#include <regress/model_selection/train_test_split.hpp>
#include <regress/preprocessing/one_hot_encoder.hpp>
#include <regress/preprocessing/polynomial_features.hpp>
#include <regress/preprocessing/simple_imputer.hpp>
#include <regress/table/corrcoef.hpp>

#include "harness/case.hpp"

namespace {

using bench::Case;
using bench::Mat;

/// The answer is the first rows of the output, as in utilities.py.
template <class Transformer>
Mat time_transformer(Case& problem, Transformer transformer) {
  const Mat output = problem.time(
      [&] { return problem.X.visit([&](const auto& X) { return transformer.fit_transform(X); }); });
  return output.topRows(std::min<bench::Index>(output.rows(), 1000));
}

Mat polynomial_features(Case& problem) { return time_transformer(problem, regress::PolynomialFeatures{}); }
Mat mean_imputer(Case& problem) { return time_transformer(problem, regress::SimpleImputer{}); }
Mat encoder(Case& problem) { return time_transformer(problem, regress::OneHotEncoder{}); }

Mat median_imputer(Case& problem) {
  return time_transformer(problem, regress::SimpleImputer({.strategy = regress::ImputeStrategy::median}));
}

template <class Values>
double sum_values(const Values& values) {
  if constexpr (requires { values.sum(); }) {
    return values.template cast<double>().sum();
  } else {
    double sum = 0;
    for (const auto& row : values) sum = std::ranges::fold_left(row, sum, std::plus{});
    return sum;
  }
}

Mat split(Case& problem) {
  return problem.X.visit([&](const auto& X) -> Mat {
    const auto [X_train, X_test, y_train, y_test] =
        problem.time([&] { return regress::train_test_split(X, problem.y, {.test_size = 0.2}); });
    return Mat::Constant(1, 1, sum_values(X_train) + sum_values(X_test) + y_train.sum() + y_test.sum());
  });
}

Mat corrcoef(Case& problem) {
  return problem.time([&] { return problem.X.visit([](const auto& X) { return regress::corrcoef(X); }); });
}

template <const auto& metric>
Mat time_metric(Case& problem) {
  const bench::Vec prediction = problem.vector("X");
  return Mat::Constant(1, 1, problem.time([&] {
    return problem.weights.size() > 0 ? metric(problem.y, prediction, problem.weights)
                                      : metric(problem.y, prediction);
  }));
}

}  // namespace

int main(int argc, char** argv) {
  return bench::run(argc, argv,
                    {{"polynomial_features", polynomial_features},
                     {"mean_imputer", mean_imputer},
                     {"median_imputer", median_imputer},
                     {"encoder", encoder},
                     {"split", split},
                     {"corrcoef", corrcoef},
                     {"mean_squared_error", time_metric<regress::mean_squared_error>},
                     {"median_absolute_error", time_metric<regress::median_absolute_error>},
                     {"mean_poisson_deviance", time_metric<regress::mean_poisson_deviance>},
                     {"mean_pinball_loss", time_metric<regress::mean_pinball_loss>},
                     {"log_loss", time_metric<regress::log_loss>},
                     {"roc_auc_score", time_metric<regress::roc_auc_score>}});
}
