#include <regress/linear/huber_regressor.hpp>
#include <regress/linear/quantile_regressor.hpp>

#include "harness/case.hpp"

namespace {

using bench::Case;
using bench::Mat;

Mat fit_huber(Case& problem) {
  const auto model = problem.time([&] { return problem.fit(regress::HuberRegressor{}); });
  Mat answer(model.n_features_in() + 2, 1);
  answer << model.coef(), model.intercept(), model.scale();
  return answer;
}

Mat fit_median(Case& problem) {
  const auto model = problem.time([&] { return problem.fit(regress::QuantileRegressor({.alpha = 0})); });
  return bench::linear_answer(model.coef(), model.intercept());
}

}  // namespace

int main(int argc, char** argv) {
  return bench::run(argc, argv, {{"huber", fit_huber}, {"median", fit_median}});
}
