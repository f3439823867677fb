#include "regress/plot/detail/axis.hpp"

#include "support/catch.hpp"
#include "support/random_data.hpp"

namespace axis_test {

using namespace regress::detail::plot;

std::string labels(Extent extent, bool log) {
  std::string text;
  for (const Tick& tick : Axis(extent, log, 300, Direction::horizontal).ticks()) text += tick.label + ' ';
  return text;
}

TEST_CASE("Ticks are round numbers") {
  CHECK(labels({0.05, 0.45, false}, false) == "0.1 0.2 0.3 0.4 ");
  CHECK(labels({0.9, 3.1, true}, false) == "1 2 3 ");
  CHECK(labels({0, 3.5e12, false}, false) == "0 1×10¹² 2×10¹² 3×10¹² ");
  CHECK(labels({-2.1, 2.1, false}, true) == "0.01 0.1 1 10 100 ");
}

TEST_CASE("Tick labels never collide, on any range") {
  test::Random random(3);
  for (int trial = 0; trial < 2000; ++trial) {
    const bool log = trial % 2 == 1;
    const double low = log ? 40 * random.normal() : random.normal() * std::pow(10.0, 20 * random.normal());
    const double span = (log ? 30 : std::abs(low)) * std::pow(10.0, 0.5 - 16 * random.uniform());
    const Axis axis = Axis::around({low, low + span, false}, log, 560, Direction::horizontal);
    const std::vector<Tick> ticks = axis.ticks();
    CAPTURE(log, low, span);
    REQUIRE(ticks.size() >= 2);
    double taken = -1e3;
    for (const Tick& tick : ticks) {
      const double at = axis.pixel_of(tick);
      const double half = text_width(tick.label, tick_size) / 2;
      REQUIRE((at - half > taken && at > -10 && at < 570));
      taken = at + half;
    }
  }
}

TEST_CASE("Long text is wrapped or shortened to fit") {
  const std::string text = "several words and then_one_very_long_word_that_must_be_cut";
  std::string joined;
  for (const std::string_view line : wrap(text, 10, 100)) {
    CHECK(text_width(line, 10) <= 100);
    joined += line;
  }
  CHECK(joined.ends_with("then_one_very_long_word_that_must_be_cut"));
  const std::string shortened = elide(text, 10, 100);
  CHECK(text_width(shortened, 10) <= 100);
  CHECK((shortened.starts_with("sev") && shortened.ends_with("cut")));
}

}  // namespace axis_test
