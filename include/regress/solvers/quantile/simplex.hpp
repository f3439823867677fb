#pragma once

#include <algorithm>
#include <cmath>
#include <limits>
#include <span>
#include <utility>

#include "regress/solvers/quantile/linear_program.hpp"
#include "regress/solvers/quantile/ratio_test.hpp"

namespace regress::detail::quantile_regression {

/// The simplex method of Barrodale and Roberts (1973): each pivot moves along the steepest descending edge,
/// across any number of breakpoints, to the minimum on that edge. It stops when a refined inverse shows no
/// edge that descends by more than its rounding error. A pivot costs O(entries + columns^2), and there are a
/// few per column. The caller perturbs the residuals, so that ties cannot make it cycle.
template <class Real = double>
class Simplex {
 public:
  Simplex(ErrorContext context, const Submatrix<Real>& A, LinearProgram<Real>& program)
      : context_(context),
        A_(A),
        program_(program),
        inverse_(program.inverse),
        changes_(program.weights.size()),
        operands_(A.column_count(), Inverse::operand_count),
        breakpoints_(program.weights.size()) {}

  /// Returns false if the program is unbounded.
  bool solve() {
    const Index k = A_.column_count();
    program_.step = make_zeros(k);
    if (std::ranges::min(program_.basis) < A_.row_count()) refine_inverse();  // Otherwise it is the identity.
    inverse_.squared_norms.resize(k);
    for (Index j = 0; j < k; ++j) evaluate_edge(j);
    while (true) {
      compute_gradient();
      const Index first_pivot = pivot_count_;
      const Index end = first_pivot + std::max<Index>(64, 2 * k);
      for (Index j = 0; pivot_count_ < end && (j = select_edge()) >= 0;) {
        if (!follow_edge(j)) return false;
      }
      if (pivot_count_ == first_pivot) break;
      if (pivot_count_ > 1000 * (k + 10))
        fail<ConvergenceError>(context_, "the simplex method did not converge in ", pivot_count_, " pivots");
      refine_inverse();
    }
    for (Index j = 0; j < k; ++j) {
      const double weight = program_.weights[get_basic_row(j)];
      program_.signs[get_basic_row(j)] = weight > 0 ? -inverse_.slopes[j] / weight : 0;
    }
    return true;
  }

  Index pivot_count() const { return pivot_count_; }

 private:
  using Inverse = BasisInverse<Real>;

  Index get_basic_row(Index position) const { return IndexSpan(program_.basis)[position]; }

  void add_row(Index row, double factor, double* out) const {
    if (row < A_.row_count()) return A_.add_row(row, factor, out);
    out[row - A_.row_count()] += factor;
  }

  void refine_inverse() {
    Mat rows = make_zeros<Mat>(inverse_.size(), inverse_.size());
    for (Index j = 0; j < inverse_.size(); ++j) add_row(get_basic_row(j), 1, column(rows, j));
    inverse_.refine(rows);
  }

  void compute_gradient() {
    for (Index i = 0; i < changes_.size(); ++i) changes_[i] = program_.weights[i] * program_.signs[i];
    gradient_ = program_.compute_gradient(A_, changes_);
    inverse_.compute_slopes(gradient_);
    is_rejected_ = SignedVector<char>(inverse_.size());
  }

  /// Computes the rate at which the edge changes each prediction, its exact norm, and its Gram product.
  void evaluate_edge(Index position, bool needs_gram_product = false) {
    const Index k = A_.column_count();
    const double* const edge = column(inverse_.edges, position);
    const Vec product = A_.multiply(edge, changes_.data(), needs_gram_product);
    std::copy_n(edge, k, &changes_[A_.row_count()]);
    for (Index j = 0; j < k; ++j) operands_(j, Inverse::gram_product) = product[j] + edge[j];
    inverse_.squared_norms[position] = dot(changes_.data(), changes_.data(), changes_.size());
  }

  double compute_descent(Index position) const {
    return std::abs(inverse_.slopes[position]) - program_.weights[get_basic_row(position)];
  }

  /// The position of the steepest edge, or -1 if none descends.
  Index select_edge() const {
    Index steepest = -1;
    double max_rate = 0;
    for (Index j = 0; j < inverse_.size(); ++j) {
      const double descent = compute_descent(j);
      if (descent <= 0 || is_rejected_[j] != 0) continue;
      const double rate = descent / std::sqrt(inverse_.squared_norms[j]);
      if (rate > max_rate) std::tie(steepest, max_rate) = std::pair(j, rate);
    }
    return steepest;
  }

  /// The rounding error of the slope of an evaluated edge. If the edge changes the predictions by no more
  /// than the representation error of X, the columns are dependent, and that error counts too.
  double compute_slope_tolerance(Index position) const {
    double norm = 0;
    double data_error = 0;
    for (Index j = 0; j < inverse_.size(); ++j) {
      norm += std::abs(inverse_.edges(j, position));
      data_error += std::abs(inverse_.edges(j, position)) * program_.column_errors[j];
    }
    const Index m = A_.row_count();
    const bool is_dependent =
        get_basic_row(position) >= m &&
        compute_norm(changes_.data(), m) <= data_error * std::sqrt(static_cast<double>(m));
    return program_.total_weight * (8 * machine_epsilon * norm + (is_dependent ? data_error : 0));
  }

  /// The breakpoints before `max_step`, where a step of 1 adds `direction` times the evaluated edge.
  std::span<Breakpoint> collect_breakpoints(double direction, double max_step) {
    const double* const signs = program_.signs.data();
    const double* const residuals = program_.residuals.data();
    Breakpoint* next = breakpoints_.data();
    for (Index i = 0; i < changes_.size(); ++i) {
      const double rate = direction * signs[i] * changes_[i];
      const double distance = std::abs(residuals[i]);
      if (distance < max_step * rate && program_.weights[i] > 0)
        *next++ = {distance / rate, 2 * program_.weights[i] * rate, i};
    }
    return {breakpoints_.data(), next};
  }

  /// Pivots, unless the descent of the edge is a rounding error. Returns false if the edge is unbounded.
  bool follow_edge(Index position) {
    evaluate_edge(position, true);
    const double descent = compute_descent(position) - compute_slope_tolerance(position);
    if (descent <= 0) {
      is_rejected_[position] = 1;
      return true;
    }
    const double direction = inverse_.slopes[position] > 0 ? 1 : -1;
    const double norm = std::sqrt(inverse_.squared_norms[position]);
    // Most breakpoints lie far beyond the minimum, so those near the previous step are tried first.
    std::span<const Breakpoint> crossed =
        select_breakpoints(collect_breakpoints(direction, 4 * recent_step_norm_ / norm), descent);
    if (crossed.empty())
      crossed =
          select_breakpoints(collect_breakpoints(direction, std::numeric_limits<double>::max()), descent);
    if (crossed.empty()) return false;
    recent_step_norm_ = std::max(crossed.back().step * norm, recent_step_norm_ / 2);
    pivot(position, direction, crossed);
    return true;
  }

  void pivot(Index position, double direction, std::span<const Breakpoint> crossed) {
    const Index k = A_.column_count();
    const Index entering = crossed.back().row;
    const double step = direction * crossed.back().step;
    add_multiple(program_.step.data(), step, column(inverse_.edges, position), k);
    add_multiple(program_.residuals.data(), -step, changes_.data(), changes_.size());
    const auto set_sign = [&](Index row, double sign) {
      add_row(row, (sign - program_.signs[row]) * program_.weights[row], gradient_.data());
      program_.signs[row] = sign;
    };
    for (const Breakpoint& point : crossed)
      set_sign(point.row, point.row == entering ? 0 : -program_.signs[point.row]);
    set_sign(get_basic_row(position), -direction);
    SignedSpan(program_.basis)[position] = entering;
    for (const Index row : program_.basis) program_.residuals[row] = 0;

    std::fill_n(column(operands_, Inverse::new_row), k, 0.0);
    add_row(entering, 1, column(operands_, Inverse::new_row));
    std::copy_n(gradient_.data(), k, column(operands_, Inverse::gradient));
    inverse_.replace_row(position, operands_);
    ++pivot_count_;
  }

  ErrorContext context_;
  const Submatrix<Real>& A_;
  LinearProgram<Real>& program_;
  Inverse& inverse_;
  Vec gradient_;  // The negative gradient of the linear term and of the loss of the nonbasic rows.
  Vec changes_;   // The product of each row with the evaluated edge.
  Mat operands_;
  SignedVector<Breakpoint> breakpoints_;
  SignedVector<char> is_rejected_;
  double recent_step_norm_ = 0;
  Index pivot_count_ = 0;
};

}  // namespace regress::detail::quantile_regression
