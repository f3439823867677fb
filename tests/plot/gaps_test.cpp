#include <limits>

#include "plot/svg.hpp"
#include "regress/inference/rolling_ols.hpp"
#include "regress/plot/plot.hpp"
#include "support/catch.hpp"
#include "support/random_data.hpp"

namespace gaps_test {

using namespace regress;
using namespace test;

constexpr double missing = std::numeric_limits<double>::quiet_NaN();

/// A data area of 110 pixels, in which data that spans 10 units has 10 pixels per unit and a margin of 5.
Plot make_plot() { return Plot({.width = 110, .height = 110}); }

TEST_CASE("A line has a gap at NaN") {
  const std::string svg = make_plot().line({0, 1, 2, 3, 10}, {0, 1, missing, 3, 10}).svg();
  CHECK_THAT(svg, contains("d=\"M5 105L15 95M35 75L105 5\""));
  CHECK(make_plot().line({3, 2, 10, 0, 1}, {3, missing, 10, 0, 1}).svg() == svg);
  CHECK(make_plot().line({0, 1, missing, 3, 10}, {0, 1, 99, 3, 10}).svg() == svg);
  CHECK(make_plot().lines({0, 1, 2, 3, 10}, make_vector({0, 1, missing, 3, 10})).svg() == svg);
  CHECK(Plot().line({3, missing, 1}, {1, 2, 3}).svg() == Plot().line({1, 3}, {3, 1}).svg());
}

TEST_CASE("A point between two gaps is a dot, and a line of only NaN draws nothing") {
  CHECK(elements(Plot().line({1, 2, 3, 4, 5}, {missing, 2, missing, 4, 5}).svg(), "circle").size() == 1);
  const Vec empty = Vec::Constant(2, missing);
  const Plot plot({.log_y = GENERATE(false, true)});
  CHECK(Plot(plot).line({1, 2}, empty).band({1, 2}, empty, {1, 2}).svg() == plot.svg());
}

TEST_CASE("A band has a gap where either edge is NaN") {
  const std::string svg = make_plot().band({0, 1, 2, 3, 10}, {0, 0, missing, 1, 1}, {9, 9, 99, 10, 10}).svg();
  CHECK_THAT(svg, contains("d=\"M5 15L15 15L15 105L5 105M35 5L105 5L105 95L35 95\""));
  CHECK(make_plot().band({10, 0, 1, 2, 3}, {1, 0, 0, -99, 1}, {10, 9, 9, missing, 10}).svg() == svg);
}

TEST_CASE("A line and a band draw the output of rolling_ols") {
  const auto [x, y] = make_linear_problem(1, 30, 1);
  const RollingResult rolling = rolling_ols(x, y, {.window = 11});
  const auto draw_last_rows = [&](Index count) {
    const Vec time = Vec::LinSpaced(30, 0, 29).tail(count);
    const Vec slope = rolling.params.col(1).tail(count);
    const Vec error = rolling.bse.col(1).tail(count);
    return Plot().line(time, slope).band(time, slope - error, slope + error).svg();
  };
  CHECK(draw_last_rows(30) == draw_last_rows(20));
}

TEST_CASE("Many gaps keep the file small") {
  const Index count = GENERATE(22'000, 300'000);
  const Vec x = Vec::LinSpaced(count, 0, 1);
  Vec y = x;
  for (Index i = 0; i < count; i += 2) y[i] = missing;
  const std::string svg = Plot({.width = 10'000}).line(x, y).band(x, -y, y).svg();
  CHECK(svg.size() < 2'000'000);
  CHECK(coordinates_are_sane(svg));
}

TEST_CASE("A line rejects an infinity") {
  CHECK_ERROR(Plot().line({1, 2}, {missing, std::numeric_limits<double>::infinity()}), InvalidArgument,
              "y(1) is infinite");
}

}  // namespace gaps_test
