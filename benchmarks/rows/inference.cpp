#include <regress/inference/ols.hpp>

#include "harness/case.hpp"

namespace {

bench::Mat ols(bench::Case& problem) {
  const regress::OlsResult fit = problem.time(
      [&] { return problem.X.visit([&](const auto& X) { return regress::ols(X, problem.y); }); });
  return (bench::Vec(2 * fit.params().size()) << fit.params(), fit.bse()).finished();
}

}  // namespace

int main(int argc, char** argv) { return bench::run(argc, argv, {{"ols", ols}}); }
