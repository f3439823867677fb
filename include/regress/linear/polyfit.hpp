#pragma once

#include <limits>
#include <utility>
#include <vector>

#include "regress/core/option_checks.hpp"
#include "regress/data/tile_loops.hpp"
#include "regress/linear/detail/powers.hpp"
#include "regress/linear/polynomial.hpp"
#include "regress/solvers/least_squares/normal_equations.hpp"

namespace regress {
namespace detail {

/// The minimum and maximum of x over the rows of positive weight.
template <class Real = double>
std::pair<double, double> compute_x_range(ErrorContext context, const RowSource& x, Weights weights) {
  using Interval = std::pair<double, double>;
  const auto merge = [](Interval& total, const Interval& part) {
    total = {std::min(total.first, part.first), std::max(total.second, part.second)};
  };
  const auto add = [&](Interval& total, Range rows, Scratch& scratch) {
    const ConstTileOf<Real> tile = x.tile(rows, scratch);
    require_finite(context, "x", x, rows.first, tile);
    if (!weights) return merge(total, {tile.col(0).minCoeff(), tile.col(0).maxCoeff()});
    for (Index i = 0; i < rows.size; ++i) {
      if (weights[rows.first + i] > 0) merge(total, {tile(i, 0), tile(i, 0)});
    }
  };
  constexpr double max_double = std::numeric_limits<double>::max();
  return reduce_tiles(x, 2, Interval{max_double, -max_double}, add, merge);
}

/// Sets both lists of coefficients from those of the powers of t, lowest first. The expansion about zero
/// cancels heavily, so it is done in double-double.
template <class Real = double>
void set_coefficients(Polynomial::State& state, std::vector<DoubleDouble> terms) {
  const Index degree = std::ssize(terms) - 1;
  DoubleDouble* const term = terms.data();
  state.scaled_coefficients.resize(degree + 1);
  state.coefficients.resize(degree + 1);
  for (Index k = 0; k <= degree; ++k) state.scaled_coefficients[degree - k] = term[k].high;
  const DoubleDouble shift{-state.center / state.scale};
  for (Index k = 0; k <= degree; ++k) {
    for (Index j = degree - 1; j >= k; --j) term[j] = term[j] + shift * term[j + 1];
    state.coefficients[degree - k] = std::ldexp(term[k].high, -static_cast<int>(k) * std::ilogb(state.scale));
  }
}

template <class Real = double>
Polynomial fit_polynomial(const Dataset& data, Index degree) {
  constexpr Index max_degree = 1000;
  require_option(data.context, "degree", degree, degree >= 0 && degree <= max_degree, "between 0 and 1000");
  const auto [min_x, max_x] = compute_x_range(data.context, data.X, data.weights);
  if (min_x == max_x && degree > 0) {
    fail(data.context, "x has only one distinct value, ", min_x, "; a degree above 0 needs at least two");
  }
  Polynomial::State state{.center = min_x / 2 + max_x / 2,
                          .scale = 1 / compute_scale_factor(max_x / 2 - min_x / 2)};
  const PowerSource<Real> powers(data.X, data.weights, degree, state.center, state.scale);
  const ScaledData<> scaled({data.context, powers, data.Y, data.weights}, true);
  const Basis basis = BasisFinder<>(scaled, 0).find(PivotOrder::by_norm);
  const MinimumNormProjection<> projection(basis, scaled);
  const PreciseFit fit = NormalEquations<>{scaled, basis, &projection}.solve(true).front();

  const auto unscale = [&](DoubleDouble value, double factor) {
    return DoubleDouble{value.high * factor / scaled.y_factor(0), value.low * factor / scaled.y_factor(0)};
  };
  std::vector<DoubleDouble> terms{unscale(fit.intercept, 1)};
  for (Index k = 0; k < degree; ++k) terms.push_back(unscale(get_entry(fit.coef, k), scaled.x_factor(k)));
  set_coefficients(state, std::move(terms));
  state.rank = basis.rank() + 1;
  return Polynomial(std::move(state));
}

}  // namespace detail

/// The polynomial of `degree` that minimizes sum_i w_i (y_i - p(x_i))^2. With too few distinct x, its
/// `rank()` is at most `degree`, and its non-constant scaled coefficients have the minimum norm.
///
/// The powers are formed and the solution is refined in double-double, in three or more passes over the data.
template <class XData = std::vector<double>, class YData = std::vector<double>, class WData = detail::Weights>
Polynomial polyfit(const XData& x, const YData& y, Index degree, const WData& sample_weight = {}) {
  const detail::ErrorContext context{"polyfit"};
  const detail::Input points(context, "x", x);
  const detail::Input values(context, "y", y);
  detail::require_vector(context, "x", *points);
  detail::require_vector(context, "y", *values);
  detail::require_same_rows(context, "x", *points, "y", *values);
  const detail::WeightsInput weights(context, sample_weight, *points, "x");
  return detail::fit_polynomial({context, *points, *values, *weights}, degree);
}

}  // namespace regress
