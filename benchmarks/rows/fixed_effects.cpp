#include <regress/inference/formula.hpp>

#include "harness/case.hpp"

namespace {

using regress::Clusters;
using regress::Cov;
using regress::Table;

/// Times `fit(formula, table)`, and returns the estimates and their standard errors.
bench::Mat fit_panel(bench::Case& problem, const bench::Vec& y, const auto& fit) {
  const bench::Mat X = problem.matrix("X");
  Table panel(regress::detail::make_default_names(X.cols()), X);
  std::string formula = "y ~ 1";
  for (const std::string& name : panel.names()) formula += " + " + name;
  formula += " | worker + firm";
  panel.set("y", y).set("worker", problem.vector("worker")).set("firm", problem.vector("firm"));
  const auto result = problem.time([&] { return fit(formula, panel); });
  return (bench::Vec(2 * X.cols()) << result.params(), result.bse()).finished();
}

bench::Mat absorb(bench::Case& problem) {
  return fit_panel(problem, problem.y, [](const std::string& formula, const Table& panel) {
    return regress::ols(formula, panel, {.cov_type = Cov::cluster, .clusters = Clusters(panel, {"worker"})});
  });
}

bench::Mat absorb_poisson(bench::Case& problem) {
  return fit_panel(problem, problem.vector("counts"), [](const std::string& formula, const Table& panel) {
    return regress::fit_glm(formula, panel,
                            {.family = regress::Family::poisson,
                             .cov_type = Cov::cluster,
                             .clusters = Clusters(panel, {"worker"})});
  });
}

}  // namespace

int main(int argc, char** argv) {
  return bench::run(argc, argv, {{"absorb", absorb}, {"absorb_poisson", absorb_poisson}});
}
