#include "regress/linear/polyfit.hpp"

#include <regex>
#include <sstream>

#include "support/catch.hpp"
#include "support/compare.hpp"
#include "support/random_data.hpp"

namespace polyfit_test {

using namespace test;
using regress::InvalidArgument;
using regress::polyfit;
using regress::polyval;

const Vec x = make_vector({1, 2, 3, 4, 5});
const Vec y = make_vector({5.5, 7, 9.5, 12.5, 13});

TEST_CASE("polyfit lists the highest power first, and prints as a formula") {
  const regress::Polynomial line = polyfit(x, y, 1);
  CHECK(relative_error(line.coefficients(), make_vector({2.05, 3.35})) < 1e-15);
  CHECK_THAT(line(10), WithinRel(23.85, 1e-15));
  std::ostringstream text;
  text << line << "; " << regress::Polynomial::from_coefficients({-2, 0, -0.5, 0}) << "; "
       << regress::Polynomial();
  CHECK(text.str() == "2.05 x + 3.35; -2 x^3 - 0.5 x; 0");
  CHECK_THAT(polyfit(x, y, 0)(7), WithinRel(9.5, 1e-15));
}

TEST_CASE("a degree of at least n - 1 interpolates n points, with rank n") {
  const regress::Polynomial fit = polyfit(x, y, GENERATE(4, 5, 12));
  CHECK(fit.rank() == 5);
  CHECK(relative_error(fit(x), y) < 1e-14);
  CHECK(relative_error(polyval(fit.scaled_coefficients(), (x.array() - fit.center()) / fit.scale()), y) <
        1e-14);
}

TEST_CASE("polyval takes numbers and vectors") {
  CHECK(polyval({1, 2, 3}, 2) == 11);
  CHECK(polyval(x, 3.0) == 179);
  CHECK(polyval({1, 2, 3}, {0, 2}) == make_vector({3, 11}));
}

TEST_CASE("polyfit's weights repeat rows") {
  const regress::Polynomial weighted = polyfit({1e300, 0, 1, 2, 4}, {9, 0, 1, 4, 3}, 2, {0, 1, 1, 2, 1});
  CHECK(relative_error(weighted.coefficients(), polyfit({0, 1, 2, 2, 4}, {0, 1, 4, 4, 3}, 2).coefficients()) <
        1e-15);
}

TEST_CASE("float x far from zero is fitted as well as double") {
  const Eigen::VectorXf large_x = Eigen::VectorXf::LinSpaced(500, 30000, 32000);
  const Vec expected = polyval({1, -2, 0.5, 3, 1, 4}, (large_x.cast<double>().array() - 31000) / 1000);
  const regress::Polynomial fit = polyfit(large_x, expected, 5);
  CHECK(fit.rank() == 6);
  CHECK(relative_error(fit(large_x), expected) < 1e-14);
}

TEST_CASE("polyfit rejects invalid input with a specific message") {
  CHECK_ERROR(polyfit({0, 0, 0}, {1, 2, 3}, 1), InvalidArgument, "x has only one distinct value");
  CHECK_ERROR(polyfit(x, y, -1), InvalidArgument, "degree is -1");
  CHECK_ERROR(polyfit(x, y.head(3), 1), InvalidArgument, "x is 5 x 1 but y is 3 x 1");
  CHECK_ERROR(polyfit(make_vector({1, std::nan("")}), y.head(2), 1), InvalidArgument, "x(1) is NaN");
  CHECK_ERROR(polyfit(y.head(2), make_vector({1, std::nan("")}), 1), InvalidArgument, "y(1) is NaN");
}

/// The value at `argument` of a printed polynomial, in either form.
double evaluate_formula(const std::string& formula, double argument) {
  const std::regex term(
      R"((-| - | \+ |^)([\d.]+(?:e[-+]\d+)?)( x| \(\(x ([-+]) (\S+)\) / ([^)]+)\))?(?:\^(\d+))?)");
  double sum = 0;
  for (auto match = std::sregex_iterator(formula.begin(), formula.end(), term);
       match != std::sregex_iterator(); ++match) {
    const std::smatch& parts = *match;
    const double base = parts[4].matched
                            ? (argument + std::stod(parts.str(4) + parts.str(5))) / std::stod(parts[6])
                            : argument;
    const int power = parts[7].matched ? std::stoi(parts[7]) : parts[3].matched ? 1 : 0;
    sum += (parts.str(1).contains('-') ? -1 : 1) * std::stod(parts[2]) * std::pow(base, power);
  }
  return sum;
}

TEST_CASE("a printed polynomial evaluates to the values of the fit") {
  const double offset = GENERATE(0.0, 1995.0, -1995.3, 1.7e9 + 0.1);
  const int degree = GENERATE(1, 3, 8);
  const Vec steps = Vec::LinSpaced(30, 0, 29);
  const Vec arguments = steps.array() + offset;
  const regress::Polynomial fit = polyfit(arguments, Vec(100 + 40 * (steps / 5).array().sin()), degree);
  std::ostringstream text;
  if (GENERATE(false, true)) text << std::fixed;
  text << fit;
  CAPTURE(text.str());
  CHECK(text.precision() == 6);
  for (const double argument : {arguments[0], arguments[11], arguments[29]}) {
    CHECK_THAT(evaluate_formula(text.str(), argument), WithinRel(fit(argument), 1e-4));
  }
}

}  // namespace polyfit_test
