#include "regress/compose/column_transformer.hpp"

#include "regress/compose/named_coefficients.hpp"
#include "regress/linear/linear_regression.hpp"
#include "regress/preprocessing/one_hot_encoder.hpp"
#include "regress/preprocessing/simple_imputer.hpp"
#include "regress/preprocessing/standard_scaler.hpp"
#include "support/contract.hpp"
#include "support/tables.hpp"

namespace column_transformer_test {

using namespace regress;
using test::make_vector;

constexpr double missing = std::numeric_limits<double>::quiet_NaN();

/// price = 10 + 2 size + 5 in Wells, where the missing size is the mean.
Table make_houses() {
  return {{"town", {"Ely", "Wells", "Ely", "Wells", "Ely"}},
          {"size", {1, 2, missing, 4, 5}},
          {"price", {12, 19, 16, 23, 20}}};
}

auto make_house_model() {
  return make_pipeline(make_column_transformer(on({"size"}, make_pipeline(SimpleImputer{}, StandardScaler{})),
                                               on({"town"}, OneHotEncoder({.drop = Drop::first}))),
                       LinearRegression{});
}

TEST_CASE("a model on mixed columns has named coefficients, and matches later tables by name") {
  const auto model = make_house_model().fit(make_houses(), make_houses().vector("price"));
  CHECK(model.feature_names_in() == make_houses().names());
  const auto coefficients = named_coefficients(model, Units::original);
  CHECK(coefficients.size() == 2);
  CHECK_THAT(coefficients.at("size"), test::WithinRel(2, 1e-13));
  CHECK_THAT(coefficients.at("town_Wells"), test::WithinRel(5, 1e-13));
  CHECK_THAT(coefficients.intercept, test::WithinRel(10, 1e-13));
  CHECK(test::relative_error(model.predict(test::parse("SIZE,Town\n10,Wells\nNA,Ely\n")),
                             make_vector({35, 16})) < 1e-13);
  CHECK_ERROR(model.predict(make_houses().drop("size")), InvalidArgument, "no column \"size\"");
  CHECK_ERROR(model.predict(test::parse("size,town\n1,Ely\noops,Ely\n3,Ely\n")), InvalidArgument,
              "line 3 has \"oops\"");
}

TEST_CASE("predict_one on a row with text does not allocate") {
  const auto model = make_house_model().fit(make_houses().drop("price"), make_houses().vector("price"));
  Workspace workspace = model.make_workspace();
  const std::vector<Cell> row{"Wells", missing};
  double price = 0;
  CHECK(test::count_allocations([&] { price = model.predict_one(row, workspace); }) == 0);
  CHECK_THAT(price, test::WithinRel(21, 1e-13));
  CHECK_ERROR(model.predict_one({"York", 1}, workspace), InvalidArgument, "column \"town\" has \"York\"");
  CHECK_ERROR(model.predict_one({"Ely", "big"}, workspace), InvalidArgument,
              "must be a number (the index refers to the columns \"size\")");
  CHECK_ERROR(model.predict_one({"Ely"}, workspace), InvalidArgument, "the row has 1 values");
}

/// A user's transformer, which is not row-wise and has no output names.
struct Doubled {
  void fit(const Mat& /*X*/) {}
  static Mat transform(const Mat& X) { return 2 * X; }
};

TEST_CASE("parts may be empty, overlap, pass through or be user-defined") {
  auto columns =
      make_column_transformer({.remainder = Remainder::passthrough}, on(Names{}, OneHotEncoder{}),
                              on({"price"}, Doubled{}), on({1}, Passthrough{}), on({"price"}, Passthrough{}));
  const Table table = make_houses().drop("town").set("age", {7, 7, 7, 7, 7});
  const Mat output = columns.fit_transform(table);
  CHECK(columns.get_feature_names_out() == Names{"x0", "price", "price#2", "size", "age"});
  CHECK(output.row(0) == Mat{{24, 12, 12, 1, 7}});
  CHECK(detail::is_nan(output(2, 3)));
  CHECK_ERROR(columns.fit(make_houses().select({"price", "size", "town"})), InvalidArgument,
              "column \"town\" holds text");
  CHECK_ERROR(columns.fit(make_houses().select({"price"})), InvalidArgument, "no column 1");
  CHECK(columns.n_features_in() == 3);
}

TEST_CASE("rounding in a scaled column does not raise the rank") {
  const Vec x = make_vector({.1, .2, .4, .7, .9});
  const Table table{{"a", x}, {"b", x.array() + 1000}};
  auto model = make_pipeline(make_column_transformer(on({"a", "b"}, StandardScaler{})), LinearRegression{});
  CHECK(model.fit(table, make_vector({1, 3, 2, 5, 4})).final_step().rank() == 1);
  CHECK_ERROR(model.predict(Table{{"a", {1, 2}}, {"b", {1, missing}}}), InvalidArgument,
              "X(1, 1) is NaN in column \"b\"");
}

TEST_CASE("ColumnTransformer satisfies the transformer contract") {
  const test::Problem problem = test::make_linear_problem(1, 60, 4);
  const auto unfitted = make_column_transformer(on({0}, StandardScaler{}));
  test::check_invalid_input(make_column_transformer(on({0, 1, 2, 3}, StandardScaler{})), problem.X,
                            problem.y);
  test::check_value_semantics(unfitted, problem.X, problem.y);
  test::check_invariance(unfitted, problem.X, problem.y, {});
  test::check_smallest_input(unfitted, problem.X, problem.y, {});
  test::check_threads(unfitted, {});
}

}  // namespace column_transformer_test
