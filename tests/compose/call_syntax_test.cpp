// Calls in the forms that users of scikit-learn write.

#include "regress/compose/column_transformer.hpp"
#include "regress/compose/multi_output_regressor.hpp"
#include "regress/linear/linear_regression.hpp"
#include "regress/preprocessing/polynomial_features.hpp"
#include "support/catch.hpp"
#include "support/compare.hpp"

namespace call_syntax_test {

using namespace regress;

TEST_CASE("nested braces are rows, and flat braces are a column") {
  const std::vector<int> counts{4, 6};  // A list of doubles would reject these as narrowing.
  const auto plane = LinearRegression{}.fit({{1, 0}, {0, 1}, {1, 1}}, {3, 4, 6});
  CHECK(test::relative_error(plane.predict({{counts[0], counts[1]}}), Vec::Constant(1, 27)) < 1e-14);
  CHECK_THROWS_AS(plane.predict({4, 6}), InvalidArgument);
  CHECK_THROWS_AS(plane.predict({{4, 6}, {1}}), InvalidArgument);

  const auto line = LinearRegression{}.fit({{1}, {2}, {3}}, {2, 4, 6});
  CHECK(line.predict({{4}, {5}}) == line.predict({4, 5}));
  CHECK(line.predict({{4}}) == line.predict({4}));

  const auto both = MultiOutputRegressor(LinearRegression{}).fit({1, 2}, {{1, 10}, {2, 20}});
  CHECK(test::relative_error(both.predict({3}), Mat{{3, 30}}) < 1e-14);
}

TEST_CASE("a single column name needs no braces") {
  const Table table{{"a", {2, 3}}, {"b", {5, 7}}};
  CHECK(table.select("b").names() == Names{"b"});
  CHECK(make_column_transformer(on("a", PolynomialFeatures({3}))).fit_transform(table) ==
        Mat{{1, 2, 4, 8}, {1, 3, 9, 27}});
}

TEST_CASE("the error for a missing column names the call that needs it") {
  const Table table{{"a", {1, 2, 4}}, {"b", {5, 7, 8}}};
  const auto model = LinearRegression{}.fit(table, {1, 2, 3});
  CHECK_ERROR(model.predict(table.drop("a")), InvalidArgument,
              "LinearRegression::predict: in X, there is no column \"a\"");
}

}  // namespace call_syntax_test
