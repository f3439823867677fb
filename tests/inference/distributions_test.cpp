#include "regress/inference/detail/distributions.hpp"

#include <array>
#include <vector>

#include "support/catch.hpp"

// The expected values are mpmath's, at 60 digits.
namespace distributions_test {

using namespace regress::detail;
using test::WithinRel;

TEST_CASE("F tails are accurate for any degrees of freedom") {
  const std::vector<std::array<double, 4>> cases{{1e-08, 1, 3, 0.99992648948077378},
                                                 {0.5, 1, 1, 0.60817344796939273},
                                                 {4, 1, 10, 0.073388034770740366},
                                                 {1000000.0, 1, 2, 9.999985000025e-7},
                                                 {900, 1, 1587, 5.1389569041312853e-157},
                                                 {0.01, 1, 1000000.0, 0.92034434549204316},
                                                 {4, 1, 1000000000.0, 0.045500264166313247},
                                                 {81, 11, 1587, 6.0208638303973945e-145},
                                                 {0.3, 5, 2.5, 0.88316368001508445},
                                                 {1.1, 2000, 1000000.0, 0.0010710705449908012},
                                                 {1000, 1, 10000000.0, 1.8413834561994502e-219}};
  for (const auto& [f, numerator, denominator, tail] : cases) {
    CHECK_THAT(compute_f_tail(f, numerator, denominator), WithinRel(tail, 1e-11));
  }
  CHECK(compute_t_tails(0, 5) == 1);
  CHECK(compute_t_tails(1e200, 5) == 0);
}

TEST_CASE("Chi-squared tails are accurate") {
  CHECK_THAT(compute_chi_squared_tail(1000, 2), WithinRel(std::exp(-500.0), 1e-11));
  CHECK_THAT(compute_chi_squared_tail(3, 11), WithinRel(0.99072588636573529, 1e-11));
  CHECK_THAT(compute_chi_squared_tail(2100, 2000), WithinRel(0.058671111377318077, 1e-11));
}

TEST_CASE("Quantiles invert their distributions") {
  CHECK_THAT(compute_t_critical_value(0.05, 1), WithinRel(std::tan(0.475 * std::numbers::pi), 1e-12));
  CHECK_THAT(compute_t_critical_value(0.05, 1e18), WithinRel(compute_normal_quantile(0.975), 1e-12));
  CHECK_THAT(compute_normal_quantile(0.975), WithinRel(1.9599639845400539, 1e-14));
  CHECK_THAT(compute_normal_quantile(1e-9), WithinRel(-5.9978070150076869, 1e-14));
}

}  // namespace distributions_test
