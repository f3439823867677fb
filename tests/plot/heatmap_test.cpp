#include "regress/plot/heatmap.hpp"

#include <limits>

#include "plot/svg.hpp"
#include "support/catch.hpp"

namespace heatmap_test {

using namespace regress;
using namespace test;

TEST_CASE("A heatmap writes each value in its row and column") {
  const auto texts = elements(heatmap({{1, 0.25}, {-0.5, -0.001}}, {"a<", "b"}).svg(), "text");
  CHECK(texts[1].content == "0.25");
  CHECK(texts[1].number("x") > texts[0].number("x"));
  CHECK(texts[1].number("y") == texts[0].number("y"));
  CHECK(texts[2].content == "−0.50");
  CHECK(texts[3].content == "0.00");
  CHECK(texts[4].content == "a&lt;");
}

TEST_CASE("A heatmap draws values of any size") {
  const double value = GENERATE(0.0, 1e-300, 1e-9, -1e12, 1e300);
  CHECK(elements(heatmap(Mat::Constant(1, 1, value)).svg(), "svg").at(0).number("width") < 600);
}

TEST_CASE("A large heatmap stays small, and keeps a lone value") {
  Mat values = Mat::Zero(900, 900);
  values(31, 601) = 1;
  const std::string svg = heatmap(values).svg();
  CHECK(svg.size() < 2'000'000);
  CHECK_THAT(svg, contains("d=\"M200 10h1\""));
}

TEST_CASE("heatmap refuses what it cannot draw") {
  const double infinity = std::numeric_limits<double>::infinity();
  CHECK_ERROR(heatmap({{1, 2}, {infinity, 1}}), InvalidArgument, "heatmap: matrix(1, 0) is infinite");
  CHECK_ERROR(heatmap(Mat::Zero(2, 3)), InvalidArgument, "2 x 3 but must be square");
  CHECK_ERROR(heatmap(Mat::Zero(2, 2), {"a"}), InvalidArgument, "names has size 1");
  CHECK_ERROR(heatmap(Mat::Zero(2, 2)).hline(0), InvalidArgument, "this plot is a heatmap");
}

TEST_CASE("A heatmap marks NaN, which corrcoef gives for a constant column") {
  const double nan = std::numeric_limits<double>::quiet_NaN();
  const std::string svg = heatmap({{1, nan}, {nan, nan}}).svg();
  CHECK_THAT(svg, contains("d=\"M1 0h1M0 1h1M1 1h1\" fill=\"none\" stroke=\"#bebebe\""));
  CHECK((shows_text(svg, "1.00") && shows_text(svg, "NaN")));
}

}  // namespace heatmap_test
