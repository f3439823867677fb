#pragma once

#include <vector>

#include "regress/core/types.hpp"
#include "support/big_float.hpp"

namespace test {

using BigVec = std::vector<BigFloat>;

/// Solves a positive definite system. The last element of each row is its right-hand side.
inline BigVec solve_exactly(std::vector<BigVec> rows) {
  const std::size_t size = rows.size();
  for (std::size_t k = 0; k < size; ++k) {
    const BigFloat reciprocal = rows[k][k].reciprocal();
    for (BigFloat& value : rows[k]) value = value * reciprocal;
    for (std::size_t i = 0; i < size; ++i) {
      const BigFloat multiplier = rows[i][k];
      for (std::size_t j = k; i != k && j <= size; ++j) rows[i][j] = rows[i][j] - multiplier * rows[k][j];
    }
  }
  BigVec solution;
  for (const BigVec& row : rows) solution.push_back(row.back());
  return solution;
}

struct ExactFit {
  regress::Vec coef;
  double intercept = 0;
};

/// Solves weighted ridge by the normal equations in 700-digit arithmetic. It adds 1e-340 to alpha, so that
/// alpha = 0 gives the minimum-norm least-squares solution.
inline ExactFit solve_exact_ridge(const regress::Mat& X, const regress::Vec& y, const regress::Vec& weights,
                                  bool intercept, const regress::Vec& penalties, const regress::Vec& offset) {
  const auto p = static_cast<std::size_t>(X.cols());
  const std::size_t size = p + (intercept ? 1 : 0);
  std::vector<BigVec> rows(size, BigVec(size + 1));
  for (regress::Index i = 0; i < X.rows(); ++i) {
    BigVec z(X.row(i).begin(), X.row(i).end());
    if (intercept) z.emplace_back(1);
    z.push_back(BigFloat(y[i]) - offset[i]);
    for (std::size_t j = 0; j < size; ++j) {
      const BigFloat weighted = z[j] * weights[i];
      for (std::size_t k = 0; k <= size; ++k) rows[j][k] = rows[j][k] + weighted * z[k];
    }
  }
  for (std::size_t j = 0; j < p; ++j)
    rows[j][j] = rows[j][j] + penalties.data()[j] + BigFloat(1e-170) * 1e-170;
  const BigVec solution = solve_exactly(rows);
  ExactFit fit{regress::Vec(X.cols()), intercept ? static_cast<double>(solution.back()) : 0};
  for (std::size_t j = 0; j < p; ++j) fit.coef.data()[j] = static_cast<double>(solution[j]);
  return fit;
}

inline ExactFit solve_exact_ridge(const regress::Mat& X, const regress::Vec& y, const regress::Vec& weights,
                                  bool intercept, double alpha) {
  return solve_exact_ridge(X, y, weights, intercept, regress::Vec::Constant(X.cols(), alpha),
                           regress::Vec::Zero(y.size()));
}

}  // namespace test
