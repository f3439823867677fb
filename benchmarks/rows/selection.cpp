#include <cmath>
#include <regress/linear/ridge.hpp>
#include <regress/linear/ridge_cv.hpp>
#include <regress/model_selection/cross_val.hpp>

#include "harness/case.hpp"

namespace {

using bench::Case;
using bench::Mat;
using bench::Vec;

Mat ridge_cv(Case& problem) {
  const Vec alphas = Vec::LinSpaced(50, -3, 4).unaryExpr([](double power) { return std::pow(10, power); });
  const auto model = problem.time([&] { return problem.fit(regress::RidgeCV({.alphas = alphas})); });
  return bench::linear_answer(bench::linear_answer(model.coef(), model.intercept()), model.best_score());
}

Mat default_ridge_cv(Case& problem) {
  return Mat::Constant(1, 1, problem.time([&] { return problem.fit(regress::RidgeCV{}); }).best_score());
}

Mat cross_val(Case& problem) {
  const regress::KFold folds({.n_splits = 10, .shuffle = true});
  return problem.time([&] {
    return problem.X.visit(
        [&](const auto& X) { return cross_val_score(regress::Ridge{}, X, problem.y, folds); });
  });
}

}  // namespace

int main(int argc, char** argv) {
  return bench::run(
      argc, argv, {{"ridge_cv", ridge_cv}, {"default_ridge_cv", default_ridge_cv}, {"cross_val", cross_val}});
}
