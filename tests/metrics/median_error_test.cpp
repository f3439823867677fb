#include <algorithm>

#include "regress/metrics/order_errors.hpp"
#include "support/catch.hpp"
#include "support/random_data.hpp"

namespace median_error_test {

using namespace regress;

TEST_CASE("median_absolute_error is exact on many rows, also where a sample misleads") {
  constexpr Index row_count = 512 * 40;
  const int pattern = GENERATE(0, 1, 2, 3);
  CAPTURE(pattern);
  test::Random random(3);
  Vec errors = test::draw_gaussian(random, row_count).cwiseAbs();
  for (Index i = 0; i < row_count; ++i) {
    if (pattern == 1) errors[i] = std::round(errors[i]);
    if (pattern == 2 && i % 40 < 8) errors[i] += 100;
    if (pattern == 3 && i % 40 >= 20) errors[i] += 100;
  }
  Vec sorted = errors;
  std::sort(sorted.begin(), sorted.end());
  const double expected = std::midpoint(sorted[row_count / 2 - 1], sorted[row_count / 2]);
  CHECK(median_absolute_error(errors, Vec::Zero(row_count)) == expected);
  CHECK(median_absolute_error(errors, Vec::Zero(row_count), Vec::Constant(row_count, 0.1)) == expected);
}

}  // namespace median_error_test
