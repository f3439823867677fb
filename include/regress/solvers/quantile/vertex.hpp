#pragma once

#include <algorithm>
#include <utility>

#include "regress/solvers/quantile/problem.hpp"
#include "regress/solvers/quantile/simplex.hpp"

namespace regress::detail::quantile_regression {

/// A vertex of a `QuantileProblem`. The coefficients outside `columns` are 0.
template <class Real = double>
struct Vertex {
  Indices columns = {};
  /// A row i < n of the data whose residual is 0, or n + j for a coefficient j that is 0. It is as long as
  /// `columns`.
  Indices basis = {};
  Mat edges = {};  ///< The inverse of the basic rows, restricted to `columns`.
  Vec coef = {};   ///< One entry per column of Z.
  Vec residuals = {};
  Vec signs = {};  ///< As in `LinearProgram`, with the dual values of the basic rows.

  Index size() const { return std::ssize(columns); }

  /// Removes the columns whose coefficient is 0, and appends `added`, none of which may be left. The inverse
  /// then needs one step of `BasisInverse::refine`, which completes it exactly.
  void exchange_columns(const Indices& added) {
    const Index n = residuals.size();
    const SignedVector<char> is_zero = mark_zero_columns();
    Indices kept_columns;
    Indices kept_rows;
    for (Index k = 0; k < size(); ++k) {
      if (is_zero[IndexSpan(columns)[k]] == 0) kept_columns.push_back(k);
      if (IndexSpan(basis)[k] < n) kept_rows.push_back(k);
    }
    const Index kept_count = std::ssize(kept_rows);
    Mat next = make_zeros<Mat>(kept_count + std::ssize(added), kept_count + std::ssize(added));
    for (Index j = 0; j < kept_count; ++j) {
      for (Index i = 0; i < kept_count; ++i)
        next(i, j) = edges(IndexSpan(kept_columns)[i], IndexSpan(kept_rows)[j]);
    }
    for (Index j = kept_count; j < next.cols(); ++j) next(j, j) = 1;
    edges = std::move(next);
    std::erase_if(columns, [&](Index j) { return is_zero[j] != 0; });
    std::erase_if(basis, [n](Index row) { return row >= n; });
    for (const Index j : added) {
      columns.push_back(j);
      basis.push_back(n + j);
    }
  }

  /// Whether each coefficient is constrained to 0: by a basic unit row, or by not being in `columns`.
  SignedVector<char> mark_zero_columns() const {
    SignedVector<char> is_zero(coef.size(), 1);
    for (const Index j : columns) is_zero[j] = 0;
    for (const Index row : basis) {
      if (row >= residuals.size()) is_zero[row - residuals.size()] = 1;
    }
    return is_zero;
  }

  /// Recomputes the coefficients from the unperturbed targets of the basic rows, by iterative refinement.
  void interpolate_basis(const QuantileProblem<Real>& problem) {
    Indices rows = basis;
    std::erase_if(rows, [&](Index row) { return row >= problem.row_count(); });
    std::ranges::sort(rows);
    const SignedVector<char> is_zero = mark_zero_columns();
    Vec values = make_zeros(size());
    if (!rows.empty()) {
      const Submatrix<Real> B(problem.data.data.context, problem.data.Z, rows, columns, problem.factors);
      for (int step = 0; step < 3; ++step) {
        Vec correction = make_zeros(size());
        for (Index k = 0; k < size(); ++k) {
          const Index row = IndexSpan(basis)[k];
          if (row >= problem.row_count()) continue;
          double prediction = 0;
          B.multiply({find_position(rows, row), 1}, values.data(), &prediction);
          add_multiple(correction.data(), problem.data.y[row] - prediction, column(edges, k), size());
        }
        for (Index k = 0; k < size(); ++k)
          values[k] += is_zero[IndexSpan(columns)[k]] != 0 ? 0 : correction[k];
      }
    }
    coef = make_zeros(coef.size());
    for (Index k = 0; k < size(); ++k) coef[IndexSpan(columns)[k]] = values[k];
  }

  /// The index of `row` in the ascending list `rows`, which contains it.
  static Index find_position(const Indices& rows, Index row) {
    return std::ranges::lower_bound(rows, row) - rows.begin();
  }
};

}  // namespace regress::detail::quantile_regression
