#pragma once

#include <algorithm>
#include <cmath>
#include <span>
#include <utility>
#include <vector>

#include "regress/solvers/elastic_net/column_ranking.hpp"
#include "regress/solvers/irls/design_solver.hpp"

namespace regress::detail::irls {

/// Solves L1 problems on a copy of the columns that are active or closest to entering. One pass over all
/// columns then checks the KKT conditions of several penalties. It must not outlive its arguments.
template <class Real = double>
struct WorkingSetSolver {
  const Design<Real>& design;
  const Loss<Real>& loss;
  const GlmSolverOptions& options;

  /// Solves a prefix of `iterates`, starting from the first one's `current`, and returns its length. It ends
  /// early if the working set is no longer a small part of the columns; the next iterate then has a start.
  Index solve(std::span<Iterate<Real>> iterates) const {
    Index solved_count = 0;
    for (Indices previous; solved_count < std::ssize(iterates);) {
      const std::span remaining = iterates.subspan(static_cast<std::size_t>(solved_count));
      Indices columns = select_columns(remaining.front(), previous);
      if (std::ssize(columns) > design.X.cols() / 3) break;
      const Index count = solve_on_columns(remaining, columns);
      solved_count += count;
      previous = count == 0 ? std::move(columns) : Indices{};  // Growth after a failure ensures termination.
    }
    return solved_count;
  }

 private:
  /// `kept`, the unpenalized and nonzero coefficients, and the columns of largest gradient; in ascending
  /// order.
  Indices select_columns(const Iterate<Real>& iterate, const Indices& kept) const {
    const Evaluation& start = iterate.current;
    Indices columns = kept;
    elastic_net::ColumnRanking<Real> ranking(design.X.cols());
    for (const Index j : make_complement(kept, design.X.cols())) {
      if (start.point[j] != 0 || iterate.penalty.get_l1(j) == 0) {
        columns.push_back(j);
      } else {
        ranking.add(j, std::abs(start.gradient[j]) / iterate.penalty.get_factor(j));
      }
    }
    for (const Index j : ranking.select_top(16 + std::ssize(columns) / 2)) columns.push_back(j);
    std::ranges::sort(columns);
    return columns;
  }

  Mat copy_columns_of_X(const Indices& columns) const {
    const RowSource& X = design.X;
    Matrix<Real> copy = make_uninitialized(X.rows(), std::ssize(columns));
    parallel_tiles(
        X, static_cast<double>(4 * copy.cols()),
        [&](Range rows, Scratch& scratch) {
          const StoredTile tile = read_stored_tile(X, rows, scratch);
          for (Index k = 0; const Index j : columns) {
            double* const out = column(copy, k++) + rows.first;
            for (Index i = 0; i < rows.size; ++i)
              out[i] = tile.by_rows ? tile.values(j, i) : tile.values(i, j);
          }
        },
        X.is_in_place() ? 1024 : 0);
    return copy;
  }

  /// The entries of `values` for `columns`, and then the last entry if `has_intercept`.
  static Vector<Real> gather(const Vector<Real>& values, const Indices& columns, bool has_intercept = true) {
    Vector<Real> result(std::ssize(columns) + (has_intercept ? 1 : 0));
    for (Index k = 0; const Index j : columns) result[k++] = values[j];
    if (has_intercept) result[result.size() - 1] = values[values.size() - 1];
    return result;
  }

  Vector<Real> scatter(const Vector<Real>& values, const Indices& columns) const {
    Vector<Real> result = make_zeros(design.X.cols() + 1);
    for (Index k = 0; const Index j : columns) result[j] = values[k++];
    result[design.X.cols()] = values[values.size() - 1];
    return result;
  }

  std::vector<Iterate<Real>> solve_restricted(std::span<const Iterate<Real>> iterates,
                                              const Indices& columns) const {
    const Matrix<Real> values = copy_columns_of_X(columns);
    const TileSource X(view(values));
    const DenseDesign<Real> restricted(
        design.context, X,
        {gather(design.frame.shifts, columns, false), gather(design.frame.ranges, columns)},
        design.fit_intercept);
    std::vector<double> factors;
    for (const Index j : columns) factors.push_back(iterates.front().penalty.get_factor(j));
    std::vector<Iterate<Real>> results;
    for (const Iterate<Real>& iterate : iterates)
      results.push_back({{iterate.penalty.l1, iterate.penalty.l2, factors}, {}});
    const Evaluation& start = iterates.front().current;
    results.front().current = {gather(start.point, columns), gather(start.gradient, columns), start.loss,
                               start.magnitude};
    DesignSolver<Real>(restricted, loss, options, true).solve(results);
    return results;
  }

  /// Returns the number of leading iterates that satisfy the KKT conditions of all columns.
  Index solve_on_columns(std::span<Iterate<Real>> iterates, const Indices& columns) const {
    const std::vector<Iterate<Real>> results = solve_restricted(iterates, columns);
    Matrix<Real> points(design.X.cols() + 1, std::ssize(results));
    for (Index k = 0; const Iterate<Real>& result : results)
      std::copy_n(scatter(result.solution, columns).data(), points.rows(), column(points, k++));
    std::vector<Evaluation> evaluations = Evaluator<Real>(design, loss).evaluate(points, -1, 0);
    const Indices others = make_complement(columns, design.X.cols());
    for (std::size_t k = 0; k < results.size(); ++k) {
      Iterate<Real>& iterate = iterates[k];
      iterate.current = std::move(evaluations[k]);
      iterate.iterations += results[k].iterations;
      const auto is_violated = [&](Index j) {
        return std::abs(iterate.current.gradient[j]) > iterate.penalty.get_l1(j) * (1 + options.tolerance);
      };
      if (results[k].termination == Termination::converged && std::ranges::any_of(others, is_violated))
        return static_cast<Index>(k);
      iterate.termination = results[k].termination;
      iterate.solution = iterate.current.point;
      if (iterate.termination == Termination::separation) iterate.step = scatter(results[k].step, columns);
    }
    return std::ssize(results);
  }
};

}  // namespace regress::detail::irls
