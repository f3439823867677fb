#pragma once

#include <span>
#include <string_view>

#include "regress/core/option_checks.hpp"
#include "regress/solvers/problem.hpp"

namespace regress::detail {

/// Throws unless `values` is empty or has `size` finite entries, which must be at least 0 unless `is_signed`.
template <class Real>
REGRESS_NOINLINE void check_optional_vector(ErrorContext context, std::string_view name,
                                            std::span<const Real> values, Index size, bool is_signed) {
  if (!values.empty() && std::ssize(values) != size)
    fail(context, name, " has ", std::ssize(values), " entries but must have ", size);
  for (Index i = 0; i < std::ssize(values); ++i) {
    const Real value = values.data()[i];
    if (!is_finite(value))
      fail(context, name, "(", i, ") is ", non_finite_name(value), " but must be finite");
    if (value < 0 && !is_signed) fail(context, name, "(", i, ") is ", value, " but must be at least 0");
  }
}

/// Throws unless the penalty factors of `problem` are valid for its `l2`.
template <class Real = double>
void check_penalty_factors(const Problem& problem) {
  const Dataset& data = problem.data;
  check_optional_vector(data.context, "penalty_factors", problem.penalty_factors, data.X.cols(), false);
  for (const Real factor : problem.penalty_factors) {
    if (!is_finite(factor * problem.l2)) fail(data.context, "l2 times an entry of penalty_factors overflows");
  }
}

/// Throws unless the bounds of `problem` leave each coefficient a finite value.
template <class Real = double>
REGRESS_COLD void check_bounds(const Problem& problem) {
  const ErrorContext context = problem.data.context;
  const Index p = problem.data.X.cols();
  for (const bool is_lower : {true, false}) {
    const std::string_view name = is_lower ? "lower_bounds" : "upper_bounds";
    const std::span<const Real> bounds = is_lower ? problem.lower_bounds : problem.upper_bounds;
    if (!bounds.empty() && std::ssize(bounds) != p)
      fail(context, name, " has ", std::ssize(bounds), " entries but must have ", p);
    for (Index j = 0; j < std::ssize(bounds); ++j) {
      const Real& bound = bounds.data()[j];
      if (is_nan(bound) || (!is_finite(bound) && std::signbit(bound) != is_lower)) {
        fail(context, name, "(", j, ") is ", non_finite_name(bound),
             is_lower ? " but must be finite or -infinity" : " but must be finite or +infinity");
      }
    }
  }
  for (Index j = 0; j < p; ++j) {
    const double upper = problem.get_upper_bound(j);
    if (problem.non_negative && upper < 0)
      fail(context, "upper_bounds(", j, ") is ", upper, " but must be at least 0, because positive is true");
    if (upper < problem.get_lower_bound(j)) {
      fail(context, "upper_bounds(", j, ") is ", upper, " but must be at least lower_bounds(", j,
           "), which is ", problem.get_lower_bound(j));
    }
  }
}

template <class Real = double>
REGRESS_COLD void check_problem(const Problem& problem, const SolverOptions& options) {
  const Dataset& data = problem.data;
  require_non_negative(data.context, "l1", problem.l1);
  require_non_negative(data.context, "l2", problem.l2);
  check_optional_vector(data.context, "offset", problem.offset, data.X.rows(), true);
  check_penalty_factors<Real>(problem);
  check_optional_vector(data.context, "initial_point", options.initial_point, data.X.cols(), true);
  if (!problem.lower_bounds.empty() || !problem.upper_bounds.empty()) check_bounds<Real>(problem);
  if (problem.l1 > 0 && problem.has_bounds()) fail(data.context, "l1 must be 0 if a coefficient has a bound");
}

}  // namespace regress::detail
