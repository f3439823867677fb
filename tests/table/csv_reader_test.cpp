#include "support/catch.hpp"
#include "support/tables.hpp"

namespace csv_reader_test {

using namespace regress;

TEST_CASE("chunks hold the rows in order") {
  std::istringstream stream("x;t\n1,5;a\n2;b\n\n3;7\n4;NA\n5;8\n");
  Names chunks;
  for (const Table& chunk : CsvReader(stream, {}, 2)) chunks.push_back(test::contents(chunk));
  CHECK(chunks == Names{"x: 1.5 2; t: [a] [b];", "x: 3 4; t: [7] [];", "x: 5; t: [8];"});
  CHECK_ERROR(CsvReader(stream, {}, 0), InvalidArgument, "chunk_rows is 0");
}

TEST_CASE("a window may end anywhere") {
  std::string text = "n,t\r\n";
  for (int i = 0; i < 40; ++i)
    text += detail::concat(i, i % 3 == 0 ? ",\"a\r\n\"\"b\"\"\"\r\n,\r\n" : ",word\r\n");
  const Names expected = test::parse_chunks(text, 1, text.size());
  CHECK(expected.size() == 40);
  for (std::size_t window = 1; window < 60; ++window) {
    CHECK(test::parse_chunks(text, 1, window) == expected);
    CHECK_ERROR(test::parse_chunks(text + "1\r\n", 3, window), IoError, "line 70 has 1 field");
    CHECK_ERROR(test::parse_chunks(text + "1,\"a", 3, window), IoError,
                "line 70, column 2: the quote is unclosed");
  }
}

TEST_CASE("text in a later chunk of a numeric column is named") {
  std::istringstream stream("x\n1\nword\n");
  CsvReader reader(stream, {}, 1);
  CHECK(reader.next().value().vector("x")[0] == 1);
  CHECK_ERROR(reader.next().value().vector("x"), InvalidArgument, "holds numbers, but line 3 has \"word\"");
  CHECK_FALSE(reader.next());
  CHECK_FALSE(reader.next());
}

TEST_CASE("the reader takes only a window from an endless stream") {
  struct Endless : std::streambuf {
    std::string line = "1,2.00000000000000000000000000000000000000000000000000000000000000000\n";
    int_type underflow() override {
      setg(line.data(), line.data(), line.data() + line.size());
      return '1';
    }
  } endless;
  std::istream stream(&endless);
  CsvReader reader(stream, {.names = {"a", "b"}}, 1'000'000'000);
  for (Index k = 1; k <= 2; ++k) {
    const Table chunk = reader.next().value();
    CHECK(chunk.vector("b").mean() == 2);
    CHECK(reader.progress().done < k * 5'000'000);
  }
}

TEST_CASE("a field past the limit is refused before its end is read") {
  std::istringstream stream("a,b\n1,2\n1,2\n1,2\n1,2\n1," + std::string(5 * csv_max_field_bytes, 'x'));
  CsvReader reader(stream);
  const auto read_to_end = [&] {
    while (reader.next()) {
    }
  };
  CHECK_ERROR(read_to_end(), IoError, "line 6, column 2: the field is longer than the limit");
  CHECK(std::cmp_less(reader.progress().done, 3 * csv_max_field_bytes));
}

}  // namespace csv_reader_test
