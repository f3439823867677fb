#pragma once

#include <algorithm>
#include <array>
#include <cmath>
#include <limits>
#include <utility>
#include <vector>

#include "regress/core/finite.hpp"
#include "regress/core/signed_index.hpp"
#include "regress/core/tiles.hpp"
#include "regress/numeric/simd/b_spline.hpp"

namespace regress {

/// The value of a spline outside its knots: an error, its value at the boundary, its tangent there, its
/// outermost polynomial, or a repetition of the spline.
// NOLINTNEXTLINE(readability-identifier-naming): `continue` is a keyword.
enum class Extrapolation { error, constant, linear, continue_, periodic };

namespace detail {

inline constexpr Index max_spline_degree = 30;

/// Whether `BSplineBasis` can use `knots`: they ascend, and no difference or its inverse overflows.
template <class Real = double>
bool are_valid_knots(const std::vector<Real>& knots) {
  for (std::size_t k = 1; k < knots.size(); ++k) {
    const Real width = knots[k] - knots[k - 1];
    if (!is_finite(width) || (width != 0 && width < std::numeric_limits<Real>::min())) return false;
  }
  return is_finite(knots.back() - knots.front());
}

/// The B-splines of a knot vector, by the recurrence of de Boor, "On calculating with B-splines" (1972).
///
/// Knots may repeat. A value is always assigned to an interval of positive width, so the basis sums to 1 on
/// the closed range; if there is no such interval, the first function is 1. A value costs O(degree^2 + log
/// knots), and a function is exactly 0 outside its support.
template <class Real = double>
class BSplineBasis {
 public:
  using Values = std::array<Real, max_spline_degree + 1>;

  BSplineBasis() = default;

  /// `knots` is ascending, and has `degree` entries beyond each end of the range, which has at least two.
  BSplineBasis(std::vector<Real> knots, Index degree)
      : knots_(std::move(knots)), degree_(degree), first_interval_(degree), last_interval_(size() - 1) {
    while (first_interval_ < last_interval_ && get_width(first_interval_, 1) == 0) ++first_interval_;
    while (last_interval_ > first_interval_ && get_width(last_interval_, 1) == 0) --last_interval_;
    for (Index i = 0; i < size(); ++i) {
      for (Index span = 1; span <= degree; ++span)
        inverse_widths_.push_back(get_width(i, span) > 0 ? 1 / get_width(i, span) : 0);
    }
  }

  const std::vector<Real>& get_knots() const { return knots_; }
  Index get_degree() const { return degree_; }
  Index size() const { return std::ssize(knots_) - degree_ - 1; }
  Real get_lower_bound() const { return get_knot(degree_); }
  Real get_upper_bound() const { return get_knot(size()); }

  /// Writes the `order`th derivatives at `x` of `degree + 1` consecutive functions, and returns the index of
  /// the first. All others are 0. Outside the range, it continues the outermost polynomial.
  Index evaluate(Real x, Index order, Values& output) const {
    const SignedSpan<Real> values(output);
    const Index interval = find_interval(x);
    values[0] = order <= degree_ ? 1 : 0;
    for (Index span = 1; span <= degree_; ++span) {
      const bool differentiates = span > degree_ - order;
      Real carry = 0;
      for (Index k = 0, i = interval - span + 1; k < span; ++k, ++i) {
        const Real ratio = values[k] * inverse_widths_[i * degree_ + span - 1];
        values[k] = carry + ratio * (differentiates ? -static_cast<Real>(span) : get_knot(i + span) - x);
        carry = ratio * (differentiates ? static_cast<Real>(span) : x - get_knot(i));
      }
      values[span] = carry;
    }
    return interval - degree_;
  }

  /// Row i of `out` receives the functions from `first_function` on at `x[i]`, or NaN if that is not finite.
  /// A periodic basis has `degree` fewer functions, since its last ones wrap around.
  void write(const Real* x, Extrapolation extrapolation, Index first_function, TileOf<Real> out) const {
    const Real lower = get_lower_bound();
    const Real upper = get_upper_bound();
    Output output{out, first_function, extrapolation == Extrapolation::periodic ? degree_ : 0};
    if (lower == upper) {
      set_zero(out);
      std::fill_n(out.data(), out.rows(), first_function == 0 ? 1 : 0);
    } else if (extrapolation == Extrapolation::periodic) {
      write_periodic(x, output);
    } else if (extrapolation == Extrapolation::continue_) {
      write_clamped(x, std::numeric_limits<Real>::lowest(), std::numeric_limits<Real>::max(), output);
    } else {
      write_clamped(x, lower, upper, output);
      for (Index i = 0; extrapolation == Extrapolation::linear && i < out.rows(); ++i) {
        if (x[i] < lower) add_derivative(lower, 1, x[i] - lower, output, i);
        if (x[i] > upper) add_derivative(upper, 1, x[i] - upper, output, i);
      }
    }
    for (Index i = find_non_finite(x, out.rows()); i < out.rows(); ++i) {
      for (Index j = 0; !is_finite(x[i]) && j < out.cols(); ++j)
        column(out, j)[i] = std::numeric_limits<Real>::quiet_NaN();
    }
  }

 private:
  struct Output {
    TileOf<Real> tile;
    Index first_function;
    Index wrapped_count;
  };

  Real get_knot(Index i) const { return SignedSpan(knots_)[i]; }
  Real get_width(Index first, Index span) const { return get_knot(first + span) - get_knot(first); }

  /// A binary search without branches, which would be unpredictable.
  Index find_interval(Real x) const {
    Index interval = first_interval_;
    for (Index count = last_interval_ - first_interval_ + 1; count > 1; count -= count / 2)
      interval += static_cast<Index>(get_knot(interval + count / 2) <= x) * (count / 2);
    return interval;
  }

  /// Adds `factor` times the `order`th derivatives at `x` to one row.
  void add_derivative(Real x, Index order, Real factor, Output& output, Index row) const {
    Values values;
    const Index first = evaluate(x, order, values);
    const Index period = size() - output.wrapped_count;
    for (Index k = 0; k <= degree_; ++k) {
      const Index j = first + k - (first + k < period ? 0 : period) - output.first_function;
      if (j >= 0 && j < output.tile.cols()) column(output.tile, j)[row] += factor * SignedSpan(values)[k];
    }
  }

  void write_clamped(const Real* x, Real min_x, Real max_x, Output& output) const {
    TileOf<Real>& out = output.tile;
#ifdef REGRESS_SIMD
    if (size() <= simd::BSpline::max_function_count) {
      return simd::dispatch<simd::BSpline>(
          simd::BSpline::Operands{x, out.rows(), min_x, max_x, knots_.data(), inverse_widths_.data(), degree_,
                                  size(), first_interval_, last_interval_, output.wrapped_count,
                                  output.first_function, out.data(), out.outerStride(), out.cols()});
    }
#endif
    set_zero(out);
    for (Index i = 0; i < out.rows(); ++i) add_derivative(std::clamp(x[i], min_x, max_x), 0, 1, output, i);
  }

  void write_periodic(const Real* x, Output& output) const {
    const Real lower = get_lower_bound();
    const Real upper = get_upper_bound();
    std::array<Real, 256> wrapped;
    const Range all{0, output.tile.rows()};
    for (Index k = 0; k < all.chunk_count(std::ssize(wrapped)); ++k) {
      const Range rows = all.chunk(k, std::ssize(wrapped));
      std::transform(x + rows.first, x + rows.end(), wrapped.begin(), [&](Real value) {
        if (value >= lower && value < upper) return value;
        const Real phase = std::fmod(value - lower, upper - lower);
        return phase + (phase < 0 ? upper : lower);
      });
      Output chunk{writable(output.tile, rows, {0, output.tile.cols()}), output.first_function,
                   output.wrapped_count};
      write_clamped(wrapped.data(), lower, upper, chunk);
    }
  }

  std::vector<Real> knots_;
  Index degree_ = 0;
  Index first_interval_ = 0;  // The first and last interval of positive width.
  Index last_interval_ = 0;
  SignedVector<Real> inverse_widths_;  // 1 / (t(i + span) - t(i)), for each i and each span up to the degree.
};

}  // namespace detail
}  // namespace regress
