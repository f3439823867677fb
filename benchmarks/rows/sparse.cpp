#include <Eigen/SparseCore>
#include <regress/linear/lasso.hpp>
#include <regress/linear/ridge.hpp>
#include <vector>

#include "harness/case.hpp"

namespace {

using bench::Case;
using bench::Index;
using bench::Mat;
using bench::Vec;

template <int order, class Model>
Mat fit_in_order(Case& problem, const Model& blank) {
  const Eigen::VectorXi rows = problem.vector("rows").cast<int>();
  const Eigen::VectorXi columns = problem.vector("columns").cast<int>();
  const Vec values = problem.vector("values");
  std::vector<Eigen::Triplet<double>> entries;
  for (Index k = 0; k < values.size(); ++k) entries.emplace_back(rows[k], columns[k], values[k]);
  Eigen::SparseMatrix<double, order> X(problem.y.size(), static_cast<Index>(problem.number("width")));
  X.setFromTriplets(entries.begin(), entries.end());
  const Model model = problem.time([&] { return Model(blank).fit(X, problem.y); });
  return bench::linear_answer(model.coef(), model.intercept());
}

template <class Model>
Mat fit(Case& problem, const Model& blank) {
  if (problem.form() == "row-major") return fit_in_order<Eigen::RowMajor>(problem, blank);
  return fit_in_order<Eigen::ColMajor>(problem, blank);
}

Mat ridge(Case& problem) { return fit(problem, regress::Ridge{}); }
Mat lasso(Case& problem) { return fit(problem, regress::Lasso({.alpha = problem.number("alpha")})); }

}  // namespace

int main(int argc, char** argv) { return bench::run(argc, argv, {{"ridge", ridge}, {"lasso", lasso}}); }
