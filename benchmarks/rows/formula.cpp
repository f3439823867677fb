#include <regress/formula/formula_transformer.hpp>
#include <regress/inference/formula.hpp>
#include <string>

#include "harness/case.hpp"

namespace {

using bench::Case;
using bench::Mat;
using bench::Vec;

constexpr const char* house_terms = "size * town + bs(age, df=5) + I(size^2)";

regress::Table make_houses(const Case& problem) {
  const Mat X = problem.matrix("X");
  regress::Names towns;
  for (const double town : X.col(2)) towns.push_back("town " + std::to_string(static_cast<int>(town)));
  return {{"size", X.col(0)}, {"age", X.col(1)}, {"town", towns}, {"price", problem.y}};
}

Mat make_house_matrix(const Case& problem) {
  return regress::FormulaTransformer(house_terms).fit_transform(make_houses(problem));
}

Mat time_formula(Case& problem, const std::string& formula, const regress::Table& table) {
  return problem.time([&] { return regress::ols(formula, table); }).tvalues();
}

Mat time_matrix(Case& problem, const Mat& X, const Vec& y) {
  return problem.time([&] { return regress::ols(X, y); }).tvalues();
}

Mat terms_formula(Case& problem) {
  return time_formula(problem, std::string("log(price) ~ ") + house_terms, make_houses(problem));
}

Mat terms_matrix(Case& problem) {
  return time_matrix(problem, make_house_matrix(problem), problem.y.array().log());
}

const regress::GlmOptions gamma_options{.family = regress::Family::gamma};

Mat gamma_formula(Case& problem) {
  const std::string formula = std::string("price ~ ") + house_terms;
  const regress::Table houses = make_houses(problem);
  return problem.time([&] { return regress::fit_glm(formula, houses, gamma_options); }).tvalues();
}

Mat gamma_matrix(Case& problem) {
  const Mat X = make_house_matrix(problem);
  return problem.time([&] { return regress::fit_glm(X, problem.y, gamma_options); }).tvalues();
}

Mat columns_formula(Case& problem) {
  const Mat X = problem.matrix("X");
  regress::Table table{{"y", problem.y}};
  for (bench::Index j = 0; j < X.cols(); ++j) table.set("x" + std::to_string(j), X.col(j));
  return time_formula(problem, "y ~ .", table);
}

Mat columns_matrix(Case& problem) { return time_matrix(problem, problem.matrix("X"), problem.y); }

}  // namespace

int main(int argc, char** argv) {
  return bench::run(argc, argv,
                    {{"terms_formula", terms_formula},
                     {"terms_matrix", terms_matrix},
                     {"gamma_formula", gamma_formula},
                     {"gamma_matrix", gamma_matrix},
                     {"columns_formula", columns_formula},
                     {"columns_matrix", columns_matrix}});
}
