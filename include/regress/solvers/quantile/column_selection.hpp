#pragma once

#include <algorithm>
#include <cmath>
#include <cstddef>
#include <limits>

#include "regress/solvers/quantile/vertex.hpp"

namespace regress::detail::quantile_regression {

/// The simplex method stores the inverse of a matrix with a row and a column per active coefficient.
inline constexpr Index max_basis_size = 4096;

/// Replaces the columns of `vertex` whose coefficient is 0 by those that violate the optimality condition
/// most, and returns their number. If most coefficients are expected to be nonzero, it adds all columns at
/// once.
template <class Real = double>
Index update_columns(const QuantileProblem<Real>& problem, const Vec& gradient, Vertex<Real>& vertex) {
  constexpr Index min_added_count = 32;
  const Index p = problem.column_count();
  if (vertex.size() == p) return 0;
  const bool takes_all = p <= 2 * min_added_count || (!problem.is_penalized && p <= problem.row_count());
  const SignedVector<char> is_zero = vertex.mark_zero_columns();
  Vec violations(p);
  Indices added;
  Index nonzero_count = 0;
  for (Index j = 0; j < p; ++j) {
    const bool is_intercept = j == problem.data.feature_count();
    violations[j] =
        is_intercept ? std::numeric_limits<double>::max() : std::abs(gradient[j]) - problem.penalties[j];
    if (is_zero[j] != 0 && (takes_all || violations[j] > 0)) added.push_back(j);
    nonzero_count += is_zero[j] == 0 ? 1 : 0;
  }
  if (added.empty()) return 0;
  const Index max_added_count = std::max(min_added_count, nonzero_count / 2);
  if (!takes_all && max_added_count < std::ssize(added)) {
    sort_by_magnitude(added, violations.data(), max_added_count);
    added.resize(static_cast<std::size_t>(max_added_count));
  }
  if (nonzero_count + std::ssize(added) > max_basis_size) {
    fail(problem.data.data.context, "the fit needs ", nonzero_count + std::ssize(added),
         " active coefficients but the limit is ", max_basis_size, "; raise alpha, or use fewer columns");
  }
  vertex.exchange_columns(added);
  return std::ssize(added);
}

}  // namespace regress::detail::quantile_regression
