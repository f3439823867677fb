#include <random>

#include "support/catch.hpp"
#include "support/compare.hpp"
#include "support/tables.hpp"
#include "support/threads.hpp"

namespace csv_cells_test {

using namespace regress;
using detail::concat;
using test::contents;
using test::parse;

TEST_CASE("an unquoted marker is missing in a column of any type") {
  const std::string marker =
      GENERATE(as<std::string>{}, "", "NA", "n/a", "NaN", "nan", "null", "NULL", "?", "#N/A", "#DIV/0!");
  const std::string text = concat("n,x,t,empty\n1,1,a,", marker, "\n2,", marker, ',', marker, ',', marker,
                                  "\n3,3,b,", marker, '\n');
  const Table table = parse(text);
  CHECK(contents(table) == "n: 1 2 3; x: 1 nan 3; t: [a] [] [b]; empty: nan nan nan;");
  CHECK(table.missing_counts().total() == 5);
  CHECK(table.dropna({"t"}).rows() == 2);
  CHECK(parse(text, {.all_text = true}).text("x") == Names{"1", "", "3"});
  CHECK(parse(text, {.keep_default_na = false}).text("t")[1] == marker);
}

TEST_CASE("a quoted marker, None and a capitalized word are missing only as numbers") {
  const auto [field, text] = GENERATE(table<std::string, std::string>(
      {{"\"NA\"", "NA"}, {"None", "None"}, {"none", "none"}, {"Na", "Na"}, {"Nan", "Nan"}}));
  CHECK(contents(parse(concat("x,t\n1,a\n", field, ',', field, '\n'))) ==
        concat("x: 1 nan; t: [a] [", text, "];"));
}

TEST_CASE("a numeric entry of na_values matches by value") {
  CHECK(contents(parse("x,t\n-999.0,a\n-9.99e2,-999.00\n\"-999\",b\n1,c\n", {.na_values = {"-999"}})) ==
        "x: nan nan nan 1; t: [a] [] [b] [c];");
  CHECK(contents(parse("x;y\n-99,90;1,5\n", {.na_values = {"-99.9"}})) == "x: nan; y: 1.5;");
}

TEST_CASE("booleans, amounts of money and percentages are numbers") {
  const auto [cells, expected] = GENERATE(table<std::string, std::string>({
      {"TRUE\nTrue\nfalse\n1", "1 1 0 1"},
      {"\"$1,200.50\"\n-$3\n$-3\n($4.25)\n$ 5\n6", "1200.5 -3 -3 -4.25 5 6"},
      {"12.50 \xE2\x82\xAC\n\xE2\x82\xAC"
       "3",
       "12.5 3"},
      {"-0.62%\n7 %\n+1.1%\n0", "-0.0062 0.07 0.011 0"},
      {"(3.50)\n2.5-", "-3.5 -2.5"},
      {"1e-400\n-1e-400\n1e-99999999999\n0." + std::string(400, '0') + "1", "0 -0 0 0"},
  }));
  CHECK(contents(parse("x\n" + cells + "\n")) == "x: " + expected + ";");
}

TEST_CASE("an amount determines the decimal mark of a semicolon file") {
  CHECK(contents(parse("a;b\n1.200,50 \xE2\x82\xAC;1,5%\n")) == "a: 1200.5; b: 0.015;");
  CHECK(contents(parse("a;b\n$1,200;2\n")) == "a: 1200; b: 2;");
}

TEST_CASE("numbers with different units are an error that names the cell") {
  const std::string cells = GENERATE(
      "$1\n\xC2\xA3"
      "2",
      "5%\n7", "7\n5%", "TRUE\n3.5");
  CHECK_ERROR(parse("x\n" + cells + "\n").vector("x"), InvalidArgument, "line 3 has");
  std::istringstream stream("x\n" + cells + "\n");
  CsvReader reader(stream, {}, 1);
  CHECK(reader.next().value().vector("x").size() == 1);
  CHECK_ERROR(reader.next().value().vector("x"), InvalidArgument, "unit differs");
}

TEST_CASE("a numeric column returns the spelling of every cell") {
  std::mt19937 bits(1);
  const auto make_digits = [&](std::size_t count) {
    std::string digits;
    while (digits.size() < count) digits += static_cast<char>('0' + bits() % 10);
    return digits;
  };
  Names cells(30'000);
  std::string text = "x\n";
  for (std::string& cell : cells) {
    cell = (bits() % 2 == 0 ? "-" : "") + (bits() % 4 == 0 ? "0" : make_digits(1 + bits() % 20));
    if (bits() % 4 != 0)
      cell += "." + std::string(bits() % 4 == 0 ? bits() % 9 : 0, '0') + make_digits(bits() % 19);
    text += cell + "\n";
  }
  const Table table = test::run_with_threads(3, [&] { return parse(text); });
  CHECK(table.numeric_names() == Names{"x"});
  CHECK((table.text("x") == cells));
  CHECK(table.take({7, 3}).text("x") == Names{cells[7], cells[3]});
  CHECK((test::format_csv(table) == text));
}

TEST_CASE("text columns of any cardinality, with quoted line breaks, read the same on any thread count") {
  const unsigned distinct_count = GENERATE(3U, 6000U, 1'000'000U);
  std::mt19937 bits(distinct_count);
  Names cells(30'000);
  for (std::string& cell : cells) {
    const auto value = bits() % distinct_count;
    cell = concat("v", value, value % 3 == 0 ? "\n1,\"2\"\r\n\n3,x" : "");
  }
  const std::string text = test::format_csv(Table{{"n", Vec::LinSpaced(30'000, 1, 30'000)}, {"t", cells}});
  for (const int thread_count : {1, 4}) {
    const Table table = test::run_with_threads(thread_count, [&] { return parse(text); });
    CHECK((table.text("t") == cells));
    CHECK(table.vector("n") == Vec::LinSpaced(30'000, 1, 30'000));
  }
}

}  // namespace csv_cells_test
