#pragma once

#include <Eigen/SparseCore>
#include <cmath>
#include <cstdint>
#include <string>

#include "regress/csv.hpp"
#include "support/data.hpp"
#include "support/random_data.hpp"

// Data for the tests of the robust regressors.
namespace test {

/// Gaussian columns, and a linear target with Cauchy noise.
inline Problem make_heavy_tailed_problem(std::uint32_t seed, Index rows, Index cols) {
  Problem problem = make_linear_problem(seed, rows, cols, 0);
  Random random(seed + 1);
  for (double& value : problem.y) value += random.normal() / random.normal();
  return problem;
}

/// Integers from 0 to `bound` - 1.
inline Mat draw_integers(Random& random, Index bound, Index rows, Index cols = 1) {
  Mat values(rows, cols);
  for (double& value : values.reshaped()) value = static_cast<double>(random.draw_index(bound));
  return values;
}

/// The first column is Gaussian with a large offset. The others are one-hot, with skewed level counts.
inline Problem make_one_hot_problem(std::uint32_t seed, Index rows, Index level_count) {
  Problem problem = make_heavy_tailed_problem(seed, rows, 1);
  problem.X.conservativeResizeLike(Mat::Zero(rows, level_count + 1));
  Random random(seed + 2);
  for (Index i = 0; i < rows; ++i) {
    const Index level = i < level_count ? i : random.draw_index(1 + random.draw_index(level_count));
    problem.X(i, 0) += 1000;
    problem.X(i, 1 + level) = 1;
    problem.y[i] += std::sin(static_cast<double>(level));
  }
  return problem;
}

/// The complete rows of the numeric columns of a public data set.
inline Problem read_real_problem(const std::string& file, const std::string& target) {
  const regress::Table all = regress::read_csv(get_data_path("real/" + file));
  const regress::Table table = all.select(all.numeric_names()).dropna();
  return {table.drop(target).matrix(), table.vector(target)};
}

}  // namespace test
