#include <algorithm>
#include <regress/inference/rolling_ols.hpp>
#include <regress/linear/linear_regression.hpp>
#include <regress/linear/moments.hpp>

#include "harness/case.hpp"

namespace {

bench::Mat rolling(bench::Case& problem) {
  const regress::RollingResult result = problem.time([&] {
    return problem.X.visit(
        [&](const auto& X) { return regress::rolling_ols(X, problem.y, {.window = 250}); });
  });
  return result.params.bottomRows(result.params.rows() - 249);
}

bench::Mat stream(bench::Case& problem) {
  const auto in_batches = [&](const auto& X) {
    regress::Moments moments;
    if constexpr (requires { X.middleRows(0, 1); }) {
      for (Eigen::Index first = 0; first < X.rows(); first += 10'000) {
        const Eigen::Index size = std::min<Eigen::Index>(10'000, X.rows() - first);
        moments.add(X.middleRows(first, size), problem.y.segment(first, size));
      }
    } else {
      for (std::size_t i = 0; i < X.size(); ++i) moments.add(X[i], problem.y.data()[i]);
    }
    return regress::LinearRegression{}.fit(moments);
  };
  return problem.time([&] { return problem.X.visit(in_batches); }).coef();
}

bench::Mat one_batch(bench::Case& problem) {
  return problem.time([&] { return problem.fit(regress::LinearRegression{}); }).coef();
}

}  // namespace

int main(int argc, char** argv) {
  return bench::run(argc, argv, {{"rolling", rolling}, {"stream", stream}, {"one_batch", one_batch}});
}
