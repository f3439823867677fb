#include <algorithm>
#include <limits>
#include <vector>

#include "support/catch.hpp"
#include "support/random_data.hpp"
#include "support/tables.hpp"

namespace row_order_test {

using namespace test;
using regress::InvalidArgument;
using regress::Names;
using regress::Table;

std::string format_values(const Vec& values) { return contents(Table{{"v", values}}); }

TEST_CASE("filter_rows takes any mask of bool, and keeps the spellings") {
  const Table table = parse("id,x\n007,1.50\n010,NA\n1e1,3\n");
  CHECK(table.filter_rows(table.vector("x").array() > 0).text("id") == Names{"007", "1e1"});
  CHECK(table.filter_rows({true, false, false}).text("x") == Names{"1.50"});
  CHECK(table.filter_rows(std::vector<bool>(3, false)).rows() == 0);
  CHECK_ERROR(table.filter_rows({true, false}), InvalidArgument,
              "mask has 2 values but the table has 3 rows");
}

TEST_CASE("sort_rows orders numbers by value and text by bytes, with missing values last") {
  const Table table = parse("t,x,n\nb,10,0\nNA,-0,1\nB,,2\nb,9.50,3\na,0,4\nb,-inf,5\nb,9.5,6\n");
  CHECK(table.sort_rows("x").text("x") == Names{"-inf", "-0", "0", "9.50", "9.5", "10", ""});
  CHECK(table.sort_rows({"t", "x"}).vector("n") == make_vector({2, 4, 5, 3, 6, 0, 1}));
  CHECK(table.head(0).sort_rows({"t", "x"}).rows() == 0);
  CHECK_ERROR(table.sort_rows("y"), InvalidArgument, "\"y\"");
  CHECK_ERROR(parse("x\n1\n2\n10\n3+\n4\n").sort_rows("x"), InvalidArgument, "3+");
}

TEST_CASE("sort_rows and shift_column distinguish identifiers that round to one double") {
  const Table table = parse(
      "id,x\n1541815603606036481,1\n1541815603606036480,2\n-1541815603606036480,3\n-1541815603606036481,4\n"
      "7,5\n1541815603606036481,6\n");
  CHECK(table.sort_rows("id").vector("x") == make_vector({4, 3, 5, 2, 1, 6}));
  CHECK(format_values(table.shift_column("x", 1, "id")) == "v: nan nan nan nan nan 1;");
}

TEST_CASE("sort_rows is a stable lexicographic sort") {
  Random random(1);
  Table table{{"a", draw_gaussian(random, 300).array().round()},
              {"b", draw_gaussian(random, 300).array().round()}};
  table.set("row", Vec::LinSpaced(300, 0, 299));
  const Mat sorted = table.sort_rows({"a", "b"}).matrix();
  for (Index i = 1; i < sorted.rows(); ++i)
    CHECK(std::ranges::lexicographical_compare(sorted.row(i - 1), sorted.row(i)));
}

TEST_CASE("shift_column lags and leads, within groups that need not be contiguous") {
  const Table table = parse("firm,x\na,1\nb,2\na,3\n,4\nb,5\na,6\n,7\n");
  CHECK(format_values(table.shift_column("x", 2)) == "v: nan nan 1 2 3 4 5;");
  CHECK(format_values(table.shift_column("x", -6)) == "v: 7 nan nan nan nan nan nan;");
  CHECK(table.shift_column("x", std::numeric_limits<Index>::min()).array().isNaN().all());
  CHECK(format_values(table.shift_column("x", 1, "firm")) == "v: nan nan 1 nan 2 3 nan;");
  CHECK(format_values(table.shift_column("x", -1, "firm")) == "v: 3 5 6 nan nan nan nan;");
  CHECK(format_values(parse("g,x\n1.1,1\n1.10,2\n1.1,3\n").shift_column("x", 1, "g")) == "v: nan nan 1;");
  CHECK_ERROR(table.shift_column("firm", 1), InvalidArgument, "holds text");
}

}  // namespace row_order_test
