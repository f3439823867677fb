#include <regress/neural/mlp_regressor.hpp>
#include <regress/svm/svr.hpp>

#include "harness/case.hpp"

namespace {

using bench::Case;
using bench::Mat;

template <class Model>
Mat fit_and_predict(Case& problem, const Model& blank) {
  return problem.time([&] { return problem.fit(blank); }).predict(problem.matrix("X_test"));
}

Mat svr(Case& problem) { return fit_and_predict(problem, regress::SVR{}); }
Mat mlp(Case& problem) { return fit_and_predict(problem, regress::MLPRegressor({.max_iter = 20})); }

}  // namespace

int main(int argc, char** argv) { return bench::run(argc, argv, {{"svr", svr}, {"mlp", mlp}}); }
