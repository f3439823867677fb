#include "regress/plot/regression_plots.hpp"

#include "plot/svg.hpp"
#include "support/catch.hpp"
#include "support/random_data.hpp"

namespace regression_plots_test {

using namespace regress;
using namespace test;

TEST_CASE("regplot draws the least-squares polynomial and its confidence band") {
  const Vec x = make_vector({1, 2, 3, 4, 5, 7.3});
  const Vec y = make_vector({5.5, 7, 9.5, 12.5, 13, 11.1});
  const Vec grid = Vec::LinSpaced(200, 1, 7.3);
  const auto powers = [](const Vec& v) { return (Mat(v.size(), 2) << v, v.cwiseAbs2()).finished(); };
  const auto [mean, lower, upper] =
      ols(powers(x), y).predict_interval(powers(grid), Interval::confidence, 0.8);
  const Plot expected = Plot().scatter(x, y).line(grid, mean);
  CHECK(regplot(x, y, {}, {.degree = 2, .level = 0.8}).svg() ==
        Plot(expected).band(grid, lower, upper).svg());
  CHECK(regplot(x, y, {}, {.degree = 2, .level = 0}).svg() == expected.svg());
}

TEST_CASE("residplot draws what the line leaves") {
  const auto drawn = elements(residplot({1, 2, 3, 4}, {11, 19, 29, 41}).svg(), "circle");
  REQUIRE(drawn.size() == 4);  // The residuals are 1, -1, -1 and 1.
  CHECK(drawn[0].number("cy") == drawn[3].number("cy"));
  CHECK(drawn[1].number("cy") == drawn[2].number("cy"));
  CHECK(drawn[0].number("cy") < drawn[1].number("cy"));
}

TEST_CASE("The smooth trend is statsmodels' lowess") {
  const std::vector<detail::plot::Point> points{{1, 2}, {2, 1},  {4, 5},  {5, 4},  {6, 30}, {8, 9},
                                                {9, 7}, {10, 8}, {12, 6}, {13, 7}, {15, 3}, {16, 4}};
  const std::vector<double> expected{1.289555116, 2.176338620, 3.973202588, 4.934703029,
                                     5.760801580, 7.020691677, 7.581231923, 7.456867974,
                                     6.245604805, 5.585030876, 4.278633591, 3.594879423};
  const auto trend = detail::plot::lowess(points);
  REQUIRE(trend.size() == expected.size());
  for (std::size_t i = 0; i < trend.size(); ++i) CHECK_THAT(trend[i].y, WithinAbs(expected[i], 1e-8));
}

TEST_CASE("Regression plots draw degenerate and extreme data") {
  const double scale = GENERATE(1e-299, 1e-9, 1e12, 1e299);
  const int degree = GENERATE(1, 5);
  for (const Vec& shape :
       {make_vector({1}), make_vector({1, 2}), make_vector({2, 2, 2}), make_vector({1, 2, 7, 7, 3})}) {
    CAPTURE(scale, degree, shape);
    const Vec x = scale * shape;
    CHECK(coordinates_are_sane(regplot(x, x.reverse(), {}, {degree}).svg()));
    CHECK(coordinates_are_sane(regplot(x, x.reverse(), {.log_x = true, .log_y = true}, {degree}).svg()));
    CHECK(coordinates_are_sane(residplot(x, x.reverse(), {}, {degree}).svg()));
  }
}

TEST_CASE("Regression plots name what is wrong") {
  CHECK_ERROR(regplot({1, 2}, {1, 2}, {}, {.degree = 0}), InvalidArgument, "regplot: degree is 0");
  CHECK_ERROR(regplot({1, 2}, {1, 2}, {}, {.level = 95}), InvalidArgument, "level is 95");
  CHECK_ERROR(residplot({1, 2}, {1, 2}, {.log_y = true}), InvalidArgument, "log_y must be false");
}

TEST_CASE("plot_residuals shows the bias of a model") {
  const Vec predicted = make_vector({10, 20, 40, 80, 100});
  const Vec y = 1.5 * predicted.array() + 30;
  const PlotOptions options{.log_x = GENERATE(false, true)};
  const auto actual = elements(plot_residuals(y, predicted, options).svg(), "circle");
  const auto expected =
      elements(Plot(options).scatter(predicted, {35, 40, 50, 70, 80}).hline(0).svg(), "circle");
  REQUIRE(actual.size() == 5);
  for (std::size_t i = 0; i < actual.size(); ++i) {
    CHECK(actual[i].number("cx") == expected[i].number("cx"));
    if (!options.log_x) CHECK(actual[i].number("cy") == expected[i].number("cy"));
  }
  CHECK_ERROR(plot_residuals({1, 2}, {1}), InvalidArgument, "y_pred is 1 x 1 but y_true is 2 x 1");
}

}  // namespace regression_plots_test
