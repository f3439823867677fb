#include "regress/inference/rolling_ols.hpp"

#include "regress/csv.hpp"
#include "regress/inference/ols.hpp"
#include "support/catch.hpp"
#include "support/compare.hpp"
#include "support/data.hpp"
#include "support/random_data.hpp"
#include "support/threads.hpp"

namespace rolling_ols_test {

using namespace test;
using regress::rolling_ols;
using regress::detail::is_nan;

/// Each window against `ols` on its rows, term by term, in units of the standard error.
void check_windows(const Mat& X, const Vec& y, const regress::RollingOptions& options) {
  const regress::RollingResult rolling = rolling_ols(X, y, options);
  const Index window = options.window;
  CHECK(is_nan(rolling.params(window - 2, 0)));
  CHECK(is_nan(rolling.forecast[window - 1]));
  double worst = 0;
  const auto update_worst = [&](double actual, double expected, double scale) {
    REQUIRE(is_nan(actual) == is_nan(expected));
    if (!is_nan(expected) && actual != expected) worst = std::max(worst, std::abs(actual - expected) / scale);
  };
  for (Index t = window - 1; t < X.rows(); ++t) {
    regress::Indices rows;
    for (Index i = t + 1 - window; i <= t; ++i) {
      if (!is_nan(X.row(i).sum() + y[i])) rows.push_back(i);
    }
    if (std::ssize(rows) < options.min_nobs.value_or(rolling.params.cols())) {
      CHECK((is_nan(rolling.params(t, 0)) && is_nan(rolling.rsquared[t]) && is_nan(rolling.nobs[t])));
      CHECK((t + 1 == X.rows() || is_nan(rolling.forecast[t + 1])));
      continue;
    }
    REQUIRE(rolling.nobs[t] == static_cast<double>(rows.size()));
    const regress::OlsResult fresh = regress::ols(Mat(X(rows, Eigen::seqN(0, X.cols()))), Vec(y(rows)),
                                                  {.fit_intercept = options.fit_intercept});
    double forecast = 0;
    double terms = 0;
    for (Index j = 0; j < rolling.params.cols(); ++j) {
      const double expected = fresh.params()[j];
      REQUIRE(is_nan(rolling.params(t, j)) == is_nan(expected));
      if (is_nan(expected)) continue;
      update_worst(rolling.params(t, j), expected,
                   std::abs(expected) + (fresh.bse()[j] > 0 ? fresh.bse()[j] : 1));
      update_worst(rolling.bse(t, j), fresh.bse()[j], fresh.bse()[j]);
      const Index feature = j - (options.fit_intercept ? 1 : 0);
      const double term = expected * (feature < 0 || t + 1 == X.rows() ? 1 : X(t + 1, feature));
      forecast += term;
      terms += std::abs(term);
    }
    update_worst(rolling.rsquared[t], fresh.rsquared(), 1);
    if (t + 1 < X.rows()) update_worst(rolling.forecast[t + 1], forecast, terms);
  }
  CHECK(worst < 1e-9);
}

TEST_CASE("each window equals a fresh fit") {
  auto [X, y] = make_linear_problem(1, 150, 3);
  check_windows(X, y, {.window = GENERATE(6, 40, 150), .fit_intercept = GENERATE(true, false)});
}

TEST_CASE("a constant column stands for the intercept") {
  auto [X, y] = make_linear_problem(7, 60, 3);
  X.col(1).setConstant(2);
  check_windows(X, y, {.window = 20, .fit_intercept = false});
}

TEST_CASE("windows survive offsets, extreme scales and near dependence") {
  auto [X, y] = make_linear_problem(2, 100, 4);
  X.col(0) = Vec::LinSpaced(100, 1.7e9, 1.7e9 + 99);
  X.col(1) *= GENERATE(1e-170, 1e170);
  X.col(3) = X.col(2) + GENERATE(1e-3, 1e-8) * X.col(3);
  check_windows(X, y, {.window = 30});
}

TEST_CASE("a huge row leaves no trace once it has left the window") {
  auto [X, y] = make_linear_problem(3, 120, 3);
  const regress::RollingResult clean = rolling_ols(X, y, {.window = 20});
  const Index huge = GENERATE(30, 39, 40);
  X.row(huge) *= 1e12;
  y[huge] *= 1e12;
  const Index after = 120 - huge - 20;
  CHECK(have_same_bits(rolling_ols(X, y, {.window = 20}).params.bottomRows(after),
                       clean.params.bottomRows(after)));
}

TEST_CASE("terms are aliased only in the windows that cannot estimate them") {
  auto [X, y] = make_linear_problem(4, 120, 4);
  X.col(0).segment(20, 50).setConstant(0.1);
  X.col(2).tail(60) = 3 * X.col(1).tail(60);
  check_windows(X, y, {.window = 25});
  CHECK(is_nan(rolling_ols(X, y, {.window = 25}).params(50, 1)));
}

TEST_CASE("rolling_ols gives the same bits on any number of threads") {
  const Problem problem = make_linear_problem(5, 3000, 3);
  const auto run = [&] { return rolling_ols(problem.X, problem.y, {.window = 50}).bse; };
  CHECK(have_same_bits(run_with_threads(1, run), run_with_threads(5, run)));
}

TEST_CASE("rolling_ols names a bad window or value") {
  auto [X, y] = make_linear_problem(6, 20, 3);
  CHECK_ERROR(rolling_ols(X, y, {.window = 3}), regress::InvalidArgument,
              "window is 3 but must be at least the 4 terms");
  CHECK_ERROR(rolling_ols(X, y, {.window = 21}), regress::InvalidArgument, "at most the 20 rows");
  CHECK_ERROR(rolling_ols(X, y, {.window = 10, .min_nobs = 3}), regress::InvalidArgument, "min_nobs is 3");
  CHECK_ERROR(rolling_ols(X, y, {.window = 10, .min_nobs = 11}), regress::InvalidArgument, "min_nobs is 11");
  X(2, 1) = std::nan("");
  X(7, 1) = std::numeric_limits<double>::infinity();
  CHECK_ERROR(rolling_ols(X, y, {.window = 10}), regress::InvalidArgument, "X(7, 1) is infinite");
}

TEST_CASE("windows with a constant target or an exact fit equal ols") {
  auto [X, y] = make_linear_problem(8, 90, 2);
  y.segment(10, 25).setConstant(0.1);
  y.segment(35, 15).setZero();
  y.tail(30) = X.bottomRows(30) * make_vector({0.3, -7});
  X.col(0).segment(15, 15).setConstant(3);
  check_windows(X, y, {.window = 12, .fit_intercept = GENERATE(true, false)});
}

TEST_CASE("a constant term is detected in each window") {
  auto [X, y] = make_linear_problem(9, 90, 3);
  X.col(1).segment(10, 25).setConstant(0.7);
  for (Index i = 50; i < 80; ++i) X.row(i).head(2) = Eigen::RowVector2d::Unit(i % 2);
  check_windows(X, y, {.window = 12, .fit_intercept = false});
}

TEST_CASE("each window equals ols on its complete rows") {
  const bool fit_intercept = GENERATE(true, false);
  for (std::uint32_t seed = 0; seed < 6; ++seed) {
    CAPTURE(seed, fit_intercept);
    auto [X, y] = make_linear_problem(seed, 80, 2);
    if (seed == 5) X.col(1) = X.col(0) + 1e-7 * X.col(1);  // These windows are solved from their rows.
    Random random(seed);
    for (Index i = 0; i < 80; ++i) {
      if (random.uniform() < 0.15) X(i, i % 2) = std::nan("");
      if (random.uniform() < 0.15) y[i] = std::nan("");
    }
    y.segment(30 + seed, 4 * seed).setConstant(std::nan(""));
    check_windows(X, y, {.window = 9 + seed, .fit_intercept = fit_intercept, .min_nobs = 3 + seed % 3});
  }
}

// fixtures/missing_values.py writes the expected values.
TEST_CASE("rolling_ols drops missing values as statsmodels does") {
  const regress::Table table = regress::read_csv(get_fixture_path("missing_values.csv"));
  const auto check_case = [&](const std::string& name, const regress::RollingOptions& options) {
    CAPTURE(name);
    const regress::RollingResult actual = rolling_ols(table.select({"a", "b"}), table.vector("y"), options);
    CHECK(relative_error_with_nan(actual.params.rightCols(1), table.vector(name + "_slope")) < 1e-9);
    CHECK(relative_error_with_nan(actual.bse.rightCols(1), table.vector(name + "_bse")) < 1e-9);
    CHECK(relative_error_with_nan(actual.rsquared, table.vector(name + "_rsquared")) < 1e-9);
  };
  check_case("default", {.window = 12});
  check_case("min_nobs", {.window = 12, .min_nobs = 10});
  check_case("no_intercept", {.window = 12, .fit_intercept = false, .min_nobs = 5});
}

}  // namespace rolling_ols_test
