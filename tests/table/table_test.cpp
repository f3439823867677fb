#include "regress/table/table.hpp"

#include <limits>

#include "regress/table/corrcoef.hpp"
#include "support/catch.hpp"
#include "support/compare.hpp"
#include "support/random_data.hpp"
#include "support/tables.hpp"

namespace table_test {

using namespace regress;
using test::contents;

constexpr double missing = std::numeric_limits<double>::quiet_NaN();

Table make_towns() {
  return {{"Size", {3, missing, 1.5}}, {"town", {"Ely", "NA", ""}}, {"age", {10, 20, 30}}};
}

std::string format_value(const auto& value) {
  std::ostringstream out;
  out << value;
  return out.str();
}

TEST_CASE("a table returns columns by name") {
  const Table table = make_towns();
  static_assert(detail::NamedColumns<Table>);
  CHECK(table.numeric_names() == Names{"Size", "age"});
  CHECK(table.text_names() == Names{"town"});
  CHECK(table.matrix({"age", " size "}).row(2) == Eigen::RowVector2d(30, 1.5));
  const auto& kept = make_towns().vector("age");
  CHECK(kept == table.vector("AGE"));
  CHECK_ERROR(table.vector("height"), InvalidArgument,
              "no column \"height\"; the columns are \"Size\", \"town\", \"age\"");
  CHECK_ERROR(table.matrix(), InvalidArgument, "column \"town\" holds text");
  CHECK_ERROR(table.text("age"), InvalidArgument, "column \"age\" holds numbers");

  const Table cases{{"ab", {1}}, {"AB", {2}}};
  CHECK(cases.vector("AB")[0] == 2);
  CHECK_ERROR(cases.vector("Ab"), InvalidArgument, "matches several columns");
}

TEST_CASE("set takes every form of column, and does not modify copies") {
  Table table;
  table.set("a", std::vector<int>{1, 2}).set("b", Eigen::RowVector2f(3, 4)).set("t", {"x", "y"});
  const Table copy = table;
  table.set("A", table.vector("a").array().square()).set("b", Names{"p", "q"}).set("t", {0, 0});
  CHECK(contents(table) == "a: 1 4; b: [p] [q]; t: 0 0;");
  CHECK(contents(copy) == "a: 1 2; b: 3 4; t: [x] [y];");
  CHECK(contents(Table({"a", "b"}, Mat::Identity(2, 2))) == "a: 1 0; b: 0 1;");
  CHECK_ERROR(table.set("c", {1, 2, 3}), InvalidArgument, "has 3 values but the table has 2 rows");
  CHECK_ERROR(table.set("a", Mat::Zero(2, 2)), InvalidArgument, "2 x 2");
  CHECK(table.cols() == 3);
}

TEST_CASE("rows and columns are selected") {
  const Table table = make_towns();
  CHECK(table.select({"age", "size"}).names() == Names{"age", "Size"});
  CHECK(table.drop({"age", "size"}).names() == Names{"town"});
  CHECK(contents(table.take({2, 0, 0})) == "Size: 1.5 3 3; town: [] [Ely] [Ely]; age: 30 10 10;");
  CHECK(table.take(std::vector<int>{1}).vector("age")[0] == 20);
  CHECK(table.head(9).rows() == 3);
  CHECK(table.dropna().vector("age") == test::make_vector({10}));
  CHECK(table.dropna({"town"}).vector("age") == test::make_vector({10, 20}));
  CHECK_ERROR(table.take({3}), InvalidArgument, "no row 3");
  CHECK_ERROR(table.select({"age", "AGE"}), InvalidArgument, "named twice");
  CHECK_ERROR(table.drop("height"), InvalidArgument, "no column");
}

TEST_CASE("describe gives exact statistics far from zero") {
  const Table summary = Table{{"x", {1e15 + 4, missing, 1e15, 1e15 + 2}},
                              {"one", {missing, 7, missing, missing}},
                              {"none", {missing, missing, missing, missing}}}
                            .describe();
  CHECK(summary.text("column") == Names{"x", "one", "none"});
  CHECK(summary.vector("count") == test::make_vector({3, 1, 0}));
  CHECK(summary.matrix({"mean", "min", "25%", "50%", "75%", "max"}).row(0).transpose() ==
        (test::make_vector({2, 0, 1, 2, 3, 4}).array() + 1e15).matrix());
  CHECK_THAT(summary.vector("std")[0], test::WithinRel(2, 1e-15));
  CHECK(summary.missing_counts()["std"] == 2);
  CHECK(summary.missing_counts()["mean"] == 1);
}

TEST_CASE("tables print aligned, and truncated when large") {
  CHECK(format_value(make_towns()) == "Size  town  age\n   3  Ely    10\n NaN  NA     20\n 1.5         30\n");
  CHECK(format_value(make_towns().missing_counts()) ==
        "column  missing\nSize          1\ntown          1\nage           0\n");
  CHECK(format_value(Table{{"t", {"Zo\xC3\xAB", "a\n\x1B"}}, {"n", {1234567.8, 1.0 / 3}}}) ==
        "t           n\nZo\xC3\xAB   1234568\na    0.333333\n");
  const std::string large = format_value(Table{{"x", Vec::LinSpaced(1000, 0, 999)}});
  CHECK_THAT(large, test::contains("  4\n...\n995\n") && test::contains("[1000 rows x 1 columns]"));
}

TEST_CASE("corrcoef is Pearson's correlation in any units") {
  const Mat X = test::make_linear_problem(1, 700, 3).X;
  const Mat unit = (X.rowwise() - X.colwise().mean()).colwise().normalized();
  const Mat expected = unit.transpose().lazyProduct(unit);
  CHECK(test::relative_error(corrcoef(X), expected) < 1e-14);
  const Mat rescaled = X * test::make_vector({1e200, 1, 1e-160}).asDiagonal();
  CHECK(test::relative_error(corrcoef(Table({"a", "b", "c"}, rescaled)), expected) < 1e-14);
  const Mat constant = corrcoef(Table{{"a", {1, 2, 4}}, {"b", {0.1, 0.1, 0.1}}});
  CHECK(constant(0, 0) == 1);
  CHECK(detail::is_nan(constant(0, 1)));
}

}  // namespace table_test
