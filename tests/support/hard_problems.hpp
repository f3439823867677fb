#pragma once

#include <algorithm>
#include <array>
#include <cmath>
#include <cstdint>

#include "support/optimality.hpp"

namespace test {

struct RandomProblem {
  Mat X;
  Vec y;
  NetObjective net;
  double tolerance;
};

/// A problem with random conditioning, dependent columns, offsets, scales and weights.
inline RandomProblem draw_hard_problem(std::uint32_t seed) {
  Random random(seed);
  const auto draw_log_uniform = [&](double low, double high) {
    return std::pow(10, low + (high - low) * random.uniform());
  };
  const bool is_wide = random.draw_index(3) == 0;
  const Index n = 4 + random.draw_index(is_wide ? 25 : 60);
  const Index p =
      is_wide ? 40 + random.draw_index(random.draw_index(5) == 0 ? 400 : 80) : 2 + random.draw_index(16);

  const Index rank = std::min(n, p);
  const double condition = random.draw_index(3) == 0 ? 1 : draw_log_uniform(0, 12);
  Mat X = draw_gaussian(random, n, rank);
  for (Index j = 0; j < rank; ++j)
    X.col(j) *= std::pow(condition, -static_cast<double>(j) / static_cast<double>(rank - 1));
  X = Mat(X * draw_gaussian(random, rank, p));
  Vec y = X.leftCols(std::min<Index>(p, 5)) * draw_gaussian(random, std::min<Index>(p, 5));
  if (random.draw_index(5) > 0) y += draw_log_uniform(-8, 1) * draw_gaussian(random, n);

  if (random.draw_index(3) == 0) X.col(p - 1) = X.col(0) * (random.draw_index(2) == 0 ? 1 : -2);
  if (random.draw_index(3) == 0 && p > 3) X.col(2) = (X.col(0) + X.col(1)) / 2;
  if (random.draw_index(6) == 0) X.col(1).setConstant(0.1);
  const double offset = random.draw_index(3) == 0 ? draw_log_uniform(0, 9) : 0;
  const double max_exponent = std::array{0.0, 0.0, 6.0, 150.0}.data()[random.draw_index(4)];
  for (Index j = 0; j < p; ++j)
    X.col(j) = (X.col(j).array() + offset * random.normal()) * draw_log_uniform(-max_exponent, max_exponent);
  y.array() += offset;

  NetObjective net{.l1_ratio = std::array{1.0, 1.0, 0.5, 0.01}.data()[random.draw_index(4)],
                   .fit_intercept = random.draw_index(4) > 0,
                   .positive = random.draw_index(4) == 0};
  net.alpha = net.positive && random.draw_index(3) == 0 ? 0 : draw_log_uniform(-12, 0);
  net.weights = Vec::Ones(n);
  if (random.draw_index(2) == 0) {
    for (double& weight : net.weights.tail(n - 1))
      weight = random.draw_index(8) == 0 ? 0 : draw_log_uniform(-2, 2);
  }
  // Columns that differ only by the rounding of their offsets count as dependent.
  return {X, y, net, 1e-13 + 1e-15 * offset};
}

}  // namespace test
