#include "regress/statistics/order_statistics.hpp"

#include "support/catch.hpp"
#include "support/random_data.hpp"

namespace order_statistics_test {

using namespace regress;

TEST_CASE("quantile and weighted_median match sorting, with and without ties") {
  test::Random random(GENERATE(1U, 2U));
  const Vec draws =
      (GENERATE(0.0, 1.0, 1e6) * test::draw_gaussian(random, GENERATE(1, 33, 1001)).array()).round();
  std::vector<double> repeated;
  std::vector<detail::WeightedValue> weighted;
  for (const double value : draws) {
    const std::size_t weight = 1 + weighted.size() % 3;
    weighted.push_back({value, static_cast<double>(weight)});
    repeated.insert(repeated.end(), weight, value);
  }
  std::vector<double> sorted = repeated;
  std::ranges::sort(sorted);
  const std::size_t last = sorted.size() - 1;
  const double median = (sorted[last / 2] + sorted[(last + 1) / 2]) / 2;
  CHECK(detail::weighted_median(weighted) == median);
  CHECK(detail::quantile(repeated, 0.5) == median);
  CHECK(detail::quantile(repeated, 0) == sorted.front());
  CHECK(detail::quantile(repeated, 1) == sorted.back());
}

}  // namespace order_statistics_test
