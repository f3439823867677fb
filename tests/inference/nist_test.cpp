#include "support/nist.hpp"

#include "regress/inference/ols.hpp"
#include "support/catch.hpp"

namespace nist_test {

TEST_CASE("ols matches NIST's certified errors, residual deviations and R2", "[data]") {
  const std::string name = GENERATE("Norris", "Pontius", "NoInt1", "NoInt2", "Filip", "Longley", "Wampler1",
                                    "Wampler2", "Wampler3", "Wampler4", "Wampler5");
  CAPTURE(name);
  const double digits = name == "Filip" ? 7 : 10;  // Rounding Filip's powers of x changes the eighth.
  const test::NistProblem problem = test::read_nist(name);
  const regress::OlsResult fit =
      regress::ols(problem.design(), problem.y, {.fit_intercept = problem.has_intercept});
  for (regress::Index j = 0; j < fit.params().size(); ++j) {
    CHECK(test::count_correct_digits(fit.params()[j], problem.estimates.data()[j]) >= digits);
    CHECK(test::count_correct_digits(fit.bse()[j], problem.deviations.data()[j]) >= digits);
  }
  CHECK(test::count_correct_digits(fit.sigma(), problem.residual_deviation) >= digits);
  CHECK(test::count_correct_digits(fit.rsquared(), problem.r_squared) >= digits);
}

}  // namespace nist_test
