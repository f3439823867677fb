#pragma once

#include <algorithm>
#include <limits>
#include <optional>
#include <vector>

#include "regress/numeric/columns.hpp"
#include "regress/solvers/design/sparse_coefficients.hpp"

namespace regress::detail::elastic_net {

/// The sign of `value`, which is 1 for 0.
inline double get_sign(double value) { return value < 0 ? -1 : 1; }

/// Coefficients with a fixed sign each. They define an orthant, in which the objective is quadratic.
struct SignedSupport {
  SparseCoefficients coef = {};
  std::vector<double> signs = {};

  SignedSupport() = default;

  explicit SignedSupport(const SparseCoefficients& initial) {
    for (Index k = 0; k < initial.size(); ++k) {
      if (initial.value(k) != 0) add(initial.column(k), initial.value(k), get_sign(initial.value(k)));
    }
  }

  Index size() const { return coef.size(); }
  Index column(Index k) const { return coef.column(k); }
  double value(Index k) const { return coef.value(k); }
  double sign(Index k) const { return signs[static_cast<std::size_t>(k)]; }

  void add(Index new_column, double new_value, double new_sign) {
    coef.add(new_column, new_value);
    signs.push_back(new_sign);
  }

  REGRESS_NOINLINE void remove(Index k) {
    coef.remove(k);
    signs.erase(signs.begin() + k);
  }

  /// The coefficient at `index` is 0 after `step` times the search direction.
  struct Breakpoint {
    Index index;
    double step;
  };

  REGRESS_NOINLINE std::optional<Breakpoint> find_first_breakpoint(
      const Vec& direction, double max_step = std::numeric_limits<double>::max()) const {
    std::optional<Breakpoint> first;
    for (Index k = 0; k < size(); ++k) {
      const double rate = -sign(k) * direction[k];
      if (rate <= 0) continue;
      const double step = std::max(sign(k) * value(k), 0.0) / rate;
      if (first ? step < first->step : step <= max_step) first = Breakpoint{k, step};
    }
    return first;
  }

  void take_step(const Vec& direction, double step) {
    add_multiple(coef.values.data(), step, direction.data(), size());
  }

  /// Also removes the coefficient that becomes 0.
  void step_to_breakpoint(const Vec& direction, Breakpoint breakpoint) {
    take_step(direction, breakpoint.step);
    remove(breakpoint.index);
  }
};

/// A plain loop, which compiles faster than Eigen's `*=`.
template <class Real>
void scale_vector(Vector<Real>& vector, double factor) {
  for (Real& value : vector) value *= factor;
}

}  // namespace regress::detail::elastic_net
