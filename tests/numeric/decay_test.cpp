#include "regress/numeric/exponential.hpp"

#include <cmath>

#include "support/catch.hpp"
#include "support/random_data.hpp"

namespace decay_test {

using regress::Vec;

TEST_CASE("decay matches std::exp up to the rounding of its exponent") {
  test::Random random(1);
  const double rate = GENERATE(1e-9, 1.0, 40.0, 599.0);
  const Vec x = Vec::NullaryExpr(5001, [&] { return random.uniform(); });
  Vec values = x;
  regress::detail::decay(values.data(), values.size(), rate);
  double max_relative_error = 0;
  for (regress::Index i = 0; i < x.size(); ++i) {
    max_relative_error =
        std::max(max_relative_error, std::abs(values[i] / std::exp(-rate * x[i]) - 1) / (1 + rate * x[i]));
  }
  CHECK(max_relative_error < 1e-15);
}

TEST_CASE("decay clamps its exponent") {
  Vec values = test::make_vector({0, -1e-12, 1e300});
  regress::detail::decay(values.data(), values.size(), 1);
  CHECK(values.head(2) == Vec::Ones(2));
  CHECK_THAT(values[2], test::WithinRel(std::exp(-600.0), 1e-12));
}

}  // namespace decay_test
