#include "regress/tree/detail/ranking.hpp"

#include <algorithm>
#include <cmath>
#include <vector>

#include "support/catch.hpp"
#include "support/random_data.hpp"

namespace ranking_test {

using namespace regress;
using detail::RankedRow;

/// Whether `list` is in order of value, with ranks that count the distinct values.
bool is_ranked(const std::vector<RankedRow>& list, const Vec& values) {
  const auto is_wrong = [&](RankedRow a, RankedRow b) {
    return values[a.row] > values[b.row] || b.rank != a.rank + (values[a.row] < values[b.row] ? 1 : 0);
  };
  std::vector<bool> seen(list.size());
  for (const RankedRow entry : list) seen.at(entry.row) = true;
  return list[0].rank == 0 && std::adjacent_find(list.begin(), list.end(), is_wrong) == list.end() &&
         std::find(seen.begin(), seen.end(), false) == seen.end();
}

TEST_CASE("rows are ranked by value, whatever the signs, sizes and ties") {
  test::Random random(1);
  const Index size = GENERATE(1, 2, 16, 17, 100, 3000);
  const Vec z = test::draw_gaussian(random, size);
  Vec close = (1.7e9 + 1e-4 * z.array()).matrix();
  close[0] = -1e308;  // Leaves the others equal in their leading bits.
  const Vec both_zeros = z.unaryExpr([](double value) { return std::round(value); });
  const Vec extreme =
      z.unaryExpr([](double value) { return value * std::pow(10.0, 300 * std::sin(99 * value)); });
  for (const Vec& values : {z, close, both_zeros, extreme, Vec(Vec::Ones(size))}) {
    std::vector<RankedRow> list;
    for (std::uint32_t row = 0; row < size; ++row) list.push_back({0, row});
    std::vector<RankedRow> buffer = list;
    detail::rank_rows(std::span(list), values.data(), buffer.data());
    CHECK(is_ranked(list, values));

    std::reverse(list.begin(), list.end());
    detail::sort_by_rank(std::span(list), 12, buffer.data());
    CHECK(is_ranked(list, values));
  }
}

}  // namespace ranking_test
