#include <mlpack/core.hpp>
#include <mlpack/methods/linear_regression.hpp>

#include "harness/case.hpp"

namespace {

bench::Mat least_squares(bench::Case& problem) {
  const bench::Mat samples = problem.matrix("X").transpose();  // mlpack's samples are columns.
  const arma::mat X(samples.data(), samples.rows(), samples.cols());
  const arma::rowvec y(problem.y.data(), problem.y.size());
  const arma::rowvec weights(problem.weights.data(), problem.weights.size());

  const auto model = problem.time([&] { return mlpack::LinearRegression<>(X, y, weights); });
  const arma::vec& parameters = model.Parameters();
  return bench::linear_answer(bench::Vec::Map(parameters.memptr() + 1, samples.rows()), parameters[0]);
}

}  // namespace

int main(int argc, char** argv) { return bench::run(argc, argv, {{"least_squares", least_squares}}); }
