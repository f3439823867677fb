#include <fstream>
#include <iterator>
#include <string>

#include "regress/compose/pipeline.hpp"
#include "regress/linear/linear_regression.hpp"
#include "support/catch.hpp"
#include "support/data.hpp"

// Runs the examples in the section "A transformer" of docs/custom_estimators.md.
namespace custom_estimators_page_test {

TEST_CASE("The documented Clip transformer limits predictions to the training range") {
  struct Clip {
    Eigen::RowVectorXd low, high;

    void fit(const Eigen::MatrixXd& in) {
      low = in.colwise().minCoeff();
      high = in.colwise().maxCoeff();
    }

    Eigen::MatrixXd transform(const Eigen::MatrixXd& in) const {
      return in.cwiseMax(low.replicate(in.rows(), 1)).cwiseMin(high.replicate(in.rows(), 1));
    }
  };

  auto bounded = regress::make_pipeline(Clip{}, regress::LinearRegression{});
  bounded.fit({1, 2, 3}, {10, 20, 30});
  const double inside = bounded.predict_one({2.5});  // 25
  const double outside = bounded.predict_one({9});   // 30
  CHECK_THAT(inside, test::WithinRel(25, 1e-14));
  CHECK_THAT(outside, test::WithinRel(30, 1e-14));
  CHECK_THAT(bounded.predict({-4, 2.5, 9})[1], test::WithinRel(inside, 1e-14));
}

TEST_CASE("The documented forecaster continues its series") {
  const Eigen::VectorXd sales{{1, 3, 7, 15, 31}};
  const auto forecaster = regress::LinearRegression{}.fit(sales.head(4), sales.tail(4));
  const double forecast = forecaster.predict_one({sales[4]});  // 63
  CHECK_THAT(forecast, test::WithinRel(63, 1e-14));
}

std::string read_without_whitespace(const std::filesystem::path& path) {
  std::ifstream file(path);
  return {std::istream_iterator<char>(file), {}};
}

TEST_CASE("The examples of the section are the code that this file tests") {
  const std::string page = read_without_whitespace(test::get_fixture_path("../../docs/custom_estimators.md"));
  const std::string source =
      read_without_whitespace(test::get_fixture_path("../workflows/custom_estimators_page_test.cpp"));
  const std::string fence = "```cpp";
  std::size_t start = page.find("##Atransformer");
  for (int block = 0; block < 2; ++block) {
    start = page.find(fence, start);
    REQUIRE(start != std::string::npos);
    start += fence.size();
    CHECK_THAT(source, test::contains(page.substr(start, page.find("```", start) - start)));
  }
}

}  // namespace custom_estimators_page_test
