#pragma once

#include <utility>

#include "regress/solvers/quantile/vertex.hpp"

namespace regress::detail::quantile_regression {

/// The program in which only `vertex.columns` vary, and only the residuals of the rows of `A` change sign.
/// `gradient` is the negative gradient of the loss of all rows at `vertex`, under `weights`.
///
/// The pinball loss is |r| / 2 + (quantile - 1/2) r, so its asymmetric part joins the linear term.
template <class Real = double>
LinearProgram<Real> make_restricted_program(const QuantileProblem<Real>& problem, const Vertex<Real>& vertex,
                                            const Submatrix<Real>& A, const Indices& rows, const Vec& weights,
                                            const Vec& gradient) {
  const Index m = A.row_count();
  const Index k = A.column_count();
  LinearProgram<Real> program{.weights = Vec(m + k),
                              .residuals = Vec(m + k),
                              .signs = Vec(m + k),
                              .linear_term = Vec(k),
                              .inverse = {vertex.edges},
                              .total_weight = problem.data.total_weight,
                              .column_errors = Vec(k)};
  Vec negated_duals(m);
  for (Index i = 0; i < m; ++i) {
    const Index row = IndexSpan(rows)[i];
    program.weights[i] = weights[row] / 2;
    program.residuals[i] = vertex.residuals[row];
    program.signs[i] = vertex.signs[row];
    negated_duals[i] = -program.weights[i] * program.signs[i];
  }
  SignedVector<Index> positions(vertex.coef.size());
  for (Index position = 0; position < k; ++position) {
    const Index j = IndexSpan(vertex.columns)[position];
    positions[j] = position;
    program.weights[m + position] = problem.penalties[j];
    program.residuals[m + position] = -vertex.coef[j];
    program.signs[m + position] = vertex.coef[j] > 0 ? -1 : 1;
    program.linear_term[position] = gradient[j];
    program.column_errors[position] = problem.column_errors[j];
  }
  A.add_transposed_product({0, m}, negated_duals.data(), program.linear_term.data());
  const Index n = problem.row_count();
  for (const Index row : vertex.basis) {
    program.basis.push_back(row < n ? vertex.find_position(rows, row) : m + positions[row - n]);
    program.signs[program.basis.back()] = program.residuals[program.basis.back()] = 0;
  }
  return program;
}

/// Moves `vertex` to the solution of `program`. The other rows keep their signs, even if their residuals
/// change sign.
template <class Real = double>
void apply_solution(const QuantileProblem<Real>& problem, LinearProgram<Real> program, const Indices& rows,
                    Vertex<Real>& vertex) {
  const Index m = std::ssize(rows);
  const IndexSpan columns(vertex.columns);
  Vec step = make_zeros(vertex.coef.size());
  for (Index k = 0; k < columns.size(); ++k) {
    step[columns[k]] = program.step[k];
    const Index row = IndexSpan(program.basis)[k];
    SignedSpan(vertex.basis)[k] = row < m ? IndexSpan(rows)[row] : problem.row_count() + columns[row - m];
    vertex.coef[columns[k]] = -program.residuals[m + k];
  }
  if (m < problem.row_count()) problem.subtract_product(step, vertex.residuals);
  for (Index i = 0; i < m; ++i) {
    vertex.residuals[IndexSpan(rows)[i]] = program.residuals[i];
    vertex.signs[IndexSpan(rows)[i]] = program.signs[i];
  }
  vertex.edges = std::move(program.inverse.edges);
}

}  // namespace regress::detail::quantile_regression
