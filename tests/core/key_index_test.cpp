#include "regress/core/key_index.hpp"

#include <map>

#include "support/catch.hpp"
#include "support/random_data.hpp"

namespace key_index_test {

using namespace regress;

TEST_CASE("WeightedCounter matches std::map") {
  test::Random random(1);
  const Vec values = (GENERATE(1.0, 1000.0) * test::draw_gaussian(random, 5000).array()).round();
  detail::WeightedCounter<double> counter;
  std::map<double, double> expected;
  for (const double value : values) {
    counter.add(value, 2);
    expected[value] += 2;
  }
  auto entries = counter.entries();
  std::ranges::sort(entries);
  CHECK(entries == std::vector<std::pair<double, double>>(expected.begin(), expected.end()));
}

TEST_CASE("KeyIndex keeps the indices of strings across rehashing") {
  detail::KeyIndex<std::string> index;
  CHECK_FALSE(index.find(""));
  for (std::size_t k = 0; k < 2000; ++k) REQUIRE(index.add(std::to_string(k % 1000)) == k % 1000);
  CHECK(index.find("17") == 17U);
  CHECK_FALSE(index.find("1000"));
}

}  // namespace key_index_test
