#include "support/nist.hpp"

#include "regress/linear/linear_regression.hpp"
#include "regress/linear/polyfit.hpp"
#include "support/catch.hpp"
#include "support/widths.hpp"

namespace nist_test {

using namespace test;

double count_min_correct_digits(const regress::Vec& parameters, const NistProblem& problem) {
  double digits = 15;
  for (regress::Index k = 0; k < parameters.size(); ++k) {
    digits = std::min(digits, count_correct_digits(parameters[k], problem.estimates.data()[k]));
  }
  return digits;
}

TEST_CASE("LinearRegression reaches NIST's certified values", "[data]") {
  const std::string name = GENERATE("Norris", "Pontius", "NoInt1", "NoInt2", "Filip", "Longley", "Wampler1",
                                    "Wampler2", "Wampler3", "Wampler4", "Wampler5");
  CAPTURE(name);
  const NistProblem problem = read_nist(name);
  for_each_width([&] {
    const auto model =
        regress::LinearRegression({.fit_intercept = problem.has_intercept}).fit(problem.design(), problem.y);
    regress::Vec parameters = regress::Vec::Constant(std::ssize(problem.estimates), model.intercept());
    parameters.tail(problem.feature_count()) = model.coef();
    CHECK(model.rank() == problem.feature_count());
    CHECK(count_min_correct_digits(parameters, problem) >=
          (name == "Filip" ? 7.5 : 13));  // Filip's powers are rounded.
  });
}

TEST_CASE("polyfit reaches NIST's certified values", "[data]") {
  const std::string name =
      GENERATE("Norris", "Pontius", "Filip", "Wampler1", "Wampler2", "Wampler3", "Wampler4", "Wampler5");
  CAPTURE(name);
  const NistProblem problem = read_nist(name);
  for_each_width([&] {
    const regress::Polynomial fit = regress::polyfit(problem.X, problem.y, problem.feature_count());
    CHECK(count_min_correct_digits(fit.coefficients().reverse(), problem) >= 13);
  });
}

}  // namespace nist_test
