#include <regress/tree/hist_gradient_boosting_regressor.hpp>

#include "harness/case.hpp"

namespace {

using bench::Case;
using bench::Mat;

auto fit_model(Case& problem) {
  return problem.fit(regress::HistGradientBoostingRegressor({.early_stopping = false}));
}

Mat fit(Case& problem) {
  return problem.time([&] { return fit_model(problem); }).predict(problem.matrix("X_test"));
}

Mat predict(Case& problem) {
  const auto model = fit_model(problem);
  const auto queries = problem.input("X_test");
  return problem.time([&] { return queries.visit([&](const auto& X) { return model.predict(X); }); });
}

Mat predict_one(Case& problem) {
  const auto model = fit_model(problem);
  const Mat samples = problem.matrix("X_test").transpose();
  return problem.time([&] {
    Mat predictions(samples.cols(), 1);
    for (regress::Index i = 0; i < samples.cols(); ++i) predictions(i) = model.predict_one(samples.col(i));
    return predictions;
  });
}

}  // namespace

int main(int argc, char** argv) {
  return bench::run(argc, argv, {{"fit", fit}, {"predict", predict}, {"predict_one", predict_one}});
}
