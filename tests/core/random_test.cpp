#include "regress/core/random.hpp"

#include "support/catch.hpp"

using namespace regress;

TEST_CASE("Random matches numpy's RandomState") {
  CHECK(detail::Random(0).permutation(10) == Indices{2, 8, 4, 9, 1, 6, 7, 3, 0, 5});
  CHECK(detail::Random(0).uniform() == 0.5488135039273248);
}
