#include <random>

#include "regress/model_selection/group_k_fold.hpp"
#include "regress/preprocessing/one_hot_encoder.hpp"
#include "support/catch.hpp"
#include "support/tables.hpp"

namespace categories_test {

using namespace regress;
using detail::concat;
using test::parse;

/// A file whose column "c" has these fields.
std::string make_file(const Names& fields) {
  std::string text = "c,x\n";
  for (const std::string& field : fields) text += field + ",0\n";
  return text;
}

OneHotEncoder<> fit_encoder(const Names& fields) {
  return OneHotEncoder({.handle_unknown = HandleUnknown::ignore}).fit(parse(make_file(fields)).select("c"));
}

/// The category that a row of output encodes.
std::string get_category(const OneHotEncoder<>& encoder, const Eigen::RowVectorXd& output) {
  Index k = 0;
  return output.maxCoeff(&k) == 0 ? "unknown" : encoder.categories()[0].data()[k];
}

Names find_categories(const OneHotEncoder<>& encoder, const Table& table) {
  const Mat output = encoder.transform(table);
  Names categories;
  for (Index i = 0; i < output.rows(); ++i) categories.push_back(get_category(encoder, output.row(i)));
  return categories;
}

Names find_categories(const OneHotEncoder<>& encoder, const Names& fields) {
  return find_categories(encoder, parse(make_file(fields)));
}

std::string find_category(const OneHotEncoder<>& encoder, const Cell& cell) {
  Workspace workspace;
  const auto output = encoder.transform_one(std::span(&cell, 1), workspace);
  return get_category(encoder, Eigen::RowVectorXd::Map(output.data(), std::ssize(output)));
}

TEST_CASE("a category is a spelling, whether its column is read as numbers or as text") {
  const auto encoder = fit_encoder({"1", "01", "1.0", "many", "None"});
  CHECK(find_categories(encoder, Names{"01", "2", "1.0", "001"}) == Names{"01", "unknown", "1.0", "unknown"});
  CHECK(find_categories(encoder, Names{"None", "1"}) == Names{"None", "1"});
  CHECK(fit_encoder({"1.0", "01", "1", "10", "2"}).categories()[0] == Names{"01", "1", "1.0", "2", "10"});
}

TEST_CASE("a numeric category also matches another spelling of its value") {
  const auto encoder = fit_encoder({"1", "007", "2.5", "02", "002", "NA"});
  CHECK(find_categories(encoder, Names{"1.0", "7", "2.50", "2", "None", "many"}) ==
        Names{"1", "007", "2.5", "unknown", "nan", "unknown"});
  CHECK(find_categories(encoder, parse("c;x\n2,5;1,5\nmany;1\n")) == Names{"2.5", "unknown"});
  CHECK(find_category(encoder, 7.0) == "007");
  CHECK_ERROR(find_category(encoder, 2.0), InvalidArgument, "stands for more than one category");
  CHECK(find_categories(fit_encoder({"TRUE", "FALSE"}), Names{"True", "0"}) == Names{"TRUE", "FALSE"});
}

TEST_CASE("identifiers beyond the precision of double stay distinct") {
  const Names ids{"1541815603606036480", "1541815603606036481"};
  const auto encoder = fit_encoder(ids);
  const Table table = parse(make_file(ids));
  CHECK(find_categories(encoder, table) == ids);
  CHECK(encoder.inverse_transform(encoder.transform(table)).text("c") == ids);
  CHECK(find_categories(encoder, Table{{"c", std::vector<std::int64_t>{1541815603606036481}}}) ==
        Names{ids[1]});
  CHECK(find_categories(fit_encoder({ids[0]}), ids) == Names{ids[0], "unknown"});
  CHECK(Groups(table.text("c")).codes() == Indices{0, 1});
  CHECK_ERROR(Groups(table.vector("c")), InvalidArgument, "Table::text");
  CHECK_ERROR(OneHotEncoder{}.fit(table.vector("c")), InvalidArgument, "more than one category");
}

TEST_CASE("all missing values are one category") {
  const auto encoder = fit_encoder({"NA", "NA", "Pave", "Grvl"});
  CHECK(encoder.categories()[0] == Names{"", "Grvl", "Pave"});
  CHECK(find_categories(encoder, Names{"", "null", "\"NA\"", "None"}) == Names{"", "", "", "unknown"});
  CHECK(find_category(encoder, std::numeric_limits<double>::quiet_NaN()).empty());
  CHECK(find_categories(fit_encoder({"NA", "\"NA\"", "FR"}), Names{"\"NA\"", "NA"}) == Names{"NA", ""});
}

TEST_CASE("numbers with some text are categories, but not numbers") {
  const Names fields{"0", "1", "2", "3+"};
  CHECK(fit_encoder(fields).categories()[0] == fields);
  CHECK_ERROR(parse(make_file(fields)).vector("c"), InvalidArgument, "line 5 has \"3+\"");
}

TEST_CASE("the category of a cell is the same in every file, chunk and single row, and after write_csv") {
  const Names pool{"1",
                   "01",
                   "1.0",
                   "1.50",
                   "1.5",
                   "-0",
                   "0",
                   "1e2",
                   "100",
                   "TRUE",
                   "true",
                   "5%",
                   "$5",
                   "NA",
                   "None",
                   "",
                   "?",
                   "many",
                   "\"NA\"",
                   "3+",
                   "-",
                   "+ve",
                   " 7 ",
                   "\"7\"",
                   "1541815603606036480",
                   "1541815603606036481"};
  std::mt19937 generator(1);
  const auto draw_fields = [&] {
    Names fields(1 + generator() % 6);
    for (std::string& field : fields) field = pool[generator() % pool.size()];
    return fields;
  };
  for (int trial = 0; trial < 300; ++trial) {
    Names training = draw_fields();
    // Table::text does not return the marker of a missing value, which can match the text "NA".
    std::erase(training, "\"NA\"");
    training.push_back(pool[generator() % 10]);
    const Names fields = draw_fields();
    CAPTURE(training, fields);
    const auto encoder = fit_encoder(training);
    Names expected;
    for (const std::string& field : fields) expected.push_back(find_categories(encoder, Names{field})[0]);

    const Table table = parse(make_file(fields));
    CHECK(find_categories(encoder, table) == expected);
    CHECK(find_categories(encoder, parse(test::format_csv(table))) == expected);
    Names from_rows;
    for (const std::string& text : table.text("c")) from_rows.push_back(find_category(encoder, text));
    CHECK(from_rows == expected);
    Names from_chunks;
    std::istringstream stream(make_file(fields));
    for (const Table& chunk : CsvReader(stream, {}, 2))
      from_chunks.append_range(find_categories(encoder, chunk));
    CHECK(from_chunks == expected);
  }
}

}  // namespace categories_test
