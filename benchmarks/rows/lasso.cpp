#include <regress/linear/lasso.hpp>
#include <regress/linear/lasso_cv.hpp>
#include <regress/linear/lasso_path.hpp>

#include "harness/case.hpp"

namespace {

using bench::Case;
using bench::Mat;

Mat lasso(Case& problem) {
  const regress::Lasso blank({.alpha = problem.vector("alphas").minCoeff()});
  const auto model = problem.time([&] { return problem.fit(blank); });
  return bench::linear_answer(model.coef(), model.intercept());
}

Mat path(Case& problem) {
  const regress::PathOptions options{.alphas = problem.vector("alphas")};
  const regress::Path models = problem.time([&] {
    return problem.X.visit([&](const auto& X) { return regress::lasso_path(X, problem.y, options); });
  });
  Mat answer(models.coefs.cols() + 1, models.coefs.rows());
  answer << models.coefs.transpose(), models.intercepts.transpose();
  return answer;
}

Mat search(Case& problem) {
  const regress::LassoCV blank(
      {.alphas = problem.vector("alphas"), .cv = static_cast<int>(problem.number("folds"))});
  return problem.time([&] { return problem.fit(blank); }).mse_path().rowwise().mean();
}

}  // namespace

int main(int argc, char** argv) {
  return bench::run(argc, argv, {{"lasso", lasso}, {"path", path}, {"search", search}});
}
