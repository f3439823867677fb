#include <algorithm>
#include <regress/compose/multi_output_regressor.hpp>
#include <regress/compose/pipeline.hpp>
#include <regress/linear/ridge.hpp>
#include <regress/metrics/scores.hpp>
#include <regress/preprocessing/one_hot_encoder.hpp>
#include <regress/preprocessing/polynomial_features.hpp>
#include <regress/preprocessing/standard_scaler.hpp>

#include "harness/case.hpp"

namespace {

using bench::Case;
using bench::Mat;

/// The rows whose results are compared, as in compose.py.
Mat checked_rows(const Mat& all) { return all.topRows(std::min<bench::Index>(all.rows(), 1000)); }

/// Times `work(X)`, or `work(X, weights)` if the case is weighted.
template <class Work>
auto time_on_X(Case& problem, const Work& work) {
  const regress::SampleWeight weights(problem.weights.size() > 0 ? problem.weights : bench::Vec::Ones(1));
  return problem.time([&] {
    return problem.X.visit(
        [&](const auto& X) { return problem.weights.size() > 0 ? work(X, weights) : work(X); });
  });
}

Mat scaler(Case& problem) {
  return checked_rows(time_on_X(
      problem, [](const auto&... data) { return regress::StandardScaler{}.fit_transform(data...); }));
}

Mat polynomial_pipeline(Case& problem) {
  const auto blank = regress::make_pipeline(regress::StandardScaler{},
                                            regress::PolynomialFeatures({.degree = 3}), regress::Ridge{});
  return problem.time([&] { return problem.fit(blank); }).predict(checked_rows(problem.matrix("X")));
}

Mat one_hot_pipeline(Case& problem) {
  const auto blank = regress::make_pipeline(regress::OneHotEncoder{}, regress::Ridge{});
  return problem.time([&] { return problem.fit(blank); }).predict(checked_rows(problem.matrix("X")));
}

Mat multi_output(Case& problem) {
  const Mat Y = problem.matrix("Y");
  const auto fit = [&](const auto& X, const auto&... weights) {
    return regress::MultiOutputRegressor(regress::Ridge{}).fit(X, Y, weights...);
  };
  return time_on_X(problem, fit).predict(checked_rows(problem.matrix("X")));
}

Mat r2(Case& problem) {
  const auto score = [&](const auto& prediction, const auto&... weights) {
    return regress::r2_score(problem.y, prediction, weights...);
  };
  return Mat::Constant(1, 1, time_on_X(problem, score));
}

}  // namespace

int main(int argc, char** argv) {
  return bench::run(argc, argv,
                    {{"scaler", scaler},
                     {"polynomial_pipeline", polynomial_pipeline},
                     {"one_hot_pipeline", one_hot_pipeline},
                     {"multi_output", multi_output},
                     {"r2", r2}});
}
