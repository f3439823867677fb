#include "support/catch.hpp"
#include "support/tables.hpp"

namespace csv_layout_test {

using namespace regress;
using detail::concat;
using test::contents;
using test::parse;
using test::parse_chunks;

TEST_CASE("an unnamed first column is dropped only if it holds the row numbers") {
  CHECK(contents(parse(",a\n0,5\n1,6\n")) == "a: 5 6;");
  CHECK(contents(parse(",a\n1,5\n2,6\n")) == "a: 5 6;");
  CHECK(contents(parse(",a,b\n19630701,1,2\n19630702,3,4\n")) ==
        "column_1: 19630701 19630702; a: 1 3; b: 2 4;");
  CHECK(contents(parse(",a\n61,1\n25,2\n61,3\n")) == "column_1: 61 25 61; a: 1 2 3;");
  CHECK(contents(parse(",a\n1,1\n2,2\n5,3\n")) == "column_1: 1 2 5; a: 1 2 3;");

  std::string text = ",a\n";
  for (int i = 0; i < 500; ++i) text += concat(i, ",1\n");
  CHECK(parse_chunks(text, 499, 10'000).back() == "a: 1;");
  CHECK(parse(text + "7,1\n").cols() == 2);
  CHECK_ERROR(parse_chunks(text + "7,1\n", 100, 10'000), IoError, "index_column");
}

TEST_CASE("the header of R's write.table has no field for the row labels") {
  const std::string delimiter = GENERATE("\t", " ", ",", ";");
  const auto join = [&](std::string text) {
    std::replace(text.begin(), text.end(), '|', delimiter[0]);
    return text;
  };
  CHECK(contents(parse(join("\"x\"|\"y\"\n\"1\"|5|2\n"))) == "x: 5; y: 2;");
  CHECK(contents(parse(join("\"x\"|\"t\"\n\"Fiat\"|5|\"a\"\n\"Ford\"|NA|NA\n"))) ==
        "column_1: [Fiat] [Ford]; x: 5 nan; t: [a] [];");
  CHECK(contents(parse(join("x|y\nFiat|5|2\nFord|6|3\n"),
                       {.delimiter = delimiter[0], .index_column = true})) == "x: 5 6; y: 2 3;");
}

TEST_CASE("an extra field in every row is not taken for row labels without evidence") {
  CHECK(contents(parse("x\ty\nFiat\t5\t2\nFord\t6\t3\n")) == "column_1: [Fiat] [Ford]; x: 5 6; y: 2 3;");
  CHECK(contents(parse("\"x\"\n\"1\"\t5\n\"2\"\t6\n")) == "x: 5 6;");
  CHECK(contents(parse("\"Title\"\n\"a\",\"b\"\n\"p\",\"q\"\n")) == "a: [p]; b: [q];");
  CHECK_ERROR(parse("id,price\n1,1,200\n2,3,400\n"), IoError, "column 3 is extra");
}

TEST_CASE("a statistical agency's download loads, with years as names") {
  CHECK(contents(parse("\xEF\xBB\xBF\"Source\",\"Bank\",\n\n\"Updated\",\"2020-01-01\",\n\n\"Name\",\"Code\","
                       "\"1960\",\"1961\",\n"
                       "\"A\",\"AA\",\"1\",\"2\",\n\"B\",\"BB\",\"\",\"4.5\",\n")) ==
        "Name: [A] [B]; Code: [AA] [BB]; 1960: 1 nan; 1961: 2 4.5;");
  CHECK(contents(parse("country,2021,2020\nA,1.5,2\n")) == "country: [A]; 2021: 1.5; 2020: 2;");
  CHECK_ERROR(parse("A,1990,1995\nB,2001,2004\n"), IoError, "CsvOptions::header");
}

const std::string data = "town,x,y\nEly,1,10\nWells,2,30.5\nBath,4,20\n";
const std::string expected = "town: [Ely] [Wells] [Bath]; x: 1 2 4; y: 10 30.5 20;";

TEST_CASE("a line of text after a blank line at the end is skipped") {
  const std::string footer = GENERATE("\nCopyright 2020 Acme\n", ",,\nFrom the census,,\n,,\n",
                                      "\r\nRetrieved on March 3, 2020", "\n\"Source: a, b\"\n\n");
  CAPTURE(footer);
  CHECK(contents(parse(data + footer)) == expected);
  for (std::size_t window = 1; window < 90; window += 7)
    CHECK(parse_chunks(data + footer, 1, window) == parse_chunks(data, 1, 1000));
}

TEST_CASE("any other footer is an error that names the options which exclude it") {
  const auto [footer, line_count] = GENERATE(table<std::string, Index>({
      {"Copyright 2020 Acme\n", 1},
      {"\xC2\xA9 2020 Acme,,\n", 1},
      {",,\nData from the census,,\nLast updated in May,,\n", 2},
      {"\nname,u,v\nA,1,2\n", 2},
      {"\na,b\n1,2\n", 3},
      {"\na,b,c,d,e,f,g\n1,2,3,4,5,6,7\n1,2,3,4,5,6,7\n", 3},
      {"town,x,y\nYork,1,2\n", 2},
      {"Total,7,60.5\n", 1},
      {"Grand total,,60.5\n\n", 1},
      {"Total,7,60.5\n\nSource: census\n", 3},
      {"Mean,2.333,20.17\n", 1},
  }));
  const std::string text = data + footer;
  CAPTURE(text);
  CHECK_ERROR(parse(text), IoError, "skip_footer or nrows");
  CHECK_ERROR(parse_chunks(text, 2, 1000), IoError, "skip_footer or nrows");
  CHECK(contents(parse(text, {.nrows = 3})) == expected);
  CHECK(contents(parse(text, {.skip_footer = line_count})) == expected);
  for (std::size_t window = 1; window < 90; window += 7) {
    CHECK(parse_chunks(text, 1, window, {.skip_footer = line_count}) == parse_chunks(data, 1, 1000));
  }
}

TEST_CASE("a row is a total only if it holds the sums") {
  CHECK(parse(data + "Total,5,9\n").rows() == 4);
  CHECK(parse(data + "Total,7,60.5\n", {.skip_footer = 0}).rows() == 4);
  CHECK(parse("x,y\n1,2\n1,2\n2,4\n4,8\n8,16\n").rows() == 5);
  CHECK_ERROR(parse(data + "York,3,1\nEngland,10,61.5\n"), IoError,
              "line 6: the row \"England\" holds totals");
  CHECK_ERROR(parse("year,y\n2001,1\n2002,2\nTotal,3\n"), IoError, "line 4: the row \"Total\"");
  CHECK_ERROR(parse("town,y\nTotal,3\nEly,1\nBath,2\n"), IoError, "units_row");
}

TEST_CASE("rows after a blank line are data") {
  CHECK(parse(data + "\nYork,3,\n").rows() == 4);
  CHECK(parse("t\na\nb\n\nc\n").rows() == 3);
  CHECK(parse("t,x\n\na,1\n\nb,2\n\nc,\n").rows() == 3);
  CHECK(parse("n,t\n1,a\n2,\"b\n\nlast line\"\n").text("t")[1] == "b\n\nlast line");
  CHECK_ERROR(parse(data + "\nSt Ives,3\n"), IoError, "line 6 has 2 fields");
}

TEST_CASE("nrows reads no further than it must") {
  std::string text = "x\n";
  for (int i = 0; i < 400'000; ++i) text += "1.25\n";
  std::istringstream stream(text);
  CHECK(read_csv(stream, {.nrows = 100'000}).rows() == 100'000);
  CHECK(stream.tellg() < 1'100'000);
  CHECK(contents(parse(data, {.nrows = 0})) == "town:; x:; y:;");
  CHECK(contents(parse(data, {.nrows = 9})) == expected);
  CHECK(parse_chunks("x\n1\n2\n3\n4\n", 2, 1000, {.nrows = 3}) == Names{"x: 1 2;", "x: 3;"});
}

}  // namespace csv_layout_test
