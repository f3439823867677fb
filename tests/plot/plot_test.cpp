#include "regress/plot/plot.hpp"

#include <filesystem>
#include <fstream>
#include <iterator>
#include <limits>
#include <type_traits>

#include "plot/svg.hpp"
#include "support/catch.hpp"
#include "support/random_data.hpp"

namespace plot_test {

using namespace regress;
using namespace test;

TEST_CASE("Points lie where the ticks say") {
  const bool log = GENERATE(false, true);
  const std::string svg = Plot({.log_x = log}).scatter({10, 100, 20}, {1, 2, 3}).svg();
  const auto circles = elements(svg, "circle");
  REQUIRE(circles.size() == 3);
  int matched = 0;
  for (const Element& text : elements(svg, "text")) {
    if (text.content != "100" && text.content != "20") continue;
    CHECK(text.number("x") == circles[text.content == "100" ? 1 : 2].number("cx"));
    ++matched;
  }
  CHECK(matched == 2);
  CHECK(circles[2].number("cy") < circles[0].number("cy"));
}

TEST_CASE("A line joins its points in order of x") {
  CHECK(Plot().line({3, 1, 2}, {9, 1, 4}).svg() == Plot().line({1, 2, 3}, {1, 4, 9}).svg());
}

TEST_CASE("lines draws each column as line does") {
  CHECK(Plot().lines({1, 2}, {{1, 5}, {2, 3}}, {"a", "b"}).svg() ==
        Plot().line({1, 2}, {1, 2}, "a").line({1, 2}, {5, 3}, "b").svg());
}

TEST_CASE("A temporary plot is returned by value") {
  Plot plot;
  STATIC_REQUIRE(std::is_same_v<decltype(Plot().scatter({1}, {1})), Plot>);
  CHECK(&plot.scatter({1}, {1}).hline(0) == &plot);
}

TEST_CASE("The legend stays outside the data area") {
  const int count = GENERATE(2, 60);
  Plot plot;
  for (int k = 0; k < count; ++k) plot.line({0, 1}, {0, 1.0 * k}, "series " + std::to_string(k));
  int entries = 0;
  for (const Element& text : elements(plot.svg(), "text")) {
    if (!text.content.starts_with("series")) continue;
    CHECK((text.number("y") < 0 || text.number("x") > plot.options().width));
    ++entries;
  }
  CHECK(entries == count);
}

TEST_CASE("Labels stay text") {
  const std::string label = "<b>R&D's \"x\"\x01\xFF";
  const std::string svg = Plot({.title = label}).scatter({1}, {1}, label).svg();
  CHECK(!svg.contains("<b>"));
  CHECK(shows_text(svg, "&lt;b&gt;R&amp;D's &quot;x&quot;\xEF\xBF\xBD\xEF\xBF\xBD"));
}

TEST_CASE("Every kind of series draws degenerate and extreme data") {
  const double scale = GENERATE(1e-299, 1e-9, 1.0, 1e12, 1e299);
  const bool log = GENERATE(false, true);
  for (const Vec& shape : {make_vector({1}), make_vector({2, 2, 2}), make_vector({1, 1 + 4e-16}),
                           make_vector({1, 1 + 1e-12}), make_vector({1, 2, 7})}) {
    const Vec v = scale * shape;
    CAPTURE(scale, log, shape);
    const Plot empty({.log_x = log, .log_y = log});
    CHECK(coordinates_are_sane(empty.svg()));
    CHECK(coordinates_are_sane(Plot(empty).scatter(v, v).line(v, v).band(v, v, v).hline(scale).svg()));
    CHECK(coordinates_are_sane(Plot(empty).histogram(v).histogram(v, "", 7).svg()));
    CHECK(coordinates_are_sane(Plot(empty).histogram(v).density(v).svg()));
  }
}

TEST_CASE("A million points give a small file that shows the outlier") {
  Random random(1);
  Vec x(1'000'000);
  Vec y(x.size());
  for (double& value : x) value = random.uniform();
  for (double& value : y) value = random.uniform();
  x[777] = y[777] = 1.25;
  const std::string svg = Plot({.width = 1100, .height = 1100}).scatter(x, y).svg();
  CHECK(svg.size() < 2'000'000);
  CHECK_THAT(svg, contains("M1050 50h"));  // The margin is a twentieth of the range.

  const std::string line = Plot({.width = 1100, .height = 1100}).line(x, y).svg();
  CHECK(line.size() < 2'000'000);
  CHECK_THAT(line, contains("L1050 50\""));
}

TEST_CASE("Plot names the value that it cannot draw") {
  const double nan = std::numeric_limits<double>::quiet_NaN();
  CHECK_ERROR(Plot().scatter({1, 2}, {1, nan}), InvalidArgument, "Plot::scatter: y(1) is NaN");
  CHECK_ERROR(Plot().line({1, 2}, {1}), InvalidArgument, "x is 2 x 1 but y is 1 x 1");
  CHECK_ERROR(Plot({.log_x = true}).line({1, 0}, {1, 2}), InvalidArgument,
              "x(1) is 0 but must be greater than 0");
  CHECK_ERROR(Plot().density({1e308}), InvalidArgument, "values(0) is 1e+308");
  CHECK_ERROR(Plot().hline(nan), InvalidArgument, "Plot::hline: y is NaN");
  CHECK_ERROR(Plot().histogram({1}, "", -1), InvalidArgument, "bins is -1");
  CHECK_ERROR(Plot().lines({1}, {{1, 2}}, {"a"}), InvalidArgument, "labels has size 1 but Y is 1 x 2");
  CHECK_ERROR(Plot({.width = 0}), InvalidArgument, "width is 0");
}

TEST_CASE("save writes the SVG, or says why it cannot") {
  const Plot plot = Plot().scatter({1, 2}, {3, 4});
  const std::filesystem::path path = "plot_test.svg";
  plot.save(path);
  CHECK(std::string(std::istreambuf_iterator<char>(std::ifstream(path, std::ios::binary).rdbuf()), {}) ==
        plot.svg());
  CHECK_ERROR(plot.save(path / "inside.svg"), IoError, "Plot::save: cannot write");
  std::filesystem::remove(path);
}

}  // namespace plot_test
