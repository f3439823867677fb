#include <regress/linear/polyfit.hpp>

#include "harness/case.hpp"

namespace {

bench::Mat polyfit(bench::Case& problem) {
  const bench::Vec x = problem.vector("x");
  const int degree = static_cast<int>(problem.number("degree"));
  return problem.time([&] { return regress::polyfit(x, problem.y, degree); }).coefficients();
}

}  // namespace

int main(int argc, char** argv) { return bench::run(argc, argv, {{"polyfit", polyfit}}); }
