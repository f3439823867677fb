#include <bit>
#include <limits>

#include "support/catch.hpp"
#include "support/compare.hpp"
#include "support/tables.hpp"

namespace write_csv_test {

using namespace regress;
using test::format_csv;

TEST_CASE("every double reads back with the same bits") {
  using Limits = std::numeric_limits<double>;
  std::vector<double> values{Limits::quiet_NaN(),
                             0.0,
                             -0.0,
                             0.1,
                             1e5,
                             1e15,
                             1e23,
                             Limits::max(),
                             Limits::lowest(),
                             Limits::min(),
                             Limits::denorm_min(),
                             Limits::infinity(),
                             -Limits::infinity()};
  std::mt19937_64 bits(1);
  while (values.size() < 5000) {
    if (const auto value = std::bit_cast<double>(bits()); !detail::is_nan(value)) values.push_back(value);
  }
  const Table table{{"x", values}};
  CHECK(test::have_same_bits(test::parse(format_csv(table)).vector("x"), table.vector("x")));
}

TEST_CASE("numbers are written as std::to_chars writes them, and read back exactly") {
  std::mt19937_64 bits(1);
  std::vector<double> values;
  for (int exponent = -12; exponent < 56; ++exponent) {
    for (const double base : {std::ldexp(1.0, exponent), std::pow(10.0, exponent / 3)})
      values.insert(values.end(), {base, std::nextafter(base, 0.0), -std::nextafter(base, 1e300)});
    for (int k = 0; k < 300; ++k) {
      // Few significant bits give ties between two shortest decimals.
      const std::uint64_t significand =
          (bits() >> 11U | std::uint64_t{1} << 52U) & ~std::uint64_t{0} << (k % 2 == 0 ? 0 : bits() % 52);
      values.push_back(std::ldexp(static_cast<double>(significand), exponent - 52));
      values.push_back(static_cast<double>(bits() % 1'000'000) / std::pow(10.0, k % 9));
    }
  }
  std::string expected = "x\n";
  for (const double value : values) expected += detail::concat(detail::Spelling(value).view(), '\n');
  const Table table{{"x", values}};
  CHECK((format_csv(table) == expected));
  CHECK(test::have_same_bits(test::parse(expected).vector("x"), table.vector("x")));
}

TEST_CASE("text and names with special characters read back") {
  const Names text{"a,b", "say \"hi\"", "two\r\nlines", " padded ", "", "a;b", "\t", "NA"};
  const Table table{{"t; u", text}, {"2020", Vec::LinSpaced(8, 1, 8)}};
  CHECK(test::contents(test::parse(format_csv(table))) == test::contents(table));
  CHECK(test::parse(format_csv(table.drop("2020"))).text("t; u") == text);
  const Table odd{{"sep=;x", {1, 2}}, {"1.5", {3, 4}}};
  CHECK(test::contents(test::parse(format_csv(odd))) == test::contents(odd));
}

TEST_CASE("text cannot become a formula") {
  const Table table{{"=name", {"=1+1", "+cmd", "-2+3", "@SUM(A1)", " \t=A1", "-5", "a=b"}}};
  CHECK(format_csv(table) == "'=name\n'=1+1\n'+cmd\n'-2+3\n'@SUM(A1)\n\"' \t=A1\"\n-5\na=b\n");
}

TEST_CASE("text that resembles numbers or formulas reads back") {
  const Table table{{"-log p", {1, 2, 3, 4}},
                    {"sign", {"-", "+ve", "'-", "-x'"}},
                    {"code", {"01234", "1E2", "TRUE", "-5%"}},
                    {"note", {"NA", "", "'quoted'", "'-1'"}}};
  const Table copy = test::parse(format_csv(table));
  CHECK(test::contents(copy) == test::contents(table));
  CHECK(copy.text_names() == table.text_names());
  CHECK(test::parse(format_csv(table.select("code"))).text("code") == table.text("code"));
  CHECK(test::parse("t\n'-1'\n'tis\n").text("t") == Names{"'-1'", "'tis"});
}

TEST_CASE("random text reads back, and no cell starts like a formula") {
  std::mt19937 bits(1);
  const Names tokens{"=", "+", "-", "@", "'", "\"", " ", "\t", "\n",  ",",
                     ";", "1", "0", ".", "e", "%",  "$", "NA", "inf", "x"};
  for (int trial = 0; trial < 300; ++trial) {
    Names cells(4);
    for (std::string& cell : cells) {
      for (auto count = bits() % 4; count > 0; --count) cell += tokens[bits() % tokens.size()];
    }
    const std::string text = format_csv(Table{{"n", {1, 2, 3, 4}}, {"t", cells}});
    CAPTURE(text);
    CHECK(test::parse(text).text("t") == cells);
    detail::csv::Scanner scanner({}, text, 1, ',', true);
    while (scanner.find_record()) {
      scanner.read_record([](const detail::csv::Field& field) {
        const std::string_view cell = detail::trim_spaces(field.raw);
        CHECK((cell.empty() || !std::string_view("=+-@").contains(cell[0]) ||
               detail::NumberFormat{}.is_number(cell)));
      });
    }
  }
}

TEST_CASE("the cells of a file are written as they were spelled") {
  const std::string text =
      "id,zip,price,flag,x\n1541815603606036480,007,\"$1,200.50\",TRUE,1.50\n1541815603606036481,7,NA,false,?"
      "\n";
  CHECK(format_csv(test::parse(text)) == text);
  CHECK(format_csv(
            test::parse("a;b;c\n1,50;-999;1.234,5\n-inf;2;3\n", {.thousands = '.', .na_values = {"-999"}})) ==
        "a,b,c\n1.50,NaN,1234.5\n-inf,2,3\n");
  CHECK(format_csv(Table{{"id", std::vector<std::int64_t>{1541815603606036481, 2}}}) ==
        "id\n1541815603606036481\n2\n");
}

TEST_CASE("write_csv writes files, and reports failure") {
  const Table table{{"x", {100000, 2.5}}};
  const auto path =
      std::filesystem::temp_directory_path() / detail::concat("regress_", std::random_device{}(), ".csv");
  write_csv(table, path);
  CHECK(read_csv(path).vector("x") == table.vector("x"));
  CHECK_ERROR(write_csv(table, path / "inside.csv"), IoError, "inside.csv\": Not a directory");
  std::filesystem::remove(path);
  std::ofstream closed;
  CHECK_ERROR(write_csv(table, closed), IoError, "writing failed");
  CHECK(format_csv(table) == "x\n100000\n2.5\n");
}

TEST_CASE("the rows of a long table are written in order") {
  Names labels;
  for (int i = 0; i < 70'001; ++i) labels.push_back("\"row\", " + std::to_string(i));
  const Table table{{"i", Vec::LinSpaced(70'001, 0, 70'000)}, {"label", labels}};
  std::stringstream file;
  write_csv(table, file);
  const Table back = read_csv(file);
  CHECK(test::have_same_bits(back.vector("i"), table.vector("i")));
  CHECK((back.text("label") == labels));
}

}  // namespace write_csv_test
