#include "regress/plot/distribution_plots.hpp"

#include <numbers>

#include "plot/svg.hpp"
#include "support/catch.hpp"
#include "support/random_data.hpp"

namespace distribution_plots_test {

using namespace regress;
using namespace regress::detail::plot;
using namespace test;

TEST_CASE("The density curve is the sum of Gaussians with Scott's bandwidth") {
  Random random(2);
  const Eigen::ArrayXd values = draw_gaussian(random, 200).array().exp();
  const double bandwidth = std::sqrt((values - values.mean()).square().sum() / 199) * std::pow(200, -0.2);
  for (const Point& point : density_curve({values.data(), 200})) {
    const double sum = (-((values - point.x) / bandwidth).square() / 2).exp().mean();
    REQUIRE_THAT(point.y, WithinAbs(sum / bandwidth / std::sqrt(2 * std::numbers::pi), 2e-4));
  }
}

TEST_CASE("A histogram counts each value once, in its bin") {
  Random random(4);
  const Eigen::ArrayXd values = draw_gaussian(random, 500);
  const std::vector<Point> corners = histogram_corners({values.begin(), values.end()}, GENERATE(0, 9));
  double total = 0;
  for (std::size_t i = 0; i < corners.size(); i += 2) {
    const double end = i + 2 == corners.size() ? 1e9 : corners[i + 1].x;
    CHECK(corners[i].y == static_cast<double>((values >= corners[i].x && values < end).count()));
    total += corners[i].y;
  }
  CHECK(total == 500);
}

TEST_CASE("Bars beside a density have area 1") {
  std::vector<Series> series{{Mark::bars, histogram_corners({0, 1, 1, 4}, 2)}, {Mark::density}};
  place_heights(series, false);
  CHECK(series[0].points[0].y == 0.375);
  CHECK(series[0].points[2].y == 0.125);
}

TEST_CASE("kdeplot draws both densities") {
  CHECK(kdeplot({1, 2, 4}, {2, 2}).svg() == Plot({.xlabel = "Value", .ylabel = "Density"})
                                                .density({1, 2, 4}, "Actual")
                                                .density({2, 2}, "Predicted")
                                                .svg());
  CHECK_ERROR(kdeplot({1}, std::vector<double>{}), InvalidArgument, "kdeplot: predicted is empty");
}

TEST_CASE("qqplot puts residuals at R's plotting positions") {
  // qnorm(ppoints(3)) is 0 and +-0.8694238; the quartiles of the residuals are 1.5 and 4.5.
  const double z = 0.8694238;
  const double rise = 1.5 * z / 0.6744898;
  CHECK(qqplot({7, 1, 2}).svg() == Plot({.xlabel = "Normal quantile", .ylabel = "Residual"})
                                       .scatter({-z, 0, z}, {1, 2, 7})
                                       .line({-z, z}, {3 - rise, 3 + rise})
                                       .svg());
  CHECK(coordinates_are_sane(qqplot({5}).svg()));
  CHECK_ERROR(qqplot({1}, {.log_y = true}), InvalidArgument, "log_y must be false");
}

}  // namespace distribution_plots_test
