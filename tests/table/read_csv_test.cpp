#include <clocale>

#include <fstream>
#include <locale>

#include "support/catch.hpp"
#include "support/compare.hpp"
#include "support/tables.hpp"
#include "support/temporary_directory.hpp"
#include "support/threads.hpp"

namespace read_csv_test {

using namespace regress;
using test::contents;
using test::parse;

std::string encode_utf16(std::u16string_view text, bool big_endian) {
  std::string bytes;
  for (const char16_t unit : u"\uFEFF" + std::u16string(text)) {
    bytes += static_cast<char>(big_endian ? unit >> 8 : unit & 0xFF);
    bytes += static_cast<char>(big_endian ? unit & 0xFF : unit >> 8);
  }
  return bytes;
}

std::string repeat_text(const std::string& text, int count) {
  std::string result;
  for (int k = 0; k < count; ++k) result += text;
  return result;
}

TEST_CASE("a file gives the same table however it was saved") {
  const std::string text = GENERATE(
      as<std::string>{}, "x,n,town\n1.5,2,Ely\n-0.25,30,St Ives\n",
      "x,n,town\r\n1.5,2,Ely\r\n-0.25,30,St Ives", "x,n,town\r1.5,2,Ely\r-0.25,30,St Ives\r",
      "x,n,town\r\n1.5,2,Ely\r-0.25,30,St Ives\n", "x;n;town\n1.5;2;Ely\n-0.25;30;St Ives\n",
      "x;n;town\n1,5;2;Ely\n-0,25;30;St Ives\n", "x\tn\ttown\n1.5\t2\tEly\n-0.25\t30\tSt Ives\n",
      "x\tn\ttown\n1,5\t2\tEly\n-0,25\t30\tSt Ives\n", "sep=|\nx|n|town\n1.5|2|Ely\n-0.25|30|St Ives\n",
      "\xEF\xBB\xBF\"x\",\"n\",\"town\"\n\"1.5\",\"2\",\"Ely\"\n\"-0.25\",\"30\",\"St Ives\"\n",
      " x , n , town \n 1.5 , 2 , \"Ely\" \n -0.25 ,\t30, St Ives  \n",
      "\n\nx,n,town\n\n1.5,2,Ely\n  \n,,\n-0.25,30,St Ives\n,,\n\n,,",
      "x,n,town,\n1.5,2,Ely,\n-0.25,30,St Ives,\n", "x,n,town\n1.5,2,Ely,\n-0.25,30,St Ives,\n",
      "x,n,town,,\n1.5,2,Ely\n-0.25,30,St Ives\n", ",x,n,town\n0,1.5,2,Ely\n1,-0.25,30,St Ives\n",
      "\"\",\"x\",\"n\",\"town\"\n\"1\",1.5,2,\"Ely\"\n\"2\",-0.25,30,\"St Ives\"\n",
      "Towns\nx,n,town\n1.5,2,Ely\n-0.25,30,St Ives\n",
      "Towns, 2024\nx,n,town\n1.5,2,Ely\n-0.25,30,St Ives\n",
      "The \"Fen\" towns\n\nx,n,town\n1.5,2,Ely\n-0.25,30,St Ives\n",
      "Towns,,\n,,\nx,n,town\n1.5,2,Ely\n-0.25,30,St Ives\n",
      "Source,census\nRows,2\n\nx,n,town\n1.5,2,Ely\n-0.25,30,St Ives\n",
      "Towns, 2024\n\nx;n;town\n1,5;2;Ely\n-0,25;30;St Ives\n",
      "x,n,town\n+1.5,2.,Ely\n-2.5E-1,3e+1,St Ives\n", "x,n,town\n1.5,2,Ely\n\xE2\x88\x92.25,30,St Ives\n",
      encode_utf16(u"x\tn\ttown\r\n1.5\t2\tEly\r\n-0.25\t30\tSt Ives\r\n", false),
      encode_utf16(u"x,n,town\n1.5,2,Ely\n-0.25,30,St Ives\n", true));
  CAPTURE(text);
  CHECK(contents(parse(text)) == "x: 1.5 -0.25; n: 2 30; town: [Ely] [St Ives];");
}

TEST_CASE("numbers of every length are rounded as std::from_chars rounds them") {
  std::mt19937 bits(1);
  const auto digits = [&](std::size_t count) {
    std::string text;
    while (text.size() < count) text += static_cast<char>('0' + bits() % 10);
    return text;
  };
  std::string text = "x\n";
  Vec expected(20'000);
  for (double& value : expected) {
    std::string cell = (bits() % 2 == 0 ? "-" : "") + digits(1 + bits() % (bits() % 8 == 0 ? 24 : 8));
    if (bits() % 8 != 0) cell += "." + digits(bits() % 12);
    if (bits() % 16 == 0) cell += "E-" + digits(2);
    std::from_chars(cell.data(), cell.data() + cell.size(), value);
    text += cell + "\n";
  }
  CHECK(test::have_same_bits(parse(text).vector("x"), expected));
}

TEST_CASE("text is kept as it is") {
  CHECK(parse("n,t\n1,\"a,\r\n\"\"b\"\" \"\n2,5\" disk\n3,\xE9\n4,\n").text("t") ==
        Names{"a,\r\n\"b\" ", "5\" disk", "\xE9", ""});
  CHECK(contents(parse("tags\nred\nred;blue\ngreen\n")) == "tags: [red] [red;blue] [green];");
  // Each block of input ends inside a pair of surrogates for one of the two names.
  for (const std::u16string name : {u"t\n", u"tt\n"}) {
    std::u16string text = name;
    for (int k = 0; k < 20'000; ++k) text += u"\U0001F600";
    const Table table = parse(encode_utf16(text, false));
    CHECK(table.text(table.names()[0]) == Names{repeat_text("\xF0\x9F\x98\x80", 20'000)});
  }
}

TEST_CASE("options override all inference") {
  CHECK(contents(parse("1,2\n3,4\n", {.header = false})) == "column_1: 1 3; column_2: 2 4;");
  CHECK(contents(parse("1,2\n3,4\n", {.header = true})) == "1: 3; 2: 4;");
  CHECK(contents(parse("1,2\n3,4\n", {.names = {"a", "b"}})) == "a: 1 3; b: 2 4;");
  CHECK(contents(parse("x,x\n3,4\n", {.names = {"a", "b"}})) == "a: 3; b: 4;");
  CHECK(contents(parse("a  b\tc \n  1 2  \"x y\"\n", {.delimiter = ' '})) == "a: 1; b: 2; c: [x y];");
  CHECK(contents(parse("a;b\nc;d\n", {.delimiter = ','})) == "a;b: [c;d];");
  CHECK(contents(parse("p,\"q\nr,s\na,b\n1,2\n", {.skip_rows = 2})) == "a: 1; b: 2;");
  CHECK(contents(parse("a,b\nkg,m\n1,2\n", {.units_row = true})) == "a: 1; b: 2;");
  CHECK(contents(parse(",a\n7,1\n", {.index_column = false})) == "column_1: 7; a: 1;");
  CHECK(contents(parse("id,a\nx,1\n", {.index_column = true})) == "a: 1;");
  CHECK(contents(parse("a,b\n\"1,5\",2\n", {.decimal = ','})) == "a: 1.5; b: 2;");
  CHECK(contents(parse("a,b\n\"-1,234,567.5\",2\n", {.thousands = ','})) == "a: -1234567.5; b: 2;");
  CHECK(contents(parse("a;b\n1.234;1.234,5\n", {.thousands = '.'})) == "a: 1234; b: 1234.5;");
  CHECK(contents(parse("a;b\n1 234;1\xC2\xA0"
                       "234,5\n",
                       {.thousands = ' '})) == "a: 1234; b: 1234.5;");
  CHECK(contents(parse("a,b\n-999,-\n1,2\n", {.na_values = {"-999", "-"}})) == "a: nan 1; b: nan 2;");
  CHECK(contents(parse("a\nNA\n", {.keep_default_na = false})) == "a: [NA];");
  CHECK(contents(parse("Zip,n\n08123,1\n", {.text_columns = {"zip"}})) == "Zip: [08123]; n: 1;");
  CHECK_ERROR(parse("a\n1\n", {.delimiter = '"'}), InvalidArgument, "delimiter is '\"'");
  CHECK_ERROR(parse("a\n1\n", {.names = {"a", "b"}}), InvalidArgument, "names has 2 entries");
  CHECK_ERROR(parse("a\n1\n", {.skip_rows = -1}), InvalidArgument, "skip_rows is -1");
  CHECK_ERROR(parse("a\n1\n", {.nrows = -1}), InvalidArgument, "nrows is -1");
  CHECK_ERROR(parse("a\n1\n", {.decimal = ',', .thousands = ','}), InvalidArgument, "thousands is ','");
  CHECK_ERROR(parse("a\n1\n", {.text_columns = {"b"}}), InvalidArgument, "no column \"b\"");
}

TEST_CASE("numbers are names only if the row differs in type from the next") {
  CHECK(contents(parse("town,2019,total\nEly,1,2\n")) == "town: [Ely]; 2019: 1; total: 2;");
  CHECK(contents(parse("\"1.5\",\"2\"\n3,4\n")) == "1.5: 3; 2: 4;");
  const std::string text =
      GENERATE(as<std::string>{}, "1,2\n3,4\n", "1\n", "18,Ford\n15,Fiat\n", "\"1\",\"2\"\n\"3\",\"4\"\n",
               "1,NA\n3,4\n", "1.5,oops\n3,4\n", "1,5;2\n3;4\n", "1 2\n3 4\n", "Title\n1,2\n3,4\n");
  CAPTURE(text);
  CHECK_ERROR(parse(text), IoError, "CsvOptions::header");
}

TEST_CASE("an ambiguous or broken file is refused with the line, the column and the cause") {
  const auto [text, part] = GENERATE(table<std::string, std::string>({
      {"a,b\n1,2\n\n3\n", "line 4 has 1 field but the table has 2 columns: column 2 (\"b\") is missing"},
      {"a,b\n\"x\ny\",2\nz,1,234\n", "line 4 has 3 fields but the table has 2 columns: column 3 is extra"},
      {"a,b\nx,1\n\nDoe, John,y\n", "line 4 has 3 fields"},
      {"a,b,c\nx,y,z\nDoe, John,y,\n", "line 3 has 4 fields"},
      {"a,b\n1,x\n2,\"y\n3,z\n", "line 3, column 2: the quote is unclosed"},
      {"a,b\n1,\"x\n2,\"y\"\n", "line 2, column 2: the quote is unclosed"},
      {"a,b\n1,2\n3,\"1,234\"\n", "line 3, column 2 (\"b\"): \"1,234\" has a thousands separator"},
      {"a;b\n1,5;1.234,5\n", "line 2, column 2 (\"b\"): \"1.234,5\" has a thousands separator"},
      {"a;b\n1.5;1,234\n", "line 2, column 2 (\"b\"): \"1,234\" has a thousands separator"},
      {"a;b\n1;856\n2;1.262\n", "line 3, column 2: \"1.262\" has a decimal point or a thousands separator"},
      {"a\tb\n1\t1,262\n", "line 2, column 2 (\"b\"): \"1,262\" has a thousands separator"},
      {"a,b\nkg,m\n1,2\n",
       "line 2, column 1 (\"a\"): \"kg\" stands above numbers, in what looks like a row of units"},
      {"a,b,a\n1,2,3\n", "line 1, column 3: the name \"a\" is a duplicate of column 1"},
      {"\n \n", "the file is empty"},
      {"", "the file is empty"},
      {"PK\x03\x04....", "workbook"},
      {"\xFF\xFE"
       "a",
       "middle of a character"},
      {encode_utf16(std::u16string{u'a', 0xDC00, u'b'}, true), "not valid UTF-16"},
  }));
  CAPTURE(text);
  CHECK_ERROR(parse(text), IoError, part);
}

TEST_CASE("an invalid cell is named when its column is used as numbers") {
  const Table table = parse("x,y\n" + repeat_text("1,2\n", 50'000) + "oops,2\n1,2\n");
  CHECK(table.numeric_names() == Names{"x", "y"});
  CHECK(table.vector("y").sum() == 2 * 50'002);
  CHECK(table.text("x")[50'000] == "oops");
  const std::string message = "column \"x\" holds numbers, but line 50002 has \"oops\"";
  CHECK_ERROR(table.vector("x"), InvalidArgument, message);
  CHECK_ERROR(table.head().matrix(), InvalidArgument, message);
  CHECK(table.dropna().rows() == table.rows());
  CHECK_ERROR(table.describe(), InvalidArgument, message);
  CHECK_ERROR(parse("x\n1\n1e999\n2\n").vector("x"), InvalidArgument, "line 3 has \"1e999\"");
}

TEST_CASE("a decimal comma far down a file is found") {
  const Table table = parse("a;b\n" + repeat_text("1;2\n", 1000) + "1;2,5\n");
  CHECK(table.vector("b")[1000] == 2.5);
}

TEST_CASE("threads change neither the table nor the first error") {
  std::string text = "n,t\n";
  for (int i = 0; i < 30'000; ++i) text += detail::concat(i, i % 7 == 0 ? ",\"a\n,b\"\n\n" : ",plain text\n");
  const Table table = test::run_with_threads(4, [&] { return parse(text); });
  CHECK(table.vector("n") == Vec::LinSpaced(30'000, 0, 29'999));
  CHECK(std::count(table.text("t").begin(), table.text("t").end(), "a\n,b") == 4286);
  const std::string broken = text + "1\n" + text.substr(4) + "1,2,3\n";
  CHECK_ERROR(test::run_with_threads(4, [&] { return parse(broken); }), IoError, "line 38574 has 1 field");
}

TEST_CASE("100,000 columns load, and sizes past the limits are refused") {
  std::string header = "c0";
  for (int j = 1; j < 100'000; ++j) header += detail::concat(",c", j);
  const Table wide = parse(header + "\n" + repeat_text("1,", 99'999) + "2\n");
  CHECK(wide.cols() == 100'000);
  CHECK(wide.vector("C99999")[0] == 2);
  CHECK_ERROR(parse("a" + std::string(csv_max_columns, ','), {.delimiter = ','}), IoError,
              "limit of 1000000 columns");
  CHECK_ERROR(parse("a\n" + std::string(csv_max_field_bytes + 1, 'x'), {.delimiter = ','}), IoError,
              "line 2, column 1: the field is longer than the limit");
}

TEST_CASE("a large file gives the table of its stream, whether or not it is open for writing") {
  const test::TemporaryDirectory directory;
  const std::filesystem::path path = directory.path / "table.csv";
  std::string text = "\xEF\xBB\xBFn,t";
  for (int i = 0; i < 50'000; ++i) text += detail::concat('\n', i, ",word ", i % 7);
  const std::string expected = contents(parse(text));
  std::ofstream file(path, std::ios::binary);
  file << text << std::flush;
  CHECK((contents(read_csv(path)) == expected));
  file.close();
  CHECK((contents(read_csv(path)) == expected));
}

TEST_CASE("a path or stream that cannot be read is named") {
  CHECK_ERROR(read_csv("no such file.csv"), IoError, "read_csv(\"no such file.csv\"): cannot open");
  CHECK_ERROR(read_csv("."), IoError, "path is a directory");
  CHECK_ERROR(read_csv(std::ifstream("no such file.csv")), IoError, "not open");
  std::istringstream strict("a\n1\n");
  strict.exceptions(std::ios::failbit | std::ios::eofbit);
  CHECK(contents(read_csv(strict)) == "a: 1;");
}

TEST_CASE("locales with a decimal comma change nothing") {
  struct Comma : std::numpunct<char> {
    char do_decimal_point() const override { return ','; }
  };
  const std::locale before = std::locale::global(std::locale(std::locale::classic(), new Comma));
  // The C locale changes only where one of these is installed.
  for (const char* name : {"de_DE.UTF-8", "fr_FR.UTF-8", "de-DE"})
    static_cast<void>(std::setlocale(LC_ALL, name));
  std::ostringstream written;
  write_csv(parse("a,b\n1.5,1234.25\n"), written);
  std::locale::global(before);
  CHECK(written.str() == "a,b\n1.5,1234.25\n");
}

}  // namespace read_csv_test
