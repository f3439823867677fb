#pragma once

#include <Eigen/SparseCore>
#include <cstdint>
#include <vector>

#include "support/random_data.hpp"

namespace test {

using Sparse = Eigen::SparseMatrix<double>;
using SparseByRows = Eigen::SparseMatrix<double, Eigen::RowMajor>;

struct SparseProblem {
  Sparse X;
  Vec y;
  Vec w;
};

/// About `per_row` positive entries in each row, a linear target with noise, and weights of which some are 0.
inline SparseProblem make_sparse_problem(std::uint32_t seed, int rows, int cols, int per_row) {
  Random random(seed);
  std::vector<Eigen::Triplet<double>> entries;
  for (int i = 0; i < rows; ++i) {
    for (int k = 0; k < per_row; ++k) {
      const auto j = static_cast<int>(random.draw_index(cols));
      entries.emplace_back(i, j, 0.5 + random.uniform());
    }
  }
  SparseProblem problem{Sparse(rows, cols), draw_gaussian(random, rows), Vec(rows)};
  problem.X.setFromTriplets(entries.begin(), entries.end());
  problem.y += problem.X * draw_gaussian(random, cols) + Vec::Constant(rows, 3);
  for (Index i = 0; i < rows; ++i) problem.w[i] = i % 17 == 0 ? 0 : 0.5 + random.uniform();
  return problem;
}

inline void set_column(Sparse& X, Index j, const Vec& values) { X.col(j) = values.sparseView(0, 0); }

}  // namespace test
