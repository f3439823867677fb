#include <Eigen/QR>
#include <regress/linear/linear_regression.hpp>
#include <regress/linear/ridge.hpp>
#include <span>

#include "harness/case.hpp"

namespace {

using bench::Case;
using bench::Mat;
using bench::Vec;

template <class Model>
Mat fit(Case& problem) {
  const Model model = problem.time([&] { return problem.fit(Model{}); });
  return bench::linear_answer(model.coef(), model.intercept());
}

Mat predict(Case& problem) {
  const auto model = problem.fit(regress::Ridge{});
  return problem.time([&] { return problem.X.visit([&](const auto& X) { return model.predict(X); }); });
}

Mat predict_one(Case& problem) {
  const auto model = problem.fit(regress::Ridge{});
  const Vec row = problem.matrix("X").row(0);
  const std::span values(row.data(), static_cast<std::size_t>(row.size()));
  return Mat::Constant(1, 1, problem.time([&] { return model.predict_one(values); }));
}

Mat eigen_dot(Case& problem) {
  const auto model = problem.fit(regress::Ridge{});
  const Vec row = problem.matrix("X").row(0);
  const Vec& coef = model.coef();
  const double intercept = model.intercept();
  return Mat::Constant(1, 1, problem.time([&] { return coef.dot(row) + intercept; }));
}

Mat eigen_qr(Case& problem) {
  const Mat X = problem.matrix("X");
  return problem.time([&]() -> Vec {
    Mat design(X.rows(), X.cols() + 1);
    design << X, Vec::Ones(X.rows());
    return design.colPivHouseholderQr().solve(problem.y);
  });
}

}  // namespace

int main(int argc, char** argv) {
  return bench::run(argc, argv,
                    {{"least_squares", fit<regress::LinearRegression<>>},
                     {"ridge", fit<regress::Ridge<>>},
                     {"predict", predict},
                     {"predict_one", predict_one},
                     {"eigen_dot", eigen_dot},
                     {"eigen_qr", eigen_qr}});
}
