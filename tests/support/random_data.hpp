#pragma once

#include <cstdint>

#include "regress/core/random.hpp"
#include "regress/core/types.hpp"

namespace test {

using regress::Index;
using regress::Mat;
using regress::Vec;
using regress::detail::Random;
using RowMajorMat = Eigen::Matrix<double, Eigen::Dynamic, Eigen::Dynamic, Eigen::RowMajor>;

inline Mat draw_gaussian(Random& random, Index rows, Index cols = 1) {
  Mat values(rows, cols);
  for (double& value : values.reshaped()) value = random.normal();
  return values;
}

struct Problem {
  Mat X;
  Vec y;
};

/// Gaussian columns, and a linear target with an intercept and noise.
inline Problem make_linear_problem(std::uint32_t seed, Index rows, Index cols, double noise = 0.5) {
  Random random(seed);
  Problem problem{draw_gaussian(random, rows, cols), noise * draw_gaussian(random, rows)};
  const Vec coef = draw_gaussian(random, cols);
  problem.y += problem.X * coef + Vec::Constant(rows, 3);
  return problem;
}

/// A vector from its values: `make_vector({1, 2, 3})`.
inline Vec make_vector(std::initializer_list<double> values) {
  return Eigen::Map<const Vec>(values.begin(), std::ssize(values));
}

}  // namespace test
