#include <regress/compose/column_transformer.hpp>
#include <regress/compose/pipeline.hpp>
#include <regress/linear/glm_path.hpp>
#include <regress/linear/logistic_regression.hpp>
#include <regress/linear/poisson_regressor.hpp>
#include <regress/preprocessing/one_hot_encoder.hpp>

#include "harness/case.hpp"

namespace {

using bench::Case;
using bench::Mat;

Mat fit_model(Case& problem, const auto& prototype) {
  const auto model = problem.time([&] { return problem.fit(prototype); });
  return bench::linear_answer(model.coef(), model.intercept());
}

Mat fit_logistic(Case& problem) { return fit_model(problem, regress::LogisticRegression{}); }
Mat fit_poisson(Case& problem) { return fit_model(problem, regress::PoissonRegressor({.alpha = 0})); }

/// Like the peer, it is given a table.
Mat fit_factors(Case& problem) {
  const Mat X = problem.matrix("X");
  regress::Table table;
  for (bench::Index j = 0; j < X.cols(); ++j) table.set("x" + std::to_string(j), bench::Vec(X.col(j)));
  const auto prototype = regress::make_pipeline(
      regress::make_column_transformer({.remainder = regress::Remainder::passthrough},
                                       regress::on({"x0", "x1", "x2"}, regress::OneHotEncoder{})),
      regress::PoissonRegressor({.alpha = 1e-6}));
  const auto model = problem.time([&] { return auto(prototype).fit(table, problem.y); }).final_step();
  return bench::linear_answer(model.coef(), model.intercept());
}

Mat compute_path(Case& problem) {
  const regress::GlmPathOptions options{.family = regress::Family::binomial,
                                        .alphas = problem.vector("alphas")};
  const regress::Path path = problem.time([&] {
    return problem.X.visit([&](const auto& X) { return regress::compute_glm_path(X, problem.y, options); });
  });
  Mat models(path.coefs.cols() + 1, path.alphas.size());
  models << path.coefs.transpose(), path.intercepts.transpose();
  return models;
}

}  // namespace

int main(int argc, char** argv) {
  return bench::run(argc, argv,
                    {{"logistic", fit_logistic},
                     {"poisson", fit_poisson},
                     {"factors", fit_factors},
                     {"path", compute_path}});
}
