#include "regress/numeric/tanh.hpp"

#include <cmath>
#include <limits>

#include "regress/core/finite.hpp"
#include "support/catch.hpp"
#include "support/random_data.hpp"

namespace tanh_test {

using regress::Vec;

TEST_CASE("apply_tanh is accurate to a few ulps at every magnitude") {
  test::Random random(1);
  const double magnitude = GENERATE(1e-200, 1e-5, 0.05, 1.0, 40.0, 1e300);
  const Vec x = Vec::NullaryExpr(5001, [&] { return magnitude * (2 * random.uniform() - 1); });
  Vec values = x;
  regress::detail::apply_tanh(values.data(), values.size());
  double max_relative_error = 0;
  for (regress::Index i = 0; i < x.size(); ++i)
    max_relative_error = std::max(max_relative_error, std::abs(values[i] / std::tanh(x[i]) - 1));
  CHECK(max_relative_error < 1e-15);
  CHECK(values.cwiseAbs().maxCoeff() <= 1);
}

#ifndef __FAST_MATH__
TEST_CASE("apply_tanh preserves NaN, and maps infinities to 1 and -1") {
  using Limits = std::numeric_limits<double>;
  Vec values = test::make_vector({0, Limits::infinity(), -Limits::infinity(), Limits::quiet_NaN()});
  regress::detail::apply_tanh(values.data(), values.size());
  CHECK(values.head(3) == test::make_vector({0, 1, -1}));
  CHECK(regress::detail::is_nan(values[3]));
}
#endif

}  // namespace tanh_test
