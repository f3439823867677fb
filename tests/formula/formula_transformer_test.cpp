#include "regress/formula/formula_transformer.hpp"

#include <limits>
#include <string>

#include "regress/compose/pipeline.hpp"
#include "regress/linear/linear_regression.hpp"
#include "support/contract.hpp"
#include "support/data.hpp"
#include "support/tables.hpp"

namespace formula_transformer_test {

using namespace regress;
using test::relative_error;

const Table& get_rows() {
  static const Table rows = read_csv(test::get_fixture_path("formula_rows.csv"));
  return rows;
}

Names get_names(const std::string& formula, const Table& table = get_rows()) {
  return FormulaTransformer(formula).fit(table).get_feature_names_out();
}

std::string repeat(const std::string& text, int count) {
  std::string result;
  for (int k = 0; k < count; ++k) result += text;
  return result;
}

TEST_CASE("Terms have the names and values of R's model matrix, in a table and in a single row") {
  const Table reference = read_csv(test::get_fixture_path("formula_terms.csv"));
  const Table& rows = get_rows();
  const Names& formulas = reference.text("formula");
  std::vector<Cell> last_row;
  for (const std::string& name : rows.numeric_names())
    last_row.emplace_back(rows.vector(name)[rows.rows() - 1]);
  for (const std::string& name : rows.text_names()) last_row.emplace_back(rows.text(name).back());

  for (auto first = formulas.begin(), end = first; first != formulas.end(); first = end) {
    end = std::find_if(first, formulas.end(), [&](const std::string& text) { return text != *first; });
    CAPTURE(*first);
    const Index offset = first - formulas.begin();
    const auto terms = FormulaTransformer(*first).fit(rows.head(40));
    const auto expected_names = reference.text("name").begin() + offset;
    CHECK(terms.get_feature_names_out() == Names(expected_names, expected_names + (end - first)));

    const Mat Z = terms.transform(rows);
    Vec checksum = Vec::Zero(Z.cols());
    for (Index i = 0; i < Z.rows(); ++i)
      checksum += std::sin(static_cast<double>(i + 1)) * Z.row(i).transpose();
    CHECK(relative_error(checksum, reference.vector("checksum").segment(offset, end - first)) < 1e-11);

    Workspace workspace(terms.workspace_size());
    std::span<const double> values;
    CHECK(test::count_allocations([&] { values = terms.transform_one(last_row, workspace); }) == 0);
    CHECK(relative_error(Vec::Map(values.data(), Z.cols()), Z.bottomRows(1).transpose()) < 1e-14);
  }
}

TEST_CASE("FormulaTransformer satisfies the estimator contract") {
  const FormulaTransformer terms(". + bs(x0, df = 5):scale(x0) + poly(x0, 3) + ns(x0, 3)");
  test::check_contract(terms, {.ignores_shifts = false, .fits_one_row = false});
}

TEST_CASE("Levels are the categories of the encoder, and ref selects the reference") {
  const Table table = test::parse("model year,id,n\n1,01,10\n2,1,9\n3,many,10\n4,1.0,2\n");
  CHECK(get_names("C(id) + C(n)", table) == Names{"C(id)1", "C(id)1.0", "C(id)many", "C(n)9", "C(n)10"});
  CHECK_ERROR(get_names("id", table), InvalidArgument, "(line 4 has \"many\"), but is used as numbers");
  CHECK(get_names("~ C(id, ref='1.0')", table) ==
        Names{"C(id, ref = \"1.0\")01", "C(id, ref = \"1.0\")1", "C(id, ref = \"1.0\")many"});
  CHECK(get_names("C(n, ref = 10)", table) == Names{"C(n, ref = 10)2", "C(n, ref = 10)9"});
  CHECK(get_names("`model year` + log(`Model Year`) + log( `model year` )", table) ==
        Names{"model year", "log(`model year`)"});
  // This file's column is read as numbers.
  CHECK(FormulaTransformer("0 + C(id)").fit(table).transform(test::parse("id\n1\n01\n")) ==
        Mat{{0, 1, 0, 0}, {1, 0, 0, 0}});
}

TEST_CASE("A pipeline receives many levels as codes, and fits the same model as on the matrix") {
  constexpr Index row_count = 1500;
  const test::Problem problem = test::make_linear_problem(7, row_count, 3);
  const Table table{
      {"x", problem.X.col(0)},
      {"g", (problem.X.col(1).array() * 1e6).round().unaryExpr([](double v) { return std::fmod(v, 30); })},
      {"h", problem.X.col(2)}};
  const FormulaTransformer terms("bs(x, 4) + C(g) * I(h > 0) + x:h");
  auto pipeline = make_pipeline(terms, LinearRegression{});
  pipeline.fit(table, problem.y);
  const auto fitted = pipeline.step<0>();
  CHECK(fitted.visit_output({{"test"}}, table,
                            [](const detail::RowSource& X) { return X.blocks() != nullptr; }));

  const Mat Z = fitted.transform(table);
  const Vec expected = LinearRegression{}.fit(Z, problem.y).predict(Z);
  CHECK(relative_error(pipeline.predict(table), expected) < 1e-10);
  auto workspace = pipeline.make_workspace();
  const std::vector<double> row{table.vector("x")[3], table.vector("g")[3], table.vector("h")[3]};
  CHECK_THAT(pipeline.predict_one(row, workspace), test::WithinRel(expected[3], 1e-10));
}

TEST_CASE("A formula error gives its position and the nearest name") {
  const Table table{{"size", {1, 2, 4}}, {"town", {"a", "b", "a"}}, {"größe", {0, 0, 0}}};
  CHECK(test::get_error_message<InvalidArgument>([&] { get_names("größe + log(sise)", table); }) ==
        "FormulaTransformer::fit: at position 13 of the formula: there is no column \"sise\"; the nearest "
        "name is "
        "\"size\"\n  größe + log(sise)\n              ^");
  const std::pair<std::string, std::string> cases[] = {
      {"", "position 1 of the formula: expected a column name"},
      {"size +", "position 7 of the formula: expected a column name"},
      {"(size + town", "position 13 of the formula: expected an operator or \")\""},
      {"size town", "position 6 of the formula: expected an operator"},
      {"`size", "this ` is not closed"},
      {"size $ town", "position 6 of the formula: unexpected character \"$\""},
      {"1stFloor", "needs backticks"},
      {"I(size * 1e999)", "outside the range"},
      {"size + 2", "position 8 of the formula: this is not a term"},
      {"size > 1", "valid only inside a function"},
      {"size:1", "needs a variable on each side"},
      {"size^0.5", "must be a positive integer"},
      {"lg(size)", "there is no function \"lg\"; the nearest name is \"log\""},
      {"log(bs(size))", "position 5 of the formula: bs() is valid only as a term"},
      {"log()", "needs a column"},
      {"log(size, 2)", "too many arguments"},
      {"bs(size, dof = 4)", "position 10 of the formula: bs() has no parameter \"dof\""},
      {"bs(size, df = 2)", "df is 2 but must be an integer from 3"},
      {"bs(size, knots = 7)", "enclose its other knots"},
      {"ns(größe)", "two different boundary knots"},
      {"poly(size, 3)", "poly(size, 3) needs more than 3 distinct values"},
      {"scale(größe)", "cannot scale a constant"},
      {"size + log(town)", "position 8 of the formula: column \"town\" holds text"},
      {"C(town, ref = \"c\")", "ref is \"c\" but the levels in the rows of the fit are \"a\", \"b\""},
      {"C(größe)", "has the single level \"0\""},
      {"log(size - 2)", "log(size - 2) is NaN in row 0"},
      {"size ~ town", "a transformer has no response"},
      {"size + offset(size)", "position 8 of the formula: a transformer has no"},
      {"town * offset(size)", "an offset cannot be part of an interaction"},
      {"1", "needs at least one term"}};
  for (const auto& error_case : cases)
    CHECK_ERROR(get_names(error_case.first, table), InvalidArgument, error_case.second);
}

TEST_CASE("FormulaTransformer rejects missing values, unknown levels and overflow") {
  FormulaTransformer terms("x:z + g");
  CHECK_ERROR(terms.fit(test::parse("x,z,g\n1,1,a\n2,2,NA\n3,3,b\n")), InvalidArgument,
              "X(1, 2) is NaN in column \"g\"");
  terms.fit(test::parse("x,z,g\n1,1,a\n2,2,b\n"));
  CHECK_ERROR(terms.transform(test::parse("g,z,x\na,1,1\na,1,\n")), InvalidArgument,
              "X(1, 2) is NaN in column \"x\"");
  CHECK_ERROR(terms.transform(test::parse("x,z,g\n1,1,a\n1,1,c\n")), InvalidArgument,
              "the level \"c\" in row 1");
  CHECK_ERROR(terms.transform(test::parse("x,z,g\n1e200,1e200,a\n")), InvalidArgument,
              "x:z overflows in row 0");
  CHECK_ERROR(terms.transform(test::parse("x,g\n1,a\n")), InvalidArgument, "there is no column \"z\"");
}

TEST_CASE("The nesting and the expanded size of a formula are limited, but not the length of a sum") {
  CHECK(get_names(repeat("(", 50) + "x" + repeat(")", 50)) == Names{"x"});
  CHECK(get_names(repeat("x + ", 20'000) + "z") == Names{"x", "z"});
  CHECK(get_names("(x + z)^1e300") == Names{"x", "z", "x:z"});
  for (const char* const opening : {"(", "-", "log(", "x^"})
    CHECK_ERROR(get_names(repeat(opening, 100'000)), InvalidArgument,
                "nesting depth exceeds the limit of 50");
  CHECK_ERROR(get_names(repeat("x+", 500'001)), InvalidArgument, "the limit is 1000000");
  CHECK_ERROR(get_names("bs(x, 5000):bs(z, 5000)"), InvalidArgument, "the limit of 1000000 columns");
  const Table wide(detail::make_default_names(200), Mat::Ones(1, 200));
  CHECK_ERROR(get_names(".^200", wide), InvalidArgument, "the limit of 10000 terms");
  CHECK_ERROR(get_names("x0 %in% .", wide), InvalidArgument, "the limit of 32 variables");
}

}  // namespace formula_transformer_test
