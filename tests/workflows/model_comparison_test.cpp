#include <string>
#include <vector>

#include "plot/svg.hpp"
#include "regress/csv.hpp"
#include "regress/linear/linear_regression.hpp"
#include "regress/plot.hpp"
#include "regress/svm/svr.hpp"
#include "regress/tree/random_forest_regressor.hpp"
#include "support/catch.hpp"
#include "support/data.hpp"

namespace model_comparison_test {

using namespace regress;

TEST_CASE("Three models of car crashes in one scatter plot", "[data]") {
  const Table states = read_csv(test::get_data_path("tutorials/car_crashes.csv"));
  const Vec& x = states.vector("alcohol");
  const Vec& y = states.vector("total");
  const Names labels{"Actual", "Linear", "SVR", "Forest"};
  Mat heights(y.size(), 4);
  heights << y, LinearRegression{}.fit(x, y).predict(x), SVR{}.fit(x, y).predict(x),
      RandomForestRegressor{}.fit(x, y).predict(x);
  Plot plot({.xlabel = "alcohol", .ylabel = "total"});
  for (Index k = 0; k < 4; ++k) plot.scatter(x, heights.col(k), labels.data()[k]);
  const std::string svg = plot.svg();

  // A group of circles for each series, then one circle for each in the legend.
  const std::vector<test::Element> groups = test::elements(svg, "g");
  const std::vector<test::Element> circles = test::elements(svg, "circle");
  REQUIRE(groups.size() == 8);
  REQUIRE(std::ssize(circles) == heights.size() + 4);
  for (std::size_t k = 0; k < 4; ++k) {
    CHECK(test::shows_text(svg, labels[k]));
    CHECK(groups[k].tag == groups[k + 4].tag);
    for (std::size_t other = 0; other < k; ++other) CHECK(groups[k].tag != groups[other].tag);
  }

  // All share one scale on each axis, to the tenth of a pixel that is written.
  const auto check_scale = [&](const std::string& coordinate, const Vec& values) {
    Vec pixels(values.size());
    for (Index i = 0; i < pixels.size(); ++i) pixels[i] = circles.data()[i].number(coordinate);
    const LinearRegression scale = LinearRegression{}.fit(values, pixels);
    CHECK((scale.predict(values) - pixels).cwiseAbs().maxCoeff() < 0.07);
    return scale.coef()[0];
  };
  CHECK(check_scale("cx", x.replicate(4, 1)) > 0);
  CHECK(check_scale("cy", heights.reshaped()) < 0);
}

}  // namespace model_comparison_test
