#include <limits>

#include "regress/inference/formula.hpp"
#include "support/catch.hpp"
#include "support/compare.hpp"
#include "support/random_data.hpp"
#include "support/tables.hpp"
#include "support/threads.hpp"

namespace formula_ols_test {

using namespace regress;
using test::make_vector;
using test::relative_error;

constexpr double nan = std::numeric_limits<double>::quiet_NaN();

TEST_CASE("A prediction for one row uses the training state of the terms") {
  const Table table{{"x", {0, 1, 2, 3, 10}}, {"y", {1, 2, 5, 10, 101}}};
  for (const char* const formula :
       {"y ~ poly(x, 2)", "y ~ scale(x) + I(scale(x)^2)", "y ~ bs(x, df = 3, degree = 2)"})
    CHECK(relative_error(ols(formula, table).predict(Table{{"x", {4, 12}}}), make_vector({17, 145})) < 1e-13);
}

TEST_CASE("A prediction uses the levels of the fit, and an unknown level is an error") {
  const Table table{{"g", {"a", "a", "b", "b", "c", "c"}}, {"y", {0, 2, 4, 6, 9, 11}}};
  for (const char* const formula : {"y ~ g", "y ~ 0 + g", "y ~ 1 | g"}) {
    const OlsResult result = ols(formula, table);
    CHECK_THAT(result.predict(Table{{"g", Names{"c"}}})[0], test::WithinRel(10, 1e-14));
    CHECK_ERROR(result.predict(Table{{"g", Names{"d"}}}), InvalidArgument,
                "\"g\" has the level \"d\" in row 0");
  }
  CHECK(ols("y ~ g", table).names() == Names{"intercept", "gb", "gc"});
  CHECK(ols("y ~ g", table, {.fit_intercept = false}).names() == Names{"ga", "gb", "gc"});
  CHECK(ols("y ~ y + .", table, {}).names() == Names{"intercept", "gb", "gc"});
  CHECK_THAT(ols("y ~ 1", table, {1, 0, 0, 0, 0, 1}).params()[0], test::WithinRel(5.5, 1e-14));
  CHECK_ERROR(ols("g", table), InvalidArgument, "the response is missing");
  CHECK_ERROR(ols("g ~ y", table), InvalidArgument, "column \"g\" holds text");
  CHECK_ERROR(ols("y ~ g", table, {1, 2}), InvalidArgument, "sample_weight is 2 x 1");
  CHECK_ERROR(ols("y ~ g", table.head(0)), InvalidArgument, "table is empty");
}

TEST_CASE("Rows with a missing value in a used column are omitted and counted") {
  const Table table =
      test::parse("y,x,g,unused\n1,1,a,\n3,2,a,\n,3,b,1\n2,NA,c,1\n4,5,NA,1\n6,4,b,1\n5,7,b,1\n8,9,a,1\n");
  const OlsResult result = ols("y ~ . - unused", table);
  CHECK(result.missing_count() == 3);
  CHECK(result.names() == Names{"intercept", "x", "gb"});
  CHECK(relative_error(result.params(), ols("y ~ x + g", table.dropna({"y", "x", "g"})).params()) < 1e-14);
  const Vec predictions = result.predict(table.take({2, 4}));
  CHECK((detail::is_finite(predictions[0]) && detail::is_nan(predictions[1])));
  CHECK(detail::is_nan(result.predict(table.take({4}))[0]));
  CHECK_ERROR(ols("y ~ unused", table.head(3)), InvalidArgument,
              "each of the 3 rows has a missing value in a used column; column \"unused\" has the most, 2");
  CHECK_ERROR(ols("y ~ log(9 - x) + g", table), InvalidArgument, "log(9 - x) is infinite in row 7");
}

TEST_CASE("A missing value late in a large table is omitted, with the same bits on any thread count") {
  constexpr Index row_count = 40'000;
  test::Problem problem = test::make_linear_problem(3, row_count, 2);
  Vec group = problem.X.col(1).array().round();
  const int column_index = GENERATE(0, 1, 2);
  group[row_count - 2] = 99;  // This level must be omitted with its row.
  (column_index == 0 ? problem.y[row_count - 2] : problem.X(row_count - 2, column_index - 1)) = nan;
  const Table table{{"y", problem.y}, {"x", problem.X.col(0)}, {"z", problem.X.col(1)}, {"g", group}};
  const auto fit = [](const Table& rows) { return ols("y ~ x + C(g) + I(g > 0):z", rows); };
  const OlsResult result = test::run_with_threads(1, [&] { return fit(table); });
  CHECK(result.missing_count() == 1);
  CHECK(relative_error(result.params(), fit(table.dropna()).params()) < 1e-12);
  CHECK(
      test::have_same_bits(result.params(), test::run_with_threads(3, [&] { return fit(table); }).params()));
}

TEST_CASE("Frequency weights act as repeated rows in the terms too") {
  const test::Problem problem = test::make_linear_problem(4, 30, 2);
  const Table table{{"y", problem.y}, {"x", problem.X.col(0)}, {"z", problem.X.col(1)}};
  Vec weights(30);
  Indices rows;
  for (Index i = 0; i < 30; ++i) {
    weights[i] = static_cast<double>(i % 4);
    rows.insert(rows.end(), static_cast<std::size_t>(i % 4), i);
  }
  const char* const formula = "scale(y) ~ ns(x, 3) + poly(z, 2)";
  CHECK(relative_error(ols(formula, table, weights, {.weights = Weights::frequency}).params(),
                       ols(formula, table.take(rows)).params()) < 1e-12);
}

TEST_CASE("Terms that are dependent before centering or a logarithm are aliased") {
  const test::Problem problem = test::make_linear_problem(5, 200, 2);
  const Table table{{"y", problem.y},
                    {"a", 1 + 1e-5 * problem.X.col(0).array()},
                    {"b", 1 + 1e-5 * problem.X.col(1).array()}};
  for (const char* const formula :
       {"y ~ scale(a) + scale(b) + scale(a + b)", "y ~ log(a) + log(b) + log(a * b)",
        "y ~ poly(a, 1) + poly(b, 1) + poly(a + b, 1)"})
    CHECK(ols(formula, table).aliased() == std::vector{false, false, false, true});
}

TEST_CASE("An absorbed interaction has the combinations of levels that occur") {
  const Table table = test::parse("y,x,f,g\n1,0,a,1\n3,1,a,1\n2,0,a,2\n7,2,a,2\n5,1,b,1\n6,2,b,1\n");
  for (const char* const formula : {"y ~ x | f:g", "y ~ . | f^g"}) {
    const OlsResult result = ols(formula, table);
    CHECK(relative_error(result.params(), make_vector({13.0 / 6})) < 1e-12);
    CHECK_ERROR(result.predict(test::parse("x,f,g\n0,a,1\n0,b,2\n")), InvalidArgument,
                "\"f:g\" has the level \"b:2\" in row 1");
  }
  CHECK_ERROR(ols("y ~ x | f * g", table), InvalidArgument, "position 9 of the formula: expected a factor");
}

}  // namespace formula_ols_test
